"""The device side: kernel signatures, a model of the runtime, and dry runs of tasks on it."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gentask.kernels.dry_run.computation import simulate_ranks
    from gentask.kernels.dry_run.hccl import HcclContext
    from gentask.kernels.dry_run.report import DryRun, TaskRun
    from gentask.kernels.dry_run.simulation import simulate, simulate_case
    from gentask.kernels.runtime import (
        CONTINUE_ON_FAILURE,
        STOP_ON_FAILURE,
        AclError,
        Blocked,
        Deadlock,
        Device,
        ErrorCode,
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
        TaskParams,
        TaskType,
        ValueWait,
        ValueWaitTaskParams,
        ValueWrite,
        ValueWriteTaskParams,
        WaitFlag,
        pack_args,
    )
    from gentask.kernels.signatures.comparison import SignatureComparison, compare_signature
    from gentask.kernels.signatures.entry import compiled_node
    from gentask.kernels.signatures.reading import read_signature
    from gentask.kernels.signatures.signature import Signature
else:
    # Each name is imported on first use, as `check` needs few of them and must start quickly.
    _MODULES = {
        "dry_run.computation": "simulate_ranks",
        "dry_run.hccl": "HcclContext",
        "dry_run.report": "DryRun TaskRun",
        "dry_run.simulation": "simulate simulate_case",
        "runtime": "CONTINUE_ON_FAILURE STOP_ON_FAILURE StreamAttr Device AclError Blocked "
        "Deadlock ErrorCode Event EventFlag EventRecord EventReset EventWait Function "
        "FunctionAddr Kernel KernelLaunch KernelType pack_args Model ModelState "
        "ModelTask TaskType Notify NotifyRecord NotifyWait Launch Task Stream "
        "StreamKind EventRecordTaskParams EventResetTaskParams EventWaitTaskParams "
        "KernelTaskParams TaskParams ValueWaitTaskParams ValueWriteTaskParams "
        "ValueWait ValueWrite WaitFlag",
        "signatures.comparison": "SignatureComparison compare_signature",
        "signatures.entry": "compiled_node",
        "signatures.reading": "read_signature",
        "signatures.signature": "Signature",
    }

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names.split():
                globals()[name] = getattr(importlib.import_module(f"{__name__}.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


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
