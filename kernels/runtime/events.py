"""Events: one record frees every wait that was submitted after it."""

import enum

import attrs

from gentask.kernels.runtime.chip import Chip, Resource
from gentask.kernels.runtime.errors import unsigned
from gentask.kernels.runtime.tasks import Launch, Task
from gentask.kernels.scheduling import AclError, ErrorCode, Signal, Until

_UNSUPPORTED = ErrorCode.RT_FEATURE_NOT_SUPPORT


class EventFlag(enum.IntFlag):
    """The `ACL_EVENT_*` flags. Each of the last three must be used alone."""

    SYNC = 1
    CAPTURE_STREAM_PROGRESS = 2
    TIME_LINE = 8
    DEVICE_USE_ONLY = 16
    EXTERNAL = 32
    IPC = 64


def checked_flag(flag: int) -> int:
    """`flag`, if an event can be created with it."""
    number = unsigned(flag, 32, "the flag")
    if not number or number & ~sum(EventFlag):
        raise AclError(f"the flag is {flag!r}; see EventFlag")
    for lone in (EventFlag.DEVICE_USE_ONLY, EventFlag.EXTERNAL, EventFlag.IPC):
        if number & lone and number != lone:
            raise AclError(f"EventFlag.{lone.name} cannot be combined with another flag")
    return number


@attrs.define(eq=False, repr=False)
class Event(Resource):
    """A point in a stream that any number of others can wait for (`aclrtEvent`).

    `handle` stands for it in `TaskParams`. `flag` is what it was created with, and `is_ex` means
    that `create_event_ex_with_flag` created it.
    """

    handle: int
    flag: int = 0  # 0 for an event from `create_event`
    is_ex: bool = False
    last_queued: Launch | None = attrs.field(default=None, init=False)  # the latest record
    is_set: bool = attrs.field(default=False, init=False)  # a record has run, and no reset since
    is_captured: bool = attrs.field(default=False, init=False)
    # Whether its records, and its waits, are `external`. All must be like the first one.
    external_uses: dict[type, bool] = attrs.field(factory=dict, init=False)
    signal: Signal = attrs.field(factory=Signal, init=False)

    @property
    def is_complete(self) -> bool:
        """Whether the latest record has run, and no reset since (`aclrtQueryEventStatus`)."""
        if self.flag == EventFlag.EXTERNAL:
            raise AclError(f"{self} is external, so it cannot be queried", _UNSUPPORTED)
        if self.is_captured:
            raise AclError(f"{self} is being captured", ErrorCode.RT_EVENT_CAPTURED)
        if self.last_queued is None:
            return self.is_ex or self.is_set
        return self.is_set and self.last_queued.finished is not None


@attrs.frozen(eq=False)
class EventTask(Task):
    """A task on an `event`."""

    event: Event

    def check(self, chip: Chip) -> None:
        chip.check_owns(self.event, Event)
        if self.event.flag == EventFlag.DEVICE_USE_ONLY:
            raise AclError(f"{self.event} can be used only by code on the device")


@attrs.frozen(eq=False)
class PairedTask(EventTask):
    """A record or a wait. With `external`, its partner is outside the captured model."""

    external: bool = attrs.field(default=False, kw_only=True)

    @property
    def reaches_outside(self) -> bool:
        """Whether, in a model, its partner is a task of some other stream or model."""
        return self.external or self.event.flag == EventFlag.EXTERNAL

    def check(self, chip: Chip) -> None:
        super().check(chip)
        event = self.event
        if self.external:
            chip.require_model_tasks("external records or waits")
            if not event.is_ex or event.flag != EventFlag.SYNC:
                reason = "external=True needs create_event_ex_with_flag(EventFlag.SYNC)"
                raise AclError(reason, _UNSUPPORTED)
        if event.external_uses.setdefault(type(self), self.external) != self.external:
            raise AclError(f"an earlier one had external={not self.external}, and all must agree")

    def _model_records(self, launch: Launch) -> dict[Resource, Launch] | None:
        """The records of this run of a model, or None if its partner is not among them."""
        return None if self.reaches_outside else launch.model_records


@attrs.frozen(eq=False)
class EventRecord(PairedTask):
    """`aclrtRecordEvent`; with `external=True`, `aclrtRecordEventWithFlag`."""

    def bind(self, launch: Launch) -> None:
        if (records := self._model_records(launch)) is not None:
            records[self.event] = launch
        else:
            self.event.last_queued = launch

    async def run(self, launch: Launch) -> None:
        if self._model_records(launch) is None:
            self.event.is_set = True
        self.event.signal.fire()

    def __str__(self) -> str:
        return f"record of {self.event}"


@attrs.frozen(eq=False)
class EventWait(PairedTask):
    """`aclrtStreamWaitEvent`; with `external=True`, `aclrtStreamWaitEventWithFlag`.

    It waits for the latest record that was submitted before it. For an event with
    `EventFlag.EXTERNAL`, it waits until any record has run since the latest reset. `timeout_s` is
    in seconds, and 0 means no timeout.
    """

    timeout_s: int = 0

    def check(self, chip: Chip) -> None:
        super().check(chip)
        if unsigned(self.timeout_s, 32, "the timeout") and self.external:
            raise AclError("a wait with external=True takes no timeout")
        flag = self.event.flag
        if flag and not flag & (EventFlag.SYNC | EventFlag.EXTERNAL | EventFlag.IPC):
            raise AclError(f"{self.event} was created without EventFlag.SYNC", _UNSUPPORTED)

    def bind(self, launch: Launch) -> None:
        if (records := self._model_records(launch)) is not None:
            launch.awaited_record = records.get(self.event)
        elif self.event.flag != EventFlag.EXTERNAL:
            launch.awaited_record = self.event.last_queued
            if launch.awaited_record is None and not self.event.flag:
                raise AclError(f"{self.event} was never recorded")

    async def run(self, launch: Launch) -> None:
        event = self.event
        await Until(
            event.signal, lambda: self._is_free(launch), f"a record of {event}", self.timeout_s
        )

    def __str__(self) -> str:
        return f"wait for {self.event}"

    def _is_free(self, launch: Launch) -> bool:
        event, record = self.event, launch.awaited_record
        if self._model_records(launch) is not None:
            return record is not None and record.finished is not None
        if record is None:
            return event.is_set or (event.is_ex and event.flag != EventFlag.EXTERNAL)
        return event.is_set and record.finished is not None


@attrs.frozen(eq=False)
class EventReset(EventTask):
    """`aclrtResetEvent`. A wait that comes after it needs a new record."""

    def check(self, chip: Chip) -> None:
        super().check(chip)
        if self.event.is_ex or not self.event.flag & (EventFlag.SYNC | EventFlag.EXTERNAL):
            reason = (
                "only an event from create_event_with_flag, with SYNC or EXTERNAL, can be reset"
            )
            raise AclError(reason, _UNSUPPORTED)

    def bind(self, launch: Launch) -> None:
        self.event.last_queued = None

    async def run(self, launch: Launch) -> None:
        self.event.is_set = False

    def __str__(self) -> str:
        return f"reset of {self.event}"
