"""`gentask import`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from gentask.cli import display, options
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
        bool, typer.Option("--json", help="Give each operator's IR as a line of JSON.")
    ] = False,
    includes: options.Includes = None,
    defines: options.Defines = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Turn REG_OP, OpDef or msopgen JSON into Python.

    The exit status is 1 if two prototypes of one operator disagree.
    """
    reading = read_files(files, Flags(defines, includes)).select(op or ())
    for line in reading.report():
        display.note(line)
    if as_json:
        text = "".join(json.dumps(each.to_json()) + "\n" for each in reading.operators)
    else:
        for prototype in reading.prototypes:
            for loss in prototype.losses:
                display.note(f"note: {loss}")
        text = python_module(reading.operators)
    if target is None:
        print(text, end="")
    else:
        output.create(target.parent, {target: text}, force=force)
        print(f"wrote {target}")
    raise typer.Exit(any(prototype.disagreements for prototype in reading.prototypes))
