"""`gentask generate`."""

from pathlib import Path
from typing import Annotated

import typer

from gentask.cli import options


def command(
    source: options.Source,
    folder: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="Where to write.")],
    op: options.Ops = None,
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
    """Write the C++ of the callbacks."""
    from gentask import codegen
    from gentask.cli import display, inputs
    from gentask.codegen import output
    from gentask.codegen.registration.plan import Plan

    plan = Plan(
        source=source,
        operators=inputs.load(source, op),
        folder=folder,
        cann=cann or codegen.RELEASES[-1],
    )
    files = plan.files()
    problems = list(plan.leftovers())
    if check:
        states = [(file.path, output.state_of(file)) for file in files]
        problems += [(path, state.value) for path, state in states if state != state.CURRENT]
    else:
        for path in output.update(folder, files, force=force):
            print(f"wrote {path}")
    for path, problem in problems:
        print(f"{path} {problem}")
    if check and problems:
        raise typer.Exit(1)
    print(f"{display.plural(len(files), 'file')} up to date")
