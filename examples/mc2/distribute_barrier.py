from gentask import ge
from gentask.ge import recipes

op = ge.Operator(
    "DistributeBarrier",
    inputs=[
        ge.Input("x_ref"),
        ge.Input("time_out", kind="optional"),
        ge.Input("elastic_info", kind="optional"),
    ],
    outputs=[ge.Output("x_ref")],
    attrs=[ge.Attr("group", str), ge.Attr("world_size", int)],
    socs=["Ascend910_93", "Ascend950"],
)
op.calc_op_param(recipes.request_kfc_stream)
op.generate_task(recipes.insert_contexts)
