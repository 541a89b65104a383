import mc2_common

from gentask import ge
from gentask.ge import recipes

op = ge.Operator(
    "MoeDistributeCombineAddRmsNorm",
    inputs=[
        ge.Input("expand_x"),
        ge.Input("expert_ids"),
        ge.Input("assist_info_for_combine"),
        ge.Input("ep_send_counts"),
        ge.Input("expert_scales"),
        ge.Input("residual_x"),
        ge.Input("gamma"),
        ge.Input("tp_send_counts", kind="optional"),
        ge.Input("x_active_mask", kind="optional"),
        ge.Input("activation_scale", kind="optional"),
        ge.Input("weight_scale", kind="optional"),
        ge.Input("group_list", kind="optional"),
        ge.Input("expand_scales", kind="optional"),
        ge.Input("shared_expert_x", kind="optional"),
        ge.Input("elastic_info", kind="optional"),
        ge.Input("ori_x", kind="optional"),
        ge.Input("const_expert_alpha_1", kind="optional"),
        ge.Input("const_expert_alpha_2", kind="optional"),
        ge.Input("const_expert_v", kind="optional"),
    ],
    outputs=[ge.Output("y"), ge.Output("rstd"), ge.Output("x")],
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
        ge.Attr("comm_alg", str, default=""),
        ge.Attr("norm_eps", float, default=1e-06),
        ge.Attr("zero_expert_num", int, default=0),
        ge.Attr("copy_expert_num", int, default=0),
        ge.Attr("const_expert_num", int, default=0),
    ],
    socs=["Ascend910_93", "Ascend950"],
)
op.calc_op_param(recipes.request_kfc_stream)


@op.generate_task
def generate_task(context: ge.Context, tasks: list[ge.KernelLaunchInfo]) -> None:
    if context.short_soc_version == mc2_common.A2:
        mc2_common.add_moe_server(context, tasks)
    else:
        recipes.insert_contexts(context, tasks)
