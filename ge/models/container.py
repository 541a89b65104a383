"""The headers and partition tables of an `.om` file, and the models that it may hold."""

import enum
import struct
from collections.abc import Iterator

from gentask.ge.errors import InputError
from gentask.ge.file_kinds import BUNDLE_START, MAGIC
from gentask.ge.models.spans import DamagedModel, Span

# version, length, is_encrypt, modeltype, model_num, model_length, is_unknow_model
_HEADER = struct.Struct("<8xI64xIBxB73xI24xQxB62x")
_WIDE_TABLE = struct.Struct("<I4x"), struct.Struct("<I12xQ")  # the count; each type and size
_NARROW_TABLE = struct.Struct("<I"), struct.Struct("<I4xI")
_FIRST_WITH_SUB_MODELS = 0x20000000
_FLOW_MODEL, _BUNDLE = 3, 5
_MOST_PARTITIONS = 65_536
_MOST_DEPTH = 4  # of models inside models; GE writes 1
_ENGINE, _OM_DATA, _OM_FILE = 2, 3, 9  # fields of a flow model's SubmodelDef
_USER_FUNCTION = b"UDF"


class Partition(enum.IntEnum):
    """The types of partition that gentask reads."""

    MODEL_DEF = 0
    TASK_INFO = 2
    FLOW_SUBMODEL = 7
    TILING_DATA = 12
    BUNDLED_MODEL = 24


Table = dict[int, list[Span]]  # the partitions of each type
_NAMES = {member.value: f"the partition {member.name}" for member in Partition} | {
    1: "the partition WEIGHTS_DATA"
}


def models_in(file: Span, notes: list[str], depth: int = 0) -> Iterator[list[Table]]:
    """For each compiled model, its root's table and then its sub-models'.

    `notes` gets a sentence for each part that is left out.
    """
    if depth > _MOST_DEPTH:
        raise DamagedModel(file.start, f"models stand more than {_MOST_DEPTH} deep in each other")
    model_type, tables = _tables(file)
    if model_type == _BUNDLE:
        for inner in tables[0].get(Partition.BUNDLED_MODEL, ()):
            yield from models_in(inner, notes, depth + 1)
    elif model_type == _FLOW_MODEL:
        for part in tables[0].get(Partition.FLOW_SUBMODEL, ()):
            names = {_ENGINE: "an engine's name", _OM_DATA: "a sub-model", _OM_FILE: "a file name"}
            fields = dict(part.fields(names))
            if _ENGINE in fields and fields[_ENGINE].read() == _USER_FUNCTION:
                notes.append("a user-defined function of the flow model, which has no tasks")
            elif _OM_DATA in fields:
                yield from models_in(fields[_OM_DATA], notes, depth + 1)
            elif _OM_FILE in fields:
                name = fields[_OM_FILE].read().decode(errors="replace")
                notes.append(
                    f"the sub-model in {name!r}, which is a file of its own; give that too"
                )
            else:
                raise DamagedModel(part.start, "a sub-model of the flow model has no data")
    else:
        yield tables


def _tables(file: Span) -> tuple[int, list[Table]]:
    header = file.part(0, _HEADER.size, "the header").read()
    version, length, is_encrypted, model_type, count, long_length, is_dynamic = _HEADER.unpack(
        header
    )
    if not (header.startswith(MAGIC) or BUNDLE_START.match(header)):
        raise DamagedModel(file.start, f"a model begins with {MAGIC.decode()}, and this does not")
    if is_encrypted:
        raise InputError("the model is encrypted", hint="Give the model as it was before that.")
    size = long_length or length
    if model_type == _BUNDLE:  # a bundle's length includes the header
        size = max(size - _HEADER.size, 0)
    body = file.part(_HEADER.size, size, "the model's body")
    if extra := file.size - _HEADER.size - size:
        raise DamagedModel(body.start + size, f"{extra} bytes follow the end that the header gives")
    has_sub_models = version >= _FIRST_WITH_SUB_MODELS and (count > 1 or is_dynamic == 1)
    layouts = _WIDE_TABLE if long_length or model_type == _FLOW_MODEL else _NARROW_TABLE
    tables, offset = [], 0
    for _ in range(max(count, 1) if has_sub_models and model_type != _FLOW_MODEL else 1):
        table, offset = _table(body, offset, *layouts, is_model=model_type != _BUNDLE)
        tables.append(table)
    if offset < body.size:
        cause = f"{body.size - offset} bytes follow the last partition"
        raise DamagedModel(body.start + offset, cause)
    return model_type, tables


def _table(
    body: Span, offset: int, head: struct.Struct, entry: struct.Struct, *, is_model: bool
) -> tuple[Table, int]:
    """The table at `offset`, and the end of its partitions. Like GE, it ignores their offsets."""
    start = body.start + offset
    (count,) = body.unpack(offset, head, "a partition table")
    if not 0 < count <= _MOST_PARTITIONS:
        raise DamagedModel(start, f"a partition table has {count} entries")
    entries = body.part(offset + head.size, count * entry.size, "a partition table")
    offset += head.size + entries.size
    table: Table = {}
    for type, size in entry.iter_unpack(entries.read()):
        name = _NAMES.get(type, f"a partition of type {type}")
        table.setdefault(type, []).append(body.part(offset, size, name))
        offset += size
    if is_model and len(table.get(Partition.MODEL_DEF, ())) != 1:
        raise DamagedModel(start, "a partition table does not have exactly one MODEL_DEF")
    return table, offset
