"""Stopping a Python callback that never ends."""

import itertools
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from gentask.ge import limits
from gentask.ge.errors import InputError, Location
from gentask.ge.user_code import RUNNER_MODULE, calling_line, is_library, raising_line

_TICK_SECONDS = 0.05
_RETRY_SECONDS = 0.001  # for a loop that catches every exception
_RETRIES_IN_A_LIBRARY = 200
_DEBUGGERS = ("bdb", "pydevd", "_pydevd_bundle")


class EndlessError(InputError):
    """A callback passed the limit on its time or its memory."""

    def __init__(self, reason: str, location: Location | None) -> None:
        super().__init__(f"the callback {reason}", location, hint="Is this an endless loop?")


class _Stop(BaseException):
    """Stops a callback. It is not an `Exception`, so `except Exception` does not catch it."""


@contextmanager
def stopping_endless_code() -> Iterator[None]:
    """Raise `EndlessError` at the user's line if the block does not end.

    A timer does it, since tracing would slow the callback and displace debuggers and coverage.
    """
    watch, tracer = _Watch(), sys.gettrace()
    try:
        with _ticking(watch):
            yield
    except MemoryError as error:
        raise EndlessError("has used up the memory", raising_line(error)) from None
    except _Stop:
        pass
    if watch.verdict:
        sys.settrace(tracer)
        raise watch.verdict from None


class _Watch:
    """The handler of the timer's signal. `verdict` is set once the callback passes a limit."""

    def __init__(self) -> None:
        self.verdict: EndlessError | None = None
        self._ticks = 0  # a clock would also count the time that the process is suspended
        self._first_peak = 0
        self._retries = 0

    def __call__(self, number: int, frame: FrameType | None) -> None:
        # With no line of the user's, the callback is C++, which has limits of its own.
        if frame is None or (place := calling_line()) is None or _is_debugged(frame):
            return
        self._ticks += 1
        self._first_peak = self._first_peak or _peak_bytes()
        if self.verdict is None and (reason := self._excess()):
            self.verdict = EndlessError(reason, place)
            signal.setitimer(signal.ITIMER_REAL, _RETRY_SECONDS, _RETRY_SECONDS)
        if self.verdict:
            _stop_at_next_line(frame)
            self._retries += 1
            # A library may be in a finalizer, where Python only prints an exception. So give it
            # time to return to the user's code.
            if not is_library(frame) or self._retries % _RETRIES_IN_A_LIBRARY == 0:
                raise _Stop

    def _excess(self) -> str:
        if self._ticks * _TICK_SECONDS > limits.CALLBACK_SECONDS:
            return f"is still running after {limits.CALLBACK_SECONDS} s"
        if _peak_bytes() - self._first_peak > limits.CALLBACK_BYTES:
            return f"is still running, and has taken over {limits.CALLBACK_BYTES >> 20} MiB"
        return ""


@contextmanager
def _ticking(watch: _Watch) -> Iterator[None]:
    """Call `watch` at each tick. There is no timer on Windows, or outside the main thread."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGALRM, watch)
    timer = signal.setitimer(signal.ITIMER_REAL, _TICK_SECONDS, _TICK_SECONDS)
    try:
        yield
    finally:
        # Restore an outer timer, such as a test's timeout.
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


def _callback_frames(innermost: FrameType) -> Iterator[FrameType]:
    frames = (frame for frame, _ in traceback.walk_stack(innermost))
    return itertools.takewhile(lambda f: f.f_globals.get("__name__") != RUNNER_MODULE, frames)


def _is_debugged(innermost: FrameType) -> bool:
    modules = (str(frame.f_globals.get("__name__")) for frame in _callback_frames(innermost))
    return any(name.partition(".")[0] in _DEBUGGERS for name in modules)


def _stop_at_next_line(innermost: FrameType) -> None:
    """Raise `_Stop` again at the callback's next line, in case a bare `except` catches it.

    The next line is then the `except` clause itself, which its own `try` does not protect.
    """

    def stop(frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            raise _Stop
        return stop

    sys.settrace(lambda *_: None)
    for frame in itertools.filterfalse(is_library, _callback_frames(innermost)):
        frame.f_trace, frame.f_trace_lines = stop, True


def _peak_bytes() -> int:
    import resource  # Windows has none

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak << 10
