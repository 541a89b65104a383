"""The tensors of a node, as the loader finds them."""

import enum
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

import attrs

from gentask.ge.api import Context
from gentask.ge.definition import Node, Port
from gentask.ge.formats import SlotKind


class Role(enum.Enum):
    """Whether a tensor is an input or an output."""

    INPUT = "input"
    OUTPUT = "output"


# The tokens that name tensors.
ROLE_OF_KIND = {
    SlotKind.INPUT: Role.INPUT,
    SlotKind.INPUT_DESC: Role.INPUT,
    SlotKind.INPUT_INSTANCE: Role.INPUT,
    SlotKind.OUTPUT: Role.OUTPUT,
    SlotKind.OUTPUT_DESC: Role.OUTPUT,
    SlotKind.OUTPUT_INSTANCE: Role.OUTPUT,
}
PORT_KINDS = (SlotKind.INPUT, SlotKind.OUTPUT)
DESC_KINDS = (SlotKind.INPUT_DESC, SlotKind.OUTPUT_DESC)
INSTANCE_KINDS = (SlotKind.INPUT_INSTANCE, SlotKind.OUTPUT_INSTANCE)


@attrs.frozen
class Tensor:
    """One tensor of a node. `str()` gives `input x`, or `input xs[1]` on a dynamic port."""

    role: Role
    port: str
    instance: int | None = None  # on a dynamic port
    dims: tuple[int, ...] = attrs.field(default=(), eq=False)

    @property
    def name(self) -> str:
        return self.port if self.instance is None else f"{self.port}[{self.instance}]"

    @property
    def ge_name(self) -> str:
        return self.port if self.instance is None else f"{self.port}{self.instance}"

    def __str__(self) -> str:
        return f"{self.role.value} {self.name}"


@attrs.frozen(slots=False)
class Tensors:
    """The inputs, or the outputs, of a node."""

    role: Role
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
        """The tensors, sorted by GE's names. An absent optional one is included as a scalar."""
        optional = [port.name for port in self.ports if port.kind == "optional"]
        absent = [Tensor(self.role, name) for name in optional if not self.counts[name]]
        return sorted(self.present + absent, key=lambda tensor: tensor.ge_name)

    def _on(self, port: Port) -> list[Tensor]:
        name, is_list = port.name, port.kind == "dynamic"
        return [
            Tensor(self.role, name, number if is_list else None, self.node.dims(name, number))
            for number in range(self.counts[name])
        ]


@attrs.frozen
class Sides:
    """The inputs and the outputs of a node."""

    inputs: Tensors
    outputs: Tensors

    def named_by(self, kind: SlotKind) -> Tensors:
        return self.inputs if ROLE_OF_KIND[kind] is Role.INPUT else self.outputs


@lru_cache(maxsize=1)  # the tasks of one node are loaded one after another
def sides_of(context: Context) -> Sides:
    op, node = context.definition, context.node
    return Sides(
        Tensors(Role.INPUT, op.inputs, node.inputs, node),
        Tensors(Role.OUTPUT, op.outputs, node.outputs, node),
    )
