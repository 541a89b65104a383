"""Working out what the comparisons of C++ depend on, by changing one variable at a time."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple

import attrs

from gentask import ge
from gentask.checks.exploration.replacements import is_number
from gentask.checks.exploration.runs import Run, Runner
from gentask.checks.exploration.traces import (
    CONSTANT,
    Influence,
    Mark,
    Relation,
    Role,
    Source,
    Trace,
    TracedComparison,
    Watcher,
    influences,
)
from gentask.checks.exploration.variables import Choices, Key, Variable
from gentask.ge.api import Aspect, Read
from gentask.ge.definition import BLOCK_DIM_ATTR

# C++ gets the incoming tasks as bytes, with their block dim and stream.
_TASKS = Read(Aspect.TASKS)
_ALWAYS_SENT = Read(Aspect.ATTR, BLOCK_DIM_ATTR), Read(Aspect.STREAM), _TASKS
_NO_SOURCES = CONSTANT, CONSTANT


class _Order(NamedTuple):
    """The site of a "less than" question, which is added to each comparison of numbers."""

    site: Hashable
    is_reversed: bool


class Inference:
    """Wraps a `Watcher` that gives no sources, and adds the sources that it has learnt so far."""

    def __init__(self, watch: Watcher) -> None:
        self._watch = watch
        self._sources: dict[Hashable, tuple[Source, Source]] = {}
        self._studied: set[Hashable] = set()
        self._repeated: set[Hashable] = set()  # the sites that a run has visited more than once
        self._numeric: set[Hashable] = set()  # the sites that compared more than 0 and 1

    def __call__(self, case: ge.Case) -> Trace:
        trace = self._watch(case)
        numbers = (side for each in trace.comparisons for side in (each.left, each.right))
        # Compiled code does not show its divisors, but it often compares with numbers close to
        # them.
        hints = sorted({n for n in numbers if isinstance(n, int) and 1 < n <= 64})[-4:]
        for site, visits in _by_site(trace).items():
            if len(visits) > 1:
                self._repeated.add(site)
            if any(each.left not in (0, 1) or each.right not in (0, 1) for each in visits):
                self._numeric.add(site)
        comparisons = [each for comparison in trace.comparisons for each in _three_ways(comparison)]
        reads = [*trace.reads, *_ALWAYS_SENT]
        return self._add_sources(
            attrs.evolve(
                trace,
                comparisons=comparisons,
                reads=reads,
                hints=trace.hints or hints,
                steps=len(comparisons),
            )
        )

    def with_sources(self, runner: Runner, run: Run, start: Run | None) -> Run:
        """The run with the sources of its comparisons. For a new site, this takes more runs."""
        sites = {comparison.site for comparison in run.trace.comparisons}
        # The tasks depend on many variables, so they count only for one that has no read of its
        # own. They come last among the reads.
        reads: dict[Key, list[Read]] = {}
        for read in run.trace.reads:
            for variable in runner.variables([read]):
                if read != _TASKS or variable.key not in reads:
                    reads.setdefault(variable.key, []).append(read)
        changed = []
        for variable in runner.variables(run.trace.reads):
            if start and variable.value_in(run.choices) != variable.value_in(start.choices):
                changed += reads[variable.key]
            for value in () if sites <= self._studied else _test_values(variable, run.choices):
                if other := runner.attempt(variable.set_in(run.choices, value)):
                    self._learn(run.trace, other.trace, reads[variable.key])
        if start and changed:
            self._learn(start.trace, run.trace, changed)
        self._studied |= sites
        runner.forget()
        return Run(run.choices, run.case, self._add_sources(run.trace))

    def _add_sources(self, trace: Trace) -> Trace:
        known = [
            each
            if (found := self._sources_of(each.site)) == each.sources
            else attrs.evolve(each, sources=found)
            for each in trace.comparisons
        ]
        return attrs.evolve(trace, comparisons=known)

    def _sources_of(self, site: Hashable) -> tuple[Source, Source]:
        """The sources of a site's two sides. They are empty if the site is not worth a goal."""
        if (sources := self._sources.get(site)) is None:
            return _NO_SOURCES
        if isinstance(site, _Order):
            site = site.site
            if site not in self._numeric:  # a flag or a count of keys, which has no third answer
                return _NO_SOURCES
        # A loop over the incoming words sees all of them anyway, when the compile choices are
        # combined.
        if site in self._repeated and is_of_tasks_alone(sources[0] | sources[1]):
            return _NO_SOURCES
        return sources

    def _learn(self, one: Trace, other: Trace, reads: Iterable[Read]) -> None:
        """The two runs differ only in `reads`, so those reads affect every side that differs."""
        cause: Source = frozenset({Mark.COMPUTED, *(Influence(read, Role.DATA) for read in reads)})
        later = _by_site(other)
        for site, comparisons in _by_site(one).items():
            left, right = self._sources.get(site, _NO_SOURCES)
            for before, after in zip(comparisons, later.get(site, ()), strict=False):
                left |= cause if before.left != after.left else CONSTANT
                right |= cause if before.right != after.right else CONSTANT
            if left or right:
                self._sources[site] = left, right


def is_of_tasks_alone(source: Source) -> bool:
    """Whether it depends only on the incoming tasks, and on the SoC family that shapes them."""
    return {read for read, _ in influences(source)} - {Read(Aspect.FAMILY)} == {_TASKS}


def _test_values(variable: Variable, choices: Choices) -> list[Any]:
    values = (*(variable.probes or variable.options[:3])[:4], *variable.starts[-3:])
    return [value for value in values if value != variable.value_in(choices)]


def _three_ways(comparison: TracedComparison) -> Iterator[TracedComparison]:
    """Add "less" and "greater" to a comparison of numbers. The hook does not say which is asked."""
    site, left, right = comparison.site, comparison.left, comparison.right
    yield comparison
    if comparison.relation is Relation.EQUAL and is_number(left) and is_number(right):
        yield TracedComparison(_Order(site, False), Relation.LESS, left, right, left < right)
        yield TracedComparison(_Order(site, True), Relation.LESS, right, left, right < left)


def _by_site(trace: Trace) -> dict[Hashable, list[TracedComparison]]:
    found = defaultdict(list)
    for comparison in trace.comparisons:
        found[comparison.site].append(comparison)
    return found
