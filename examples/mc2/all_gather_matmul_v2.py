import mc2_common

from gentask import ge

op = ge.Operator(
    "AllGatherMatmulV2",
    inputs=[
        ge.Input("x1"),
        ge.Input("x2"),
        ge.Input("bias", kind="optional"),
        ge.Input("x1_scale", kind="optional"),
        ge.Input("x2_scale", kind="optional"),
        ge.Input("quant_scale", kind="optional"),
    ],
    outputs=[ge.Output("y"), ge.Output("gather_out"), ge.Output("amax_out", kind="optional")],
    attrs=[
        ge.Attr("group", str),
        ge.Attr("is_trans_a", bool, default=False),
        ge.Attr("is_trans_b", bool, default=False),
        ge.Attr("gather_index", int, default=0),
        ge.Attr("comm_turn", int, default=0),
        ge.Attr("rank_size", int, default=0),
        ge.Attr("block_size", int, default=0),
        ge.Attr("group_size", int, default=0),
        ge.Attr("is_gather_out", bool, default=True),
        ge.Attr("is_amax_out", bool, default=False),
        ge.Attr("y_dtype", int, default=0),
        ge.Attr("comm_mode", str, default="ai_cpu"),
    ],
    socs=["Ascend910B", "Ascend910_93", "Ascend950"],
)
op.calc_op_param(mc2_common.request_stream_by_mode)
op.generate_task(mc2_common.add_matmul_server_or_ccu)
