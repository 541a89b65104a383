"""What GE does with a callback's tasks before any of them runs."""

from collections.abc import Sequence

import attrs

from gentask.ge.api import Context, KernelLaunchInfo
from gentask.ge.compiler import MOST_SUB_TASKS, group_name, sub_tasks
from gentask.ge.layout import Layout, LoadError, load_layout, why_no_contexts
from gentask.ge.raw import UINT32_MAX


@attrs.frozen
class Loaded:
    """A task that GE would load."""

    index: int
    kind: str
    stream_id: int
    layout: Layout | None = None
    notify: str = ""  # of a wait or a record; two that name the same one are a pair

    @property
    def is_server(self) -> bool:
        return self.kind == "aicpu_kfc"

    @property
    def is_kernel(self) -> bool:
        return self.layout is not None and not self.is_server

    def __str__(self) -> str:
        return f"task {self.index} ({self.kind})"


def load(context: Context, index: int, task: KernelLaunchInfo) -> Loaded:
    """Raises `LoadError`."""
    kind, stream_id = task.kind, task.stream_id
    if stream_id == UINT32_MAX:
        raise LoadError(f"its stream id is {stream_id}: that stream was never assigned", "assemble")
    if kind in ("hcom_wait", "hcom_record"):
        return Loaded(index, kind, stream_id, notify=_notify(context, task))
    if kind == "ccu":
        raise LoadError("a CCU task can be loaded only inside a fusion task", "assemble")
    if kind == "fusion":
        _check_fusion(context, task)
    layout = None if task.args_format is None else load_layout(context, task)
    return Loaded(index, kind, stream_id, layout)


def kernel_for(server: Loaded, tasks: Sequence[Loaded]) -> Loaded | None:
    """The next kernel that takes an HCCL context; failing that, the last kernel that could."""
    kernels = [task for task in tasks if task.is_kernel]
    talking = [task for task in kernels if _takes_context(task)] or kernels[-1:]
    return next((k for k in talking if k.index > server.index), talking[-1] if talking else None)


def _takes_context(task: Loaded) -> bool:
    return any(word.is_context for word in task.layout or ())


def _notify(context: Context, task: KernelLaunchInfo) -> str:
    if (number := task.raw.message.notify_id) != UINT32_MAX:
        return f"notify {number}"
    group = _group(context, group_name(task) or "group")
    if reason := why_no_contexts(context):
        raise LoadError(reason, "assemble")
    return f"group {group!r}"


def _group(context: Context, attribute: str) -> str:
    value: str | None = context.raw.get_attr(attribute, str)
    if value is None:
        raise LoadError(f"the node has no string attribute {attribute!r}", "assemble")
    return value


def _check_fusion(context: Context, task: KernelLaunchInfo) -> None:
    parts = sub_tasks(task)
    if not 0 < len(parts) <= MOST_SUB_TASKS or any(part.kind == "invalid" for part in parts):
        kinds = ", ".join(part.kind for part in parts) or "nothing"
        raise LoadError(f"it fuses {kinds}; GE takes a CCU task and a kernel", "assemble")
    for part in parts:
        if part.kind == "ccu":
            if len(part.groups) != 1:
                raise LoadError(f"its CCU task has {len(part.groups)} groups, not 1", "assemble")
            _group(context, part.groups[0])
