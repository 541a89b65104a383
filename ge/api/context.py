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
    """Whether a node is in a static graph or a dynamic one (`gert::ExecuteMode`)."""

    STATIC_OFFLOAD_EXECUTE = 0
    DYNAMIC_EXECUTE = 1


class Defined(Protocol):
    """An `Operator`. Its module imports this one, and a context needs only its definition."""

    @property
    def definition(self) -> Definition: ...


class Context:
    """The first argument of both callbacks (`gert::ExeResGenerationContext`).

    Getters hand out copies, and setters change the node. GE finds only ints and text by name, so
    the other `get_*_attr_val` methods find only the attributes that the IR declares.

    >>> from gentask import ge
    >>> op = ge.Operator("Scale", [ge.Input("x")], [ge.Output("y")], [ge.Attr("factor", int)])
    >>> context = Context(op, ge.Node(attrs={"factor": 3}, shapes={"x": [[2, 8]]}))
    >>> context
    <Context of Scale node 'node' on Ascend910B1>
    >>> context.get_int_attr_val("factor"), context.get_input_shape(0).origin_shape.dims
    (3, (2, 8))
    """

    def __init__(
        self, op: Defined, node: Node | None = None, env: Mapping[str, str] | None = None
    ) -> None:
        self.definition = op.definition
        self.node = node = (node or Node.of(op.definition)).resolve(op.definition)
        self.env = dict(env or {})
        self.raw = NodeState(dict(node.attrs), list(node.workspaces))
        # Whether `raw` holds the requested streams. If no callback ran, the node says which it has.
        self.knows_requests = False
        self.reads = Reads()
        self._attrs = RuntimeAttrs(self.definition, self.raw.values, self.reads)

    def end_calc_op_param(self) -> None:
        """Give ids to the requested streams and resources, as GE does after CalcOpParam.

        In a dynamic graph GE does that only after GenerateTask, so there they get none.
        """
        if not self.node.is_dynamic:
            self.raw.assign(self.node.stream_ids(len(self.raw.streams)))
        self._attrs = RuntimeAttrs(self.definition, self.raw.values, self.reads)
        self.reads.lookups.is_late = True

    def __repr__(self) -> str:
        return f"<Context of {self.definition.type} node {self.node.name!r} on {self.node.soc}>"

    # The node

    @property
    def node_name(self) -> str:
        """The node's name in the graph (`GetNodeName`)."""
        self.reads.note(Aspect.NAME)
        return self.node.name

    @property
    def node_type(self) -> str:
        """The operator's name (`GetNodeType`)."""
        return self.definition.type

    @property
    def op_id(self) -> int:
        """The node's number in the graph (`GetOpId`)."""
        self.reads.note(Aspect.ID)
        return self.node.id

    @property
    def stream_id(self) -> int:
        """The node's main stream; -1 if it has none (`GetStreamId`)."""
        self.reads.note(Aspect.STREAM)
        return self.node.stream

    @property
    def execute_mode(self) -> ExecuteMode:
        """Whether the node is in a static or a dynamic graph (`GetExecuteMode`)."""
        self.reads.note(Aspect.MODE)
        return ExecuteMode(self.node.is_dynamic)

    @property
    def groups(self) -> tuple[str, ...]:
        """The names of the attributes that hold the operator's HCCL groups. GE has no such call."""
        return self.definition.groups

    # The machine that compiles the graph

    @property
    def soc_version(self) -> str:
        """The SoC's full name, such as `Ascend910B1` (the platform's `SoC_version`)."""
        self.reads.note(Aspect.SOC)
        return self.node.soc_version

    @property
    def short_soc_version(self) -> str:
        """The SoC's family, such as `Ascend910B` (the platform's `Short_SoC_version`)."""
        self.reads.note(Aspect.FAMILY)
        return self.node.product.short_soc_version

    @property
    def npu_arch(self) -> str:
        """The architecture as text, such as `"3510"` (the platform's `NpuArch`)."""
        self.reads.note(Aspect.FAMILY)
        return self.node.product.npu_arch

    def getenv(self, name: str) -> str | None:
        """An environment variable, or None (`std::getenv`). In tests it comes from the case."""
        self.reads.note(Aspect.ENV, c_text(name, "the variable's name"))
        return self.env.get(name)

    # Resources

    @property
    def attached_stream_infos(self) -> list[StreamInfo]:
        """The requested streams (`GetAttachedStreamInfos`).

        They have ids in `generate_task`, if GE assigned any.
        """
        self.reads.note(Aspect.REQUESTS)
        return [copy(info) for info in self.raw.streams]

    def set_attached_stream_infos(self, stream_infos: Iterable[StreamInfo]) -> None:
        """Request streams beside the main one, in `calc_op_param` (`SetAttachedStreamInfos`)."""
        if status := self.raw.set_attached_stream_infos(list(stream_infos)):
            raise GenTaskError("GE needs at least one stream, and a name for each", status)

    @property
    def sync_res_infos(self) -> list[SyncResInfo]:
        """The requested events and notifies (`GetSyncResInfos`)."""
        self.reads.note(Aspect.REQUESTS)
        return [copy(info) for info in self.raw.sync_resources]

    def set_sync_res_infos(self, sync_infos: Iterable[SyncResInfo]) -> None:
        """Request events or notifies, in `calc_op_param` (`SetSyncResInfos`)."""
        if status := self.raw.set_sync_res_infos(list(sync_infos)):
            raise GenTaskError("GE needs at least one resource, and a name for each", status)

    @property
    def workspace_bytes(self) -> list[int]:
        """The size of each workspace; -1 if it is not yet known (`GetWorkspaceBytes`)."""
        self.reads.note(Aspect.WORKSPACES)
        return list(self.raw.workspace_bytes)

    def set_workspace_bytes(self, workspace_bytes: Iterable[int]) -> None:
        """Replace the list of workspace sizes, in `calc_op_param` (`SetWorkspaceBytes`)."""
        sizes = range(-1, INT64.stop)
        self.raw.workspace_bytes = [
            fit(size, sizes, "a workspace size") for size in workspace_bytes
        ]

    # Attributes

    @property
    def attrs(self) -> RuntimeAttrs:
        """The IR attributes by position, as they were when this callback began (`GetAttrs`)."""
        return self._attrs

    def get_str_attr_val(self, attr_name: str) -> str | None:
        """The text attribute of this name, or None (`GetStrAttrVal`)."""
        return self._attr_val(attr_name, str, "String")

    def get_int_attr_val(self, attr_name: str) -> int | None:
        """The int attribute of this name, or None (`GetIntAttrVal`)."""
        return self._attr_val(attr_name, int, "Int")

    # GE has no calls by name for the other types, so these find only the IR's attributes.

    def get_bool_attr_val(self, attr_name: str) -> bool | None:
        """The bool attribute of this name, or None (`RuntimeAttrs::GetBool`)."""
        return self.attrs.named(_attr_name(attr_name), "Bool")  # type: ignore[no-any-return]

    def get_float_attr_val(self, attr_name: str) -> float | None:
        """The float attribute of this name, or None (`RuntimeAttrs::GetFloat`)."""
        return self.attrs.named(_attr_name(attr_name), "Float")  # type: ignore[no-any-return]

    def get_data_type_attr_val(self, attr_name: str) -> DataType | None:
        """The data type attribute of this name, or None (`RuntimeAttrs::GetAttrPointer`)."""
        return self.attrs.named(_attr_name(attr_name), "Type")  # type: ignore[no-any-return]

    def get_list_int_attr_val(self, attr_name: str) -> list[int] | None:
        """The int list attribute of this name, or None (`RuntimeAttrs::GetListInt`)."""
        return self.attrs.named(_attr_name(attr_name), "ListInt")  # type: ignore[no-any-return]

    def get_list_float_attr_val(self, attr_name: str) -> list[float] | None:
        """The float list attribute of this name, or None (`RuntimeAttrs::GetListFloat`)."""
        return self.attrs.named(_attr_name(attr_name), "ListFloat")  # type: ignore[no-any-return]

    def get_list_bool_attr_val(self, attr_name: str) -> list[bool] | None:
        """The bool list attribute of this name, or None (`RuntimeAttrs::GetAttrPointer`)."""
        return self.attrs.named(_attr_name(attr_name), "ListBool")  # type: ignore[no-any-return]

    def get_list_str_attr_val(self, attr_name: str) -> list[str] | None:
        """The text list attribute of this name, or None (`RuntimeAttrs::GetAttrPointer`)."""
        return self.attrs.named(_attr_name(attr_name), "ListString")  # type: ignore[no-any-return]

    def get_list_data_type_attr_val(self, attr_name: str) -> list[DataType] | None:
        """The data type list attribute of this name, or None (`RuntimeAttrs::GetAttrPointer`)."""
        return self.attrs.named(_attr_name(attr_name), "ListType")  # type: ignore[no-any-return]

    def get_list_list_int_attr_val(self, attr_name: str) -> list[list[int]] | None:
        """The list of int lists of this name, or None (`RuntimeAttrs::GetListListInt`)."""
        return self.attrs.named(_attr_name(attr_name), "ListListInt")  # type: ignore[no-any-return]

    def get_list_list_float_attr_val(self, attr_name: str) -> list[list[float]] | None:
        """The list of float lists of this name, or None (`RuntimeAttrs::GetListListFloat`)."""
        return self.attrs.named(_attr_name(attr_name), "ListListFloat")  # type: ignore[no-any-return]

    def _attr_val(self, attr_name: str, kind: type[_Value], type: str) -> _Value | None:
        self.reads.note(Aspect.ATTR, _attr_name(attr_name))
        self.reads.lookups.note_attr(attr_name, type)
        value: _Value | None = self.raw.get_attr(attr_name, kind)
        return value

    def set_str_attr_val(self, attr_name: str, value: str) -> None:
        """Set a text attribute of the node (`SetStrAttrVal`)."""
        self._set_attr(attr_name, "String", str(c_text(value, "the attribute's value")))

    def set_int_attr_val(self, attr_name: str, value: int) -> None:
        """Set an int attribute of the node (`SetIntAttrVal`)."""
        self._set_attr(attr_name, "Int", fit(value, INT64, "the attribute's value"))

    def set_list_str(self, attr_name: str, values: Iterable[str]) -> None:
        """Set an attribute of the node to a list of texts (`SetListStr`)."""
        if isinstance(values, str):
            raise GenTaskError(f"the values must be a list; write [{values!r}]")
        texts = tuple(c_text(value, "the attribute's value") for value in values)
        self._set_attr(attr_name, "ListString", texts)

    def _set_attr(self, attr_name: str, type: str, value: object) -> None:
        """GE lets a declared attribute change its type, and then gives wrong bytes by position."""
        name = _attr_name(attr_name)
        for attr in self.definition.attrs:
            if attr.name == name and attr.stored_type != type:
                raise GenTaskError(f"attribute {name!r} is of type {attr.stored_type}, not {type}")
        self.raw.values[name] = value

    # Tensors

    @cached_property
    def compute_node_info(self) -> ComputeNodeInfo:
        """The counts of the node's ports and tensors (`GetComputeNodeInfo`)."""
        op, node, reads = self.definition, self.node, self.reads
        inputs = Side(op.inputs, node.inputs, node, reads, Aspect.INPUT_COUNT)
        outputs = Side(op.outputs, node.outputs, node, reads, Aspect.OUTPUT_COUNT)
        return ComputeNodeInfo(node.name, op.type, inputs, outputs, reads)

    @property
    def compute_node_input_num(self) -> int:
        """How many input tensors are present (`GetComputeNodeInputNum`)."""
        return self.compute_node_info.inputs_num

    @property
    def compute_node_output_num(self) -> int:
        """How many output tensors are present (`GetComputeNodeOutputNum`)."""
        return self.compute_node_info.outputs_num

    def get_ir_input_instance_info(self, ir_index: int) -> AnchorInstanceInfo | None:
        """Which tensors are on this input port; None out of range (`GetIrInputInstanceInfo`)."""
        return self.compute_node_info.get_input_instance_info(ir_index)

    def get_ir_output_instance_info(self, ir_index: int) -> AnchorInstanceInfo | None:
        """Which tensors are on this output port; None out of range (`GetIrOutputInstanceInfo`)."""
        return self.compute_node_info.get_output_instance_info(ir_index)

    def is_const_input(self, name: str) -> bool:
        """Whether this input is a constant (`IsConstInput`).

        The tensors of a dynamic input `x` are called `x0`, `x1` and so on.
        """
        return self.compute_node_info.inputs.is_const(c_text(name, "the input's name"))

    def get_input_shape(self, index: int) -> StorageShape | None:
        """The shape of an input, or None (`GetInputShape`).

        `index` counts the tensors that are present, not the ports of the IR.
        """
        self.compute_node_info.inputs.note_index(index)
        return self.compute_node_info.inputs.shape(index)

    def get_output_shape(self, index: int) -> StorageShape | None:
        """The shape of an output, or None (`GetOutputShape`).

        GE counts only the outputs that have a consumer; here, all have one.
        """
        self.compute_node_info.outputs.note_index(index)
        return self.compute_node_info.outputs.shape(index)

    def get_input_desc(self, index: int) -> TensorDesc | None:
        """The data type and formats of an input, or None (`GetInputDesc`).

        `index` counts the tensors that are present, not the ports of the IR.
        """
        self.compute_node_info.inputs.note_index(index)
        return self.compute_node_info.inputs.desc(index)

    def get_output_desc(self, index: int) -> TensorDesc | None:
        """The data type and formats of an output, or None (`GetOutputDesc`)."""
        self.compute_node_info.outputs.note_index(index)
        return self.compute_node_info.outputs.desc(index)

    def get_required_input_desc(self, ir_index: int) -> TensorDesc | None:
        """The data type and formats on a required port, or None (`GetRequiredInputDesc`)."""
        return self.get_dynamic_input_desc(ir_index, 0)

    def get_optional_input_desc(self, ir_index: int) -> TensorDesc | None:
        """The data type and formats on an optional port, or None (`GetOptionalInputDesc`)."""
        return self.get_dynamic_input_desc(ir_index, 0)

    def get_dynamic_input_desc(self, ir_index: int, relative_index: int) -> TensorDesc | None:
        """The data type and formats of one tensor of a port, or None (`GetDynamicInputDesc`)."""
        port = self.compute_node_info.inputs.instance_info(ir_index)
        if relative_index < 0 or port is None or relative_index >= port.instance_num:
            return None
        return self.compute_node_info.inputs.desc(port.instance_start + relative_index)


def _attr_name(name: str) -> str:
    return c_text(name, "the attribute's name")
