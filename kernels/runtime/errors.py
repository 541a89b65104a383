"""The errors that only streams give, and the check of a C integer argument."""

from collections.abc import Sequence

import attrs

from gentask.kernels.scheduling import AclError, ErrorCode


@attrs.frozen
class Blocked:
    """A `task` that blocks its `stream`, and what it `waits_for`."""

    task: object
    stream: str
    waits_for: str

    def __str__(self) -> str:
        return f"{self.task} on {self.stream} waits for {self.waits_for}"


class Deadlock(AclError):
    """No stream can go on. A real device would hang here."""

    def __init__(self, blocked: Sequence[Blocked], task: object) -> None:
        reason = "deadlock" + "".join(f"\n  {entry}" for entry in blocked)
        super().__init__(reason, ErrorCode.RT_STREAM_SYNC_TIMEOUT, task)
        self.blocked = tuple(blocked)
        self.while_running = True

    def __str__(self) -> str:
        return self.reason


def unsigned(value: object, bits: int, what: str) -> int:
    """`value`, if a C integer of this width holds it."""
    if value is None:
        raise AclError(f"{what} is None", ErrorCode.INVALID_PARAM)
    number = value.__index__() if hasattr(value, "__index__") else None
    if number is None or not 0 <= number < 1 << bits:
        raise AclError(f"{what} is {value!r}; expected an unsigned {bits}-bit integer")
    return int(number)
