import mc2_common

from gentask import ge

op = ge.Operator(
    "GroupedMatMulAlltoAllv",
    inputs=[
        ge.Input("gmm_x"),
        ge.Input("gmm_weight"),
        ge.Input("send_counts_tensor", kind="optional"),
        ge.Input("recv_counts_tensor", kind="optional"),
        ge.Input("mm_x", kind="optional"),
        ge.Input("mm_weight", kind="optional"),
    ],
    outputs=[ge.Output("y"), ge.Output("mm_y", kind="optional")],
    attrs=[
        ge.Attr("group", str),
        ge.Attr("ep_world_size", int),
        ge.Attr("send_counts", list[int]),
        ge.Attr("recv_counts", list[int]),
        ge.Attr("trans_gmm_weight", bool, default=False),
        ge.Attr("trans_mm_weight", bool, default=False),
        ge.Attr("comm_mode", str, default="ai_cpu"),
    ],
    socs=["Ascend910_93", "Ascend950"],
)
op.calc_op_param(mc2_common.request_stream_by_mode)
op.generate_task(mc2_common.add_moe_server_or_ccu)
