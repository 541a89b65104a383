"""One capture in progress: the tasks and groups that it accepts, and whether it may end."""

import threading

from gentask.kernels.runtime.base_stream import BaseStream
from gentask.kernels.runtime.capture_modes import CaptureMode
from gentask.kernels.runtime.events import Event, EventRecord, EventWait, PairedTask
from gentask.kernels.runtime.kernel_launch import KernelLaunch
from gentask.kernels.runtime.model import Model, ModelExecute, ModelTask
from gentask.kernels.runtime.task_groups import TaskGroup, group_kernel
from gentask.kernels.runtime.tasks import Task
from gentask.kernels.scheduling import AclError, ErrorCode

_GROUP_STATUS = ErrorCode.STREAM_TASK_GROUP_STATUS


class OpenCapture:
    """A model that is being filled. After some refusals it is invalid, and ending it fails."""

    def __init__(self, model: Model, mode: CaptureMode) -> None:
        self.model = model
        self.mode = mode
        self.thread = threading.current_thread()
        self.invalidated_by: AclError | None = None
        self._groups: dict[BaseStream, TaskGroup] = {}  # the open one, if there is one
        self._group_count = 0
        self._group_error: AclError | None = None
        self._external_events: set[Event] = set()

    def add(self, task: Task, stream: BaseStream) -> None:
        if isinstance(task, ModelExecute):
            raise AclError("a model cannot be captured", ErrorCode.RT_STREAM_CAPTURED)
        if isinstance(task, PairedTask) and task.external:
            if task.event in self._external_events:
                raise AclError("a model can hold only one task with external=True for each event")
            self._external_events.add(task.event)
        if isinstance(task, KernelLaunch):
            task = task.as_captured(stream.attributes)
        entry = ModelTask(self.model, stream, task, stream.attributes)
        if self._groups:
            self._add_to_group(entry)
        self.model.tasks.append(entry)

    def invalidate(self, error: AclError) -> None:
        self.invalidated_by = self.invalidated_by or error

    def begin_group(self, stream: BaseStream) -> TaskGroup:
        if stream in self._groups:
            raise AclError(f"{stream} has an open task group already", _GROUP_STATUS)
        if self._groups:
            raise self._spoil_group(self._interruption(stream))
        self._group_count += 1
        chip, name = self.model.chip, f"task group {self._group_count}"
        group = self._groups[stream] = TaskGroup(chip, name, self.model, chip.memory.reserve(0))
        return group

    def end_group(self, stream: BaseStream) -> TaskGroup:
        if stream not in self._groups:
            raise AclError(f"{stream} has no open task group", _GROUP_STATUS)
        group = self._groups.pop(stream)
        if error := self._group_error:
            raise AclError(error.reason, error.code, error.task)
        self._check_valid()
        group.is_complete = True
        return group

    def abandon_group(self, stream: BaseStream) -> None:
        """Close a group that is incomplete. Its model must not run."""
        if group := self._groups.pop(stream, None):
            self.invalidate(AclError(f"{group} was left by an exception", _GROUP_STATUS))

    def check_can_end(self) -> None:
        if self.mode is not CaptureMode.RELAXED and self.thread is not threading.current_thread():
            reason = "only a RELAXED capture can end on another thread than it began on"
            raise AclError(reason, ErrorCode.RT_STREAM_CAPTURE_WRONG_THREAD)
        self._check_valid()
        if self._groups:
            raise AclError("a task group is still open", _GROUP_STATUS)
        if stray := _unjoined_stream(self.model):
            origin = self.model.streams[0]
            reason = f"{origin} never waits for the last task that was captured from {stray}"
            raise AclError(reason, ErrorCode.RT_STREAM_UNJOINED)

    def _check_valid(self) -> None:
        if self.invalidated_by:
            reason = f"an earlier error made the capture invalid: {self.invalidated_by}"
            raise AclError(reason, ErrorCode.RT_STREAM_CAPTURE_INVALIDATED)

    def _add_to_group(self, entry: ModelTask) -> None:
        group = self._groups.get(entry.stream)
        if group is None:
            raise self._spoil_group(self._interruption(entry.stream))
        try:
            group_kernel(entry.task)
        except AclError as error:
            self._spoil_group(error)
            raise
        entry.group_handle = group.handle
        group.tasks.append(entry)

    def _interruption(self, stream: BaseStream) -> AclError:
        (owner,) = self._groups
        reason = f"{stream} can take no task while {owner} has an open task group"
        return AclError(reason, ErrorCode.STREAM_TASK_GROUP_INTR)

    def _spoil_group(self, error: AclError) -> AclError:
        self._group_error = error
        self.invalidate(error)
        return error


def _unjoined_stream(model: Model) -> BaseStream | None:
    """A stream whose last task the first stream never waits for, if there is one."""
    # Walk back from the end of the first stream, through each wait to its record.
    joined, awaited = {model.streams[0]}, set[Event]()
    for entry in reversed(model.tasks):
        task = entry.task
        if isinstance(task, EventRecord) and not task.reaches_outside and task.event in awaited:
            awaited.remove(task.event)
            joined.add(entry.stream)
        if entry.stream not in joined:
            return entry.stream
        if isinstance(task, EventWait) and not task.reaches_outside:
            awaited.add(task.event)
    return None
