"""The room that GE reserves for a format, which is not always what the format loads."""

from collections import Counter
from collections.abc import Iterable

from gentask.ge import limits
from gentask.ge.api import Context
from gentask.ge.formats import ALL, BITS_32, Slot, SlotKind
from gentask.ge.layout.expansion import expand
from gentask.ge.layout.tensors import DESC_KINDS, PORT_KINDS, Sides, Tensor, Tensors, sides_of
from gentask.ge.layout.words import WORD_BYTES

RESERVED_WORKSPACES = 16
_UNKNOWN_RANK = (-2,)


def reserved_bytes(context: Context, text: str) -> int:
    """GE's `GetArgsSize`. Raises `LoadError` on a format that it cannot read."""
    sides = sides_of(context)
    return reserve(sides, expand(sides, text))


def reserve(sides: Sides, slots: Iterable[Slot]) -> int:
    return sum(count * _bytes_for(slot, sides) for slot, count in Counter(slots).items())


def _bytes_for(slot: Slot, sides: Sides) -> int:
    kind, words = slot.kind, 1
    if kind in PORT_KINDS:
        side = sides.named_by(kind)
        if side.ports[slot.index].kind == "dynamic":
            words = slot.folded + len(_counted(side, slot.index))
    elif kind in DESC_KINDS:
        counted = _counted(sides.named_by(kind), slot.index)
        ranks = (limits.RANK if t.dims == _UNKNOWN_RANK else len(t.dims) or 1 for t in counted)
        words = slot.folded + 1 + sum(2 + rank for rank in ranks)
    elif kind is SlotKind.WORKSPACE and slot.index == ALL:
        words = RESERVED_WORKSPACES
    elif kind in (SlotKind.PLACEHOLDER, SlotKind.CUSTOM_VALUE) and slot.index == BITS_32:
        return 4
    return words * WORD_BYTES


def _counted(side: Tensors, port: int) -> list[Tensor]:
    """The tensors of a port that GE reserves room for.

    GE looks for `x0`, `x1` and so on in one pass over the sorted names, so it never finds `x10`.
    """
    name = side.ports[port].name
    found: list[Tensor] = []
    for tensor in side.by_ge_name:
        if tensor.ge_name == f"{name}{len(found)}":
            found.append(tensor)
    return found
