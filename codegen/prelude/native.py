"""The operations that the subset cannot express. The support code has each of them in C++.

The Python bodies here let the tests run the prelude without a compiler.
"""

import ctypes
import math
import struct
from typing import NoReturn


class BeyondCpp(BaseException):
    """Python would continue here, but the C++ cannot. No `except` of a callback catches it."""


def beyond_cpp(reason: str) -> NoReturn:
    raise BeyondCpp(reason)


def is_int(number: float) -> bool:
    return isinstance(number, int)


def digits(number: int, alphabet: str, prefix: str, width: int) -> str:
    """`number` in the base of `alphabet`: "01" is binary. Zeros pad it to `width`."""
    kind = {2: "b", 8: "o", 10: "d", 16: "X" if alphabet.isupper() else "x"}[len(alphabet)]
    head = ("-" if number < 0 else "") + prefix
    return head + format(abs(number), kind).zfill(width - len(head))


def printed(number: float, scientific: bool, precision: int) -> str:
    """C's `%e` or `%f`."""
    return f"{number:.{precision}{'e' if scientific else 'f'}}"


def from_decimal(digits: str, exponent: int) -> float:
    return float(f"{digits}e{exponent}")


def single_bits(number: float) -> int:
    """The bits of the nearest C float, which may be infinite."""
    return int.from_bytes(struct.pack("<f", ctypes.c_float(number).value), "little")


def double_bits(number: float) -> int:
    return int.from_bytes(struct.pack("<d", number), "little")


def exp(number: float) -> float:
    return math.exp(number)


def log(number: float) -> float:
    return math.log(number)


def log2(number: float) -> float:
    return math.log2(number)


def sqrt(number: float) -> float:
    return math.sqrt(number)


def byte_values(data: bytes) -> list[int]:
    return list(data)


def from_byte_values(values: list[int]) -> bytes:
    return bytes(values)


def utf8(text: str) -> bytes:
    return text.encode()
