"""Stream capture: which streams and events are feeding a model, from its beginning to its end."""

import attrs

from gentask.kernels.runtime.base_stream import BaseStream, StreamTable
from gentask.kernels.runtime.errors import AclError, ErrorCode
from gentask.kernels.runtime.events import Event, EventFlag, EventRecord, EventWait
from gentask.kernels.runtime.kernel_launch import KernelLaunch
from gentask.kernels.runtime.model import Model, ModelExecute, ModelState, ModelTask
from gentask.kernels.runtime.tasks import Task


class Captures:
    """The captures in progress on one device."""

    def __init__(self, table: StreamTable) -> None:
        self._table = table
        self._by_stream: dict[BaseStream, Model] = {}
        self._by_event: dict[Event, Model] = {}  # where its latest record was captured

    def refuse_if_captured(self, stream: BaseStream) -> None:
        if stream in self._by_stream:
            raise AclError(f"{stream} is being captured", ErrorCode.RT_STREAM_CAPTURED)

    def begin(self, stream: BaseStream) -> Model:
        self.refuse_if_captured(stream)
        if stream.is_default:
            raise AclError("the default stream cannot be captured")
        model = self._by_stream[stream] = Model(self._table, stream)
        return model

    def take(self, task: Task, stream: BaseStream) -> bool:
        """Add `task` to the stream's model; False if it has none, and the task is to run."""
        if isinstance(task, EventWait) and task.event in self._by_event:
            self._join(self._by_event[task.event], stream)
        model = self._by_stream.get(stream)
        if model is None:
            return False
        if isinstance(task, ModelExecute):
            raise AclError("a model cannot be captured", ErrorCode.RT_STREAM_CAPTURED)
        if isinstance(task, EventRecord) and not task.event.flag & EventFlag.EXTERNAL:
            self._by_event[task.event] = model
        if isinstance(task, KernelLaunch) and task.op_info and not stream.attributes.cache_op_info:
            task = attrs.evolve(task, op_info=b"")
        model.tasks.append(ModelTask(model, stream, task, stream.attributes))
        return True

    def end(self, stream: BaseStream) -> Model:
        model = self._by_stream.get(stream)
        if model is None:
            raise AclError(f"{stream} is not being captured", ErrorCode.RT_STREAM_NOT_CAPTURED)
        if stream is not model.streams[0]:
            reason = f"the capture began on {model.streams[0]}, not {stream}"
            raise AclError(reason, ErrorCode.RT_STREAM_CAPTURE_UNMATCHED)
        if stray := _unjoined_stream(model):
            self.abandon(model)
            reason = f"{stream} never waits for the last task that was captured from {stray}"
            raise AclError(reason, ErrorCode.RT_STREAM_UNJOINED)
        self._close(model, ModelState.READY)
        return model

    def abandon(self, model: Model) -> None:
        self._close(model, ModelState.FAULT)

    def abandon_on(self, stream: BaseStream) -> None:
        """Abandon the capture that `stream` is part of, if there is one."""
        if model := self._by_stream.get(stream):
            self.abandon(model)

    def _join(self, model: Model, stream: BaseStream) -> None:
        if stream not in self._by_stream and not stream.is_default:
            self._by_stream[stream] = model
            model.streams.append(stream)
        elif self._by_stream.get(stream) is not model:
            reason = f"{stream} cannot join the capture that recorded the event"
            raise AclError(reason, ErrorCode.RT_STREAM_CAPTURED)

    def _close(self, model: Model, state: ModelState) -> None:
        model.state = state
        self._by_stream = {s: other for s, other in self._by_stream.items() if other is not model}
        self._by_event = {e: other for e, other in self._by_event.items() if other is not model}


def _unjoined_stream(model: Model) -> BaseStream | None:
    """Walk back from the origin's end, through each wait to its record."""
    joined, awaited = {model.streams[0]}, set[Event]()
    for entry in reversed(model.tasks):
        if isinstance(entry.task, EventRecord) and entry.task.event in awaited:
            awaited.remove(entry.task.event)
            joined.add(entry.stream)
        if entry.stream not in joined:
            return entry.stream
        if isinstance(entry.task, EventWait):
            awaited.add(entry.task.event)
    return None
