import mc2_common

from gentask import ge
from gentask.ge import recipes

op = ge.Operator(
    "AlltoAllAllGatherBatchMatMul",
    inputs=[ge.Input("x"), ge.Input("weight"), ge.Input("bias", kind="optional")],
    outputs=[ge.Output("y1"), ge.Output("y2", kind="optional"), ge.Output("y3", kind="optional")],
    attrs=[
        ge.Attr("group_ep", str),
        ge.Attr("group_tp", str),
        ge.Attr("ep_world_size", int),
        ge.Attr("tp_world_size", int),
        ge.Attr("x_shard_type", int, default=0),
        ge.Attr("act_type", int, default=0),
        ge.Attr("transpose_weight", bool, default=False),
        ge.Attr("output_y2_flag", bool, default=False),
        ge.Attr("output_y3_flag", bool, default=False),
    ],
    socs=["Ascend910_93"],
)
op.calc_op_param(recipes.request_kfc_stream)
op.generate_task(mc2_common.add_moe_server)
