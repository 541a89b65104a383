"""`map`, `filter`, `functools.reduce` and `itertools`.

As in Python, a call gets its iterators and checks its numbers at once, but makes each item only
when it is asked for. So most of these are plain functions that return a generator.
"""

import builtins
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from gentask.codegen.prelude.numbers import LARGEST_COUNT, as_count
from gentask.codegen.prelude.table import replaces

T = TypeVar("T")
U = TypeVar("U")
Test = Callable[[T], Any]


@replaces(builtins, "map")
def map_(function: Callable[[T], U], iterable: Iterable[T], /) -> Iterator[U]:
    return (function(item) for item in iterable)


@replaces(builtins, "map")
def map_pairs(
    function: Callable[[T, U], Any], first: Iterable[T], second: Iterable[U], /
) -> Iterator[Any]:
    return (function(a, b) for a, b in zip(first, second, strict=False))


@replaces(itertools, "starmap")
def starmap(function: Callable[..., U], iterable: Iterable[Any], /) -> Iterator[U]:
    return (function(*arguments) for arguments in iterable)


@replaces(builtins, "filter")
def filter_(function: Test[T] | None, iterable: Iterable[T], /) -> Iterator[T]:
    if function is None:
        return (item for item in iterable if item)
    return (item for item in iterable if function(item))


@replaces(itertools, "filterfalse")
def filterfalse(function: Test[T] | None, iterable: Iterable[T], /) -> Iterator[T]:
    if function is None:
        return (item for item in iterable if not item)
    return (item for item in iterable if not function(item))


@replaces(itertools, "compress")
def compress(data: Iterable[T], selectors: Iterable[Any]) -> Iterator[T]:
    return (item for item, is_kept in zip(data, selectors, strict=False) if is_kept)


@replaces(functools, "reduce")
def reduce(function: Callable[[U, T], U], iterable: Iterable[T], initial: U, /) -> U:
    result = initial
    for item in iterable:
        result = function(result, item)
    return result


@replaces(functools, "reduce")
def reduce_from_first(function: Callable[[T, T], T], iterable: Iterable[T], /) -> T:
    items = iter(iterable)
    for first in items:
        return reduce(function, items, first)
    raise TypeError("reduce() of no items, and no initial value")


@replaces(itertools, "accumulate")
def accumulate(iterable: Iterable[Any], func: Callable[[Any, Any], Any] | None = None) -> Any:
    items = iter(iterable)
    return (total for first in items for total in running_totals(items, func, first))


@replaces(itertools, "accumulate")
def accumulate_from(
    iterable: Iterable[Any], func: Callable[[Any, Any], Any] | None = None, *, initial: Any
) -> Any:
    if initial is None:
        return accumulate(iterable, func)
    return running_totals(iter(iterable), func, initial)


def running_totals(
    items: Iterator[Any], function: Callable[[Any, Any], Any] | None, first: Any
) -> Iterator[Any]:
    total = first
    yield total
    for item in items:
        total = total + item if function is None else function(total, item)
        yield total


@replaces(itertools, "chain")
def chain_one(first: Iterable[T], /) -> Iterator[T]:
    yield from first


@replaces(itertools, "chain")
def chain_two(first: Iterable[T], second: Iterable[T], /) -> Iterator[T]:
    yield from first
    yield from second


@replaces(itertools, "chain")
def chain(first: Iterable[T], second: Iterable[T], /, *others: Iterable[T]) -> Iterator[T]:
    return chain_two(first, itertools.chain(second, *others))


@replaces(itertools.chain, "from_iterable")
def from_iterable(iterable: Iterable[Iterable[T]], /) -> Iterator[T]:
    return (item for part in iterable for item in part)


@replaces(itertools, "count")
def count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    number = start
    while True:
        yield number
        number = number + step


@replaces(itertools, "repeat")
def repeat_for_ever(object: T) -> Iterator[T]:
    while True:
        yield object


@replaces(itertools, "repeat")
def repeat(object: T, times: int) -> Iterator[T]:
    return (object for _ in range(as_count(times)))


def check_at_least(number: int, lowest: int) -> None:
    if as_count(number) < lowest:
        raise ValueError("a count is too small")


@replaces(itertools, "cycle")
def cycle(iterable: Iterable[T], /) -> Iterator[T]:
    seen = []
    for item in iterable:
        seen.append(item)
        yield item
    while seen:
        yield from seen


@replaces(itertools, "islice")
def islice_to(iterable: Iterable[T], stop: int | None, /) -> Iterator[T]:
    return islice(iterable, 0, stop)


@replaces(itertools, "islice")
def islice(
    iterable: Iterable[T], start: int | None, stop: int | None, step: int | None = None, /
) -> Iterator[T]:
    first = 0 if start is None else start
    end = LARGEST_COUNT if stop is None else stop
    stride = 1 if step is None else step
    if min(first, end) < 0 or stride < 1 or max(max(first, end), stride) > LARGEST_COUNT:
        raise ValueError("islice() needs indices from 0, and a step from 1")
    numbered = zip(range(max(first, end)), iterable, strict=False)
    return (item for index, item in numbered if index >= first and (index - first) % stride == 0)


@replaces(itertools, "takewhile")
def takewhile(predicate: Test[T], iterable: Iterable[T], /) -> Iterator[T]:
    for item in iterable:
        if not predicate(item):
            break
        yield item


@replaces(itertools, "dropwhile")
def dropwhile(predicate: Test[T], iterable: Iterable[T], /) -> Iterator[T]:
    has_begun = False
    for item in iterable:
        has_begun = has_begun or not predicate(item)
        if has_begun:
            yield item


@replaces(itertools, "pairwise")
def pairwise(iterable: Iterable[T], /) -> Iterator[tuple[T, T]]:
    items = iter(iterable)
    for first in items:
        previous = first
        for item in items:
            yield previous, item
            previous = item


@replaces(itertools, "groupby")
def groupby(
    iterable: Iterable[T], key: Callable[[T], Any] | None = None
) -> Iterator[tuple[Any, Iterator[T]]]:
    keyed = ((item if key is None else key(item), item) for item in iterable)
    ahead, turns = list(islice_to(keyed, 1)), [0]
    while ahead:
        current = ahead[0][0]
        yield current, group_of(current, keyed, ahead, turns, turns[0])
        turns[0] += 1
        while has_ahead(keyed, ahead) and ahead[0][0] == current:
            ahead.clear()


def has_ahead(keyed: Iterator[tuple[Any, T]], ahead: list[tuple[Any, T]]) -> bool:
    """Reads the next entry into `ahead`, unless it holds one already. False at the end."""
    ahead.extend(islice_to(keyed, 1 - len(ahead)))
    return bool(ahead)


def group_of(
    key: Any,
    keyed: Iterator[tuple[Any, T]],
    ahead: list[tuple[Any, T]],
    turns: list[int],
    turn: int,
) -> Iterator[T]:
    """The items of one group. As in Python, it ends when `groupby` moves to the next group."""
    while turns[0] == turn and has_ahead(keyed, ahead) and ahead[0][0] == key:
        yield ahead.pop()[1]


@replaces(itertools, "batched")
def batched(iterable: Iterable[T], n: int) -> Iterator[tuple[T, ...]]:
    check_at_least(n, 1)
    items = iter(iterable)
    return ((first, *islice_to(items, n - 1)) for first in items)


@replaces(itertools, "zip_longest")
def zip_longest(
    first: Iterable[Any], second: Iterable[Any], /, *, fillvalue: Any = None
) -> Iterator[tuple[Any, Any]]:
    others, has_more = iter(second), True
    for item in first:
        rest = list(islice_to(others, 1 if has_more else 0))
        has_more = bool(rest)
        yield item, rest[0] if has_more else fillvalue
    if has_more:
        for other in others:
            yield fillvalue, other


@replaces(itertools, "product")
def product(first: Iterable[T], second: Iterable[U], /) -> Iterator[tuple[T, U]]:
    rows, columns = list(first), list(second)
    return ((row, column) for row in rows for column in columns)


@replaces(itertools, "product")
def product_of_three(
    first: Iterable[T], second: Iterable[U], third: Iterable[Any], /
) -> Iterator[tuple[T, U, Any]]:
    return ((a, b, c) for (a, b), c in product(product(first, second), third))


@replaces(itertools, "product")
def product_with_itself(iterable: Iterable[T], /, *, repeat: int) -> Iterator[tuple[T, ...]]:
    check_at_least(repeat, 0)
    pool = list(iterable) if repeat else []
    return (tuple(pool[i] for i in chosen) for chosen in index_rows(len(pool), repeat))


@replaces(itertools, "permutations")
def permutations(iterable: Iterable[T], r: int | None = None) -> Iterator[tuple[T, ...]]:
    pool = list(iterable)
    size = len(pool) if r is None else r
    check_at_least(size, 0)
    return (tuple(pool[i] for i in chosen) for chosen in arrangements(len(pool), size))


@replaces(itertools, "combinations")
def combinations(iterable: Iterable[T], r: int) -> Iterator[tuple[T, ...]]:
    pool = list(iterable)
    check_at_least(r, 0)
    return (tuple(pool[i] for i in chosen) for chosen in rising_rows(len(pool), r))


def index_rows(count: int, size: int) -> Iterator[list[int]]:
    """The indices for `product`: each row of `size` indices below `count`, in order."""
    row = [0] * size
    while count or not size:
        yield row
        place = size - 1
        while place >= 0 and row[place] == count - 1:
            row[place] = 0
            place -= 1
        if place < 0:
            break
        row[place] += 1


def rising_rows(count: int, size: int) -> Iterator[list[int]]:
    """The indices for `combinations`: each rising row of `size` indices below `count`."""
    row = list(range(min(size, count)))
    while size <= count:
        yield row
        place = size - 1
        while place >= 0 and row[place] == count - size + place:
            place -= 1
        if place < 0:
            break
        row[place:] = list(range(row[place] + 1, row[place] + 1 + size - place))


def arrangements(count: int, size: int) -> Iterator[list[int]]:
    """The indices for `permutations`: each row of `size` different indices below `count`."""
    row = list(range(count))
    while size <= count:
        yield row[:size]
        row[size:] = row[size:][::-1]
        place = count - 2
        while place >= 0 and row[place] > row[place + 1]:
            place -= 1
        if place < 0:
            break
        larger = count - 1
        while row[larger] < row[place]:
            larger -= 1
        row[place], row[larger] = row[larger], row[place]
        row[place + 1 :] = row[place + 1 :][::-1]
