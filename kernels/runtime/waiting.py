"""How a running task waits: it awaits `Until`, and a `Signal` has it look again."""

from collections.abc import Callable, Generator

import attrs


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
    """Await this to hold the stream until `holds()`, which is tried each time `signal` fires."""

    signal: Signal
    holds: Callable[[], object]
    waits_for: str
    timeout_s: int = 0  # 0 is none
    deadline_ms: int | None = attrs.field(default=None, init=False)  # set when it first blocks

    def __await__(self) -> Generator["Until", None, None]:
        while not self.holds():
            yield self
