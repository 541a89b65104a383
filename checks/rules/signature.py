"""The rules that compare a kernel's entry with its task's words, and with its operator's ports."""

from collections.abc import Iterator

from gentask.checks.findings import Finding
from gentask.checks.rules.subject import Problem, Subject, error
from gentask.ge.definition import Definition
from gentask.ge.layout import LoadedTask
from gentask.kernels import Signature, SignatureComparison, compare_signature
from gentask.kernels.signatures import (
    Mismatch,
    computes_shapes,
    misplaced_parameters,
    parameter_faults,
)

KERNEL_SIGNATURE = "kernel-signature"
PARAMETER_ORDER = "parameter-order"
NOT_CHECKED = "not-checked"

_SKIPPED = "the kernel in this branch is off; to check it, define its macro with -D"


def comparisons(subject: Subject) -> Iterator[tuple[LoadedTask, SignatureComparison]]:
    """Compare the signature, if there is one, with each of the kernel's tasks that loads."""
    contexts = not subject.awaits_callback
    for before, after in subject.pairs:
        # A dynamic graph gives the kernel the compiler's words, whatever the format says.
        source = before if subject.node.is_dynamic else after
        if subject.signature and after and source and source.layout:
            context, layout = subject.context, source.layout
            yield after, compare_signature(subject.signature, context, layout, contexts=contexts)


def kernel_signature(subject: Subject) -> Iterator[Problem]:
    op = _on_its_soc(subject)
    # This SoC has ports of its own. No node has those, so compare only the declaration.
    if subject.signature and op is not subject.op.definition:
        faults = _declaration_faults(subject.signature, op)
        yield from (Problem("error", None, *fault) for fault in faults)
        return
    for task, compared in comparisons(subject):
        for reason, location in compared.faults:
            yield Problem("error", None, reason, location) if location else error(task, reason)


def parameter_order(subject: Subject) -> Iterator[Problem]:
    for fault in _misplaced(subject.signature, _on_its_soc(subject)) if subject.signature else ():
        yield Problem("warning", None, *fault)


def not_checked(subject: Subject) -> Iterator[Problem]:
    for place in subject.signature.skipped if subject.signature else ():
        yield Problem("warning", None, _SKIPPED, place)


def declaration_findings(signature: Signature, op: Definition) -> Iterator[Finding]:
    """What these rules find without a node."""
    yield from (Finding(NOT_CHECKED, "warning", _SKIPPED, place) for place in signature.skipped)
    yield from (Finding(KERNEL_SIGNATURE, "error", *f) for f in _declaration_faults(signature, op))
    yield from (Finding(PARAMETER_ORDER, "warning", *f) for f in _misplaced(signature, op))


def _declaration_faults(signature: Signature, op: Definition) -> Iterator[Mismatch]:
    for declared in signature.declarations_for(op):
        yield from parameter_faults(declared, op, output_shapes=computes_shapes(op))


def _misplaced(signature: Signature, op: Definition) -> Iterator[Mismatch]:
    for declared in signature.declarations_for(op):
        yield from misplaced_parameters(declared, op)


def _on_its_soc(subject: Subject) -> Definition:
    return subject.op.definition.for_soc(subject.node.product.short_soc_version)
