"""`gentask generate`."""

from pathlib import Path
from typing import Annotated

import typer

from gentask import ge
from gentask.cli import display, inputs, options

_EMIT = "impl (the callbacks; the default), regop, opdef, cmake or all. Repeat it, or use commas."
_LAYOUT = "flat, msopgen (DIR is the project) or ops-transformer (DIR is a family, such as mc2)."


def command(
    source: options.Source,
    folder: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="Where to write.")],
    op: options.Ops = None,
    emit: Annotated[list[str] | None, typer.Option(metavar="WHAT", help=_EMIT)] = None,
    layout: Annotated[str, typer.Option(metavar="NAME", help=_LAYOUT)] = "flat",
    cann: Annotated[
        str | None,
        typer.Option(metavar="RELEASE", help="The CANN release to build with; default: newest."),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 unless DIR is up to date.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace files that were written or edited by hand.")
    ] = False,
) -> None:
    """Write the callbacks as C++, and on request the REG_OP, OpDef and CMake."""
    from gentask import codegen
    from gentask.codegen import output
    from gentask.codegen.registration.layouts import artefacts_named, layout_named
    from gentask.codegen.registration.plan import Plan

    with inputs.user_output():
        operators = ge.load_operators(source)
    plan = Plan(
        layout=layout_named(layout),
        emit=artefacts_named(emit or ["impl"]),
        source=source,
        operators=operators,
        only=op or (),
        folder=folder,
        cann=cann or codegen.RELEASES[-1],
    )
    files = plan.files()
    warnings = list(plan.warnings())
    if not check:
        for path in output.update(folder, files, force=force):
            print(f"wrote {path}")
        warnings += plan.leftovers()
    for warning in warnings:
        typer.echo(f"warning: {warning}", err=True)
    if check and (problems := [*output.outdated(files), *plan.leftovers()]):
        print("\n".join(problems))
        raise typer.Exit(1)
    print(f"{display.plural(len(files), 'file')} up to date in {folder}")
