from gentask import ge
from gentask.ge import recipes

op = ge.Operator(
    "AttentionToFFN",
    inputs=[
        ge.Input("x"),
        ge.Input("session_id"),
        ge.Input("micro_batch_id"),
        ge.Input("layer_id"),
        ge.Input("expert_ids"),
        ge.Input("expert_rank_table"),
        ge.Input("scales", kind="optional"),
        ge.Input("active_mask", kind="optional"),
    ],
    outputs=[],
    attrs=[
        ge.Attr("group", str),
        ge.Attr("world_size", int),
        ge.Attr("ffn_token_info_table_shape", list[int]),
        ge.Attr("ffn_token_data_shape", list[int]),
        ge.Attr("attn_token_info_table_shape", list[int]),
        ge.Attr("moe_expert_num", int),
        ge.Attr("quant_mode", int, default=0),
        ge.Attr("sync_flag", int, default=0),
        ge.Attr("ffn_start_rank_id", int, default=0),
    ],
    socs=["Ascend910_93"],
)
op.calc_op_param(recipes.request_kfc_stream)
op.generate_task(recipes.insert_contexts)
