import mc2_common

from gentask import ge

op = ge.Operator(
    "QuantGroupedMatMulAlltoAllv",
    inputs=[
        ge.Input("gmm_x"),
        ge.Input("gmm_weight"),
        ge.Input("gmm_x_scale"),
        ge.Input("gmm_weight_scale"),
        ge.Input("send_counts_tensor", kind="optional"),
        ge.Input("recv_counts_tensor", kind="optional"),
        ge.Input("mm_x", kind="optional"),
        ge.Input("mm_weight", kind="optional"),
        ge.Input("mm_x_scale", kind="optional"),
        ge.Input("mm_weight_scale", kind="optional"),
        ge.Input("comm_quant_scale", kind="optional"),
    ],
    outputs=[ge.Output("y"), ge.Output("mm_y", kind="optional")],
    attrs=[
        ge.Attr("group", str),
        ge.Attr("ep_world_size", int),
        ge.Attr("send_counts", list[int]),
        ge.Attr("recv_counts", list[int]),
        ge.Attr("gmm_x_quant_mode", int),
        ge.Attr("gmm_weight_quant_mode", int),
        ge.Attr("trans_gmm_weight", bool, default=False),
        ge.Attr("trans_mm_weight", bool, default=False),
        ge.Attr("mm_x_quant_mode", int, default=0),
        ge.Attr("mm_weight_quant_mode", int, default=0),
        ge.Attr("comm_quant_mode", int, default=0),
        ge.Attr("group_size", int, default=0),
        ge.Attr("y_dtype", int, default=28),
        ge.Attr("mm_dtype", int, default=28),
        ge.Attr("comm_quant_dtype", int, default=0),
        ge.Attr("comm_mode", str, default="ai_cpu"),
    ],
    socs=["Ascend950"],
)
op.calc_op_param(mc2_common.request_stream_on_a5)
op.generate_task(mc2_common.add_moe_server_or_ccu)
