"""The tasks that a node has before GenerateTask is called."""

import math

from gentask.ge import limits
from gentask.ge.api import Context, KernelLaunchInfo
from gentask.ge.compiler.format_rule import incoming_format
from gentask.ge.compiler.task_json import compiled_kernel, tasks_from_json
from gentask.ge.definition import CoreType, block_dim_of
from gentask.ge.errors import InputError
from gentask.ge.raw import UINT32_MAX, KernelType, RawTask, TaskType


def incoming_tasks(context: Context) -> tuple[KernelLaunchInfo, ...]:
    """The node's own `tasks`. If it has none, the tasks that the compiler would make for it now."""
    node = context.node
    if node.tasks is not None:
        return tasks_from_json(node.tasks, node, "node.tasks")
    if (count := len(context.raw.workspace_bytes)) > limits.WORKSPACES:
        raise InputError(f"the node has {count} workspaces; the limit is {limits.WORKSPACES}")
    tasks = [_kernel(context, TaskType.KERNEL, 1, "")] if node.memset else []
    text, block_dim = str(incoming_format(context)), block_dim_of(context.raw.values)
    if node.splits_kernel and block_dim > node.product.cube_cores:
        tasks += _split_kernel(context, block_dim, text)
    else:
        tasks.append(_kernel(context, TaskType.ALL_KERNEL, block_dim, text))
    return tuple(map(KernelLaunchInfo, tasks))


def _kernel(context: Context, type: TaskType, block_dim: int, text: str) -> RawTask:
    task = compiled_kernel(type, context.node.id)
    task.set_stream_id(context.node.stream & UINT32_MAX)
    task.set_block_dim(block_dim)
    task.set_args_format(text)
    return task


def _split_kernel(context: Context, block_dim: int, text: str) -> list[RawTask]:
    """The kernel, then its copy for the Vector Cores. Source: GE's `GenerateStaMixTask`.

    GE gives the copy a stream and two notifies of its own, which are not modelled.
    """
    ai_cores, vector_cores = context.node.product.cube_cores, context.node.product.vector_cores
    if context.node.build.core_type is CoreType.MIX_VECTOR_CORE:  # the two share the blocks
        first = math.ceil(block_dim * ai_cores / (ai_cores + vector_cores))
        type, second, offset = KernelType.MIX_VECTOR_CORE, block_dim - first, first
    else:
        type, first, second, offset = KernelType.MIX_AICORE, block_dim, vector_cores, 0
    kernel = _kernel(context, TaskType.ALL_KERNEL, first, text)
    copy = _kernel(context, TaskType.VECTOR_ALL_KERNEL, second, text)
    kernel.kernel.context.kernel_type = copy.kernel.context.kernel_type = type
    copy.kernel.block_dim_offset = offset
    return [kernel, copy]
