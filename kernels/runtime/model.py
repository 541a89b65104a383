"""Models: tasks captured from streams, to be edited and run many times (`aclmdlRI`)."""

import enum
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import attrs

from gentask.kernels.runtime.attributes import StreamAttributes
from gentask.kernels.runtime.errors import AclError, ErrorCode
from gentask.kernels.runtime.events import (
    Event,
    EventFlag,
    EventRecord,
    EventReset,
    EventTask,
    EventWait,
)
from gentask.kernels.runtime.functions import KernelLaunch, KernelType
from gentask.kernels.runtime.scheduler import Lane, Launch, Task, Until
from gentask.kernels.runtime.values import ValueWait, ValueWrite

if TYPE_CHECKING:
    from gentask.kernels.runtime.device import Device
    from gentask.kernels.runtime.stream import Stream
    from gentask.kernels.runtime.task_params import TaskParams


class TaskType(enum.IntEnum):
    """`aclmdlRITaskType`."""

    DEFAULT = 0  # any task that has no parameters to show
    KERNEL = 1
    EVENT_RECORD = 2
    EVENT_WAIT = 3
    EVENT_RESET = 4
    VALUE_WRITE = 5
    VALUE_WAIT = 6


class ModelState(enum.Enum):
    CAPTURING = "being captured"
    READY = "ready"
    UPDATING = "edited, and waits for update()"
    FAULT = "faulted by a refused edit or an unfinished capture"


_TYPES = {
    KernelLaunch: TaskType.KERNEL,
    EventRecord: TaskType.EVENT_RECORD,
    EventWait: TaskType.EVENT_WAIT,
    EventReset: TaskType.EVENT_RESET,
    ValueWrite: TaskType.VALUE_WRITE,
    ValueWait: TaskType.VALUE_WAIT,
}


def task_type(task: Task) -> TaskType:
    if isinstance(task, KernelLaunch) and task.function.kernel.type is KernelType.AICPU:
        return TaskType.DEFAULT
    return _TYPES.get(type(task), TaskType.DEFAULT)


@attrs.define(eq=False)
class ModelTask:
    """A captured task (`aclmdlRITask`)."""

    model: "Model" = attrs.field(repr=False)
    stream: "Stream"
    task: Task
    attributes: StreamAttributes = attrs.field(repr=False)
    is_disabled: bool = False
    _args_address: int = attrs.field(default=0, init=False, repr=False)

    @property
    def type(self) -> TaskType:
        return task_type(self.task)

    def get_params(self) -> "TaskParams":
        from gentask.kernels.runtime.task_params import params_of

        self.model.device.require_model_tasks("task parameters")
        self._check_has_params()
        if isinstance(self.task, KernelLaunch) and self.task.args:
            memory, args = self.model.device.memory, self.task.args
            self._args_address = self._args_address or memory.malloc(len(args))
            memory.span(self._args_address, len(args))[:] = args
        return params_of(self.task, self._args_address)

    def set_params(self, params: "TaskParams") -> None:
        """Replace the task, even by one of another type. It counts after `Model.update`."""
        from gentask.kernels.runtime.task_params import TaskParams, task_from

        if not isinstance(params, TaskParams):
            raise AclError(f"{params!r} is no TaskParams")
        with self.model.editing(self.task):
            self._check_has_params()
            task = task_from(params, self.task, self.model.device)
            task.check(self.model.device)
            if task_type(task) is TaskType.DEFAULT:
                raise AclError("an AI CPU kernel cannot take its place")
        self.task, self.is_disabled, self._args_address = task, False, 0

    def disable(self) -> None:
        """Skip the task, from the next `Model.update` until its parameters are set again."""
        with self.model.editing(self.task):
            self._check_has_params()
        self.is_disabled = True

    def _check_has_params(self) -> None:
        if self.type is TaskType.DEFAULT:
            raise AclError("a task of type DEFAULT has no parameters", task=self.task)


class Model:
    """Get one from `Stream.capture`. A stream that waits for an event of it is captured too."""

    def __init__(self, origin: "Stream") -> None:
        self.device = origin.device
        self.state = ModelState.CAPTURING
        self.streams = [origin]
        self.tasks: list[ModelTask] = []  # in the order of capture
        self._executions: list[Launch] = []
        origin.capturing = self

    def get_tasks_by_stream(self, stream: "Stream") -> list[ModelTask]:
        if stream not in self.streams:
            raise AclError(f"{stream} is not one of the model's streams")
        return [entry for entry in self.tasks if entry.stream is stream]

    def update(self) -> None:
        """Make the edits count. Without any, it does nothing."""
        self._check_editable()
        self.state = ModelState.READY

    def execute_async(self, stream: "Stream") -> None:
        """Submit one run of the model to `stream`."""
        stream.submit(ModelExecute(self))

    def execute(self) -> None:
        """Run the model once, to its end."""
        with self.device.create_stream() as stream:
            self.execute_async(stream)
            stream.synchronize()

    def add(self, task: Task, stream: "Stream") -> None:
        if isinstance(task, ModelExecute):
            raise AclError("a model cannot be captured", ErrorCode.RT_STREAM_CAPTURED)
        if isinstance(task, EventRecord) and not task.event.flag & EventFlag.EXTERNAL:
            task.event.captured_by = self
        if isinstance(task, KernelLaunch) and task.op_info and not stream.attributes.cache_op_info:
            task = attrs.evolve(task, op_info=b"")
        self.tasks.append(ModelTask(self, stream, task, stream.attributes))

    def join(self, stream: "Stream") -> None:
        if stream.capturing is None and stream is not self.device.default_stream:
            stream.capturing = self
            self.streams.append(stream)
        elif stream.capturing is not self:
            reason = f"{stream} cannot join the capture that recorded the event"
            raise AclError(reason, ErrorCode.RT_STREAM_CAPTURED)

    def end_capture(self, stream: "Stream") -> None:
        if stream is not self.streams[0]:
            reason = f"the capture began on {self.streams[0]}, not {stream}"
            raise AclError(reason, ErrorCode.RT_STREAM_CAPTURE_UNMATCHED)
        self.abandon_capture()
        if stray := self._unjoined_stream():
            reason = f"{stream} never waits for the last task that was captured from {stray}"
            raise AclError(reason, ErrorCode.RT_STREAM_UNJOINED)
        self.state = ModelState.READY

    def abandon_capture(self) -> None:
        self.state = ModelState.FAULT
        for stream in self.streams:
            stream.capturing = None
        for entry in self.tasks:
            if isinstance(entry.task, EventTask) and entry.task.event.captured_by is self:
                entry.task.event.captured_by = None

    @contextmanager
    def editing(self, task: Task) -> Iterator[None]:
        """An edit that is refused leaves the model faulted for good."""
        self._check_editable()
        self.state = ModelState.FAULT
        try:
            yield
        except AclError as error:
            error.task = task
            raise
        self.state = ModelState.UPDATING

    def note_execution(self, launch: Launch) -> None:
        self._executions = [*self._unfinished_executions(), launch]

    def _unfinished_executions(self) -> list[Launch]:
        return [launch for launch in self._executions if not launch.is_over]

    def _check_editable(self) -> None:
        self.device.require_model_tasks("task parameters")
        code = ErrorCode.RT_MODEL_UPDATE_FAILED
        if self.state in (ModelState.CAPTURING, ModelState.FAULT):
            raise AclError(f"the model is {self.state.value}", code)
        if self._unfinished_executions():
            raise AclError("the model is queued or running; synchronize its stream first", code)

    def _unjoined_stream(self) -> "Stream | None":
        """Walk back from the origin's end, through each wait to its record."""
        joined, awaited = {self.streams[0]}, set[Event]()
        for entry in reversed(self.tasks):
            if isinstance(entry.task, EventRecord) and entry.task.event in awaited:
                awaited.remove(entry.task.event)
                joined.add(entry.stream)
            if entry.stream not in joined:
                return entry.stream
            if isinstance(entry.task, EventWait):
                awaited.add(entry.task.event)
        return None


@attrs.frozen(eq=False)
class ModelExecute(Task):
    """`aclmdlRIExecuteAsync`: holds its stream while the model's own streams run."""

    model: Model

    def check(self, device: "Device") -> None:
        if self.model.device is not device:
            raise AclError("the model belongs to another device", ErrorCode.RT_MODEL_CONTEXT)
        if self.model.state is not ModelState.READY:
            is_capturing = self.model.state is ModelState.CAPTURING
            code = ErrorCode.RT_MODEL_CAPTURED if is_capturing else ErrorCode.RT_MODEL_EXECUTE
            raise AclError(f"the model is {self.model.state.value}", code)

    def bind(self, launch: Launch) -> None:
        self.model.note_execution(launch)

    async def run(self, launch: Launch) -> None:
        device, failures = launch.device, list[AclError]()

        def note_failure(error: AclError) -> None:
            failures.append(error)
            device.note_failure(error)

        lanes = {
            stream: Lane(device.scheduler, f"the model's {stream}", note_failure)
            for stream in self.model.streams
        }
        try:
            for entry in self.model.tasks:
                if not entry.is_disabled:
                    inner = Launch(entry.task, device, entry.attributes, in_model=True)
                    entry.task.bind(inner)
                    lanes[entry.stream].extend([inner])
            for lane in lanes.values():
                await Until(lane.emptied, lane.is_empty, lane.name)
        finally:
            for lane in lanes.values():
                lane.clear()
        if failures:
            raise failures[0]

    def __str__(self) -> str:
        return "model"
