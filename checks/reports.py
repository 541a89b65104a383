"""Applying the rules to a case, or to every variant of an operator."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

import attrs

from gentask import ge
from gentask.checks.exploration import (
    SOC,
    Choices,
    Constant,
    Coverage,
    Variant,
    case_for,
    explore,
    oddness,
)
from gentask.checks.findings import Finding, Severity
from gentask.checks.rules import Subject, comparisons, judge
from gentask.ge.compiler import NotCompiledError
from gentask.kernels import Signature, compiled_node


@attrs.frozen
class Verdict:
    """The findings on one case."""

    case: ge.Case
    findings: tuple[Finding, ...]
    signature: Signature | None = None  # that it was held to
    choices: Choices | None = None  # that made it, if it is a variant

    def signature_table(self) -> str:
        """The kernel's parameters beside the task's words; empty if they were not compared."""
        if self.signature is None:
            return ""
        found = [one for _, one in comparisons(Subject(self.case.result(), self.signature))]
        return str(max(found, key=lambda one: bool(one.mismatches), default=""))

    def __str__(self) -> str:
        lines = [str(finding) for finding in self.findings]
        if any(finding.rule == "kernel-signature" for finding in self.findings):
            lines.append(self.signature_table())
        if self.choices is None:
            return "\n".join([f"{self.case.name}:", *lines])
        return "\n".join([*lines, f"  case: {self.case.to_line({})}"])


@attrs.frozen
class Report:
    """The verdicts on an operator's variants, and the instructions that those ran."""

    verdicts: tuple[Verdict, ...]
    coverage: Coverage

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
    if not signature and ("text" in case.data or not gives_incoming):  # else those are the question
        case.require_tasks()
    with case.placing_errors():
        return Verdict(case, tuple(judge(case.result(), signature)), signature)


def check_operator(
    op: ge.Operator, signature: Signature | None = None, hints: Collection[Constant] = ()
) -> Report:
    """Judge each variant, and with `signature` each again as compiled for that kernel.

    `hints` are values to try for what the callbacks read, where they are not Python.
    """
    exploration = explore(op, hints)
    variants = exploration.variants
    verdicts = [
        Verdict(variant.case, tuple(judge(variant.result)), choices=variant.choices)
        for variant in variants
    ]
    for index, finding in _socs_that_always_fail(variants, verdicts):
        verdicts[index] = attrs.evolve(verdicts[index], findings=(finding,))
    if signature:
        compiled: dict[str, tuple[ge.Case, Variant]] = {}
        for variant in variants:
            case = _compiled_case(op, variant.choices, signature)
            compiled.setdefault(repr(case.data), (case, variant))
        for case, variant in compiled.values():
            named = attrs.evolve(case, data={"id": f"{variant.case.name}-kernel", **case.data})
            with suppress(NotCompiledError):  # GE makes no such node for this kernel
                verdicts.append(attrs.evolve(check_case(named, signature), choices=variant.choices))
    return Report(tuple(verdicts), exploration.coverage)


def _socs_that_always_fail(
    variants: Sequence[Variant], verdicts: Sequence[Verdict]
) -> Iterator[tuple[int, Finding]]:
    """One failure may be a required attribute's fault, and so no finding. All of them are not."""
    working = {variant.choices.get(SOC) for variant in variants if not variant.result.failure}
    # If the same attributes do for another SoC, they are not the cause.
    severity: Severity = "error" if working else "warning"
    for index, (variant, verdict) in enumerate(zip(variants, verdicts, strict=True)):
        failure, is_plain = variant.result.failure, set(variant.choices) <= {SOC}
        is_known = verdict.findings or "callback-fails" in variant.case.op.silenced
        if failure and is_plain and not is_known and variant.choices.get(SOC) not in working:
            reason = (
                f"the callbacks fail on {variant.case.node.soc}, which the operator declares, "
                f"with each attribute value that was tried: {failure.exception}"
            )
            yield index, Finding("callback-fails", severity, reason, failure.location)


def _compiled_case(op: ge.Operator, choices: Choices, signature: Signature | None) -> ge.Case:
    case = case_for(op, choices)
    if signature is None:
        return case
    return ge.Case.of(op, compiled_node(signature, op, case.node), case.env)


def _shrink(finding: Finding, verdict: Verdict) -> Verdict:
    """Take back each choice that the finding does not depend on."""
    op, signature, choices = verdict.case.op, verdict.signature, dict(verdict.choices or {})

    def alike(findings: Sequence[Finding]) -> tuple[Finding, ...]:
        return tuple(other for other in findings if other.identity == finding.identity)

    findings = alike(verdict.findings)
    for key in list(choices):
        fewer = {other: value for other, value in choices.items() if other != key}
        case = _compiled_case(op, fewer, signature)
        with suppress(NotCompiledError):
            if op.definition.declares(case.node.soc) and (
                found := alike(judge(case.run(), signature, [finding.rule]))
            ):
                choices, findings = fewer, found
    return Verdict(_compiled_case(op, choices, signature), findings, signature, choices)
