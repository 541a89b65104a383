"""Rules on HCCL groups and their contexts."""

from collections.abc import Iterator

from gentask.checks.rules.subject import Problem, Subject, Task, error, listing, warning
from gentask.ge.compiler import group_name as name_in
from gentask.ge.compiler import sub_tasks
from gentask.ge.layout import group_attributes, meaning


def context_missing(subject: Subject) -> Iterator[Problem]:
    groups = subject.op.groups
    if not groups or subject.node.tiling_sink:
        return
    for task, layout in subject.layouts():
        count = len({word.label for word in layout.contexts})
        if task is subject.kernel and count < len(groups) and not layout.cut_short:
            right = f"the kernel takes {len(groups)}, for {listing(groups)}"
            yield error(task, f"{task.text or 'the format'} has {count} HCCL contexts; {right}")
        elif task.kind == "aicpu_kfc" and not count:
            yield error(task, f"{task.text or 'the format'} has no HCCL context for the server")


def context_position(subject: Subject) -> Iterator[Problem]:
    for task, layout in subject.layouts():
        contexts = layout.contexts
        if not contexts:
            continue
        last = contexts[-1]
        ahead, behind = layout.words[: last.index], layout.words[contexts[0].index :]
        stray = [w for w in ahead if not w.label.startswith(("hcom:", "ffts", "value"))]
        labels = [word.slot.index for word in contexts if word.slot]
        if stray:
            wrong = f"{last.slot} is word {last.index}, behind {meaning(layout, stray[0])}"
            yield error(task, f"{wrong}; contexts go ahead of that word, number {stray[0].index}")
        elif task.is_kernel and any(word.label == "ffts" for word in behind):
            wrong = f"{contexts[0].slot} is ahead of {{ffts_addr}}"
            yield error(
                task, f"{wrong}; the kernel takes the FFTS address first, then its contexts"
            )
        elif task.is_kernel and labels != sorted(labels):
            wrong = f"the contexts come in the order {listing(labels)}"
            report = error if layout.groups == subject.op.groups else warning
            yield report(task, f"{wrong}; the kernel takes {listing(sorted(labels))}")


def _group_names(task: Task) -> list[str]:
    if task.kind in ("hcom_wait", "hcom_record"):
        return [name_in(task.info) or "group"]
    return [name for part in sub_tasks(task.info) for name in part.groups]


def group_name(subject: Subject) -> Iterator[Problem]:
    values, groups = subject.context.raw.values, group_attributes(subject.context)
    for task in subject.of_kind("hcom_wait", "hcom_record", "ccu", "fusion"):
        for name in _group_names(task):
            if name in groups:
                if not values[name]:
                    yield error(task, f"it names the attribute {name!r}, whose value is empty")
            elif type(values.get(name)) is str:
                wrong = f"HCCL sets up only attributes whose names start with 'group', not {name!r}"
                yield warning(task, wrong)
            elif owners := [group for group in groups if values[group] == name]:
                yield error(task, f"{name!r} is a group's value; give its name, {owners[0]!r}")
            else:
                known = f"the groups are {listing(map(repr, groups))}" if groups else "it has none"
                yield error(task, f"{name!r} is no string attribute of the node; {known}")


def group_order(subject: Subject) -> Iterator[Problem]:
    declared, actual = subject.op.groups, group_attributes(subject.context)
    if actual[: len(declared)] != declared and any(lay.contexts for _, lay in subject.layouts()):
        yield warning(
            None,
            f"the groups are declared as {listing(declared)}, but {{hi.hcomN*}} counts the "
            f"string attributes that start with 'group' in sorted order: {listing(actual)}",
        )
