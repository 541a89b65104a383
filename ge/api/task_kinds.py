"""The kinds of task, and what the tasks of each kind hold."""

import enum
import re
from typing import Any

import attrs

from gentask.ge.raw import UINT32_MAX, KernelType, RawTask, TaskType


class TaskKind(str, enum.Enum):
    """What a task is. A kind equals its text and prints as it. Any other `TaskDef` is `type_N`.

    >>> TaskKind.HCOM_WAIT == "hcom_wait", TaskKind("type_29")
    (True, 'type_29')
    """

    AICORE = "aicore"
    AICORE_WITH_HANDLE = "aicore_with_handle"
    AICPU_KFC = "aicpu_kfc"
    HCOM_WAIT = "hcom_wait"
    HCOM_RECORD = "hcom_record"
    CCU = "ccu"
    FUSION = "fusion"
    # The part of a split kernel that runs on the Vector Cores. Callbacks get only the second.
    VECTOR_COPY = "type_39"
    VECTOR_COPY_WITH_HANDLE = "type_40"

    __str__ = str.__str__
    __repr__ = str.__repr__

    @classmethod
    def _missing_(cls, value: object) -> "TaskKind | None":
        if not (isinstance(value, str) and re.fullmatch("type_[0-9]+", value)):
            return None
        kind = str.__new__(cls, value)
        kind._name_, kind._value_ = value.upper(), value
        return kind

    @property
    def is_ai_core(self) -> bool:
        """Whether it launches a kernel on the AI Cores, with or without a handle."""
        return self in (TaskKind.AICORE, TaskKind.AICORE_WITH_HANDLE)

    @property
    def is_vector_copy(self) -> bool:
        """Whether it is the part of a split kernel that runs on the Vector Cores."""
        return self in (TaskKind.VECTOR_COPY, TaskKind.VECTOR_COPY_WITH_HANDLE)

    @property
    def is_kernel(self) -> bool:
        """Whether it launches a kernel, alone or fused."""
        return self.is_ai_core or self.is_vector_copy or self is TaskKind.FUSION

    @property
    def is_notify(self) -> bool:
        """Whether it is a wait or a record."""
        return self in (TaskKind.HCOM_WAIT, TaskKind.HCOM_RECORD)


KIND_OF_TYPE: dict[int, TaskKind] = {
    TaskType.KERNEL: TaskKind.AICORE,
    TaskType.ALL_KERNEL: TaskKind.AICORE_WITH_HANDLE,
    TaskType.NOTIFY_RECORD: TaskKind.HCOM_RECORD,
    TaskType.NOTIFY_WAIT: TaskKind.HCOM_WAIT,
    TaskType.CCU_KERNEL: TaskKind.CCU,
    TaskType.FUSION_KERNEL: TaskKind.FUSION,
}


@attrs.frozen
class SubTask:
    """One part of a fusion task."""

    kind: TaskKind | None  # None: GE gave up on fusing here
    groups: tuple[str, ...] = ()
    block_dim: int = 0

    @property
    def name(self) -> str:
        return self.kind or "invalid"


def kind_of(task: RawTask) -> TaskKind:
    type = task.message.type
    if type == TaskType.KERNEL and task.kernel.context.kernel_type == KernelType.AI_CPU_KFC:
        return TaskKind.AICPU_KFC
    return KIND_OF_TYPE.get(type) or TaskKind(f"type_{type}")


def group_name(task: RawTask) -> str:
    """The attribute name that a wait or record carries."""
    return str(task.message.private_def.decode(errors="replace"))


def own_notify(task: RawTask) -> int | None:
    """The notify id of a wait or record that the compiler made; None if HCCL supplies the id."""
    notify_id: int = task.message.notify_id
    return None if notify_id == UINT32_MAX else notify_id


def sub_tasks(task: RawTask) -> list[SubTask]:
    """The parts of a fusion task; for a CCU task, its one part."""
    return [_sub_task(entry.task) for entry in task.message.fusion_task.sub_tasks]


def _sub_task(part: Any) -> SubTask:
    if part.HasField("ccu"):
        return SubTask(TaskKind.CCU, groups=tuple(part.ccu.groups))
    if part.HasField("aicore"):
        kind = TaskKind.AICORE_WITH_HANDLE if part.aicore.is_all_kernel else TaskKind.AICORE
        dims = (attribute.value.block_dim for attribute in part.aicore.config.attributes)
        return SubTask(kind, block_dim=next(dims, 0))
    return SubTask(None)
