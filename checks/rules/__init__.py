"""The rules that `check` applies to the tasks of one node."""

from gentask.checks.rules.bare_formats import judge_format
from gentask.checks.rules.callbacks import missing_callback
from gentask.checks.rules.signature import (
    KERNEL_SIGNATURE,
    NOT_CHECKED,
    PARAMETER_ORDER,
    comparisons,
    declaration_findings,
)
from gentask.checks.rules.subject import Problem, Subject, arguments_of
from gentask.checks.rules.table import (
    CALLBACK_FAILS,
    NO_CALLBACK,
    PROTOTYPE_MISMATCH,
    RECORDED_TASKS,
    REGISTERED_TWICE,
    RULES,
    UNREACHED_CODE,
    judge,
    judge_together,
)

__all__ = [
    "CALLBACK_FAILS",
    "KERNEL_SIGNATURE",
    "NOT_CHECKED",
    "NO_CALLBACK",
    "PARAMETER_ORDER",
    "PROTOTYPE_MISMATCH",
    "RECORDED_TASKS",
    "REGISTERED_TWICE",
    "RULES",
    "UNREACHED_CODE",
    "Problem",
    "Subject",
    "arguments_of",
    "comparisons",
    "declaration_findings",
    "judge",
    "judge_format",
    "judge_together",
    "missing_callback",
]
