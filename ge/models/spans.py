"""Parts of a model's file. Each length is checked against its parent before anything is read."""

import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

import attrs
from google.protobuf.message import DecodeError

from gentask.ge import limits
from gentask.ge.errors import InputError

_VARINT, _FIXED_64, _LENGTH_DELIMITED, _FIXED_32 = 0, 1, 2, 5
_LONGEST_VARINT = 10


class DamagedModel(InputError):
    """The bytes of a model are not as GE writes them."""

    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(
            f"the model is cut short or damaged at offset {offset}: {cause}",
            hint="Copy the file again, in binary mode, or compile it again.",
        )


@attrs.frozen
class Span:
    """Some bytes of the file, which are not read until they are needed."""

    file: BinaryIO
    start: int
    size: int
    what: str

    def part(self, offset: int, size: int, what: str) -> "Span":
        if size > self.size - offset:
            left = max(self.size - offset, 0)
            cause = f"{what} takes {size} bytes, but {self.what} has only {left} left"
            raise DamagedModel(self.start + min(offset, self.size), cause)
        return Span(self.file, self.start + offset, size, what)

    def read(self, limit: int = limits.MODEL_MESSAGE_BYTES) -> bytes:
        if self.size > limit:
            reason = f"{self.what} at offset {self.start} takes {self.size} bytes"
            raise InputError(f"{reason}; the limit is {limit >> 20} MiB")
        self.file.seek(self.start)
        data = self.file.read(self.size)
        if len(data) < self.size:
            raise DamagedModel(self.start + len(data), "the file shrank while it was read")
        return data

    def unpack(self, offset: int, layout: struct.Struct, what: str) -> tuple[Any, ...]:
        return layout.unpack(self.part(offset, layout.size, what).read())

    def fields(self, names: dict[int, str]) -> Iterator[tuple[int, "Span"]]:
        """The strings and sub-messages with these field numbers, in this protobuf message.

        The protobuf library is not used here, since it would read the weights into memory too.
        """
        for number, _, value in self._walk(names):
            if value and number in names:
                yield number, value

    def without_large_fields(self, most: int) -> bytes:
        """The bytes of this message, without any field that is larger than `most` bytes."""
        if self.size <= most:
            return self.read()
        kept = bytearray()
        for _, whole, _ in self._walk({}):
            if whole.size <= most:
                kept += whole.read()
            if len(kept) > limits.MODEL_MESSAGE_BYTES:
                return self.read()  # this raises, since the message is over the limit
        return bytes(kept)

    def _walk(self, names: dict[int, str]) -> Iterator[tuple[int, "Span", "Span | None"]]:
        """Each field's number, all its bytes, and its value if that has a length."""
        offset = 0
        while offset < self.size:
            head = self.part(offset, min(2 * _LONGEST_VARINT, self.size - offset), "a field").read()
            tag, used = self._varint(head, 0, offset)
            number, wire_type, value = tag >> 3, tag & 7, None
            if not number or wire_type not in (_VARINT, _FIXED_64, _LENGTH_DELIMITED, _FIXED_32):
                raise DamagedModel(self.start + offset, f"{self.what} has no protobuf field here")
            if wire_type in (_FIXED_64, _FIXED_32):
                used += 8 if wire_type == _FIXED_64 else 4
            else:
                length, used = self._varint(head, used, offset)
                if wire_type == _LENGTH_DELIMITED:
                    value = self.part(offset + used, length, names.get(number, f"field {number}"))
                    used += length
            yield number, self.part(offset, used, "a field"), value
            offset += used

    def _varint(self, head: bytes, start: int, offset: int) -> tuple[int, int]:
        number = 0
        for count, byte in enumerate(head[start : start + _LONGEST_VARINT]):
            number |= (byte & 0x7F) << 7 * count
            if byte < 0x80:
                return number, start + count + 1
        raise DamagedModel(self.start + offset + start, f"a number in {self.what} has no end")

    def parse(self, message_class: Any, data: bytes | None = None) -> Any:
        """Parse this span as a protobuf message. `data` is its bytes, if they are read already."""
        try:
            return message_class.FromString(self.read() if data is None else data)
        except (DecodeError, UnicodeDecodeError):
            raise DamagedModel(self.start, f"{self.what} is not valid protobuf") from None
