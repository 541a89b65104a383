"""Grouping the differences of many cases, since one mistake tends to show in all of them."""

import enum
from collections.abc import Iterable, Sequence

import attrs

from gentask.checks.cpp.comparison import Comparison
from gentask.checks.cpp.differences import Difference
from gentask.checks.rules import judge


class Kind(enum.Enum):
    """The gravest first."""

    FAULT = "fault"
    BEHAVIOUR = "behaviour"
    SPELLING = "spelling"


@attrs.frozen
class Cause:
    """Differences in one field of one operator, of which the same can be said."""

    op_type: str
    subject: str
    kind: Kind
    cpp_breaks: tuple[str, ...]  # the rules that only this side breaks there
    python_breaks: tuple[str, ...]

    def to_json(self) -> dict[str, object]:
        breaks = {"cpp_breaks": self.cpp_breaks, "python_breaks": self.python_breaks}
        return {"subject": self.subject, "kind": self.kind.value, **breaks}


def causes_of(comparison: Comparison) -> list[tuple[Cause, Difference]]:
    if comparison.agrees:
        return []
    python, cpp = (
        {(finding.rule, finding.task_index) for finding in judge(result)}
        for result in (comparison.python, comparison.judged)
    )
    return [
        (
            Cause(
                comparison.case.op.type,
                each.subject,
                Kind.FAULT
                if each.is_fault
                else Kind.SPELLING
                if each.is_spelling
                else Kind.BEHAVIOUR,
                _rules(cpp - python, each, comparison.differences),
                _rules(python - cpp, each, comparison.differences),
            ),
            each,
        )
        for each in comparison.differences
    ]


def _rules(
    broken: Iterable[tuple[str, int | None]], difference: Difference, others: Sequence[Difference]
) -> tuple[str, ...]:
    """Most rules are about words, so a task's changed format takes them from its other fields."""
    changed = {each.task for each in others if each.is_format and not each.is_spelling}
    if difference.is_fault or (difference.task in changed and not difference.is_format):
        return ()
    own = {rule for rule, task in broken if difference.task in (None, task) or task is None}
    return tuple(sorted(own))
