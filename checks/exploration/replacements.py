"""The values with which a comparison would give the other answer, and how far off they are."""

import difflib
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeGuard

from gentask.checks.exploration.traces import Opaque, Relation, TracedComparison
from gentask.checks.exploration.variables import UNKNOWN

Number = int | float

_FLOAT_STEPS = (1.0, 2**-4, 2**-10, 2**-20)


class Replacement(NamedTuple):
    """A value that a comparison saw (or a part of it), and one that would flip the answer."""

    seen: Any
    wanted: Any


def is_number(value: object) -> TypeGuard[Number]:
    return isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))


def replacements(comparison: TracedComparison) -> list[Replacement]:
    """The replacements for each side that is not a constant, the left side first."""
    return [replacement for side in _sides(comparison) for replacement in side]


def nearest_replacement(comparison: TracedComparison) -> Replacement | None:
    first_side = next(filter(None, _sides(comparison)), [])
    return min(first_side, key=lambda replacement: distance(*replacement), default=None)


def gap(replacement: Replacement) -> Number | None:
    """By how much the seen value is too large. None if the two do not differ in size."""
    seen, wanted = replacement
    if is_number(seen) and is_number(wanted):
        return difference if is_number(difference := seen - wanted) else None
    if isinstance(seen, tuple) and isinstance(wanted, tuple):
        gaps = (gap(Replacement(*pair)) for pair in zip(seen, wanted, strict=False))
        return len(seen) - len(wanted) or next(filter(None, gaps), None)
    return None


def distance(seen: Any, wanted: Any) -> Number:
    """0 for equal values. It grows as they become less similar."""
    if wanted is Opaque.ANYTHING or seen == wanted:
        return 0
    if is_number(seen) and is_number(wanted):
        return abs(seen - wanted)
    if isinstance(seen, str) and isinstance(wanted, str):
        return _text_distance(seen, wanted)
    if isinstance(seen, tuple) and isinstance(wanted, tuple):
        members = (distance(*pair) for pair in zip(seen, wanted, strict=False))
        return 2 * abs(len(seen) - len(wanted)) + sum(
            1 - 0.5 / (1 + math.log(1 + d)) for d in members if d
        )
    return 1 << 64


@lru_cache(maxsize=1024)
def _text_distance(seen: str, wanted: str) -> int:
    blocks = difflib.SequenceMatcher(None, seen, wanted, autojunk=False).get_matching_blocks()
    shared = sum(block.size for block in blocks)
    return 2 * (len(wanted) - shared) + len(seen) - shared


def _sides(comparison: TracedComparison) -> Iterator[list[Replacement]]:
    left, right, want = comparison.left, comparison.right, not comparison.holds
    left_varies, right_varies = comparison.sources or (True, True)
    relation = comparison.relation
    if left_varies:
        yield [Replacement(left, value) for value in _for_left(relation, left, right, want)]
    if right_varies and relation is Relation.IN:
        yield list(_for_collection(left, right, want))
    elif right_varies:
        yield [Replacement(right, value) for value in _for_right(relation, left, right, want)]


def _for_left(relation: Relation, left: Any, right: Any, want: bool) -> Sequence[Any]:
    """The left sides for which the relation would have the answer `want`."""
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
    """The right sides for which the relation would have the answer `want`."""
    if relation in (Relation.LESS, Relation.LESS_OR_EQUAL):
        return _beyond(left, 1 if want else -1, (relation is Relation.LESS) == want)
    return [left] if want else _others(right)


def _for_collection(member: Any, collection: Any, want: bool) -> Iterator[Replacement]:
    if isinstance(collection, str) and isinstance(member, str):
        changed = (
            [collection + member, member + collection] if want else [collection.replace(member, "")]
        )
        yield from (Replacement(collection, text) for text in changed)
        if want and not collection:
            yield Replacement("", member)
    elif isinstance(collection, range) and isinstance(member, int):
        yield from (
            Replacement(collection.stop, member + want),
            Replacement(collection.start, member + (not want)),
        )
    elif isinstance(collection, tuple) and want:
        yield from (Replacement(each, member) for each in dict.fromkeys(collection))
        if not collection:
            yield Replacement(collection, (member,))
    elif isinstance(collection, tuple):
        yield from (Replacement(member, other) for other in _others(member))


def _others(value: Any) -> Sequence[Any]:
    """A few values that differ from this one, and are close to it."""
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
    """Values above `limit`, or below it for a negative `direction`. The roundest comes first."""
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
    """Members of a collection. For a range, its ends and the member that is close to `near`."""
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
