"""A node: one use of an operator in a graph, with all that a callback could read from it."""

import difflib
import enum
from collections.abc import Callable, Collection, Mapping
from copy import copy
from typing import Annotated, Any, TypeVar

import attrs
from msgspec import Meta

from gentask.ge import limits
from gentask.ge.decoding import Int64, Size, Text, expect, known_keys
from gentask.ge.definition.attributes import ATTR_KINDS, Attr
from gentask.ge.definition.definition import Definition
from gentask.ge.definition.kernel_build import KernelBuild
from gentask.ge.definition.ports import Port
from gentask.ge.definition.tensor_types import DataType, Format
from gentask.ge.errors import InputError
from gentask.ge.products import (
    AMBIGUOUS_SOC,
    DEFAULT_SOC,
    OLDER_910B,
    Product,
    product_named,
    product_of,
    soc_named,
)
from gentask.ge.wording import did_you_mean

_Enum = TypeVar("_Enum", bound=enum.Enum)
_Counts = dict[str, Annotated[int, Meta(ge=0, le=limits.TENSORS)]]
_Dims = Annotated[
    tuple[Annotated[int, Meta(ge=-2, le=2**63 - 1)], ...], Meta(max_length=limits.RANK)
]
_StreamId = Annotated[int, Meta(ge=-1, le=2**32 - 1)]
_Bytes = Annotated[int, Meta(ge=-1, le=2**63 - 1)]  # -1: not known until the graph runs
_Workspaces = Annotated[tuple[_Bytes, ...], Meta(max_length=limits.WORKSPACES)]
_Tasks = Annotated[tuple[dict[str, Any], ...], Meta(max_length=limits.INCOMING_TASKS)]

DEFAULT_BLOCK_DIM = 8
BLOCK_DIM_ATTR = "tvm_blockdim"  # set by the compiler, on every node


def _key(type: Any, default: Any) -> Any:
    """A field of `Node`. Its value is checked against `type`, unless it is the default."""

    def check(value: object, field: "attrs.Attribute[Any]") -> Any:
        return copy(value) if value is default else expect(value, type, f"node.{field.name}")

    convert: Callable[..., Any] = attrs.Converter(check, takes_field=True)  # type: ignore[assignment]
    return attrs.field(default=default, converter=convert)


@attrs.frozen(kw_only=True, init=False, repr=False)
class Node:
    """One use of an operator in a graph (`ge::Node`), as the `node` of a case gives it.

    Every key has a default; `resolve` fills in those that need the IR.

    - `name` and `id` identify the node, and `soc` is the chip that it is compiled for.
    - `inputs` and `outputs` give the number of tensors on each port, and `attrs` the values.
    - `shapes`, `dtypes` and `formats` describe the tensors of each port.
    - `const_inputs` and `empty_outputs` list the ports that are constant, or always empty.
    - `workspaces` holds sizes in bytes, and `stream` is the main stream.
    - `attached_streams` holds the ids that GE gives to the requested streams.
    - `compile` and `memset` say how the incoming tasks are made; `tasks` gives them outright.
    - `dynamic_graph` puts the node in a dynamic graph, and `tiling_sink` tiles on the device.
    - `tiling`, `tiling_context` and `overflow_buffer` say whether the loader has each of these.

    >>> Node(soc="Ascend950PR_957b", inputs={"bias": 0})
    Node(soc='Ascend950PR_957b', inputs={'bias': 0})
    """

    name: str = _key(Text, "node")
    id: int = _key(Size, 1)
    soc: str = _key(str, DEFAULT_SOC)
    inputs: Mapping[str, int] = _key(_Counts, {})  # tensors on each port
    outputs: Mapping[str, int] = _key(_Counts, {})
    attrs: Mapping[str, Any] = _key(dict[Text, Any], {})  # None: the node lacks it
    shapes: Mapping[str, tuple[tuple[int, ...], ...]] = _key(dict[str, tuple[_Dims, ...]], {})
    dtypes: Mapping[str, str | int] = _key(dict[str, str | int], {})
    formats: Mapping[str, str | int] = _key(dict[str, str | int], {})
    const_inputs: tuple[str, ...] = _key(tuple[str, ...], ())
    empty_outputs: tuple[str, ...] = _key(tuple[str, ...], ())
    workspaces: tuple[int, ...] = _key(_Workspaces, (16 << 20,))
    stream: int = _key(_StreamId, 0)
    attached_streams: tuple[int, ...] | None = _key(tuple[_StreamId, ...] | None, None)
    compile: Mapping[str, Any] | None = _key(dict[str, Any] | None, None)  # see `build`
    memset: bool = _key(bool, False)  # the compiler clears the outputs in a task of its own
    # None: the compiler makes them.
    tasks: tuple[dict[str, Any], ...] | None = _key(_Tasks | None, None)
    dynamic_graph: bool = _key(bool, False)
    tiling: bool = _key(bool, True)
    tiling_context: bool = _key(bool, False)
    tiling_sink: bool = _key(bool, False)
    overflow_buffer: bool = _key(bool, False)

    def __init__(self, /, **keys: Any) -> None:
        if "soc" in keys:
            keys["soc"] = soc_named(expect(keys["soc"], str, "node.soc"))
        self.__attrs_init__(**known_keys(keys, NODE_KEYS, "node"))
        if self.compile is not None:
            KernelBuild.from_json(self.compile)
        if self.memset and self.tasks is not None:
            raise InputError(
                "node.memset adds to the compiler's tasks, so it cannot go with node.tasks"
            )
        for port in self.dtypes:
            self.data_type(port)
        for port in self.formats:
            self.format(port)

    @classmethod
    def of(cls, op: Definition, /, **keys: Any) -> "Node":
        """A node of this operator, on its default SoC unless the keys name another."""
        return cls(**({"soc": op.default_soc} | keys))

    @property
    def product(self) -> Product:
        """The family of the node's SoC."""
        return product_of(self.soc)

    @property
    def soc_version(self) -> str:
        """The SoC's full name, as GE gives it."""
        return AMBIGUOUS_SOC if self.soc == OLDER_910B else self.soc

    @property
    def build(self) -> KernelBuild:
        """How the node's kernel was compiled."""
        return KernelBuild() if self.compile is None else KernelBuild.from_json(self.compile)

    @property
    def has_unknown_shape(self) -> bool:
        """Whether a tensor of the node has a dimension that is known only when the graph runs."""
        counts = {**self.outputs, **self.inputs}
        return any(
            dim < 0
            for port, shapes in self.shapes.items()
            for dims in shapes[: counts.get(port, 1)]
            for dim in dims
        )

    @property
    def is_dynamic(self) -> bool:
        """Whether the node is in a dynamic graph, as every node of unknown shape is."""
        return self.dynamic_graph or self.has_unknown_shape

    @property
    def splits_kernel(self) -> bool:
        """Whether the kernel is split between AI Cores and Vector Cores if it has many blocks."""
        return (
            self.product.splits_kernels and self.build.core_type.can_split and not self.is_dynamic
        )

    def has_output(self, port: str) -> bool:
        """False for an output that is absent or always empty."""
        return bool(self.outputs.get(port, 1)) and port not in self.empty_outputs

    def dims(self, port: str, instance: int) -> tuple[int, ...]:
        """The shape of one tensor. One that is not listed is a scalar."""
        shapes = self.shapes.get(port, ())
        return shapes[instance] if instance < len(shapes) else ()

    def data_type(self, port: str) -> DataType:
        """The data type of this port's tensors; FLOAT16 unless `dtypes` names one."""
        return _named(DataType, "DT_", self.dtypes.get(port, "FLOAT16"), f"node.dtypes.{port}")

    def format(self, port: str) -> Format:
        """The format of this port's tensors; ND unless `formats` names one."""
        return _named(Format, "FORMAT_", self.formats.get(port, "ND"), f"node.formats.{port}")

    def stream_ids(self, requests: int) -> tuple[int, ...]:
        """The ids that GE gives to this many requested streams. Some may get none."""
        if self.attached_streams is not None:
            return self.attached_streams[:requests]
        return tuple((max(self.stream, 0) + 1 + number) % 2**32 for number in range(requests))

    def replace(self, /, **keys: Any) -> "Node":
        """A copy with these keys changed."""
        return Node(**(self.to_json() | keys))

    def to_json(self) -> dict[str, Any]:
        """The keys that differ from their defaults."""
        values = {name: getattr(self, name) for name in NODE_KEYS}
        return {name: value for name, value in values.items() if value != NODE_KEYS[name].default}

    def __repr__(self) -> str:
        return f"Node({', '.join(f'{key}={value!r}' for key, value in self.to_json().items())})"

    def resolve(self, op: Definition) -> "Node":
        """Check this node against `op`, and give a copy with every port and attribute filled in."""
        if self.soc == AMBIGUOUS_SOC and is_ambiguous_for(op):
            raise _ambiguous_soc(op)
        inputs = _counts(op.inputs, self.inputs, "node.inputs")
        outputs = _counts(op.outputs, self.outputs, "node.outputs")
        if (tensors := sum(inputs.values()) + sum(outputs.values())) > limits.TENSORS:
            raise InputError(f"the node has {tensors} tensors; the limit is {limits.TENSORS}")
        for key in ("shapes", "dtypes", "formats"):
            _check_ports(getattr(self, key), inputs | outputs, f"node.{key}")
        _check_ports(self.const_inputs, inputs, "node.const_inputs")
        _check_ports(self.empty_outputs, outputs, "node.empty_outputs")
        values = _attr_values(op, self.attrs)
        if self.tasks is None:
            all_cores = self.product.cube_cores + self.product.vector_cores
            values.setdefault(
                BLOCK_DIM_ATTR, all_cores if self.splits_kernel else DEFAULT_BLOCK_DIM
            )
        return self.replace(inputs=inputs, outputs=outputs, attrs=values)


NODE_KEYS = attrs.fields_dict(Node)


def is_ambiguous_for(op: Definition) -> bool:
    """Whether the operator declares the family `Ascend910B`, but not the chip of that name."""
    return AMBIGUOUS_SOC in op.socs and not op.declares(AMBIGUOUS_SOC)


def _ambiguous_soc(op: Definition) -> InputError:
    atlas_a2 = product_named(AMBIGUOUS_SOC).example_soc
    return InputError(
        f"node.soc {AMBIGUOUS_SOC!r} is the full name of an older chip, "
        f"which {op.type} does not declare",
        hint=f"For Atlas A2, write {atlas_a2!r} or 'ascend910b'. For that chip, {OLDER_910B!r}.",
    )


def _named(members: type[_Enum], prefix: str, name: str | int, what: str) -> _Enum:
    """The enum member with this number or name. The name may have GE's prefix, and any case."""
    if isinstance(name, str) and name in members.__members__:
        return members[name]
    for member in members:
        if name == member.value or str(name).upper().removeprefix(prefix) == member.name.upper():
            return member
    raise InputError(f"{what} is {name!r}; {did_you_mean(str(name), members.__members__)}")


def _check_ports(names: Collection[str], ports: Collection[str], what: str) -> None:
    for name in names:
        if name not in ports:
            raise InputError(f"{what} names no port {name!r}; {did_you_mean(name, ports)}")


def _counts(ports: tuple[Port, ...], given: Mapping[str, int], what: str) -> dict[str, int]:
    counts = {port.name: given.get(port.name, 1) for port in ports}
    _check_ports(given, counts, what)
    for port in ports:
        count = counts[port.name]
        if (port.kind == "required" and count != 1) or (port.kind == "optional" and count > 1):
            raise InputError(f"{what}.{port.name} is {count}, but that port is {port.kind}")
    return counts


def _attr_values(op: Definition, given: Mapping[str, Any]) -> dict[str, Any]:
    values = {attr.name: _attr_value(attr, given) for attr in op.attrs}
    unset = [name for name in values if name not in given]
    for name, value in given.items():
        if name not in values:
            _refuse_misspelling(name, unset)
            values[name] = expect(
                value, Int64 | Text | bool | float | list[Any] | None, f"node.attrs.{name}"
            )
    return values


def _attr_value(attr: Attr, given: Mapping[str, Any]) -> Any:
    if attr.name in given:
        value = given[attr.name]
        return None if value is None else attr.check(value, "the value")
    if attr.default is not None:
        return attr.default
    # Each string differs, so that two groups are two communicators.
    return f"some_{attr.name}" if attr.type == "String" else ATTR_KINDS[attr.type].placeholder


def _refuse_misspelling(name: str, unset: list[str]) -> None:
    """Refuse a name that is close to a declared one. Nodes may carry any other attribute."""
    if name == BLOCK_DIM_ATTR or name.startswith("_"):
        return
    if close := difflib.get_close_matches(name.lower(), unset, n=1, cutoff=0.85):
        raise InputError(
            f"node.attrs has {name!r}, which the operator lacks; did you mean {close[0]!r}?",
            hint=f"If it is another attribute, give {close[0]!r} too.",
        )


def block_dim_of(values: Mapping[str, Any]) -> int:
    """The block dim that the compiler gives the kernel of a node with these attributes."""
    block_dim = values.get(BLOCK_DIM_ATTR)
    return block_dim if type(block_dim) is int and 0 < block_dim < 2**32 else DEFAULT_BLOCK_DIM
