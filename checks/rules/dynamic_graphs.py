"""The rule on what a dynamic graph's executor drops or ignores."""

from collections.abc import Iterator

from gentask import ge
from gentask.checks.rules.subject import Problem, Subject, arguments_of, error, warning

DYNAMIC_ADVICE = (
    "an operator that needs more than its kernel must run there through aclnn: "
    "set multi_kernel in its OpDef, and register an OpExecuteFunc"
)


def dynamic_graph(subject: Subject) -> Iterator[Problem]:
    if not subject.node.is_dynamic:
        return
    for task in subject.tasks:
        if task.kind.is_notify:
            yield warning(task, "a dynamic graph drops waits and records without a word")
    kernels = [task for task in subject.tasks if task.kind.is_kernel]
    before, after = subject.incoming_kernel, kernels[-1] if kernels else None  # it runs the last
    if before is None or (after and after.kind is ge.TaskKind.FUSION):
        return
    if after is None:
        yield error(None, f"the kernel task is gone, with its arguments {before.text}")
    elif after.text != before.text and not (
        after.layout and before.layout and arguments_of(after) == arguments_of(before)
    ):
        ignored = f"a dynamic graph ignores the format {after.text}"
        yield error(
            after, f"{ignored}, and gives the kernel the words of {before.text}; {DYNAMIC_ADVICE}"
        )
