"""Notifies: one record frees one wait."""

import attrs

from gentask.kernels.runtime.chip import Chip, Resource
from gentask.kernels.runtime.errors import unsigned
from gentask.kernels.runtime.tasks import Launch, Task
from gentask.kernels.scheduling import NotifyFlag


@attrs.define(eq=False, repr=False)
class Notify(Resource):
    """A flag that a record sets and one wait takes (`aclrtNotify`)."""

    flag: NotifyFlag = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        self.flag = NotifyFlag(self.name)


@attrs.frozen(eq=False)
class _NotifyTask(Task):
    notify: Notify

    def check(self, chip: Chip) -> None:
        chip.check_owns(self.notify, Notify)


@attrs.frozen(eq=False)
class NotifyRecord(_NotifyTask):
    """Sets a `notify` (`aclrtRecordNotify`). Two records before a wait count once."""

    async def run(self, launch: Launch) -> None:
        self.notify.flag.record()

    def __str__(self) -> str:
        return f"record of {self.notify}"


@attrs.frozen(eq=False)
class NotifyWait(_NotifyTask):
    """Waits for a `notify`, and clears it (`aclrtWaitAndResetNotify`).

    `timeout_s` is in seconds, and 0 means no timeout.
    """

    timeout_s: int = 0

    def check(self, chip: Chip) -> None:
        super().check(chip)
        unsigned(self.timeout_s, 32, "the timeout")

    async def run(self, launch: Launch) -> None:
        await self.notify.flag.wait(self.timeout_s)

    def __str__(self) -> str:
        return f"wait for {self.notify}"
