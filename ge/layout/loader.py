"""Loading one task: allocate its args block, fill it, and fail if the words do not fit."""

from collections.abc import Sequence

from gentask.ge.api import Context, KernelLaunchInfo, TaskKind
from gentask.ge.errors import InputError
from gentask.ge.formats import Slot, SlotKind
from gentask.ge.layout.args_block import Layout, LoadError, Stage, check_word_count
from gentask.ge.layout.assembly import Assembly, has_overflow_word
from gentask.ge.layout.expansion import expand
from gentask.ge.layout.groups import group_attributes
from gentask.ge.layout.sizes import RESERVED_WORKSPACES, reserve
from gentask.ge.layout.tensors import DESC_KINDS, Sides, sides_of
from gentask.ge.layout.words import WORD_BYTES
from gentask.ge.products import KFC_SERVER
from gentask.ge.wording import did_you_mean

_KINDS_WITH_ARGS = [kind for kind in TaskKind if kind.is_kernel or kind is TaskKind.AICPU_KFC]


def loaded_format(task: KernelLaunchInfo) -> str | None:
    """The format that the loader finds. A callback cannot see that of a `type_39` task."""
    kernel = task.raw.loaded_kernel
    return task.args_format if kernel is None else str(kernel.context.args_format)


def kind_with_args(name: str) -> TaskKind:
    if name not in _KINDS_WITH_ARGS:
        hint = did_you_mean(name, _KINDS_WITH_ARGS)
        raise InputError(f"no task of kind {name!r} has args; {hint}")
    return TaskKind(name)


def load_layout(context: Context, task: KernelLaunchInfo) -> Layout:
    """The words that `task` gets on the context's node. Raises `LoadError`.

    A kernel with no args of its own is given the room that the compiler's kernels come with.
    """
    if (text := loaded_format(task)) is None:
        raise LoadError(f"a task of kind {task.kind} takes no arguments", Stage.SYNTAX)
    kernel = task.raw.loaded_kernel
    args = b"" if kernel is None else bytes(kernel.args)
    compiled = task.kind not in (TaskKind.AICPU_KFC, TaskKind.FUSION) and not args
    return load_format(
        context,
        text,
        task.kind,
        args=args,
        room=_compiled_args_bytes(context) if compiled else 0,
        names=(task.so_name, task.kernel_name),
    )


def load_format(
    context: Context,
    text: str,
    kind: str = TaskKind.AICORE,
    *,
    args: bytes = b"",
    room: int = 0,
    names: Sequence[str] = KFC_SERVER,
) -> Layout:
    """The words of `text` in a task of this kind. Raises `LoadError`.

    `args` are the bytes that the task already has, and `room` is the smallest size of its block.
    `names` are the library and kernel names of a server, which GE stores in the block too.
    """
    kind = kind_with_args(kind)
    is_fusion = kind is TaskKind.FUSION
    if is_fusion and not text:
        raise LoadError("a fusion task needs an args format", Stage.SYNTAX)
    sides = sides_of(context)
    slots = expand(sides, text)
    reserved = size = reserve(sides, slots)
    name_bytes = sum(len(name.encode()) + 1 for name in names) if kind is TaskKind.AICPU_KFC else 0
    if not is_fusion:
        size = max(len(args), room, reserved + name_bytes if text else 0)
        size += WORD_BYTES * _extra_words(context, sides, slots)
    allocated = -(-size // WORD_BYTES) * WORD_BYTES

    assembly, cut_short = Assembly(context, sides, kind), ""
    try:
        if slots:
            assembly.add_format(slots)
        elif not is_fusion:
            assembly.add_legacy()
    except LoadError as error:
        if not is_fusion:
            raise LoadError(str(error), error.stage, allocated, len(assembly.words)) from None
        cut_short = str(error)
    if kind in (TaskKind.AICORE, TaskKind.VECTOR_COPY):
        assembly.add_leftovers(args)

    needed = len(assembly.words) * WORD_BYTES + name_bytes
    available = size if name_bytes else allocated
    if needed > available:
        what = f"{len(assembly.words)} words{' and the server names' if name_bytes else ''}"
        reason = f"{what} take {needed} bytes, but GE makes room for {available}"
        raise LoadError(
            f"{reason}; {_SHORT_RESERVATIONS}", Stage.FIT, allocated, len(assembly.words)
        )
    return Layout(
        kind=kind,
        text=text,
        words=tuple(assembly.words),
        argument_count=assembly.argument_count,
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


def _extra_words(context: Context, sides: Sides, slots: Sequence[Slot]) -> int:
    """What GE adds to a kernel's or a server's block, beyond the format's reservation."""
    tiling_bytes = context.raw.get_attr("op_para_size", int) or 0
    count = int(tiling_bytes > 0) + has_overflow_word(context)
    block_words = 0
    for slot in slots:
        if slot.kind in DESC_KINDS:
            on_port = sides.named_by(slot.kind).by_port[slot.index]
            block_words += 1 + sum(2 + (len(tensor.dims) or 1) for tensor in on_port)
            check_word_count(block_words)
            count += len(on_port) if slot.kind is SlotKind.OUTPUT_DESC else 0
    return count + block_words
