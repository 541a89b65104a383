"""Task groups: captured kernels that another stream can replace, even while their model runs."""

import attrs

from gentask.kernels.runtime.chip import Resource
from gentask.kernels.runtime.kernel_launch import KernelLaunch
from gentask.kernels.runtime.model import Model, ModelState, ModelTask
from gentask.kernels.runtime.task_params import TaskType, task_type
from gentask.kernels.runtime.tasks import Launch, Task
from gentask.kernels.scheduling import AclError, ErrorCode


@attrs.define(eq=False, repr=False)
class TaskGroup(Resource):
    """Kernels of a `model` that are updated together (`aclrtTaskGrp`).

    Get one from `Stream.task_group`. `handle` is what `TaskParams.taskGrp` holds for its `tasks`.
    """

    model: Model
    handle: int
    tasks: list[ModelTask] = attrs.field(factory=list, init=False)
    is_complete: bool = attrs.field(default=False, init=False)
    is_updating: bool = attrs.field(default=False, init=False)


def group_kernel(task: Task) -> KernelLaunch:
    """`task`, if a group can hold it."""
    if not isinstance(task, KernelLaunch) or task_type(task) is not TaskType.KERNEL:
        reason = "a task group holds only kernels that run on the AI, Cube or Vector Cores"
        raise AclError(reason, ErrorCode.RT_TASK_TYPE_NOT_SUPPORT)
    return task


@attrs.frozen(eq=False)
class KernelUpdate(Task):
    """Writes a new kernel into a model, when the stream that it is queued on reaches it."""

    entry: ModelTask
    kernel: KernelLaunch

    async def run(self, launch: Launch) -> None:
        self.entry.model.swap_kernel(self.entry, self.kernel)

    def __str__(self) -> str:
        return f"update to {self.kernel}"


class GroupUpdate:
    """An update in progress. Each submitted kernel replaces the next one of the group."""

    def __init__(self, group: TaskGroup) -> None:
        if not group.is_complete or group.model.state is ModelState.FAULT:
            reason = f"{group} was never ended, or its model is faulted"
            raise AclError(reason, ErrorCode.RT_INVALID_HANDLE)
        if group.is_updating:
            reason = f"another stream is updating {group}"
            raise AclError(reason, ErrorCode.STREAM_TASK_GROUP_STATUS)
        group.is_updating = True
        self._group = group
        self._given = 0

    def next_update(self, task: Task) -> KernelUpdate:
        kernel, group = group_kernel(task), self._group
        if self._given == len(group.tasks):
            reason = f"{group} has only {len(group.tasks)} kernel(s) to update"
            raise AclError(reason, ErrorCode.RT_INTERNAL_ERROR)
        entry = group.tasks[self._given]
        if not isinstance(entry.task, KernelLaunch) or _cores(entry.task) != _cores(kernel):
            reason = f"its type differs from that of {entry.task}, which it would replace"
            raise AclError(reason, ErrorCode.RT_INTERNAL_ERROR)
        self._given += 1
        return KernelUpdate(entry, kernel.as_captured(entry.attributes))

    def abandon(self) -> None:
        self._group.is_updating = False

    def end(self) -> None:
        self.abandon()
        if self._given < len(self._group.tasks):
            size = len(self._group.tasks)
            reason = f"{self._group} has {size} kernel(s), but the update gave {self._given}"
            raise AclError(reason, ErrorCode.RT_INTERNAL_ERROR)


def _cores(launch: KernelLaunch) -> tuple[int, bool, bool]:
    kernel = launch.function.kernel
    return kernel.type, kernel.runs_on_cube, kernel.runs_on_vector
