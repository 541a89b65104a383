"""`aclmdlRITaskParams` as ctypes, with the header's own member names."""

import ctypes
import enum
from ctypes import Structure, c_size_t, c_uint8, c_uint32, c_uint64, c_void_p

from gentask.kernels.runtime.chip import Chip
from gentask.kernels.runtime.events import EventRecord, EventReset, EventWait
from gentask.kernels.runtime.kernel import KernelType
from gentask.kernels.runtime.kernel_launch import KernelLaunch
from gentask.kernels.runtime.tasks import Task
from gentask.kernels.runtime.values import ValueWait, ValueWrite
from gentask.kernels.scheduling import AclError

BLOCK_BYTES = 1 << 20  # the limit of args, and of opInfo


class TaskType(enum.IntEnum):
    """`aclmdlRITaskType`."""

    DEFAULT = 0  # any task that has no parameters to show
    KERNEL = 1
    EVENT_RECORD = 2
    EVENT_WAIT = 3
    EVENT_RESET = 4
    VALUE_WRITE = 5
    VALUE_WAIT = 6


_TYPES = {
    KernelLaunch: TaskType.KERNEL,
    EventRecord: TaskType.EVENT_RECORD,
    EventWait: TaskType.EVENT_WAIT,
    EventReset: TaskType.EVENT_RESET,
    ValueWrite: TaskType.VALUE_WRITE,
    ValueWait: TaskType.VALUE_WAIT,
}


def task_type(task: Task) -> TaskType:
    if isinstance(task, KernelLaunch) and task.function.kernel.type is KernelType.AICPU:
        return TaskType.DEFAULT
    return _TYPES.get(type(task), TaskType.DEFAULT)


class KernelTaskParams(Structure):
    """`aclmdlRIKernelTaskParams`."""

    _fields_ = (
        ("funcHandle", c_void_p),
        ("cfg", c_void_p),
        ("args", c_void_p),
        ("isHostArgs", c_uint32),
        ("argsSize", c_size_t),
        ("numBlocks", c_uint32),
        ("rsv", c_uint32 * 10),
    )


class EventRecordTaskParams(Structure):
    """`aclmdlRIEventRecordTaskParams`."""

    _fields_ = (("event", c_void_p), ("eventFlag", c_uint32), ("recordFlag", c_uint32))


class EventWaitTaskParams(Structure):
    """`aclmdlRIEventWaitTaskParams`."""

    _fields_ = (("event", c_void_p), ("eventFlag", c_uint32), ("waitFlag", c_uint32))


class EventResetTaskParams(Structure):
    """`aclmdlRIEventResetTaskParams`."""

    _fields_ = (("event", c_void_p), ("eventFlag", c_uint32), ("resetFlag", c_uint32))


class ValueWriteTaskParams(Structure):
    """`aclmdlRIValueWriteTaskParams`."""

    _fields_ = (("devAddr", c_void_p), ("value", c_uint64))


class ValueWaitTaskParams(Structure):
    """`aclmdlRIValueWaitTaskParams`."""

    _fields_ = (("devAddr", c_void_p), ("value", c_uint64), ("flag", c_uint32))


class _ByType(ctypes.Union):
    _fields_ = (
        ("rsv2", c_uint8 * 128),
        ("kernelTaskParams", KernelTaskParams),
        ("eventRecordTaskParams", EventRecordTaskParams),
        ("eventWaitTaskParams", EventWaitTaskParams),
        ("eventResetTaskParams", EventResetTaskParams),
        ("valueWriteTaskParams", ValueWriteTaskParams),
        ("valueWaitTaskParams", ValueWaitTaskParams),
    )


class TaskParams(Structure):
    """`aclmdlRITaskParams`. `type` says which member of the union counts.

    `opInfoPtr` is a host address; so is a kernel's `args` if `isHostArgs` is set. A query fills
    `taskGrp` with the `handle` of the kernel's `TaskGroup`, if it is in one.
    """

    _anonymous_ = ("by_type",)
    _fields_ = (
        ("type", c_uint32),
        ("rsv0", c_uint32 * 3),
        ("taskGrp", c_void_p),
        ("opInfoPtr", c_void_p),
        ("opInfoSize", c_size_t),
        ("rsv1", c_uint8 * 32),
        ("by_type", _ByType),
    )


def params_of(task: Task, args_address: int, group_handle: int | None) -> TaskParams:
    """What a query gives for `task`. A kernel's args are on the device, at `args_address`."""
    params = TaskParams(type=task_type(task), taskGrp=group_handle)
    match task:
        case KernelLaunch():
            params.kernelTaskParams = KernelTaskParams(
                funcHandle=task.function.handle,
                args=args_address,
                argsSize=len(task.args),
                numBlocks=task.num_blocks,
            )
            if task.op_info:
                copy = ctypes.create_string_buffer(task.op_info, len(task.op_info))
                params.op_info = copy  # so that it lives as long as the pointer
                params.opInfoPtr, params.opInfoSize = ctypes.addressof(copy), len(copy)
        case EventRecord(event):
            params.eventRecordTaskParams = EventRecordTaskParams(
                event.handle, event.flag, task.external
            )
        case EventWait(event):
            params.eventWaitTaskParams = EventWaitTaskParams(
                event.handle, event.flag, task.external
            )
        case EventReset(event):
            params.eventResetTaskParams = EventResetTaskParams(event.handle, event.flag)
        case ValueWrite(address, value):
            params.valueWriteTaskParams = ValueWriteTaskParams(address, value)
        case ValueWait(address, value, flag):
            params.valueWaitTaskParams = ValueWaitTaskParams(address, value, flag)
    return params


def task_from(params: TaskParams, old: Task, chip: Chip) -> Task:
    """The task that `params` puts in the place of `old`. Members that a query fills are ignored."""
    if params.type == TaskType.KERNEL:
        if task_type(old) is not TaskType.KERNEL:
            raise AclError("only a kernel task can be given kernel parameters")
        return _kernel_launch(params, chip)
    if params.type not in (TaskType.VALUE_WRITE, TaskType.VALUE_WAIT):
        raise AclError(f"the type is {params.type}; only kernel and value parameters can be set")
    if params.opInfoPtr or params.opInfoSize:
        raise AclError("a value task has no opInfo")
    if params.type == TaskType.VALUE_WRITE:
        write = params.valueWriteTaskParams
        return ValueWrite(write.devAddr or 0, write.value)
    wait = params.valueWaitTaskParams
    return ValueWait(wait.devAddr or 0, wait.value, wait.flag)


def _kernel_launch(params: TaskParams, chip: Chip) -> KernelLaunch:
    kernel = params.kernelTaskParams
    if not (kernel.funcHandle and kernel.args and kernel.argsSize):
        raise AclError("a kernel needs funcHandle, args and argsSize")
    if bool(params.opInfoPtr) != bool(params.opInfoSize):
        raise AclError("give both opInfoPtr and opInfoSize, or neither")
    if max(kernel.argsSize, params.opInfoSize) > BLOCK_BYTES:
        raise AclError(f"argsSize or opInfoSize is over the limit of {BLOCK_BYTES} bytes")
    if kernel.isHostArgs:
        args = _host_bytes(kernel.args, kernel.argsSize, "args", chip)
    else:
        args = bytes(chip.memory.span(kernel.args, kernel.argsSize))
    op_info = params.opInfoPtr and _host_bytes(params.opInfoPtr, params.opInfoSize, "opInfo", chip)
    function = chip.functions.live(kernel.funcHandle)
    return KernelLaunch(function, args, kernel.numBlocks, op_info=op_info or b"")


def _host_bytes(address: int, size: int, what: str, chip: Chip) -> bytes:
    if chip.memory.covers(address):  # reading it as host memory would crash Python
        raise AclError(f"{what} is a device address, where a host address belongs")
    return ctypes.string_at(address, size)
