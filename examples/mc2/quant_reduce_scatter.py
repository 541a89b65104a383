import mc2_common

from gentask import ge

op = ge.Operator(
    "QuantReduceScatter",
    inputs=[ge.Input("x"), ge.Input("scales")],
    outputs=[ge.Output("out_put")],
    attrs=[
        ge.Attr("group", str),
        ge.Attr("reduce_op", str, default="sum"),
        ge.Attr("output_dtype", int, default=27),
        ge.Attr("world_size", int),
    ],
    socs=["Ascend950"],
)
op.calc_op_param(mc2_common.request_quant_stream)
op.generate_task(mc2_common.insert_contexts_or_ccu)
