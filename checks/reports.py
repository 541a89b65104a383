"""Applying the rules to a case, or to every variant of an operator."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import attrs

from gentask import ge
from gentask.checks.exploration import (
    Choices,
    Exploration,
    Fate,
    Variant,
    Watcher,
    case_for,
    explore,
    oddness,
)
from gentask.checks.faults import Fault
from gentask.checks.findings import Finding
from gentask.checks.recorded_tasks import differences
from gentask.checks.rules import (
    CALLBACK_FAILS,
    KERNEL_SIGNATURE,
    NOT_CHECKED,
    PARAMETER_ORDER,
    UNREACHED_CODE,
    Subject,
    comparisons,
    judge,
    judge_together,
)
from gentask.checks.unknown_soc import on_any_soc
from gentask.ge.compiler import NotCompiledError
from gentask.kernels import Signature, compiled_node

_HOW_TO_REACH = (
    "  Add a node that gets there with `op.example(...)`. If no real node does, say why with "
    f'`op.silence("{UNREACHED_CODE}", reason=...)`.'
)


@attrs.frozen
class Verdict:
    """The findings on one case."""

    case: ge.Case
    findings: tuple[Finding, ...]
    signature: Signature | None = None  # the kernel that it was compared with
    choices: Choices | None = None  # the choices that made it, if it is a variant
    fate: Fate | None = None  # how that variant ended

    def signature_table(self) -> str:
        """The kernel's parameters beside the task's words; empty if they were not compared."""
        if self.signature is None:
            return ""
        found = [one for _, one in comparisons(Subject(self.case.result(), self.signature))]
        return str(max(found, key=lambda one: bool(one.mismatches), default=""))

    def explanation(self) -> list[str]:
        """The lines that follow the findings."""
        rules = {finding.rule for finding in self.findings}
        lines = [self.signature_table()] if KERNEL_SIGNATURE in rules else []
        if rules <= {UNREACHED_CODE}:  # this finding is not about one node
            return [_HOW_TO_REACH]
        is_of_node = self.choices is not None and not rules <= {PARAMETER_ORDER, NOT_CHECKED}
        return [*lines, f"  case: {self.case.to_line({})}"] if is_of_node else lines

    def text(self, explanation: Sequence[str]) -> str:
        heading = [f"{self.case.name}:"] if self.choices is None else []
        return "\n".join([*heading, *map(str, self.findings), *explanation])

    def __str__(self) -> str:
        return self.text(self.explanation())


@attrs.frozen
class Report:
    """The verdicts on an operator's variants, and the search that found those."""

    verdicts: tuple[Verdict, ...]
    exploration: Exploration

    def distinct(self) -> list[Verdict]:
        """Each mistake once, errors first, on the smallest node that shows it."""
        simplest: dict[object, tuple[Finding, Verdict]] = {}
        for verdict in sorted(self.verdicts, key=lambda verdict: oddness(verdict.choices or {})):
            for finding in verdict.findings:
                simplest.setdefault(finding.identity, (finding, verdict))
        ordered = sorted(simplest.values(), key=lambda pair: pair[0].severity)
        return [_shrink(finding, verdict) for finding, verdict in ordered]


def check_case(case: ge.Case, signature: Signature | None = None) -> Verdict:
    """Judge what the callbacks give; for an operator without any, the case's own `tasks`."""
    gives_incoming = case.node.tasks is not None or case.node.compile is not None
    # With a kernel file or given incoming tasks, there is something to check without a callback.
    if not signature and ("text" in case.data or not gives_incoming):
        case.require_tasks()
    findings_of = partial(_findings, signature=signature)
    if case.lacks_soc:
        return Verdict(case, on_any_soc(case, findings_of, bool(signature)), signature)
    return Verdict(case, findings_of(case), signature)


def _findings(case: ge.Case, signature: Signature | None) -> tuple[Finding, ...]:
    with case.placing_errors():
        result = case.result()
        is_fault = result.failure and isinstance(result.failure.exception, Fault)
        findings = judge(result, signature)
        findings += differences(case, result, findings)
    is_expected = result.is_recorded or (case.records(result) and not is_fault)
    return _without_failure(findings) if is_expected else tuple(findings)


def check_operator(
    op: ge.Operator,
    kernels: Signature | Sequence[Signature] | None = None,
    watch: Watcher | None = None,
) -> Report:
    """Judge each variant. Then judge it again, as it is compiled for the `kernels` of its SoC.

    `watch` is for callbacks that are not Python.
    """
    exploration = explore(op, watch)
    variants = exploration.variants
    judged = judge_together([variant.result for variant in variants])
    judged[0] += (
        Finding(UNREACHED_CODE, "error", each.reason, each.location)
        for each in exploration.unreached
        if UNREACHED_CODE not in op.silenced
    )
    verdicts = list(map(_verdict, variants, judged))
    for signature in [kernels] if isinstance(kernels, Signature) else kernels or ():
        verdicts += _kernel_verdicts(signature, op, variants)
    return Report(tuple(verdicts), exploration)


def _kernel_verdicts(
    signature: Signature, op: ge.Operator, variants: Sequence[Variant]
) -> Iterator[Verdict]:
    compiled: dict[str, ge.Case] = {}
    for variant in variants:
        if variant.result.failure or not signature.serves(
            variant.case.node.product.short_soc_version
        ):
            continue
        case = _compiled_case(op, variant.choices, signature)
        if compiled.setdefault(repr(case.data), case) is case:
            named = attrs.evolve(case, data={"id": f"{variant.case.name}-kernel", **case.data})
            with suppress(NotCompiledError):  # GE makes no such node for this kernel
                yield attrs.evolve(check_case(named, signature), choices=variant.choices)


def _verdict(variant: Variant, findings: Sequence[Finding]) -> Verdict:
    kept = _without_failure(findings) if variant.fate is Fate.REJECTS else findings
    return Verdict(variant.case, _advised(kept, variant.fate), None, variant.choices, variant.fate)


def _advised(findings: Iterable[Finding], fate: Fate | None) -> tuple[Finding, ...]:
    return tuple(
        attrs.evolve(finding, reason=f"{finding.reason} ({fate.advice})")
        if finding.rule == CALLBACK_FAILS and fate and fate.advice
        else finding
        for finding in findings
    )


def _without_failure(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(finding for finding in findings if finding.rule != CALLBACK_FAILS)


def _compiled_case(op: ge.Operator, choices: Choices, signature: Signature | None) -> ge.Case:
    case = case_for(op, choices)
    if signature is None:
        return case
    return ge.Case.of(op, compiled_node(signature, op, case.node), case.env)


def _shrink(finding: Finding, verdict: Verdict) -> Verdict:
    """Make the node smaller, by undoing each choice that the finding does not depend on."""
    op, signature, choices = verdict.case.op, verdict.signature, dict(verdict.choices or {})

    def same_mistake(findings: Sequence[Finding]) -> tuple[Finding, ...]:
        return tuple(other for other in findings if other.identity == finding.identity)

    findings = same_mistake(verdict.findings)
    is_of_this_node = verdict.fate in (Fate.FAILS_ON_EXAMPLE, Fate.NEVER_SUCCEEDS)
    if finding.rule == UNREACHED_CODE or (finding.rule == CALLBACK_FAILS and is_of_this_node):
        return attrs.evolve(verdict, findings=findings)
    for key in list(choices):
        fewer = {other: value for other, value in choices.items() if other != key}
        with suppress(ge.InputError):  # there is no such node, or it is too much for the callbacks
            case = _compiled_case(op, fewer, signature)
            if signature and not signature.serves(case.node.product.short_soc_version):
                continue
            result = case.run()
            if found := same_mistake(judge(result, signature, [finding.rule])):
                choices, findings = fewer, _advised(found, verdict.fate)
    return Verdict(_compiled_case(op, choices, signature), findings, signature, choices)
