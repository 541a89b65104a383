"""Converting tasks to and from the JSON that cases hold."""

from collections.abc import Iterable
from typing import Any

from gentask.ge.api import KernelLaunchInfo, TaskKind, group_name, sub_tasks
from gentask.ge.decoding import Text, Uint32, expect, known_keys
from gentask.ge.definition import Node
from gentask.ge.errors import InputError
from gentask.ge.raw import UINT32_MAX, KernelType, RawTask, TaskType, task_def_class
from gentask.ge.wording import did_you_mean

_KERNEL_TYPES = {
    TaskKind.AICORE: TaskType.KERNEL,
    TaskKind.AICORE_WITH_HANDLE: TaskType.ALL_KERNEL,
    TaskKind.VECTOR_COPY_WITH_HANDLE: TaskType.VECTOR_ALL_KERNEL,
}
# A task of any other kind is given by its bytes.
_DESCRIBED_KINDS = [kind for kind in TaskKind if kind is not TaskKind.VECTOR_COPY]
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
# The keys that only some kinds of task have. Real kernels have a name and private data too.
_KINDS_WITH_KEY = {
    "so_name": (TaskKind.AICPU_KFC,),
    "kernel_name": (TaskKind.AICPU_KFC, *_KERNEL_TYPES),
    "group_name": (TaskKind.HCOM_WAIT, TaskKind.HCOM_RECORD, *_KERNEL_TYPES),
    "groups": (TaskKind.CCU,),
    "sub_tasks": (TaskKind.FUSION,),
}


def task_to_json(task: KernelLaunchInfo) -> dict[str, Any]:
    described: dict[str, Any] = {
        "kind": task.kind.value,
        "stream_id": task.stream_id,
        "block_dim": task.block_dim,
        "args_format": task.args_format,
        "so_name": task.so_name,
        "kernel_name": task.kernel_name,
        "group_name": group_name(task.raw),
    }
    if task.kind is TaskKind.CCU:
        described["groups"] = [group for part in sub_tasks(task.raw) for group in part.groups]
    if task.kind is TaskKind.FUSION:
        described["sub_tasks"] = [
            {"kind": str(part.name), "groups": list(part.groups)}
            if part.kind is TaskKind.CCU
            else {"kind": str(part.name), "block_dim": part.block_dim}
            for part in sub_tasks(task.raw)
        ]
    return described | {"hex": task.serialize().hex()}


def tasks_from_json(
    values: Iterable[object], node: Node, what: str
) -> tuple[KernelLaunchInfo, ...]:
    """The tasks that `values` describe, on this node. `what` names the list in messages."""
    return tuple(
        task_from_json(value, node.id, node.stream, f"{what}[{index}]")
        for index, value in enumerate(values)
    )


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
    for key, kinds in _KINDS_WITH_KEY.items():
        if keys.get(key) and task.kind not in kinds:
            raise InputError(f"{what}: a task of kind {task.kind} has no {key}")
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
    kind = keys.get("kind", TaskKind.AICORE_WITH_HANDLE)
    if kind in _KERNEL_TYPES:
        return compiled_kernel(_KERNEL_TYPES[kind], op_id)
    match kind:
        case TaskKind.AICPU_KFC:
            names = keys.get("so_name", ""), keys.get("kernel_name", "")
            return RawTask.create_aicpu_kfc_task(op_id, *names)
        case TaskKind.HCOM_WAIT:
            return RawTask.create_hcom_wait_task(op_id, keys.get("group_name", "group"))
        case TaskKind.HCOM_RECORD:
            return RawTask.create_hcom_record_task(op_id, keys.get("group_name", "group"))
        case TaskKind.CCU:
            return RawTask.create_ccu_task(op_id, keys.get("groups", []))
        case TaskKind.FUSION:
            parts = []
            for index, part in enumerate(keys.get("sub_tasks", [])):
                if "sub_tasks" in part:
                    raise InputError(f"{what}.sub_tasks[{index}] cannot have sub_tasks of its own")
                parts.append(task_from_json(part, op_id, 0, f"{what}.sub_tasks[{index}]").raw)
            return RawTask.create_fusion_task(op_id, parts)
        case _:
            raise InputError(f"{what}.kind is {kind!r}; {did_you_mean(kind, _DESCRIBED_KINDS)}")


def compiled_kernel(type: TaskType, op_id: int) -> RawTask:
    """A kernel task with the fields that the compiler sets on every one."""
    task = RawTask(task_def_class()(type=type))
    context = task.kernel.context
    context.kernel_type = KernelType.TE
    context.op_index = op_id & UINT32_MAX
    context.origin_op_index.append(op_id & UINT32_MAX)
    return task
