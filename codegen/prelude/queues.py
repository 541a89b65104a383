"""`collections.deque`."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from gentask.codegen.prelude.native import beyond_cpp
from gentask.codegen.prelude.numbers import as_count
from gentask.codegen.prelude.table import stands_for


@stands_for(deque)
class Deque:
    """A deque. Its items are in a dict under consecutive numbers, so both ends are fast."""

    def __init__(self, iterable: Iterable[Any] = (), maxlen: int | None = None) -> None:
        if maxlen is not None and as_count(maxlen) < 0:
            raise ValueError("maxlen must not be negative")
        self._items: dict[int, Any] = {}
        self._first = 0
        self._changes = 0
        self._iterators_made = 0
        self.maxlen = maxlen
        for item in iterable:
            self.append(item)

    def append(self, item: Any, /) -> None:
        self._items[self._first + len(self._items)] = item
        self._changes += 1
        if len(self._items) - 1 == self.maxlen:
            self.popleft()

    def appendleft(self, item: Any, /) -> None:
        self._first -= 1
        self._items[self._first] = item
        self._changes += 1
        if len(self._items) - 1 == self.maxlen:
            self.pop()

    def pop(self) -> Any:
        self._changes += 1 if self._items else 0
        return self._items.pop(self._place(-1))

    def popleft(self) -> Any:
        item = self._items.pop(self._place(0))
        self._first += 1
        self._changes += 1
        return item

    # With the hint `Iterable`, the caller would make the iterator, and `_new_items` must do that.

    def extend(self, iterable: Any, /) -> None:
        for item in self._new_items(iterable):
            self.append(item)

    def extendleft(self, iterable: Any, /) -> None:
        for item in self._new_items(iterable):
            self.appendleft(item)

    def rotate(self, n: int = 1, /) -> None:
        as_count(n)
        for _ in range(n % len(self._items) if self._items else 0):
            self.appendleft(self.pop())
        self._changes += 1

    def clear(self) -> None:
        self._changes += len(self._items)
        self._items.clear()

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: int, /) -> Any:
        return self._items[self._place(index)]

    def __setitem__(self, index: int, item: Any, /) -> None:
        self._items[self._place(index)] = item

    def __iter__(self) -> Iterator[Any]:
        self._iterators_made += 1
        return self._each(self._changes)

    def _new_items(self, iterable: Any) -> Iterator[Any]:
        """As in Python, the items are read one at a time, unless they come from this deque."""
        made_before = self._iterators_made
        items = iter(iterable)
        # This is `iterable is self`, which does not translate if the two have different types.
        is_self = self._iterators_made != made_before
        return iter(list(items)) if is_self else items

    def _each(self, changes: int) -> Iterator[Any]:
        index = 0
        while self._changes == changes:
            if index == len(self._items):
                return
            yield self[index]
            index += 1
        beyond_cpp("a deque changed during a loop over it")

    def _place(self, index: int) -> int:
        if not -len(self._items) <= index < len(self._items):
            raise IndexError("the index is outside the deque")
        return self._first + index % len(self._items)
