"""`sorted`, `min`, `max`, `bisect`, and comparisons of sequences."""

import bisect
import builtins
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from gentask.codegen.prelude import native
from gentask.codegen.prelude.table import replaces

T = TypeVar("T")
Key = Callable[[T], Any] | None


@replaces(builtins, "min")
def min_(iterable: Iterable[T], /, *, key: Key[T] = None) -> T:
    best = lowest_ranked(iterable, key)
    if best is None:
        raise ValueError("min() of no items")
    return best[1]


@replaces(builtins, "min")
def min_or_default(iterable: Iterable[T], /, *, default: T, key: Key[T] = None) -> T:
    best = lowest_ranked(iterable, key)
    return default if best is None else best[1]


@replaces(builtins, "min")
def min_of(first: T, second: T, /, *others: T, key: Key[T] = None) -> T:
    return min_([first, second, *others], key=key)


@replaces(builtins, "max")
def max_(iterable: Iterable[T], /, *, key: Key[T] = None) -> T:
    best = highest_ranked(iterable, key)
    if best is None:
        raise ValueError("max() of no items")
    return best[1]


@replaces(builtins, "max")
def max_or_default(iterable: Iterable[T], /, *, default: T, key: Key[T] = None) -> T:
    best = highest_ranked(iterable, key)
    return default if best is None else best[1]


@replaces(builtins, "max")
def max_of(first: T, second: T, /, *others: T, key: Key[T] = None) -> T:
    return max_([first, second, *others], key=key)


def lowest_ranked(items: Iterable[T], key: Key[T]) -> tuple[Any, T] | None:
    best = None
    for item in items:
        rank: Any = item if key is None else key(item)
        if best is None or rank < best[0]:
            best = rank, item
    return best


def highest_ranked(items: Iterable[T], key: Key[T]) -> tuple[Any, T] | None:
    best = None
    for item in items:
        rank: Any = item if key is None else key(item)
        if best is None or rank > best[0]:
            best = rank, item
    return best


@replaces(builtins, "sorted")
def sorted_(iterable: Iterable[T], /, *, key: Key[T] = None, reverse: bool = False) -> list[T]:
    items = list(iterable)
    ranks = items if key is None else [key(item) for item in items]
    return [items[index] for index in sorted_positions(ranks, bool(reverse))]


def sorted_positions(ranks: Sequence[Any], reverse: bool) -> list[int]:
    """A merge sort, so that equal ranks keep their order."""
    order, width = list(range(len(ranks))), 1
    while width < len(order):
        merged: list[int] = []
        for start in range(0, len(order), 2 * width):
            middle, stop = min(start + width, len(order)), min(start + 2 * width, len(order))
            left, right = start, middle
            while left < middle and right < stop:
                first, second = ranks[order[left]], ranks[order[right]]
                if first < second if reverse else second < first:
                    merged.append(order[right])
                    right += 1
                else:
                    merged.append(order[left])
                    left += 1
            merged += order[left:middle] + order[right:stop]
        order, width = merged, 2 * width
    return order


@replaces(list, "sort")
def sort(items: list[T], /, *, key: Key[T] = None, reverse: bool = False) -> None:
    result = items.copy()
    items.clear()  # as Python does, so that `key` sees an empty list
    try:
        result = sorted_(result, key=key, reverse=reverse)
        if items:
            raise ValueError("the list changed while it was sorted")
    finally:
        items[:] = result


def precedes(first: Sequence[Any], second: Sequence[Any], or_equal: bool) -> bool:
    """`first < second` for lists or tuples, or `first <= second` if `or_equal`."""
    for a, b in zip(first, second, strict=False):
        if a != b:
            return bool(a < b)
    return len(first) <= len(second) if or_equal else len(first) < len(second)


def without_order() -> bool:
    native.beyond_cpp("two tuples are equal up to items that have no order")
    return False


@replaces(bisect, "bisect_left")
def bisect_left(a: Sequence[Any], x: Any) -> int:
    low, high = 0, len(a)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if a[middle] < x else (low, middle)
    return low


@replaces(bisect, "bisect_right")
def bisect_right(a: Sequence[Any], x: Any) -> int:
    low, high = 0, len(a)
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if x < a[middle] else (middle + 1, high)
    return low
