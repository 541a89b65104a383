"""The pieces of `struct`, `ge.float_bits`, and ints and text as bytes."""

import struct
import zlib
from collections.abc import Sequence
from typing import Any

from gentask.codegen.prelude import native, numbers, texts
from gentask.codegen.prelude.table import replaces
from gentask.ge.errors import GenTaskError

SINGLE_INFINITY = 0x7F800000
HALF_INFINITY = 0x7C00


def float_bits(value: float) -> int:
    """The 32 bits of the nearest C float."""
    bits = native.single_bits(value)
    if bits & 0x7FFFFFFF == SINGLE_INFINITY and numbers.isfinite(value):
        raise GenTaskError("the value is too large for a C float")
    return bits


def pack_float(value: float, size: int, is_little: bool) -> list[int]:
    if size == 8:
        return word_bytes(native.double_bits(value), size, is_little)
    bits = native.single_bits(value) if size == 4 else half_bits(value)
    is_infinite = bits % (1 << 8 * size - 1) == (SINGLE_INFINITY if size == 4 else HALF_INFINITY)
    if is_infinite and numbers.isfinite(value):
        # Python raises one of two errors or gives infinity, depending on its version.
        native.beyond_cpp("a float is too large for its struct format")
    return word_bytes(bits, size, is_little)


def half_bits(value: float) -> int:
    """The 16 bits of the nearest half-precision float."""
    sign, size = 0x8000 if numbers.is_negative(value) else 0, abs(float(value))
    if size >= 65520:
        return sign | HALF_INFINITY
    units = size * 2**24  # of the smallest half float
    shift = max(int(units).bit_length() - 11, 0)
    return sign | (shift << 10) + round(units / (1 << shift))


def unpack_float(values: list[int], is_little: bool) -> float:
    size = len(values)
    fraction_bits = 10 if size == 2 else 23 if size == 4 else 52
    top = (1 << 8 * size - 1 - fraction_bits) - 1
    bits = unpack_int(values, is_little, False)
    exponent, fraction = bits >> fraction_bits & top, bits % (1 << fraction_bits)
    if exponent == top and fraction:
        native.beyond_cpp("a float is NaN")
    magnitude = numbers.INFINITY
    if exponent != top:
        whole = fraction + (1 << fraction_bits if exponent else 0)
        magnitude = whole * 2.0 ** (max(exponent, 1) - top // 2 - fraction_bits)
    return -magnitude if bits >> 8 * size - 1 else magnitude


def pack_int(value: int, size: int, is_little: bool, is_signed: bool) -> list[int]:
    if not fits(value, size, is_signed):
        raise struct.error(f"{value} does not fit its struct format")
    return word_bytes(value, size, is_little)


def fits(value: int, size: int, is_signed: bool) -> bool:
    if is_signed and size:
        return value >> 8 * size - 1 in (0, -1)
    return value >> 8 * size == 0


def word_bytes(value: int, size: int, is_little: bool) -> list[int]:
    values = [value >> 8 * index & 0xFF for index in range(size)]
    return values if is_little else values[::-1]


def unpack_int(values: list[int], is_little: bool, is_signed: bool) -> int:
    ordered = values[::-1] if is_little else values
    number = -1 if is_signed and ordered and ordered[0] >= 0x80 else 0
    for value in ordered:
        number = number * 256 + value
    return number


def checked_values(data: bytes, size: int) -> list[int]:
    values = native.byte_values(data)
    if len(values) != size:
        raise struct.error(f"the format needs {size} bytes, not {len(values)}")
    return values


def checked_count(values: Sequence[Any], count: int) -> Sequence[Any]:
    if len(values) != count:
        raise struct.error(f"the format needs {count} values, not {len(values)}")
    return values


def is_little_endian(byteorder: str) -> bool:
    if byteorder not in ("little", "big"):
        raise ValueError("the byte order must be 'little' or 'big'")
    return byteorder == "little"


@replaces(int, "from_bytes")
def from_bytes(bytes: bytes, byteorder: str, *, signed: bool = False) -> int:
    return unpack_int(native.byte_values(bytes), is_little_endian(byteorder), signed)


@replaces(int, "to_bytes")
def to_bytes(number: int, /, length: int, byteorder: str, *, signed: bool = False) -> bytes:
    is_little = is_little_endian(byteorder)
    if numbers.as_count(length) < 0:
        raise ValueError("the length is negative")
    if length == 0 and number == -1 and signed:
        native.beyond_cpp("whether -1 fits no bytes depends on Python's version")
    if not fits(number, length, signed):
        raise OverflowError(f"{number} does not fit {length} bytes")
    return native.from_byte_values(word_bytes(number, length, is_little))


@replaces(bytes, "hex")
def hex_text(data: bytes, /) -> str:
    return "".join([f"{value:02x}" for value in native.byte_values(data)])


@replaces(str, "encode")
def encode(text: str, /, encoding: str = "utf-8") -> bytes:
    is_ascii = encoding == "ascii" and texts.isascii(text)
    if not is_ascii and encoding not in ("utf-8", "utf8", "UTF-8"):
        native.beyond_cpp(f"the text cannot be encoded as {encoding}")
    return native.utf8(text)


@replaces(zlib, "crc32")
def crc32(data: bytes, value: int = 0, /) -> int:
    rest = value % 2**32 ^ 0xFFFFFFFF
    for byte in native.byte_values(data):
        rest ^= byte
        for _ in range(8):
            rest = rest >> 1 ^ (0xEDB88320 if rest & 1 else 0)
    return rest ^ 0xFFFFFFFF
