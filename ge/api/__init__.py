"""What a callback sees: its context, arguments and tasks."""

from gentask.ge.api.args import ArgDescInfo, ArgsFormatSerializer
from gentask.ge.api.context import Context, ExecuteMode
from gentask.ge.api.externs import Extern, extern
from gentask.ge.api.habits import (
    NO_STATUSES,
    RETURNS_NOTHING,
    TASKS_ARE_OBJECTS,
    advice_on_call,
    advice_on_global,
    advice_on_member,
)
from gentask.ge.api.lookups import AttrLookup, Calls, CType, Scalar, TensorLookup
from gentask.ge.api.node_info import (
    AnchorInstanceInfo,
    ComputeNodeInfo,
    RuntimeAttrs,
    Shape,
    Side,
    StorageShape,
    TensorDesc,
)
from gentask.ge.api.node_state import NodeState
from gentask.ge.api.operator import Example, GenerateTask, Operator
from gentask.ge.api.reads import Aspect, Read, Reads
from gentask.ge.api.resources import StreamInfo, SyncResInfo, SyncResType
from gentask.ge.api.task_kinds import KIND_OF_TYPE, TaskKind, group_name, own_notify, sub_tasks
from gentask.ge.api.tasks import LOADED_ALREADY, KernelLaunchInfo

__all__ = [
    "KIND_OF_TYPE",
    "LOADED_ALREADY",
    "NO_STATUSES",
    "RETURNS_NOTHING",
    "TASKS_ARE_OBJECTS",
    "AnchorInstanceInfo",
    "ArgDescInfo",
    "ArgsFormatSerializer",
    "Aspect",
    "AttrLookup",
    "CType",
    "Calls",
    "ComputeNodeInfo",
    "Context",
    "Example",
    "ExecuteMode",
    "Extern",
    "GenerateTask",
    "KernelLaunchInfo",
    "NodeState",
    "Operator",
    "Read",
    "Reads",
    "RuntimeAttrs",
    "Scalar",
    "Shape",
    "Side",
    "StorageShape",
    "StreamInfo",
    "SyncResInfo",
    "SyncResType",
    "TaskKind",
    "TensorDesc",
    "TensorLookup",
    "advice_on_call",
    "advice_on_global",
    "advice_on_member",
    "extern",
    "group_name",
    "own_notify",
    "sub_tasks",
]
