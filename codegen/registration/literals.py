"""C++ for what a REG_OP and an OpDef both hold: names, lists and defaults."""

import math
import textwrap
from typing import Any

from gentask import ge
from gentask.codegen.text import KEYWORDS, LINE_WIDTH, braced, string_literal
from gentask.ge.definition import ITEM_KINDS

_FLOAT32 = (2.0**-149, 3.4028235e38)  # the smallest and largest magnitudes
# Macros, and the names that the code around the class needs.
_TAKEN_NAMES = "NULL EOF errno linux unix ge ops std Operator OpDef OpReg AscendString"


def checked_class_name(op: ge.Operator) -> str:
    """The operator's type, which both forms use as the name of a class."""
    if op.type in KEYWORDS or op.type in _TAKEN_NAMES.split():
        raise ge.InputError(f"{op.type!r} cannot be the name of a C++ class", op.location)
    return op.type


def wrapped(line: str, indent: int) -> str:
    """`line`, indented and broken between the items of its list. No literal may hold a space."""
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


def needs_limits(op: ge.Operator) -> bool:
    """Whether a default is infinite or NaN, so that its C++ needs the header <limits>."""

    def is_special(value: object) -> bool:
        if isinstance(value, tuple):
            return any(map(is_special, value))
        return isinstance(value, float) and not math.isfinite(value)

    return any(is_special(attr.default) for attr in op.attrs)


def _literal(kind: str, value: Any) -> str:
    if kind in ("Tensor", "NamedAttrs"):
        return f"{kind}()"
    if isinstance(value, tuple):
        return braced(_literal(ITEM_KINDS[kind], item) for item in value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value if kind == "Type" else string_literal(value)
    if isinstance(value, float):
        return _float(value)
    return "INT64_MIN" if value == -(2**63) else str(value)  # its digits alone do not fit


def _float(value: float) -> str:
    if math.isnan(value):
        return "std::numeric_limits<float>::quiet_NaN()"
    if math.isinf(value):
        return f"{'-' * (value < 0)}std::numeric_limits<float>::infinity()"
    if value and not _FLOAT32[0] <= abs(value) <= _FLOAT32[1]:
        raise ge.InputError(f"{value} does not fit in the 32 bits that GE gives a float")
    return f"{value!r}f"
