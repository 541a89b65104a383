"""The operations of dicts, sets and lists that the support code does not have.

`members` is a set, or a list of its items. No result here depends on the order of a set.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from gentask.codegen.prelude.native import beyond_cpp

K = TypeVar("K")
T = TypeVar("T")


def put_all(table: dict[K, T], entries: Iterable[tuple[K, T]]) -> None:
    for key, value in entries:
        table[key] = value


def set_default(table: dict[K, T], key: K, default: T) -> None:
    if key not in table:
        table[key] = default


def make_missing(table: dict[K, T], key: K, factory: Callable[[], T]) -> None:
    """What a defaultdict does before it looks up `key`."""
    if key not in table:
        table[key] = factory()


def pop_or(table: dict[K, T], key: K, default: T) -> T:
    return table.pop(key) if key in table else default


def from_keys(keys: Iterable[K], value: T | None = None) -> dict[K, Any]:
    return {key: value for key in keys}  # noqa: C420


def count_all(counts: dict[K, int], items: Iterable[K]) -> None:
    for item in items:
        counts[item] += 1


def add_counts(counts: dict[K, int], more: dict[K, int]) -> None:
    for item, count in more.items():
        counts[item] += count


def most_common(counts: dict[K, int], n: int | None = None) -> list[tuple[K, int]]:
    ranked = sorted(counts.items(), key=lambda entry: entry[1], reverse=True)
    return ranked if n is None else ranked[: max(n, 0)]


def total(counts: dict[K, int]) -> int:
    return sum(counts.values())


def add_all(target: set[T], members: Iterable[T]) -> None:
    for member in members:
        target.add(member)


def discard(target: set[T], member: T) -> None:
    if member in target:
        target.remove(member)


def discard_all(target: set[T], members: Iterable[T]) -> None:
    for member in members:
        discard(target, member)


def members_within(members: Iterable[T], other: set[T]) -> list[T]:
    return [member for member in members if member in other]


def members_outside(members: Iterable[T], other: set[T]) -> list[T]:
    return [member for member in members if member not in other]


def stepped_slice(
    items: Sequence[T], start: int | None, stop: int | None, step: int | None
) -> list[T]:
    """`items[start:stop:step]`."""
    size, stride = len(items), 1 if step is None else step
    lowest, highest = (0, size) if stride > 0 else (-1, size - 1)
    first, last = (lowest, highest) if stride > 0 else (highest, lowest)
    if start is not None:
        first = max(start + size, lowest) if start < 0 else min(start, highest)
    if stop is not None:
        last = max(stop + size, lowest) if stop < 0 else min(stop, highest)
    return [items[index] for index in range(first, last, stride)]


def zip_rows(rows: Sequence[Iterable[T]], strict: bool) -> Iterator[tuple[T, ...]]:
    """`zip(*rows)`."""
    return columns([iter(row) for row in rows], strict)


def columns(rows: list[Iterator[T]], strict: bool) -> Iterator[tuple[T, ...]]:
    while rows:
        column: list[T] = []
        for index, row in enumerate(rows):
            for item in row:
                column.append(item)
                break
            if strict and len(column) not in (0, index + 1):
                raise ValueError("the arguments of zip differ in length")
            if len(column) <= index and not strict:
                return
        if not column:
            return
        yield tuple(column)


def flattened_pairs(pairs: Iterable[tuple[Any, Any]]) -> Iterator[Any]:
    """Turns the items of `zip(zip(a, b), c)` into those of `zip(a, b, c)`."""
    return ((*first, last) for first, last in pairs)


def flag_of(value: int, known_bits: int, keeps_others: bool) -> int:
    """The bits of `Flag(value)`."""
    if value < 0:
        beyond_cpp("a flag is made from a negative number")
    if value & ~known_bits and not keeps_others:
        raise ValueError("the number has a bit that the flag lacks")
    return value


def checked_length(length: int) -> int:
    if length < 0:
        raise ValueError("__len__ gave a negative number")
    return length


def first_items(items: Iterable[T], count: int) -> list[T]:
    return [item for _, item in zip(range(count), items, strict=False)]


def at_least(items: Sequence[T], count: int) -> Sequence[T]:
    """Checks the length for `a, b, *rest = items`."""
    if len(items) < count:
        raise ValueError("there are too few values to unpack")
    return items


def append_all(target: list[T], items: Iterator[T]) -> None:
    for item in items:
        target.append(item)


def is_among(wanted: T, items: Iterable[T]) -> bool:
    return any(item == wanted for item in items)


def is_subset(smaller: set[T], larger: set[T], must_differ: bool) -> bool:
    return smaller.issubset(larger) and not (must_differ and len(smaller) == len(larger))


def only_member(members: list[T]) -> list[T]:
    """Checks a set for `pop` or `next(iter(...))`. With several members, Python may take any."""
    if len(members) > 1:
        beyond_cpp("Python takes any one of the members of a set, and this one has several")
    return members


def pop_member(target: set[T], members: list[T]) -> T:
    if not only_member(members):
        raise KeyError("pop from an empty set")
    target.clear()
    return members[0]


def index_within(items: Sequence[T], wanted: T, start: int, stop: int = 2**63 - 1) -> int:
    """`items.index(wanted, start, stop)`."""
    first = max(start + len(items), 0) if start < 0 else start
    return first + items[start:stop].index(wanted)
