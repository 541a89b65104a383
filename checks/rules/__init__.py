"""The rules, by their stable names. Each is a function from a `Subject` to its problems."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from gentask import ge
from gentask.checks.findings import Finding
from gentask.checks.rules import arguments, failures, formats, groups, scheduling, servers
from gentask.checks.rules.signature import kernel_signature
from gentask.checks.rules.subject import Problem, Subject
from gentask.ge.errors import did_you_mean

if TYPE_CHECKING:
    from gentask.kernels import Signature

Rule = Callable[[Subject], Iterable[Problem]]

RULES: dict[str, Rule] = {
    "callback-fails": failures.callback_fails,
    "format-syntax": formats.format_syntax,
    "odd-spelling": formats.odd_spelling,
    "load-fails": formats.load_fails,
    "slot-width": formats.slot_width,
    "missing-slot": arguments.missing_slot,
    "repeated-slot": arguments.repeated_slot,
    "slot-order": arguments.slot_order,
    "memset-task": arguments.memset_task,
    "tiling-offset": servers.tiling_offset,
    "descriptor": servers.descriptor,
    "server-workspace": servers.server_workspace,
    "server-missing": servers.server_missing,
    "server-library": servers.server_library,
    "context-missing": groups.context_missing,
    "context-position": groups.context_position,
    "group-name": groups.group_name,
    "group-order": groups.group_order,
    "stream-id": scheduling.stream_id,
    "sync-pairing": scheduling.sync_pairing,
    "fusion-shape": scheduling.fusion_shape,
    "kernel-signature": kernel_signature,
}


def judge(
    result: ge.Result, signature: "Signature | None" = None, only: Iterable[str] = RULES
) -> list[Finding]:
    """The findings on one result, less those of the rules that its operator silences."""
    op = result.context.op
    for name in op.silenced:
        if name not in RULES:
            reason = f"{op.type} silences {name!r}, which is no rule; {did_you_mean(name, RULES)}"
            raise ge.InputError(reason, op.location)
    subject = Subject(result, signature)
    names = only if result.failure is None else ["callback-fails"]
    findings = (
        _finding(name, problem, op)
        for name in names
        if name not in op.silenced
        for problem in RULES[name](subject)
    )
    return list(dict.fromkeys(findings))


def _finding(rule: str, problem: Problem, op: ge.Operator) -> Finding:
    task = problem.task
    location = problem.location or (task and task.info.origin) or op.location
    index, kind = (task.index, task.kind) if task else (None, None)
    return Finding(rule, problem.severity, problem.reason, location, index, kind)
