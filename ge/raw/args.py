"""`ArgDescInfo` and `ArgsFormatSerializer` as GE implements them."""

import enum
from collections.abc import Iterable
from functools import lru_cache

import attrs

from gentask.ge.errors import PARAM_INVALID, SUCCESS
from gentask.ge.formats import ALL, ArgsFormat, FormatError, Slot, SlotKind, print_slot


class ArgDescType(enum.IntEnum):
    """What an argument is (`ge::ArgDescType`): `kIrInput` is `IR_INPUT`.

    `END` also stands for each token that has no type of its own.
    """

    IR_INPUT = 0
    IR_OUTPUT = 1
    WORKSPACE = 2
    TILING = 3
    HIDDEN_INPUT = 4
    CUSTOM_VALUE = 5
    IR_INPUT_DESC = 6
    IR_OUTPUT_DESC = 7
    INPUT_INSTANCE = 8
    OUTPUT_INSTANCE = 9
    END = 10


class HiddenInputSubType(enum.IntEnum):
    """What a hidden input is (`ge::HiddenInputSubType`): `kHcom` is `HCOM`."""

    HCOM = 0
    END = 1


_KIND_OF_TYPE = {
    ArgDescType.IR_INPUT: SlotKind.INPUT,
    ArgDescType.IR_OUTPUT: SlotKind.OUTPUT,
    ArgDescType.WORKSPACE: SlotKind.WORKSPACE,
    ArgDescType.TILING: SlotKind.TILING,
    ArgDescType.HIDDEN_INPUT: SlotKind.HIDDEN_INPUT,
    ArgDescType.CUSTOM_VALUE: SlotKind.CUSTOM_VALUE,
    ArgDescType.IR_INPUT_DESC: SlotKind.INPUT_DESC,
    ArgDescType.IR_OUTPUT_DESC: SlotKind.OUTPUT_DESC,
    ArgDescType.INPUT_INSTANCE: SlotKind.INPUT_INSTANCE,
    ArgDescType.OUTPUT_INSTANCE: SlotKind.OUTPUT_INSTANCE,
}
_TYPE_OF_KIND = {kind: type for type, kind in _KIND_OF_TYPE.items()}
_KEEPS_INDEX = {SlotKind.INPUT, SlotKind.OUTPUT, SlotKind.INPUT_DESC, SlotKind.OUTPUT_DESC}

# The serializer numbers these by position, each kind from 0, whatever their index says.
NUMBERED_KINDS = (SlotKind.HIDDEN_INPUT, SlotKind.INPUT_INSTANCE, SlotKind.OUTPUT_INSTANCE)


@attrs.frozen
class Arg:
    """The state of one `ArgDescInfo`.

    It is frozen, so a setter returns a new `Arg`. If GE's setter has a status, that comes first.
    """

    kind: SlotKind | None  # None: an END that the user made
    ir_index: int = ALL
    is_folded: bool = False
    custom_value: int = 0
    hidden_input_sub_type: HiddenInputSubType = HiddenInputSubType.END
    # Its token, computed once. It is None if the token's number depends on its position.
    text: str | None = attrs.field(init=False, eq=False, repr=False)

    @text.default
    def _print(self) -> str | None:
        if self.kind is None:
            return ""
        if self.kind in NUMBERED_KINDS:
            return None
        return print_slot(self.kind, self.ir_index, self.is_folded, self.custom_value)

    @classmethod
    @lru_cache(maxsize=4096)
    def new(cls, type: ArgDescType, ir_index: int = ALL, is_folded: bool = False) -> "Arg":
        return cls(_KIND_OF_TYPE.get(type), ir_index, is_folded)

    @classmethod
    def create_custom_value(cls, value: int) -> "Arg":
        return cls(SlotKind.CUSTOM_VALUE, custom_value=value)

    @classmethod
    @lru_cache(maxsize=2)
    def create_hidden_input(cls, sub_type: HiddenInputSubType) -> "Arg":
        return cls(SlotKind.HIDDEN_INPUT, hidden_input_sub_type=sub_type)

    @classmethod
    def from_slot(cls, slot: Slot) -> "Arg":
        """What `Deserialize` keeps of a token."""
        index = slot.index if slot.kind in _KEEPS_INDEX else ALL
        sub_type = HiddenInputSubType.HCOM if slot.hidden == "hcom" else HiddenInputSubType.END
        return cls(slot.kind, index, slot.folded, slot.value, sub_type)

    @property
    def type(self) -> ArgDescType:
        return _TYPE_OF_KIND.get(self.kind, ArgDescType.END) if self.kind else ArgDescType.END

    def set_ir_index(self, ir_index: int) -> "Arg":
        return attrs.evolve(self, ir_index=ir_index)

    def set_folded(self, is_folded: bool) -> "Arg":
        return attrs.evolve(self, is_folded=is_folded)

    def set_custom_value(self, value: int) -> tuple[int, "Arg"]:
        if self.kind is not SlotKind.CUSTOM_VALUE:
            return PARAM_INVALID, self
        return SUCCESS, attrs.evolve(self, custom_value=value)

    def set_hidden_input_sub_type(self, sub_type: HiddenInputSubType) -> tuple[int, "Arg"]:
        if self.kind is not SlotKind.HIDDEN_INPUT:
            return PARAM_INVALID, self
        return SUCCESS, attrs.evolve(self, hidden_input_sub_type=sub_type)


def deserialize(text: str) -> list[Arg]:
    """GE's `Deserialize`. It drops most indices, and gives an empty list for malformed text."""
    try:
        return [Arg.from_slot(slot) for slot in ArgsFormat.parse(text)]
    except FormatError:
        return []


def serialize(args: Iterable[Arg]) -> str:
    """GE's `Serialize`."""
    parts = []
    counts = dict.fromkeys(NUMBERED_KINDS, 0)
    for arg in args:
        text = arg.text
        if text is None:
            kind = arg.kind
            assert kind is not None
            text = _numbered(kind, counts[kind], arg.is_folded, arg.hidden_input_sub_type)
            counts[kind] += 1
        parts.append(text)
    return "".join(parts)


@lru_cache(maxsize=4096)
def _numbered(kind: SlotKind, number: int, folded: bool, sub_type: HiddenInputSubType) -> str:
    hidden = "hcom" if sub_type is HiddenInputSubType.HCOM else None
    return print_slot(kind, number, folded, hidden=hidden)
