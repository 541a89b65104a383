"""Layouts whose parts remember where they came from, so that a failed `==` can show the words."""

from collections.abc import Sequence
from itertools import zip_longest

import attrs
from tabulate import tabulate

from gentask.ge.layout import Layout, Word

_NO_WORD = "(nothing)"


class _Index(int):
    layout: Layout

    def gentask_difference(self, expected: object) -> list[str] | None:
        """pytest's lines for a failed `==`."""
        if not isinstance(expected, int):
            return None
        words, label = self.layout.contents, self.layout.words[self].label
        rows = [
            (index, words[index] if index in range(len(words)) else _NO_WORD, wanted)
            for index, wanted in sorted([(int(self), ""), (int(expected), label)])
        ]
        return [f"{label} is word {int(self)}, not word {expected}", *_table(rows)]


class _Contents(list[str | int]):
    def gentask_difference(self, expected: object) -> list[str] | None:
        if not isinstance(expected, list | tuple):
            return None
        return ["the words are as expected", *_side_by_side(self, expected)]


class TestedLayout(Layout):
    """The layout that tests get. Its parts can explain a failed `==`."""

    __test__ = False

    @classmethod
    def of(cls, layout: Layout) -> "TestedLayout":
        return cls(**attrs.asdict(layout, recurse=False))

    @property
    def contents(self) -> list[str | int]:
        return _Contents(super().contents)

    def word(self, name: str) -> Word:
        word = super().word(name)
        index = _Index(word.index)
        index.layout = self
        return attrs.evolve(word, place=word.place._replace(number=index))

    def __repr__(self) -> str:
        return f"<layout of {self.kind} {self.text}>"


def _side_by_side(actual: Sequence[object], expected: Sequence[object]) -> list[str]:
    """From just before the first difference, since pytest shows only the first few lines."""
    pairs = list(zip_longest(actual, expected, fillvalue=_NO_WORD))
    rows = [(index, *pair, "differs" * (pair[0] != pair[1])) for index, pair in enumerate(pairs)]
    first = next((row[0] for row in rows if row[-1]), 0)
    return _table(rows[max(first - 1, 0) :])


def _table(rows: Sequence[Sequence[object]]) -> list[str]:
    headers = ("word", "loaded", "expected", "")[: len(rows[0])] if rows else ()
    return tabulate(rows, headers, "plain", disable_numparse=True).splitlines()
