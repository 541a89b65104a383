"""IR attributes as the bytes that `RuntimeAttrs` points to."""

import itertools
from array import array
from collections.abc import Sequence
from typing import Any

from gentask import ge
from gentask.ge.definition import DTYPES, ITEM_KINDS

_ARRAY_CODES = {"Int": "q", "Float": "f", "Bool": "B", "Type": "i"}
_WORD = 8


def attr_bytes(kind: str, value: Any) -> bytes:
    """The bytes of an attribute. The stand-in's `continuous_vector.h` has a list's layout."""
    # GE does not store Bytes as a list.
    item_kind = None if kind == "Bytes" else ITEM_KINDS.get(kind)
    if item_kind and item_kind in ITEM_KINDS:
        rows = [_padded(attr_bytes(item_kind, row)) for row in value]
        offsets = list(itertools.accumulate(map(len, rows), initial=_WORD * (1 + len(rows))))
        return _words([len(rows), *offsets[:-1]]) + b"".join(rows)
    if item_kind:
        return _words([len(value)]) + b"".join(attr_bytes(item_kind, item) for item in value)
    if kind in ("String", "AscendString"):
        return f"{value}\0".encode()
    if kind not in _ARRAY_CODES:
        raise ge.InputError(f"the C++ reads an attribute of type {kind}, which is not modelled")
    number = DTYPES[value] if isinstance(value, str) else value
    return array(_ARRAY_CODES[kind], [number]).tobytes()


def _words(numbers: Sequence[int]) -> bytes:
    return array("Q", numbers).tobytes()


def _padded(row: bytes) -> bytes:
    return row + bytes(-len(row) % _WORD)
