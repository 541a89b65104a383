"""C++ for what a REG_OP and an OpDef both hold: names, lists and defaults."""

import math
import re
import textwrap
from collections.abc import Iterable
from typing import Any

from gentask import ge
from gentask.codegen.text import string_literal

LINE_WIDTH = 120

_FLOAT32 = (2.0**-149, 3.4028235e38)  # the smallest and largest magnitudes
_NOT_CLASS_NAMES = frozenset(
    """alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class compl concept const const_cast consteval constexpr constinit continue co_await
    co_return co_yield decltype default delete do double dynamic_cast else enum explicit export
    extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq
    nullptr operator or or_eq private protected public register reinterpret_cast requires return
    short signed sizeof static static_assert static_cast struct switch template this thread_local
    throw true try typedef typeid typename union unsigned using virtual void volatile wchar_t while
    xor xor_eq NULL EOF errno linux unix ge ops std Operator OpDef OpReg AscendString""".split()  # noqa: SIM905
)


def class_name(op: ge.Operator) -> str:
    if op.type in _NOT_CLASS_NAMES:
        raise ge.InputError(f"{op.type!r} cannot be the name of a C++ class", op.location)
    return op.type


def braced(items: Iterable[str]) -> str:
    return "{" + ", ".join(items) + "}"


def wrapped(line: str, indent: int) -> str:
    """`line`, indented, and broken between the items of its list. It must hold no free text."""
    margin = " " * indent
    hanging = margin + " " * min(line.find("{") + 1, 40)
    return textwrap.fill(
        line, LINE_WIDTH, initial_indent=margin, subsequent_indent=hanging, break_long_words=False
    )


def default_of(attr: ge.Attr) -> str:
    try:
        return _literal(attr.type, attr.default)
    except ge.InputError as error:
        raise ge.InputError(f"the default of {attr.name!r}: {error.message}") from None


def _literal(kind: str, value: Any) -> str:
    if kind in ("Tensor", "NamedAttrs"):
        return f"{kind}()"
    if isinstance(value, tuple):
        return braced(_literal(re.sub("^List", "", kind), item) for item in value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value if kind == "Type" else string_literal(value)
    if isinstance(value, float):
        return _float(value)
    return "INT64_MIN" if value == -(2**63) else str(value)  # C++ has no negative literals


def _float(value: float) -> str:
    if math.isnan(value):
        return "std::numeric_limits<float>::quiet_NaN()"
    if math.isinf(value):
        return f"{'-' * (value < 0)}std::numeric_limits<float>::infinity()"
    if value and not _FLOAT32[0] <= abs(value) <= _FLOAT32[1]:
        raise ge.InputError(f"{value} does not fit in the 32 bits that GE gives a float")
    return f"{value!r}f"
