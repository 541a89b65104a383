"""`gentask new`."""

import shlex
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from gentask import ge
from gentask.cli import options
from gentask.codegen import output
from gentask.ge.cpp_flags import Flags
from gentask.ge.prototypes import read_files


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the project goes.")],
    prototypes: Annotated[
        list[Path] | None,
        typer.Option("--from", metavar="FILE", help="The operator's prototype; may repeat."),
    ] = None,
    op: Annotated[
        str | None,
        typer.Option(metavar="TYPE", help="The operator to name, or to take from the prototype."),
    ] = None,
    includes: options.Includes = None,
    defines: options.Defines = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that exist.")] = False,
) -> None:
    """Start a project: an operator, its tests, its C++ and CMake."""
    if prototypes:
        reading = read_files(prototypes, Flags(defines, includes)).select([op] if op else [])
        operator = output.only_operator(reading.operators)
        for line in reading.report():
            typer.echo(line, err=True)
    elif includes or defines:
        raise ge.InputError("-I and -D are for the files of --from")
    else:
        operator = output.blank_operator(op, folder)
    for path in output.start_project(folder, operator, has_prototype=bool(prototypes), force=force):
        print(f"wrote {path}")
    install = "" if find_spec("pytest") else "pip install pytest && "
    print(f"next: {install}cd {shlex.quote(str(folder))} && pytest")
