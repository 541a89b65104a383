"""Device memory: buffers at made-up addresses."""

import bisect
from typing import TYPE_CHECKING, Any

import attrs

from gentask.ge.layout import WORD_BYTES
from gentask.kernels.runtime.errors import unsigned
from gentask.kernels.scheduling import AclError, ErrorCode, Signal

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

BUFFER_BYTES = 4 << 30  # the limit of one allocation
_FIRST_ADDRESS = 0x1240_0000_0000
_ALIGNMENT = 512


@attrs.define
class _Buffer:
    size: int
    dtype: Any = "uint8"
    shape: tuple[int, ...] = (-1,)
    data: bytearray | None = None  # made at its first use, since most workspaces are never used
    stands_for: object = None

    def view(self) -> memoryview:
        if self.data is None:
            self.data = bytearray(self.size)
        return memoryview(self.data)


class Memory:
    """The buffers of one device. Each remembers the type and shape of the array that filled it."""

    def __init__(self) -> None:
        self.changed = Signal()
        self._buffers: dict[int, _Buffer] = {}
        self._starts: list[int] = []
        self._next = _FIRST_ADDRESS

    def reserve(self, size: int) -> int:
        """An address that nothing else has, and that cannot be read or written."""
        address = self._next
        self._next += (size // _ALIGNMENT + 2) * _ALIGNMENT  # a gap, so that an overrun faults
        return address

    def malloc(self, size: int) -> int:
        """The address of `size` zero bytes."""
        if not unsigned(size, 64, "the size"):
            raise AclError("the size is 0", ErrorCode.INVALID_PARAM)
        return self._add(_Buffer(size))

    def store(self, array: "ArrayLike") -> int:
        """The address of a copy of `array`."""
        import numpy

        source = numpy.asarray(array)
        if source.dtype.hasobject:
            raise AclError("an array of Python objects cannot be copied to a device")
        return self._add(
            _Buffer(source.nbytes, source.dtype, source.shape, bytearray(source.tobytes()))
        )

    def store_object(self, value: object) -> int:
        """An address that kernels see as `value`, such as an HCCL context."""
        return self._add(_Buffer(WORD_BYTES, stands_for=value))

    def free(self, address: int) -> None:
        if self._buffers.pop(unsigned(address, 64, "the address"), None) is None:
            raise AclError(f"{address:#x} is not the start of a buffer")

    def covers(self, address: int) -> bool:
        """Whether `address` is in the range that this memory has handed out."""
        return _FIRST_ADDRESS <= address < self._next

    def span(self, address: int, size: int) -> memoryview:
        """These bytes, to read or write."""
        buffer, offset = self._find(address, size)
        return buffer.view()[offset : offset + size]

    def read_word(self, address: int) -> int:
        return int.from_bytes(self.span(address, WORD_BYTES), "little")

    def write_word(self, address: int, value: int) -> None:
        self.span(address, WORD_BYTES)[:] = value.to_bytes(WORD_BYTES, "little")
        self.changed.fire()

    def array(self, address: int) -> "NDArray[Any]":
        """A live view of a buffer. An address inside a buffer gives a flat view of the rest."""
        import numpy

        buffer, offset = self._find(address, 0)
        count = (buffer.size - offset) // numpy.dtype(buffer.dtype).itemsize
        flat: NDArray[Any] = numpy.frombuffer(buffer.view(), buffer.dtype, count, offset)
        return flat if offset else flat.reshape(buffer.shape)

    def pointee(self, address: int) -> object:
        """What a kernel finds behind a pointer."""
        buffer, _ = self._find(address, 0)
        return buffer.stands_for or self.array(address)

    def _add(self, buffer: _Buffer) -> int:
        if buffer.size > BUFFER_BYTES:
            reason = f"{buffer.size} bytes is over the limit of {BUFFER_BYTES >> 30} GiB"
            raise AclError(reason, ErrorCode.RT_MEMORY_ALLOCATION)
        address = self.reserve(buffer.size)
        self._buffers[address] = buffer
        self._starts.append(address)
        return address

    def _find(self, address: int, size: int) -> tuple[_Buffer, int]:
        address = unsigned(address, 64, "the address")
        position = bisect.bisect_right(self._starts, address)
        start = self._starts[position - 1] if position else 0
        buffer = self._buffers.get(start)
        if buffer is None or address - start + size > buffer.size:
            raise AclError(f"{address:#x} is not a device address")
        return buffer, address - start
