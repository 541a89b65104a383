"""All that the search sees of one run, whether the callbacks are Python or C++."""

import enum
from collections.abc import Callable, Hashable, Sequence

import attrs

from gentask import ge
from gentask.ge.api import Read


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


@attrs.frozen
class Comparison:
    """One comparison, as it ran. `site` is equal each time that the same code makes it."""

    site: Hashable
    relation: Relation
    left: object
    right: object
    holds: bool


@attrs.frozen
class Trace:
    """A run's result, what it read, the branches that it took, and its comparisons in order."""

    result: ge.Result
    reads: Sequence[Read]
    branches: frozenset[Hashable]
    comparisons: Sequence[Comparison]


Watcher = Callable[[ge.Case], Trace]
