"""Changing a node step by step, so that one comparison comes ever nearer to going the other way."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import attrs

from gentask.checks.exploration.edits import Dial, Edit, aimed_edits, dials, number_at
from gentask.checks.exploration.runs import Goal, Run, Runner, is_branch, question_of
from gentask.checks.exploration.traces import Comparison, Relation, Role, Source, influences
from gentask.checks.exploration.variables import WORKSPACES, Choices, Key, Variable
from gentask.checks.exploration.wishes import Number, apart, gap, nearest_wish, wishes
from gentask.ge.api import Aspect

_DEEPEST = 2  # repairs within repairs
_MOST_REPAIRS = 4  # of one change
_MOST_FEEDERS = 8
_MOST_DIALS = 32  # of one variable
_MOST_STEPS = 48  # along one dial
_MOST_ANSWERS = 32  # of a loop, whose last ones are looked at
_MOST_WORDS = 6
_PLATEAU_GROWTH = 16

Score = tuple[float, Number]  # the less, the nearer


class OutOfRuns(Exception):
    """The search for one goal has used up its runs."""


@attrs.define
class Effort:
    """What is spent on one goal, and what that shows about whether any node meets it."""

    runner: Runner
    last_run: float
    on_run: Callable[[Run], None]
    keeping: Goal | None = None  # one that each run must meet as well
    obstacles: dict[Goal, Comparison] = attrs.Factory(dict)  # branches that a change broke for good
    unturned: dict[Goal, Comparison] = attrs.Factory(dict)  # earlier tests that chose a side
    side_obstacles: dict[Goal, Comparison] = attrs.Factory(dict)  # those met while wandering
    is_wandering: bool = False  # changes are no longer aimed at the goal
    has_crossed: bool = False  # a value was too small on one node and too large on another
    is_complete: bool = True  # every way that should have been tried was tried to its end

    def attempt(self, choices: Choices) -> Run | None:
        if self.runner.count >= self.last_run:
            raise OutOfRuns
        if run := self.runner.attempt(choices):
            self.on_run(run)
        self.is_complete &= run is not None
        return None if run and self.keeping and not run.meets(self.keeping) else run


class Pin(NamedTuple):
    """A change that a repair must not undo."""

    variable: Variable
    path: tuple[int, ...]
    value: Any

    def is_kept_by(self, key: Key, value: Any) -> bool:
        if key != self.variable.key:
            return True
        return (
            value == self.value
            if not self.path
            else number_at(value, self.path) == number_at(self.value, self.path)
        )


class Climb:
    """Looks for a run that meets `goal`, from one that asks its question.

    With `every`, it wants that answer each time that the question is asked.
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
        self._nearest_in: WeakKeyDictionary[Run, Comparison] = WeakKeyDictionary()
        self._best_score = self.score(start)

    @property
    def is_done(self) -> bool:
        return self._best_score == (0, 0)

    def score(self, run: Run) -> Score:
        answers = run.answers(self.goal.question)
        met = sum(answer.holds == self.goal.holds for answer in answers)
        if met and (met == len(answers) or not self._every):
            return 0, 0
        return (1 / (1 + met), _distance(self._nearest(run))) if answers else (math.inf, 0)

    def variables(self, *roles: Role) -> list[Variable]:
        """Those that act on the comparison in these ways."""
        answers = self.best.answers(self.goal.question)
        source = self._source.union(*(answer.source for answer in answers))
        return self._effort.runner.variables(
            {read for read, role in influences(source) if role in roles}
        )

    def dials(self, run: Run) -> Iterator[tuple[Variable, Dial]]:
        """The numbers that the comparison may turn on."""
        reads = {
            read for read, role in influences(self._nearest(self.best).source) if role is Role.DATA
        }
        whole = {
            v.key
            for v in self._effort.runner.variables(r for r in reads if r.aspect is not Aspect.TASKS)
        }
        for variable in self.variables(Role.DATA, Role.LENGTH):
            own = (
                []
                if variable.options
                else list(dials(variable.value_in(run.choices), variable.filler))
            )
            is_length_only = variable.key not in whole and (
                variable.key == WORKSPACES or len(own) > 1
            )
            own = [dial for dial in own if dial.is_length or not is_length_only]
            half = _MOST_DIALS // 2
            yield from ((variable, dial) for dial in own[:half] + own[half:][-half:])

    def descend(self) -> bool:
        """Take the first change that helps, for as long as there is one."""
        while not self.is_done:
            run = self.best
            for _ in self._changes(run):
                if self.best is not run:
                    break
            else:
                break
        return self.is_done

    def try_samples(self) -> bool:
        """Try a few values of each variable, and nothing cleverer."""
        run = self.best
        for variable in self.variables(*Role):
            for value in variable.samples:
                if not self.is_done:
                    self.change(run, variable, Edit(value, ()))
        return self.is_done

    def _changes(self, run: Run) -> Iterator[object]:
        comparison = self._nearest(run)
        wanted = wishes(comparison)
        variables = self.variables(Role.DATA, Role.LENGTH)
        whole = {variable.key for variable in self.variables(Role.DATA)}
        words = [hint for hint in run.trace.hints if isinstance(hint, str) and hint][-_MOST_WORDS:]
        for wish, variable in itertools.product(wanted, variables):
            value = variable.value_in(run.choices)
            edits = [Edit(o, ()) for o in variable.options if o == wish.wanted]
            for edit in edits if variable.options else aimed_edits(variable, value, wish, words):
                is_to_the_point = (
                    variable.key in whole or not isinstance(value, tuple) or edit.is_of_length
                )
                if variable.options or (is_to_the_point and variable.accepts(edit.value)):
                    yield self.change(run, variable, edit)
        for variable, dial in self.dials(run):
            self._slide(run, variable, dial)
            yield dial
        for variable in self.variables(*Role):
            for option in variable.options:
                yield self.change(run, variable, Edit(option, ()))
        for flipped in self.flipped_feeders(run):
            yield self.consider(self._repaired(flipped, run, self._pins))

    def flipped_feeders(self, run: Run) -> Iterator[Run]:
        """Runs in which an earlier comparison that chose a side of this one is turned."""
        decided = {v.key for v in self.variables(Role.DECISION)}
        if not decided or self._depth == _DEEPEST:
            return
        feeders: dict[Goal, None] = {}
        for earlier in reversed(run.before(self.goal.question)):
            reads = (read for read, role in influences(earlier.source) if role is not Role.DECISION)
            if any(variable.key in decided for variable in self._effort.runner.variables(reads)):
                feeders[Goal(question_of(earlier), not earlier.holds)] = None
        for goal in itertools.islice(feeders, _MOST_FEEDERS):
            inner = self._inner(goal, run, self._pins)
            if inner.descend():
                yield inner.best
            elif not (self._depth or self._effort.is_wandering):
                self._effort.unturned[goal] = run.answers(goal.question)[-1]

    # One change

    def change(self, run: Run, variable: Variable, edit: Edit, repairs: bool = True) -> Run | None:
        """The run with this edit, if it still asks the question or can be brought to."""
        if not all(pin.is_kept_by(variable.key, edit.value) for pin in self._pins):
            return None
        choices = variable.set_in(run.choices, edit.value)
        changed = run if choices == run.choices else self._effort.attempt(choices)
        if changed is None or changed.asks(self.goal.question):
            return self.consider(changed)
        if not repairs:
            self._note_obstacle(changed, run)
            return None
        pins = [] if edit.path is None else [Pin(variable, edit.path, edit.value)]
        if kept := self._repaired(changed, run, [*self._pins, *pins]):
            if not pins and variable.value_in(kept.choices) != edit.value:
                self._note_obstacle(changed, run)
            return self.consider(kept)
        if pins and not variable.options:  # a value close to it may do
            self.consider(self._repaired(changed, run, self._pins))
        return None

    def consider(self, run: Run | None) -> Run | None:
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
        """`run` no longer asks the question. Turn back each branch on the way that it changed."""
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
        """The latest branch on the way to the question that `run` took otherwise than `before`."""
        judged = set()
        for earlier in reversed(before.before(self.goal.question)):
            question = question_of(earlier)
            if question not in judged and is_branch(earlier) and run.asks(question):
                judged.add(question)
                last = run.answers(question)[-1]
                if last.holds != earlier.holds and (last.source or earlier.source):
                    return Goal(question, earlier.holds)
        return None

    def _note_obstacle(self, run: Run, before: Run) -> None:
        if obstacle := self._obstacle(run, before):
            comparison = run.answers(obstacle.question)[-1]
            reads = (read for read, _ in influences(comparison.source))
            # What a list lacks once it is shorter, no repair can bring back.
            is_aside = (
                self._effort.is_wandering
                or self._depth
                or all(
                    _is_shorter(each.value_in(run.choices), each.value_in(before.choices))
                    for each in self._effort.runner.variables(reads)
                )
            )
            obstacles = self._effort.side_obstacles if is_aside else self._effort.obstacles
            obstacles[obstacle] = comparison

    # Along one dial

    def turn(
        self, run: Run, variable: Variable, dial: Dial, number: Number, repairs: bool = True
    ) -> Run | None:
        value = dial.turned(number)
        return (
            self.change(run, variable, Edit(value, dial.path), repairs)
            if variable.accepts(value)
            else None
        )

    def _slide(self, run: Run, variable: Variable, dial: Dial) -> None:
        """Stride until the gap moves, then go by its slope, and halve once the mark is passed."""
        start_gap = self._gap(run)
        for direction in (1, -1) if start_gap else ():
            near, near_gap = dial.number, start_gap or 0
            step: Number = 1
            has_slope, losses = False, 0
            for _ in range(_MOST_STEPS):
                far = _within_reach(variable, dial, near, near + direction * step)
                if far == near or losses == 3 or self.is_done:
                    break
                far_gap = self._gap(self.turn(run, variable, dial, far))
                if far_gap is None and not has_slope:
                    step, losses = step * _PLATEAU_GROWTH, losses + 1
                elif far_gap is None or far_gap * near_gap <= 0:
                    self._halve(run, variable, dial, near, far, near_gap)
                    return
                elif abs(far_gap) > abs(near_gap):
                    break
                elif far_gap == near_gap:
                    near, step = far, step * _PLATEAU_GROWTH
                else:
                    step = _by_slope(far - near, near_gap, far_gap)
                    near, near_gap, has_slope = far, far_gap, True

    def _halve(
        self, run: Run, variable: Variable, dial: Dial, near: Number, far: Number, near_gap: Number
    ) -> None:
        """Close in on the first number that meets the goal, so that sizes stay small."""
        is_whole = isinstance(dial.number, int)
        for _ in range(64 if is_whole else 32):
            middle = (near + far) // 2 if is_whole else (near + far) / 2
            if middle in (near, far) or (self.is_done and not is_whole):
                break
            turned = self.turn(run, variable, dial, middle, repairs=len(self.variables(*Role)) > 1)
            middle_gap = self._gap(turned)
            if turned and middle_gap == 0:
                self.best = turned
            near, far = (
                (middle, far) if middle_gap and middle_gap * near_gap > 0 else (near, middle)
            )

    def _gap(self, run: Run | None) -> Number | None:
        if run is None or self.score(run) == (0, 0):
            return None if run is None else 0
        comparison = self._nearest(run)
        wish = nearest_wish(comparison)
        found = wish and gap(wish)
        best = nearest_wish(self._nearest(self.best)) if not self.is_done else None
        if found and best and comparison.relation in (Relation.EQUAL, Relation.IN, Relation.TRUE):
            self._effort.has_crossed |= found * (gap(best) or 0) < 0 and not self._depth
        return found or None

    def _nearest(self, run: Run) -> Comparison:
        if run not in self._nearest_in:
            answers = run.answers(self.goal.question)
            unmet = [each for each in reversed(answers) if each.holds != self.goal.holds]
            self._nearest_in[run] = min(unmet[:_MOST_ANSWERS] or answers[:1], key=_distance)
        return self._nearest_in[run]


def _is_shorter(value: object, other: object) -> bool:
    return isinstance(value, tuple) and isinstance(other, tuple) and len(value) < len(other)


def _distance(comparison: Comparison) -> Number:
    wish = nearest_wish(comparison)
    return apart(*wish) if wish else math.inf


def _by_slope(stride: Number, gap_before: Number, gap_after: Number) -> Number:
    """How much further it is, if the slope stays."""
    rise = abs(gap_before - gap_after)
    if isinstance(stride, int) and isinstance(rise, int):
        return -(-abs(stride * gap_after) // rise)
    further = min(abs(stride * gap_after) / rise, 1e300)
    return math.ceil(further) if isinstance(stride, int) else further


def _within_reach(variable: Variable, dial: Dial, near: Number, far: Number) -> Number:
    """`far`, or else the number on the way to it that is the last that the variable accepts."""
    if variable.accepts(dial.turned(far)):
        return far
    while isinstance(dial.number, int) and abs(far - near) > 1:
        middle = (near + far) // 2
        near, far = (middle, far) if variable.accepts(dial.turned(middle)) else (near, middle)
    return near
