import mc2_common

from gentask import ge
from gentask.ge import recipes

op = ge.Operator(
    "MatmulReduceScatter",
    inputs=[ge.Input("x1"), ge.Input("x2"), ge.Input("bias", kind="optional")],
    outputs=[ge.Output("y")],
    attrs=[
        ge.Attr("group", str),
        ge.Attr("reduce_op", str, default="sum"),
        ge.Attr("is_trans_a", bool, default=False),
        ge.Attr("is_trans_b", bool, default=False),
        ge.Attr("comm_turn", int, default=0),
        ge.Attr("rank_size", int, default=0),
    ],
    socs=["Ascend910B", "Ascend910_93", "Ascend950"],
)
op.calc_op_param(recipes.request_kfc_stream)
op.generate_task(mc2_common.add_matmul_server)
