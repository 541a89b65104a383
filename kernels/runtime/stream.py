"""The stream that users get: it has attributes to set, and can be captured."""

from collections.abc import Iterator
from contextlib import contextmanager

from gentask.kernels.runtime.attributes import OVERFLOW_ATTRIBUTES, StreamAttr, stream_attr
from gentask.kernels.runtime.base_stream import BaseStream, StreamKind, StreamTable
from gentask.kernels.runtime.capture import CaptureInfo, Captures
from gentask.kernels.runtime.capture_modes import CaptureMode
from gentask.kernels.runtime.model import Model
from gentask.kernels.runtime.task_groups import GroupUpdate, TaskGroup
from gentask.kernels.runtime.tasks import Task
from gentask.kernels.scheduling import AclError, ErrorCode


class Stream(BaseStream):
    """A queue of tasks on a device (`aclrtStream`). Get one from `Device.create_stream`."""

    def __init__(self, table: StreamTable, captures: Captures, kind: StreamKind, name: str) -> None:
        super().__init__(table, kind, name)
        self._captures = captures
        self._update: GroupUpdate | None = None

    def set_attribute(self, attribute: StreamAttr, value: int) -> None:
        """`aclrtSetStreamAttribute`. Tasks that are queued already keep the old value."""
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
        """The present value of an attribute (`aclrtGetStreamAttribute`)."""
        self._check_alive()
        return self.attributes.get(stream_attr(attribute), self.chip.product)

    # Captures

    def capture_begin(self, mode: CaptureMode = CaptureMode.GLOBAL) -> Model:
        """From here on, tasks go into the returned model, and do not run (`aclmdlRICaptureBegin`).

        `mode` says which threads must not make a blocking copy until the capture ends.
        """
        self._check_alive()
        return self._captures.begin(self, mode)

    def capture_end(self) -> Model:
        """End the capture, and return its model (`aclmdlRICaptureEnd`)."""
        self._check_alive()
        return self._captures.end(self)

    @contextmanager
    def capture(self, mode: CaptureMode = CaptureMode.GLOBAL) -> Iterator[Model]:
        """`capture_begin` and `capture_end` around a block."""
        model = self.capture_begin(mode)
        try:
            yield model
        except BaseException:
            self._captures.abandon(self)
            raise
        self.capture_end()

    def capture_get_info(self) -> CaptureInfo:
        """Whether the stream is being captured, and into what (`aclmdlRICaptureGetInfo`)."""
        self._check_alive()
        return self._captures.info(self)

    # Task groups

    def capture_task_grp_begin(self) -> TaskGroup:
        """Put the next captured kernels in the returned group (`aclmdlRICaptureTaskGrpBegin`)."""
        self._check_alive()
        capture = self._captures.of(self)
        self._check_not_updating()
        return capture.begin_group(self)

    def capture_task_grp_end(self) -> TaskGroup:
        """End the open group, and return it (`aclmdlRICaptureTaskGrpEnd`)."""
        self._check_alive()
        return self._captures.of(self).end_group(self)

    @contextmanager
    def task_group(self) -> Iterator[TaskGroup]:
        """`capture_task_grp_begin` and `capture_task_grp_end` around a block."""
        group = self.capture_task_grp_begin()
        capture = self._captures.of(self)
        try:
            yield group
        except BaseException:
            capture.abandon_group(self)
            raise
        self.capture_task_grp_end()

    def capture_task_update_begin(self, group: TaskGroup) -> None:
        """The next kernels replace those of `group` (`aclmdlRICaptureTaskUpdateBegin`).

        They do not run here. Each is written into the model when this stream reaches it.
        """
        self._check_can_wait()
        self.chip.check_owns(group, TaskGroup)
        self._check_not_updating()
        self._update = GroupUpdate(group)

    def capture_task_update_end(self) -> None:
        """End an update, which must cover its whole group (`aclmdlRICaptureTaskUpdateEnd`)."""
        self._check_can_wait()
        update, self._update = self._update, None
        if update is None:
            raise AclError(f"{self} is updating no group", ErrorCode.STREAM_TASK_GROUP_STATUS)
        update.end()

    @contextmanager
    def task_update(self, group: TaskGroup) -> Iterator[None]:
        """`capture_task_update_begin` and `capture_task_update_end` around a block."""
        self.capture_task_update_begin(group)
        try:
            yield
        except BaseException:
            self._abandon_update()
            raise
        self.capture_task_update_end()

    def _divert(self, task: Task) -> Task | None:
        if self._update:
            self._captures.refuse_if_captured(self)
            return self._update.next_update(task)
        return None if self._captures.take(task, self) else task

    def _discard(self) -> None:
        super()._discard()
        self._captures.abandon(self)
        self._abandon_update()

    def _abandon_update(self) -> None:
        if self._update:
            self._update.abandon()
        self._update = None

    def _check_not_updating(self) -> None:
        if self._update:
            raise AclError(f"{self} is updating a group", ErrorCode.STREAM_TASK_GROUP_STATUS)

    def _check_can_wait(self) -> None:
        super()._check_can_wait()
        self._captures.refuse_if_captured(self)
