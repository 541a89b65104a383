"""`gentask import`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from gentask.cli import options
from gentask.codegen import output
from gentask.codegen.registration import python_module
from gentask.ge.cpp_flags import Flags
from gentask.ge.prototypes import read_files


def command(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="REG_OP headers, OpDef sources or msopgen JSON."),
    ],
    target: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="Write here instead of printing."),
    ] = None,
    op: options.Ops = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Give one operator's IR a line instead of Python.")
    ] = False,
    includes: options.Includes = None,
    defines: options.Defines = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Turn prototypes into Python; exit 1 if two of one operator disagree."""
    reading = read_files(files, Flags(defines, includes)).select(op or ())
    for line in reading.report():
        typer.echo(line, err=True)
    for loss in () if as_json else (x for each in reading.prototypes for x in each.losses):
        typer.echo(f"note: {loss}", err=True)
    if as_json:
        text = "".join(json.dumps(each.to_json()) + "\n" for each in reading.operators)
    else:
        text = python_module(reading.operators)
    if target is None:
        print(text, end="")
    else:
        output.create(target.parent, {target: text}, force=force)
        print(f"wrote {target}")
    raise typer.Exit(any(prototype.disagreements for prototype in reading.prototypes))
