"""Tasks as they stand in cases."""

from typing import Any

import attrs

from gentask.ge.api import KernelLaunchInfo
from gentask.ge.decoding import Text, Uint32, expect, known_keys
from gentask.ge.errors import InputError, did_you_mean
from gentask.ge.raw import UINT32_MAX, KernelType, RawTask, TaskType, task_def_class

KINDS = ("aicore", "aicore_with_handle", "aicpu_kfc", "hcom_wait", "hcom_record", "ccu", "fusion")
MOST_SUB_TASKS = 2  # that GE loads in one fusion task
_KEY_TYPES: dict[str, Any] = {
    "kind": str,
    "stream_id": Uint32,
    "block_dim": Uint32,
    "args_format": Text | None,
    "so_name": Text,
    "kernel_name": Text,
    "group_name": Text,
    "groups": list[Text],
    "sub_tasks": list[dict[str, Any]],
    "hex": str,
}


@attrs.frozen
class SubTask:
    """One part of a fusion task. Its kind is `invalid` where GE gave up on fusing."""

    kind: str
    groups: tuple[str, ...] = ()
    block_dim: int = 0


def group_name(task: KernelLaunchInfo) -> str:
    """The attribute name that a wait or record carries."""
    return str(task.raw.message.private_def.decode(errors="replace"))


def sub_tasks(task: KernelLaunchInfo) -> list[SubTask]:
    """The parts of a fusion task; for a CCU task, its one part."""
    return [_sub_task(entry.task) for entry in task.raw.message.fusion_task.sub_tasks]


def _sub_task(part: Any) -> SubTask:
    if part.HasField("ccu"):
        return SubTask("ccu", groups=tuple(part.ccu.groups))
    if part.HasField("aicore"):
        kind = "aicore_with_handle" if part.aicore.is_all_kernel else "aicore"
        dims = (attribute.value.block_dim for attribute in part.aicore.config.attributes)
        return SubTask(kind, block_dim=next(dims, 0))
    return SubTask("invalid")


def task_to_json(task: KernelLaunchInfo) -> dict[str, Any]:
    described: dict[str, Any] = {
        "kind": task.kind,
        "stream_id": task.stream_id,
        "block_dim": task.block_dim,
        "args_format": task.args_format,
        "so_name": task.so_name,
        "kernel_name": task.kernel_name,
        "group_name": group_name(task),
    }
    if task.kind == "ccu":
        described["groups"] = [group for part in sub_tasks(task) for group in part.groups]
    if task.kind == "fusion":
        described["sub_tasks"] = [
            {"kind": "ccu", "groups": list(part.groups)}
            if part.kind == "ccu"
            else {"kind": part.kind, "block_dim": part.block_dim}
            for part in sub_tasks(task)
        ]
    return described | {"hex": task.serialize().hex()}


def task_from_json(value: object, op_id: int, stream: int, what: str) -> KernelLaunchInfo:
    """The task that `value` describes, on `stream` unless it names its own.

    `hex` supplies the fields that have no key. Keys beside it must agree with it, so that an
    edit to one of them is never ignored.
    """
    keys = {
        key: expect(item, _KEY_TYPES[key], f"{what}.{key}")
        for key, item in known_keys(value, _KEY_TYPES, what).items()
    }
    if "hex" in keys:
        return _from_hex(keys, op_id, what)
    task = KernelLaunchInfo(_create(keys, op_id, what))
    task.raw.set_stream_id(keys.get("stream_id", stream & UINT32_MAX))
    if keys.get("block_dim") and task.raw.set_block_dim(keys["block_dim"]):
        raise InputError(f"{what}: a task of kind {task.kind} has no block_dim")
    if keys.get("args_format") and task.raw.set_args_format(keys["args_format"]):
        raise InputError(f"{what}: a task of kind {task.kind} has no args_format")
    return task


def _from_hex(keys: dict[str, Any], op_id: int, what: str) -> KernelLaunchInfo:
    try:
        raw = RawTask.load_from_data(op_id, bytes.fromhex(keys.pop("hex")))
    except ValueError:
        raw = RawTask()
    if raw.message is None:
        raise InputError(f"{what}.hex is not a TaskDef in hexadecimal")
    task = KernelLaunchInfo(raw)
    actual = task_to_json(task)
    for key, claimed in keys.items():
        if claimed != actual.get(key):
            raise InputError(
                f"{what}.{key} is {claimed!r}, but its hex says {actual.get(key)!r}",
                hint="To edit a task by its keys, delete its hex.",
            )
    return task


def _create(keys: dict[str, Any], op_id: int, what: str) -> RawTask:
    match keys.get("kind", "aicore_with_handle"):
        case "aicore":
            return _compiled_kernel(TaskType.KERNEL, op_id)
        case "aicore_with_handle":
            return _compiled_kernel(TaskType.ALL_KERNEL, op_id)
        case "aicpu_kfc":
            names = keys.get("so_name", ""), keys.get("kernel_name", "")
            return RawTask.create_aicpu_kfc_task(op_id, *names)
        case "hcom_wait":
            return RawTask.create_hcom_wait_task(op_id, keys.get("group_name", "group"))
        case "hcom_record":
            return RawTask.create_hcom_record_task(op_id, keys.get("group_name", "group"))
        case "ccu":
            return RawTask.create_ccu_task(op_id, keys.get("groups", []))
        case "fusion":
            parts = []
            for index, part in enumerate(keys.get("sub_tasks", [])):
                if "sub_tasks" in part:
                    raise InputError(f"{what}.sub_tasks[{index}] cannot have sub_tasks of its own")
                parts.append(task_from_json(part, op_id, 0, f"{what}.sub_tasks[{index}]").raw)
            return RawTask.create_fusion_task(op_id, parts)
        case kind:
            raise InputError(f"{what}.kind is {kind!r}; {did_you_mean(kind, KINDS)}")


def _compiled_kernel(type: TaskType, op_id: int) -> RawTask:
    task = RawTask(task_def_class()(type=type))
    context = task.kernel.context
    context.kernel_type = KernelType.TE
    context.op_index = op_id & UINT32_MAX
    context.origin_op_index.append(op_id & UINT32_MAX)
    return task
