"""Messages between the model and the stand-in. `templates/standin/src/channel.h` has the format."""

import struct
from collections.abc import Iterable
from typing import TypeAlias

Value: TypeAlias = "bytes | str | int | Iterable[Value]"

LENGTH = struct.Struct("=I")


def pack(fields: Iterable[Value]) -> bytes:
    parts: list[bytes] = []
    for field in fields:
        if isinstance(field, bytes):
            data = field
        elif isinstance(field, str):
            data = field.encode()
        elif isinstance(field, int):
            data = b"%d" % field
        else:
            data = pack(field)
        parts += LENGTH.pack(len(data)), data
    return b"".join(parts)


def unpack(data: bytes) -> list[bytes]:
    fields = []
    end = 0
    while end < len(data):
        start = end + LENGTH.size
        end = start + LENGTH.unpack_from(data, end)[0]
        fields.append(data[start:end])
    return fields


def optional(value: str | int | None) -> list[Value]:
    return [] if value is None else [value]
