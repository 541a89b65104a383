"""The lanes, which are queues of jobs, and the scheduler that advances them.

A job is a coroutine that awaits `Until`. In each step, every lane that is not blocked advances its
first job. So the same jobs always give the same run.
"""

import abc
from collections import deque
from collections.abc import Callable, Coroutine, Sequence

import attrs

from gentask.kernels.scheduling.errors import AclError, ErrorCode
from gentask.kernels.scheduling.waiting import Signal, Until


@attrs.define(eq=False)
class Job(abc.ABC):
    """One run of a `task` on a lane.

    `started` and `finished` are steps of the scheduler, and `error` is the task's failure.
    `is_dropped` means that the lane was cleared before the job finished.
    """

    task: object
    started: int | None = attrs.field(default=None, init=False)
    finished: int | None = attrs.field(default=None, init=False)
    error: AclError | None = attrs.field(default=None, init=False)
    is_dropped: bool = attrs.field(default=False, init=False)

    @abc.abstractmethod
    def run(self) -> Coroutine[Until, None, None]:
        """The coroutine that does the work. It raises `AclError` if the task fails."""

    @property
    def is_over(self) -> bool:
        """Whether the task has finished, has failed or was dropped."""
        return self.is_dropped or self.finished is not None


class Lane:
    """Jobs that run in order: the device's side of a stream."""

    def __init__(
        self,
        scheduler: "Scheduler",
        name: str,
        on_failure: Callable[[AclError], None] = lambda error: None,
    ) -> None:
        self.name = name
        self.queue: deque[Job] = deque()
        self.emptied = Signal()
        self._scheduler = scheduler
        self._on_failure = on_failure
        self._running: Coroutine[Until, None, None] | None = None

    def extend(self, jobs: Sequence[Job]) -> None:
        if jobs and not self.queue:
            self._scheduler.ready[self] = None
        self.queue.extend(jobs)

    def is_empty(self) -> bool:
        return not self.queue

    def wake(self) -> None:
        if self._scheduler.blocked.pop(self, None):
            self._scheduler.ready[self] = None

    def advance(self) -> None:
        """Run the first job until it ends or has to wait."""
        if self._running is None:
            job = self.queue[0]
            job.started = self._scheduler.step
            self._running = job.run()
        try:
            until = self._running.send(None)
        except StopIteration:
            self._finish()
        except AclError as error:
            self.fail(error)
        else:
            if until.timeout_s and until.deadline_ms is None:
                until.deadline_ms = self._scheduler.now_ms + 1000 * until.timeout_s
            until.signal.call_once(self.wake)
            self._scheduler.blocked[self] = until

    def fail(self, error: AclError) -> None:
        """End the first job with `error`."""
        job = self.queue[0]
        job.error = error
        error.task = error.task or job.task
        error.while_running = True
        self._abandon()
        self._finish()
        self._on_failure(error)

    def clear(self) -> None:
        """Drop every job, the running one included."""
        while self.queue:
            self.queue.pop().is_dropped = True
        self._scheduler.ready.pop(self, None)
        self._abandon()

    def _abandon(self) -> None:
        self._scheduler.blocked.pop(self, None)
        running, self._running = self._running, None
        if running:
            running.close()

    def _finish(self) -> None:
        self._running = None
        self.queue.popleft().finished = self._scheduler.step
        if self.queue:
            self._scheduler.ready[self] = None
        else:
            self.emptied.fire()


class Scheduler:
    """The clock and the busy lanes. Devices that talk to each other share one.

    Tasks take no time. The millisecond clock moves only to let a timeout expire, once nothing
    else can happen.
    """

    def __init__(self) -> None:
        self.step = 0
        self.now_ms = 0
        self.ready: dict[Lane, None] = {}  # an ordered set
        self.blocked: dict[Lane, Until] = {}
        self.is_running = False

    def run(self) -> None:
        """Go on until every lane is empty or blocked."""
        if self.is_running:  # a kernel's body has submitted a task
            return
        self.is_running = True
        try:
            while self.ready:
                for lane in tuple(self.ready):
                    if lane in self.ready:  # a failure in this step may have cleared it
                        del self.ready[lane]
                        lane.advance()
                self.step += 1
        finally:
            self.is_running = False

    def expire_first(self, limit_ms: int | None) -> bool:
        """Fail the job whose timeout ends first. False if none ends by `limit_ms`."""
        deadlines: dict[Lane, int] = {
            lane: until.deadline_ms
            for lane, until in self.blocked.items()
            if until.deadline_ms is not None and (limit_ms is None or until.deadline_ms <= limit_ms)
        }
        if deadlines:
            lane = min(deadlines, key=deadlines.__getitem__)
            self.now_ms = deadlines[lane]
            reason = f"timed out waiting for {self.blocked[lane].waits_for}"
            lane.fail(AclError(reason, ErrorCode.RT_TASK_TIMEOUT))
        return bool(deadlines)
