"""Running an operator's callbacks on a node, as GE's compiler does."""

import inspect
from collections.abc import Callable, Mapping

from gentask.ge.api import (
    RETURNS_NOTHING,
    TASKS_ARE_OBJECTS,
    Context,
    GenerateTask,
    KernelLaunchInfo,
    Operator,
)
from gentask.ge.compiler.incoming import incoming_tasks
from gentask.ge.compiler.results import CalcResult, ContractError, Failure, NodeChanges, Result
from gentask.ge.compiler.watchdog import stopping_endless_code
from gentask.ge.definition import Node
from gentask.ge.errors import SUCCESS, InputError, Location
from gentask.ge.raw import TaskType
from gentask.ge.user_code import is_ours, raising_line

_TYPES_FOR_CALLBACK = (
    TaskType.KERNEL,
    TaskType.ALL_KERNEL,
    TaskType.FFTS_PLUS,
    TaskType.VECTOR_ALL_KERNEL,
)


def run(op: Operator, node: Node | None = None, env: Mapping[str, str] | None = None) -> Result:
    """Call CalcOpParam, make the incoming tasks, and call GenerateTask.

    If a callback fails, nothing is raised: the result holds the failure.
    """
    context = Context(op, node, env)
    node, state = context.node, context.raw
    context.knows_requests = op.has_callbacks

    before, failure = state.copy(), None
    if op.calc_op_param_callback and not (node.tiling_sink or node.has_unknown_shape):
        failure = _call(op.calc_op_param_callback, context)
    status = failure.status if failure else SUCCESS
    calc = CalcResult(status=status, changes=NodeChanges.between(before, state))
    incoming = incoming_tasks(context)
    if failure:
        return Result(
            op=op, context=context, calc=calc, incoming=incoming, tasks=None, failure=failure
        )

    context.end_calc_op_param()
    before, tasks = state.copy(), [task.copy() for task in incoming]
    if op.generate_task_callback and not node.tiling_sink:
        failure = _generate(op.generate_task_callback, context, tasks)
    if not any(info.is_valid for info in state.streams):
        for task in tasks:  # without an attached stream, GE overrules what the callback set
            task.raw.set_stream_id(max(context.node.stream, 0))
    return Result(
        op=op,
        context=context,
        calc=calc,
        incoming=incoming,
        tasks=None if failure else tuple(tasks),
        late_changes=NodeChanges.between(before, state),
        failure=failure,
    )


def _generate(
    callback: GenerateTask, context: Context, tasks: list[KernelLaunchInfo]
) -> Failure | None:
    """Call GenerateTask. Its result replaces all from the first kernel task to the last."""
    kernels = [i for i, task in enumerate(tasks) if task.raw.message.type in _TYPES_FOR_CALLBACK]
    edited = [tasks[index] for index in kernels]
    if failure := _call(callback, context, edited):
        return failure
    if not edited:
        return _broken_contract(callback, "the task list is empty, which fails GE's build")
    for task in edited:
        if isinstance(task, bytes):
            return _broken_contract(callback, f"the task list holds bytes; {TASKS_ARE_OBJECTS}")
        if not isinstance(task, KernelLaunchInfo):
            return _broken_contract(callback, f"the task list holds {task!r}, which is not a task")
    span = slice(kernels[0], kernels[-1] + 1) if kernels else slice(None)
    tasks[span] = [task.copy() for task in edited]
    return None


def _call(callback: Callable[..., object], *arguments: object) -> Failure | None:
    try:
        with stopping_endless_code():
            returned = callback(*arguments)
    except InputError as error:
        raise error.at(raising_line(error)) from None
    except (Exception, SystemExit) as error:
        return Failure(error, raising_line(error) or _location_of(callback))
    if returned is not None:
        return _broken_contract(callback, f"the callback returned {returned!r}; {RETURNS_NOTHING}")
    return None


def _broken_contract(callback: Callable[..., object], reason: str) -> Failure:
    return Failure(ContractError(reason), _location_of(callback))


def _location_of(callback: Callable[..., object]) -> Location | None:
    """Where the user defines this callback; None if it is one of gentask's."""
    callback = inspect.unwrap(callback)
    code = getattr(callback, "__code__", None)
    return (
        None
        if code is None or is_ours(callback)
        else Location(code.co_filename, code.co_firstlineno)
    )
