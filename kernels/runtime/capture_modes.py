"""Capture modes: which threads may make a blocking copy while a capture is in progress."""

import enum
import threading

from gentask.kernels.scheduling import AclError


class CaptureMode(enum.IntEnum):
    """`aclmdlRICaptureMode`: who must not make a blocking copy during a capture."""

    GLOBAL = 0  # every thread
    THREAD_LOCAL = 1  # the thread that began the capture
    RELAXED = 2  # nobody


def capture_mode(mode: int) -> CaptureMode:
    try:
        return CaptureMode(mode)
    except ValueError:
        raise AclError(f"{mode!r} is no capture mode; see CaptureMode") from None


class ThreadMode(threading.local):
    """The mode of the calling thread, which can allow what a capture's mode forbids."""

    mode = CaptureMode.GLOBAL

    def exchange(self, mode: CaptureMode) -> CaptureMode:
        old, self.mode = self.mode, capture_mode(mode)
        return old

    def may_copy_during(self, mode: CaptureMode, began_on: threading.Thread) -> bool:
        if CaptureMode.RELAXED in (mode, self.mode):
            return True
        is_other_thread = began_on is not threading.current_thread()
        return is_other_thread and CaptureMode.THREAD_LOCAL in (mode, self.mode)
