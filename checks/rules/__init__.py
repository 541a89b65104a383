"""The rules that `check` applies to the tasks of one node."""

from gentask.checks.rules.bare_formats import judge_format
from gentask.checks.rules.signature import comparisons
from gentask.checks.rules.subject import Subject, arguments_of
from gentask.checks.rules.table import (
    CALLBACK_FAILS,
    RECORDED_TASKS,
    RULES,
    UNREACHED_CODE,
    judge,
    judge_together,
)

__all__ = [
    "CALLBACK_FAILS",
    "RECORDED_TASKS",
    "RULES",
    "UNREACHED_CODE",
    "Subject",
    "arguments_of",
    "comparisons",
    "judge",
    "judge_format",
    "judge_together",
]
