"""Rules on HCCL groups and their contexts."""

from collections.abc import Iterator

from gentask import ge
from gentask.checks.rules.subject import Problem, Subject, error, warning
from gentask.ge.layout import FFTS_ADDRESS, ContextAddress, CustomValue, group_attributes, meaning
from gentask.ge.wording import listing

# For the copy of a split kernel, which has to take the same words as the kernel.
_SPLIT_ADVICE = {
    ge.TaskKind.VECTOR_COPY_WITH_HANDLE: "; it is split, so edit both tasks[-2] and tasks[-1]",
    ge.TaskKind.VECTOR_COPY: "; it is split, and no callback gets a copy that has no handle",
}


def context_missing(subject: Subject) -> Iterator[Problem]:
    groups = subject.op.groups
    if not groups or subject.node.tiling_sink or subject.awaits_callback:
        return
    last = subject.pairs[-1].before
    advice = _SPLIT_ADVICE.get(last.kind, "") if last and len(subject.pairs) > 1 else ""
    for task, layout in subject.layouts():
        count = len(set(layout.contexts))
        if subject.is_own_kernel(task) and count < len(groups) and not layout.cut_short:
            right = f"the kernel takes {len(groups)}, for {listing(groups)}{advice}"
            yield error(task, f"{task.text or 'the format'} has {count} HCCL contexts; {right}")
        elif task.is_server and not count:
            yield error(task, f"{task.text or 'the format'} has no HCCL context for the server")


def context_position(subject: Subject) -> Iterator[Problem]:
    for task, layout in subject.layouts():
        contexts = layout.contexts
        if not contexts:
            continue
        last = contexts[-1]
        ahead, behind = layout.words[: last.index], layout.words[contexts[0].index :]
        stray = [
            w
            for w in ahead
            if not (isinstance(w, ContextAddress | CustomValue) or w == FFTS_ADDRESS)
        ]
        numbers = [word.number for word in contexts]
        if stray:
            wrong = f"{last.slot} is word {last.index}, behind {meaning(stray[0])}"
            yield error(task, f"{wrong}; contexts go ahead of that word, number {stray[0].index}")
        elif task.kind.is_kernel and FFTS_ADDRESS in behind:
            wrong = f"{contexts[0].slot} is ahead of {{ffts_addr}}"
            yield error(
                task, f"{wrong}; the kernel takes the FFTS address first, then its contexts"
            )
        elif task.kind.is_kernel and numbers != sorted(numbers):
            wrong = f"the contexts come in the order {listing(numbers)}"
            report = error if layout.groups == subject.op.groups else warning
            yield report(task, f"{wrong}; the kernel takes {listing(sorted(numbers))}")


def group_name(subject: Subject) -> Iterator[Problem]:
    groups = group_attributes(subject.context)
    for task in subject.tasks:
        for name in task.group_names:
            if name not in groups and subject.context.raw.get_attr(name, str):
                wrong = f"HCCL sets up only attributes whose names start with 'group', not {name!r}"
                yield warning(task, wrong)


def group_order(subject: Subject) -> Iterator[Problem]:
    declared, actual = subject.op.groups, group_attributes(subject.context)
    if actual[: len(declared)] != declared and any(lay.contexts for _, lay in subject.layouts()):
        yield warning(
            None,
            f"the groups are declared as {listing(declared)}, but {{hi.hcomN*}} counts the "
            f"string attributes that start with 'group' in sorted order: {listing(actual)}",
        )
