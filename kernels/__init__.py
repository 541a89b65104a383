"""The device side: kernel signatures, a model of the runtime, and dry runs of tasks on it."""

from typing import TYPE_CHECKING, Any

from gentask.kernels.dry_run.hccl import HcclContext
from gentask.kernels.dry_run.report import DryRun, TaskRun
from gentask.kernels.dry_run.simulation import simulate, simulate_case, simulate_ranks
from gentask.kernels.runtime.attributes import CONTINUE_ON_FAILURE, STOP_ON_FAILURE, StreamAttr
from gentask.kernels.runtime.device import Device
from gentask.kernels.runtime.errors import AclError, Blocked, Deadlock, ErrorCode
from gentask.kernels.runtime.functions import (
    Function,
    FunctionAddr,
    Kernel,
    KernelLaunch,
    KernelType,
    pack_args,
)
from gentask.kernels.runtime.model import Model, ModelState, ModelTask, TaskType
from gentask.kernels.runtime.scheduler import Launch, Task
from gentask.kernels.runtime.stream import Stream, StreamKind
from gentask.kernels.runtime.sync import (
    Event,
    EventFlag,
    EventRecord,
    EventReset,
    EventWait,
    Notify,
    NotifyRecord,
    NotifyWait,
    ValueWait,
    ValueWrite,
    WaitFlag,
)
from gentask.kernels.signatures.comparison import SignatureComparison, compare_signature
from gentask.kernels.signatures.entry import compiled_node
from gentask.kernels.signatures.reading import read_signature
from gentask.kernels.signatures.signature import Signature

if TYPE_CHECKING:
    from gentask.kernels.runtime.task_params import (
        EventRecordTaskParams,
        EventResetTaskParams,
        EventWaitTaskParams,
        KernelTaskParams,
        TaskParams,
        ValueWaitTaskParams,
        ValueWriteTaskParams,
    )
else:

    def __getattr__(name: str) -> Any:
        """The ctypes structures, on first use: a dry run has no need to load ctypes."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from gentask.kernels.runtime import task_params

        return getattr(task_params, name)


__all__ = [
    "CONTINUE_ON_FAILURE",
    "STOP_ON_FAILURE",
    "AclError",
    "Blocked",
    "Deadlock",
    "Device",
    "DryRun",
    "ErrorCode",
    "Event",
    "EventFlag",
    "EventRecord",
    "EventRecordTaskParams",
    "EventReset",
    "EventResetTaskParams",
    "EventWait",
    "EventWaitTaskParams",
    "Function",
    "FunctionAddr",
    "HcclContext",
    "Kernel",
    "KernelLaunch",
    "KernelTaskParams",
    "KernelType",
    "Launch",
    "Model",
    "ModelState",
    "ModelTask",
    "Notify",
    "NotifyRecord",
    "NotifyWait",
    "Signature",
    "SignatureComparison",
    "Stream",
    "StreamAttr",
    "StreamKind",
    "Task",
    "TaskParams",
    "TaskRun",
    "TaskType",
    "ValueWait",
    "ValueWaitTaskParams",
    "ValueWrite",
    "ValueWriteTaskParams",
    "WaitFlag",
    "compare_signature",
    "compiled_node",
    "pack_args",
    "read_signature",
    "simulate",
    "simulate_case",
    "simulate_ranks",
]
