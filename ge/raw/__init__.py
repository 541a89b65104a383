"""GE exactly as it behaves, with its statuses and its silent losses.

The stand-in headers forward their calls here, so that C++ is tested against GE's real behaviour.
The public API is built on this layer, and raises where GE would lose something.
"""

from gentask.ge.raw.args import (
    NUMBERED_KINDS,
    Arg,
    ArgDescType,
    HiddenInputSubType,
    deserialize,
    serialize,
)
from gentask.ge.raw.schema import field_number, message_classes, task_def_class
from gentask.ge.raw.tasks import UINT32_MAX, KernelType, RawTask, TaskType

__all__ = [
    "NUMBERED_KINDS",
    "UINT32_MAX",
    "Arg",
    "ArgDescType",
    "HiddenInputSubType",
    "KernelType",
    "RawTask",
    "TaskType",
    "deserialize",
    "field_number",
    "message_classes",
    "serialize",
    "task_def_class",
]
