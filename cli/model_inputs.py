"""Reading the compiled model that SRC names, and saying what was not judged in it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from gentask import ge
from gentask.cli.display import note, print_remark
from gentask.ge.file_kinds import is_model
from gentask.ge.wording import listing, plural


def model_at(
    source: Path | None,
    nodes: Sequence[str] | None,
    ops: Sequence[str] | None,
    soc: str | None,
    not_for_models: Mapping[str, object],
) -> "ge.Model | None":
    """The model, if `source` is one. It is refused with any option in `not_for_models`."""
    if source is None or not is_model(source):
        if nodes or soc is not None:
            raise ge.InputError(
                f"{'--node' if nodes else '--soc'} is for a compiled model, an `.om` file",
                hint="A case gives its own node, and its SoC as `node.soc`.",
            )
        return None
    if given := [flag for flag, value in not_for_models.items() if value]:
        raise ge.InputError(
            f"{listing(given)} cannot go with a model, which holds its own nodes and tasks",
            hint="To run callbacks on its nodes, give the output of `gentask cases` as --cases.",
        )
    model = ge.read_model(source, soc=soc, nodes=nodes or (), ops=ops or ())
    if not len(model):
        reason = "there is no task here that gentask can judge"
        raise ge.InputError(reason, model.location, hint=_not_judged_text(model.not_judged))
    return model


def _not_judged_text(phrases: Iterable[str]) -> str:
    return "\n".join(f"not judged: {phrase}" for phrase in phrases)


def print_not_judged(phrases: Iterable[str], *, as_json: bool) -> None:
    if text := _not_judged_text(phrases):
        print_remark(text, as_json=as_json)


def note_unused_tasks(cases: Iterable[ge.Case]) -> None:
    """Say that the recorded tasks of these cases are not shown, since callbacks give new ones."""
    if count := sum(case.op.has_callbacks and "tasks" in case.data for case in cases):
        fact = f"the callbacks' tasks take the place of those recorded in {plural(count, 'case')}"
        note(f"{fact}; `gentask check` compares the two")
