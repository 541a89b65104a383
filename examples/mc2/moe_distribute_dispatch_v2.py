import mc2_common

from gentask import ge
from gentask.ge import recipes

op = ge.Operator(
    "MoeDistributeDispatchV2",
    inputs=[
        ge.Input("x"),
        ge.Input("expert_ids"),
        ge.Input("scales", kind="optional"),
        ge.Input("x_active_mask", kind="optional"),
        ge.Input("expert_scales", kind="optional"),
        ge.Input("elastic_info", kind="optional"),
        ge.Input("performance_info", kind="optional"),
    ],
    outputs=[
        ge.Output("expand_x"),
        ge.Output("dynamic_scales"),
        ge.Output("assist_info_for_combine"),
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
        ge.Attr("comm_alg", str, default=""),
        ge.Attr("zero_expert_num", int, default=0),
        ge.Attr("copy_expert_num", int, default=0),
        ge.Attr("const_expert_num", int, default=0),
        ge.Attr("y_dtype", int, default=28),
    ],
    socs=["Ascend910B", "Ascend910_93", "Ascend950"],
)

IN_KERNEL = ("mte", "fullmesh_v1", "fullmesh_v2")


@op.calc_op_param
def request_stream(context: ge.Context) -> None:
    if mc2_common.algorithm(context) == "ccu":
        recipes.request_ccu_stream(context)
    else:
        recipes.request_kfc_stream(context)


@op.generate_task
def generate_task(context: ge.Context, tasks: list[ge.KernelLaunchInfo]) -> None:
    mc2_common.distribute_by_algorithm(context, tasks, IN_KERNEL)
