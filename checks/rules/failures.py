"""The rule on callbacks that fail where they had no reason to."""

from collections.abc import Iterator

from gentask import ge
from gentask.checks.faults import Fault
from gentask.checks.rules.dynamic_graphs import DYNAMIC_ADVICE
from gentask.checks.rules.subject import Problem, Subject
from gentask.ge.api import Aspect
from gentask.ge.definition import BLOCK_DIM_ATTR

# No callback rejects a value by raising one of these.
_BUGS = (NameError, AttributeError, TypeError)


def callback_fails(subject: Subject) -> Iterator[Problem]:
    failure = subject.result.failure
    if failure is None:
        return
    error, soc = failure.exception, subject.node.soc
    cause = failure.reason
    if skipped := subject.result.skipped_step:
        cause += f" ({skipped}; {DYNAMIC_ADVICE})"
    role = "calc_op_param" if subject.result.status is None else "generate_task"
    if isinstance(error, Fault):  # C++ that crashed or hung, which no node excuses
        yield Problem("error", None, f"on {soc}, {cause}", failure.location)
    elif _is_supported(subject, error) and (
        isinstance(error, _BUGS) or _has_defaults(subject.context)
    ):
        reason = f"{role} fails on {soc}, which the operator declares: {cause}"
        yield Problem("error", None, reason, failure.location)


def _is_supported(subject: Subject, error: BaseException) -> bool:
    """Whether the node is one that a callback should cope with, its attributes apart."""
    node, kernel = subject.node, subject.incoming_kernel
    assigned = node.attached_streams
    requested = len(subject.result.calc.attached_streams)
    return bool(
        subject.op.definition.declares(node.soc)
        and node.stream >= 0
        and (
            assigned is None
            or node.is_dynamic
            or sum(stream >= 0 for stream in assigned) >= requested
        )
        and kernel
        and kernel.text
        and kernel.layout
        and not (isinstance(error, ge.FormatError) and error.text == kernel.text)
    )


def _has_defaults(context: ge.Context) -> bool:
    """Whether all that the callbacks read had its default value. A required attribute has none."""
    values = context.node.attrs
    declared = {attr.name: attr for attr in context.definition.attrs}

    def is_default(name: str) -> bool:
        value = values.get(name)
        if name == BLOCK_DIM_ATTR:
            return type(value) is int and value > 0
        if name not in declared:
            return value is None
        if declared[name].default is None:
            return name in context.groups and bool(value)
        return bool(value == declared[name].default)

    return all(map(is_default, context.reads.names(Aspect.ATTR))) and context.reads.names(
        Aspect.ENV
    ).isdisjoint(context.env)
