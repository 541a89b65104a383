import mc2_common

from gentask import ge
from gentask.ge import recipes

op = ge.Operator(
    "MatmulAllReduce",
    inputs=[
        ge.Input("x1"),
        ge.Input("x2"),
        ge.Input("bias", kind="optional"),
        ge.Input("x3", kind="optional"),
        ge.Input("antiquant_scale", kind="optional"),
        ge.Input("antiquant_offset", kind="optional"),
        ge.Input("dequant_scale", kind="optional"),
        ge.Input("pertoken_scale", kind="optional"),
        ge.Input("comm_quant_scale_1", kind="optional"),
        ge.Input("comm_quant_scale_2", kind="optional"),
    ],
    outputs=[ge.Output("y")],
    attrs=[
        ge.Attr("group", str),
        ge.Attr("reduce_op", str, default="sum"),
        ge.Attr("is_trans_a", bool, default=False),
        ge.Attr("is_trans_b", bool, default=False),
        ge.Attr("comm_turn", int, default=0),
        ge.Attr("antiquant_group_size", int, default=0),
        ge.Attr("group_size", int, default=0),
        ge.Attr("y_dtype", int, default=28),
        ge.Attr("comm_quant_mode", int, default=0),
        ge.Attr("comm_mode", str, default="ai_cpu"),
    ],
    socs=["Ascend310P", "Ascend910B", "Ascend950"],
)


@op.calc_op_param
def request_stream(context: ge.Context) -> None:
    if mc2_common.is_a5(context) and context.get_str_attr_val("comm_mode") == "ccu":
        recipes.request_ccu_stream(context)
    else:
        recipes.request_kfc_stream(context)


@op.generate_task
def generate_task(context: ge.Context, tasks: list[ge.KernelLaunchInfo]) -> None:
    if mc2_common.uses_ccu(context):
        recipes.fuse_with_ccu(context, tasks)
    else:
        mc2_common.add_all_reduce_server(context, tasks)
