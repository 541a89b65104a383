"""Rules that compare the words that go out with those that came in."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gentask import ge
from gentask.checks.rules.subject import (
    NULL,
    KernelPair,
    Problem,
    Subject,
    arguments_of,
    error,
    warning,
)
from gentask.ge.layout import (
    SKIPPED_IN_FUSION,
    BlockPointer,
    ContextAddress,
    CustomValue,
    LoadedTask,
    Placeholder,
    Role,
    Stage,
    TensorAddress,
    Word,
    WorkspaceAddress,
    lost_outputs,
)
from gentask.ge.wording import listing


def missing_slot(subject: Subject) -> Iterator[Problem]:
    if outputs := lost_outputs(subject.context):
        yield warning(
            None,
            f"GE's compiler itself gives the kernel no address for {listing(outputs)}, because it "
            "miscounts after an empty or a dynamic output; build the kernel with "
            "optionalOutputMode gen_placeholder, and declare dynamic outputs after optional ones",
        )
    if len(subject.pairs) > 1:
        yield from _differing_copies(*subject.pairs)
    for pair in subject.pairs:
        before, after = pair
        if before is None:
            continue
        if after is None:
            yield error(None, f"the kernel task is gone, with its arguments {before.text}")
        elif after.layout is None or after.layout.cut_short or after.text == before.text:
            continue
        elif before.error and before.error.stage is Stage.SYNTAX:
            lost = f"the incoming format {before.text} is malformed, so its arguments are lost"
            yield error(after, f"{lost} from {after.text}; the callback should have failed")
        elif not before.text:
            yield warning(after, f"{after.text} replaces the default layout of an empty format")
        elif gone := Counter(_expected(pair)) - Counter(arguments_of(after)):
            names = listing(map(_name, gone.elements()))
            formats = (
                f"it came in as {before.text} and goes out as {after.text or 'an empty format'}"
            )
            yield error(after, f"the kernel no longer gets {names}: {formats}")


def repeated_slot(subject: Subject) -> Iterator[Problem]:
    for task, layout in subject.layouts():
        places: dict[Word, list[int]] = {}
        for word in layout.arguments:
            if word.value is None:
                places.setdefault(word, []).append(word.index)
        repeats = {word: indices for word, indices in places.items() if len(indices) > 1}
        if repeats and task.kind.is_kernel:
            given = Counter(_expected(subject.pairs[0]))
            repeats = {word: at for word, at in repeats.items() if len(at) > given[word]}
        if repeats:
            # The vendor's own servers repeat their first input in place of the others.
            is_usual = task.is_server and all(map(_is_input, repeats))
            found = listing(f"{_name(word)} (words {listing(at)})" for word, at in repeats.items())
            reason = f"{task.text} loads {found} more than once; each belongs in one word"
            yield (warning if is_usual else error)(task, reason)


def slot_order(subject: Subject) -> Iterator[Problem]:
    for pair in subject.pairs:
        if pair.after and (expected := _expected(pair)):
            yield from _wrong_order(pair.after, expected)


def memset_task(subject: Subject) -> Iterator[Problem]:
    memsets = [t for t in subject.incoming_kernels if not (t.text or subject.is_own_kernel(t))]
    others = [t for t in subject.kernels if not subject.is_own_kernel(t)]
    if sum(not task.text for task in others) >= len(memsets):
        return
    advice = "the node's own kernel is tasks[-1]"
    if edited := next((task for task in others if task.text), None):
        yield error(edited, f"the MemSet task's format is {edited.text}, not empty; {advice}")
    else:
        yield warning(None, f"the MemSet task is gone, so nothing clears the outputs; {advice}")


def _expected(pair: KernelPair) -> list[Word]:
    """The words that the compiler gave the kernel, except those that a fusion task skips."""
    before, after = pair
    if not (before and before.text and after and after.layout):
        return []
    skipped = SKIPPED_IN_FUSION if after.kind is ge.TaskKind.FUSION else ()
    return [word for word in arguments_of(before) if not (word.slot and word.slot.kind in skipped)]


def _differing_copies(kernel: KernelPair, copy: KernelPair) -> Iterator[Problem]:
    """One binary runs both tasks of a split kernel, so what is added to one belongs in both."""
    if not (kernel.after and kernel.after.layout and copy.after and copy.after.layout):
        return
    given = set(_expected(kernel))

    def added(task: LoadedTask) -> list[tuple[int, Word]]:
        words = (word for word in arguments_of(task) if not isinstance(word, ContextAddress))
        return [(index, word) for index, word in enumerate(words) if word not in given]

    if added(kernel.after) != added(copy.after):
        task, other = sorted([kernel.after, copy.after], key=lambda task: len(added(task)))
        reason = f"it has {task.text}, but the other task of this split kernel has {other.text}"
        yield error(task, f"{reason}; edit tasks[-2] and tasks[-1] in the same way")


def _wrong_order(task: LoadedTask, expected: Sequence[Word]) -> Iterator[Problem]:
    known, words = set(expected) - {NULL}, arguments_of(task)
    actual = [word for word in words if word in known or isinstance(word, WorkspaceAddress)]
    if not known.issubset(actual) or len(set(actual)) < len(actual):
        return  # missing-slot or repeated-slot has the cause
    for found, wanted in zip(actual, (word for word in expected if word != NULL), strict=False):
        if found != wanted:
            yield error(
                task, f"{task.text} has {_name(found)} where the kernel expects {_name(wanted)}"
            )
            return
    if (index := _added_constant(expected, words)) is not None:
        added = f"{task.text} adds {_name(words[index])} as word {index}"
        reason = f"{added}, which moves the later arguments"
        yield warning(task, f"{reason}; put it last, unless the kernel is built to take it there")


def _added_constant(expected: Sequence[Word], words: Sequence[Word]) -> int | None:
    """The index of the first added constant that comes before one of the compiler's addresses."""
    given = Counter(expected)
    addresses = {word for word in expected if not isinstance(word, CustomValue | Placeholder)}
    last = max((index for index, word in enumerate(words) if word in addresses), default=0)
    for index, word in enumerate(words[:last]):
        given[word] -= 1
        if given[word] < 0 and isinstance(word, CustomValue | Placeholder):
            return index
    return None


def _is_input(word: Word) -> bool:
    match word:
        case TensorAddress(tensor=tensor):
            return tensor.role is Role.INPUT
        case BlockPointer(role=role):
            return role is Role.INPUT
    return False


def _name(word: Word) -> str:
    match word:
        case BlockPointer(role=role, port=port):
            return f"the list {role.value}:{port}"
        case CustomValue(number=number):
            return f"the value {number}"
        case Placeholder():
            return "a null word"
    return word.label
