"""Read-only views of a node: its ports, tensors and IR attributes."""

import math
from array import array
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

import attrs

from gentask.ge.api.reads import Aspect, Reads
from gentask.ge.definition import (
    DTYPES,
    ITEM_KINDS,
    DataType,
    Definition,
    Format,
    Node,
    Port,
)
from gentask.ge.errors import GenTaskError
from gentask.ge.formats import INT64, fit

_T = TypeVar("_T")


def item_at(items: Sequence[_T], index: int) -> _T | None:
    """The item at `index`, or None out of range. As in GE, a negative index is out of range."""
    return items[index] if 0 <= index < len(items) else None


@attrs.frozen
class Shape:
    """The `dims` of a tensor (`gert::Shape`). -1 is an unknown one, and `(-2,)` an unknown rank.

    >>> Shape((2, 8)).shape_size
    16
    """

    dims: tuple[int, ...]

    @property
    def dim_num(self) -> int:
        """The number of dimensions (`GetDimNum`)."""
        return len(self.dims)

    @property
    def is_scalar(self) -> bool:
        """Whether it has no dimensions (`IsScalar`)."""
        return not self.dims

    @property
    def shape_size(self) -> int:
        """The product of the dimensions; 1 for a scalar (`GetShapeSize`)."""
        return fit(math.prod(self.dims), INT64, "the shape's size")

    def get_dim(self, index: int) -> int:
        """One dimension (`GetDim`). Raises out of range, and for a negative index."""
        return self.dims[fit(index, range(len(self.dims)), "the dimension's index")]


@attrs.frozen
class StorageShape:
    """A tensor's two shapes (`gert::StorageShape`). A case gives one shape for both.

    `origin_shape` is as declared (`GetOriginShape`), and `storage_shape` is as stored
    (`GetStorageShape`).
    """

    origin_shape: Shape
    storage_shape: Shape


@attrs.frozen
class TensorDesc:
    """What is known of a tensor apart from its shape (`gert::CompileTimeTensorDesc`).

    It has a `data_type` (`GetDataType`), an `origin_format` as declared (`GetOriginFormat`), and a
    `storage_format` as stored (`GetStorageFormat`).
    """

    data_type: DataType
    origin_format: Format
    storage_format: Format


@attrs.frozen
class AnchorInstanceInfo:
    """Which of the node's tensors stand on one port (`gert::AnchorInstanceInfo`).

    `instance_start` is the index of the first (`GetInstanceStart`), and `instance_num` is their
    number (`GetInstanceNum`).
    """

    instance_start: int
    instance_num: int


class Side:
    """The inputs, or the outputs, of a node: each port, and each tensor that is present."""

    def __init__(
        self,
        ports: Sequence[Port],
        counts: Mapping[str, int],
        node: Node,
        reads: Reads,
        count_aspect: Aspect,
    ) -> None:
        self.ports = ports
        # For each tensor, the number of its port and its own number on that port.
        self.tensors = [(n, k) for n, port in enumerate(ports) for k in range(counts[port.name])]
        self._counts = [counts[port.name] for port in ports]
        self._node = node
        self._reads = reads
        self._count_aspect = count_aspect
        self._told: int | None = None  # the index that the callback last got from GE

    def tensor_count(self) -> int:
        self._note_counts(len(self.ports))
        self._told = 0
        return len(self.tensors)

    def instance_info(self, ir_index: int) -> AnchorInstanceInfo | None:
        if ir_index not in range(len(self.ports)):
            return None
        self._note_counts(ir_index + 1)
        return AnchorInstanceInfo(sum(self._counts[:ir_index]), self._counts[ir_index])

    def tell_instance_info(self, ir_index: int) -> AnchorInstanceInfo | None:
        """`instance_info`, when the callback asks. It may then use the start as an index."""
        info = self.instance_info(ir_index)
        self._told = info.instance_start if info else None
        return info

    def note_index(self, index: int) -> None:
        """Record that the callback asks for the tensor at this index."""
        if any(port.kind != "required" for port in self.ports):
            is_output = self._count_aspect is Aspect.OUTPUT_COUNT
            self._reads.lookups.note_tensor(is_output, index, index == self._told)

    def shape(self, index: int) -> StorageShape | None:
        if (tensor := self._tensor(index)) is None:
            return None
        self._reads.note(Aspect.SHAPE, *tensor)
        shape = Shape(self._node.dims(*tensor))
        return StorageShape(shape, shape)

    def desc(self, index: int) -> TensorDesc | None:
        if (tensor := self._tensor(index)) is None:
            return None
        port, node = tensor[0], self._node
        self._reads.note(Aspect.DTYPE, port)
        self._reads.note(Aspect.FORMAT, port)
        return TensorDesc(node.data_type(port), node.format(port), node.format(port))

    def is_const(self, name: str) -> bool:
        for port, count in zip(self.ports, self._counts, strict=True):
            number = name.removeprefix(port.name) if port.kind == "dynamic" else ""
            if name == port.name + number and (number.isdigit() or port.kind != "dynamic"):
                self._reads.note(self._count_aspect, port.name)
                self._reads.note(Aspect.CONST, port.name)
                if port.name in self._node.const_inputs and (number or "0") in _numbers(count):
                    return True
        return False

    def _tensor(self, index: int) -> tuple[str, int] | None:
        tensor = item_at(self.tensors, index)
        self._note_counts(len(self.ports) if tensor is None else tensor[0] + 1)
        return tensor and (self.ports[tensor[0]].name, tensor[1])

    def _note_counts(self, ports: int) -> None:
        """Record that the counts of this many ports were read. An index depends on them all."""
        for port in self.ports[:ports]:
            if port.kind != "required":
                self._reads.note(self._count_aspect, port.name)


def _numbers(count: int) -> Iterator[str]:
    return map(str, range(count))


class RuntimeAttrs:
    """The IR attributes by position (`gert::RuntimeAttrs`). Each getter gives None out of range.

    GE does not check the type and would hand back the wrong bytes, so a mismatch raises here.
    """

    def __init__(self, op: Definition, by_name: Mapping[str, Any], reads: Reads) -> None:
        values = [(attr, by_name[attr.name]) for attr in op.attrs]
        # One missing attribute empties GE's list.
        self.values = values if all(value is not None for _, value in values) else []
        self._reads = reads

    @property
    def attr_num(self) -> int:
        """How many there are; 0 if the node lacks any that the IR declares (`GetAttrNum`)."""
        return len(self.values)

    def get_int(self, index: int) -> int | None:
        """The int at this position (`GetInt`)."""
        return self._get(index, "Int")  # type: ignore[no-any-return]

    def get_float(self, index: int) -> float | None:
        """The float at this position (`GetFloat`)."""
        return self._get(index, "Float")  # type: ignore[no-any-return]

    def get_bool(self, index: int) -> bool | None:
        """The bool at this position (`GetBool`)."""
        return self._get(index, "Bool")  # type: ignore[no-any-return]

    def get_str(self, index: int) -> str | None:
        """The text at this position (`GetStr`)."""
        return self._get(index, "String")  # type: ignore[no-any-return]

    def get_list_int(self, index: int) -> list[int] | None:
        """The list of ints at this position (`GetListInt`)."""
        return self._get(index, "ListInt")  # type: ignore[no-any-return]

    def get_list_float(self, index: int) -> list[float] | None:
        """The list of floats at this position (`GetListFloat`)."""
        return self._get(index, "ListFloat")  # type: ignore[no-any-return]

    def get_list_list_int(self, index: int) -> list[list[int]] | None:
        """The list of int lists at this position (`GetListListInt`)."""
        return self._get(index, "ListListInt")  # type: ignore[no-any-return]

    def get_list_list_float(self, index: int) -> list[list[float]] | None:
        """The list of float lists at this position (`GetListListFloat`)."""
        return self._get(index, "ListListFloat")  # type: ignore[no-any-return]

    def named(self, name: str, type: str) -> Any:
        """The IR attribute of this name and type, or None if there is none."""
        declared = [(attr.name, attr.stored_type) for attr, _ in self.values]
        if (name, type) in declared:
            return self._get(declared.index((name, type)), type)
        self._reads.lookups.note_attr(name, type)
        return None

    def _get(self, index: int, type: str) -> Any:
        entry = item_at(self.values, index)
        if entry is None:
            return None
        attr, value = entry
        self._reads.lookups.note_attr(attr.name, type)
        if attr.stored_type != type:
            raise GenTaskError(
                f"attribute {index} is {attr.name!r} of type {attr.type}, not {type}"
            )
        self._reads.note(Aspect.ATTR, attr.name)
        return _as_stored(type, value)


def _as_stored(kind: str, value: Any) -> Any:
    """The value as GE returns it. A list is a new one each time, and a float has 32 bits."""
    if kind in ITEM_KINDS:
        return [_as_stored(ITEM_KINDS[kind], item) for item in value]
    if kind == "Float":
        return array("f", [value])[0]
    return DTYPES[value] if kind == "Type" else value


@attrs.frozen(repr=False)
class ComputeNodeInfo:
    """Counts of a node's ports and of the tensors on them (`gert::ComputeNodeInfo`).

    `node_type` is the operator's name (`GetNodeType`). `inputs` and `outputs` hold the counts for
    gentask itself, and do not translate.
    """

    _node_name: str
    node_type: str
    inputs: Side
    outputs: Side
    _reads: Reads

    @property
    def node_name(self) -> str:
        """The node's name in the graph (`GetNodeName`)."""
        self._reads.note(Aspect.NAME)
        return self._node_name

    @property
    def ir_inputs_num(self) -> int:
        """How many input ports the IR declares (`GetIrInputsNum`)."""
        return len(self.inputs.ports)

    @property
    def ir_outputs_num(self) -> int:
        """How many output ports the IR declares (`GetIrOutputsNum`)."""
        return len(self.outputs.ports)

    @property
    def inputs_num(self) -> int:
        """How many input tensors are present (`GetInputsNum`)."""
        return self.inputs.tensor_count()

    @property
    def outputs_num(self) -> int:
        """How many output tensors are present (`GetOutputsNum`)."""
        return self.outputs.tensor_count()

    def get_input_instance_info(self, ir_index: int) -> AnchorInstanceInfo | None:
        """Which tensors are on this input port; None out of range (`GetInputInstanceInfo`)."""
        return self.inputs.tell_instance_info(ir_index)

    def get_output_instance_info(self, ir_index: int) -> AnchorInstanceInfo | None:
        """Which tensors are on this output port; None out of range (`GetOutputInstanceInfo`)."""
        return self.outputs.tell_instance_info(ir_index)

    def __repr__(self) -> str:
        return f"<ComputeNodeInfo of {self.node_type} node {self._node_name!r}>"
