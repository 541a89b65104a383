"""The rules, by their stable names. Each is a function from a `Subject` to its problems."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from gentask import ge
from gentask.checks.findings import Finding
from gentask.checks.rules.arguments import memset_task, missing_slot, repeated_slot, slot_order
from gentask.checks.rules.attributes import attribute_read
from gentask.checks.rules.callbacks import no_callback
from gentask.checks.rules.dynamic_graphs import dynamic_graph
from gentask.checks.rules.failures import callback_fails
from gentask.checks.rules.formats import odd_spelling, slot_width
from gentask.checks.rules.groups import context_missing, context_position, group_name, group_order
from gentask.checks.rules.resources import ccu_unavailable, event_id, stream_kind
from gentask.checks.rules.scheduling import stream_id, sync_pairing
from gentask.checks.rules.servers import server_library, server_missing, server_workspace
from gentask.checks.rules.signature import (
    KERNEL_SIGNATURE,
    NOT_CHECKED,
    PARAMETER_ORDER,
    kernel_signature,
    not_checked,
    parameter_order,
)
from gentask.checks.rules.subject import Problem, Subject, error
from gentask.checks.rules.tensor_indices import packed_index
from gentask.ge.layout import DefectKind
from gentask.ge.wording import did_you_mean
from gentask.kernels import Signature

Rule = Callable[[Subject], Iterable[Problem]]


def _defects(kind: DefectKind, *more: Rule) -> Rule:
    """A rule that reports what the loader found of this kind, then what `more` find."""

    def rule(subject: Subject) -> Iterator[Problem]:
        for task in subject.tasks:
            yield from (
                error(task, defect.reason) for defect in task.defects if defect.kind is kind
            )
        for other in more:
            yield from other(subject)

    return rule


CALLBACK_FAILS = "callback-fails"
UNREACHED_CODE = "unreached-code"
RECORDED_TASKS = "recorded-tasks"
NO_CALLBACK = "no-callback"
PROTOTYPE_MISMATCH = "prototype-mismatch"
REGISTERED_TWICE = "registered-twice"
RULES: dict[str, Rule] = {
    CALLBACK_FAILS: callback_fails,
    UNREACHED_CODE: lambda subject: (),  # the search finds this, not a single node
    RECORDED_TASKS: lambda subject: (),  # this compares two results of one node
    NO_CALLBACK: no_callback,
    "attribute-read": attribute_read,
    "packed-index": packed_index,
    "format-syntax": _defects(DefectKind.FORMAT_SYNTAX),
    "odd-spelling": odd_spelling,
    "load-fails": _defects(DefectKind.LOAD_FAILS),
    "slot-width": slot_width,
    "missing-slot": missing_slot,
    "repeated-slot": repeated_slot,
    "slot-order": slot_order,
    "memset-task": memset_task,
    "tiling-offset": _defects(DefectKind.TILING_OFFSET),
    "descriptor": _defects(DefectKind.DESCRIPTOR),
    "server-workspace": server_workspace,
    "server-missing": server_missing,
    "server-library": server_library,
    "context-missing": context_missing,
    "context-position": context_position,
    "group-name": _defects(DefectKind.GROUP_NAME, group_name),
    "group-order": group_order,
    "stream-id": _defects(DefectKind.STREAM_ID, stream_id),
    "stream-kind": stream_kind,
    "sync-pairing": sync_pairing,
    "event-id": event_id,
    "fusion-shape": _defects(DefectKind.FUSION_SHAPE),
    "ccu-unavailable": ccu_unavailable,
    "dynamic-graph": _defects(DefectKind.DYNAMIC_GRAPH, dynamic_graph),
    KERNEL_SIGNATURE: kernel_signature,
    PARAMETER_ORDER: parameter_order,
    # These are about a project's files, not about a node.
    **dict.fromkeys((PROTOTYPE_MISMATCH, REGISTERED_TWICE), lambda subject: ()),
    NOT_CHECKED: not_checked,
}
_NEED_NO_TASKS = (CALLBACK_FAILS, NO_CALLBACK, PARAMETER_ORDER, "attribute-read", "packed-index")
# A dynamic graph ignores the format, so the rules on layouts do not apply there.
_IN_DYNAMIC_GRAPHS = (*_NEED_NO_TASKS, "dynamic-graph", KERNEL_SIGNATURE)


def judge(
    result: ge.Result, signature: Signature | None = None, only: Iterable[str] = RULES
) -> list[Finding]:
    """The findings on one result, except for the rules that its operator silences."""
    op = result.op
    for name in op.silenced:
        if name not in RULES:
            reason = f"{op.type} silences {name!r}, which is no rule; {did_you_mean(name, RULES)}"
            raise ge.InputError(reason, op.location)
    subject = Subject(result, signature)
    if result.failure:
        only = [name for name in only if name in _NEED_NO_TASKS]
    elif subject.node.is_dynamic:
        only = [name for name in only if name in _IN_DYNAMIC_GRAPHS]
    findings = (
        problem.as_finding(name, op)
        for name in only
        if name not in op.silenced
        for problem in RULES[name](subject)
    )
    return list(dict.fromkeys(findings))


def judge_together(results: Sequence[ge.Result]) -> list[list[Finding]]:
    """The findings on each result of one operator, except those that another result disproves."""
    asked = {lookup.name for result in results for lookup in result.context.reads.lookups.attrs}
    return [[f for f in judge(result) if f.unless_read not in asked] for result in results]
