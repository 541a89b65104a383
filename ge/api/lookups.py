"""A record of how the callbacks asked for attributes and tensors, which some rules check."""

import enum
from typing import NamedTuple

from gentask.ge.errors import Location
from gentask.ge.user_code import calling_lines

Calls = tuple[Location, ...]  # the user's lines that lead to a lookup, innermost first


class Scalar(enum.Enum):
    """A class of C types."""

    INTEGER = enum.auto()  # signed or not, enumerations included
    FLOAT = enum.auto()
    BOOL = enum.auto()
    CHAR = enum.auto()
    OTHER = enum.auto()  # void, a class, or the items of a list that has no item type


class CType(NamedTuple):
    """The C++ type that an attribute is read as: a scalar of `size` bytes, in `depth` lists."""

    scalar: Scalar
    size: int = 0
    depth: int = 0


class AttrLookup(NamedTuple):
    """One way in which a callback asked for an attribute."""

    name: str
    type: str | CType  # a getter's kind of attribute, or what a C++ pointer points to
    is_late: bool  # it was made in GenerateTask


class TensorLookup(NamedTuple):
    """A request for a tensor, by its position among the inputs or outputs that are present."""

    is_output: bool
    position: int
    calls: Calls
    was_told: bool  # GE had just given this index: a port's start, or 0 after a count


class Lookups:
    """The lookups of one run."""

    def __init__(self) -> None:
        self.attrs: dict[AttrLookup, Calls] = {}
        self.tensors: dict[TensorLookup, None] = {}
        self.is_late = False
        self.cpp_calls: Calls = ()  # a C++ callback has no Python frames, so it reports its lines

    def note_attr(self, name: str, type: str | CType) -> None:
        lookup = AttrLookup(name, type, self.is_late)
        if lookup not in self.attrs:
            self.attrs[lookup] = self._calls()

    def note_tensor(self, is_output: bool, position: int, was_told: bool) -> None:
        self.tensors[TensorLookup(is_output, position, self._calls(), was_told)] = None

    def _calls(self) -> Calls:
        return self.cpp_calls or tuple(calling_lines())
