"""One stream, with both ACL's operations and MKL-DNN's."""

import enum
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from gentask.kernels.runtime.attributes import (
    OVERFLOW_ATTRIBUTES,
    StreamAttr,
    StreamAttributes,
    stream_attr,
)
from gentask.kernels.runtime.errors import AclError, ErrorCode
from gentask.kernels.runtime.events import EventWait
from gentask.kernels.runtime.scheduler import FOREVER, Lane, Launch, Task

if TYPE_CHECKING:
    from gentask.kernels.runtime.device import Device
    from gentask.kernels.runtime.model import Model


class StreamKind(enum.IntEnum):
    """`mkldnn_stream_kind_t`. No stream can be of kind ANY."""

    ANY = 0
    EAGER = 1  # runs a task when it is submitted
    LAZY = 2  # runs nothing until it is waited for


class _State(enum.Enum):
    OPEN = enum.auto()
    STOPPED = enum.auto()  # waited for: it takes no more tasks, and can be rerun
    RERUNNING = enum.auto()
    DESTROYED = enum.auto()


class Stream:
    """A queue of tasks on a device. Get one from `Device.create_stream`."""

    def __init__(self, device: "Device", kind: StreamKind, name: str) -> None:
        self.device = device
        self.kind = kind
        self.name = name
        self.attributes = StreamAttributes()
        self.tasks: list[Task] = []  # all that was submitted, for a rerun
        self.lane = Lane(device.scheduler, name, self._note_failure)
        self.capturing: Model | None = None
        # Beside `tasks`. Keeping every launch would double the garbage collector's work.
        self._task_attributes: list[StreamAttributes] = []
        self._held: list[Launch] = []
        self._failure: AclError | None = None
        self._state = _State.OPEN

    def submit(self, *tasks: Task) -> list[Launch]:
        """Queue the tasks, and return a launch to watch for each that is not captured.

        A refused task raises, and those before it stay queued. One that fails while it runs is
        reported by the next `synchronize` or `wait`.
        """
        self._check_alive()
        if self._state is not _State.OPEN:
            raise AclError(f"{self} takes no tasks after wait(); synchronize() leaves it open")
        self.device.raise_if_stopped()
        for task in tasks:
            if not isinstance(task, Task):
                raise AclError(f"{task!r} is no task")
            if task.lazy != tasks[0].lazy:
                raise AclError("all or none of the tasks of one submit can be lazy", task=task)
        first = len(self._held)
        try:
            for task in tasks:
                if self._accept(task, self.attributes):
                    self.tasks.append(task)
                    self._task_attributes.append(self.attributes)
            return self._held[first:]
        finally:
            if tasks and self.kind is StreamKind.EAGER and not tasks[0].lazy:
                self.release()
                self.device.scheduler.run()

    def synchronize(self, timeout_ms: int = FOREVER) -> None:
        """Run all that is queued, and raise the first failure since the last call."""
        self._check_not_capturing()
        self.device.drain([self], timeout_ms)
        self.report_failure()

    def wait(self, block: bool = True) -> bool:
        """`synchronize`, then close the stream to new tasks, so that it can be rerun.

        With `block=False` it only looks: False while work remains, and nothing changes.
        """
        self._check_not_capturing()
        if not block:
            if not self.is_complete:
                return False
            self.device.raise_if_stopped()
            if self._failure:
                raise self._failure
            return True
        self.device.drain([self])
        self._state = _State.STOPPED
        self.report_failure()
        return True

    def rerun(self) -> None:
        """Run every task again, after a `wait`. Each keeps the attributes that it had."""
        self._check_not_capturing()
        if self._state is not _State.STOPPED:
            raise AclError(f"{self} can be rerun only after wait()")
        self.device.raise_if_stopped()
        self._state = _State.RERUNNING
        for task, attributes in zip(self.tasks, self._task_attributes, strict=True):
            self._accept(task, attributes)
        self.release()
        self.device.scheduler.run()
        self.report_failure()

    def destroy(self) -> None:
        """Finish what is queued, then end the stream. A failure not yet reported is raised."""
        self._check_not_capturing()
        if self is self.device.default_stream:
            raise AclError("the default stream cannot be destroyed")
        self.device.drain([self])
        failure = self._failure
        self._discard()
        if failure:
            raise failure

    @property
    def is_complete(self) -> bool:
        """`aclrtStreamQuery`."""
        self._check_alive()
        return not (self.lane.queue or self._held)

    def set_attribute(self, attribute: StreamAttr, value: int) -> None:
        """Tasks that are queued already keep the old value."""
        self._check_alive()
        attribute = stream_attr(attribute)
        changed = self.attributes.changed(attribute, value, self.device.product)
        if attribute is StreamAttr.FAILURE_MODE and self is self.device.default_stream:
            raise AclError("the default stream takes no failure mode")
        if attribute in OVERFLOW_ATTRIBUTES:
            self._check_not_capturing()
        self.attributes = changed
        self.device.stops_on_failure |= bool(changed.failure_mode)

    def get_attribute(self, attribute: StreamAttr) -> int:
        self._check_alive()
        return self.attributes.get(stream_attr(attribute), self.device.product)

    def capture_begin(self) -> "Model":
        """From here on, tasks go into the returned model instead of running."""
        from gentask.kernels.runtime.model import Model

        self._check_not_capturing()
        if self is self.device.default_stream:
            raise AclError("the default stream cannot be captured")
        return Model(self)

    def capture_end(self) -> "Model":
        self._check_alive()
        model = self.capturing
        if model is None:
            raise AclError(f"{self} is not being captured", ErrorCode.RT_STREAM_NOT_CAPTURED)
        model.end_capture(self)
        return model

    @contextmanager
    def capture(self) -> Iterator["Model"]:
        """`capture_begin` and `capture_end` around a block."""
        model = self.capture_begin()
        try:
            yield model
        except BaseException:
            model.abandon_capture()
            raise
        self.capture_end()

    def release(self) -> None:
        """Hand the device the tasks that were held back."""
        self.lane.extend(self._held)
        self._held = []

    def drop_queued(self) -> None:
        self.release()
        self.lane.clear()

    def report_failure(self) -> None:
        failure, self._failure = self._failure, None
        self.device.raise_if_stopped()
        if failure:
            raise failure

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if self._state is _State.DESTROYED or self is self.device.default_stream:
            return
        if error_type is None:
            self.destroy()
        else:  # a second error from the queue would hide the first
            self._discard()

    def __repr__(self) -> str:
        return self.name

    def _accept(self, task: Task, attributes: StreamAttributes) -> bool:
        """Hold a launch of `task`; False if a capture takes it instead."""
        try:
            task.check(self.device)
            if isinstance(task, EventWait) and task.event.captured_by:
                task.event.captured_by.join(self)
            if self.capturing:
                self.capturing.add(task, self)
                return False
            launch = Launch(task, self.device, attributes)
            task.bind(launch)
        except AclError as error:
            error.task = error.task or task
            raise
        self._held.append(launch)
        return True

    def _note_failure(self, error: AclError) -> None:
        self._failure = self._failure or error
        self.device.note_failure(error)

    def _discard(self) -> None:
        self.drop_queued()
        if self.capturing:
            self.capturing.abandon_capture()
        self._state = _State.DESTROYED
        self.device.streams.remove(self)

    def _check_alive(self) -> None:
        if self._state is _State.DESTROYED:
            raise AclError(f"{self} was destroyed", ErrorCode.RT_INVALID_HANDLE)

    def _check_not_capturing(self) -> None:
        self._check_alive()
        if self.capturing:
            raise AclError(f"{self} is being captured", ErrorCode.RT_STREAM_CAPTURED)
