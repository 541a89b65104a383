"""C's integers and strings: range checks where C++ would truncate, and C's number parsing."""

import re
import struct

from gentask.ge.errors import GenTaskError

INT32 = range(-(2**31), 2**31)
UINT32 = range(2**32)
INT64 = range(-(2**63), 2**63)
UINT64 = range(2**64)

# 21 digits are past 64 bits already, so the rest need not be read.
_LEADING_INTEGER = re.compile(r"[ \t-\r]*([+-]?)0*([0-9]{1,21})")


def fit(value: int, allowed: range, what: str) -> int:
    """`value` as a plain int. Raises `GenTaskError` if it is outside the range."""
    if not isinstance(value, int):
        raise GenTaskError(f"{what} must be an int, not {value!r}")
    if not allowed.start <= value < allowed.stop:
        raise GenTaskError(f"{what} is {value}, outside {allowed.start}..{allowed.stop - 1}")
    return int(value)


def c_text(text: str | None, what: str) -> str:
    """`text` itself. Raises `GenTaskError` if a C string cannot hold it."""
    if not isinstance(text, str):
        raise GenTaskError(f"{what} must be a str, not {text!r}")
    if not is_c_text(text):
        raise GenTaskError(f"{what} holds a NUL or a lone surrogate: {text!r}")
    return text


def is_c_text(text: str) -> bool:
    """Whether `text` can be stored as a NUL-terminated UTF-8 string without loss."""
    return "\0" not in text and (text.isascii() or not any("\ud800" <= c <= "\udfff" for c in text))


def wrap_int32(value: int) -> int:
    """What C keeps of `value` in an `int32_t`."""
    return (value + 2**31) % 2**32 - 2**31


def float_bits(value: float) -> int:
    """The 32 bits of the nearest C float, to put in a custom value or a bit field.

    >>> hex(float_bits(0.5))
    '0x3f000000'
    """
    try:
        return int.from_bytes(struct.pack("<f", value), "little")
    except OverflowError:
        raise GenTaskError(f"{value} is too large for a C float") from None
    except struct.error:
        raise TypeError(f"float_bits needs a number, not {value!r}") from None


def atoi(text: str | None) -> int:
    """C's `atoi`: the leading integer, or 0 if there is none or `text` is None.

    >>> atoi(" +12abc"), atoi("x1"), atoi(None)
    (12, 0, 0)
    """
    return wrap_int32(strtol(text or "") or 0)


def strtol(text: str) -> int | None:
    """The leading integer of `text`, clamped to 64 signed bits; None if there is none."""
    number = _leading_integer(text)
    return None if number is None else min(max(number, INT64.start), INT64.stop - 1)


def strtoul(text: str) -> int | None:
    """Like `strtol`, but unsigned. A negative number wraps, and one too large gives 2**64 - 1."""
    number = _leading_integer(text)
    if number is None:
        return None
    return number % UINT64.stop if abs(number) < UINT64.stop else UINT64.stop - 1


def _leading_integer(text: str) -> int | None:
    match = _LEADING_INTEGER.match(text)
    return int(match[1] + match[2]) if match else None
