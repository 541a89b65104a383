"""What Python's operations do to the source of a value."""

import math
import re
from collections import deque
from functools import lru_cache
from types import ModuleType
from typing import Any

from gentask import ge
from gentask.checks.exploration.traces import CONSTANT, Influence, Mark, Role, Source
from gentask.ge.api import Aspect, Read
from gentask.ge.definition import BLOCK_DIM_ATTR
from gentask.ge.errors import is_ours

COMPUTED, TEXTUAL, ROUGH, OUTSIDE = (frozenset[Influence | Mark]({mark}) for mark in Mark)
LARGEST_SMOOTH_DIVISOR = 256  # the search tries every remainder up to it

_COPYING = (list, tuple, bool, isinstance, type, iter, reversed, enumerate, zip)
_COMPUTING = (
    *(len, min, max, sum, abs, int, float, round, range, sorted, dict),
    *(any, all, next, map, filter, math.prod, math.ceil, math.floor, ge.atoi),
)
_MARKS = {
    **{id(function): CONSTANT for function in _COPYING},
    **{id(function): COMPUTED for function in _COMPUTING},
    **{id(function): TEXTUAL for function in (str, repr, format)},
    **{id(function): ROUGH for function in (set, frozenset)},
}
# These methods of containers compare the members, where no hook can see it. So does making a set.
_COMPARING_METHODS = frozenset(
    {"count", "index", "remove", "add", "discard", "union", "intersection", "difference"}
    | {"symmetric_difference", "isdisjoint", "issubset", "issuperset"}
)
_OUTSIDE_MODULES = frozenset(
    "os posix nt genericpath pathlib io _io time datetime random socket subprocess".split()  # noqa: SIM905
)


@lru_cache(maxsize=4096)
def read_as_data(read: Read) -> Source:
    return frozenset({Influence(read, Role.DATA)})


TASKS = read_as_data(Read(Aspect.TASKS))
# A task or a stream has no node to tell, so these count as read wherever they are asked for.
READ_BY_PROPERTY = {
    "block_dim": Read(Aspect.ATTR, BLOCK_DIM_ATTR),
    "stream_id": Read(Aspect.STREAM),
}
# What a property of ours does to the source. The last three go round the API.
MARK_BY_PROPERTY = {"shape_size": COMPUTED, "node": OUTSIDE, "raw": OUTSIDE, "env": OUTSIDE}
LENGTH_PROPERTIES = ("dim_num", "is_scalar")
# For each, the part of the tensor that comes with it but has no bearing on it.
TENSOR_PROPERTIES: dict[str, Aspect | None] = {
    **dict.fromkeys((*LENGTH_PROPERTIES, "dims", "shape_size", "get_dim")),
    **dict.fromkeys(("origin_format", "storage_format"), Aspect.DTYPE),
    "data_type": Aspect.FORMAT,
}


@lru_cache(maxsize=4096)
def settled(source: Source) -> Source:
    """Whatever is computed from constants alone is a constant."""
    is_varied = any(isinstance(origin, Influence) for origin in source)
    return source if is_varied else source & OUTSIDE


@lru_cache(maxsize=4096)
def has_data(source: Source) -> bool:
    return any(isinstance(one, Influence) and one.role is not Role.DECISION for one in source)


@lru_cache(maxsize=4096)
def as_decision(source: Source) -> Source:
    """The source of a value that a test on `source` chose."""
    reads = (origin.read for origin in source if isinstance(origin, Influence))
    return frozenset(Influence(read, Role.DECISION) for read in reads) | source & (ROUGH | OUTSIDE)


@lru_cache(maxsize=4096)
def as_length(source: Source) -> Source:
    """The source of `len(value)`. It is a mere length only if the value is as it was read."""
    if any(isinstance(origin, Mark) for origin in source):
        return source
    return frozenset(
        one._replace(role=Role.LENGTH) if one.role is Role.DATA else one
        for one in source
        if isinstance(one, Influence)
    )


@lru_cache(maxsize=4096)
def of_property(own: Source, way: Source, name: str) -> Source:
    """`own` is the source of a tensor as it was read, and `way` that of the expression for it."""
    chosen = (one for one in way if isinstance(one, Influence) and one.role is Role.DECISION)
    unrelated = TENSOR_PROPERTIES[name]
    kept = (one for one in own if isinstance(one, Influence) and one.read.aspect is not unrelated)
    return frozenset((*kept, *chosen))


def mark_of_call(callee: Any) -> Source:
    """What a function that is not watched does to its arguments."""
    if id(callee) in _MARKS:
        return _MARKS[id(callee)]
    owner = getattr(callee, "__self__", None)
    is_method = owner is not None and not isinstance(owner, ModuleType)
    module = str(getattr(type(owner) if is_method else callee, "__module__", "")).partition(".")[0]
    if isinstance(owner, str) or module == re.__name__:
        return TEXTUAL
    if module in _OUTSIDE_MODULES:
        return OUTSIDE
    if is_ours(callee):
        return CONSTANT
    if isinstance(owner, list | tuple | dict | set | frozenset | deque):
        return ROUGH if callee.__name__ in _COMPARING_METHODS else COMPUTED
    return COMPUTED if isinstance(callee, type) else ROUGH
