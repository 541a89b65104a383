"""Hill climbing: changing a node step by step until one comparison gives the other answer."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import attrs

from gentask.checks.exploration.edits import (
    Edit,
    NumberPart,
    Position,
    aimed_edits,
    is_length,
    number_at,
    number_parts,
)
from gentask.checks.exploration.replacements import (
    Number,
    Replacement,
    distance,
    gap,
    nearest_replacement,
    replacements,
)
from gentask.checks.exploration.runs import Goal, Run, Runner, is_branch, question_of
from gentask.checks.exploration.traces import Relation, Role, Source, TracedComparison, influences
from gentask.checks.exploration.variables import WORKSPACES, Choices, Key, Variable
from gentask.ge.api import Aspect

_DEEPEST = 2  # how deep repairs may nest
_MOST_REPAIRS = 4  # of one change
_MOST_DECIDERS = 8
_MOST_PARTS = 32  # of one variable
_MOST_STEPS = 48  # in sliding one number
_MOST_ANSWERS = 32  # of a loop; only the last ones are looked at
_MOST_WORDS = 6
_PLATEAU_GROWTH = 16

Score = tuple[float, Number]  # a smaller score is nearer to the goal


class OutOfRuns(Exception):
    """The search for one goal has used up its runs."""


@attrs.define
class Effort:
    """The runs that are spent on one goal, and the evidence that they give for proofs.py."""

    runner: Runner
    run_limit: float
    on_run: Callable[[Run], None]
    required_goal: Goal | None = None  # a goal that each run must meet as well
    # Branches on the way to the question that a change flipped, and that no repair could restore.
    obstacles: dict[Goal, TracedComparison] = attrs.Factory(dict)
    # Earlier comparisons that choose a compared value, and that could not be flipped.
    unflipped: dict[Goal, TracedComparison] = attrs.Factory(dict)
    # Obstacles that were met by changes which were not aimed at the goal itself.
    minor_obstacles: dict[Goal, TracedComparison] = attrs.Factory(dict)
    is_unaimed: bool = False  # changes are no longer aimed at the goal
    has_crossed: bool = False  # a value was too small on one node and too large on another
    is_complete: bool = True  # nothing was cut short by a limit or an invalid node

    def attempt(self, choices: Choices) -> Run | None:
        if self.runner.count >= self.run_limit:
            raise OutOfRuns
        if run := self.runner.attempt(choices):
            self.on_run(run)
        self.is_complete &= run is not None
        return None if run and self.required_goal and not run.meets(self.required_goal) else run


class Pin(NamedTuple):
    """A change that a repair must not undo."""

    variable: Variable
    position: Position
    value: Any

    def is_kept_by(self, key: Key, value: Any) -> bool:
        if key != self.variable.key:
            return True
        if not self.position:
            return bool(value == self.value)
        return number_at(value, self.position) == number_at(self.value, self.position)


def pins_of(variable: Variable, edit: Edit) -> list[Pin]:
    return [] if edit.position is None else [Pin(variable, edit.position, edit.value)]


class Climb:
    """Looks for a run that meets `goal`, starting from one that asks its question.

    With `every`, the run must give that answer each time that the question is asked. `depth` counts
    the climbs that this one serves, as a repair does.
    """

    def __init__(
        self,
        effort: Effort,
        goal: Goal,
        start: Run,
        source: Source = frozenset(),
        *,
        every: bool = False,
        pins: Sequence[Pin] = (),
        depth: int = 0,
    ) -> None:
        self.goal = goal
        self.best = start
        self._effort = effort
        self._source = source
        self._every = every
        self._pins = pins
        self._depth = depth
        self._nearest_in: WeakKeyDictionary[Run, TracedComparison] = WeakKeyDictionary()
        self._best_score = self.score(start)

    @property
    def is_done(self) -> bool:
        return self._best_score == (0, 0)

    def score(self, run: Run) -> Score:
        """It is (0, 0) for a run that meets the goal."""
        answers = run.answers(self.goal.question)
        met = sum(answer.holds == self.goal.holds for answer in answers)
        if met and (met == len(answers) or not self._every):
            return 0, 0
        if not answers:
            return math.inf, 0
        return 1 / (1 + met), _distance_from_flipping(self._nearest(run))

    def variables(self, *roles: Role) -> list[Variable]:
        """The variables that affect the comparison in one of these roles."""
        answers = self.best.answers(self.goal.question)
        source = self._source.union(*(answer.source for answer in answers))
        return self._effort.runner.variables(
            {read for read, role in influences(source) if role in roles}
        )

    def number_parts(self, run: Run) -> Iterator[tuple[Variable, NumberPart]]:
        """The numbers that the comparison may depend on."""
        source = self._nearest(self.best).source
        reads = {read for read, role in influences(source) if role is Role.DATA}
        direct = (read for read in reads if read.aspect is not Aspect.TASKS)
        whole = {variable.key for variable in self._effort.runner.variables(direct)}
        for variable in self.variables(Role.DATA, Role.LENGTH):
            if variable.options:
                continue
            own = list(number_parts(variable.value_in(run.choices), variable.filler))
            is_length_only = variable.key not in whole and (
                variable.key == WORKSPACES or len(own) > 1
            )
            own = [part for part in own if is_length(part.position) or not is_length_only]
            half = _MOST_PARTS // 2
            yield from ((variable, part) for part in own[:half] + own[half:][-half:])

    def descend(self) -> bool:
        """Take the first change that helps, until none does. Returns whether the goal is met."""
        while not self.is_done:
            run = self.best
            for _ in self._changes(run):
                if self.best is not run:
                    break
            else:
                break
        return self.is_done

    def try_samples(self) -> bool:
        """Try only the samples of each variable. Returns whether the goal is met."""
        run = self.best
        for variable in self.variables(*Role):
            for value in variable.samples:
                if not self.is_done:
                    self.change(run, variable, Edit(value, ()))
        return self.is_done

    def _changes(self, run: Run) -> Iterator[object]:
        """Try changes to `run`, the most direct first. It yields after each one."""
        comparison = self._nearest(run)
        wanted = replacements(comparison)
        variables = self.variables(Role.DATA, Role.LENGTH)
        whole = {variable.key for variable in self.variables(Role.DATA)}
        words = [hint for hint in run.trace.hints if isinstance(hint, str) and hint][-_MOST_WORDS:]
        for replacement, variable in itertools.product(wanted, variables):
            for edit in _edits(variable, run, replacement, words, variable.key in whole):
                yield self.change(run, variable, edit)
        for variable, part in self.number_parts(run):
            self._slide(run, variable, part)
            yield part
        for variable in self.variables(*Role):
            for option in variable.options:
                yield self.change(run, variable, Edit(option, ()))
        for flipped in self.with_deciders_flipped(run):
            yield self.consider(self._repaired(flipped, run, self._pins))

    def with_deciders_flipped(self, run: Run) -> Iterator[Run]:
        """Runs that flip a decider: an earlier comparison that chose a value of this one."""
        decided = {v.key for v in self.variables(Role.DECISION)}
        if not decided or self._depth == _DEEPEST:
            return
        deciders: dict[Goal, None] = {}
        for earlier in reversed(run.before(self.goal.question)):
            reads = (read for read, role in influences(earlier.source) if role is not Role.DECISION)
            if any(variable.key in decided for variable in self._effort.runner.variables(reads)):
                deciders[Goal(question_of(earlier), not earlier.holds)] = None
        for goal in itertools.islice(deciders, _MOST_DECIDERS):
            inner = self._inner(goal, run, self._pins)
            if inner.descend():
                yield inner.best
            elif not (self._depth or self._effort.is_unaimed):
                self._effort.unflipped[goal] = run.answers(goal.question)[-1]

    # One change

    def change(self, run: Run, variable: Variable, edit: Edit, repairs: bool = True) -> Run | None:
        """Try this edit. Returns the new run if it asks the question, perhaps after a repair."""
        if not all(pin.is_kept_by(variable.key, edit.value) for pin in self._pins):
            return None
        choices = variable.set_in(run.choices, edit.value)
        changed = run if choices == run.choices else self._effort.attempt(choices)
        if changed is None or changed.asks(self.goal.question):
            return self.consider(changed)
        if not repairs:
            self._note_obstacle(changed, run)
            return None
        pins = pins_of(variable, edit)
        if kept := self._repaired(changed, run, [*self._pins, *pins]):
            if not pins and variable.value_in(kept.choices) != edit.value:
                self._note_obstacle(changed, run)
            return self.consider(kept)
        if pins and not variable.options:  # a value close to it may do
            self.consider(self._repaired(changed, run, self._pins))
        return None

    def consider(self, run: Run | None) -> Run | None:
        """Make the run the best one if it is nearer to the goal. Returns it if it has finished."""
        if run is None:
            return None
        score = self.score(run)
        if run.is_unfinished:
            self._effort.is_complete &= score != (0, 0)
            return None
        if score < self._best_score:
            self.best, self._best_score = run, score
        return run

    def _repaired(self, run: Run, before: Run, pins: Sequence[Pin]) -> Run | None:
        """`run` no longer asks the question. Flip back each branch in which it left `before`."""
        for repairs in range(_MOST_REPAIRS + 1):
            if run.asks(self.goal.question):
                return run
            if (obstacle := self._obstacle(run, before)) is None:
                return None
            inner = self._inner(obstacle, run, pins)
            if self._depth == _DEEPEST or repairs == _MOST_REPAIRS or not inner.descend():
                break
            run = inner.best
        self._note_obstacle(run, before)
        return None

    def _inner(self, goal: Goal, start: Run, pins: Sequence[Pin]) -> "Climb":
        return Climb(self._effort, goal, start, every=True, pins=pins, depth=self._depth + 1)

    def _obstacle(self, run: Run, before: Run) -> Goal | None:
        """The last branch on the way to the question at which `run` and `before` differ."""
        way = list(zip(before.before(self.goal.question), before.questions, strict=False))
        visits, judged = Counter(question for _, question in way), set()
        for earlier, question in reversed(way):
            # A helper may be called twice. If `run` left before the second call, that is no cause.
            is_reached = len(run.answers(question)) >= visits[question]
            visits[question] -= 1
            if question not in judged and is_branch(earlier) and is_reached:
                judged.add(question)
                last = run.answers(question)[-1]
                if last.holds != earlier.holds and (last.source or earlier.source):
                    return Goal(question, earlier.holds)
        return None

    def _note_obstacle(self, run: Run, before: Run) -> None:
        if obstacle := self._obstacle(run, before):
            comparison = run.answers(obstacle.question)[-1]
            reads = (read for read, _ in influences(comparison.source))
            # A repair cannot bring back the items that a shorter list has lost.
            is_minor = (
                self._effort.is_unaimed
                or self._depth
                or all(
                    _is_shorter(each.value_in(run.choices), each.value_in(before.choices))
                    for each in self._effort.runner.variables(reads)
                )
            )
            obstacles = self._effort.minor_obstacles if is_minor else self._effort.obstacles
            obstacles[obstacle] = comparison

    # Changing one number

    def set_number(
        self, run: Run, variable: Variable, part: NumberPart, number: Number, repairs: bool = True
    ) -> Run | None:
        value = part.with_number(number)
        if not variable.accepts(value):
            return None
        return self.change(run, variable, Edit(value, part.position), repairs)

    def _slide(self, run: Run, variable: Variable, part: NumberPart) -> None:
        """Take growing steps until the gap changes, follow its slope, and bisect on overshoot."""
        start_gap = self._gap(run)
        for direction in (1, -1) if start_gap else ():
            near, near_gap = part.number, start_gap or 0
            step: Number = 1
            has_slope, losses = False, 0
            for _ in range(_MOST_STEPS):
                far = _within_reach(variable, part, near, near + direction * step)
                if far == near or losses == 3 or self.is_done:
                    break
                far_gap = self._gap(self.set_number(run, variable, part, far))
                if far_gap is None and not has_slope:
                    step, losses = step * _PLATEAU_GROWTH, losses + 1
                elif far_gap is None or far_gap * near_gap <= 0:
                    self._halve(run, variable, part, near, far, near_gap)
                    return
                elif abs(far_gap) > abs(near_gap):
                    break
                elif far_gap == near_gap:
                    near, step = far, step * _PLATEAU_GROWTH
                else:
                    step = _by_slope(far - near, near_gap, far_gap)
                    near, near_gap, has_slope = far, far_gap, True

    def _halve(
        self,
        run: Run,
        variable: Variable,
        part: NumberPart,
        near: Number,
        far: Number,
        near_gap: Number,
    ) -> None:
        """Bisect to the first number that meets the goal, so that sizes stay small."""
        is_whole = isinstance(part.number, int)
        for _ in range(64 if is_whole else 32):
            middle = (near + far) // 2 if is_whole else (near + far) / 2
            if middle in (near, far) or (self.is_done and not is_whole):
                break
            changed = self.set_number(
                run, variable, part, middle, repairs=len(self.variables(*Role)) > 1
            )
            middle_gap = self._gap(changed)
            if changed and middle_gap == 0:
                self.best = changed
            near, far = (
                (middle, far) if middle_gap and middle_gap * near_gap > 0 else (near, middle)
            )

    def _gap(self, run: Run | None) -> Number | None:
        """The signed distance of a run from the goal. It is 0 if met, and None if unknown."""
        if run is None or self.score(run) == (0, 0):
            return None if run is None else 0
        comparison = self._nearest(run)
        replacement = nearest_replacement(comparison)
        found = replacement and gap(replacement)
        best = nearest_replacement(self._nearest(self.best)) if not self.is_done else None
        if found and best and comparison.relation in (Relation.EQUAL, Relation.IN, Relation.TRUE):
            self._effort.has_crossed |= found * (gap(best) or 0) < 0 and not self._depth
        return found or None

    def _nearest(self, run: Run) -> TracedComparison:
        """Of the comparisons that ask the question, the one that is nearest to flipping."""
        if run not in self._nearest_in:
            answers = run.answers(self.goal.question)
            unmet = [each for each in reversed(answers) if each.holds != self.goal.holds]
            self._nearest_in[run] = min(
                unmet[:_MOST_ANSWERS] or answers[:1], key=_distance_from_flipping
            )
        return self._nearest_in[run]


def _edits(
    variable: Variable, run: Run, replacement: Replacement, words: Sequence[str], is_whole: bool
) -> Iterator[Edit]:
    """The valid edits that aim at a replacement. Unless `is_whole`, only a list's length counts."""
    if variable.options:
        yield from (Edit(option, ()) for option in variable.options if option == replacement.wanted)
        return
    value = variable.value_in(run.choices)
    for edit in aimed_edits(variable, value, replacement, words):
        can_help = is_whole or not isinstance(value, tuple) or is_length(edit.position)
        if can_help and variable.accepts(edit.value):
            yield edit


def _is_shorter(value: object, other: object) -> bool:
    return isinstance(value, tuple) and isinstance(other, tuple) and len(value) < len(other)


def _distance_from_flipping(comparison: TracedComparison) -> Number:
    replacement = nearest_replacement(comparison)
    return distance(*replacement) if replacement else math.inf


def _by_slope(stride: Number, gap_before: Number, gap_after: Number) -> Number:
    """How much further the goal is, if the slope stays the same."""
    rise = abs(gap_before - gap_after)
    if isinstance(stride, int) and isinstance(rise, int):
        return -(-abs(stride * gap_after) // rise)
    further = min(abs(stride * gap_after) / rise, 1e300)
    return math.ceil(further) if isinstance(stride, int) else further


def _within_reach(variable: Variable, part: NumberPart, near: Number, far: Number) -> Number:
    """`far` if the variable accepts it, or else the last accepted number on the way there."""
    if variable.accepts(part.with_number(far)):
        return far
    while isinstance(part.number, int) and abs(far - near) > 1:
        middle = (near + far) // 2
        near, far = (middle, far) if variable.accepts(part.with_number(middle)) else (near, middle)
    return near
