"""The one table of the Python API that translates.

A member's signature comes from its Python annotations, and its C++ name follows from its Python
name. So the table says only which members translate, and whether they change anything.
"""

import inspect
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, get_type_hints

import attrs

from gentask import ge
from gentask.codegen.ir import Access, ApiOp, Effect

CONSTRUCTOR = "__init__"


@attrs.frozen
class ApiClass:
    """The members of a class that translate. Each field holds names with spaces between them."""

    reads: str = ""  # the members that change nothing
    writes: str = ""  # the members that change the object
    settable: str = ""  # the fields of a value class that a callback may assign


CLASSES: dict[type, ApiClass] = {
    ge.ArgDescInfo: ApiClass(
        reads="""__init__ create_custom_value create_hidden_input
            type ir_index is_folded custom_value hidden_input_sub_type""",
        writes="set_ir_index set_folded set_custom_value set_hidden_input_sub_type",
    ),
    ge.ArgsFormatSerializer: ApiClass(reads="serialize deserialize"),
    ge.KernelLaunchInfo: ApiClass(
        reads="""load_from_data create_aicpu_kfc_task create_hcom_record_task create_hcom_wait_task
            create_ccu_task create_fusion_task kind stream_id block_dim args_format so_name
            kernel_name serialize copy""",
        writes="set_stream_id set_block_dim set_args_format",
    ),
    ge.Context: ApiClass(
        reads="""node_name node_type op_id stream_id execute_mode groups soc_version
            short_soc_version npu_arch getenv attached_stream_infos sync_res_infos workspace_bytes
            attrs get_str_attr_val get_int_attr_val get_bool_attr_val get_float_attr_val
            get_data_type_attr_val get_list_int_attr_val get_list_float_attr_val
            get_list_bool_attr_val get_list_str_attr_val get_list_data_type_attr_val
            get_list_list_int_attr_val get_list_list_float_attr_val
            compute_node_info compute_node_input_num
            compute_node_output_num get_ir_input_instance_info get_ir_output_instance_info
            is_const_input get_input_shape get_output_shape get_input_desc get_output_desc
            get_required_input_desc get_optional_input_desc get_dynamic_input_desc""",
        writes="""set_attached_stream_infos set_sync_res_infos set_workspace_bytes
            set_str_attr_val set_int_attr_val set_list_str""",
    ),
    ge.StreamInfo: ApiClass(
        reads="__init__ name reuse_key depend_value_input_indices required is_valid stream_id",
        settable="name reuse_key depend_value_input_indices required",
    ),
    ge.SyncResInfo: ApiClass(
        reads="__init__ type name reuse_key required is_valid sync_res_id",
        settable="type name reuse_key required",
    ),
    ge.ComputeNodeInfo: ApiClass(
        reads="""node_name node_type ir_inputs_num ir_outputs_num inputs_num outputs_num
            get_input_instance_info get_output_instance_info""",
    ),
    ge.RuntimeAttrs: ApiClass(
        reads="""attr_num get_int get_float get_bool get_str get_list_int get_list_float
            get_list_list_int get_list_list_float"""
    ),
    ge.AnchorInstanceInfo: ApiClass(reads="instance_start instance_num"),
    ge.TensorDesc: ApiClass(reads="data_type origin_format storage_format"),
    ge.StorageShape: ApiClass(reads="origin_shape storage_shape"),
    ge.Shape: ApiClass(reads="dims dim_num is_scalar shape_size get_dim"),
}
# The members that older CANN releases lack, each with the first release that has it.
FIRST_RELEASE = {"create_ccu_task": "9.0.0", "create_fusion_task": "9.0.0"}
COMPARED_BY_IDENTITY = (ge.ArgDescInfo, ge.KernelLaunchInfo)


@attrs.frozen
class ApiMember:
    """A property (`signature` is None), method, static method or constructor."""

    operation: ApiOp
    signature: inspect.Signature | None  # without `self`
    hints: dict[str, Any]  # of each parameter, and of `return`


def member_names(cls: type) -> Iterator[str]:
    yield from CLASSES[cls].reads.split()
    yield from CLASSES[cls].writes.split()


def member(cls: type, name: str) -> ApiMember | None:
    """How `cls.name` translates; None if it does not."""
    return _member(cls, name) if name in member_names(cls) else None


@cache
def _member(cls: Any, name: str) -> ApiMember:
    api_class, python = CLASSES[cls], inspect.getattr_static(cls, name)
    effect = Effect.WRITES if name in api_class.writes.split() else Effect.READS
    fields = get_type_hints(cls) if attrs.has(cls) else {}
    reader = python.func if isinstance(python, cached_property) else getattr(python, "fget", None)
    if name in fields or reader:
        hint = fields[name] if name in fields else get_type_hints(reader)["return"]
        return ApiMember(ApiOp(cls, name, Access.GETTER, effect), None, {"return": hint})
    function = getattr(cls, name)
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    access = Access.STATIC_METHOD if isinstance(python, staticmethod) else Access.METHOD
    hints = get_type_hints(function)
    if name == CONSTRUCTOR:
        access, hints = Access.CONSTRUCTOR, (fields or hints) | {"return": cls}
    return ApiMember(ApiOp(cls, name, access, effect), inspect.Signature(parameters), hints)


def setter(cls: type, field: str) -> ApiOp | None:
    """How an assignment to `field` translates; None if it does not."""
    if field not in CLASSES[cls].settable.split():
        return None
    return ApiOp(cls, field, Access.SETTER, Effect.WRITES)
