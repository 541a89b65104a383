"""Stream capture: which streams and events are being captured, and what that forbids."""

import enum
from typing import NamedTuple

from gentask.kernels.runtime.base_stream import BaseStream, StreamTable
from gentask.kernels.runtime.capture_modes import CaptureMode, ThreadMode, capture_mode
from gentask.kernels.runtime.events import (
    Event,
    EventFlag,
    EventRecord,
    EventTask,
    EventWait,
    PairedTask,
)
from gentask.kernels.runtime.model import Model, ModelState
from gentask.kernels.runtime.open_capture import OpenCapture
from gentask.kernels.runtime.tasks import Task
from gentask.kernels.scheduling import AclError, ErrorCode

_UNSUPPORTED = ErrorCode.RT_FEATURE_NOT_SUPPORT


class CaptureStatus(enum.IntEnum):
    """`aclmdlRICaptureStatus`. An INVALIDATED capture must still be ended, and then fails."""

    NONE = 0
    ACTIVE = 1
    INVALIDATED = 2


class CaptureInfo(NamedTuple):
    """What `aclmdlRICaptureGetInfo` tells: the `status`, and the `model` that is being filled."""

    status: CaptureStatus
    model: Model | None


class Captures:
    """The captures in progress on one device."""

    def __init__(self, table: StreamTable) -> None:
        self.thread_mode = ThreadMode()
        self._table = table
        self._by_stream: dict[BaseStream, OpenCapture] = {}
        self._by_event: dict[Event, OpenCapture] = {}  # the capture of its latest record

    def info(self, stream: BaseStream) -> CaptureInfo:
        capture = self._by_stream.get(stream)
        if capture is None:
            return CaptureInfo(CaptureStatus.NONE, None)
        status = CaptureStatus.INVALIDATED if capture.invalidated_by else CaptureStatus.ACTIVE
        return CaptureInfo(status, capture.model)

    def of(self, stream: BaseStream) -> OpenCapture:
        if stream not in self._by_stream:
            raise AclError(f"{stream} is not being captured", ErrorCode.RT_STREAM_NOT_CAPTURED)
        return self._by_stream[stream]

    def refuse_if_captured(self, stream: BaseStream) -> None:
        if stream in self._by_stream:
            raise AclError(f"{stream} is being captured", ErrorCode.RT_STREAM_CAPTURED)

    def refuse_blocking_copy(self) -> None:
        for stream, capture in self._by_stream.items():
            if not self.thread_mode.may_copy_during(capture.mode, capture.thread):
                raise AclError(
                    f"a blocking copy is not allowed while {stream} is being captured in mode "
                    f"{capture.mode.name}; copy before the capture, or use CaptureMode.RELAXED",
                    ErrorCode.RT_CAPTURE_MODE_NOT_SUPPORT,
                )

    def begin(self, stream: BaseStream, mode: CaptureMode) -> Model:
        mode = capture_mode(mode)
        if not stream.chip.product.has_captures:
            raise AclError(f"{stream.chip.product.name} has no captures", _UNSUPPORTED)
        _refuse_default(stream)
        self.refuse_if_captured(stream)
        capture = self._by_stream[stream] = OpenCapture(Model(self._table, stream), mode)
        return capture.model

    def take(self, task: Task, stream: BaseStream) -> bool:
        """Add `task` to the stream's model. Return False if there is none, so the task runs."""
        if isinstance(task, PairedTask) and task.external:
            self.of(stream).add(task, stream)
            return True
        if isinstance(task, EventWait) and task.event in self._by_event:
            self._join(self._by_event[task.event], stream)
        capture = self._by_stream.get(stream)
        if capture is None:
            return False
        if isinstance(task, EventTask) and task.event.flag != EventFlag.EXTERNAL:
            self._take_event_task(task, stream, capture)
        else:
            capture.add(task, stream)
        return True

    def end(self, stream: BaseStream) -> Model:
        _refuse_default(stream)
        capture = self.of(stream)
        if stream is not capture.model.streams[0]:
            reason = f"the capture began on {capture.model.streams[0]}, not {stream}"
            raise AclError(reason, ErrorCode.RT_STREAM_CAPTURE_UNMATCHED)
        self._close(capture)
        capture.check_can_end()
        capture.model.state = ModelState.READY
        return capture.model

    def abandon(self, stream: BaseStream) -> None:
        """Give up the capture that `stream` is part of, if there is one."""
        if capture := self._by_stream.get(stream):
            self._close(capture)

    def _take_event_task(self, task: EventTask, stream: BaseStream, capture: OpenCapture) -> None:
        """Take a task whose event synchronizes the model's own streams."""
        event = task.event
        if not event.is_ex or event.flag == EventFlag.IPC:
            raise AclError(
                "a capture takes only events from create_event_ex_with_flag(EventFlag.SYNC) "
                "or create_event_with_flag(EventFlag.EXTERNAL)",
                _UNSUPPORTED,
            )
        # The runtime drops two tasks without an error: a record that nothing can wait for,
        # and a wait for an event that was never recorded.
        if isinstance(task, EventRecord):
            if event.flag & EventFlag.SYNC:
                capture.add(task, stream)
                self._by_event[event], event.is_captured = capture, True
        elif event.is_captured:
            capture.add(task, stream)
        elif event.last_queued:
            reason = f"{event} was recorded outside the capture; wait for it with external=True"
            raise AclError(reason, ErrorCode.RT_CAPTURE_DEPENDENCY)

    def _join(self, capture: OpenCapture, stream: BaseStream) -> None:
        if stream.is_default:
            reason = "the default stream cannot wait for an event that is being captured"
            raise AclError(reason, ErrorCode.RT_STREAM_CAPTURE_IMPLICIT)
        own = self._by_stream.get(stream)
        if own is None:
            if capture.invalidated_by:
                reason = f"{stream} cannot join a capture that is invalid"
                raise AclError(reason, ErrorCode.RT_INTERNAL_ERROR)
            self._by_stream[stream] = capture
            capture.model.streams.append(stream)
        elif own is not capture:
            reason = f"the event was recorded in another capture than that of {stream}"
            error = AclError(reason, ErrorCode.STREAM_CAPTURE_CONFLICT)
            own.invalidate(error)
            capture.invalidate(error)
            raise error

    def _close(self, capture: OpenCapture) -> None:
        """Free its streams and events. Its model is faulted, unless `end` then finds no error."""
        capture.model.state = ModelState.FAULT
        for stream in capture.model.streams:
            del self._by_stream[stream]
        for event in [event for event, other in self._by_event.items() if other is capture]:
            del self._by_event[event]
            event.is_captured = False


def _refuse_default(stream: BaseStream) -> None:
    if stream.is_default:
        raise AclError("the default stream cannot be captured", _UNSUPPORTED)
