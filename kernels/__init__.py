"""The device side: kernel signatures, a model of the runtime, and dry runs of tasks on it."""

import importlib
import typing

from gentask.kernels.dry_run import DryRun, TaskRun, simulate, simulate_case, simulate_loaded
from gentask.kernels.scheduling import AclError, ErrorCode
from gentask.kernels.signatures import (
    Signature,
    SignatureComparison,
    compare_signature,
    compiled_node,
)

if typing.TYPE_CHECKING:
    from gentask.kernels.ranks import HcclContext, simulate_ranks
    from gentask.kernels.reading import read_signature
    from gentask.kernels.runtime import (
        CONTINUE_ON_FAILURE,
        STOP_ON_FAILURE,
        Blocked,
        CaptureInfo,
        CaptureMode,
        CaptureStatus,
        Deadlock,
        Device,
        Event,
        EventFlag,
        EventRecord,
        EventRecordTaskParams,
        EventReset,
        EventResetTaskParams,
        EventWait,
        EventWaitTaskParams,
        Function,
        FunctionAddr,
        Kernel,
        KernelLaunch,
        KernelTaskParams,
        KernelType,
        Launch,
        Model,
        ModelState,
        ModelTask,
        Notify,
        NotifyRecord,
        NotifyWait,
        Stream,
        StreamAttr,
        StreamKind,
        Task,
        TaskGroup,
        TaskParams,
        TaskType,
        ValueWait,
        ValueWaitTaskParams,
        ValueWrite,
        ValueWriteTaskParams,
        WaitFlag,
        pack_args,
    )

__all__ = [
    "CONTINUE_ON_FAILURE",
    "STOP_ON_FAILURE",
    "AclError",
    "Blocked",
    "CaptureInfo",
    "CaptureMode",
    "CaptureStatus",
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
    "TaskGroup",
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
    "simulate_loaded",
    "simulate_ranks",
]

# `gentask check` needs none of the other sub-packages, so each is imported at its first use.
# The names that are not listed here are those of `runtime`.
_SUB_PACKAGES = {"HcclContext": "ranks", "simulate_ranks": "ranks", "read_signature": "reading"}

if not typing.TYPE_CHECKING:  # a type checker that saw `__getattr__` would accept any name

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        package = importlib.import_module(f"{__name__}.{_SUB_PACKAGES.get(name, 'runtime')}")
        value = globals()[name] = getattr(package, name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
