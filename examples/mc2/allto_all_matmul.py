import mc2_common

from gentask import ge

op = ge.Operator(
    "AlltoAllMatmul",
    inputs=[
        ge.Input("x1"),
        ge.Input("x2"),
        ge.Input("bias", kind="optional"),
        ge.Input("x1_scale", kind="optional"),
        ge.Input("x2_scale", kind="optional"),
        ge.Input("comm_scale", kind="optional"),
        ge.Input("x1_offset", kind="optional"),
        ge.Input("x2_offset", kind="optional"),
    ],
    outputs=[ge.Output("y"), ge.Output("all2all_out", kind="optional")],
    attrs=[
        ge.Attr("group", str),
        ge.Attr("world_size", int),
        ge.Attr("all2all_axes", list[int], default=[-2, -1]),
        ge.Attr("y_dtype", int, default=28),
        ge.Attr("x1_quant_mode", int, default=0),
        ge.Attr("x2_quant_mode", int, default=0),
        ge.Attr("comm_quant_mode", int, default=0),
        ge.Attr("x1_quant_dtype", int, default=28),
        ge.Attr("comm_quant_dtype", int, default=28),
        ge.Attr("transpose_x1", bool, default=False),
        ge.Attr("transpose_x2", bool, default=False),
        ge.Attr("group_size", int, default=0),
        ge.Attr("comm_mode", str, default="ai_cpu"),
        ge.Attr("alltoall_out_flag", bool, default=True),
    ],
    socs=["Ascend910B", "Ascend910_93", "Ascend950"],
)
op.calc_op_param(mc2_common.request_stream_by_mode)
op.generate_task(mc2_common.add_matmul_server_or_ccu)
