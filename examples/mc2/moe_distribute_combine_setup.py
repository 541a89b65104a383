import mc2_common

from gentask import ge
from gentask.ge import recipes

op = ge.Operator(
    "MoeDistributeCombineSetup",
    inputs=[ge.Input("expand_x"), ge.Input("expert_ids"), ge.Input("assist_info_for_combine")],
    outputs=[ge.Output("quant_expand_x"), ge.Output("comm_cmd_info")],
    attrs=[
        ge.Attr("group_ep", str),
        ge.Attr("ep_world_size", int),
        ge.Attr("ep_rank_id", int),
        ge.Attr("moe_expert_num", int),
        ge.Attr("expert_shard_type", int, default=0),
        ge.Attr("shared_expert_num", int, default=1),
        ge.Attr("shared_expert_rank_num", int, default=0),
        ge.Attr("comm_quant_mode", int, default=0),
        ge.Attr("global_bs", int, default=0),
        ge.Attr("comm_type", int, default=0),
        ge.Attr("comm_alg", str, default=""),
    ],
    socs=["Ascend950"],
)
op.calc_op_param(recipes.request_kfc_stream)
op.generate_task(mc2_common.add_moe_server)
