"""Args formats: GE's `{token}{token}` text, read and printed as GE does it."""

import enum
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypeVar

import attrs

from gentask.ge import limits
from gentask.ge.errors import GenTaskError, point_at
from gentask.ge.formats.c_values import strtol, strtoul, wrap_int32


class SlotKind(enum.Enum):
    """GE's `AddrType`. Each value is the keyword that starts its token."""

    INPUT = "i"
    OUTPUT = "o"
    WORKSPACE = "ws"
    TILING = "t"
    INPUT_DESC = "i_desc"
    OUTPUT_DESC = "o_desc"
    FFTS_ADDR = "ffts_addr"
    OVERFLOW_ADDR = "overflow_addr"
    TILING_FFTS = "t_ffts"
    HIDDEN_INPUT = "hi"
    TILING_CONTEXT = "tiling_context"
    OP_TYPE = "*op_type"
    PLACEHOLDER = ""
    CUSTOM_VALUE = "#"
    INPUT_INSTANCE = "i_instance"
    OUTPUT_INSTANCE = "o_instance"
    SUPER_KERNEL_SUB_NODE = "skn"
    EVENT_ADDR = "event_addr"

    __hash__ = object.__hash__  # Enum's own hash is written in Python, and slows the parser


ALL = -1  # the index of `{i*}`, and of every kind that has no index
BITS_32 = -2  # the index of `{.32b}` and `{#.32b7}`
HIDDEN_KINDS = ("hcom", "tilefwk", "hcclsk")
TILING_CONTEXT_PARTS = {ALL: "", 0: ".tiling_data", 1: ".tiling_key", 2: ".block_dim"}
INDEXED_KINDS = frozenset(
    {
        SlotKind.INPUT,
        SlotKind.OUTPUT,
        SlotKind.WORKSPACE,
        SlotKind.INPUT_DESC,
        SlotKind.OUTPUT_DESC,
        SlotKind.INPUT_INSTANCE,
        SlotKind.OUTPUT_INSTANCE,
    }
)

_T = TypeVar("_T")
_KINDS = {kind.value: kind for kind in SlotKind}
_KEYWORD = re.compile("|".join(map(re.escape, sorted(_KINDS, key=len, reverse=True))))
_TOKENS = re.compile(r"(?:\{[^}]*\})*")


class FormatError(GenTaskError):
    """GE refuses this args format. `offset` is the place of the mistake in `text`."""

    def __init__(self, reason: str, text: str, offset: int, width: int = 1) -> None:
        super().__init__(
            f"bad args format at character {offset + 1}: {reason}\n{point_at(text, offset, width)}"
        )
        self.reason = reason
        self.text = text
        self.offset = offset


@attrs.frozen
class Slot:
    """One token of an args format (`ge::ArgDesc`). `str()` gives its usual spelling.

    It has a `kind` and an `index`, which is -1 for all or none. `folded` means one pointer for a
    whole port. A custom value has a `value`, and a hidden input says in `hidden` what it is.
    """

    kind: SlotKind
    index: int = ALL
    folded: bool = False
    value: int = 0  # of a custom value
    hidden: str | None = None  # of a hidden input: one of HIDDEN_KINDS

    def __str__(self) -> str:
        return print_slot(self.kind, self.index, self.folded, self.value, self.hidden)


def print_slot(
    kind: SlotKind, index: int, folded: bool, value: int = 0, hidden: str | None = None
) -> str:
    """The token of a slot with these fields, in its braces."""
    if kind in INDEXED_KINDS:
        suffix = "*" if index < 0 else f"{index}{'' if folded else '*'}"
        return f"{{{kind.value}{suffix}}}"
    width = ".32b" if index == BITS_32 else ""
    match kind:
        case SlotKind.CUSTOM_VALUE:
            token = f"#{width}{value}"
        case SlotKind.PLACEHOLDER:
            token = width
        case SlotKind.HIDDEN_INPUT:
            token = f"hi.{hidden}{index}*" if hidden else ""
        case SlotKind.EVENT_ADDR:
            token = f"{kind.value}{index}*"
        case SlotKind.TILING_FFTS:
            token = kind.value + (".non_tail" if index == 0 else ".tail")
        case SlotKind.TILING_CONTEXT:
            token = kind.value + TILING_CONTEXT_PARTS.get(index, "")
        case _:
            token = kind.value
    return f"{{{token}}}"


@attrs.frozen
class ArgsFormat:
    """An args format as `slots` (`ge::ArgsFormatDesc`). Every index and width is kept.

    >>> str(ArgsFormat.parse("{ws1*}{#.32b7}{tiling}"))
    '{ws1*}{#.32b7}{t}'
    """

    slots: tuple[Slot, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "ArgsFormat":
        """Read `text` as GE does when it has no node at hand. Raises `FormatError`."""
        return cls(read_each_token(text, read_token))

    def __str__(self) -> str:
        return "".join(map(str, self.slots))

    def __iter__(self) -> Iterator[Slot]:
        return iter(self.slots)

    def __len__(self) -> int:
        return len(self.slots)


def read_each_token(text: str, read: Callable[[str], _T]) -> tuple[_T, ...]:
    """Call `read` on each token. If it raises ValueError, a `FormatError` points at that token."""
    tokens = split_tokens(text)
    results = []
    for token in tokens:
        try:
            results.append(read(token))
        except ValueError as error:
            raise token_error(tokens, len(results), str(error)) from None
    return tuple(results)


def split_tokens(text: str) -> list[str]:
    """The text inside each pair of braces. Raises `FormatError` for any text outside them."""
    if len(text) > limits.FORMAT_CHARACTERS:
        reason = f"it is over the limit of {limits.FORMAT_CHARACTERS} characters"
        raise FormatError(reason, text, limits.FORMAT_CHARACTERS)
    tokens = text[1:-1].split("}{")
    if text[:1] == "{" and text[-1] == "}" and text.count("}") == len(tokens):
        return tokens
    if not text:
        return []
    end = len(_TOKENS.findall(text)[0])
    reason = (
        "this brace is never closed" if text[end] == "{" else f"{text[end]!r} is outside braces"
    )
    raise FormatError(reason, text, end)


def token_error(tokens: list[str], position: int, reason: str) -> FormatError:
    """An error that points at one token of the format that `tokens` came from."""
    braced = [f"{{{token}}}" for token in tokens]
    offset = sum(map(len, braced[:position]))
    return FormatError(reason, "".join(braced), offset, len(braced[position]))


def split_keyword(token: str) -> tuple[SlotKind, str]:
    """The kind of a token, by the longest keyword that starts it, and the rest of its text."""
    keyword = _KEYWORD.match(token)
    assert keyword, "the empty keyword starts every token"
    return _KINDS[keyword[0]], token[keyword.end() :]


def join_digits(text: str) -> int | None:
    """Read all the digits in `text` as one `int32_t`, ignoring other characters, as GE does."""
    digits = re.sub("[^0-9]", "", text)
    return wrap_int32(int(digits[-32:])) if digits else None  # 10**32 is a multiple of 2**32


@lru_cache(maxsize=4096)
def read_token(token: str) -> Slot:
    """The slot that `token`, without its braces, stands for. Raises ValueError with the reason."""
    kind, rest = split_keyword(token)
    if kind in INDEXED_KINDS:
        if rest == "*":
            return Slot(kind)
        index = _required(strtol(rest), f"{kind.value!r} needs an index or '*' after it")
        return Slot(kind, wrap_int32(index), folded=not rest.endswith("*"))
    match kind:
        case SlotKind.CUSTOM_VALUE:
            value = _required(strtoul(rest.removeprefix(".32b")), "'#' needs a decimal number")
            return Slot(kind, BITS_32 if rest.startswith(".32b") else ALL, value=value)
        case SlotKind.HIDDEN_INPUT:
            for hidden in HIDDEN_KINDS:
                if rest.startswith(f".{hidden}"):
                    index = _required(strtol(rest[len(hidden) + 1 :]), f"{hidden} needs a number")
                    return Slot(kind, wrap_int32(index), hidden=hidden)
            raise ValueError("a hidden input is hi.hcomN*, hi.tilefwkN* or hi.hcclskN*")
        case SlotKind.TILING_CONTEXT:
            parts = {part: index for index, part in TILING_CONTEXT_PARTS.items()}
            known = "tiling_context has the parts .tiling_data, .tiling_key and .block_dim"
            return Slot(kind, _required(parts.get(rest), known))
        case SlotKind.PLACEHOLDER:
            index = _required({"": ALL, ".32b": BITS_32}.get(rest), f"unknown token {token!r}")
            return Slot(kind, index)
        case SlotKind.EVENT_ADDR:
            return Slot(kind, join_digits(rest) or 0)
        case SlotKind.SUPER_KERNEL_SUB_NODE:
            raise ValueError("skn can be read only with a super kernel's subgraph at hand")
        case _:
            return Slot(kind)


def _required(number: int | None, reason: str) -> int:
    if number is None:
        raise ValueError(reason)
    return number
