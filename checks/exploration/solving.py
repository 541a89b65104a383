"""All the ways to meet one goal, from the cheapest to the wildest."""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from gentask.checks.exploration.climbing import Climb, Effort, OutOfRuns, Pin
from gentask.checks.exploration.edits import Dial, Edit, aimed_edits, dials
from gentask.checks.exploration.runs import Goal, Run
from gentask.checks.exploration.traces import Comparison, Mark, Relation, Role, Source, influences
from gentask.checks.exploration.variables import COUNTS, Key, Variable
from gentask.checks.exploration.wishes import Number, Wish, is_number, wishes
from gentask.ge.api import Aspect

_MOST_COMBINATIONS = 512
_FEW_COMBINATIONS = 64
_WINDOW = 32  # numbers that are tried in a row, unless a divisor asks for more
_WIDEST_WINDOW = 256
_FEW_JUMPS = 12  # or runs: these are made even where the goal seems impossible
_FEW_RUNS = 150
_MOST_JUMPS = 2000
_PRESENCE_ASPECTS = (*COUNTS, Aspect.ATTR, Aspect.ENV, Aspect.FAMILY, Aspect.SOC)
_MANY_TENSORS = (10, 16, 128, 1024)  # for a far index


class Solver:
    """Looks for a run that meets `goal`. `source` is all that its question was seen to turn on.

    `known` has the values that led each variable into some branch. `seems_impossible` tells when
    enough has been tried.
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
        climb = Climb(self._effort, self._goal, start, self._source)
        comparison = start.answers(self._goal.question)[-1]
        stages: list[Callable[[Climb], object]]
        if asks_presence(comparison):
            stages = [self._try_presence]
        else:
            stages = [Climb.descend, self._combine, self._restart, self._try_unknown_dimensions]
            stages += [self._sweep, self._jump] * is_thorough
        try:
            for stage in stages:
                if not climb.is_done:
                    stage(climb)
        except OutOfRuns:
            self._effort.is_complete = False
        return climb.best if climb.is_done else None

    def _try_presence(self, climb: Climb) -> None:
        """The incoming tasks are left alone: every way to compile a node is tried anyway."""
        start = climb.best
        reads = (read for read, _ in influences(self._source) if read.aspect in _PRESENCE_ASPECTS)
        for variable in self._effort.runner.variables(reads):
            is_list = variable.key.kind in COUNTS and not variable.options
            for value in (*variable.samples, *_MANY_TENSORS * is_list):
                if not climb.is_done:
                    climb.change(start, variable, Edit(value, ()))
        for flipped in () if climb.is_done else climb.flipped_feeders(start):
            climb.consider(flipped)

    def _combine(self, climb: Climb) -> None:
        """Every combination of the variables that have few values, or few that matter here."""
        direct = climb.variables(Role.DATA, Role.LENGTH)
        decided = [
            variable
            for variable in climb.variables(Role.DECISION)
            if variable not in direct or not variable.options
        ]
        values = {variable: variable.options for variable in direct if variable.options}
        values |= {v: (v.default, *self._known.get(v.key, ())) for v in decided}
        is_needed = Mark.ROUGH in self._source or any(not each.options for each in decided)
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
        """On a plateau nothing leads on, so descend from other values too."""
        start, self._effort.is_wandering = climb.best, True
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
        """Only for a callback that asks about one, since such a node is in a dynamic graph."""
        start = climb.best
        answers = start.answers(self._goal.question)
        if any(_is_unknown(wish.wanted) for answer in answers for wish in wishes(answer)):
            for variable in climb.variables(Role.DATA):
                dims = (
                    variable.value_in(start.choices) if variable.key.kind is Aspect.SHAPE else None
                )
                for unknown in () if dims is None else _with_unknown(dims):
                    if not climb.is_done:
                        climb.change(start, variable, Edit(unknown, ()))

    def _sweep(self, climb: Climb) -> None:
        """Remainders and bits have no slope, so try each of them."""
        starts = [climb.best]
        if climb.variables(Role.DECISION):
            flipped = itertools.islice(climb.flipped_feeders(climb.best), 2)
            starts += (run for run in flipped if run.asks(self._goal.question))
        elif not (
            self._effort.obstacles or any(isinstance(origin, Mark) for origin in self._source)
        ):
            return
        for start in starts:
            divisors = [hint for hint in start.trace.hints if isinstance(hint, int) and hint > 1]
            for variable, dial in self._dials(climb, start):
                for number in _sweep_numbers(variable, dial, divisors):
                    if climb.is_done:
                        return
                    climb.turn(start, variable, dial, number, repairs=False)
        if climb.best is not starts[0]:
            climb.descend()

    def _dials(self, climb: Climb, run: Run) -> list[tuple[Variable, Dial]]:
        decided = [variable for variable in climb.variables(Role.DECISION) if not variable.options]
        more = [(v, dial) for v in decided for dial in dials(v.value_in(run.choices), v.filler)]
        return list(
            {(v.key, dial.path): (v, dial) for v, dial in (*climb.dials(run), *more)}.values()
        )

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
                    pins = [] if edit.path is None else [Pin(variable, edit.path, edit.value)]
            if count % 2 or len(self._dials(climb, run)) > 1:
                self._descend_from(climb, run, pins)

    def _random_edit(self, variable: Variable, run: Run) -> Edit:
        pick, value = self._random.choice, variable.value_in(run.choices)
        own = list(dials(value, variable.filler))
        if variable.options or not own or self._random.random() < 0.15:
            return Edit(pick([*variable.samples, *self._known.get(variable.key, ())]), ())
        constants = list(_constants(run))
        number = self._random_number([each for each in constants if is_number(each)])
        words = [each for each in constants if isinstance(each, str) and each]
        if isinstance(value, str) and self._random.random() < 0.7:
            wish = Wish("", pick([*words, "a", "b", "1", str(number)]))
            return pick(list(aimed_edits(variable, value, wish, words[-6:])))
        if isinstance(value, tuple) and self._random.random() < 0.2:
            return Edit((number,) * max(len(value), 1))
        dial = pick(own)
        return Edit(
            dial.turned(self._random.randint(0, 8) if dial.is_length else number), dial.path
        )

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


def asks_presence(comparison: Comparison) -> bool:
    """Whether it only asks if something that GE gave is there: not None, or a format not empty."""
    if any(isinstance(origin, Mark) for origin in comparison.source):
        return False
    if comparison.relation is Relation.TRUE:
        is_format = all(
            getattr(origin, "read", None) == (Aspect.TASKS, "", 0) for origin in comparison.source
        )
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


def _sweep_numbers(variable: Variable, dial: Dial, divisors: Sequence[int]) -> Iterator[Number]:
    start = dial.number
    if isinstance(start, float):
        yield from (start + sign * 2.0**power for power in range(-8, 8) for sign in (1, -1))
        return
    is_count = dial.is_length or variable.key.kind in COUNTS
    width = min(max([_WINDOW // 2 if is_count else _WINDOW, *divisors]), _WIDEST_WINDOW)
    yield from range(start + 1, start + width + 1)
    yield from range(start - 1, max(start - width, 0) - 1, -1)
    if divisors and not is_count:
        yield from (start ^ (1 << bit) for bit in range(62))
        small = [divisor for divisor in divisors if divisor <= _WIDEST_WINDOW]
        others = (math.lcm(*small[:skip], *small[skip + 1 :]) for skip in range(len(small)))
        for stride in dict.fromkeys([*divisors[-4:], *others]):
            yield from range(start + stride, start + stride * (width + 1), stride)
