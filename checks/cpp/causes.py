"""Grouping the differences of many cases by cause, since one mistake often shows in all of them."""

import enum
from collections.abc import Iterable, Sequence

import attrs

from gentask.checks.cpp.comparison import Comparison
from gentask.checks.cpp.differences import Difference
from gentask.checks.rules import judge


class Kind(enum.Enum):
    """How serious a difference is. The most serious comes first."""

    FAULT = "fault"
    BEHAVIOUR = "behaviour"
    SPELLING = "spelling"


@attrs.frozen
class Cause:
    """What the differences of one group have in common: the operator, the field and the effect."""

    op_type: str
    subject: str
    kind: Kind
    cpp_breaks: tuple[str, ...]  # the rules that only this side breaks at that place
    python_breaks: tuple[str, ...]

    def to_json(self) -> dict[str, object]:
        breaks = {"cpp_breaks": self.cpp_breaks, "python_breaks": self.python_breaks}
        return {"subject": self.subject, "kind": self.kind.value, **breaks}


def causes_of(comparison: Comparison) -> list[tuple[Cause, Difference]]:
    """Each difference of one case, with its cause."""
    if comparison.agrees:
        return []
    python, cpp = (
        {(finding.rule, finding.task_index) for finding in judge(result)}
        for result in (comparison.python, comparison.judged)
    )
    found = []
    for each in comparison.differences:
        cpp_breaks = _rules(cpp - python, each, comparison.differences)
        python_breaks = _rules(python - cpp, each, comparison.differences)
        cause = Cause(comparison.case.op.type, each.subject, _kind(each), cpp_breaks, python_breaks)
        found.append((cause, each))
    return found


def _kind(difference: Difference) -> Kind:
    if difference.is_fault:
        return Kind.FAULT
    return Kind.SPELLING if difference.is_spelling else Kind.BEHAVIOUR


def _rules(
    broken: Iterable[tuple[str, int | None]], difference: Difference, others: Sequence[Difference]
) -> tuple[str, ...]:
    """The broken rules that this difference may explain.

    Most rules are about a task's words. So if its format differs, they are listed for the format,
    and not for the task's other fields.
    """
    changed = {each.task for each in others if each.is_format and not each.is_spelling}
    if difference.is_fault or (difference.task in changed and not difference.is_format):
        return ()
    own = {rule for rule, task in broken if difference.task in (None, task) or task is None}
    return tuple(sorted(own))
