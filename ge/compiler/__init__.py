"""What GE's compiler does before, between and after the two callbacks."""

from gentask.ge.compiler.advice import with_advice
from gentask.ge.compiler.format_rule import (
    FUSED_ATTR,
    OVERFLOW_ATTR,
    NotCompiledError,
    incoming_format,
    takes_tiling,
)
from gentask.ge.compiler.incoming import incoming_tasks
from gentask.ge.compiler.results import CalcResult, ContractError, Failure, NodeChanges, Result
from gentask.ge.compiler.runner import run
from gentask.ge.compiler.task_json import task_from_json, task_to_json, tasks_from_json
from gentask.ge.compiler.watchdog import EndlessError

__all__ = [
    "FUSED_ATTR",
    "OVERFLOW_ATTR",
    "CalcResult",
    "ContractError",
    "EndlessError",
    "Failure",
    "NodeChanges",
    "NotCompiledError",
    "Result",
    "incoming_format",
    "incoming_tasks",
    "run",
    "takes_tiling",
    "task_from_json",
    "task_to_json",
    "tasks_from_json",
    "with_advice",
]
