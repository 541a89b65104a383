"""What a callback sees: its context, arguments and tasks."""

from gentask.ge.api.args import ArgDescInfo, ArgsFormatSerializer
from gentask.ge.api.context import Context, ExecuteMode
from gentask.ge.api.extern import Extern, extern
from gentask.ge.api.node_info import (
    AnchorInstanceInfo,
    ComputeNodeInfo,
    RuntimeAttrs,
    Shape,
    Side,
    StorageShape,
    TensorDesc,
)
from gentask.ge.api.resources import StreamInfo, SyncResInfo, SyncResType
from gentask.ge.api.tasks import KINDS, KernelLaunchInfo

__all__ = [
    "KINDS",
    "AnchorInstanceInfo",
    "ArgDescInfo",
    "ArgsFormatSerializer",
    "ComputeNodeInfo",
    "Context",
    "ExecuteMode",
    "Extern",
    "KernelLaunchInfo",
    "RuntimeAttrs",
    "Shape",
    "Side",
    "StorageShape",
    "StreamInfo",
    "SyncResInfo",
    "SyncResType",
    "TensorDesc",
    "extern",
]
