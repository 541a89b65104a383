"""`gentask explain --words`: the args that a device fault logged, beside a task's words."""

import os
from collections.abc import Sequence

from gentask import ge
from gentask.checks.rules import Subject
from gentask.cli import display, inputs
from gentask.ge.cases import load_text
from gentask.ge.files import read_escaped
from gentask.ge.layout import Layout, LoadedTask, kind_with_args
from gentask.ge.limits import FILE_BYTES
from gentask.ge.models import LoggedWord, Mark, beside_layout, logged_numbers


def show(case: ge.Case, words: str, kind: str | None, as_json: bool) -> bool:
    """Print the logged numbers beside the task's words. True if none is marked."""
    is_file = words == "-" or os.path.isfile(words)  # noqa: PTH113 (Path raises for a long text)
    numbers = logged_numbers(read_escaped(words, limit=FILE_BYTES) if is_file else words)
    with inputs.user_output(), case.placing_errors():
        task = load_text(case) if "text" in case.data else _task(case, kind)
        rows = beside_layout(numbers, _layout(case, task))
    if as_json:
        print(case.to_line({"logged_words": [row.to_json() for row in rows]}))
    else:
        print(f"{case.name}, task {task.index}: {task.kind} {task.text}")
        display.print_table(("word", "logged", "should be", ""), map(_row, rows))
        print(_summary(rows))
    return not any(row.mark for row in rows)


def _task(case: ge.Case, kind: str | None) -> LoadedTask:
    """The node's own kernel, or else its last task of this kind."""
    if case.why_no_callback and kind is None:
        raise ge.InputError(f"the words of {case.name} are not known: {case.why_no_callback}")
    subject = Subject(case.result())
    if subject.result.failure:
        raise ge.InputError(f"{case.name}: the callback fails: {subject.result.failure}")
    wanted = kind_with_args(kind) if kind else None
    if wanted and not wanted.is_ai_core:
        task = next(reversed(subject.of_kind(wanted)), None)
    else:  # a dynamic graph gives the kernel the compiler's words, whatever its format says
        task = subject.incoming_kernel if case.node.is_dynamic else subject.kernel
    if task is None:
        raise ge.InputError(f"{case.name} has no {kind or 'kernel'} task")
    return task


def _layout(case: ge.Case, task: LoadedTask) -> Layout:
    if task.layout is None:
        reason = f"{task} of {case.name} does not load, so these are not its words"
        raise ge.InputError(reason, hint=str(task.error or ""))
    return task.layout


def _row(word: LoggedWord) -> tuple[object, ...]:
    number = "" if word.number is None else f"{word.number:#x}"
    return word.index, number, word.meaning, f"<-- {word.mark.value}" if word.mark else ""


def _summary(rows: Sequence[LoggedWord]) -> str:
    marks = [row.mark for row in rows]
    counts = {
        "null addresses": marks.count(Mark.NULL),
        "constants that differ": marks.count(Mark.DIFFERS),
        "words that are not logged": marks.count(Mark.NOT_LOGGED),
    }
    found = "; ".join(f"{what}: {count}" for what, count in counts.items() if count)
    return found or "each address is set, and each constant is right"
