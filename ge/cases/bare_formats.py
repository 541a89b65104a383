"""The `text` of a case: a format that is loaded on its own, with no callback."""

from typing import Annotated

import attrs
from msgspec import Meta

from gentask.ge import limits
from gentask.ge.api import Context, KernelLaunchInfo
from gentask.ge.cases.case import Case
from gentask.ge.cases.guessing import guess_kind
from gentask.ge.decoding import Text, expect
from gentask.ge.layout import (
    WORD_BYTES,
    LoadedTask,
    LoadError,
    kind_with_args,
    load_format,
    server_defects,
)
from gentask.ge.raw import RawTask, task_def_class

_ArgsSize = Annotated[int, Meta(ge=0, le=limits.WORDS * WORD_BYTES)]


def load_text(case: Case) -> LoadedTask:
    """Load the case's `text` in a task of the kind that its `task` names."""
    with case.placing_errors():
        text = expect(case.data.get("text"), Text, "text")
        kind = kind_with_args(expect(case.data.get("task") or guess_kind(text), str, "task"))
        args = bytes(expect(case.data.get("args_size", 0), _ArgsSize, "args_size"))
        info = KernelLaunchInfo(RawTask(task_def_class()()))  # the format is all that is known
        context = Context(case.op, case.node, case.env)
        try:
            task = LoadedTask(0, info, kind, text, load_format(context, text, kind, args=args))
        except LoadError as error:
            return LoadedTask(0, info, kind, text, error=error)
        return attrs.evolve(task, defects=tuple(server_defects(task)))


def unquoted(pasted: str) -> str:
    """A format without the quotes, brackets and white space that it has in a log."""
    return pasted.strip().strip("[]\"'`\u2018\u2019\u201c\u201d").strip()
