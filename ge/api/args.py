"""The arguments of a task as callbacks edit them: GE's API, without its silent losses."""

from collections.abc import Iterable
from functools import lru_cache

from gentask.ge import raw
from gentask.ge.errors import GenTaskError
from gentask.ge.formats import (
    ALL,
    INT32,
    UINT64,
    Slot,
    SlotKind,
    c_text,
    fit,
    read_token,
    split_tokens,
    token_error,
)
from gentask.ge.raw import ArgDescType, HiddenInputSubType


class ArgDescInfo:
    """One argument of a task (`ge::ArgDescInfo`).

    >>> arg = ArgDescInfo(ArgDescType.CUSTOM_VALUE)
    >>> arg.set_custom_value(7)
    >>> arg
    <ArgDescInfo CUSTOM_VALUE {#7}>
    """

    __slots__ = ("_raw",)

    def __init__(self, type: ArgDescType, ir_index: int = ALL, is_folded: bool = False) -> None:
        self._raw = raw.Arg.new(ArgDescType(type), _index(ir_index), bool(is_folded))

    @staticmethod
    def create_custom_value(custom_value: int) -> "ArgDescInfo":
        """A word that holds this number (`CreateCustomValue`)."""
        return _wrap(raw.Arg.create_custom_value(_word(custom_value)))

    @staticmethod
    def create_hidden_input(hidden_type: HiddenInputSubType) -> "ArgDescInfo":
        """An input that the IR does not list (`CreateHiddenInput`).

        With `HCOM`, it is the HCCL context of the next group.
        """
        return _wrap(raw.Arg.create_hidden_input(HiddenInputSubType(hidden_type)))

    @property
    def type(self) -> ArgDescType:
        """What the argument is (`GetType`)."""
        return self._raw.type

    @property
    def ir_index(self) -> int:
        """Its position in the IR; -1 for all, or if it has none (`GetIrIndex`)."""
        return self._raw.ir_index

    @property
    def is_folded(self) -> bool:
        """Whether one pointer stands for all the tensors of its port (`IsFolded`)."""
        return self._raw.is_folded

    @property
    def custom_value(self) -> int:
        """The number that a `CUSTOM_VALUE` holds (`GetCustomValue`)."""
        return self._raw.custom_value

    @property
    def hidden_input_sub_type(self) -> HiddenInputSubType:
        """What a `HIDDEN_INPUT` is; `END` for other types (`GetHiddenInputSubType`)."""
        return self._raw.hidden_input_sub_type

    def set_ir_index(self, ir_index: int) -> None:
        """Point the argument at another position in the IR (`SetIrIndex`)."""
        self._raw = self._raw.set_ir_index(_index(ir_index))

    def set_folded(self, is_folded: bool) -> None:
        """Choose one pointer for the whole port, or one for each tensor (`SetFolded`)."""
        self._raw = self._raw.set_folded(bool(is_folded))

    def set_custom_value(self, custom_value: int) -> None:
        """Store a 64-bit number (`SetCustomValue`). Raises unless the type is `CUSTOM_VALUE`."""
        status, self._raw = self._raw.set_custom_value(_word(custom_value))
        if status:
            raise GenTaskError(f"only a CUSTOM_VALUE takes a value, not {self.type.name}", status)

    def set_hidden_input_sub_type(self, hidden_type: HiddenInputSubType) -> None:
        """Say what the input is (`SetHiddenInputSubType`). Raises unless it is a hidden one."""
        status, self._raw = self._raw.set_hidden_input_sub_type(HiddenInputSubType(hidden_type))
        if status:
            raise GenTaskError(f"only a HIDDEN_INPUT has a sub-type, not {self.type.name}", status)

    def __repr__(self) -> str:
        return f"<ArgDescInfo {self.type.name} {raw.serialize([self._raw])}>"


class ArgsFormatSerializer:
    """Turns an args format into a list of `ArgDescInfo`, and back (`ge::ArgsFormatSerializer`).

    >>> args = ArgsFormatSerializer.deserialize("{i0*}{ws0*}{ws1*}")
    >>> args.insert(0, ArgDescInfo.create_hidden_input(HiddenInputSubType.HCOM))
    >>> ArgsFormatSerializer.serialize(args)
    '{hi.hcom0*}{i0*}{ws0*}{ws1*}'
    """

    @staticmethod
    def deserialize(args_str: str | None) -> list[ArgDescInfo]:
        """The arguments in this text (`Deserialize`).

        Raises on text that GE refuses, and on text that `serialize` could not give back.
        """
        tokens = split_tokens(c_text(args_str, "the args format"))
        args: list[ArgDescInfo] = []
        counts = dict.fromkeys(raw.NUMBERED_KINDS, 0)
        try:
            for token in tokens:
                arg = _new(ArgDescInfo)
                arg._raw, numbered = _read(token)
                if numbered is not None:
                    kind = numbered.kind
                    if numbered.index != counts[kind]:
                        raise ValueError(f"serializing would renumber it to {counts[kind]}")
                    counts[kind] += 1
                args.append(arg)
        except ValueError as error:
            raise token_error(tokens, len(args), str(error)) from None
        return args

    @staticmethod
    def serialize(args_format: Iterable[ArgDescInfo]) -> str:
        """The text of these arguments (`Serialize`).

        Hidden inputs and instances are numbered by position, as in GE.
        """
        return raw.serialize(
            [a._raw if a._raw.text else _serializable(a._raw) for a in args_format]
        )


_new = object.__new__


def _wrap(state: raw.Arg) -> ArgDescInfo:
    arg = _new(ArgDescInfo)
    arg._raw = state
    return arg


def _index(ir_index: int) -> int:
    return fit(ir_index, INT32, "the IR index")


def _word(custom_value: int) -> int:
    return fit(custom_value, UINT64, "the custom value")


@lru_cache(maxsize=4096)
def _read(token: str) -> tuple[raw.Arg, Slot | None]:
    """The argument of a token, with the index that GE's `Deserialize` would drop.

    Its slot comes second if the serializer numbers such arguments by position, and else None.
    """
    slot = read_token(token)
    arg = raw.Arg.from_slot(slot)
    if slot.kind not in raw.NUMBERED_KINDS:
        return arg if arg.ir_index == slot.index else arg.set_ir_index(slot.index), None
    if slot.hidden not in (None, "hcom"):
        raise ValueError(f"ArgDescInfo cannot hold a {slot.hidden} input; edit the text instead")
    return arg, slot


def _serializable(arg: raw.Arg) -> raw.Arg:
    """`arg` itself. Raises if GE would lose it when it is serialized."""
    if arg.kind is None:
        raise GenTaskError("an argument of type END cannot be serialized; GE would drop it")
    if arg.hidden_input_sub_type is HiddenInputSubType.END and arg.kind is SlotKind.HIDDEN_INPUT:
        raise GenTaskError("a hidden input needs the sub-type HCOM; GE would load a null word")
    return arg
