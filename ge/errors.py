"""The exceptions, GE's statuses, and places in the user's files."""

import difflib
import linecache
import os
import sys
import sysconfig
import traceback
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import FrameType

import attrs

SUCCESS = 0
PARAM_INVALID = 0x50100001
GRAPH_FAILED = 0xFFFFFFFF

RUNNER_MODULE = "gentask.ge.compiler.runner"  # the module that calls the callbacks
_OUR_PACKAGES = ("gentask", "attr", "bitstruct", "google", "msgspec")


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


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that is most like this one, if any is like it."""
    names = {candidate.lower(): candidate for candidate in known}
    close = difflib.get_close_matches(name.lower(), names, n=1)
    return names[close[0]] if close else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name.

    It suggests the nearest known name. If none is near, it lists them all.
    """
    names = list(dict.fromkeys(known))
    if close := nearest(name, names):
        return f"did you mean {close!r}?"
    return f"expected one of: {', '.join(names)}" if names else "there are none"


def listing(items: Iterable[object], most: int = 8) -> str:
    """The items with commas between them, cut short if they are many."""
    texts = [str(item) for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if texts[most:] else "")


def calling_line() -> Location | None:
    """The innermost line of the user's code that is running now.

    It is None inside a callback that is part of gentask, such as a recipe.
    """
    return next(calling_lines(), None)


def calling_lines() -> Iterator[Location]:
    """Each line of the user's code that is running now, from the innermost to the callback."""
    for frame, line in traceback.walk_stack(sys._getframe(1)):
        if frame.f_globals.get("__name__") == RUNNER_MODULE:
            break
        if not is_library(frame):
            yield Location(frame.f_code.co_filename, line)


def raising_line(error: BaseException) -> Location | None:
    """The innermost line of the user's code in the traceback of `error`."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if not is_library(frame) and not frame.f_code.co_filename.startswith("<"):
            return Location(frame.f_code.co_filename, line)
    return None


def is_ours(definition: object) -> bool:
    """Whether gentask, not the user, defines this function or class."""
    return str(getattr(definition, "__module__", "")).startswith("gentask.")


@cache
def standard_folder() -> str:
    """Where Python's standard library is."""
    return sysconfig.get_path("stdlib")


def is_library(frame: FrameType) -> bool:
    """Whether the frame runs code of Python's, of gentask's, or of a package that gentask uses."""
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    if package in sys.stdlib_module_names:  # a user's file may have such a name too
        return frame.f_code.co_filename.startswith((standard_folder(), "<"))
    return package in _OUR_PACKAGES
