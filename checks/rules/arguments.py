"""Rules that compare the words that go out with those that came in."""

from collections import Counter
from collections.abc import Iterator

from gentask.checks.rules.subject import (
    NULL,
    Problem,
    Subject,
    argument_name,
    argument_names,
    error,
    listing,
    warning,
)
from gentask.ge.layout import SKIPPED_IN_FUSION


def _expected_arguments(subject: Subject) -> list[str]:
    """What the compiler gave the kernel, less what a fusion task has no use for."""
    before, after = subject.incoming_kernel, subject.kernel
    if not (before and before.text and before.layout and after and after.layout):
        return []
    skipped = SKIPPED_IN_FUSION if after.kind == "fusion" else ()
    words = before.layout.arguments
    return [argument_name(word) for word in words if word.slot and word.slot.kind not in skipped]


def missing_slot(subject: Subject) -> Iterator[Problem]:
    before, after = subject.incoming_kernel, subject.kernel
    if before is None:
        return
    if after is None:
        yield error(None, f"the kernel task is gone, with its arguments {before.text}")
    elif after.layout is None or after.layout.cut_short or after.text == before.text:
        return
    elif before.error and before.error.stage == "syntax":
        lost = f"the incoming format {before.text} is malformed, so its arguments are lost"
        yield error(after, f"{lost} from {after.text}; the callback should have failed")
    elif not before.text:
        yield warning(after, f"{after.text} replaces the default layout of an empty format")
    elif gone := Counter(_expected_arguments(subject)) - Counter(argument_names(after.layout)):
        formats = f"it came in as {before.text} and goes out as {after.text or 'an empty format'}"
        yield error(after, f"the kernel no longer gets {listing(gone.elements())}: {formats}")


def repeated_slot(subject: Subject) -> Iterator[Problem]:
    for task, layout in subject.layouts():
        places: dict[str, list[int]] = {}
        for word in layout.arguments:
            if word.name:
                places.setdefault(argument_name(word), []).append(word.index)
        repeats = {name: indices for name, indices in places.items() if len(indices) > 1}
        if repeats and task.is_kernel:
            given = Counter(_expected_arguments(subject))
            repeats = {name: at for name, at in repeats.items() if len(at) > given[name]}
        if repeats:
            # The vendor's own servers repeat their first input in place of the others.
            is_usual = not task.is_kernel and all("input:" in name for name in repeats)
            found = listing(f"{name} (words {listing(at)})" for name, at in repeats.items())
            reason = f"{task.text} loads {found} more than once; each belongs in one word"
            yield (warning if is_usual else error)(task, reason)


def slot_order(subject: Subject) -> Iterator[Problem]:
    expected, task = _expected_arguments(subject), subject.kernel
    if not expected or task is None:
        return
    known = set(expected) - {NULL}
    names = argument_names(task.layout)
    actual = [name for name in names if name in known or name.startswith("workspace:")]
    if not known.issubset(actual) or len(set(actual)) < len(actual):
        return  # missing-slot or repeated-slot has the cause
    for found, wanted in zip(actual, (name for name in expected if name != NULL), strict=False):
        if found != wanted:
            yield error(task, f"{task.text} has {found} where the kernel expects {wanted}")
            return
    if added := _added_constant(expected, names):
        name, index = added
        reason = f"{task.text} adds {name} as word {index}, which moves the later arguments"
        yield warning(task, f"{reason}; put it last, unless the kernel is built to take it there")


def _added_constant(expected: list[str], names: list[str]) -> tuple[str, int] | None:
    """The first literal that the compiler did not give and that one of its addresses follows."""
    given = Counter(expected)
    addresses = {name for name in expected if not _is_literal(name)}
    last = max((index for index, name in enumerate(names) if name in addresses), default=0)
    for index, name in enumerate(names[:last]):
        given[name] -= 1
        if given[name] < 0 and _is_literal(name):
            return name, index
    return None


def _is_literal(name: str) -> bool:
    return name == NULL or name.startswith("the value ")


def memset_task(subject: Subject) -> Iterator[Problem]:
    memsets = [task for task in subject.incoming_kernels[:-1] if not task.text]
    others = [task for task in subject.tasks if task.is_kernel and task is not subject.kernel]
    if sum(not task.text for task in others) >= len(memsets):
        return
    advice = "the node's own kernel is tasks[-1]"
    if edited := next((task for task in others if task.text), None):
        yield error(edited, f"the MemSet task's format is {edited.text}, not empty; {advice}")
    else:
        yield warning(None, f"the MemSet task is gone, so nothing clears the outputs; {advice}")
