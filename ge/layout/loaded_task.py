"""A task as the loader leaves it."""

from typing import Any

import attrs

from gentask.ge.api import KernelLaunchInfo, TaskKind, group_name, own_notify, sub_tasks
from gentask.ge.layout.args_block import Layout, LoadError
from gentask.ge.layout.defects import Defect


@attrs.frozen(eq=False)
class LoadedTask:
    """A task, its place in the node's list, its words, and whatever makes it invalid."""

    index: int
    info: KernelLaunchInfo
    kind: TaskKind
    text: str | None = None  # its format; None if it takes no arguments
    layout: Layout | None = None
    error: LoadError | None = None  # why its format gives no layout
    defects: tuple[Defect, ...] = ()

    @property
    def stream_id(self) -> int:
        return self.info.stream_id

    @property
    def is_server(self) -> bool:
        return self.kind is TaskKind.AICPU_KFC

    @property
    def is_hccl_notify(self) -> bool:
        """Whether it is a wait or a record that gets its notify from a group."""
        return self.kind.is_notify and own_notify(self.info.raw) is None

    @property
    def group_names(self) -> list[str]:
        """The attributes that a wait, a record or a CCU task takes its groups from."""
        if self.is_hccl_notify:
            return [group_name(self.info.raw) or "group"]
        return [name for part in sub_tasks(self.info.raw) for name in part.groups]

    def to_json(self) -> dict[str, Any] | None:
        """Its words, or the reason why it has none; None if it takes no arguments."""
        if self.error:
            return {"words": None, "allocated": self.error.allocated, "reason": str(self.error)}
        if self.layout:
            return {"words": self.layout.contents, "allocated": self.layout.allocated}
        return None

    def __str__(self) -> str:
        return f"task {self.index} ({self.kind})"
