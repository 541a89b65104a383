"""Which words a server's Python body gets, and under what names."""

from collections.abc import Sequence

from gentask.ge.formats import CONTEXTS_ONLY, HcclCommParamDesc
from gentask.ge.layout import (
    ContextAddress,
    Layout,
    TilingAddress,
    Word,
    WorkspaceAddress,
    reads_descriptor,
)
from gentask.kernels.signatures import Argument


def server_parameters(so_name: str, layout: Layout, tensors: Sequence[Argument]) -> tuple[str, ...]:
    """Name each word by its place, as the descriptor says. With no descriptor, by its content."""
    if (descriptor := layout.descriptor) and reads_descriptor(so_name, layout):
        return _by_descriptor(
            descriptor, [argument.name for argument in tensors if argument.accepts]
        )
    return tuple(_by_content(word, tensors) for word in layout.arguments)


def _by_descriptor(descriptor: HcclCommParamDesc, tensors: Sequence[str]) -> tuple[str, ...]:
    has_only_contexts = descriptor.version == CONTEXTS_ONLY
    names = (
        ["descriptor", "ffts_addr"]
        if descriptor.has_ffts and not has_only_contexts
        else ["descriptor"]
    )
    names += (f"mc2_context_{index}" for index in range(descriptor.group_num))
    if has_only_contexts:
        return tuple(names)
    if descriptor.tiling_off > len(names):
        for index in range(descriptor.tiling_off - 1 - len(names)):
            names.append(tensors[index] if index < len(tensors) else f"word_{len(names)}")
        names.append("workspace")
    return (*names, "tiling")


def _by_content(word: Word, tensors: Sequence[Argument]) -> str:
    match word:
        case ContextAddress(number=number):
            return f"mc2_context_{number}"
        case WorkspaceAddress(number=0):
            return "workspace"
        case TilingAddress():
            return "tiling"
    # The last word that an argument accepts is its own; any before it are null words.
    names = (argument.name for argument in tensors if argument.accepts[-1:] == (word,))
    return next(names, f"word_{word.index}")
