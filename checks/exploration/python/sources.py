"""How Python's operations and gentask's API change the source of a value."""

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
from gentask.ge.user_code import is_ours

COMPUTED, TEXTUAL, IRREGULAR, OUTSIDE = (frozenset[Influence | Mark]({mark}) for mark in Mark)
LARGEST_SMOOTH_DIVISOR = 256  # the search tries every remainder up to it

_COPYING = (list, tuple, bool, isinstance, type, iter, reversed, enumerate, zip)
_COMPUTING = (
    *(len, min, max, sum, abs, int, float, round, range, sorted, dict),
    *(next, map, math.prod, math.ceil, math.floor, ge.atoi),
)
_MARKS = {
    **{id(function): CONSTANT for function in _COPYING},
    **{id(function): COMPUTED for function in _COMPUTING},
    **{id(function): TEXTUAL for function in (str, repr, format)},
    **{id(function): IRREGULAR for function in (set, frozenset, any, all, filter)},
}
# These methods of containers test the members where no hook can see it, as `set` and `any` do.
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
# A task or a stream does not know its node, so it cannot report these reads itself.
READ_BY_PROPERTY = {
    "block_dim": Read(Aspect.ATTR, BLOCK_DIM_ATTR),
    "stream_id": Read(Aspect.STREAM),
}
# The mark that a property of our API adds. The last three bypass the API.
MARK_BY_PROPERTY = {"shape_size": COMPUTED, "node": OUTSIDE, "raw": OUTSIDE, "env": OUTSIDE}
LENGTH_PROPERTIES = ("dim_num", "is_scalar")
# The properties of a tensor. Each has the aspect that is read together with it, but does not affect
# it.
TENSOR_PROPERTIES: dict[str, Aspect | None] = {
    **dict.fromkeys((*LENGTH_PROPERTIES, "dims", "shape_size", "get_dim")),
    **dict.fromkeys(("origin_format", "storage_format"), Aspect.DTYPE),
    "data_type": Aspect.FORMAT,
}


@lru_cache(maxsize=4096)
def simplified(source: Source) -> Source:
    """Drop the marks of a value that was computed from constants alone, since it is a constant."""
    is_varied = any(isinstance(origin, Influence) for origin in source)
    return source if is_varied else source & OUTSIDE


@lru_cache(maxsize=4096)
def has_data(source: Source) -> bool:
    return any(isinstance(one, Influence) and one.role is not Role.DECISION for one in source)


@lru_cache(maxsize=4096)
def as_decision(source: Source) -> Source:
    """The source of a value that a test on `source` chose."""
    reads = (origin.read for origin in source if isinstance(origin, Influence))
    return frozenset(Influence(read, Role.DECISION) for read in reads) | source & (
        IRREGULAR | OUTSIDE
    )


@lru_cache(maxsize=4096)
def as_length(source: Source) -> Source:
    """The source of `len(value)`. It counts as only a length if the value is unchanged."""
    if any(isinstance(origin, Mark) for origin in source):
        return source
    return frozenset(
        one._replace(role=Role.LENGTH) if one.role is Role.DATA else one
        for one in source
        if isinstance(one, Influence)
    )


@lru_cache(maxsize=4096)
def of_property(own: Source, way: Source, name: str) -> Source:
    """The source of a tensor's property.

    `own` is the source of the tensor when it was read, and `way` is that of the expression that
    names it.
    """
    chosen = (one for one in way if isinstance(one, Influence) and one.role is Role.DECISION)
    unrelated = TENSOR_PROPERTIES[name]
    kept = (one for one in own if isinstance(one, Influence) and one.read.aspect is not unrelated)
    return frozenset((*kept, *chosen))


def mark_of_call(callee: Any) -> Source:
    """The mark that a function which is not watched puts on its result."""
    if id(callee) in _MARKS:
        return _MARKS[id(callee)]
    if is_ours(callee):
        return CONSTANT
    owner = getattr(callee, "__self__", None)
    is_method = owner is not None and not isinstance(owner, ModuleType)
    module = str(getattr(type(owner) if is_method else callee, "__module__", "")).partition(".")[0]
    if isinstance(owner, str) or module == re.__name__:
        return TEXTUAL
    if module in _OUTSIDE_MODULES:
        return OUTSIDE
    if isinstance(owner, list | tuple | dict | set | frozenset | deque):
        return IRREGULAR if callee.__name__ in _COMPARING_METHODS else COMPUTED
    return COMPUTED if isinstance(callee, type) else IRREGULAR
