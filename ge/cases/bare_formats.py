"""The `text` of a case: a format that is loaded on its own, with no callback."""

from typing import Annotated

from msgspec import Meta

from gentask.ge import limits
from gentask.ge.api import Context
from gentask.ge.cases.case import Case
from gentask.ge.cases.guessing import guess_kind
from gentask.ge.compiler import task_from_json
from gentask.ge.decoding import Text, expect
from gentask.ge.layout import WORD_BYTES, LoadedTask, LoadError, kind_with_args, load_format

_ArgsSize = Annotated[int, Meta(ge=0, le=limits.WORDS * WORD_BYTES)]


def load_text(case: Case) -> LoadedTask:
    """Load the case's `text` in a task of the kind that its `task` names."""
    with case.placing_errors():
        text = expect(case.data.get("text"), Text, "text")
        kind = kind_with_args(expect(case.data.get("task") or guess_kind(text), str, "task"))
        args = bytes(expect(case.data.get("args_size", 0), _ArgsSize, "args_size"))
        info = task_from_json({"kind": kind.value}, case.node.id, case.node.stream, "task")
        context = Context(case.op, case.node, case.env)
        try:
            return LoadedTask(0, info, kind, text, load_format(context, text, kind, args=args))
        except LoadError as error:
            return LoadedTask(0, info, kind, text, error=error)


def unquoted(pasted: str) -> str:
    """A format less the quotes, brackets and white space that copying it from a log leaves."""
    return pasted.strip().strip("[]\"'`\u2018\u2019\u201c\u201d").strip()
