"""The device side: kernel signatures, a model of the runtime, and dry runs of tasks on it."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gentask.kernels.dry_run.computation import simulate_ranks
    from gentask.kernels.dry_run.hccl import HcclContext
    from gentask.kernels.dry_run.report import DryRun, TaskRun
    from gentask.kernels.dry_run.simulation import simulate, simulate_case
    from gentask.kernels.runtime.attributes import CONTINUE_ON_FAILURE, STOP_ON_FAILURE, StreamAttr
    from gentask.kernels.runtime.device import Device
    from gentask.kernels.runtime.errors import AclError, Blocked, Deadlock, ErrorCode
    from gentask.kernels.runtime.events import Event, EventFlag, EventRecord, EventReset, EventWait
    from gentask.kernels.runtime.functions import (
        Function,
        FunctionAddr,
        Kernel,
        KernelLaunch,
        KernelType,
        pack_args,
    )
    from gentask.kernels.runtime.model import Model, ModelState, ModelTask, TaskType
    from gentask.kernels.runtime.notifies import Notify, NotifyRecord, NotifyWait
    from gentask.kernels.runtime.scheduler import Launch, Task
    from gentask.kernels.runtime.stream import Stream, StreamKind
    from gentask.kernels.runtime.task_params import (
        EventRecordTaskParams,
        EventResetTaskParams,
        EventWaitTaskParams,
        KernelTaskParams,
        TaskParams,
        ValueWaitTaskParams,
        ValueWriteTaskParams,
    )
    from gentask.kernels.runtime.values import ValueWait, ValueWrite, WaitFlag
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
        "runtime.attributes": "CONTINUE_ON_FAILURE STOP_ON_FAILURE StreamAttr",
        "runtime.device": "Device",
        "runtime.errors": "AclError Blocked Deadlock ErrorCode",
        "runtime.events": "Event EventFlag EventRecord EventReset EventWait",
        "runtime.functions": "Function FunctionAddr Kernel KernelLaunch KernelType pack_args",
        "runtime.model": "Model ModelState ModelTask TaskType",
        "runtime.notifies": "Notify NotifyRecord NotifyWait",
        "runtime.scheduler": "Launch Task",
        "runtime.stream": "Stream StreamKind",
        "runtime.task_params": "EventRecordTaskParams EventResetTaskParams EventWaitTaskParams "
        "KernelTaskParams TaskParams ValueWaitTaskParams ValueWriteTaskParams",
        "runtime.values": "ValueWait ValueWrite WaitFlag",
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
