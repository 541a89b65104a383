"""What GE's compiler does before, between and after the two callbacks."""

from gentask.ge.compiler.runner import Failure, Result, incoming_tasks, run
from gentask.ge.compiler.task_json import (
    MOST_SUB_TASKS,
    group_name,
    sub_tasks,
    task_from_json,
    task_to_json,
)

__all__ = [
    "MOST_SUB_TASKS",
    "Failure",
    "Result",
    "group_name",
    "incoming_tasks",
    "run",
    "sub_tasks",
    "task_from_json",
    "task_to_json",
]
