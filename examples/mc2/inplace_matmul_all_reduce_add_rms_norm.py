import mc2_common

from gentask import ge
from gentask.ge import recipes

op = ge.Operator(
    "InplaceMatmulAllReduceAddRmsNorm",
    inputs=[
        ge.Input("x1"),
        ge.Input("x2"),
        ge.Input("bias", kind="optional"),
        ge.Input("residual"),
        ge.Input("gamma"),
        ge.Input("antiquant_scale", kind="optional"),
        ge.Input("antiquant_offset", kind="optional"),
        ge.Input("dequant_scale", kind="optional"),
    ],
    outputs=[ge.Output("residual"), ge.Output("norm_out")],
    attrs=[
        ge.Attr("group", str),
        ge.Attr("reduce_op", str, default="sum"),
        ge.Attr("is_trans_a", bool, default=False),
        ge.Attr("is_trans_b", bool, default=False),
        ge.Attr("comm_turn", int, default=0),
        ge.Attr("antiquant_group_size", int, default=0),
        ge.Attr("epsilon", float, default=1e-06),
    ],
    socs=["Ascend910B"],
)
op.calc_op_param(recipes.request_kfc_stream)
op.generate_task(mc2_common.add_all_reduce_server)
