"""`KernelLaunchInfo` as GE implements it."""

import enum
from collections.abc import Iterable
from typing import Any

import attrs
from google.protobuf.message import DecodeError

from gentask.ge.errors import PARAM_INVALID, SUCCESS
from gentask.ge.raw.schema import task_def_class

UINT32_MAX = 0xFFFFFFFF
_CCU_SQE_NUM = 4


class TaskType(enum.IntEnum):
    """The values of `TaskDef.type` that callbacks meet."""

    KERNEL = 0
    NOTIFY_RECORD = 14
    NOTIFY_WAIT = 15
    ALL_KERNEL = 26
    FFTS_PLUS = 29
    VECTOR_KERNEL = 39
    VECTOR_ALL_KERNEL = 40
    FUSION_KERNEL = 47
    CCU_KERNEL = 49


class KernelType(enum.IntEnum):
    """The values of `KernelContext.kernel_type` that callbacks meet."""

    TE = 2
    AI_CPU_KFC = 10
    MIX_AICORE = 11
    MIX_VECTOR_CORE = 12


class FusionType(enum.IntEnum):
    """The types of a fusion task's parts."""

    AICORE = 2
    CCU = 3


@attrs.define(eq=False)
class RawTask:
    """One `KernelLaunchInfo`. A failed factory leaves it invalid, with no message.

    Factories take the node's id where GE takes the context; None is a null pointer.
    """

    message: Any = None

    @classmethod
    def load_from_data(cls, op_id: int | None, data: bytes) -> "RawTask":
        try:
            return cls(None if op_id is None else task_def_class().FromString(data))
        except (DecodeError, UnicodeDecodeError):
            return cls()

    @classmethod
    def create_aicpu_kfc_task(cls, op_id: int | None, so_name: str, kernel_name: str) -> "RawTask":
        if op_id is None:
            return cls()
        context = {"kernel_type": KernelType.AI_CPU_KFC, "op_index": op_id & UINT32_MAX}
        kernel = {"context": context, "so_name": so_name, "kernel_name": kernel_name}
        return cls(task_def_class()(kernel=kernel))

    @classmethod
    def create_hcom_record_task(
        cls, op_id: int | None, group_name: str | None = "group"
    ) -> "RawTask":
        return cls._notify(TaskType.NOTIFY_RECORD, op_id, group_name)

    @classmethod
    def create_hcom_wait_task(
        cls, op_id: int | None, group_name: str | None = "group"
    ) -> "RawTask":
        return cls._notify(TaskType.NOTIFY_WAIT, op_id, group_name)

    @classmethod
    def create_ccu_task(cls, op_id: int | None, groups: Iterable[str]) -> "RawTask":
        if op_id is None:
            return cls()
        message = _fusion_header(TaskType.CCU_KERNEL, op_id)
        message.sqe_num = _CCU_SQE_NUM
        ccu = {"tasks": [{}], "groups": list(groups)}
        message.fusion_task.sub_tasks.add(type=FusionType.CCU, task={"ccu": ccu})
        return cls(message)

    @classmethod
    def create_fusion_task(cls, op_id: int | None, sub_tasks: Iterable["RawTask"]) -> "RawTask":
        """Like GE, it skips invalid sub-tasks, and silently stops at one that cannot be fused."""
        if op_id is None:
            return cls()
        message = _fusion_header(TaskType.FUSION_KERNEL, op_id)
        valid = [task for task in sub_tasks if task.message is not None]
        if all(task._fuse_into(message.fusion_task.sub_tasks.add()) for task in valid):
            message.sqe_num = sum(task.message.sqe_num or 1 for task in valid) & UINT32_MAX
        return cls(message)

    @classmethod
    def _notify(cls, type: TaskType, op_id: int | None, group_name: str | None) -> "RawTask":
        if op_id is None or group_name is None:
            return cls()
        message = _header(type, op_id)
        message.private_def = group_name.encode(errors="surrogateescape")
        return cls(message)

    def _fuse_into(self, entry: Any) -> bool:
        """Fill in this task's entry of a fusion task. False if it cannot be fused."""
        type = self.message.type
        if type in (TaskType.KERNEL, TaskType.ALL_KERNEL):
            entry.type = FusionType.AICORE
            core = entry.task.aicore
            core.context.kernel_type = KernelType.MIX_AICORE
            core.is_all_kernel = type == TaskType.ALL_KERNEL
            core.config.attributes.add().value.block_dim = self.block_dim
            return True
        if type == TaskType.CCU_KERNEL:
            entry.type = FusionType.CCU
            entry.task.ccu.SetInParent()
            own = self.message.fusion_task.sub_tasks
            if own and own[0].task.HasField("ccu"):
                entry.task.ccu.CopyFrom(own[0].task.ccu)
                return True
        return False

    @property
    def kernel(self) -> Any:
        """The sub-message that holds the block dim and args; None if this type has none."""
        if self.message is None:
            return None
        if self.message.type == TaskType.KERNEL:
            return self.message.kernel
        if self.message.type in (TaskType.ALL_KERNEL, TaskType.VECTOR_ALL_KERNEL):
            return self.message.kernel_with_handle
        return None

    @property
    def loaded_kernel(self) -> Any:
        """Like `kernel`, but the loader also knows `VECTOR_KERNEL`, which the API does not."""
        if self.message is not None and self.message.type == TaskType.VECTOR_KERNEL:
            return self.message.kernel
        return self.kernel

    @property
    def _format_holder(self) -> Any:
        if self.message is not None and self.message.type == TaskType.FUSION_KERNEL:
            return self.message.fusion_task
        return None if self.kernel is None else self.kernel.context

    @property
    def stream_id(self) -> int:
        return UINT32_MAX if self.message is None else int(self.message.stream_id)

    @property
    def block_dim(self) -> int:
        if self.message is None:
            return UINT32_MAX
        return 0 if self.kernel is None else int(self.kernel.block_dim)

    @property
    def args_format(self) -> str | None:
        holder = self._format_holder
        return None if holder is None else str(holder.args_format)

    @property
    def so_name(self) -> str | None:
        return None if self.message is None else str(self.message.kernel.so_name)

    @property
    def kernel_name(self) -> str | None:
        return None if self.message is None else str(self.message.kernel.kernel_name)

    def set_stream_id(self, stream_id: int) -> None:
        if self.message is not None:
            self.message.stream_id = stream_id

    def set_block_dim(self, block_dim: int) -> int:
        if self.kernel is None:
            return PARAM_INVALID
        self.kernel.block_dim = block_dim
        return SUCCESS

    def set_args_format(self, args_format: str | None) -> int:
        holder = self._format_holder
        if holder is None or args_format is None:
            return PARAM_INVALID
        holder.args_format = args_format
        return SUCCESS

    def serialize(self) -> bytes:
        return b"" if self.message is None else bytes(self.message.SerializeToString())


def _header(type: TaskType, op_id: int) -> Any:
    return task_def_class()(id=op_id & UINT32_MAX, type=type, notify_id=UINT32_MAX)


def _fusion_header(type: TaskType, op_id: int) -> Any:
    message = _header(type, op_id)
    message.fusion_task.op_index = op_id & UINT32_MAX
    return message
