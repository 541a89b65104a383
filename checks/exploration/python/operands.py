"""Turning the sides of a comparison into plain data, which is safe to keep and to compute with."""

import enum
import itertools
from collections import deque
from collections.abc import Mapping, MappingView
from types import EllipsisType

from gentask import ge
from gentask.checks.exploration.traces import Opaque

MOST_MEMBERS = 256  # of one collection
_DEEPEST = 3  # collections inside collections
_MOST_BITS = 512  # a larger integer would overflow when the solver mixes it with a float
_PLAIN = (int, str, float, bool, type(None), range, Opaque)


def plain(value: object, depth: int = _DEEPEST) -> object:
    """The value as a number, text, None, range or tuple of these. A mapping gives its keys."""
    if type(value) is int and value.bit_length() > _MOST_BITS:
        return Opaque.OBJECT
    if type(value) in _PLAIN:
        return value
    match value:
        case EllipsisType():
            return Opaque.ANYTHING
        case enum.Enum():
            return value.value if type(value.value) in _PLAIN else value.name
        case ge.Shape():
            return value.dims
        case ge.StorageShape():
            return value.storage_shape.dims
        case tuple() | list() | deque() | set() | frozenset() | Mapping() | MappingView() if depth:
            first = itertools.islice(value, MOST_MEMBERS + 1)  # type: ignore[arg-type]
            members = [plain(member, depth - 1) for member in first]
            is_ordered = not isinstance(value, set | frozenset)
            return tuple(members if is_ordered else sorted(members, key=repr))
    return Opaque.OBJECT
