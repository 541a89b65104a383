import mc2_common

from gentask import ge
from gentask.ge import recipes

op = ge.Operator(
    "AllGatherMatmul",
    inputs=[ge.Input("x1"), ge.Input("x2"), ge.Input("bias", kind="optional")],
    outputs=[ge.Output("y"), ge.Output("gather_out")],
    attrs=[
        ge.Attr("group", str),
        ge.Attr("is_trans_a", bool, default=False),
        ge.Attr("is_trans_b", bool, default=False),
        ge.Attr("gather_index", int, default=0),
        ge.Attr("comm_turn", int, default=0),
        ge.Attr("rank_size", int, default=0),
        ge.Attr("is_gather_out", bool, default=True),
    ],
    socs=["Ascend910B", "Ascend910_93", "Ascend950"],
)
op.calc_op_param(recipes.request_kfc_stream)
op.generate_task(mc2_common.add_matmul_server)
