"""The stream that users get: it has attributes to set, and can be captured."""

from collections.abc import Iterator
from contextlib import contextmanager

from gentask.kernels.runtime.attributes import OVERFLOW_ATTRIBUTES, StreamAttr, stream_attr
from gentask.kernels.runtime.base_stream import BaseStream, StreamKind, StreamTable
from gentask.kernels.runtime.capture import Captures
from gentask.kernels.runtime.errors import AclError
from gentask.kernels.runtime.model import Model
from gentask.kernels.runtime.tasks import Task


class Stream(BaseStream):
    """A queue of tasks on a device. Get one from `Device.create_stream`."""

    def __init__(self, table: StreamTable, captures: Captures, kind: StreamKind, name: str) -> None:
        super().__init__(table, kind, name)
        self._captures = captures

    def set_attribute(self, attribute: StreamAttr, value: int) -> None:
        """Tasks that are queued already keep the old value."""
        self._check_alive()
        attribute = stream_attr(attribute)
        changed = self.attributes.changed(attribute, value, self.chip.product)
        if attribute is StreamAttr.FAILURE_MODE and self.is_default:
            raise AclError("the default stream takes no failure mode")
        if attribute in OVERFLOW_ATTRIBUTES:
            self._captures.refuse_if_captured(self)
        self.attributes = changed
        self._table.stops_on_failure |= bool(changed.failure_mode)

    def get_attribute(self, attribute: StreamAttr) -> int:
        self._check_alive()
        return self.attributes.get(stream_attr(attribute), self.chip.product)

    def capture_begin(self) -> Model:
        """From here on, tasks go into the returned model instead of running."""
        self._check_alive()
        return self._captures.begin(self)

    def capture_end(self) -> Model:
        self._check_alive()
        return self._captures.end(self)

    @contextmanager
    def capture(self) -> Iterator[Model]:
        """`capture_begin` and `capture_end` around a block."""
        model = self.capture_begin()
        try:
            yield model
        except BaseException:
            self._captures.abandon(model)
            raise
        self.capture_end()

    def _capture(self, task: Task) -> bool:
        return self._captures.take(task, self)

    def _discard(self) -> None:
        super()._discard()
        self._captures.abandon_on(self)

    def _check_can_wait(self) -> None:
        super()._check_can_wait()
        self._captures.refuse_if_captured(self)
