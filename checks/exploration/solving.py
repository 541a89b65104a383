"""The strategies for meeting one goal, tried in order from the cheapest to the most random."""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from gentask.checks.exploration.climbing import Climb, Effort, OutOfRuns, Pin, pins_of
from gentask.checks.exploration.edits import Edit, NumberPart, aimed_edits, is_length, number_parts
from gentask.checks.exploration.replacements import Number, Replacement, is_number, replacements
from gentask.checks.exploration.runs import Goal, Run
from gentask.checks.exploration.traces import (
    Mark,
    Relation,
    Role,
    Source,
    TracedComparison,
    influences,
)
from gentask.checks.exploration.variables import COUNTS, Key, Variable
from gentask.ge.api import Aspect, Read

_MOST_COMBINATIONS = 512
_FEW_COMBINATIONS = 64
_WINDOW = 32  # numbers that are tried in a row, unless a divisor asks for more
_WIDEST_WINDOW = 256
# Random changes go on to one of these two limits, even if the goal seems impossible.
_FEW_JUMPS = 12
_FEW_RUNS = 150
_MOST_JUMPS = 2000
_PRESENCE_ASPECTS = (*COUNTS, Aspect.ATTR, Aspect.ENV, Aspect.FAMILY, Aspect.SOC)
_MANY_TENSORS = (10, 16, 128, 1024)  # tensor counts, for a callback that reads a high index


class Solver:
    """Looks for a run that meets `goal`. `source` is all that its question was seen to depend on.

    `known` has, for each variable, the values that led into some branch. `seems_impossible` says
    when enough has been tried.
    """

    def __init__(
        self,
        effort: Effort,
        goal: Goal,
        source: Source,
        known: Mapping[Key, Sequence[Any]],
        seems_impossible: Callable[[], bool],
    ) -> None:
        self._effort = effort
        self._goal = goal
        self._source = source
        self._known = known
        self._seems_impossible = seems_impossible
        self._random = random.Random(0)

    def solve(self, start: Run, is_thorough: bool) -> Run | None:
        """A run that meets the goal, or None. Only `is_thorough` allows the slow strategies."""
        climb = Climb(self._effort, self._goal, start, self._source)
        comparison = start.answers(self._goal.question)[-1]
        stages: list[Callable[[Climb], object]]
        if asks_presence(comparison):
            stages = [self._try_presence]
        else:
            stages = [Climb.descend, self._combine, self._restart, self._try_unknown_dimensions]
            if is_thorough:
                stages += [self._sweep, self._jump]
        try:
            for stage in stages:
                if not climb.is_done:
                    stage(climb)
        except OutOfRuns:
            self._effort.is_complete = False
        return climb.best if climb.is_done else None

    def _try_presence(self, climb: Climb) -> None:
        """Make the value present or absent. The compile choices are left to combining.py."""
        start = climb.best
        reads = (read for read, _ in influences(self._source) if read.aspect in _PRESENCE_ASPECTS)
        for variable in self._effort.runner.variables(reads):
            is_list = variable.key.kind in COUNTS and not variable.options
            for value in (*variable.samples, *_MANY_TENSORS * is_list):
                if not climb.is_done:
                    climb.change(start, variable, Edit(value, ()))
        for flipped in () if climb.is_done else climb.with_deciders_flipped(start):
            climb.consider(flipped)

    def _combine(self, climb: Climb) -> None:
        """Try every combination of the variables that have few values, or few known ones."""
        direct = climb.variables(Role.DATA, Role.LENGTH)
        decided = [
            variable
            for variable in climb.variables(Role.DECISION)
            if variable not in direct or not variable.options
        ]
        values = {variable: variable.options for variable in direct if variable.options}
        values |= {v: (v.default, *self._known.get(v.key, ())) for v in decided}
        is_needed = Mark.IRREGULAR in self._source or any(not each.options for each in decided)
        most = _MOST_COMBINATIONS if is_needed or decided else _FEW_COMBINATIONS
        if math.prod(map(len, values.values())) > most:
            self._effort.is_complete &= not is_needed
            return
        start = climb.best
        for combination in itertools.product(*values.values()):
            choices = start.choices
            for variable, value in zip(values, combination, strict=True):
                choices = variable.set_in(choices, value)
            climb.consider(self._effort.attempt(choices))
            if climb.is_done:
                return
        if climb.best is not start:
            climb.descend()

    def _restart(self, climb: Climb) -> None:
        """Descend from the samples too, since small changes may have no effect near the start."""
        start, self._effort.is_unaimed = climb.best, True
        for variable in climb.variables(Role.DATA, Role.LENGTH):
            for value in () if variable.options else variable.samples:
                if not climb.is_done:
                    self._descend_from(climb, climb.change(start, variable, Edit(value, ())))

    def _descend_from(self, climb: Climb, run: Run | None, pins: Sequence[Pin] = ()) -> None:
        if run and not climb.is_done:
            other = Climb(self._effort, self._goal, run, self._source, pins=pins)
            other.descend()
            climb.consider(other.best)

    def _try_unknown_dimensions(self, climb: Climb) -> None:
        """Try -1 and -2 in a shape, but only if the callback asks: they make the graph dynamic."""
        start = climb.best
        answers = start.answers(self._goal.question)
        if not any(_is_unknown(wanted) for answer in answers for _, wanted in replacements(answer)):
            return
        for variable in climb.variables(Role.DATA):
            if variable.key.kind is Aspect.SHAPE:
                for dims in _with_unknown(variable.value_in(start.choices)):
                    if not climb.is_done:
                        climb.change(start, variable, Edit(dims, ()))

    def _sweep(self, climb: Climb) -> None:
        """Try numbers in a row, since remainders and bits have no slope to follow."""
        starts = [climb.best]
        if climb.variables(Role.DECISION):
            flipped = itertools.islice(climb.with_deciders_flipped(climb.best), 2)
            starts += (run for run in flipped if run.asks(self._goal.question))
        elif not (
            self._effort.obstacles or any(isinstance(origin, Mark) for origin in self._source)
        ):
            return
        for start in starts:
            divisors = [hint for hint in start.trace.hints if isinstance(hint, int) and hint > 1]
            for variable, part in self._number_parts(climb, start):
                for number in _sweep_numbers(variable, part, divisors):
                    if climb.is_done:
                        return
                    climb.set_number(start, variable, part, number, repairs=False)
        if climb.best is not starts[0]:
            climb.descend()

    def _number_parts(self, climb: Climb, run: Run) -> list[tuple[Variable, NumberPart]]:
        """The climb's own, and those of the variables that only decide."""
        found = list(climb.number_parts(run))
        for variable in climb.variables(Role.DECISION):
            if not variable.options:
                parts = number_parts(variable.value_in(run.choices), variable.filler)
                found += ((variable, part) for part in parts)
        return list({(each.key, part.position): (each, part) for each, part in found}.values())

    def _jump(self, climb: Climb) -> None:
        """Make a few random changes, and descend from there."""
        variables, start = climb.variables(*Role), climb.best
        enough_runs = self._effort.runner.count + _FEW_RUNS
        for count in range(_MOST_JUMPS if variables else 0):
            is_enough = count >= _FEW_JUMPS or self._effort.runner.count > enough_runs
            if climb.is_done or (is_enough and self._seems_impossible()):
                return
            run, pins = self._random.choice([start, climb.best]), []
            for _ in range(self._random.choice([1, 1, 2, len(variables)])):
                variable = self._random.choice(variables)
                edit = self._random_edit(variable, run)
                if variable.options or variable.accepts(edit.value):
                    run = climb.change(run, variable, edit) or run
                    pins = pins_of(variable, edit)
            if count % 2 or len(self._number_parts(climb, run)) > 1:
                self._descend_from(climb, run, pins)

    def _random_edit(self, variable: Variable, run: Run) -> Edit:
        pick, value = self._random.choice, variable.value_in(run.choices)
        own = list(number_parts(value, variable.filler))
        if variable.options or not own or self._random.random() < 0.15:
            return Edit(pick([*variable.samples, *self._known.get(variable.key, ())]), ())
        constants = list(_constants(run))
        number = self._random_number([each for each in constants if is_number(each)])
        words = [each for each in constants if isinstance(each, str) and each]
        if isinstance(value, str) and self._random.random() < 0.7:
            replacement = Replacement("", pick([*words, "a", "b", "1", str(number)]))
            return pick(list(aimed_edits(variable, value, replacement, words[-6:])))
        if isinstance(value, tuple) and self._random.random() < 0.2:
            return Edit((number,) * max(len(value), 1))
        part = pick(own)
        if is_length(part.position):
            number = self._random.randint(0, 8)
        return Edit(part.with_number(number), part.position)

    def _random_number(self, constants: Sequence[Number]) -> Number:
        pick, constant = self._random.choice, self._random.choice(constants or [0])
        whole = abs(int(constant))
        factors = [factor for factor in range(2, min(whole, 1024)) if whole % factor == 0]
        return pick(
            [
                self._random.randint(0, 16),
                constant + pick([-1, 0, 1]),
                pick(factors or [2]),
                1 << self._random.randint(1, 20),
                self._random.getrandbits(self._random.randint(1, 20)),
            ]
        )


def asks_presence(comparison: TracedComparison) -> bool:
    """Whether it only asks if a value from GE is None, or if an incoming format is empty."""
    if any(isinstance(origin, Mark) for origin in comparison.source):
        return False
    if comparison.relation is Relation.TRUE:
        is_format = all(each.read == Read(Aspect.TASKS) for each in influences(comparison.source))
        return bool(comparison.source) and is_format and not is_number(comparison.left)
    return comparison.relation in (Relation.SAME, Relation.EQUAL) and comparison.right is None


def _is_unknown(value: Any) -> bool:
    return any(map(_is_unknown, value)) if isinstance(value, tuple) else value in (-1, -2)


def _with_unknown(dims: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    yield from ((*dims[:axis], -1, *dims[axis + 1 :]) for axis in range(len(dims)))
    yield from ((-1,), (-2,), (-1,) * len(dims))


def _constants(run: Run) -> Iterator[object]:
    yield from run.trace.hints
    for comparison in run.trace.comparisons[-64:]:
        for side in comparison.left, comparison.right:
            yield from side[:8] if isinstance(side, tuple) else [side]


def _sweep_numbers(
    variable: Variable, part: NumberPart, divisors: Sequence[int]
) -> Iterator[Number]:
    """The neighbours of a number, then its flipped bits, then steps of the known divisors."""
    start = part.number
    if isinstance(start, float):
        yield from (start + sign * 2.0**power for power in range(-8, 8) for sign in (1, -1))
        return
    is_count = is_length(part.position) or variable.key.kind in COUNTS
    width = min(max([_WINDOW // 2 if is_count else _WINDOW, *divisors]), _WIDEST_WINDOW)
    yield from range(start + 1, start + width + 1)
    yield from range(start - 1, max(start - width, 0) - 1, -1)
    if divisors and not is_count:
        yield from (start ^ (1 << bit) for bit in range(62))
        small = [divisor for divisor in divisors if divisor <= _WIDEST_WINDOW]
        others = (math.lcm(*small[:skip], *small[skip + 1 :]) for skip in range(len(small)))
        for stride in dict.fromkeys([*divisors[-4:], *others]):
            yield from range(start + stride, start + stride * (width + 1), stride)
