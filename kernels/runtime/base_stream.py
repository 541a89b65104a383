"""Submitting tasks and waiting for them. A stream has the operations of both ACL and MKL-DNN."""

import enum
import itertools
from collections.abc import Sequence
from typing import TypeVar

from gentask.kernels.runtime.attributes import StreamAttributes
from gentask.kernels.runtime.chip import Chip
from gentask.kernels.runtime.errors import Blocked, Deadlock
from gentask.kernels.runtime.tasks import Launch, Task
from gentask.kernels.scheduling import AclError, ErrorCode, Lane, Scheduler

FOREVER = -1  # as a timeout

_Stream = TypeVar("_Stream", bound="BaseStream")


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


class StreamTable:
    """The live streams of one device, and what they share."""

    def __init__(self, chip: Chip, scheduler: Scheduler) -> None:
        self.chip = chip
        self.scheduler = scheduler
        self.live: list[BaseStream] = []  # the default stream is first
        self.stops_on_failure = False
        self._stopped_by: AclError | None = None
        self._numbers = itertools.count(1)

    def next_name(self) -> str:
        return f"stream {next(self._numbers)}"

    def drain(self, streams: Sequence["BaseStream"], timeout_ms: int = FOREVER) -> None:
        """Run the device until these streams are empty. Raise if that cannot happen."""
        for stream in streams:
            stream.release()
        self.chip.memory.changed.fire()  # the host may have written through an array
        scheduler = self.scheduler
        if timeout_ms != FOREVER and timeout_ms <= 0:
            raise AclError(f"the timeout is {timeout_ms}; expected milliseconds, or -1 for none")
        if scheduler.is_running:
            raise AclError("a running task cannot wait for a stream")
        limit_ms = None if timeout_ms == FOREVER else scheduler.now_ms + timeout_ms
        scheduler.run()
        while stuck := next((s.lane.queue[0].task for s in streams if s.lane.queue), None):
            if scheduler.expire_first(limit_ms):
                scheduler.run()
            elif limit_ms is None:
                raise Deadlock(self._blocked_tasks(), stuck)
            else:
                scheduler.now_ms = limit_ms
                code = ErrorCode.RT_STREAM_SYNC_TIMEOUT
                raise AclError(f"not finished after {timeout_ms} ms", code, stuck)

    def note_failure(self, error: AclError) -> None:
        """Once any stream is set to stop, a failure on any stream stops them all."""
        if self.stops_on_failure and self._stopped_by is None:
            self._stopped_by = error
            for stream in self.live:
                stream.drop_queued()

    def raise_if_stopped(self) -> None:
        if self._stopped_by:
            raise self._stopped_by

    def _blocked_tasks(self) -> list[Blocked]:
        return [
            Blocked(lane.queue[0].task, lane.name, until.waits_for)
            for lane, until in self.scheduler.blocked.items()
        ]


class BaseStream:
    """A queue of tasks, which is enough to run a model. `Stream` adds settings and captures."""

    def __init__(self, table: StreamTable, kind: StreamKind, name: str = "") -> None:
        self.chip = table.chip
        self.kind = kind
        self.name = name or table.next_name()
        self.attributes = StreamAttributes()
        self.tasks: list[Task] = []  # all that was submitted, for a rerun
        self.lane = Lane(table.scheduler, self.name, self._note_failure)
        self._table = table
        # One for each of `tasks`. Keeping every launch would double the garbage collector's work.
        self._task_attributes: list[StreamAttributes] = []
        self._held: list[Launch] = []  # submitted, but not yet given to the lane
        self._failure: AclError | None = None
        self._state = _State.OPEN
        table.live.append(self)

    def submit(self, *tasks: Task) -> list[Launch]:
        """Queue the tasks, and return a launch to watch for each that is not captured.

        A refused task raises, and those before it stay queued. One that fails while it runs is
        reported by the next `synchronize` or `wait`. This is `mkldnn_stream_submit`.
        """
        self._check_alive()
        if self._state is not _State.OPEN:
            raise AclError(f"{self} takes no tasks after wait(); synchronize() leaves it open")
        self._table.raise_if_stopped()
        for task in tasks:
            if not isinstance(task, Task):
                raise AclError(f"{task!r} is no task")
            if task.lazy != tasks[0].lazy:
                raise AclError("all or none of the tasks of one submit can be lazy", task=task)
        first = len(self._held)
        try:
            for task in tasks:
                if queued := self._accept(task, self.attributes):
                    self.tasks.append(queued)
                    self._task_attributes.append(self.attributes)
            return self._held[first:]
        finally:
            if tasks and self.kind is StreamKind.EAGER and not tasks[0].lazy:
                self.release()
                self._table.scheduler.run()

    def synchronize(self, timeout_ms: int = FOREVER) -> None:
        """Run the queue, and raise the first new failure (`aclrtSynchronizeStream`)."""
        self._check_can_wait()
        self._table.drain([self], timeout_ms)
        self.report_failure()

    def wait(self, block: bool = True) -> bool:
        """`synchronize`, then close the stream to new tasks, so that it can be rerun.

        This is `mkldnn_stream_wait`. With `block=False` it only looks: it returns False while
        work remains, and nothing changes.
        """
        self._check_can_wait()
        if not block:
            if not self.is_complete:
                return False
            self._table.raise_if_stopped()
            if self._failure:
                raise self._failure
            return True
        self._table.drain([self])
        self._state = _State.STOPPED
        self.report_failure()
        return True

    def rerun(self) -> None:
        """Run every task again, after a `wait` (`mkldnn_stream_rerun`).

        Each task keeps the attributes that it had.
        """
        self._check_can_wait()
        if self._state is not _State.STOPPED:
            raise AclError(f"{self} can be rerun only after wait()")
        self._table.raise_if_stopped()
        self._state = _State.RERUNNING
        for task, attributes in zip(self.tasks, self._task_attributes, strict=True):
            self._accept(task, attributes)
        self.release()
        self._table.scheduler.run()
        self.report_failure()

    def destroy(self) -> None:
        """Finish what is queued, then end the stream (`aclrtDestroyStream`).

        A failure that was not yet reported is raised.
        """
        self._check_can_wait()
        if self.is_default:
            raise AclError("the default stream cannot be destroyed")
        self._table.drain([self])
        failure = self._failure
        self._discard()
        if failure:
            raise failure

    @property
    def is_default(self) -> bool:
        """Whether this is its device's default stream."""
        return self is self._table.live[0]

    @property
    def is_complete(self) -> bool:
        """Whether nothing is queued (`aclrtStreamQuery`)."""
        self._check_can_wait()
        return not (self.lane.queue or self._held)

    def release(self) -> None:
        """Give the device the tasks that were held back."""
        self.lane.extend(self._held)
        self._held = []

    def drop_queued(self) -> None:
        """Forget every task that has not finished."""
        self.release()
        self.lane.clear()

    def report_failure(self) -> None:
        """Raise the first failure since the last report, if there was one."""
        failure, self._failure = self._failure, None
        self._table.raise_if_stopped()
        if failure:
            raise failure

    def __enter__(self: _Stream) -> _Stream:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if self._state is _State.DESTROYED or self.is_default:
            return
        if error_type is None:
            self.destroy()
        else:  # a second error from the queue would hide the first
            self._discard()

    def __repr__(self) -> str:
        return self.name

    def _accept(self, task: Task, attributes: StreamAttributes) -> Task | None:
        """Hold a launch for `task`. Return the launched task, or None if a capture takes it."""
        try:
            task.check(self.chip)
            queued = self._divert(task)
            if queued is None:
                return None
            launch = Launch(queued, self.chip, attributes)
            queued.bind(launch)
        except AclError as error:
            error.task = error.task or task
            raise
        self._held.append(launch)
        return queued

    def _divert(self, task: Task) -> Task | None:
        """What to queue in the place of `task`, if anything."""
        return task

    def _note_failure(self, error: AclError) -> None:
        self._failure = self._failure or error
        self._table.note_failure(error)

    def _discard(self) -> None:
        self.drop_queued()
        self._state = _State.DESTROYED
        self._table.live.remove(self)

    def _check_alive(self) -> None:
        if self._state is _State.DESTROYED:
            raise AclError(f"{self} was destroyed", ErrorCode.RT_INVALID_HANDLE)

    def _check_can_wait(self) -> None:
        self._check_alive()
