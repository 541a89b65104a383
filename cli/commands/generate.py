"""`gentask generate`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from gentask import ge
from gentask.cli import display, inputs, options
from gentask.codegen import output
from gentask.ge.releases import targeting
from gentask.ge.wording import plural

_EMIT = "impl (the callbacks; the default), regop, opdef, cmake or all. Repeat it, or use commas."
_LAYOUT = "flat, msopgen (DIR is the project) or ops-transformer (DIR is a family, such as mc2)."


def command(
    invocation: typer.Context,
    sources: options.Sources = None,
    folder: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="DIR", help="The folder to write to.")
    ] = None,
    op: options.Ops = None,
    emit: Annotated[list[str] | None, typer.Option(metavar="WHAT", help=_EMIT)] = None,
    layout: Annotated[str, typer.Option(metavar="NAME", help=_LAYOUT)] = "flat",
    cann: options.Cann = None,
    header: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Start each file with this text, such as a licence."),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit with 1 unless DIR is up to date.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace files that were written or edited by hand.")
    ] = False,
) -> None:
    """Write the callbacks as C++.

    With --emit, it also writes each operator's REG_OP and OpDef, and a CMake file.
    """
    if not sources or not folder:
        raise ge.InputError("give SRC and -o DIR, or `src` and `output` in gentask.toml")
    invocation.with_resource(targeting(cann))
    with inputs.user_output():
        requests = [
            output.Request(
                layout=output.layout_named(layout),
                emit=output.artefacts_named(emit or ["impl"]),
                licence=output.Licence.read(header) if header else None,
                source=source,
                operators=operators,
                only=only,
                folder=folder,
            )
            for source, operators, only in _by_source(inputs.outermost(sources), op or ())
        ]
        if not check:  # a later source must not be refused after the first one was written
            for request in requests[1:]:
                output.rehearse(request, force=force)
    outcomes = [_carry_out(request, check=check, force=force) for request in requests]
    if check and (problems := dict.fromkeys(p for each in outcomes for p in each.problems)):
        print("\n".join(problems))
        raise typer.Exit(1)
    count = len({path for outcome in outcomes for path in outcome.files})
    print(f"{plural(count, 'file')} up to date in {folder}")


def _carry_out(request: output.Request, *, check: bool, force: bool) -> output.Outcome:
    with inputs.user_output():
        outcome = output.check(request) if check else output.generate(request, force=force)
    for path in outcome.written:
        print(f"wrote {path}")
    for line in outcome.removed:
        print(f"removed {line}")
    for warning in [*outcome.warnings, *(() if check else outcome.problems)]:
        display.note(f"warning: {warning}")
    return outcome


def _by_source(
    sources: Sequence[Path], only: Sequence[str]
) -> Iterator[tuple[Path, list[ge.Operator], Sequence[str]]]:
    """Each source with its operators, and the types to take from it.

    The sources stay apart, because each generated file records the one that it came from.
    """
    if len(sources) > 1:
        ge.load_operators(sources, only=only)  # refuses an unknown type, or one that is there twice
    for source in sources:
        operators = ge.load_operators(source)
        own = [op.type for op in operators if op.type in only] if len(sources) > 1 else only
        if own or not only:
            yield source, operators, own
