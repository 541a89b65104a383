"""`gentask generate`."""

from pathlib import Path
from typing import Annotated

import typer

from gentask import ge
from gentask.cli import display, inputs, options
from gentask.ge.releases import targeting

_EMIT = "impl (the callbacks; the default), regop, opdef, cmake or all. Repeat it, or use commas."
_LAYOUT = "flat, msopgen (DIR is the project) or ops-transformer (DIR is a family, such as mc2)."


def command(
    source: options.Source,
    folder: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="Where to write.")],
    op: options.Ops = None,
    emit: Annotated[list[str] | None, typer.Option(metavar="WHAT", help=_EMIT)] = None,
    layout: Annotated[str, typer.Option(metavar="NAME", help=_LAYOUT)] = "flat",
    cann: options.Cann = None,
    header: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Start each file with this text, such as a licence."),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 unless DIR is up to date.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace files that were written or edited by hand.")
    ] = False,
) -> None:
    """Write the callbacks as C++, and on request the REG_OP, OpDef and CMake."""
    from gentask.codegen import output

    with targeting(cann), inputs.user_output():
        request = output.Request(
            layout=output.layout_named(layout),
            emit=output.artefacts_named(emit or ["impl"]),
            licence=output.Licence.read(header) if header else None,
            source=source,
            operators=ge.load_operators(source),
            only=op or (),
            folder=folder,
        )
        outcome = output.check(request) if check else output.generate(request, force=force)
    for path in outcome.written:
        print(f"wrote {path}")
    for line in outcome.removed:
        print(f"removed {line}")
    for warning in [*outcome.warnings, *(() if check else outcome.problems)]:
        typer.echo(f"warning: {warning}", err=True)
    if check and outcome.problems:
        print("\n".join(outcome.problems))
        raise typer.Exit(1)
    print(f"{display.plural(outcome.file_count, 'file')} up to date in {folder}")
