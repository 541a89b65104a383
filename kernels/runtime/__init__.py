"""A deterministic model of the ACL runtime: no threads, no device, a virtual clock.

Each layer imports only those before it: the `Chip` that tasks work on, the tasks, `BaseStream`,
models and their capture, then `Stream` and `Device`.
"""

from gentask.kernels.runtime.attributes import CONTINUE_ON_FAILURE, STOP_ON_FAILURE, StreamAttr
from gentask.kernels.runtime.base_stream import StreamKind
from gentask.kernels.runtime.bodies import run_body
from gentask.kernels.runtime.capture import CaptureInfo, CaptureStatus
from gentask.kernels.runtime.capture_modes import CaptureMode
from gentask.kernels.runtime.device import Device
from gentask.kernels.runtime.errors import Blocked, Deadlock
from gentask.kernels.runtime.events import Event, EventFlag, EventRecord, EventReset, EventWait
from gentask.kernels.runtime.functions import Function, FunctionAddr
from gentask.kernels.runtime.kernel import Body, Kernel, KernelType
from gentask.kernels.runtime.kernel_launch import KernelLaunch, pack_args
from gentask.kernels.runtime.memory import Memory
from gentask.kernels.runtime.model import Model, ModelState, ModelTask
from gentask.kernels.runtime.notifies import Notify, NotifyRecord, NotifyWait
from gentask.kernels.runtime.stream import Stream
from gentask.kernels.runtime.task_groups import TaskGroup
from gentask.kernels.runtime.task_params import (
    EventRecordTaskParams,
    EventResetTaskParams,
    EventWaitTaskParams,
    KernelTaskParams,
    TaskParams,
    TaskType,
    ValueWaitTaskParams,
    ValueWriteTaskParams,
)
from gentask.kernels.runtime.tasks import Launch, Task
from gentask.kernels.runtime.values import ValueWait, ValueWrite, WaitFlag

__all__ = [
    "CONTINUE_ON_FAILURE",
    "STOP_ON_FAILURE",
    "Blocked",
    "Body",
    "CaptureInfo",
    "CaptureMode",
    "CaptureStatus",
    "Deadlock",
    "Device",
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
    "Kernel",
    "KernelLaunch",
    "KernelTaskParams",
    "KernelType",
    "Launch",
    "Memory",
    "Model",
    "ModelState",
    "ModelTask",
    "Notify",
    "NotifyRecord",
    "NotifyWait",
    "Stream",
    "StreamAttr",
    "StreamKind",
    "Task",
    "TaskGroup",
    "TaskParams",
    "TaskType",
    "ValueWait",
    "ValueWaitTaskParams",
    "ValueWrite",
    "ValueWriteTaskParams",
    "WaitFlag",
    "pack_args",
    "run_body",
]
