"""The results that a case holds, read as if callbacks had just given them."""

from collections.abc import Mapping
from typing import Any, TypeVar

import attrs

from gentask.ge.api import Context, KernelLaunchInfo, Operator, StreamInfo, SyncResInfo
from gentask.ge.compiler import (
    CalcResult,
    Failure,
    NodeChanges,
    Result,
    incoming_tasks,
    tasks_from_json,
)
from gentask.ge.decoding import Int64, Text, Uint32, expect, known_keys
from gentask.ge.definition import Node
from gentask.ge.errors import GRAPH_FAILED, SUCCESS, GenTaskError, InputError
from gentask.ge.raw import UINT32_MAX

_Request = TypeVar("_Request", StreamInfo, SyncResInfo)
_SETTINGS = ("workspaces", "attrs")
_REQUESTS = ("attached_streams", "sync_res")


def recorded_result(
    op: Operator, node: Node, env: Mapping[str, str], data: Mapping[str, Any]
) -> Result:
    """The `calc`, `status`, `tasks` and `error` of `data`. Null `tasks` stand for a failure."""
    if "tasks" not in data:
        raise InputError("the case has no `tasks`, so it holds no results")
    tasks = _tasks(data["tasks"], node)
    calc = expect(data.get("calc", {}), dict[str, Any], "calc")
    early, late = _changes(calc, data.get("node_changes", {}))
    if calc.get("attached_streams") is None:
        context = Context(
            op, node.replace(attached_streams=_streams_in_use(node, tasks or ())), env
        )
    else:
        context = Context(op, node, env)
        context.knows_requests = True
    early.apply(context.raw)
    incoming = incoming_tasks(context)
    context.end_calc_op_param()
    late.apply(context.raw)
    status = expect(calc.get("status", SUCCESS), Uint32, "calc.status")
    return Result(
        op=op,
        context=context,
        calc=CalcResult(status=status, changes=early),
        incoming=incoming,
        tasks=tasks,
        late_changes=late,
        failure=_failure(data, status) if tasks is None else None,
        is_recorded=True,
    )


def _failure(data: Mapping[str, Any], calc_status: int) -> Failure:
    status = calc_status or data.get("status")
    reason = str(data.get("error") or "the case has no tasks")
    return Failure(GenTaskError(reason, status if type(status) is int else GRAPH_FAILED), None)


def _tasks(value: object, node: Node) -> tuple[KernelLaunchInfo, ...] | None:
    tasks = expect(value, list[Any] | None, "tasks")
    return None if tasks is None else tasks_from_json(tasks, node, "tasks")


def _streams_in_use(node: Node, tasks: tuple[KernelLaunchInfo, ...]) -> tuple[int, ...] | None:
    """The attached streams of a case that records no request.

    They are those that the node lists. If it lists none, the first other stream that a task uses.
    """
    if node.attached_streams is not None:
        return node.attached_streams
    others = [task.stream_id for task in tasks if task.stream_id not in (node.stream, UINT32_MAX)]
    return tuple(others[:1]) or None


def _changes(calc: Mapping[str, Any], value: object) -> tuple[NodeChanges, NodeChanges]:
    """What each callback changed. The requests of CalcOpParam are in `calc`."""
    both = known_keys(value, ("calc_op_param", "generate_task"), "node_changes")
    first, second = "node_changes.calc_op_param", "node_changes.generate_task"
    early = known_keys(both.get("calc_op_param", {}), _SETTINGS, first)
    late = known_keys(both.get("generate_task", {}), (*_SETTINGS, *_REQUESTS), second)
    return (
        NodeChanges(**_settings(early, first), **_requests(calc, "calc")),
        NodeChanges(**_settings(late, second), **_requests(late, second)),
    )


def _settings(keys: Mapping[str, Any], what: str) -> dict[str, Any]:
    values = dict[Text, Int64 | Text | tuple[Text, ...]]
    return {
        "workspaces": expect(
            keys.get("workspaces"), tuple[Int64, ...] | None, f"{what}.workspaces"
        ),
        "attrs": expect(keys.get("attrs", {}), values, f"{what}.attrs"),
    }


def _requests(keys: Mapping[str, Any], what: str) -> dict[str, Any]:
    return {
        "attached_streams": _infos(
            StreamInfo, keys.get("attached_streams"), f"{what}.attached_streams"
        ),
        "sync_res": _infos(SyncResInfo, keys.get("sync_res"), f"{what}.sync_res"),
    }


def _infos(cls: type[_Request], value: object, what: str) -> tuple[_Request, ...]:
    infos = []
    for index, item in enumerate(expect(value, list[Any] | None, what) or ()):
        keys = known_keys(item, attrs.fields_dict(cls), f"{what}[{index}]")
        try:
            # GE needs a name, but a case that was written by hand may leave it out.
            infos.append(cls(**{**keys, "name": keys.get("name") or "unnamed"}))
        except (TypeError, ValueError, GenTaskError) as error:
            raise InputError(f"{what}[{index}]: {error}") from None
    return tuple(infos)
