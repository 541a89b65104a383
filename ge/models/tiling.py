"""Which nodes have tiling data, from a model's TILING_DATA."""

import struct
from collections.abc import Sequence

import attrs

from gentask.ge.models.spans import DamagedModel, Span

_HEADER = struct.Struct("<III")  # magic, version, length
_RECORD = struct.Struct("<BI")  # type, size
_MAGIC = 0xDD776EFE
_VERSION_WITH_OP_IDS = 1
_ENTRY, _DATA, _IDS = range(3)
_KIND_SHIFT = 56  # an id's top byte is 0 for the node's own kernel, and 1 for its MemSet


@attrs.frozen
class Tilings:
    """The ids whose tiling data is not empty."""

    ids: frozenset[int] = frozenset()
    are_op_ids: bool = False

    def has_data(self, op_id: int, tiling_ids: Sequence[int]) -> bool:
        ids = [op_id] if self.are_op_ids else tiling_ids
        return any(one >> _KIND_SHIFT == 0 and one in self.ids for one in ids)


def read_tilings(partition: Span) -> Tilings:
    if not partition.size:
        return Tilings()
    magic, version, length = partition.unpack(0, _HEADER, "the header of the tiling data")
    if magic != _MAGIC:
        raise DamagedModel(partition.start, "the tiling data does not begin with its magic number")
    records = partition.part(_HEADER.size, length, "the tiling data")
    ids: set[int] = set()
    offset, has_data = 0, False
    while offset < records.size:
        type, size = records.unpack(offset, _RECORD, "a tiling record")
        body = records.part(offset + _RECORD.size, size, "a tiling record")
        if type == _ENTRY and size:
            has_data = False
        elif type == _DATA:
            has_data |= size > 0
        elif type != _IDS or size % 8:
            cause = f"a tiling record has the type {type} and {size} bytes"
            raise DamagedModel(records.start + offset, cause)
        elif has_data:
            ids.update(number for (number,) in struct.iter_unpack("<q", body.read()))
        offset += _RECORD.size + size
    return Tilings(frozenset(ids), version == _VERSION_WITH_OP_IDS)
