"""The protobuf schema of GE's `TaskDef`. It has its own pool, to avoid the vendor's names."""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

# "number type name", with `*` for repeated and `?` for a member of the message's one oneof.
# `Opaque` stands for a message that we never look into: its fields survive as unknown ones.
# Every field of TaskDef is listed, since protobuf would move unknown fields to the end.
_MESSAGES = {
    "Opaque": "",
    "TaskDef": """1 uint32 id, 2 uint32 type, 10 uint32 stream_id, 11 uint32 event_id,
        12 uint32 notify_id, 13 uint32 sqe_num, 20 KernelDef kernel, 30 uint32 label_id,
        34 bytes private_def, 35 uint64 ops_kernel_store_ptr,
        40 KernelDefWithHandle kernel_with_handle, 53 FusionTaskDef fusion_task"""
    + "".join(
        f", {number} Opaque field_{number}"
        for number in (21, 25, 26, 28, 31, 32, 33, *range(36, 40), *range(41, 53))
    ),
    "KernelDef": """1 KernelContext context, 2 bool is_block_task_prefetch, 10 string stub_func,
        11 uint32 block_dim, 12 uint32 args_size, 13 bytes args, 14 bytes sm_desc,
        15 bytes flowtable, 16 string so_name, 17 string kernel_name, 18 bytes kernel_ext_info,
        19 uint32 kernel_ext_info_size, 20 Opaque* args_info, 21 uint32 schedule_mode,
        22 uint32 block_dim_offset""",
    "KernelDefWithHandle": """1 KernelContext context, 2 bool is_block_task_prefetch,
        10 uint64 handle, 11 string dev_func, 12 uint32 block_dim, 13 uint32 args_size,
        14 bytes args, 15 bytes sm_desc, 16 string original_kernel_key, 17 string node_info,
        18 Opaque* args_info, 19 uint32 schedule_mode, 20 uint32 block_dim_offset""",
    "KernelContext": """1 uint32 kernel_type, 2 uint32 op_id, 3 uint32 kernel_func_id,
        4 uint32 op_index, 5 bool is_flowtable, 6 bytes args_offset, 7 uint32 args_count,
        8 uint32* origin_op_index, 10 string args_format""",
    "FusionTaskDef": """1 uint32 op_index, 2 string args_format, 3 uint32 kfc_args_format_offset,
        4 FusionSubTaskInfo* sub_tasks""",
    "FusionSubTaskInfo": "1 int32 type, 2 FusionSubTaskDef task",
    "FusionSubTaskDef": "1 AicoreFusionTaskInfo? aicore, 2 Opaque? aicpu, 3 CcuTaskGroup? ccu",
    "AicoreFusionTaskInfo": "1 KernelContext context, 2 bool is_all_kernel, 3 LaunchConfig config",
    "LaunchConfig": "1 LaunchAttribute* attributes",
    "LaunchAttribute": "1 int32 id, 2 LaunchAttributeValue value",
    "LaunchAttributeValue": "1 uint32? block_dim",
    "CcuTaskGroup": "1 Opaque* tasks, 2 string* groups",
}


@cache
def task_def_class() -> Any:
    """The protobuf class of `TaskDef`."""
    return message_classes(_MESSAGES)["TaskDef"]


def message_classes(messages: Mapping[str, str]) -> dict[str, Any]:
    """A protobuf class for each message of a table in the form of `_MESSAGES`."""
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory  # slow to import

    file = descriptor_pb2.FileDescriptorProto(name="ge.proto", syntax="proto3")
    for name, fields in messages.items():
        message = file.message_type.add(name=name)
        if "?" in fields:
            message.oneof_decl.add(name="choice")
        for declaration in filter(None, fields.split(",")):
            _add_field(message, messages, *declaration.split())
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return {
        name: message_factory.GetMessageClass(pool.FindMessageTypeByName(name)) for name in messages
    }


def field_number(message: str, field: str) -> int:
    """The protobuf number of a field.

    >>> field_number("TaskDef", "type")
    2
    """
    declarations = (declaration.split() for declaration in _MESSAGES[message].split(","))
    return next(int(number) for number, _, name in declarations if name == field)


def _add_field(
    message: Any, messages: Collection[str], number: str, marked_type: str, name: str
) -> None:
    field = message.field.add(name=name, number=int(number))
    field.label = field.LABEL_REPEATED if marked_type.endswith("*") else field.LABEL_OPTIONAL
    if marked_type.endswith("?"):
        field.oneof_index = 0
    type_name = marked_type.rstrip("*?")
    if type_name in messages:
        field.type, field.type_name = field.TYPE_MESSAGE, f".{type_name}"
    else:
        field.type = getattr(field, f"TYPE_{type_name.upper()}")
