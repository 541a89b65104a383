"""All that the search sees of one run, whether the callbacks are Python or C++."""

import enum
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import attrs

from gentask import ge
from gentask.ge.api import Read
from gentask.ge.errors import Location


class Relation(enum.Enum):
    """What a comparison asks about its two sides."""

    EQUAL = enum.auto()
    LESS = enum.auto()
    LESS_OR_EQUAL = enum.auto()
    IN = enum.auto()  # the left is a member, or a substring, of the right
    STARTS_WITH = enum.auto()
    ENDS_WITH = enum.auto()
    TRUE = enum.auto()  # the left counts as true; there is no right
    SAME = enum.auto()  # Python's `is`


class Opaque(enum.Enum):
    """Stands in a comparison for a value that is no number, text or collection."""

    OBJECT = enum.auto()
    ANYTHING = enum.auto()  # a wildcard in a pattern


def holds_opaque(value: object, kind: Opaque) -> bool:
    """Whether `kind` is the value itself, or is anywhere inside it."""
    if isinstance(value, tuple):
        return any(holds_opaque(member, kind) for member in value)
    return value is kind


class Role(enum.IntEnum):
    """How a value that was read acts on another."""

    DATA = enum.auto()
    LENGTH = enum.auto()  # only through its length
    DECISION = enum.auto()  # only through a branch that it decided


class Influence(NamedTuple):
    read: Read
    role: Role


class Mark(enum.IntEnum):
    """What was done to a value on its way. The later the mark, the less the search can prove."""

    COMPUTED = enum.auto()  # arithmetic
    TEXTUAL = enum.auto()  # operations on strings
    ROUGH = enum.auto()  # anything else, such as a hash
    OUTSIDE = enum.auto()  # it is not from the node at all: a file, the clock, the shell


# Where a value came from. It is empty for a constant.
Source = frozenset[Influence | Mark]
CONSTANT: Source = frozenset()


def influences(source: Source) -> list[Influence]:
    return sorted(origin for origin in source if isinstance(origin, Influence))


class Weight(enum.Enum):
    """What it means if no node takes an arm."""

    NONE = enum.auto()  # the arm only fails or only logs
    LIGHT = enum.auto()  # it has no code of its own, like an entry of a table
    FULL = enum.auto()


@attrs.frozen(eq=False)
class Arm:
    """Where the code goes after a comparison. Several comparisons may lead to one arm."""

    weight: Weight


@attrs.frozen(eq=False)
class Site:
    """A place in Python source that compares. The site of a comparison in C++ is any value."""

    location: Location
    text: str
    if_holds: Arm
    if_not: Arm
    is_negated: bool = False  # the text asks the opposite of the relation, as `!=` does
    is_branch: bool = True  # else its outcome is only a value
    outcomes: tuple[str, str] = ("", "")  # what a node does for which the text is false, and true

    def arm(self, holds: bool) -> Arm:
        return self.if_holds if holds else self.if_not


@attrs.frozen
class Comparison:
    """One comparison, as it ran. `site` is equal each time that the same code makes it.

    A watcher that cannot follow values gives no `sources`, and the search works them out.
    """

    site: Hashable
    relation: Relation
    left: object
    right: object
    holds: bool
    sources: tuple[Source, Source] | None = None

    @property
    def source(self) -> Source:
        return self.sources[0] | self.sources[1] if self.sources else CONSTANT


@attrs.frozen
class Trace:
    """A run's result, what it read, the branches that it took, and its comparisons in order."""

    result: ge.Result
    reads: Sequence[Read]
    branches: frozenset[Hashable]
    comparisons: Sequence[Comparison]
    hints: Sequence[int | str] = ()  # divisors, separators and the like that values met
    steps: int = 0  # a measure of its length
    blame: Source | None = None  # what a failure turned on; by default, all that was read
    was_raised: bool = False  # the failure comes from a `raise` statement of the user's


class UnfinishedError(Exception):
    """The failure of a run that was stopped because it took too long."""


Watcher = Callable[[ge.Case], Trace]
