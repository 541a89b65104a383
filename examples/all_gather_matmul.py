"""AllGatherMatmul, with every step written out. `mc2/` has the same operator with recipes."""

from gentask import ge
from gentask.ge import ArgDescInfo, ArgDescType, ArgsFormatSerializer, KernelLaunchInfo

op = ge.Operator(
    "AllGatherMatmul",
    inputs=[ge.Input("x1"), ge.Input("x2"), ge.Input("bias", kind="optional")],
    outputs=[ge.Output("y"), ge.Output("gather_out")],
    attrs=[
        ge.Attr("group", str),
        ge.Attr("is_trans_a", bool, default=False),
        ge.Attr("is_trans_b", bool, default=False),
        ge.Attr("gather_index", int, default=0),
        ge.Attr("comm_turn", int, default=0),
        ge.Attr("rank_size", int, default=0),
        ge.Attr("is_gather_out", bool, default=True),
    ],
    socs=["Ascend910B", "Ascend910_93", "Ascend950"],
)

WORDS_BEFORE_TENSORS = 2  # the descriptor and the HCCL context


def create_server(context: ge.Context) -> KernelLaunchInfo:
    """The AI CPU task that gathers x1 while the kernel multiplies."""
    so_name = "libccl_kernel.so"
    kernel_name = "RunAicpuKfcSrvLaunch"
    if context.npu_arch == "3510":
        so_name = "libmc2_server.so"
        kernel_name = "Mc2ServerKernel"

    info = context.compute_node_info
    tensors = info.ir_inputs_num + info.ir_outputs_num
    tiling_off = WORDS_BEFORE_TENSORS + tensors + len(context.workspace_bytes)
    desc = ge.HcclCommParamDesc(version=1, group_num=1, tiling_off=tiling_off)
    word = ArgDescInfo(ArgDescType.CUSTOM_VALUE)
    word.set_custom_value(desc.pack())

    args = [word, ArgDescInfo.create_hidden_input(ge.HiddenInputSubType.HCOM)]
    for _ in range(info.ir_inputs_num):
        args.append(ArgDescInfo(ArgDescType.IR_INPUT, 0))  # as the vendor's callback does
    for index in range(info.ir_outputs_num):
        args.append(ArgDescInfo(ArgDescType.IR_OUTPUT, index))
    args.append(ArgDescInfo(ArgDescType.WORKSPACE))
    args.append(ArgDescInfo(ArgDescType.TILING))

    server = KernelLaunchInfo.create_aicpu_kfc_task(context, so_name, kernel_name)
    server.set_args_format(ArgsFormatSerializer.serialize(args))
    return server


def insert_context(core: KernelLaunchInfo) -> None:
    """The kernel takes its HCCL context ahead of the tensors, but after an FFTS address."""
    text = core.args_format or ""
    args = ArgsFormatSerializer.deserialize(text)
    position = 1 if text.startswith("{ffts_addr}") else 0
    args.insert(position, ArgDescInfo.create_hidden_input(ge.HiddenInputSubType.HCOM))
    core.set_args_format(ArgsFormatSerializer.serialize(args))


@op.calc_op_param
def request_stream(context: ge.Context) -> None:
    """The server needs a stream of its own, to run beside the kernel."""
    context.set_attached_stream_infos([ge.StreamInfo("aicpu kfc server", reuse_key="kfc_stream")])


@op.generate_task
def add_server(context: ge.Context, tasks: list[KernelLaunchInfo]) -> None:
    """Put the server ahead of the kernel, held back until the main stream reaches this node."""
    insert_context(tasks[-1])

    attached = context.attached_stream_infos[0]
    if not attached.is_valid:
        raise ge.GenTaskError("GE assigned no stream to the server")
    wait = KernelLaunchInfo.create_hcom_wait_task(context)
    wait.set_stream_id(attached.stream_id)
    server = create_server(context)
    server.set_stream_id(attached.stream_id)
    record = KernelLaunchInfo.create_hcom_record_task(context)
    record.set_stream_id(context.stream_id)

    tasks.insert(0, wait)
    tasks.insert(1, server)
    tasks.insert(2, record)
