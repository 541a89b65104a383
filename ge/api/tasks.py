"""Tasks as callbacks make and edit them: GE's API, but each failure raises."""

from collections.abc import Iterable

from gentask.ge.api.context import Context
from gentask.ge.api.task_kinds import TaskKind, kind_of
from gentask.ge.errors import GenTaskError, InputError, Location
from gentask.ge.formats import UINT32, c_text, fit
from gentask.ge.raw import RawTask
from gentask.ge.releases import current_release
from gentask.ge.user_code import calling_line

LOADED_ALREADY = "the list's tasks are loaded already: write `task = tasks[-1]`, and edit that"


class KernelLaunchInfo:
    """One task (`ge::KernelLaunchInfo`). A new one is on stream 0 until `set_stream_id` is called.

    >>> from gentask import ge
    >>> wait = KernelLaunchInfo.create_hcom_wait_task(ge.Context(ge.Operator("Gather")))
    >>> wait.set_stream_id(1)
    >>> wait
    <hcom_wait task on stream 1>
    """

    __slots__ = ("origin", "raw")

    def __init__(self, raw: RawTask, origin: Location | None = None) -> None:
        """Callbacks use the `create_*` factories instead."""
        self.raw = raw
        self.origin = origin  # the callback line that made it or last set its format

    @staticmethod
    def load_from_data(context: Context, data: bytes) -> "KernelLaunchInfo":
        """The task in these `TaskDef` bytes (`LoadFromData`). All its fields are kept.

        A callback seldom needs this: its list holds tasks that are loaded already.
        """
        if isinstance(data, KernelLaunchInfo):
            raise TypeError(f"load_from_data takes bytes, but {LOADED_ALREADY}")
        task = RawTask.load_from_data(context.node.id, bytes(data))
        if task.message is None:
            raise GenTaskError("the bytes are not a TaskDef")
        return _made_here(task)

    @staticmethod
    def create_aicpu_kfc_task(
        context: Context, so_name: str, kernel_name: str
    ) -> "KernelLaunchInfo":
        """A communication server on the AI CPU (`CreateAicpuKfcTask`)."""
        names = c_text(so_name, "the library name"), c_text(kernel_name, "the kernel name")
        return _made_here(RawTask.create_aicpu_kfc_task(context.node.id, *names))

    @staticmethod
    def create_hcom_record_task(context: Context, group_name: str = "group") -> "KernelLaunchInfo":
        """A task that frees one wait (`CreateHcomRecordTask`).

        `group_name` is the name of a string attribute, not its value.
        """
        name = c_text(group_name, "the group name")
        return _made_here(RawTask.create_hcom_record_task(context.node.id, name))

    @staticmethod
    def create_hcom_wait_task(context: Context, group_name: str = "group") -> "KernelLaunchInfo":
        """A task that holds its stream until a record of its group runs (`CreateHcomWaitTask`)."""
        name = c_text(group_name, "the group name")
        return _made_here(RawTask.create_hcom_wait_task(context.node.id, name))

    @staticmethod
    def create_ccu_task(context: Context, groups: Iterable[str]) -> "KernelLaunchInfo":
        """Communication on the CCU, for a fusion task (`CreateCcuTask`).

        `groups` are the names of string attributes, not their values.
        """
        _require_fusion_tasks("create_ccu_task")
        if isinstance(groups, str):
            raise GenTaskError(f"groups must be a list of names; write [{groups!r}]")
        names = [c_text(group, "the group name") for group in groups]
        return _made_here(RawTask.create_ccu_task(context.node.id, names))

    @staticmethod
    def create_fusion_task(
        context: Context, sub_tasks: "Iterable[KernelLaunchInfo]"
    ) -> "KernelLaunchInfo":
        """One launch of a CCU task and a kernel (`CreateFusionTask`).

        The kernel's args format is not copied.
        """
        _require_fusion_tasks("create_fusion_task")
        tasks = list(sub_tasks)
        for task in tasks:
            if not (task.kind is TaskKind.CCU or task.kind.is_ai_core):
                raise GenTaskError(f"only CCU and AI Core tasks can be fused, not {task.kind}")
        fusion = RawTask.create_fusion_task(context.node.id, [task.raw for task in tasks])
        if tasks and not fusion.message.sqe_num:
            raise GenTaskError("a CCU task without its group cannot be fused")
        return _made_here(fusion)

    @property
    def kind(self) -> TaskKind:
        """What kind of task this is. It equals the name that cases use. GE has no such call."""
        return kind_of(self.raw)

    @property
    def stream_id(self) -> int:
        """The stream that the task runs on (`GetStreamId`)."""
        return self.raw.stream_id

    @property
    def block_dim(self) -> int:
        """How many blocks the task runs; 0 for a task that has none (`GetBlockDim`)."""
        return self.raw.block_dim

    @property
    def args_format(self) -> str | None:
        """Its arguments, as text; None for a task that takes none (`GetArgsFormat`)."""
        return self.raw.args_format

    @property
    def so_name(self) -> str:
        """The library of an AI CPU server; empty for other tasks (`GetSoName`)."""
        return self.raw.so_name or ""

    @property
    def kernel_name(self) -> str:
        """The function of an AI CPU server; empty for other tasks (`GetKernelName`)."""
        return self.raw.kernel_name or ""

    def set_stream_id(self, stream_id: int) -> None:
        """Move the task to a stream (`SetStreamId`). Raises on -1, which means "not assigned"."""
        if stream_id == -1:
            raise GenTaskError("the stream id is -1: that stream was never assigned")
        self.raw.set_stream_id(fit(stream_id, UINT32, "the stream id"))

    def set_block_dim(self, block_dim: int) -> None:
        """Set the number of blocks (`SetBlockDim`). Raises for a task that has none."""
        if status := self.raw.set_block_dim(fit(block_dim, UINT32, "the block dim")):
            raise GenTaskError(f"a task of kind {self.kind} has no block dim", status)

    def set_args_format(self, args_format: str | None) -> None:
        """Set the arguments (`SetArgsFormat`). Any text is stored; `gentask check` judges it."""
        text = None if args_format is None else c_text(args_format, "the args format")
        if status := self.raw.set_args_format(text):
            raise GenTaskError(
                f"a task of kind {self.kind} cannot take the format {text!r}", status
            )
        self.origin = calling_line()

    def serialize(self) -> bytes:
        """The `TaskDef` bytes (`Serialize`). The task list takes the task itself, not these."""
        return self.raw.serialize()

    def copy(self) -> "KernelLaunchInfo":
        """A separate task with the same bytes, as the C++ copy constructor makes."""
        return KernelLaunchInfo(RawTask.load_from_data(0, self.serialize()), self.origin)

    def __repr__(self) -> str:
        args = f" {self.args_format}" if self.args_format else ""
        return f"<{self.kind} task on stream {self.stream_id}{args}>"


def _require_fusion_tasks(call: str) -> None:
    if not current_release().has_fusion_tasks:
        raise InputError(f"CANN {current_release().name} has no {call}", calling_line())


def _made_here(task: RawTask) -> KernelLaunchInfo:
    """Wrap a new task, and record the line of the callback that made it."""
    return KernelLaunchInfo(task, calling_line())
