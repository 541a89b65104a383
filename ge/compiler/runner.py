"""Running an operator's callbacks on a node, as GE's compiler does."""

from collections.abc import Callable, Mapping
from typing import Any

import attrs

from gentask.ge.api import Context, KernelLaunchInfo
from gentask.ge.compiler.task_json import task_from_json, task_to_json
from gentask.ge.definition import GenerateTask, Node, Operator
from gentask.ge.errors import (
    GRAPH_FAILED,
    SUCCESS,
    GenTaskError,
    InputError,
    Location,
    is_ours,
    raising_line,
)
from gentask.ge.raw import TaskType

_TYPES_FOR_CALLBACK = (
    TaskType.KERNEL,
    TaskType.ALL_KERNEL,
    TaskType.FFTS_PLUS,
    TaskType.VECTOR_ALL_KERNEL,
)


@attrs.frozen
class Failure:
    """Why a callback failed."""

    exception: BaseException
    location: Location | None

    @property
    def status(self) -> int:
        return self.exception.status if isinstance(self.exception, GenTaskError) else GRAPH_FAILED

    def __str__(self) -> str:
        error = self.exception
        reason = (
            str(error) if isinstance(error, GenTaskError) else f"{type(error).__name__}: {error}"
        )
        return f"{self.location}: {reason}" if self.location else reason


@attrs.frozen(kw_only=True)
class Result:
    """What running both callbacks gave."""

    context: Context  # as the callbacks left it
    incoming: tuple[KernelLaunchInfo, ...]  # as the compiler made them
    calc: Mapping[str, Any]  # the status and requests of CalcOpParam
    tasks: tuple[KernelLaunchInfo, ...] | None  # None after a failure
    failure: Failure | None = None

    @property
    def status(self) -> int | None:
        """GenerateTask's status; None if CalcOpParam failed, so that it never ran."""
        if self.calc["status"] != SUCCESS:
            return None
        return self.failure.status if self.failure else SUCCESS

    def to_json(self) -> dict[str, Any]:
        tasks = None if self.tasks is None else [task_to_json(task) for task in self.tasks]
        results = {"calc": dict(self.calc), "status": self.status, "tasks": tasks}
        return results | ({"error": str(self.failure)} if self.failure else {})


def run(op: Operator, node: Node | None = None, env: Mapping[str, str] | None = None) -> Result:
    """Call CalcOpParam, assign the streams, then call GenerateTask. A failure is not raised."""
    context = Context(op, node, env)
    incoming = incoming_tasks(context.node)
    skipped = context.node.tiling_sink
    calc_op_param = None if skipped else op.calc_op_param_callback
    generate_task = None if skipped else op.generate_task_callback

    failure = _call(calc_op_param, context) if calc_op_param else None
    calc = {
        "status": failure.status if failure else SUCCESS,
        "attached_streams": [info.to_json() for info in context.raw.streams],
        "sync_res": [info.to_json() for info in context.raw.sync_resources],
    }
    tasks = [task.copy() for task in incoming]
    if failure is None:
        context.assign_streams()
        failure = _generate(generate_task, context, tasks) if generate_task else None
    if failure:
        return Result(context=context, incoming=incoming, calc=calc, tasks=None, failure=failure)
    if not any(info.is_valid for info in context.raw.streams):
        for task in tasks:  # without an attached stream, GE overrules what the callback set
            task.raw.set_stream_id(max(context.stream_id, 0))
    return Result(context=context, incoming=incoming, calc=calc, tasks=tuple(tasks))


def incoming_tasks(node: Node) -> tuple[KernelLaunchInfo, ...]:
    """The tasks that the compiler made for a resolved node."""
    return tuple(
        task_from_json(task, node.id, node.stream, f"node.tasks[{index}]")
        for index, task in enumerate(node.tasks or ())
    )


def _generate(
    callback: GenerateTask, context: Context, tasks: list[KernelLaunchInfo]
) -> Failure | None:
    """Replace the span from the first kernel task to the last with the callback's result."""
    kernels = [i for i, task in enumerate(tasks) if task.raw.message.type in _TYPES_FOR_CALLBACK]
    edited = [tasks[index] for index in kernels]
    if failure := _call(callback, context, edited):
        return failure
    if not edited:
        return _broken_contract(callback, "the task list is empty, which fails GE's build")
    for task in edited:
        if not isinstance(task, KernelLaunchInfo):
            return _broken_contract(callback, f"the task list holds {task!r}, which is no task")
    span = slice(kernels[0], kernels[-1] + 1) if kernels else slice(None)
    tasks[span] = [task.copy() for task in edited]
    return None


def _call(callback: Callable[..., object], *arguments: object) -> Failure | None:
    try:
        returned = callback(*arguments)
    except InputError as error:
        raise error.at(raising_line(error)) from None
    except (Exception, SystemExit) as error:
        return Failure(error, raising_line(error) or _definition(callback))
    if returned is not None:
        rule = "it must change its arguments in place, and raise ge.GenTaskError to fail"
        return _broken_contract(callback, f"the callback returned {returned!r}; {rule}")
    return None


def _broken_contract(callback: object, reason: str) -> Failure:
    return Failure(GenTaskError(reason), _definition(callback))


def _definition(callback: object) -> Location | None:
    code = getattr(callback, "__code__", None)
    return (
        None
        if code is None or is_ours(callback)
        else Location(code.co_filename, code.co_firstlineno)
    )
