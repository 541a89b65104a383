import mc2_common

from gentask import ge
from gentask.ge import recipes

op = ge.Operator(
    "MoeDistributeDispatch",
    inputs=[
        ge.Input("x"),
        ge.Input("expert_ids"),
        ge.Input("scales", kind="optional"),
        ge.Input("x_active_mask", kind="optional"),
        ge.Input("expert_scales", kind="optional"),
    ],
    outputs=[
        ge.Output("expand_x"),
        ge.Output("dynamic_scales"),
        ge.Output("expand_idx"),
        ge.Output("expert_token_nums"),
        ge.Output("ep_recv_count"),
        ge.Output("tp_recv_count"),
        ge.Output("expand_scales"),
    ],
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
        ge.Attr("quant_mode", int, default=0),
        ge.Attr("global_bs", int, default=0),
        ge.Attr("expert_token_nums_type", int, default=1),
    ],
    socs=["Ascend910B", "Ascend910_93", "Ascend950"],
)
op.calc_op_param(recipes.request_kfc_stream)
op.generate_task(mc2_common.distribute)
