import mc2_common

from gentask import ge
from gentask.ge import recipes

op = ge.Operator(
    "MoeDistributeCombine",
    inputs=[
        ge.Input("expand_x"),
        ge.Input("expert_ids"),
        ge.Input("expand_idx"),
        ge.Input("ep_send_counts"),
        ge.Input("expert_scales"),
        ge.Input("tp_send_counts", kind="optional"),
        ge.Input("x_active_mask", kind="optional"),
        ge.Input("activation_scale", kind="optional"),
        ge.Input("weight_scale", kind="optional"),
        ge.Input("group_list", kind="optional"),
        ge.Input("expand_scales", kind="optional"),
    ],
    outputs=[ge.Output("x")],
    attrs=[
        ge.Attr("group_ep", str),
        ge.Attr("ep_world_size", int),
        ge.Attr("ep_rank_id", int),
        ge.Attr("moe_expert_num", int),
        ge.Attr("group_tp", str, default=""),
        ge.Attr("tp_world_size", int, default=0),
        ge.Attr("tp_rank_id", int, default=0),
        ge.Attr("expert_shard_type", int, default=0),
        ge.Attr("shared_expert_num", int, default=1),
        ge.Attr("shared_expert_rank_num", int, default=0),
        ge.Attr("global_bs", int, default=0),
        ge.Attr("out_dtype", int, default=0),
        ge.Attr("comm_quant_mode", int, default=0),
        ge.Attr("group_list_type", int, default=0),
    ],
    socs=["Ascend910B", "Ascend910_93", "Ascend950"],
)
op.calc_op_param(recipes.request_kfc_stream)
op.generate_task(mc2_common.distribute)
