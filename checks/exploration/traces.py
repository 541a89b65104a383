"""What the search sees of one run, whether the callbacks are Python or C++."""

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
    IN = enum.auto()  # the left side is a member, or a substring, of the right side
    STARTS_WITH = enum.auto()
    ENDS_WITH = enum.auto()
    TRUE = enum.auto()  # the left side counts as true; there is no right side
    SAME = enum.auto()  # Python's `is`


class Opaque(enum.Enum):
    """Stands in a comparison for a value that the search cannot look into."""

    OBJECT = enum.auto()  # no number, text or collection; or a huge integer
    ANYTHING = enum.auto()  # a wildcard in a pattern


def holds_opaque(value: object, kind: Opaque) -> bool:
    """Whether `kind` is the value itself, or is anywhere inside it."""
    if isinstance(value, tuple):
        return any(holds_opaque(member, kind) for member in value)
    return value is kind


class Role(enum.IntEnum):
    """How a value that was read from the node affects a computed value."""

    DATA = enum.auto()  # its content is used
    LENGTH = enum.auto()  # only through its length
    DECISION = enum.auto()  # only through a branch that it decided


class Influence(NamedTuple):
    """A read of the node that affects a value."""

    read: Read
    role: Role


class Mark(enum.IntEnum):
    """The kind of operation that a value went through. With a later mark, less can be proved."""

    COMPUTED = enum.auto()  # arithmetic
    TEXTUAL = enum.auto()  # operations on strings
    IRREGULAR = enum.auto()  # anything else, such as a hash
    OUTSIDE = enum.auto()  # it comes from outside the node: a file, the clock, the shell


# The reads and the operations that a value came from. It is empty for a constant.
Source = frozenset[Influence | Mark]
CONSTANT: Source = frozenset()


def influences(source: Source) -> list[Influence]:
    """The reads in a source, in a fixed order."""
    return sorted(origin for origin in source if isinstance(origin, Influence))


class Importance(enum.Enum):
    """How much it matters if no node takes an arm. Only a missed `HIGH` arm is reported."""

    NONE = enum.auto()  # the arm only fails or only logs
    LOW = enum.auto()  # it has no code of its own, like an entry of a table
    HIGH = enum.auto()


@attrs.frozen(eq=False)
class Arm:
    """Where the code goes after a comparison. Several comparisons may lead to one arm."""

    importance: Importance


@attrs.frozen(eq=False)
class Site:
    """A place in Python source that compares. For C++, any hashable value serves as a site."""

    location: Location
    text: str
    if_holds: Arm
    if_not: Arm
    is_negated: bool = False  # the text asks the opposite of the relation, as `!=` does
    is_branch: bool = True  # false if the answer is only used as a value
    # For messages: what a node does if the text is false, and what it does if the text is true.
    outcomes: tuple[str, str] = ("", "")

    def arm(self, holds: bool) -> Arm:
        return self.if_holds if holds else self.if_not


@attrs.frozen
class TracedComparison:
    """One comparison as it ran. `site` is the same each time that the same code makes it.

    `sources` has the source of each side. A watcher that cannot follow values leaves it out, and
    the search works it out.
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
    comparisons: Sequence[TracedComparison]
    hints: Sequence[int | str] = ()  # constants used with values, such as divisors and separators
    steps: int = 0  # how long the run was
    blame: Source | None = None  # what the failure depends on; None means all that was read
    was_raised: bool = False  # the failure comes from a `raise` in the user's code


class UnfinishedError(Exception):
    """The failure of a run that was stopped because it took too long."""


Watcher = Callable[[ge.Case], Trace]
