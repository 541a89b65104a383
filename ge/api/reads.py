"""A record of what the callbacks read from their node, so that the search can vary it."""

import enum
from collections.abc import Callable
from typing import NamedTuple

from gentask.ge.api.lookups import Lookups


class Aspect(enum.IntEnum):
    """A part of a node, or of the machine that compiles it."""

    FAMILY = enum.auto()  # of the SoC
    SOC = enum.auto()
    MODE = enum.auto()
    ATTR = enum.auto()
    ENV = enum.auto()
    INPUT_COUNT = enum.auto()
    OUTPUT_COUNT = enum.auto()
    SHAPE = enum.auto()
    DTYPE = enum.auto()
    FORMAT = enum.auto()
    CONST = enum.auto()
    WORKSPACES = enum.auto()
    STREAM = enum.auto()
    REQUESTS = enum.auto()  # the ids that GE gave to the requested streams and resources
    NAME = enum.auto()
    ID = enum.auto()
    TASKS = enum.auto()  # the incoming tasks


class Read(NamedTuple):
    """One value that was read. `name` is the name of an attribute, a variable or a port."""

    aspect: Aspect
    name: str = ""
    instance: int = 0  # which tensor of a dynamic port


class Reads:
    """The values that were read, in order. `listener` is called at each read."""

    def __init__(self) -> None:
        self.seen: dict[Read, None] = {}
        self.listener: Callable[[Read], None] | None = None
        self.lookups = Lookups()

    def note(self, aspect: Aspect, name: str = "", instance: int = 0) -> None:
        read = Read(aspect, name, instance)
        self.seen[read] = None
        if self.listener:
            self.listener(read)

    def names(self, aspect: Aspect) -> set[str]:
        return {read.name for read in self.seen if read.aspect is aspect}
