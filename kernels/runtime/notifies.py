"""Notifies: one record frees one wait."""

import attrs

from gentask.kernels.runtime.chip import Chip, Resource
from gentask.kernels.runtime.errors import AclError, ErrorCode, unsigned
from gentask.kernels.runtime.tasks import Launch, Task
from gentask.kernels.runtime.waiting import Signal, Until


@attrs.define(eq=False, repr=False)
class Notify(Resource):
    """A flag that a record sets and one wait takes (`aclrtNotify`)."""

    is_set: bool = attrs.field(default=False, init=False)
    is_awaited: bool = attrs.field(default=False, init=False)
    signal: Signal = attrs.field(factory=Signal, init=False)


@attrs.frozen(eq=False)
class _NotifyTask(Task):
    notify: Notify

    def check(self, chip: Chip) -> None:
        chip.check_owns(self.notify, Notify)


@attrs.frozen(eq=False)
class NotifyRecord(_NotifyTask):
    """Sets a `notify` (`aclrtRecordNotify`). Two records before a wait count once."""

    async def run(self, launch: Launch) -> None:
        self.notify.is_set = True
        self.notify.signal.fire()

    def __str__(self) -> str:
        return f"record of {self.notify}"


@attrs.frozen(eq=False)
class NotifyWait(_NotifyTask):
    """Waits for a `notify`, and clears it (`aclrtWaitAndResetNotify`).

    `timeout_s` is in seconds; 0 is none.
    """

    timeout_s: int = 0

    def check(self, chip: Chip) -> None:
        super().check(chip)
        unsigned(self.timeout_s, 32, "the timeout")

    async def run(self, launch: Launch) -> None:
        notify, waits_for = self.notify, f"a record of {self.notify}"
        if notify.is_awaited:
            raise AclError(f"another task waits for {notify} already", ErrorCode.RT_TS_ERROR)
        notify.is_awaited = True
        try:
            await Until(notify.signal, lambda: notify.is_set, waits_for, self.timeout_s)
        finally:
            notify.is_awaited = False
        notify.is_set = False

    def __str__(self) -> str:
        return f"wait for {self.notify}"
