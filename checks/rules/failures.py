"""The rule on callbacks that fail. The caller decides whether a failure was expected."""

from collections.abc import Iterator

from gentask.checks.faults import Fault
from gentask.checks.rules.dynamic_graphs import DYNAMIC_ADVICE
from gentask.checks.rules.subject import Problem, Subject


def callback_fails(subject: Subject) -> Iterator[Problem]:
    result, soc = subject.result, subject.node.soc
    if result.failure is None:
        return
    cause = result.failure.reason
    if skipped := result.skipped_step:
        cause += f" ({skipped}; {DYNAMIC_ADVICE})"
    role = "calc_op_param" if result.status is None else "generate_task"
    if isinstance(fault := result.failure.exception, Fault):  # its message names the callback
        yield Problem("error", None, f"on {soc}, {cause}", fault.place)
    else:
        yield Problem("error", None, f"{role} fails on {soc}: {cause}", result.failure.location)
