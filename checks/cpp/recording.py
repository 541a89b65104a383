"""Reading the shared memory in which the stand-in's `watch/recorder.cpp` records a process."""

import enum
import itertools
import mmap
import re
import struct
import tempfile
from array import array
from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import attrs

from gentask.checks.cpp.code_map import CodeMap
from gentask.checks.exploration import Relation, TracedComparison

# These follow `Shared` and `Record` in recorder.cpp. `_TEXTS` and `_TABLES` are offsets.
_HEADER = struct.Struct("=IIQ")
_RECORD = struct.Struct("=IIIIQqq")
_TEXTS = _HEADER.size + (1 << 14) * _RECORD.size
_TABLES = _TEXTS + (1 << 19)
_ADDRESSES = range(1 << 44, 1 << 48)  # of the heap and the stack
_MOST_PER_CALL = 256  # of the comparisons that one call of the library makes

# Mangled names: the methods of a set or map with plain keys, and the classes that compare only
# their own sizes and pointers.
_CONTAINER = re.compile(
    r"_ZNK?(St\d+(unordered_)?(?:multi)?(?:set|map)I(?!St4pair|St5tuple).*?E)"
    r"(?:(C[12]|aS|\d+(?:insert|emplace|try_emplace)\w*?)|(ix)|4find|5count|2at|8contains)[EI]"
)
_BOOKKEEPING = re.compile(r"_ZNK?(S[sa]|St\d+(vector|deque|list|basic_|function|shared_ptr))")

Members = dict[str, dict[object, None]]  # the keys that were put into each type of container


def copied(members: Members) -> Members:
    return {container: dict(keys) for container, keys in members.items()}


class _Event(enum.IntEnum):
    """The same as `Event` in recorder.h."""

    EDGE = 0
    INTS = enum.auto()
    TRUTH = enum.auto()
    FLOATS = enum.auto()
    HASHED_INT = enum.auto()
    HASHED_TEXT = enum.auto()
    TEXTS = enum.auto()
    TEXTS_IN_ANY_CASE = enum.auto()
    HAS_PART = enum.auto()
    STARTS_WITH = enum.auto()
    ENDS_WITH = enum.auto()


_HASHES = (_Event.HASHED_INT, _Event.HASHED_TEXT)


class _Record(NamedTuple):
    event: int
    hook: int
    library: int
    user: int
    callers: int
    left: Any
    right: Any


@attrs.define
class Observations:
    """What some code did. The ids of its branches are blocks, and edges between them."""

    branches: set[Hashable] = attrs.Factory(set)
    comparisons: list[TracedComparison] = attrs.Factory(list)
    members: Members = attrs.Factory(dict)


class Recording:
    """The memory that one process shares with us."""

    def __init__(self, code: CodeMap) -> None:
        self._code = code
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._file.seek(_TABLES)
        for table in code.tables():
            self._file.write(array("Q", [len(table), *table]).tobytes())
        self._file.flush()
        self.descriptor = self._file.fileno()
        self._memory = mmap.mmap(self.descriptor, _TABLES)

    def close(self) -> None:
        self._memory.close()
        self._file.close()

    @property
    def statics(self) -> int:
        """A checksum of the user's static variables, as the last callback left them."""
        return int(_HEADER.unpack_from(self._memory)[2])

    def take(self, into: Observations | None) -> None:
        """Move the records into `into`, or drop them. The process must be waiting, or dead."""
        count, _, statics = _HEADER.unpack_from(self._memory)
        _HEADER.pack_into(self._memory, 0, 0, 0, statics)
        if into is None:
            return
        data = self._memory[_HEADER.size : min(_HEADER.size + count * _RECORD.size, _TEXTS)]
        records = map(_Record._make, _RECORD.iter_unpack(data))
        # The records of one call of the library are next to each other.
        for _, group in itertools.groupby(
            records, lambda record: (record.user, record.library > 0)
        ):
            call = list(group)
            if call[0].event == _Event.EDGE:
                into.branches.update(self._branches(call))
            elif call[0].library:
                into.comparisons += self._through_library(call, into.members)
            else:
                into.comparisons += _comparisons(map(self._with_values, call))

    def _branches(self, records: Iterable[_Record]) -> Iterator[Hashable]:
        for *_, last, block in records:
            if block in self._code.blocks:
                yield block
            if (last, block) in self._code.branches:
                yield last, block

    def _through_library(self, call: list[_Record], members: Members) -> list[TracedComparison]:
        """The comparisons of one call into the standard library.

        A lookup in a set or map meets only a few of the keys, so it is compared here with all of
        them.
        """
        symbol = self._code.symbol_at(call[0].library)
        container, is_bookkeeping = _classify(symbol)
        call = [
            self._with_values(record)
            for record in call
            if record.event >= _Event.TEXTS or not (is_bookkeeping or record.event == _Event.TRUTH)
        ]
        if container and call:
            name, is_hashed, fills, may_fill = container.groups()
            first, keys = call[0], members.setdefault(name, {})
            if fills:
                keys.update((key, None) for record in call for key in _keys(record))
                return []
            # A tree puts the wanted key on the right of a comparison, and a hash table puts it on
            # the left.
            wanted = first.left if is_hashed else first.right
            met = (key for record in call for key in _keys(record) if key != wanted)
            known = dict.fromkeys(key for key in [*keys, *met] if type(key) is type(wanted))
            if may_fill:
                keys[wanted] = None
            return [
                TracedComparison(
                    (first.user, first.callers, key), Relation.EQUAL, wanted, key, wanted == key
                )
                for key in itertools.islice(known, _MOST_PER_CALL)
            ]
        distinct = {frozenset([record.left, record.right]): record for record in reversed(call)}
        return list(itertools.islice(_comparisons(reversed(distinct.values())), _MOST_PER_CALL))

    def _with_values(self, record: _Record) -> _Record:
        event, *place, left, right = record
        if event >= _Event.HASHED_TEXT:
            return _Record._make((event, *place, self._text(left), self._text(right)))
        if event == _Event.FLOATS:
            return _Record._make((event, *place, *array("d", array("q", [left, right]).tobytes())))
        return record

    def _text(self, place: int) -> str:
        start = _TEXTS + (place >> 32)
        return self._memory[start : start + (place & 0xFFFFFFFF)].decode(errors="replace")


@lru_cache(maxsize=4096)
def _classify(symbol: str) -> tuple[re.Match[str] | None, bool]:
    return _CONTAINER.match(symbol), bool(_BOOKKEEPING.match(symbol))


def _keys(record: _Record) -> tuple[object, ...]:
    return (record.left,) if record.event in _HASHES else (record.left, record.right)


def _comparisons(records: Iterable[_Record]) -> Iterator[TracedComparison]:
    for event, hook, _, user, callers, left, right in records:
        site = user, callers, hook, event
        match event:
            case _Event.INTS if left in _ADDRESSES and right in _ADDRESSES:
                pass
            case _Event.INTS | _Event.FLOATS | _Event.TEXTS:
                yield TracedComparison(site, Relation.EQUAL, left, right, left == right)
            case _Event.TRUTH:
                yield TracedComparison(site, Relation.TRUE, left, None, bool(left))
            case _Event.TEXTS_IN_ANY_CASE:
                yield TracedComparison(
                    site, Relation.EQUAL, left, right, left.lower() == right.lower()
                )
            case _Event.HAS_PART:
                yield TracedComparison(site, Relation.IN, right, left, right in left)
            case _Event.STARTS_WITH:
                yield TracedComparison(
                    site, Relation.STARTS_WITH, left, right, left.startswith(right)
                )
            case _Event.ENDS_WITH:
                yield TracedComparison(site, Relation.ENDS_WITH, left, right, left.endswith(right))
