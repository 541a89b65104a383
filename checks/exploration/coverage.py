"""The lines of the user's callbacks that no variant ran."""

from collections.abc import Iterable
from types import CodeType

import attrs

from gentask.ge.errors import Location

_Line = tuple[str, int]


@attrs.frozen
class Coverage:
    """The lines of each function that ran at all. One that never did shows as its caller's line."""

    lines: frozenset[_Line] = frozenset()
    reached: frozenset[_Line] = frozenset()

    @classmethod
    def of(cls, offsets: Iterable[tuple[CodeType, set[int]]]) -> "Coverage":
        merged: dict[int, tuple[CodeType, set[int]]] = {}
        for code, ran in offsets:
            merged.setdefault(id(code), (code, set()))[1].update(ran)
        lines, reached = set(), set()
        for code, ran in merged.values():
            for start, stop, number in code.co_lines():
                if number and number != code.co_firstlineno:
                    lines.add((code.co_filename, number))
                    if not ran.isdisjoint(range(start, stop)):
                        reached.add((code.co_filename, number))
        return cls(frozenset(lines), frozenset(reached))


def unreached_lines(coverages: Iterable[Coverage]) -> list[Location]:
    """Operators share helpers, so a line counts as reached if any of them reached it."""
    lines: set[_Line] = set()
    reached: set[_Line] = set()
    for coverage in coverages:
        lines |= coverage.lines
        reached |= coverage.reached
    return [Location(file, number) for file, number in sorted(lines - reached)]
