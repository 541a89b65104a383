"""Telling the user's code from a library's, and finding the user's line in a call stack."""

import sys
import sysconfig
import traceback
from collections.abc import Iterator
from functools import cache
from types import FrameType

from gentask.ge.errors import Location

RUNNER_MODULE = "gentask.ge.compiler.runner"  # the module that calls the callbacks
_OUR_PACKAGES = ("gentask", "attr", "bitstruct", "google", "msgspec")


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
