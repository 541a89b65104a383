"""Regular expressions: a backtracking matcher, for the steps of `lowering/pattern_steps.py`."""

import enum
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from gentask.codegen.prelude import native, numbers, texts
from gentask.codegen.prelude.table import stands_for


class Action(enum.Enum):
    ONE_OF = enum.auto()
    NONE_OF = enum.auto()
    TRY_NEXT = enum.auto()  # try the next step, and jump if that fails
    TRY_JUMP = enum.auto()  # try the jump, and take the next step if that fails
    JUMP = enum.auto()
    MARK = enum.auto()  # record the start or the end of a group
    AT_START = enum.auto()
    AT_END = enum.auto()
    AT_LAST_LINE_END = enum.auto()
    AT_WORD_EDGE = enum.auto()


# An action, its characters, and its mark or the length of its jump.
Step = tuple[Action, str, int]


@stands_for(re.Match)
@dataclass(frozen=True, eq=False)
class Match:
    """Stands for `re.Match`."""

    string: str
    _marks: tuple[int, ...]  # the start and the end of each group
    _names: tuple[str, ...]  # of each group; empty text if it has none

    def span(self, group: Any = 0, /) -> tuple[int, int]:
        if isinstance(group, str):
            number = self._names.index(group) if group and group in self._names else -1
        else:
            number = group
        if not 0 <= number < len(self._names):
            raise IndexError("there is no such group")
        return self._marks[2 * number], self._marks[2 * number + 1]

    def start(self, group: Any = 0, /) -> int:
        return self.span(group)[0]

    def end(self, group: Any = 0, /) -> int:
        return self.span(group)[1]

    def group(self, group: Any = 0, /) -> str | None:
        start, end = self.span(group)
        return self.string[start:end] if end >= 0 else None

    def __getitem__(self, group: Any) -> str | None:
        return self.group(group)

    def groups(self) -> tuple[str | None, ...]:
        return tuple([self.group(number) for number in range(1, len(self._names))])


@stands_for(re.Pattern)
@dataclass(frozen=True, eq=False)
class Pattern:
    """Stands for `re.Pattern`."""

    pattern: str
    _steps: tuple[Step, ...]
    _names: tuple[str, ...]
    _needs_ascii: bool  # outside ASCII, its result would depend on Unicode's tables

    def match(self, string: str) -> Match | None:
        return self._first(string, 0, 0, 0)

    def fullmatch(self, string: str) -> Match | None:
        return self._first(string, 0, 0, len(string))

    def search(self, string: str) -> Match | None:
        return self._first(string, 0, len(string), 0)

    def finditer(self, string: str) -> Iterator[Match]:
        found = self.search(string)
        while found is not None:
            yield found
            start, end = found.span()
            found = self._first(string, end, len(string), end + (start == end))

    def findall(self, string: str) -> list[Any]:
        return [found.group(len(self._names) - 1) or "" for found in self.finditer(string)]

    def sub(self, repl: str | Callable[[Match], str], string: str, count: int = 0) -> str:
        if isinstance(repl, str) and "\\" in repl:
            native.beyond_cpp("a replacement has a backslash; pass a function in its place")
        numbers.as_count(count)
        result, end, done = "", 0, 0
        for found in self.finditer(string):
            if count and done >= count:
                break
            new = repl if isinstance(repl, str) else repl(found) or ""
            result, end, done = result + string[end : found.start()] + new, found.end(), done + 1
        return result + string[end:]

    def split(self, string: str, maxsplit: int = 0) -> list[Any]:
        numbers.as_count(maxsplit)
        parts, end, done = [], 0, 0
        for found in self.finditer(string):
            if maxsplit and done >= maxsplit:
                break
            parts.append(string[end : found.start()])
            for group in found.groups():
                if group is None:
                    native.beyond_cpp("a group of a separator has not matched")
                parts.append(group or "")
            end, done = found.end(), done + 1
        return [*parts, string[end:]]

    def _first(self, text: str, first_start: int, last_start: int, least_end: int) -> Match | None:
        """The first match that starts within the given range, and ends at `least_end` or later."""
        if self._needs_ascii:
            texts.check_ascii(text)
        for start in range(first_start, last_start + 1):
            choices = [(0, start, [start] + [-1] * (2 * len(self._names) - 1))]
            while choices:
                marks = follow(self._steps, text, choices)
                if marks[1] >= least_end:
                    return Match(text, tuple(marks), self._names)
        return None


@stands_for(re.Pattern)
@dataclass(frozen=True, eq=False)
class PatternOfGroups(Pattern):
    """A pattern with two groups or more, for which `findall` gives tuples."""

    def findall(self, string: str) -> list[Any]:
        return [tuple([part or "" for part in found.groups()]) for found in self.finditer(string)]


def follow(
    steps: tuple[Step, ...], text: str, choices: list[tuple[int, int, list[int]]]
) -> list[int]:
    """Runs the steps from the last choice, and returns the marks. Mark 1 is -1 if that fails."""
    index, position, marks = choices.pop()
    while index < len(steps):
        action, characters, number = steps[index]
        index += 1
        if action is Action.TRY_NEXT:
            choices.append((index + number, position, marks.copy()))
        elif action is Action.TRY_JUMP:
            choices.append((index, position, marks.copy()))
            index += number
        elif action is Action.JUMP:
            index += number
        elif action is Action.MARK:
            marks[number] = position
        elif not holds(action, characters, text, position):
            return marks
        elif action in (Action.ONE_OF, Action.NONE_OF):
            position += 1
    marks[1] = position
    return marks


def holds(action: Action, characters: str, text: str, position: int) -> bool:
    is_at_end = position == len(text)
    match action:
        case Action.AT_START:
            return position == 0
        case Action.AT_END:
            return is_at_end
        case Action.AT_LAST_LINE_END:
            return is_at_end or (position == len(text) - 1 and text[position] == "\n")
        case Action.AT_WORD_EDGE:
            is_after_word = position > 0 and text[position - 1] in characters
            return is_after_word != (not is_at_end and text[position] in characters)
    return not is_at_end and (text[position] in characters) == (action is Action.ONE_OF)
