"""Reading a format as the loader does. It knows the node, and is less strict than `Deserialize`."""

from functools import lru_cache

import attrs

from gentask.ge.api import Context
from gentask.ge.formats import (
    ALL,
    FormatError,
    Slot,
    SlotKind,
    join_digits,
    read_each_token,
    read_token,
    split_keyword,
)
from gentask.ge.layout.args_block import LoadError, Stage, check_word_count
from gentask.ge.layout.tensors import (
    DESC_KINDS,
    INSTANCE_KINDS,
    PORT_KINDS,
    ROLE_OF_KIND,
    Sides,
    Tensors,
    sides_of,
)


@attrs.frozen
class Token:
    """The text inside one pair of braces, and the slot that the loader reads it as."""

    text: str
    slot: Slot


@lru_cache(maxsize=256)
def read_tokens(text: str) -> tuple[Token, ...]:
    """The tokens as the loader reads them, before it looks at the node. Raises `LoadError`."""
    try:
        return read_each_token(text, _read)
    except FormatError as error:
        raise LoadError(str(error), Stage.SYNTAX) from None


def expand_format(context: Context, text: str) -> list[Slot]:
    """The slots of `text`, with one for each port or tensor that a `*` stands for."""
    return expand(sides_of(context), text)


def expand(sides: Sides, text: str) -> list[Slot]:
    slots: list[Slot] = []
    for token in read_tokens(text):
        slot = token.slot
        if slot.kind not in ROLE_OF_KIND:
            slots.append(slot)
        elif token.text == f"{slot.kind.value}*":
            slots += _every(slot.kind, sides.named_by(slot.kind))
            check_word_count(len(slots))
        else:
            slots.append(_checked(token, sides.named_by(slot.kind)))
    return slots


@lru_cache(maxsize=4096)
def _read(text: str) -> Token:
    kind, rest = split_keyword(text)
    if kind is SlotKind.WORKSPACE:
        index = ALL if rest == "*" else join_digits(rest) or 0
        return Token(text, Slot(kind, index))
    if kind in DESC_KINDS or (kind in PORT_KINDS and rest != "*"):
        number = join_digits(rest)
        if number is None:
            raise ValueError(f"{kind.value!r} needs the index of a port after it")
        return Token(text, Slot(kind, number, folded=not rest.endswith("*")))
    slot = read_token(text)
    return Token(text, Slot(kind, slot.index) if kind in INSTANCE_KINDS else slot)


def _every(kind: SlotKind, side: Tensors) -> list[Slot]:
    if kind in INSTANCE_KINDS:
        return [Slot(kind, index) for index in range(len(side.present))]
    return [Slot(kind, index, port.kind == "dynamic") for index, port in enumerate(side.ports)]


def _checked(token: Token, side: Tensors) -> Slot:
    slot = token.slot
    by_instance = slot.kind in INSTANCE_KINDS
    count = len(side.present if by_instance else side.ports)
    if not 0 <= slot.index < count:
        owner, what = ("node", "tensor") if by_instance else ("IR", "port")
        raise LoadError(
            f"{{{token.text}}} asks for {side.role.value} {what} {slot.index}, "
            f"but the {owner} has {index_range(count)}",
            Stage.INDEX,
        )
    if slot.folded and slot.kind in PORT_KINDS and side.ports[slot.index].kind != "dynamic":
        return Slot(slot.kind, slot.index)
    return slot


def index_range(count: int) -> str:
    """The valid indices among `count` things, in words."""
    return {0: "none", 1: "only number 0"}.get(count, f"only numbers 0 to {count - 1}")
