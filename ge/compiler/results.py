"""What running the callbacks gives, and its JSON."""

from collections.abc import Mapping
from copy import copy
from typing import Any

import attrs

from gentask.ge.api import Context, KernelLaunchInfo, NodeState, Operator, StreamInfo, SyncResInfo
from gentask.ge.compiler.advice import with_advice
from gentask.ge.compiler.task_json import task_to_json
from gentask.ge.decoding import without_empty
from gentask.ge.errors import GRAPH_FAILED, SUCCESS, GenTaskError, Location
from gentask.ge.wording import listing


class ContractError(GenTaskError):
    """A callback ended without raising, but left something that GE cannot use."""


@attrs.frozen
class Failure:
    """Why a callback failed: the `exception`, and the `location` of the user's line."""

    exception: BaseException
    location: Location | None

    @property
    def status(self) -> int:
        """The number that GE sees (`ge::graphStatus`)."""
        return self.exception.status if isinstance(self.exception, GenTaskError) else GRAPH_FAILED

    @property
    def reason(self) -> str:
        """The error as text, with what to write if a habit from C++ caused it."""
        error = self.exception
        text = str(error) if isinstance(error, GenTaskError) else f"{type(error).__name__}: {error}"
        return with_advice(text, error)

    def __str__(self) -> str:
        return f"{self.location}: {self.reason}" if self.location else self.reason


@attrs.frozen(kw_only=True)
class NodeChanges:
    """What one callback set on the node. A field is None or empty if it was not changed."""

    workspaces: tuple[int, ...] | None = None
    attrs: Mapping[str, int | str | tuple[str, ...]] = attrs.Factory(dict)
    attached_streams: tuple[StreamInfo, ...] = ()  # the requests, without GE's answers
    sync_res: tuple[SyncResInfo, ...] = ()

    @classmethod
    def between(cls, before: NodeState, after: NodeState) -> "NodeChanges":
        sizes, streams, sync_res = after.workspace_bytes, after.streams, after.sync_resources
        return cls(
            workspaces=None if sizes == before.workspace_bytes else tuple(sizes),
            attrs={k: v for k, v in after.values.items() if _differ(v, before.values.get(k))},
            attached_streams=() if streams == before.streams else tuple(map(copy, streams)),
            sync_res=() if sync_res == before.sync_resources else tuple(map(copy, sync_res)),
        )

    def apply(self, state: NodeState) -> None:
        """Make the same changes to `state`."""
        if self.workspaces is not None:
            state.workspace_bytes = list(self.workspaces)
        state.values.update(self.attrs)
        state.set_attached_stream_infos(self.attached_streams)
        state.set_sync_res_infos(self.sync_res)

    def requests_json(self) -> dict[str, Any]:
        return {
            "attached_streams": [info.to_json() for info in self.attached_streams],
            "sync_res": [info.to_json() for info in self.sync_res],
        }

    def settings_json(self) -> dict[str, Any]:
        sizes = {} if self.workspaces is None else {"workspaces": list(self.workspaces)}
        return sizes | ({"attrs": dict(self.attrs)} if self.attrs else {})


@attrs.frozen(kw_only=True)
class CalcResult:
    """The `status` that CalcOpParam returned, and the `changes` that it made to the node."""

    status: int = SUCCESS
    changes: NodeChanges = attrs.Factory(NodeChanges)

    @property
    def attached_streams(self) -> tuple[StreamInfo, ...]:
        """The streams that it requested."""
        return self.changes.attached_streams

    @property
    def sync_res(self) -> tuple[SyncResInfo, ...]:
        """The events and notifies that it requested."""
        return self.changes.sync_res

    def to_json(self) -> dict[str, Any]:
        """The `calc` key of a case."""
        return {"status": self.status, **self.changes.requests_json()}


@attrs.frozen(kw_only=True, repr=False)
class Result:
    """What running both callbacks of `op` gave.

    `tasks` are the node's final tasks, or None after a `failure`. `incoming` are the tasks that the
    compiler made, and `context` is as the callbacks left it. `calc` is what CalcOpParam did, and
    `late_changes` is what GenerateTask set on the node. `is_recorded` means that it was read from a
    case, and that no callback ran.

    >>> from gentask import ge
    >>> ge.run(ge.Operator("Scale", [ge.Input("x")], [ge.Output("y")]))
    <Result of Scale on Ascend910B1: aicore_with_handle>
    """

    op: Operator
    context: Context
    calc: CalcResult
    incoming: tuple[KernelLaunchInfo, ...]
    tasks: tuple[KernelLaunchInfo, ...] | None
    late_changes: NodeChanges = attrs.Factory(NodeChanges)
    failure: Failure | None = None
    is_recorded: bool = False

    @property
    def status(self) -> int | None:
        """GenerateTask's status; None if CalcOpParam failed, so that it never ran."""
        if self.calc.status != SUCCESS:
            return None
        return self.failure.status if self.failure else SUCCESS

    @property
    def skipped_step(self) -> str:
        """A step that GE skips on this node, though the callbacks may need it; else empty."""
        node = self.context.node
        if self.op.calc_op_param_callback and node.has_unknown_shape:
            return "GE skips calc_op_param, since a shape is unknown"
        if node.is_dynamic and (self.calc.attached_streams or self.calc.sync_res):
            return "in a dynamic graph, GE answers no request before generate_task"
        return ""

    def to_json(self) -> dict[str, Any]:
        """The keys that `gentask run --json` adds to a case."""
        tasks = None if self.tasks is None else [task_to_json(task) for task in self.tasks]
        late_requests = without_empty(self.late_changes.requests_json())
        changes = {
            "calc_op_param": self.calc.changes.settings_json(),
            "generate_task": self.late_changes.settings_json() | late_requests,
        }
        always = {"calc": self.calc.to_json(), "status": self.status, "tasks": tasks}
        error = self.failure and str(self.failure)
        return always | without_empty({"node_changes": without_empty(changes), "error": error})

    def __repr__(self) -> str:
        outcome = (
            f"fails: {self.failure}" if self.failure else listing(t.kind for t in self.tasks or ())
        )
        return f"<Result of {self.op.type} on {self.context.node.soc}: {outcome}>"


def _differ(one: object, other: object) -> bool:
    """Like `!=`, except that 1 differs from True, and a NaN does not differ from itself."""
    return one is not other and (type(one) is not type(other) or one != other)
