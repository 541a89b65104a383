"""The layouts that a case asks about: that of its `text`, or else those of its tasks."""

from collections.abc import Sequence
from typing import Annotated, Any

import attrs
from msgspec import Meta

from gentask.ge import limits
from gentask.ge.api import Context, KernelLaunchInfo
from gentask.ge.cases.case import Case
from gentask.ge.cases.guessing import guess_kind
from gentask.ge.decoding import Text, expect
from gentask.ge.errors import InputError, did_you_mean
from gentask.ge.layout import (
    WORD_BYTES,
    Layout,
    LoadError,
    check_word_count,
    load_format,
    load_layout,
)

_KINDS = ("aicore", "aicore_with_handle", "aicpu_kfc", "fusion")
_ArgsSize = Annotated[int, Meta(ge=0, le=limits.WORDS * WORD_BYTES)]


@attrs.frozen
class Load:
    """One attempt to load a format. Just one of `layout` and `error` is set."""

    kind: str
    text: str
    layout: Layout | None = None
    error: LoadError | None = None

    def to_json(self) -> dict[str, Any]:
        if self.layout:
            return {"words": self.layout.contents, "allocated": self.layout.allocated}
        assert self.error
        return {"words": None, "allocated": self.error.allocated, "reason": str(self.error)}


def load_text(case: Case) -> Load:
    """Load the case's `text` in a task of the kind that its `task` names."""
    with case.placing_errors():
        text = expect(case.data.get("text"), Text, "text")
        kind = expect(case.data.get("task") or guess_kind(text), str, "task")
        if kind not in _KINDS:
            raise InputError(f"no task of kind {kind!r} has args; {did_you_mean(kind, _KINDS)}")
        args = bytes(expect(case.data.get("args_size", 0), _ArgsSize, "args_size"))
        # The node is the whole truth here: no callback has requested its streams.
        context = Context(case.op.with_callbacks(None, None), case.node, case.env)
        try:
            return Load(kind, text, load_format(context, text, kind, args=args))
        except LoadError as error:
            return Load(kind, text, error=error)


def load_tasks(context: Context, tasks: Sequence[KernelLaunchInfo]) -> list[Load | None]:
    """An attempt for each task; None for one that takes no arguments."""
    loads: list[Load | None] = []
    words = 0
    for task in tasks:
        text = task.args_format
        try:
            load = None if text is None else Load(task.kind, text, load_layout(context, task))
        except LoadError as error:
            load = Load(task.kind, text or "", error=error)
        if load:
            words += len(load.layout.words) if load.layout else 0
            words += load.error.words if load.error else 0
            check_word_count(words)
        loads.append(load)
    return loads
