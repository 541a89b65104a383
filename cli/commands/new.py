"""`gentask new`."""

import shlex
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from gentask import ge
from gentask.cli import display, options
from gentask.codegen import output
from gentask.ge.cpp_flags import Flags
from gentask.ge.prototypes import read_files


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of the new project.")],
    prototypes: Annotated[
        list[Path] | None,
        typer.Option("--from", metavar="FILE", help="The operator's prototype; may repeat."),
    ] = None,
    op: Annotated[
        str | None,
        typer.Option(metavar="TYPE", help="The operator's type. With --from, which one to take."),
    ] = None,
    includes: options.Includes = None,
    defines: options.Defines = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that exist.")] = False,
) -> None:
    """Start a project, with an operator, tests, C++ and CMake."""
    if prototypes:
        reading = read_files(prototypes, Flags(defines, includes)).select([op] if op else [])
        operator = output.only_operator(reading.operators)
        for line in reading.report():
            display.note(line)
    elif includes or defines:
        raise ge.InputError("-I and -D are for the files of --from")
    else:
        operator = output.blank_operator(op, folder)
    for path in output.start_project(folder, operator, has_prototype=bool(prototypes), force=force):
        print(f"wrote {path}")
    install = "" if find_spec("pytest") else "pip install pytest && "
    print(f"next: {install}cd {shlex.quote(str(folder))} && pytest")
