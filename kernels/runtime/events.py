"""Events: one record frees every wait that was submitted after it."""

import enum

import attrs

from gentask.kernels.runtime.chip import Chip, Resource
from gentask.kernels.runtime.errors import AclError, unsigned
from gentask.kernels.runtime.tasks import Launch, Task
from gentask.kernels.runtime.waiting import Signal, Until


class EventFlag(enum.IntFlag):
    """The `ACL_EVENT_*` flags."""

    SYNC = 1
    CAPTURE_STREAM_PROGRESS = 2
    TIME_LINE = 8
    DEVICE_USE_ONLY = 16
    EXTERNAL = 32
    IPC = 64


@attrs.define(eq=False, repr=False)
class Event(Resource):
    """A point in a stream that any number of others can wait for."""

    handle: int
    flag: int = 0  # 0: from `create_event`
    is_ex: bool = False
    last_queued: Launch | None = attrs.field(default=None, init=False)  # the latest record
    last_run: Launch | None = attrs.field(default=None, init=False)  # None after a reset
    reset_after: int = attrs.field(default=-1, init=False)  # the step of the latest reset
    signal: Signal = attrs.field(factory=Signal, init=False)

    @property
    def is_complete(self) -> bool:
        """`aclrtQueryEventStatus`: the latest record has run, and no reset since."""
        return self.has_reached(self.last_queued)

    def has_reached(self, record: Launch | None) -> bool:
        """Whether this record, or with None any, has run since the latest reset."""
        if record is None or record is self.last_run:
            return self.last_run is not None
        return record.finished is not None and record.finished > self.reset_after


@attrs.frozen(eq=False)
class EventTask(Task):
    """What the three event tasks share."""

    event: Event

    def check(self, chip: Chip) -> None:
        chip.check_owns(self.event, Event)


@attrs.frozen(eq=False)
class EventRecord(EventTask):
    """`aclrtRecordEvent`."""

    def bind(self, launch: Launch) -> None:
        self.event.last_queued = launch

    async def run(self, launch: Launch) -> None:
        self.event.last_run = launch
        self.event.signal.fire()

    def __str__(self) -> str:
        return f"record of {self.event}"


@attrs.frozen(eq=False)
class EventWait(EventTask):
    """`aclrtStreamWaitEvent`: waits for the latest record that was submitted before it."""

    timeout_s: int = 0

    def check(self, chip: Chip) -> None:
        super().check(chip)
        unsigned(self.timeout_s, 32, "the timeout")

    def bind(self, launch: Launch) -> None:
        launch.bound = self.event.last_queued
        if launch.bound is None and not (launch.in_model or self.event.flag):
            raise AclError(f"{self.event} was never recorded")

    async def run(self, launch: Launch) -> None:
        event, record = self.event, launch.bound
        if record is None and event.is_ex and not launch.in_model:
            return
        await Until(
            event.signal, lambda: event.has_reached(record), f"a record of {event}", self.timeout_s
        )

    def __str__(self) -> str:
        return f"wait for {self.event}"


@attrs.frozen(eq=False)
class EventReset(EventTask):
    """`aclrtResetEvent`. A wait that comes after it needs a new record."""

    def check(self, chip: Chip) -> None:
        super().check(chip)
        if self.event.is_ex or not self.event.flag & EventFlag.SYNC:
            raise AclError("only an event from create_event_with_flag(EventFlag.SYNC) can be reset")

    def bind(self, launch: Launch) -> None:
        self.event.last_queued = None

    async def run(self, launch: Launch) -> None:
        assert launch.started is not None
        self.event.last_run = None
        self.event.reset_after = launch.started

    def __str__(self) -> str:
        return f"reset of {self.event}"
