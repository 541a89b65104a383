"""Notifies, events and values: the tasks that make streams wait for each other."""

import enum
from typing import TYPE_CHECKING

import attrs

from gentask.ge.layout import WORD_BYTES
from gentask.kernels.runtime.errors import AclError, ErrorCode, unsigned
from gentask.kernels.runtime.scheduler import Launch, Signal, Task, Until

if TYPE_CHECKING:
    from gentask.kernels.runtime.device import Device
    from gentask.kernels.runtime.model import Model

_ALL_BITS = 2**64 - 1


@attrs.define(eq=False, repr=False)
class Notify:
    """A flag that a record sets and one wait takes."""

    device: "Device"
    name: str
    is_set: bool = attrs.field(default=False, init=False)
    is_awaited: bool = attrs.field(default=False, init=False)
    signal: Signal = attrs.field(factory=Signal, init=False)

    def __repr__(self) -> str:
        return self.name


@attrs.frozen(eq=False)
class _NotifyTask(Task):
    notify: Notify

    def check(self, device: "Device") -> None:
        _check_owner(self.notify, Notify, device)


@attrs.frozen(eq=False)
class NotifyRecord(_NotifyTask):
    """`aclrtRecordNotify`. Two records before a wait count once."""

    async def run(self, launch: Launch) -> None:
        self.notify.is_set = True
        self.notify.signal.fire()

    def __str__(self) -> str:
        return f"record of {self.notify}"


@attrs.frozen(eq=False)
class NotifyWait(_NotifyTask):
    """`aclrtWaitAndResetNotify`. The timeout is in seconds; 0 is none."""

    timeout_s: int = 0

    def check(self, device: "Device") -> None:
        super().check(device)
        unsigned(self.timeout_s, 32, "the timeout")

    async def run(self, launch: Launch) -> None:
        notify, deadline = self.notify, launch.device.scheduler.deadline(self.timeout_s)
        if notify.is_awaited:
            raise AclError(f"another task waits for {notify} already", ErrorCode.RT_TS_ERROR)
        notify.is_awaited = True
        try:
            await Until(notify.signal, lambda: notify.is_set, f"a record of {notify}", deadline)
        finally:
            notify.is_awaited = False
        notify.is_set = False

    def __str__(self) -> str:
        return f"wait for {self.notify}"


class EventFlag(enum.IntFlag):
    """The `ACL_EVENT_*` flags."""

    SYNC = 1
    CAPTURE_STREAM_PROGRESS = 2
    TIME_LINE = 8
    DEVICE_USE_ONLY = 16
    EXTERNAL = 32
    IPC = 64


@attrs.define(eq=False, repr=False)
class Event:
    """A point in a stream that any number of others can wait for."""

    device: "Device"
    handle: int
    name: str
    flag: int = 0  # 0: from `create_event`
    is_ex: bool = False
    last_queued: Launch | None = attrs.field(default=None, init=False)  # the latest record
    last_run: Launch | None = attrs.field(default=None, init=False)  # None after a reset
    reset_after: int = attrs.field(default=-1, init=False)  # the step of the latest reset
    captured_by: "Model | None" = attrs.field(default=None, init=False)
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

    def __repr__(self) -> str:
        return self.name


@attrs.frozen(eq=False)
class EventTask(Task):
    """What the three event tasks share."""

    event: Event

    def check(self, device: "Device") -> None:
        _check_owner(self.event, Event, device)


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

    def check(self, device: "Device") -> None:
        super().check(device)
        unsigned(self.timeout_s, 32, "the timeout")

    def bind(self, launch: Launch) -> None:
        launch.bound = self.event.last_queued
        if launch.bound is None and not (launch.in_model or self.event.flag):
            raise AclError(f"{self.event} was never recorded")

    async def run(self, launch: Launch) -> None:
        event, record = self.event, launch.bound
        if record is None and event.is_ex and not launch.in_model:
            return
        deadline = launch.device.scheduler.deadline(self.timeout_s)
        await Until(
            event.signal, lambda: event.has_reached(record), f"a record of {event}", deadline
        )

    def __str__(self) -> str:
        return f"wait for {self.event}"


@attrs.frozen(eq=False)
class EventReset(EventTask):
    """`aclrtResetEvent`. A wait that comes after it needs a new record."""

    def check(self, device: "Device") -> None:
        super().check(device)
        if self.event.is_ex or not self.event.flag & EventFlag.SYNC:
            raise AclError("only an event from create_event_with_flag(EventFlag.SYNC) can be reset")

    def bind(self, launch: Launch) -> None:
        self.event.last_queued = None

    async def run(self, launch: Launch) -> None:
        self.event.last_run = None
        self.event.reset_after = launch.device.scheduler.step

    def __str__(self) -> str:
        return f"reset of {self.event}"


class WaitFlag(enum.IntEnum):
    """`ACL_STREAM_WAIT_VALUE_*`: how a value wait compares the word in memory with its value."""

    GEQ = 0
    EQ = 1
    AND = 2
    NOR = 3

    def holds(self, word: int, value: int) -> bool:
        match self:
            case WaitFlag.GEQ:
                return (word - value) & _ALL_BITS < 2**63  # the difference as an int64_t
            case WaitFlag.EQ:
                return word == value
            case WaitFlag.AND:
                return bool(word & value)
            case WaitFlag.NOR:
                return word | value != _ALL_BITS


@attrs.frozen(eq=False)
class _ValueTask(Task):
    address: int
    value: int

    def check(self, device: "Device") -> None:
        device.require_model_tasks("value writes or waits")
        unsigned(self.value, 64, "the value")
        if unsigned(self.address, 64, "the address") % WORD_BYTES:
            raise AclError(f"the address is not a multiple of {WORD_BYTES}")
        device.memory.span(self.address, WORD_BYTES)


@attrs.frozen(eq=False)
class ValueWrite(_ValueTask):
    """`aclrtValueWrite`: stores a 64-bit word."""

    async def run(self, launch: Launch) -> None:
        launch.device.memory.write_word(self.address, int(self.value))

    def __str__(self) -> str:
        return f"write of the value {self.value}"


@attrs.frozen(eq=False)
class ValueWait(_ValueTask):
    """`aclrtValueWait`: holds its stream until a 64-bit word compares as `flag` says."""

    flag: int = WaitFlag.GEQ

    def check(self, device: "Device") -> None:
        super().check(device)
        if self.flag not in tuple(WaitFlag):
            raise AclError(f"the flag is {self.flag!r}; see WaitFlag")

    async def run(self, launch: Launch) -> None:
        memory, flag = launch.device.memory, WaitFlag(self.flag)
        await Until(
            memory.changed,
            lambda: flag.holds(memory.read_word(self.address), int(self.value)),
            f"the word at {self.address:#x} to be {flag.name} {self.value}",
        )

    def __str__(self) -> str:
        return f"wait for the value {self.value}"


def _check_owner(resource: Notify | Event, kind: type, device: "Device") -> None:
    if not isinstance(resource, kind):
        code = ErrorCode.INVALID_PARAM if resource is None else ErrorCode.RT_INVALID_HANDLE
        raise AclError(f"{resource!r} is no {kind.__name__.lower()}", code)
    if resource.device is not device:
        raise AclError(f"{resource} belongs to another device", ErrorCode.RT_STREAM_CONTEXT)
