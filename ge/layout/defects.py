"""What makes a task invalid."""

import enum

import attrs


class DefectKind(enum.Enum):
    """A kind of defect. The rule of the same name reports it."""

    FORMAT_SYNTAX = enum.auto()
    LOAD_FAILS = enum.auto()
    STREAM_ID = enum.auto()
    GROUP_NAME = enum.auto()
    FUSION_SHAPE = enum.auto()
    DESCRIPTOR = enum.auto()
    TILING_OFFSET = enum.auto()
    DYNAMIC_GRAPH = enum.auto()


@attrs.frozen
class Defect:
    """A reason why GE refuses to load a task, or why it fails on the device."""

    kind: DefectKind
    reason: str
    shows_on_device: bool = False  # GE loads the task without complaint
