from gentask import ge
from gentask.ge import recipes

op = ge.Operator(
    "FFNToAttention",
    inputs=[
        ge.Input("x"),
        ge.Input("session_ids"),
        ge.Input("micro_batch_ids"),
        ge.Input("token_ids"),
        ge.Input("expert_offsets"),
        ge.Input("actual_token_num"),
        ge.Input("attn_rank_table", kind="optional"),
    ],
    outputs=[],
    attrs=[
        ge.Attr("group", str),
        ge.Attr("world_size", int),
        ge.Attr("token_info_table_shape", list[int]),
        ge.Attr("token_data_shape", list[int]),
    ],
    socs=["Ascend910_93"],
)
op.calc_op_param(recipes.request_kfc_stream)
op.generate_task(recipes.insert_contexts)
