"""Read-only views of a node: its ports, tensors and IR attributes."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import attrs

from gentask.ge.definition import DataType, Definition, Format, Node, Port
from gentask.ge.errors import GenTaskError
from gentask.ge.formats import INT64, fit

_T = TypeVar("_T")


def item_at(items: Sequence[_T], index: int) -> _T | None:
    """GE's indexing: None out of range, and no counting from the end."""
    return items[index] if 0 <= index < len(items) else None


@attrs.frozen
class Shape:
    """The dimensions of a tensor; -1 is an unknown one, and `(-2,)` an unknown rank."""

    dims: tuple[int, ...]

    @property
    def dim_num(self) -> int:
        return len(self.dims)

    @property
    def is_scalar(self) -> bool:
        return not self.dims

    @property
    def shape_size(self) -> int:
        return fit(math.prod(self.dims), INT64, "the shape's size")

    def get_dim(self, index: int) -> int:
        return self.dims[fit(index, range(len(self.dims)), "the dimension's index")]


@attrs.frozen
class StorageShape:
    """A tensor's shape as declared and as stored. A case gives one shape for both."""

    origin_shape: Shape
    storage_shape: Shape


@attrs.frozen
class TensorDesc:
    """GE's `CompileTimeTensorDesc`."""

    data_type: DataType
    origin_format: Format
    storage_format: Format


@attrs.frozen
class AnchorInstanceInfo:
    """Which of the node's tensors stand on one port."""

    instance_start: int
    instance_num: int


@attrs.frozen
class Side:
    """The inputs, or the outputs, of a node: each port, and each tensor that is present."""

    ports: tuple[AnchorInstanceInfo, ...]
    descs: tuple[TensorDesc, ...]
    shapes: tuple[StorageShape, ...]

    @classmethod
    def of(cls, ports: Sequence[Port], counts: Mapping[str, int], node: Node) -> "Side":
        spans: list[AnchorInstanceInfo] = []
        descs: list[TensorDesc] = []
        shapes: list[StorageShape] = []
        for name, count in ((port.name, counts[port.name]) for port in ports):
            spans.append(AnchorInstanceInfo(len(descs), count))
            descs += [
                TensorDesc(node.data_type(name), node.format(name), node.format(name))
            ] * count
            dims = [Shape(node.dims(name, instance)) for instance in range(count)]
            shapes += [StorageShape(shape, shape) for shape in dims]
        return cls(tuple(spans), tuple(descs), tuple(shapes))


class RuntimeAttrs:
    """The IR attributes by position. Each getter gives None out of range.

    GE does not check the type and would hand back the wrong bytes, so a mismatch raises here.
    """

    def __init__(self, op: Definition, by_name: Mapping[str, Any], reads: set[str]) -> None:
        values = [(attr, by_name[attr.name]) for attr in op.attrs]
        # One missing attribute empties GE's list.
        self.values = values if all(value is not None for _, value in values) else []
        self._reads = reads

    @property
    def attr_num(self) -> int:
        return len(self.values)

    def get_int(self, index: int) -> int | None:
        return self._get(index, "Int")  # type: ignore[no-any-return]

    def get_float(self, index: int) -> float | None:
        return self._get(index, "Float")  # type: ignore[no-any-return]

    def get_bool(self, index: int) -> bool | None:
        return self._get(index, "Bool")  # type: ignore[no-any-return]

    def get_str(self, index: int) -> str | None:
        return self._get(index, "String")  # type: ignore[no-any-return]

    def get_list_int(self, index: int) -> list[int] | None:
        values = self._get(index, "ListInt")
        return None if values is None else list(values)

    def get_list_float(self, index: int) -> list[float] | None:
        values = self._get(index, "ListFloat")
        return None if values is None else list(values)

    def get_list_list_int(self, index: int) -> list[list[int]] | None:
        rows = self._get(index, "ListListInt")
        return None if rows is None else [list(row) for row in rows]

    def get_list_list_float(self, index: int) -> list[list[float]] | None:
        rows = self._get(index, "ListListFloat")
        return None if rows is None else [list(row) for row in rows]

    def _get(self, index: int, type: str) -> Any:
        entry = item_at(self.values, index)
        if entry is None:
            return None
        attr, value = entry
        if attr.stored_type != type:
            raise GenTaskError(
                f"attribute {index} is {attr.name!r} of type {attr.type}, not {type}"
            )
        self._reads.add(attr.name)
        return value


@attrs.frozen
class ComputeNodeInfo:
    """Counts of ports (`ir_inputs_num`) and of the tensors on them (`inputs_num`)."""

    node_name: str
    node_type: str
    inputs: Side
    outputs: Side

    @property
    def ir_inputs_num(self) -> int:
        return len(self.inputs.ports)

    @property
    def ir_outputs_num(self) -> int:
        return len(self.outputs.ports)

    @property
    def inputs_num(self) -> int:
        return len(self.inputs.descs)

    @property
    def outputs_num(self) -> int:
        return len(self.outputs.descs)

    def get_input_instance_info(self, ir_index: int) -> AnchorInstanceInfo | None:
        return item_at(self.inputs.ports, ir_index)

    def get_output_instance_info(self, ir_index: int) -> AnchorInstanceInfo | None:
        return item_at(self.outputs.ports, ir_index)
