"""Finding which of a stored node's tensors stand on each port of its IR."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gentask.ge.definition import DataType, Format, is_identifier
from gentask.ge.models.attributes import Attributes
from gentask.ge.models.schema import text_of

_KINDS = {
    "input": {0: "required", 1: "optional", 2: "dynamic"},
    "output": {0: "required", 1: "dynamic"},
}
# A descriptor numbers the data types in its own way: these, then `ge::DataType`'s from STRING on.
_FIRST_DTYPES = (
    "UNDEFINED FLOAT FLOAT16 INT8 UINT8 INT16 UINT16 INT32 INT64 UINT32 UINT64 BOOL DOUBLE"
)
_DTYPES = dict(
    enumerate(
        [
            *_FIRST_DTYPES.split(),
            *(one.name for one in DataType if one >= DataType.STRING and one != DataType.UNDEFINED),
        ]
    )
)
_FORMATS = {name.upper(): name for name in Format.__members__}


class StoredPort(NamedTuple):
    """A port of a stored node, with the tensors on it."""

    name: str
    kind: str
    tensors: Sequence[int]  # the numbers of its descriptors


def dtype_of(descriptor: Any) -> str:
    return _DTYPES.get(descriptor.dtype, "UNDEFINED")


def format_of(descriptor: Any) -> str:
    layout = text_of(descriptor.layout).partition(":")[0]
    return _FORMATS.get(layout.upper().removeprefix("FORMAT_"), "RESERVED")


def stored_ports(role: str, values: Attributes, descriptors: Sequence[Any]) -> list[StoredPort]:
    """The ports of one side, `input` or `output`.

    A fused node keeps the IR of one of its parts, and an old model has none. Each tensor then gets
    a port of its own.
    """
    present = [number for number, one in enumerate(descriptors) if not _is_absent(one)]
    declared = _pairs(values, f"_ir_{role}s")
    numbers = _pairs(values, f"_{role}_name")
    if all(is_identifier(name) and kind in _KINDS[role] for name, kind in declared.items()):
        kinds = {name: _KINDS[role][kind] for name, kind in declared.items()}
        ports = _matched(kinds, numbers, set(present), len(descriptors))
        if sorted(number for port in ports for number in port.tensors) == present:
            return ports
    return [StoredPort(f"{role}{k}", "required", [number]) for k, number in enumerate(present)]


def _is_absent(descriptor: Any) -> bool:
    return not descriptor.dtype and descriptor.layout.startswith(b"FORMAT_RESERVED")


def _pairs(values: Attributes, prefix: str) -> dict[str, int]:
    keys = values.get(f"{prefix}_key", "ListString", [])
    return dict(zip(keys, values.get(f"{prefix}_value", "ListInt", []), strict=False))


def _matched(
    kinds: dict[str, str], numbers: dict[str, int], present: set[int], count: int
) -> list[StoredPort]:
    """Match tensors to ports. A dynamic `x` gets `x0`, `x1` and so on; the rest go in order."""
    lists = {name: _listed(name, kinds, numbers) for name in kinds if kinds[name] == "dynamic"}
    taken = {number for listed in lists.values() for number in listed}
    rest = [number for number in reversed(range(count)) if number not in taken]
    ports = []
    for name, kind in kinds.items():
        if kind == "dynamic":
            own = lists[name]
        else:
            takes_next = rest and (kind == "required" or numbers.get(name) == rest[-1])
            own = [rest.pop()] if takes_next else []
        tensors = [number for number in own if number in present]
        is_lacking = kind == "required" and not tensors
        ports.append(StoredPort(name, "optional" if is_lacking else kind, tensors))
    return ports


def _listed(port: str, kinds: dict[str, str], numbers: dict[str, int]) -> list[int]:
    listed: list[int] = []
    while (name := f"{port}{len(listed)}") in numbers and name not in kinds:
        listed.append(numbers[name])
    return listed
