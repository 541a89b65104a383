"""Deciding whether a goal that the search missed is one that no node can meet.

A wrong "impossible" would pass code that nobody looked at. So that answer is given only where the
solver is known to try everything that could help.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from gentask.checks.exploration.climbing import Effort
from gentask.checks.exploration.replacements import distance, is_number
from gentask.checks.exploration.runs import Goal, Run, is_branch
from gentask.checks.exploration.solving import asks_presence
from gentask.checks.exploration.traces import (
    Mark,
    Opaque,
    Relation,
    Role,
    Source,
    TracedComparison,
    holds_opaque,
    influences,
)
from gentask.checks.exploration.variables import COUNTS, Variable
from gentask.ge.api import Aspect

_AFFIXES = (Relation.STARTS_WITH, Relation.ENDS_WITH)


def is_exhausted(effort: Effort, goal: Goal, start: Run, source: Source) -> bool:
    """Whether `effort` would have met the goal if any node could. The goal depends on `source`."""
    comparison, obstacles = start.answers(goal.question)[-1], list(effort.obstacles.values())
    if not effort.is_complete or Mark.OUTSIDE in source:
        return False
    if asks_presence(comparison) and not _worst_mark(source):
        return True
    pinned = _pinned(effort, start.before(goal.question), start)

    def unbounded(source: Source, *roles: Role) -> set[Variable]:
        return set(_unbounded(effort, source, *roles)) - pinned

    if unbounded(source, Role.DATA):  # otherwise only the aimed changes could help
        obstacles += effort.minor_obstacles.values()
    in_the_way = frozenset().union(*(obstacle.source for obstacle in obstacles))
    own, others = unbounded(source, Role.DATA), unbounded(in_the_way, Role.DATA, Role.DECISION)
    worst = _worst_mark(source | in_the_way)
    if worst is Mark.IRREGULAR and unbounded(source, Role.DECISION):
        return False
    if not own | others:
        return True
    if len(own | others) > 1 or (worst and (worst > Mark.COMPUTED or effort.has_crossed)):
        return False
    if not all(map(_is_explained, (comparison, *obstacles))):
        return False
    # One free variable is left, and the solver can follow a number or a plain value.
    [variable] = own | others
    is_plain = not worst and not any(map(_looks_inside_text, (comparison, *obstacles)))
    return is_number(variable.default) or is_plain or not others


def _is_explained(comparison: TracedComparison) -> bool:
    """Whether the recorded sides show why the comparison had its answer.

    They do not for objects, for the values of a dict, for a class pattern, or for a collection that
    was cut short. The solver then had nothing to aim at, so its failure proves nothing.
    """
    left, right, relation = comparison.left, comparison.right, comparison.relation
    if relation is Relation.SAME or left is None or right is None:
        return True
    if holds_opaque((left, right), Opaque.OBJECT):
        return False
    if relation is Relation.IN and isinstance(right, tuple):
        return comparison.holds == any(distance(left, member) == 0 for member in right)
    return relation is not Relation.EQUAL or comparison.holds == (left == right)


def _worst_mark(source: Source) -> Mark | None:
    return max((origin for origin in source if isinstance(origin, Mark)), default=None)


def _unbounded(effort: Effort, source: Source, *roles: Role) -> list[Variable]:
    """The variables that have too many values to try them all. Counts and lengths are small."""
    reads = (read for read, role in influences(source) if role in roles)
    variables = effort.runner.variables(r for r in reads if r.aspect not in (*COUNTS, Aspect.TASKS))
    return [variable for variable in variables if not variable.options]


def _pinned(effort: Effort, way: Sequence[TracedComparison], start: Run) -> set[Variable]:
    """The variables that must keep their exact value for the run to get this far."""
    equalities = (each for each in way if each.relation is Relation.EQUAL and each.holds)
    blocking = {obstacle.site for obstacle in effort.obstacles.values()}
    return {
        variable
        for each in equalities
        if each.site in blocking and not _worst_mark(each.source) and not all(each.sources or ())
        for variable in _unbounded(effort, each.source, Role.DATA)
        if variable.value_in(start.choices) == each.left
    }


def _looks_inside_text(comparison: TracedComparison) -> bool:
    is_substring = comparison.relation is Relation.IN and isinstance(comparison.right, str)
    return is_substring or comparison.relation in _AFFIXES


def is_contradicted(
    goal: Goal, run: Run, others: Sequence[Run], was_met: Callable[[Goal], bool]
) -> bool:
    """Whether earlier branches of `run` rule the goal out, as at the end of a full `elif` chain.

    Two comparisons are about the same value if it has the same source, and was equal in all of
    `others`. An earlier comparison counts only if some run gave its other answer, and that run then
    did not reach the question.
    """
    last = run.answers(goal.question)[0]
    if (asked := _condition(last, goal.holds)) is None:
        return False
    conditions = [asked]
    for earlier, question in zip(run.before(goal.question), run.questions, strict=False):
        is_related = is_branch(earlier) and _subject(earlier) == _subject(last)
        if is_related and (condition := _condition(earlier, earlier.holds)):
            taken, other_way = Goal(question, earlier.holds), Goal(question, not earlier.holds)
            if was_met(other_way) and _leads_there(goal, taken, others):
                conditions.append(condition)
    candidates = [value for condition in conditions for value in _candidates(condition.constant)]
    return len(conditions) > 1 and not any(
        all(_satisfies(condition, value) for condition in conditions) for value in candidates
    )


class _Condition(NamedTuple):
    """What a comparison with a known answer says about the value that varies."""

    relation: Relation
    constant: Any
    is_mirrored: bool  # the constant is on the left
    holds: bool


def _subject(comparison: TracedComparison) -> object:
    """The sides that vary, with their sources."""
    sides = zip((comparison.left, comparison.right), comparison.sources or (), strict=False)
    return frozenset((value, source) for value, source in sides if source)


def _leads_there(goal: Goal, earlier: Goal, runs: Iterable[Run]) -> bool:
    """Whether each run that asks the question has first had this answer about the same value."""
    for run in runs:
        if run.asks(goal.question):
            subject = _subject(run.answers(goal.question)[0])
            answers = run.answers(earlier.question)
            if not any(one.holds == earlier.holds and _subject(one) == subject for one in answers):
                return False
    return True


def _condition(comparison: TracedComparison, holds: bool) -> _Condition | None:
    """None if nothing can be concluded from the comparison."""
    left, right = comparison.sources or (True, True)
    relation, constant = comparison.relation, comparison.right if left else comparison.left
    if any(holds_opaque(constant, kind) for kind in Opaque) or not _is_explained(comparison):
        return None
    if left and right:  # both vary, so compare their difference with 0, in a fixed order
        if not (is_number(comparison.left) and is_number(comparison.right)) or left == right:
            return None
        return _Condition(relation, 0, influences(left) > influences(right), holds)  # type: ignore[arg-type]
    if relation in _AFFIXES or (
        relation is Relation.IN and not (left and isinstance(comparison.right, tuple))
    ):
        return None
    return _Condition(relation, constant, not left, holds)


def _candidates(constant: Any) -> list[Any]:
    """Values around the constant. Together they give every possible set of answers."""
    values = [constant, 0, "", (), object()]
    for member in constant if isinstance(constant, tuple) else [constant]:
        steps = (-1, 1, -1e-9, 1e-9) if isinstance(member, float) else (-1, 1)
        values += [member, *(member + step for step in steps if is_number(member))]
    return [*values, -1, 1]


def _satisfies(condition: _Condition, value: Any) -> bool:
    relation, constant, is_mirrored, holds = condition
    left, right = (constant, value) if is_mirrored else (value, constant)
    match relation:
        case Relation.LESS | Relation.LESS_OR_EQUAL:
            if not (is_number(left) and is_number(right)):
                return not is_number(constant)  # nothing is known about the order of other values
            return (left < right if relation is Relation.LESS else left <= right) == holds
        case Relation.IN:
            return (left in right) == holds
        case Relation.TRUE:
            return bool(value) == holds
    return bool(left == right) == holds
