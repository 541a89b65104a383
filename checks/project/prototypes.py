"""The rule `prototype-mismatch`: all declarations of one operator must say the same."""

from collections.abc import Iterable, Iterator, Sequence

import attrs

from gentask.checks.findings import Finding, Severity
from gentask.checks.rules import NOT_CHECKED, PROTOTYPE_MISMATCH
from gentask.ge import Operator
from gentask.ge.prototypes import (
    BinaryConfig,
    Disagreement,
    Form,
    Prototype,
    disagreements_of,
    dtype_disagreements,
)
from gentask.ge.wording import listing, plural


def mismatches_in(declarations: Sequence[Prototype]) -> Iterator[Finding]:
    """Compare each with the most trusted one. A part that could not be read is a warning."""
    forms = list(Form)
    first, *others = sorted(declarations, key=lambda p: (forms.index(p.form), p.is_for_ai_cpu))
    for other in others:
        if _are_for_different_socs(first, other):
            continue
        yield from _findings(disagreements_of(first, other))
        if first.form is not other.form and Form.OP_DEF in (first.form, other.form):
            declared, op_def = (other, first) if first.form is Form.OP_DEF else (first, other)
            yield from _findings(dtype_disagreements(declared, op_def))
    for each in declarations:
        if each.gaps and not each.is_for_ai_cpu:
            reason, location = each.gaps[0]
            unread = len(each.gaps) - 1
            more = f" (and {plural(unread, 'similar problem')})" if unread else ""
            yield Finding(
                NOT_CHECKED, "warning", f"{reason}{more}; the rest was compared", location
            )


def _are_for_different_socs(one: Prototype, other: Prototype) -> bool:
    """A build takes only one of two such OpDefs, so they need not agree."""
    if not all(each.form is Form.OP_DEF and each.names_socs for each in (one, other)):
        return False
    ours, theirs = ({*each.operator.socs, *each.operator.other_socs} for each in (one, other))
    return ours.isdisjoint(theirs)


def group_mismatches(op: Operator, op_def: Prototype) -> Iterator[Finding]:
    """The kernel takes a context for each group of its OpDef, whatever the callback gives it."""
    if set(op.groups) != set(op_def.operator.groups):
        here, there = (listing(each.groups) or "none" for each in (op_def.operator, op))
        reason = f"the HCCL groups are {here} here, but {there} in the Python ({op.location})"
        yield Finding(PROTOTYPE_MISMATCH, "error", reason, op_def.location)


def binary_mismatches(config: BinaryConfig, op_def: Prototype) -> Iterator[Finding]:
    """A config for a SoC that the operator lacks is never built, so it gives only warnings."""
    op, soc = op_def.operator, config.path.parent.name.lower()
    is_built = not op_def.names_socs or soc in map(str.lower, (*op.socs, *op.other_socs))
    found = config.disagreements_with(op_def)
    return _findings(found if is_built else (attrs.evolve(d, is_harmless=True) for d in found))


def _findings(disagreements: Iterable[Disagreement]) -> Iterator[Finding]:
    for each in disagreements:
        severity: Severity = "warning" if each.is_harmless else "error"
        yield Finding(PROTOTYPE_MISMATCH, severity, each.reason, each.location)
