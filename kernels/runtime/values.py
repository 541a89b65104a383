"""Writing a word of device memory, and waiting for one."""

import enum

import attrs

from gentask.ge.layout import WORD_BYTES
from gentask.kernels.runtime.chip import Chip
from gentask.kernels.runtime.errors import unsigned
from gentask.kernels.runtime.tasks import Launch, Task
from gentask.kernels.scheduling import AclError, Until

_ALL_BITS = 2**64 - 1


class WaitFlag(enum.IntEnum):
    """`ACL_STREAM_WAIT_VALUE_*`: how a value wait compares the word in memory with its value."""

    GEQ = 0
    EQ = 1
    AND = 2
    NOR = 3

    def holds(self, word: int, value: int) -> bool:
        """Whether a wait for `value` passes when the memory holds `word`."""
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

    def check(self, chip: Chip) -> None:
        chip.require_model_tasks("value writes or waits")
        unsigned(self.value, 64, "the value")
        if unsigned(self.address, 64, "the address") % WORD_BYTES:
            raise AclError(f"the address is not a multiple of {WORD_BYTES}")
        chip.memory.span(self.address, WORD_BYTES)


@attrs.frozen(eq=False)
class ValueWrite(_ValueTask):
    """Stores the 64-bit `value` at the device `address` (`aclrtValueWrite`)."""

    async def run(self, launch: Launch) -> None:
        launch.chip.memory.write_word(self.address, int(self.value))

    def __str__(self) -> str:
        return f"write of the value {self.value}"


@attrs.frozen(eq=False)
class ValueWait(_ValueTask):
    """Waits until the word at `address` compares with `value` as `flag` says (`aclrtValueWait`)."""

    flag: int = WaitFlag.GEQ

    def check(self, chip: Chip) -> None:
        super().check(chip)
        if self.flag not in tuple(WaitFlag):
            raise AclError(f"the flag is {self.flag!r}; see WaitFlag")

    async def run(self, launch: Launch) -> None:
        memory, flag = launch.chip.memory, WaitFlag(self.flag)
        await Until(
            memory.changed,
            lambda: flag.holds(memory.read_word(self.address), int(self.value)),
            f"the word at {self.address:#x} to be {flag.name} {self.value}",
        )

    def __str__(self) -> str:
        return f"wait for the value {self.value}"
