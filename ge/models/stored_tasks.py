"""The tasks of a TASK_INFO partition, grouped by the nodes that own them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import attrs

from gentask.ge.cases import OtherTask
from gentask.ge.models.schema import message_class
from gentask.ge.models.spans import Span
from gentask.ge.raw import UINT32_MAX, KernelType, RawTask, TaskType, task_def_class

_TASK = 10  # the field of ModelTaskDef
_JUDGED_KERNELS = frozenset(KernelType)
_AI_CPU_KERNELS = (1, 3, 5, 6, 7, 8)  # the kernel types that run on the AI CPU or on the host
_SUPER_KERNEL = 44
# By task type: what it is, and the field that names its node.
_OPAQUE_TASKS = {
    5: (OtherTask.AI_CPU, "kernel_ex"),
    6: (OtherTask.HCCL, "hccl"),
    28: (OtherTask.FFTS_PLUS, "ffts"),
    29: (OtherTask.FFTS_PLUS, "ffts_plus"),
}
_OTHER_KERNELS = (30, 35, 48, 50)  # DSA, DVPP, the second launch API, and custom ones


@attrs.define
class OwnedTasks:
    """The tasks of one node."""

    offset: int = 0  # of the first that is judged
    judged: list[bytes] = attrs.Factory(list)
    others: list[OtherTask] = attrs.Factory(list)


def tasks_by_op_id(
    partitions: Iterable[Span], ownerless: Counter[OtherTask]
) -> dict[int, OwnedTasks]:
    """The tasks of each node, by its id. `ownerless` counts the tasks that name no node."""
    owned: defaultdict[int, OwnedTasks] = defaultdict(OwnedTasks)
    for partition in partitions:
        for _, span in partition.fields({_TASK: "a task"}):
            data = span.read()
            op_id, other = _owner(span.parse(task_def_class(), data), span)
            if op_id is None:
                ownerless[other or OtherTask.CONTROL] += 1
            elif other:
                owned[op_id].others.append(other)
            else:
                owned[op_id].offset = owned[op_id].offset or span.start
                owned[op_id].judged.append(data)
    return dict(owned)


def _owner(task: Any, span: Span) -> tuple[int | None, OtherTask | None]:
    """The id of the task's node, and its kind if the rules do not judge it."""
    if (kernel := RawTask(task).loaded_kernel) is not None:
        op_id, kernel_type = kernel.context.op_index, kernel.context.kernel_type
        if kernel_type in _JUDGED_KERNELS:
            return op_id, None
        return op_id, OtherTask.AI_CPU if kernel_type in _AI_CPU_KERNELS else OtherTask.KERNEL
    if task.type in (TaskType.FUSION_KERNEL, TaskType.CCU_KERNEL):
        return task.fusion_task.op_index, None
    if task.type in (TaskType.NOTIFY_RECORD, TaskType.NOTIFY_WAIT) and task.notify_id == UINT32_MAX:
        return task.id, None
    if task.type == _SUPER_KERNEL:
        return task.kernel.context.op_index, OtherTask.SUPER_KERNEL
    if task.type in _OPAQUE_TASKS:
        other, field = _OPAQUE_TASKS[task.type]
        return getattr(span.parse(message_class("TaskOwner")), field).op_index, other
    is_unknown = task.type >= max(_OTHER_KERNELS) or task.type in _OTHER_KERNELS
    return None, OtherTask.KERNEL if is_unknown else OtherTask.CONTROL
