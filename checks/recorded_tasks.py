"""Comparing the tasks that callbacks give with the tasks that their case records."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest

from gentask import ge
from gentask.checks.findings import Finding, Severity
from gentask.checks.rules import RECORDED_TASKS, Problem, Subject, arguments_of, judge
from gentask.ge.compiler import task_to_json
from gentask.ge.layout import EventAddress, LoadedTask, Word, meaning_at
from gentask.ge.wording import listing

_FIELDS = ("stream_id", "block_dim", "so_name", "kernel_name", "groups", "sub_tasks")


def differences(case: ge.Case, result: ge.Result, found: Sequence[Finding]) -> list[Finding]:
    """How `result` differs from the case. `found` has the findings of the other rules on it.

    A difference from a model is an error, unless the model has a mistake that the callbacks fix.
    """
    op = case.op
    if "tasks" not in case.data or not op.has_callbacks or RECORDED_TASKS in op.silenced:
        return []
    if result.is_recorded:
        reason = f"the callbacks were not run: {case.why_no_callback}"
        return [Finding(RECORDED_TASKS, "warning", reason, op.location)]
    if result.failure:  # another rule judges that
        return []
    recorded = case.recorded()
    if recorded.failure:
        reason = "the callbacks succeed, but the case records a failure"
        return [Finding(RECORDED_TASKS, "warning", reason, op.location)]
    owner = "the model" if case.provenance else "the case"
    differing = list(_task_differences(Subject(result).tasks, Subject(recorded).tasks, owner))
    if not differing:
        return []
    fixed = _errors(judge(recorded)) - _errors(found)
    severity: Severity = "error" if case.provenance and not fixed else "warning"
    note = f" ({owner} breaks {listing(sorted(fixed))}, and the callbacks do not)" * bool(fixed)
    problems = (Problem(severity, task, reason + note) for task, reason in differing)
    return [problem.as_finding(RECORDED_TASKS, op) for problem in problems]


def _errors(findings: Sequence[Finding]) -> set[str]:
    return {finding.rule for finding in findings if finding.severity == "error"}


def _task_differences(
    ours: Sequence[LoadedTask], theirs: Sequence[LoadedTask], owner: str
) -> Iterator[tuple[LoadedTask | None, str]]:
    """Tasks are paired by kind, so that one which is added does not shift the others."""
    our_kinds, their_kinds = ([str(task.kind) for task in tasks] for tasks in (ours, theirs))
    if our_kinds != their_kinds:
        given, held = listing(our_kinds), listing(their_kinds) or "none"
        yield None, f"the tasks differ from {owner}'s: they are {given}, and {owner} has {held}"
    matcher = SequenceMatcher(None, our_kinds, their_kinds, autojunk=False)
    for our_start, their_start, count in matcher.get_matching_blocks():
        for step in range(count):
            task, other = ours[our_start + step], theirs[their_start + step]
            if reasons := [
                *_field_differences(task, other, owner),
                *_word_differences(task, other, owner),
            ]:
                yield task, f"it differs from {owner}'s: {'; '.join(reasons)}"


def _field_differences(task: LoadedTask, other: LoadedTask, owner: str) -> Iterator[str]:
    ours, theirs = task_to_json(task.info), task_to_json(other.info)
    for key in _FIELDS:
        if ours.get(key) != theirs.get(key):
            yield f"its {key} is {ours.get(key)!r}, and {owner} has {theirs.get(key)!r}"
    if task.kind.is_notify and task.group_names != other.group_names:
        yield f"its group is {task.group_names}, and {owner} has {other.group_names}"


def _word_differences(task: LoadedTask, other: LoadedTask, owner: str) -> Iterator[str]:
    """Two spellings that load the same words are the same."""
    if task.text == other.text:
        return
    formats = f"its format is {task.text or 'empty'}, and {owner} has {other.text or 'none'}"
    if not (task.layout and other.layout):
        yield formats
        return
    for index, (ours, theirs) in enumerate(zip_longest(arguments_of(task), arguments_of(other))):
        if not _is_same(ours, theirs):
            here, there = meaning_at(task.layout, index), meaning_at(other.layout, index)
            yield f"{formats}, so word {index} is {here}, not {there}"
            return


def _is_same(one: Word | None, other: Word | None) -> bool:
    """A real build numbers its events across the graph, and a case cannot hold those numbers."""
    return one == other or (isinstance(one, EventAddress) and isinstance(other, EventAddress))
