"""Loading one task: allocate its args block, fill it, and fail if the words do not fit."""

from collections.abc import Mapping, Sequence

from gentask.ge.api import Context, KernelLaunchInfo
from gentask.ge.formats import Slot, SlotKind
from gentask.ge.layout.assembly import Assembly, has_overflow_word
from gentask.ge.layout.expansion import DESC_KINDS, expand
from gentask.ge.layout.resources import Tensors, group_attributes, sides
from gentask.ge.layout.sizes import RESERVED_WORKSPACES, reserve
from gentask.ge.layout.words import WORD_BYTES, Layout, LoadError, check_word_count

_USUAL_SERVER = ("libccl_kernel.so", "RunAicpuKfcSrvLaunch")


def load_layout(context: Context, task: KernelLaunchInfo) -> Layout:
    """The words that `task` gets on the context's node. Raises `LoadError`.

    A kernel with no args of its own is given the room that the compiler's kernels come with.
    """
    if task.args_format is None:
        raise LoadError(f"a task of kind {task.kind} takes no arguments", "syntax")
    args = b"" if task.raw.kernel is None else bytes(task.raw.kernel.args)
    compiled = task.kind not in ("aicpu_kfc", "fusion") and not args
    return load_format(
        context,
        task.args_format,
        task.kind,
        args=args,
        room=_compiled_args_bytes(context) if compiled else 0,
        names=(task.so_name, task.kernel_name),
    )


def load_format(
    context: Context,
    text: str,
    kind: str = "aicore",
    *,
    args: bytes = b"",
    room: int = 0,
    names: Sequence[str] = _USUAL_SERVER,
) -> Layout:
    """The words of `text` in a task of this kind. Raises `LoadError`.

    `args` are the task's own, `room` is a least size for the block, and `names` are a server's.
    """
    if kind == "fusion" and not text:
        raise LoadError("a fusion task needs an args format", "syntax")
    tensors = sides(context)
    slots = expand(tensors, text)
    reserved = size = reserve(tensors, slots)
    name_bytes = sum(len(name.encode()) + 1 for name in names) if kind == "aicpu_kfc" else 0
    if kind != "fusion":
        size = max(len(args), room, reserved + name_bytes if text else 0)
        size += WORD_BYTES * _extra_words(context, tensors, slots)
    allocated = -(-size // WORD_BYTES) * WORD_BYTES

    assembly, cut_short = Assembly(context, tensors, kind), ""
    try:
        if slots:
            assembly.add_format(slots)
        elif kind != "fusion":
            assembly.add_legacy()
    except LoadError as error:
        if kind != "fusion":
            raise LoadError(str(error), error.stage, allocated, len(assembly.words)) from None
        cut_short = str(error)
    if kind == "aicore":
        assembly.add_leftovers(args)

    needed = len(assembly.words) * WORD_BYTES + name_bytes
    available = size if name_bytes else allocated
    if needed > available:
        what = f"{len(assembly.words)} words{' and the server names' if name_bytes else ''}"
        reason = f"{what} take {needed} bytes, but GE makes room for {available}"
        raise LoadError(f"{reason}; {_SHORT_RESERVATIONS}", "fit", allocated, len(assembly.words))
    return Layout(
        kind=kind,
        text=text,
        words=tuple(assembly.words),
        reserved=reserved,
        allocated=allocated,
        groups=group_attributes(context),
        unloaded=tuple(assembly.unloaded),
        cut_short=cut_short,
    )


_SHORT_RESERVATIONS = (
    f"it reserves half a word for a 32-bit token, {RESERVED_WORKSPACES} words for {{ws*}}, "
    "none for an empty dynamic port, and counts at most 10 tensors on a port"
)


def _compiled_args_bytes(context: Context) -> int:
    node = context.node
    tensors = sum(node.inputs.values()) + sum(node.outputs.values())
    return WORD_BYTES * (tensors + len(context.raw.workspace_bytes) + node.tiling)


def _extra_words(context: Context, tensors: Mapping[str, Tensors], slots: Sequence[Slot]) -> int:
    """What GE adds to a kernel's or a server's block, beyond the format's reservation."""
    tiling_bytes = context.raw.get_attr("op_para_size", int) or 0
    count = int(tiling_bytes > 0) + has_overflow_word(context)
    block_words = 0
    for slot in slots:
        if slot.kind in DESC_KINDS:
            on_port = tensors[slot.kind.value[0]].by_port[slot.index]
            block_words += 1 + sum(2 + (len(tensor.dims) or 1) for tensor in on_port)
            check_word_count(block_words)
            count += len(on_port) if slot.kind is SlotKind.OUTPUT_DESC else 0
    return count + block_words
