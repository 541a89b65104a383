"""The rule on what a dynamic graph's executor drops or ignores."""

from collections.abc import Iterator

from gentask.checks.rules.subject import Problem, Subject, arguments_of, error, warning
from gentask.ge.layout import LoadedTask

DYNAMIC_ADVICE = (
    "an operator that needs more than its kernel must run dynamic graphs through aclnn: "
    "set multi_kernel in its OpDef, and register an OpExecuteFunc"
)


def dynamic_graph(subject: Subject) -> Iterator[Problem]:
    if not subject.node.is_dynamic:
        return
    for task in subject.tasks:
        if task.kind.is_notify:
            yield warning(task, "a dynamic graph drops waits and records without a message")
    incoming, kernels = subject.incoming_kernels, subject.kernels
    if not incoming or any(task.defects for task in kernels):
        return
    if not kernels:
        yield error(None, f"the kernel task is gone, with its arguments {incoming[-1].text}")
    # The last kernel is launched as the node's own, and one before it as its MemSet.
    for before, after in zip(reversed(incoming), reversed(kernels), strict=False):
        if not _has_same_words(before, after):
            ignored = f"a dynamic graph ignores the format {after.text}"
            words = f"the words of {before.text}" if before.text else "the compiler's words"
            yield error(after, f"{ignored}, and gives the task {words}; {DYNAMIC_ADVICE}")
    if len(kernels) > len(incoming) and kernels[0].text:
        yield warning(kernels[0], "a dynamic graph takes the first of two kernels for a MemSet")
    elif 0 < len(kernels) < len(incoming):
        yield warning(None, "the MemSet task is gone, so nothing clears the outputs")


def _has_same_words(one: LoadedTask, other: LoadedTask) -> bool:
    both_load = one.layout and other.layout and one.text and other.text
    return one.text == other.text or bool(both_load and arguments_of(one) == arguments_of(other))
