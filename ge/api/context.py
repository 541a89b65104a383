"""What a callback knows about its node: GE's `ExeResGenerationContext`."""

import enum
from collections.abc import Iterable, Mapping
from copy import copy
from functools import cached_property
from typing import Protocol, TypeVar

from gentask.ge.api.node_info import (
    AnchorInstanceInfo,
    ComputeNodeInfo,
    RuntimeAttrs,
    Side,
    StorageShape,
    TensorDesc,
)
from gentask.ge.api.node_state import NodeState
from gentask.ge.api.reads import Aspect, Reads
from gentask.ge.api.resources import StreamInfo, SyncResInfo
from gentask.ge.definition import DataType, Definition, Node
from gentask.ge.errors import GenTaskError
from gentask.ge.formats import INT64, c_text, fit

_Value = TypeVar("_Value")


class ExecuteMode(enum.IntEnum):
    STATIC_OFFLOAD_EXECUTE = 0
    DYNAMIC_EXECUTE = 1


class Defined(Protocol):
    """An operator, of which a context needs no callbacks."""

    @property
    def definition(self) -> Definition: ...


class Context:
    """The first argument of both callbacks. Getters hand out copies; setters change the node."""

    def __init__(
        self, op: Defined, node: Node | None = None, env: Mapping[str, str] | None = None
    ) -> None:
        self.definition = op.definition
        self.node = node = (node or Node.of(op.definition)).resolve(op.definition)
        self.env = dict(env or {})
        self.raw = NodeState(dict(node.attrs), list(node.workspaces))
        # False: no callback was there to request a stream, so the node says which ones it has.
        self.knows_requests = False
        self.reads = Reads()
        self._attrs = RuntimeAttrs(self.definition, self.raw.values, self.reads)

    def end_calc_op_param(self) -> None:
        """Answer the requests, as GE does next. In a dynamic graph it does so too late."""
        if not self.node.is_dynamic:
            self.raw.assign(self.node.stream_ids(len(self.raw.streams)))
        self._attrs = RuntimeAttrs(self.definition, self.raw.values, self.reads)
        self.reads.lookups.is_late = True

    # The node

    @property
    def node_name(self) -> str:
        self.reads.note(Aspect.NAME)
        return self.node.name

    @property
    def node_type(self) -> str:
        return self.definition.type

    @property
    def op_id(self) -> int:
        self.reads.note(Aspect.ID)
        return self.node.id

    @property
    def stream_id(self) -> int:
        """The node's main stream; -1 if it has none."""
        self.reads.note(Aspect.STREAM)
        return self.node.stream

    @property
    def execute_mode(self) -> ExecuteMode:
        self.reads.note(Aspect.MODE)
        return ExecuteMode(self.node.is_dynamic)

    @property
    def groups(self) -> tuple[str, ...]:
        """The names of the attributes that hold the operator's HCCL groups."""
        return self.definition.groups

    # The machine that compiles the graph

    @property
    def soc_version(self) -> str:
        """The full name, such as `Ascend910B1`."""
        self.reads.note(Aspect.SOC)
        return self.node.soc_version

    @property
    def short_soc_version(self) -> str:
        """The family, such as `Ascend910B`."""
        self.reads.note(Aspect.FAMILY)
        return self.node.product.short_soc_version

    @property
    def npu_arch(self) -> str:
        """The architecture as GE gives it, in text: `"3510"`."""
        self.reads.note(Aspect.FAMILY)
        return self.node.product.npu_arch

    def getenv(self, name: str) -> str | None:
        """An environment variable. In tests it comes from the case, never from the shell."""
        self.reads.note(Aspect.ENV, c_text(name, "the variable's name"))
        return self.env.get(name)

    # Resources

    @property
    def attached_stream_infos(self) -> list[StreamInfo]:
        """The requested streams. They have ids in `generate_task`, if GE assigned any."""
        self.reads.note(Aspect.REQUESTS)
        return [copy(info) for info in self.raw.streams]

    def set_attached_stream_infos(self, stream_infos: Iterable[StreamInfo]) -> None:
        if status := self.raw.set_attached_stream_infos(list(stream_infos)):
            raise GenTaskError("GE needs at least one stream, and a name for each", status)

    @property
    def sync_res_infos(self) -> list[SyncResInfo]:
        self.reads.note(Aspect.REQUESTS)
        return [copy(info) for info in self.raw.sync_resources]

    def set_sync_res_infos(self, sync_infos: Iterable[SyncResInfo]) -> None:
        if status := self.raw.set_sync_res_infos(list(sync_infos)):
            raise GenTaskError("GE needs at least one resource, and a name for each", status)

    @property
    def workspace_bytes(self) -> list[int]:
        self.reads.note(Aspect.WORKSPACES)
        return list(self.raw.workspace_bytes)

    def set_workspace_bytes(self, workspace_bytes: Iterable[int]) -> None:
        sizes = range(-1, INT64.stop)
        self.raw.workspace_bytes = [
            fit(size, sizes, "a workspace size") for size in workspace_bytes
        ]

    # Attributes

    @property
    def attrs(self) -> RuntimeAttrs:
        """The IR attributes by position, as they were when this callback began."""
        return self._attrs

    def get_str_attr_val(self, attr_name: str) -> str | None:
        return self._attr_val(attr_name, str, "String")

    def get_int_attr_val(self, attr_name: str) -> int | None:
        return self._attr_val(attr_name, int, "Int")

    # GE has no calls by name for the other types, so these find only the IR's attributes.

    def get_bool_attr_val(self, attr_name: str) -> bool | None:
        return self.attrs.named(_attr_name(attr_name), "Bool")  # type: ignore[no-any-return]

    def get_float_attr_val(self, attr_name: str) -> float | None:
        return self.attrs.named(_attr_name(attr_name), "Float")  # type: ignore[no-any-return]

    def get_data_type_attr_val(self, attr_name: str) -> DataType | None:
        return self.attrs.named(_attr_name(attr_name), "Type")  # type: ignore[no-any-return]

    def get_list_int_attr_val(self, attr_name: str) -> list[int] | None:
        return self.attrs.named(_attr_name(attr_name), "ListInt")  # type: ignore[no-any-return]

    def get_list_float_attr_val(self, attr_name: str) -> list[float] | None:
        return self.attrs.named(_attr_name(attr_name), "ListFloat")  # type: ignore[no-any-return]

    def get_list_bool_attr_val(self, attr_name: str) -> list[bool] | None:
        return self.attrs.named(_attr_name(attr_name), "ListBool")  # type: ignore[no-any-return]

    def get_list_str_attr_val(self, attr_name: str) -> list[str] | None:
        return self.attrs.named(_attr_name(attr_name), "ListString")  # type: ignore[no-any-return]

    def get_list_data_type_attr_val(self, attr_name: str) -> list[DataType] | None:
        return self.attrs.named(_attr_name(attr_name), "ListType")  # type: ignore[no-any-return]

    def get_list_list_int_attr_val(self, attr_name: str) -> list[list[int]] | None:
        return self.attrs.named(_attr_name(attr_name), "ListListInt")  # type: ignore[no-any-return]

    def get_list_list_float_attr_val(self, attr_name: str) -> list[list[float]] | None:
        return self.attrs.named(_attr_name(attr_name), "ListListFloat")  # type: ignore[no-any-return]

    def _attr_val(self, attr_name: str, kind: type[_Value], type: str) -> _Value | None:
        self.reads.note(Aspect.ATTR, _attr_name(attr_name))
        self.reads.lookups.note_attr(attr_name, type)
        value: _Value | None = self.raw.get_attr(attr_name, kind)
        return value

    def set_str_attr_val(self, attr_name: str, value: str) -> None:
        self.raw.values[_attr_name(attr_name)] = str(c_text(value, "the attribute's value"))

    def set_int_attr_val(self, attr_name: str, value: int) -> None:
        self.raw.values[_attr_name(attr_name)] = fit(value, INT64, "the attribute's value")

    def set_list_str(self, attr_name: str, values: Iterable[str]) -> None:
        if isinstance(values, str):
            raise GenTaskError(f"the values must be a list; write [{values!r}]")
        texts = tuple(c_text(value, "the attribute's value") for value in values)
        self.raw.values[_attr_name(attr_name)] = texts

    # Tensors

    @cached_property
    def compute_node_info(self) -> ComputeNodeInfo:
        op, node, reads = self.definition, self.node, self.reads
        inputs = Side(op.inputs, node.inputs, node, reads, Aspect.INPUT_COUNT)
        outputs = Side(op.outputs, node.outputs, node, reads, Aspect.OUTPUT_COUNT)
        return ComputeNodeInfo(node.name, op.type, inputs, outputs, reads)

    @property
    def compute_node_input_num(self) -> int:
        return self.compute_node_info.inputs_num

    @property
    def compute_node_output_num(self) -> int:
        return self.compute_node_info.outputs_num

    def get_ir_input_instance_info(self, ir_index: int) -> AnchorInstanceInfo | None:
        return self.compute_node_info.get_input_instance_info(ir_index)

    def get_ir_output_instance_info(self, ir_index: int) -> AnchorInstanceInfo | None:
        return self.compute_node_info.get_output_instance_info(ir_index)

    def is_const_input(self, name: str) -> bool:
        """The tensors of a dynamic input `x` are called `x0`, `x1` and so on."""
        return self.compute_node_info.inputs.is_const(c_text(name, "the input's name"))

    def get_input_shape(self, index: int) -> StorageShape | None:
        self.compute_node_info.inputs.note_index(index)
        return self.compute_node_info.inputs.shape(index)

    def get_output_shape(self, index: int) -> StorageShape | None:
        """GE counts only the outputs that have a consumer; here, all have one."""
        self.compute_node_info.outputs.note_index(index)
        return self.compute_node_info.outputs.shape(index)

    def get_input_desc(self, index: int) -> TensorDesc | None:
        self.compute_node_info.inputs.note_index(index)
        return self.compute_node_info.inputs.desc(index)

    def get_output_desc(self, index: int) -> TensorDesc | None:
        self.compute_node_info.outputs.note_index(index)
        return self.compute_node_info.outputs.desc(index)

    def get_required_input_desc(self, ir_index: int) -> TensorDesc | None:
        return self.get_dynamic_input_desc(ir_index, 0)

    def get_optional_input_desc(self, ir_index: int) -> TensorDesc | None:
        return self.get_dynamic_input_desc(ir_index, 0)

    def get_dynamic_input_desc(self, ir_index: int, relative_index: int) -> TensorDesc | None:
        port = self.compute_node_info.inputs.instance_info(ir_index)
        if relative_index < 0 or port is None or relative_index >= port.instance_num:
            return None
        return self.compute_node_info.inputs.desc(port.instance_start + relative_index)


def _attr_name(name: str) -> str:
    return c_text(name, "the attribute's name")
