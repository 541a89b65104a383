"""The exceptions, GE's statuses, and places in the user's files."""

import linecache
import os
import unicodedata
from pathlib import Path

import attrs

SUCCESS = 0
PARAM_INVALID = 0x50100001
GRAPH_FAILED = 0xFFFFFFFF


@attrs.frozen
class Location:
    """A place in a file. Lines count from 1 and columns from 0. Line 0 means the whole file."""

    file: str
    line: int = 0
    column: int | None = None
    width: int = 1

    @property
    def shown_file(self) -> str:
        """The file's path, relative to the current folder if it is inside that folder."""
        return self.file.removeprefix(os.getcwd() + os.sep)  # noqa: PTH109

    def __str__(self) -> str:
        return f"{self.shown_file}:{self.line}" if self.line else self.shown_file

    def excerpt(self) -> str:
        """The line of the file with carets under the place; empty if there is no column."""
        if self.column is None or Path(self.file).is_fifo():  # a pipe cannot be read again
            return ""
        if not (text := linecache.getline(self.file, self.line).rstrip()):
            return ""
        indent = len(text) - len(text.lstrip())
        return point_at(text[indent:], self.column - indent, self.width)


def point_at(text: str, column: int, width: int) -> str:
    """Two indented lines: `text`, shortened if it is long, and carets under the given columns."""
    start = max(0, column - 80)
    before, marked, after = text[start:column], text[column:][:width][:80], text[column + width :]
    shown = "".join(c if c.isprintable() else " " for c in before + marked + after[:80])
    return f"    {shown}\n    {' ' * _columns(before)}{'^' * max(1, _columns(marked))}"


def _columns(text: str) -> int:
    """The width of `text` in a terminal, where a Chinese character takes two columns."""
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


class Error(Exception):
    """The root of every exception that gentask raises on purpose."""

    def __reduce__(self) -> tuple[object, ...]:
        # By default, pickle calls `cls(*self.args)`, which few of the subclasses accept.
        return Exception.__new__, (type(self), *self.args), vars(self)


class InputError(Error):
    """A file, definition or option is wrong, or code cannot be translated."""

    def __init__(self, message: str, location: Location | None = None, *, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.location = location
        self.hint = hint

    def __str__(self) -> str:
        if self.location is None:
            parts = [self.message, self.hint]
        else:
            parts = [f"{self.location}: {self.message}", self.location.excerpt(), self.hint]
        return "\n".join(filter(None, parts))

    def at(self, location: Location | None) -> "InputError":
        """Give this error a `location`, unless it has one already, and return it."""
        self.location = self.location or location
        return self


class GenTaskError(Error):
    """A callback or a GE call fails. `status` is the number that GE sees."""

    def __init__(self, message: str = "", status: int = GRAPH_FAILED) -> None:
        super().__init__(message)
        self.status = status if 0 < status <= GRAPH_FAILED else GRAPH_FAILED
