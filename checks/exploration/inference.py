"""Working out what the comparisons of C++ turn on, by changing one variable at a time."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

import attrs

from gentask import ge
from gentask.checks.exploration.traces import (
    CONSTANT,
    Comparison,
    Influence,
    Mark,
    Relation,
    Role,
    Source,
    Trace,
    Watcher,
)
from gentask.checks.exploration.wishes import is_number
from gentask.ge.api import Aspect, Read
from gentask.ge.definition import BLOCK_DIM_ATTR


class Inference:
    """A `Watcher` round one that gives no sources. It adds those that it has learnt so far."""

    def __init__(self, watch: Watcher) -> None:
        self._watch = watch
        self._sources: dict[Hashable, tuple[Source, Source]] = defaultdict(
            lambda: (CONSTANT, CONSTANT)
        )

    def __call__(self, case: ge.Case) -> Trace:
        trace = self._watch(case)
        numbers = (side for each in trace.comparisons for side in (each.left, each.right))
        # Compiled code does not show its divisors, but it compares with numbers near them.
        hints = (
            trace.hints or sorted({n for n in numbers if isinstance(n, int) and 1 < n <= 64})[-4:]
        )
        comparisons = [each for comparison in trace.comparisons for each in _three_ways(comparison)]
        reads = [*trace.reads, *_ALWAYS_SENT]
        return self.described(
            attrs.evolve(trace, comparisons=comparisons, reads=reads, hints=hints)
        )

    def described(self, trace: Trace) -> Trace:
        known = [attrs.evolve(each, sources=self._sources[each.site]) for each in trace.comparisons]
        return attrs.evolve(trace, comparisons=known)

    def learn(self, one: Trace, other: Trace, reads: Iterable[Read]) -> None:
        """The two runs differ in `reads` alone, so these act on every side that differs."""
        cause: Source = frozenset({Mark.COMPUTED, *(Influence(read, Role.DATA) for read in reads)})
        later = _by_site(other)
        for site, comparisons in _by_site(one).items():
            left, right = self._sources[site]
            for before, after in zip(comparisons, later.get(site, ()), strict=False):
                left |= cause if before.left != after.left else CONSTANT
                right |= cause if before.right != after.right else CONSTANT
            self._sources[site] = left, right


# C++ gets the incoming tasks as bytes, with their block dim and stream.
_ALWAYS_SENT = Read(Aspect.TASKS), Read(Aspect.ATTR, BLOCK_DIM_ATTR), Read(Aspect.STREAM)


def _three_ways(comparison: Comparison) -> Iterator[Comparison]:
    """The compiler does not say what a comparison of numbers asks, so each answer is a goal."""
    site, left, right = comparison.site, comparison.left, comparison.right
    yield comparison
    if comparison.relation is Relation.EQUAL and is_number(left) and is_number(right):
        yield Comparison((site, "<"), Relation.LESS, left, right, left < right)
        yield Comparison((site, ">"), Relation.LESS, right, left, right < left)


def _by_site(trace: Trace) -> dict[Hashable, list[Comparison]]:
    found = defaultdict(list)
    for comparison in trace.comparisons:
        found[comparison.site].append(comparison)
    return found
