"""Working out the tasks that a node's callback was given, from the tasks that it returned.

A model does not store the incoming tasks, so an argument that the callback lost or moved cannot be
detected here.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from gentask.ge import limits
from gentask.ge.api import Context, KernelLaunchInfo, TaskKind, sub_tasks
from gentask.ge.compiler import task_to_json
from gentask.ge.formats import ALL, BITS_32, SlotKind
from gentask.ge.layout import (
    INSTANCE_KINDS,
    PORT_KINDS,
    WORD_BYTES,
    LoadError,
    Token,
    Word,
    load_format,
    read_tokens,
)
from gentask.ge.raw import UINT32_MAX

_ADDED_BY_CALLBACKS = (SlotKind.HIDDEN_INPUT, SlotKind.CUSTOM_VALUE)
_TENSOR_KINDS = (*PORT_KINDS, *INSTANCE_KINDS)


def incoming_of(
    tasks: Sequence[KernelLaunchInfo], stream: int, workspaces: int, context: Callable[[], Context]
) -> list[dict[str, Any]]:
    """Each MemSet, the node's own kernel and its copy, as `node.tasks` holds them."""
    kernels = [task for task in tasks if task.kind.is_kernel and not task.kind.is_vector_copy]
    if not kernels:
        return []
    texts = [_format_from_compiler(task.args_format or "", workspaces, context) for task in kernels]
    # Of several kernels, the node's own is the one with the most arguments.
    own = max(range(len(kernels)), key=lambda index: (texts[index].count("{"), index))
    memsets = [task for task in kernels[:own] if not task.args_format]
    incoming = [_incoming_json(task, "", stream) for task in memsets]
    incoming.append(_incoming_json(kernels[own], texts[own], stream))
    for copy in [task for task in tasks if task.kind.is_vector_copy][-1:]:
        incoming.append(_incoming_json(copy, texts[own], copy.stream_id))
    return incoming


def _incoming_json(task: KernelLaunchInfo, text: str, stream: int) -> dict[str, Any]:
    """The JSON of a task as the callback got it, with this format and on this stream."""
    if task.kind is TaskKind.FUSION:
        parts = (part for part in sub_tasks(task.raw) if part.kind and part.kind.is_ai_core)
        part = next(parts, None)
        kernel = {"kind": str(part.kind), "block_dim": part.block_dim} if part else {}
        return {**kernel, "args_format": text}
    given = task.copy()
    given.raw.set_stream_id(stream & UINT32_MAX)
    given.raw.set_args_format(text)
    return task_to_json(given)


def _format_from_compiler(text: str, workspaces: int, context: Callable[[], Context]) -> str:
    """The format that the compiler probably made.

    It is `text` without the tokens that only a callback adds, and without repeated addresses.
    """
    try:
        tokens = [token for token in read_tokens(text) if not _is_added(token)]
    except LoadError:
        return text
    tokens = _with_numbered_workspaces(tokens, workspaces)
    kinds = {token.slot.kind for token in tokens}
    # Only with both forms, or with `{i*}`, can two tokens that differ name the same tensor.
    is_mixed = not (kinds.isdisjoint(PORT_KINDS) or kinds.isdisjoint(INSTANCE_KINDS))
    has_star = any(t.slot.kind in _TENSOR_KINDS and t.slot.index == ALL for t in tokens)
    on_node = context() if is_mixed or has_star else None
    kept, seen = [], set[object]()
    for token in tokens:
        slot = token.slot
        loads: set[object] = {(slot.kind, slot.index)}
        if on_node and slot.kind in _TENSOR_KINDS:
            loads = {*_words(on_node, token)} or loads
        elif slot.kind is SlotKind.WORKSPACE and slot.index == ALL:
            loads = {(slot.kind, number) for number in range(workspaces)} or loads
        if slot.kind is SlotKind.PLACEHOLDER or seen.isdisjoint(loads):
            kept.append(f"{{{token.text}}}")
            seen |= loads
    return "".join(kept)


def _is_added(token: Token) -> bool:
    return token.slot.kind in _ADDED_BY_CALLBACKS or token.slot.index == BITS_32


def _with_numbered_workspaces(tokens: list[Token], workspaces: int) -> list[Token]:
    """GE's serializer turns `{ws0*}{ws1*}` into `{ws*}{ws*}`. This turns it back."""
    (every,) = read_tokens("{ws*}")
    if workspaces < 2 or tokens.count(every) != workspaces:
        return tokens
    numbered = iter(read_tokens("".join(f"{{ws{number}*}}" for number in range(workspaces))))
    return [next(numbered) if token == every else token for token in tokens]


def _words(context: Context, token: Token) -> Sequence[Word]:
    with suppress(LoadError):
        return load_format(context, f"{{{token.text}}}", room=limits.WORDS * WORD_BYTES).arguments
    return ()
