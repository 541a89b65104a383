"""Combining the values that the search found with each other, and with the compiler's choices.

A variant must not change when an unrelated branch is added, or its snapshot would be lost. So the
rows that are kept depend only on the operator's ports. Other rows are only probed.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

from gentask import ge
from gentask.checks.exploration.corpus import Corpus
from gentask.checks.exploration.pairs import covering_rows
from gentask.checks.exploration.runs import Run
from gentask.checks.exploration.variables import (
    HIDDEN,
    SOC,
    STREAM,
    TILING,
    WORKSPACE_BYTES,
    WORKSPACES,
    Choices,
    ExtraAspect,
    Key,
    compile_variables,
)
from gentask.ge.api import Aspect

# What most real nodes are: a mixed kernel that was compiled for its shapes, with placeholders.
USUAL_NODE: Choices = {HIDDEN: True, TILING: False}

_LEVELS = {
    WORKSPACES: (WORKSPACE_BYTES, ()),
    STREAM: (2,),  # a task whose stream was never set is on stream 0
}
_TENSOR_COUNTS = (0, 2)
_MOST_PAIRED = 6  # values of one variable
_MODE = Key(Aspect.MODE)

Levels = Mapping[Key, Sequence[Any]]  # for each key, its values besides the default


class Combiner:
    """Adds those combinations to a corpus. `families` has the choices for each declared SoC."""

    def __init__(self, corpus: Corpus, families: Sequence[Choices]) -> None:
        self._runner = corpus.runner
        self._corpus = corpus
        self._families = families
        self._levels = _compile_levels(corpus.runner.op)
        self._varied: set[Run] = set()
        self._paths: set[Hashable] = set()

    def combine_compile_choices(self) -> None:
        """Keep the usual build and every pair of compile choices, on each SoC's plainest node."""
        self._paths |= {(run.case.node.product, run.path) for run in self._plainest()}
        plainest = [run.choices for run in self._plainest()]
        for choices in plainest or self._families:
            self._keep({**USUAL_NODE, **choices})
        for row in _each_pair({SOC: plainest[1:], **self._levels}) if plainest else ():
            rest = {key: value for key, value in row.items() if key != SOC}
            self._keep({**rest, **row.get(SOC, plainest[0])})

    def combine_accepted_values(self) -> None:
        """Try every pair of accepted values. Keep only the nodes that show something new."""
        levels = {
            key: values[:_MOST_PAIRED]
            for key, values in self._corpus.accepted.items()
            if key not in (SOC, _MODE, *self._levels)
            and key.kind not in (ExtraAspect.GIVEN, ExtraAspect.SPLIT)
        }
        by_path = {run.path: run for run in reversed(self._plainest())}
        for run in by_path.values() if len(levels) > 1 else ():
            for row in _each_pair(levels):
                self._corpus.probe({**run.choices, **row})

    def vary_solutions(self) -> bool:
        """Run each path of the callbacks on every SoC, and with every choice of the compiler.

        Returns whether there was any new solution to vary.
        """
        waiting = [run for run in self._corpus.solutions if run not in self._varied]
        self._varied.update(waiting)
        for solution in waiting:
            for family in [{}] if SOC in solution.choices else self._families:
                run = self._runner.attempt({**solution.choices, **family})
                if run is None or not run.succeeds:
                    self._corpus.probe({**solution.choices, **family})
                elif (path := (run.case.node.product, run.path)) not in self._paths:
                    self._paths.add(path)
                    for row in ({}, *_each_level(self._levels)):
                        self._keep({**row, **run.choices})
        return bool(waiting)

    def _plainest(self) -> list[Run]:
        """For each SoC family, the first kept run that succeeds in a static graph."""
        found: dict[object, Run] = {}
        for run in self._corpus.kept:
            if run.succeeds and not run.case.node.is_dynamic:
                found.setdefault(run.case.node.product, run)
        return list(found.values())

    def _keep(self, choices: Choices) -> None:
        if run := self._runner.attempt_ordinary(choices):
            self._corpus.keep(run)


def _compile_levels(op: ge.Operator) -> Levels:
    return {
        variable.key: variable.options[1:] or _LEVELS.get(variable.key, _TENSOR_COUNTS)
        for variable in compile_variables(op)
    }


def _each_level(levels: Levels) -> Iterator[Choices]:
    """A few rows that together have every value. Neighbouring keys change in different rows."""
    count = max(3, *map(len, levels.values()))
    for row in range(count):
        picks = (
            (key, (row + shift) % count, values)
            for shift, (key, values) in enumerate(levels.items())
        )
        yield {key: values[pick] for key, pick, values in picks if pick < len(values)}


def _each_pair(levels: Levels) -> Iterator[Choices]:
    """Rows in which every two values of different keys meet, the defaults included."""
    for row in covering_rows([1 + len(values) for values in levels.values()]):
        picks = zip(levels.items(), row, strict=True)
        yield {key: values[pick - 1] for (key, values), pick in picks if pick}
