"""What a comparison would need to go the other way, and how far it is from that."""

import difflib
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeGuard

from gentask.checks.exploration.traces import Comparison, Opaque, Relation
from gentask.checks.exploration.variables import UNKNOWN

Number = int | float

_FLOAT_STEPS = (1.0, 2**-4, 2**-10, 2**-20)


class Wish(NamedTuple):
    """A value that the comparison saw, or a part of one, and one that would do instead."""

    seen: Any
    wanted: Any


def is_number(value: object) -> TypeGuard[Number]:
    return isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))


def wishes(comparison: Comparison) -> list[Wish]:
    """For each side that is not a constant, the left one first."""
    return [wish for side in _sides(comparison) for wish in side]


def nearest_wish(comparison: Comparison) -> Wish | None:
    first_side = next(filter(None, _sides(comparison)), [])
    return min(first_side, key=lambda wish: apart(*wish), default=None)


def gap(wish: Wish) -> Number | None:
    """By how much the value that was seen is too large; None if it is no matter of size."""
    seen, wanted = wish
    if is_number(seen) and is_number(wanted):
        return difference if is_number(difference := seen - wanted) else None
    if isinstance(seen, tuple) and isinstance(wanted, tuple):
        gaps = (gap(Wish(*pair)) for pair in zip(seen, wanted, strict=False))
        return len(seen) - len(wanted) or next(filter(None, gaps), None)
    return None


def apart(seen: Any, wanted: Any) -> Number:
    """0 for equal values, and the more the less alike they are."""
    if wanted is Opaque.ANYTHING or seen == wanted:
        return 0
    if is_number(seen) and is_number(wanted):
        return abs(seen - wanted)
    if isinstance(seen, str) and isinstance(wanted, str):
        return _texts_apart(seen, wanted)
    if isinstance(seen, tuple) and isinstance(wanted, tuple):
        members = (apart(*pair) for pair in zip(seen, wanted, strict=False))
        return 2 * abs(len(seen) - len(wanted)) + sum(
            1 - 0.5 / (1 + math.log(1 + d)) for d in members if d
        )
    return 1 << 64


@lru_cache(maxsize=1024)
def _texts_apart(seen: str, wanted: str) -> int:
    blocks = difflib.SequenceMatcher(None, seen, wanted, autojunk=False).get_matching_blocks()
    shared = sum(block.size for block in blocks)
    return 2 * (len(wanted) - shared) + len(seen) - shared


def _sides(comparison: Comparison) -> Iterator[list[Wish]]:
    left, right, want = comparison.left, comparison.right, not comparison.holds
    left_varies, right_varies = comparison.sources or (True, True)
    relation = comparison.relation
    if left_varies:
        yield [Wish(left, value) for value in _for_left(relation, left, right, want)]
    if right_varies and relation is Relation.IN:
        yield list(_for_collection(left, right, want))
    elif right_varies:
        yield [Wish(right, value) for value in _for_right(relation, left, right, want)]


def _for_left(relation: Relation, left: Any, right: Any, want: bool) -> Sequence[Any]:
    match relation:
        case Relation.EQUAL | Relation.SAME:
            return [right] if want else _others(left)
        case Relation.LESS | Relation.LESS_OR_EQUAL:
            return _beyond(right, -1 if want else 1, (relation is Relation.LESS) == want)
        case Relation.TRUE:
            return _others(left) if want else [_empty(left)]
        case Relation.IN if want:
            return _members(right, left)
        case Relation.IN:
            numbers = [member for member in _members(right, left) if is_number(member)]
            outside = [max(numbers) + 1, min(numbers) - 1] if numbers else []
            return [value for value in (*_others(left), *outside) if not _is_in(value, right)]
        case Relation.STARTS_WITH | Relation.ENDS_WITH:
            affixes = [
                each
                for each in (right if isinstance(right, tuple) else [right])
                if isinstance(each, str)
            ]
            if not isinstance(left, str):
                return []
            if not want:
                return [f"x{left}x", UNKNOWN]
            if relation is Relation.STARTS_WITH:
                return [v for a in affixes for v in (a + left[len(a) :], a + left, a)]
            return [v for a in affixes for v in (left[: -len(a)] + a, left + a, a)]


def _for_right(relation: Relation, left: Any, right: Any, want: bool) -> Sequence[Any]:
    if relation in (Relation.LESS, Relation.LESS_OR_EQUAL):
        return _beyond(left, 1 if want else -1, (relation is Relation.LESS) == want)
    return [left] if want else _others(right)


def _for_collection(member: Any, collection: Any, want: bool) -> Iterator[Wish]:
    if isinstance(collection, str) and isinstance(member, str):
        changed = (
            [collection + member, member + collection] if want else [collection.replace(member, "")]
        )
        yield from (Wish(collection, text) for text in changed)
        yield from [Wish("", member)] * (want and not collection)
    elif isinstance(collection, range) and isinstance(member, int):
        yield from (
            Wish(collection.stop, member + want),
            Wish(collection.start, member + (not want)),
        )
    elif isinstance(collection, tuple) and want:
        yield from (Wish(each, member) for each in dict.fromkeys(collection))
        yield from [Wish(collection, (member,))] * (not collection)
    elif isinstance(collection, tuple):
        yield from (Wish(member, other) for other in _others(member))


def _others(value: Any) -> Sequence[Any]:
    match value:
        case bool():
            return [not value]
        case int() | float():
            return [value + 1, value - 1]
        case str():
            return [UNKNOWN, f"{value}x", ""] if value != UNKNOWN else ["x"]
        case tuple():
            changed = [(*value[:-1], other) for other in _others(value[-1])] if value else []
            return [*changed[:1], (*value, Opaque.ANYTHING)]
        case None:
            return [1, UNKNOWN]
    return []


def _empty(value: Any) -> Any:
    return type(value)() if isinstance(value, int | float | str | tuple) else None


def _beyond(limit: Any, direction: int, is_strict: bool) -> Sequence[Any]:
    """Values on that side of `limit`, the roundest first."""
    if not is_strict:
        return [limit]
    if isinstance(limit, float):
        scale = max(1.0, abs(limit) / 1024)
        return [limit + direction * step * scale for step in _FLOAT_STEPS]
    if isinstance(limit, int):
        return [limit + direction]
    if isinstance(limit, tuple) and limit:
        return [(*limit[:-1], last) for last in _beyond(limit[-1], direction, True)]
    if isinstance(limit, str):
        return [f"{limit}x" if direction > 0 else limit[:-1]]
    return []


def _members(collection: Any, near: Any) -> Sequence[Any]:
    if isinstance(collection, range):
        steps = (near - collection.start) // collection.step if isinstance(near, int) else 0
        return [*collection[max(steps, 0) :][:1], *collection[:1], *collection[-1:]]
    if isinstance(collection, str):
        return [collection[:1], collection]
    return collection if isinstance(collection, tuple) else []


def _is_in(value: Any, collection: Any) -> bool:
    if isinstance(collection, str | range):
        return (
            isinstance(value, str if isinstance(collection, str) else int) and value in collection
        )
    return isinstance(collection, tuple) and value in collection
