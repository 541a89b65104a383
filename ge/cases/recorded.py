"""The results that a case holds, read as if callbacks had just given them."""

from collections.abc import Mapping
from typing import Any

from gentask.ge.api import Context, KernelLaunchInfo
from gentask.ge.compiler import Failure, Result, incoming_tasks, task_from_json
from gentask.ge.decoding import Uint32, expect
from gentask.ge.definition import Node, Operator
from gentask.ge.errors import SUCCESS, GenTaskError
from gentask.ge.raw import UINT32_MAX


def recorded_result(
    op: Operator, node: Node, env: Mapping[str, str], data: Mapping[str, Any]
) -> Result:
    """The `calc`, `status`, `tasks` and `error` of `data`. Null `tasks` stand for a failure."""
    tasks = _tasks(data["tasks"], node)
    calc = expect(data.get("calc", {}), dict[str, Any], "calc")
    requests = expect(calc.get("attached_streams"), list[Any] | None, "calc.attached_streams")
    node = node.replace(attached_streams=_assigned(node, requests, tasks or ()))
    context = Context(op, node, env)
    calc = {
        "status": expect(calc.get("status", SUCCESS), Uint32, "calc.status"),
        "attached_streams": requests or [],
        "sync_res": expect(calc.get("sync_res", []), list[Any], "calc.sync_res"),
    }
    failure = None
    if tasks is None:
        failure = Failure(GenTaskError(str(data.get("error") or "the case has no tasks")), None)
        # Nothing says what the callbacks read, so any setting may be what they rejected.
        context.attrs_read.update(context.node.attrs)
        context.env_read.update(env)
    incoming = incoming_tasks(context.node)
    return Result(context=context, incoming=incoming, calc=calc, tasks=tasks, failure=failure)


def _tasks(value: object, node: Node) -> tuple[KernelLaunchInfo, ...] | None:
    if (tasks := expect(value, list[Any] | None, "tasks")) is None:
        return None
    return tuple(
        task_from_json(task, node.id, node.stream, f"tasks[{index}]")
        for index, task in enumerate(tasks)
    )


def _assigned(
    node: Node, requests: list[Any] | None, tasks: tuple[KernelLaunchInfo, ...]
) -> tuple[int, ...] | None:
    """The ids that GE gave: by the requests, else by the node, else the first other in use."""
    if requests is not None:
        return node.stream_ids(len(requests))
    if node.attached_streams is not None:
        return node.attached_streams
    others = [task.stream_id for task in tasks if task.stream_id not in (node.stream, UINT32_MAX)]
    return tuple(others[:1]) or None
