"""The operators whose results the other files here hold."""

from gentask import ge
from gentask.ge import recipes

ring = ge.Operator(
    "Ring",
    [ge.Input("x", dtypes="float16"), ge.Input("mask", "optional", dtypes="bool")],
    [ge.Output("y", dtypes="float16")],
    [ge.Attr("group", str), ge.Attr("mode", str, default="kfc")],
    socs=["Ascend910B", "Ascend950"],
)
ring.calc_op_param(recipes.request_kfc_stream)


@ring.generate_task
def add_server(context: ge.Context, tasks: list[ge.KernelLaunchInfo]) -> None:
    mode = context.get_str_attr_val("mode")
    if mode == "kfc":
        recipes.add_kfc_server(context, tasks)
    elif mode == "ccu":
        recipes.fuse_with_ccu(context, tasks)
    else:
        raise ge.GenTaskError(f"unknown mode {mode}")


stack = ge.Operator(
    "Stack",
    [ge.Input("xs", "dynamic", dtypes="float16")],
    [ge.Output("y", dtypes="float16")],
    socs=["Ascend950"],
)


@stack.calc_op_param
def add_workspace(context: ge.Context) -> None:
    context.set_workspace_bytes([*context.workspace_bytes, 512])


@stack.generate_task
def halve_blocks(context: ge.Context, tasks: list[ge.KernelLaunchInfo]) -> None:
    tasks[-1].set_block_dim(tasks[-1].block_dim // 2)
