"""The choices that the MC2 operators share."""

from gentask import ge
from gentask.ge import KernelLaunchInfo, recipes

Tasks = list[KernelLaunchInfo]

A2 = "Ascend910B"
A5_ARCH = "3510"
SOCS_WITHOUT_NOTIFY = ("Ascend310P", "Ascend310P1", "Ascend310P3")
DEFAULT_SERVER_BLOCK_DIM = 6


def is_a5(context: ge.Context) -> bool:
    return context.npu_arch == A5_ARCH


def uses_ccu(context: ge.Context) -> bool:
    """Only A5 has a CCU, and comm_mode says whether to use it."""
    if not is_a5(context):
        return False
    mode = context.get_str_attr_val("comm_mode")
    if mode not in ("ai_cpu", "ccu"):
        raise ge.GenTaskError(f"comm_mode must be 'ai_cpu' or 'ccu', not {mode!r}")
    return mode == "ccu"


def request_stream_by_mode(context: ge.Context) -> None:
    """Ask for the stream of the server that comm_mode names."""
    if uses_ccu(context):
        recipes.request_ccu_stream(context)
    else:
        recipes.request_kfc_stream(context)


def request_stream_on_a5(context: ge.Context) -> None:
    """For an operator that runs on nothing else."""
    if not is_a5(context):
        raise ge.GenTaskError(f"{context.node_type} does not run on {context.soc_version}")
    request_stream_by_mode(context)


def add_matmul_server(context: ge.Context, tasks: Tasks) -> None:
    """The vendor's callbacks give the server input 0 in every input's slot."""
    recipes.add_kfc_server(context, tasks, repeat_first_input=True)


def add_matmul_server_or_ccu(context: ge.Context, tasks: Tasks) -> None:
    if uses_ccu(context):
        recipes.fuse_with_ccu(context, tasks)
    else:
        add_matmul_server(context, tasks)


def add_all_reduce_server(context: ge.Context, tasks: Tasks) -> None:
    """On the Atlas inference cards, the server starts without a wait and a record."""
    synchronize = context.soc_version not in SOCS_WITHOUT_NOTIFY
    recipes.add_kfc_server(context, tasks, repeat_first_input=True, synchronize=synchronize)


def add_moe_server(context: ge.Context, tasks: Tasks, block_dim: int = 0) -> None:
    """Debug mode 1 computes without communicating, so it starts no server."""
    if ge.atoi(context.getenv("ASCEND_MC2_DEBUG_MODE")) == 1:
        recipes.insert_contexts(context, tasks)
    else:
        recipes.add_moe_server(context, tasks, block_dim)


def add_moe_server_or_ccu(context: ge.Context, tasks: Tasks) -> None:
    if uses_ccu(context):
        recipes.fuse_with_ccu(context, tasks)
    else:
        add_moe_server(context, tasks)


def distribute(context: ge.Context, tasks: Tasks) -> None:
    """A2 needs a server to dispatch or combine tokens. Later chips do it in the kernel."""
    if context.short_soc_version != A2:
        recipes.insert_contexts(context, tasks)
        return
    block_dim = context.get_int_attr_val("_aicpu_blockdim")
    if block_dim is None or block_dim <= 0:
        block_dim = DEFAULT_SERVER_BLOCK_DIM
    add_moe_server(context, tasks, block_dim)


def algorithm(context: ge.Context) -> str:
    """Only A5 has a choice, and its default is mte."""
    if not is_a5(context):
        return "mte"
    return context.get_str_attr_val("comm_alg") or "mte"


def distribute_by_algorithm(context: ge.Context, tasks: Tasks, in_kernel: tuple[str, ...]) -> None:
    """`in_kernel` lists the algorithms that need no CCU."""
    name = algorithm(context)
    if name == "ccu":
        recipes.fuse_with_ccu(context, tasks)
    elif name in in_kernel:
        distribute(context, tasks)
    else:
        raise ge.GenTaskError(f"{context.node_type} has no comm_alg {name!r}")


def request_quant_stream(context: ge.Context) -> None:
    if is_a5(context):
        recipes.request_stream(context, "mte server", "mte_stream")
    else:
        recipes.request_kfc_stream(context)


def insert_contexts_or_ccu(context: ge.Context, tasks: Tasks) -> None:
    """On A5, the kernel moves the data itself."""
    if is_a5(context):
        recipes.insert_contexts(context, tasks)
    else:
        recipes.fuse_with_ccu(context, tasks)
