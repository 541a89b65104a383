"""Running queues of tasks side by side, one step at a time.

A task is a coroutine that awaits `Until`. In each step every lane that can go on advances its
first task, so the same submissions always give the same run.
"""

from collections import deque
from collections.abc import Callable, Coroutine, Sequence

from gentask.kernels.runtime.errors import AclError, Blocked, Deadlock, ErrorCode
from gentask.kernels.runtime.tasks import Launch
from gentask.kernels.runtime.waiting import Signal, Until

FOREVER = -1


class Lane:
    """Launches that run in order: the device's side of a stream."""

    def __init__(
        self, scheduler: "Scheduler", name: str, on_failure: Callable[[AclError], None]
    ) -> None:
        self.name = name
        self.queue: deque[Launch] = deque()
        self.emptied = Signal()
        self._scheduler = scheduler
        self._on_failure = on_failure
        self._running: Coroutine[Until, None, None] | None = None

    def extend(self, launches: Sequence[Launch]) -> None:
        if launches and not self.queue:
            self._scheduler.ready[self] = None
        self.queue.extend(launches)

    def is_empty(self) -> bool:
        return not self.queue

    def wake(self) -> None:
        if self._scheduler.blocked.pop(self, None):
            self._scheduler.ready[self] = None

    def advance(self) -> None:
        """Run the first task until it ends or has to wait."""
        if self._running is None:
            launch = self.queue[0]
            launch.started = self._scheduler.step
            self._running = launch.task.run(launch)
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
        """End the first task with `error`."""
        launch = self.queue[0]
        launch.error, error.task, error.while_running = error, error.task or launch.task, True
        self._abandon()
        self._finish()
        self._on_failure(error)

    def clear(self) -> None:
        """Drop every task, the running one included."""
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
        self._is_running = False

    def run(self) -> None:
        """Go on until every lane is empty or blocked."""
        if self._is_running:  # a kernel's body has submitted a task
            return
        self._is_running = True
        try:
            while self.ready:
                for lane in tuple(self.ready):
                    if lane in self.ready:  # a failure in this step may have cleared it
                        del self.ready[lane]
                        lane.advance()
                self.step += 1
        finally:
            self._is_running = False

    def drain(self, lanes: Sequence[Lane], timeout_ms: int = FOREVER) -> None:
        """Go on until these lanes are empty. Raises if they cannot be."""
        if timeout_ms != FOREVER and timeout_ms <= 0:
            raise AclError(f"the timeout is {timeout_ms}; expected milliseconds, or -1 for none")
        if self._is_running:
            raise AclError("a running task cannot wait for a stream")
        limit = None if timeout_ms == FOREVER else self.now_ms + timeout_ms
        self.run()
        while stuck := next((lane.queue[0].task for lane in lanes if lane.queue), None):
            if self._expire_first(limit):
                self.run()
            elif limit is None:
                raise Deadlock(self.blocked_tasks(), stuck)
            else:
                self.now_ms = limit
                code = ErrorCode.RT_STREAM_SYNC_TIMEOUT
                raise AclError(f"not finished after {timeout_ms} ms", code, stuck)

    def blocked_tasks(self) -> list[Blocked]:
        return [
            Blocked(lane.queue[0].task, lane.name, until.waits_for)
            for lane, until in self.blocked.items()
        ]

    def _expire_first(self, limit: int | None) -> bool:
        deadlines: dict[Lane, int] = {
            lane: until.deadline_ms
            for lane, until in self.blocked.items()
            if until.deadline_ms is not None and (limit is None or until.deadline_ms <= limit)
        }
        if deadlines:
            lane = min(deadlines, key=deadlines.__getitem__)
            self.now_ms = deadlines[lane]
            reason = f"timed out waiting for {self.blocked[lane].waits_for}"
            lane.fail(AclError(reason, ErrorCode.RT_TASK_TIMEOUT))
        return bool(deadlines)
