"""What the loader finds on a node: its tensors, groups and attached streams."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

import attrs

from gentask.ge.api import Context
from gentask.ge.definition import Node, Port


@attrs.define
class Tensor:
    """One tensor of a node."""

    label: str  # `input:x`, or `input:x[1]` on a dynamic port
    ge_name: str  # `x`, or `x1`
    dims: tuple[int, ...]


@attrs.define(slots=False)
class Tensors:
    """The inputs, or the outputs, of a node."""

    role: str
    ports: Sequence[Port]
    counts: Mapping[str, int]
    node: Node

    @cached_property
    def by_port(self) -> list[list[Tensor]]:
        return [self._on(port) for port in self.ports]

    @cached_property
    def present(self) -> list[Tensor]:
        return [tensor for tensors in self.by_port for tensor in tensors]

    @cached_property
    def by_ge_name(self) -> list[Tensor]:
        """GE's table of names, in which an absent optional stands as a scalar."""
        optional = [port.name for port in self.ports if port.kind == "optional"]
        absent = [Tensor("", name, ()) for name in optional if not self.counts[name]]
        return sorted(self.present + absent, key=lambda tensor: tensor.ge_name)

    def _on(self, port: Port) -> list[Tensor]:
        name, count = port.name, self.counts[port.name]
        if port.kind != "dynamic":
            return [Tensor(f"{self.role}:{name}", name, self.node.dims(name, 0))] * count
        return [
            Tensor(f"{self.role}:{name}[{k}]", f"{name}{k}", self.node.dims(name, k))
            for k in range(count)
        ]


@lru_cache(maxsize=1)  # the tasks of one node are loaded one after another
def sides(context: Context) -> Mapping[str, Tensors]:
    """The node's tensors, under the letter that their tokens start with."""
    op, node = context.op, context.node
    return {
        "i": Tensors("input", op.inputs, node.inputs, node),
        "o": Tensors("output", op.outputs, node.outputs, node),
    }


def group_attributes(context: Context) -> tuple[str, ...]:
    """The attributes that `{hi.hcomN*}` counts: strings whose names start with `group`, sorted."""
    values = context.raw.values
    return tuple(sorted(n for n in values if n.startswith("group") and type(values[n]) is str))


def attached_streams(context: Context) -> tuple[int, ...]:
    """The ids of the node's attached streams.

    Tasks for an operator without callbacks come from elsewhere, so the node's word is taken.
    """
    node = context.node
    if context.raw.streams or context.op.has_callbacks:
        return tuple(info.stream_id for info in context.raw.streams if info.is_valid)
    if node.attached_streams is None:
        return node.stream_ids(1)
    return tuple(stream for stream in node.attached_streams if stream >= 0)


def why_no_contexts(context: Context) -> str:
    """Why HCCL would refuse to make the node's contexts; empty if it would make them.

    Loading an hcom slot, a wait or a record asks for them.
    """
    if not group_attributes(context):
        return "the node has no string attribute whose name starts with 'group'"
    count = len(attached_streams(context))
    if count == 1:
        return ""
    return f"HCCL needs exactly 1 attached stream, requested in calc_op_param; the node has {count}"
