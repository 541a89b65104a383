"""How a running task waits: it awaits `Until`, and a `Signal` tells it to look again."""

from collections.abc import Callable, Generator

import attrs

from gentask.kernels.scheduling.errors import AclError, ErrorCode


class Signal:
    """Fired when something changes that tasks may be waiting for."""

    def __init__(self) -> None:
        self._callbacks: list[Callable[[], None]] = []

    def call_once(self, callback: Callable[[], None]) -> None:
        self._callbacks.append(callback)

    def fire(self) -> None:
        callbacks, self._callbacks = self._callbacks, []
        for callback in callbacks:
            callback()


@attrs.define(eq=False)
class Until:
    """Await this to block the lane until `holds()` is true. Each `signal` tests it again."""

    signal: Signal
    holds: Callable[[], object]
    waits_for: str  # for messages
    timeout_s: int = 0  # 0 means no timeout
    deadline_ms: int | None = attrs.field(default=None, init=False)  # set when it first blocks

    def __await__(self) -> Generator["Until", None, None]:
        while not self.holds():
            yield self


class NotifyFlag:
    """The state of a notify: a record sets the flag, and one wait clears it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._is_set = False
        self._is_awaited = False
        self._recorded = Signal()

    def record(self) -> None:
        self._is_set = True
        self._recorded.fire()

    async def wait(self, timeout_s: int = 0) -> None:
        if self._is_awaited:
            raise AclError(f"another task waits for {self._name} already", ErrorCode.RT_TS_ERROR)
        waits_for = f"a record of {self._name}"
        self._is_awaited = True
        try:
            await Until(self._recorded, lambda: self._is_set, waits_for, timeout_s)
        finally:
            self._is_awaited = False
        self._is_set = False
