"""The usual steps of an MC2 callback. They are ordinary Python, translated like yours.

They edit formats as text, which loses nothing and spares GE's slow serializer.
"""

from gentask import ge
from gentask.ge import ArgsFormatSerializer, KernelLaunchInfo, products

__all__ = [
    "add_kfc_server",
    "add_moe_server",
    "fuse_with_ccu",
    "insert_contexts",
    "request_ccu_stream",
    "request_kfc_stream",
    "request_stream",
]


def request_stream(context: ge.Context, name: str, reuse_key: str) -> None:
    """Ask for the one attached stream that HCCL contexts need."""
    context.set_attached_stream_infos([ge.StreamInfo(name, reuse_key)])


def request_kfc_stream(context: ge.Context) -> None:
    """Ask for the stream that the AI CPU servers of all operators share."""
    request_stream(context, "aicpu kfc server", "kfc_stream")


def request_ccu_stream(context: ge.Context) -> None:
    """Ask for the stream that the CCU tasks of all operators share."""
    request_stream(context, "ccu server", "ccu_stream")


def insert_contexts(context: ge.Context, tasks: list[KernelLaunchInfo]) -> None:
    """Give the kernel the HCCL context of each group; a split kernel, in both of its tasks."""
    kernel = tasks[-1]
    kernel.set_args_format(format_with_contexts(context, kernel))
    if len(tasks) > 1 and kernel.kind == ge.TaskKind.VECTOR_COPY_WITH_HANDLE:
        tasks[-2].set_args_format(format_with_contexts(context, tasks[-2]))


def add_kfc_server(
    context: ge.Context,
    tasks: list[KernelLaunchInfo],
    *,
    repeat_first_input: bool = False,
    synchronize: bool = True,
) -> None:
    """Insert the contexts, and add a server that gets the node's tensors and workspaces."""
    info = context.compute_node_info
    tensors = ""
    words = info.outputs_num + len(context.workspace_bytes)
    for port in range(info.ir_inputs_num):
        source = 0 if repeat_first_input else port
        tensors += f"{{i{source}*}}"
        instances = info.get_input_instance_info(source)
        assert instances is not None
        words += max(instances.instance_num, 1)  # an absent input loads a null word
    for port in range(info.ir_outputs_num):
        tensors += f"{{o{port}*}}"
    insert_contexts(context, tasks)
    start_server(context, tasks, create_server(context, tensors + "{ws*}", words), synchronize)


def add_moe_server(context: ge.Context, tasks: list[KernelLaunchInfo], block_dim: int = 0) -> None:
    """Insert the contexts, and add a server that gets only those and the tiling data."""
    insert_contexts(context, tasks)
    server = create_server(context, "", 0)
    server.set_block_dim(block_dim)
    start_server(context, tasks, server, synchronize=True)


def fuse_with_ccu(context: ge.Context, tasks: list[KernelLaunchInfo]) -> None:
    """Replace the kernel with one launch of it and a CCU task. Needs CANN 9.0.0."""
    kernel = tasks[-1]
    args_format = format_with_contexts(context, kernel)
    block_dim = context.get_int_attr_val("tvm_blockdim")
    if block_dim is None or block_dim <= 0:
        raise ge.GenTaskError(f"a fusion task needs a positive tvm_blockdim, not {block_dim}")
    kernel.set_block_dim(block_dim)
    ccu = KernelLaunchInfo.create_ccu_task(context, [context.groups[0]])
    fusion = KernelLaunchInfo.create_fusion_task(context, [ccu, kernel])
    fusion.set_args_format(args_format)
    fusion.set_stream_id(context.stream_id)
    tasks[-1] = fusion


def hccl_contexts(context: ge.Context) -> str:
    if not context.groups:
        raise ge.GenTaskError("the operator has no HCCL group")
    return "".join(f"{{hi.hcom{number}*}}" for number in range(len(context.groups)))


def format_with_contexts(context: ge.Context, kernel: KernelLaunchInfo) -> str:
    """A kernel takes its contexts ahead of the tensors, but after an FFTS address."""
    text = kernel.args_format or ""
    if not ArgsFormatSerializer.deserialize(text):  # which fails on a malformed format
        raise ge.GenTaskError("the kernel has no args format to put the HCCL contexts in")
    if "{hi." in text:
        raise ge.GenTaskError(f"the kernel has its HCCL contexts already: {text}")
    position = text.find("}") + 1 if text.startswith("{ffts_addr") else 0
    return text[:position] + hccl_contexts(context) + text[position:]


def create_server(context: ge.Context, args: str, words: int) -> KernelLaunchInfo:
    """A server that takes `args`, which load as `words` words, between contexts and tiling."""
    groups = len(context.groups)
    desc = ge.HcclCommParamDesc(version=1, group_num=groups, tiling_off=1 + groups + words)
    code = products.ARCH_3510_SERVER if context.npu_arch == "3510" else products.KFC_SERVER
    server = KernelLaunchInfo.create_aicpu_kfc_task(context, code.so_name, code.kernel_name)
    server.set_args_format(f"{{#{desc.pack()}}}{hccl_contexts(context)}{args}{{t}}")
    return server


def start_server(
    context: ge.Context, tasks: list[KernelLaunchInfo], server: KernelLaunchInfo, synchronize: bool
) -> None:
    """Put the server first, on the attached stream, until the main stream reaches this node."""
    streams = context.attached_stream_infos
    if not streams or not streams[0].is_valid:
        raise ge.GenTaskError("the server has no stream; request one in calc_op_param")
    server.set_stream_id(streams[0].stream_id)
    tasks.insert(0, server)
    if synchronize:
        wait = KernelLaunchInfo.create_hcom_wait_task(context, context.groups[0])
        wait.set_stream_id(server.stream_id)
        record = KernelLaunchInfo.create_hcom_record_task(context, context.groups[0])
        record.set_stream_id(context.stream_id)
        tasks.insert(0, wait)
        tasks.insert(2, record)
