"""The options that go with a compiled model, and the model that they name."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from gentask import ge
from gentask.cli.display import plural
from gentask.ge.errors import listing
from gentask.ge.file_kinds import is_model

Nodes = Annotated[
    list[str] | None,
    typer.Option("--node", metavar="NAME", help="Only this node of a model; may repeat."),
]
Soc = Annotated[
    str | None, typer.Option("--soc", metavar="SOC", help="The SoC of a model that names none.")
]


def model_at(
    source: Path | None,
    nodes: Sequence[str] | None,
    ops: Sequence[str] | None,
    soc: str | None,
    others: dict[str, object],
) -> "ge.Model | None":
    """The model, if `source` is one. `others` holds the options that cannot go with a model."""
    if source is None or not is_model(source):
        if nodes or soc is not None:
            raise ge.InputError(
                f"{'--node' if nodes else '--soc'} is for a compiled model, an `.om` file",
                hint="A case gives its own node, and its SoC as `node.soc`.",
            )
        return None
    if given := [flag for flag, value in others.items() if value]:
        raise ge.InputError(
            f"{listing(given)} cannot go with a model, which holds its own nodes and tasks",
            hint="To run callbacks on its nodes, give the output of `gentask cases` as --cases.",
        )
    model = ge.read_model(source, soc=soc, nodes=nodes or (), ops=ops or ())
    if not len(model):
        reason = "there is no task here that gentask can judge"
        raise ge.InputError(reason, model.location, hint=not_judged_text(model.not_judged))
    return model


def not_judged_text(phrases: Iterable[str]) -> str:
    return "\n".join(f"not judged: {phrase}" for phrase in phrases)


def print_not_judged(phrases: Iterable[str], *, as_json: bool) -> None:
    """Beside JSON it goes to stderr, so that stdout holds cases alone."""
    if text := not_judged_text(phrases):
        print(text, file=sys.stderr if as_json else sys.stdout)


def note_unused_tasks(cases: Iterable[ge.Case]) -> None:
    """For the commands that show what callbacks give, and not what their cases record."""
    if count := sum(case.op.has_callbacks and "tasks" in case.data for case in cases):
        note = f"the callbacks' tasks take the place of those recorded in {plural(count, 'case')}"
        print(f"{note}; `gentask check` compares the two", file=sys.stderr)
