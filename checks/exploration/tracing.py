"""Running a case while watching which instructions of the callbacks run."""

import itertools
import sys
from collections import Counter
from collections.abc import Callable
from functools import cache
from types import CodeType, FrameType
from typing import Any

import attrs

from gentask import ge
from gentask.checks.exploration.comparisons import Constant, Site, sites_in
from gentask.checks.exploration.nodes import Key
from gentask.ge.api import Aspect
from gentask.ge.cases import is_installed
from gentask.ge.compiler import EndlessError
from gentask.ge.errors import Location

MOST_INSTRUCTIONS = 2_000_000  # in one run; real callbacks take a few thousand

_Tracer = Callable[[FrameType, str, Any], Any]
_MOST_VISITS = 64  # of a test in a loop, after which its values are no longer noted
_LIBRARIES = {"gentask", "attr", "bitstruct", "google", "msgspec"}
_RECIPES = "gentask.ge.recipes"


class _Stop(BaseException):
    """Gets past a callback's `except Exception`. Its argument is where the callback was."""


@attrs.define
class Trace:
    """One run: its result, where it went, and what it may have compared each setting with."""

    result: ge.Result
    offsets: dict[CodeType, set[int]]
    compared: dict[tuple[Site, Key], set[Constant]]

    @property
    def path(self) -> object:
        """Equal for two runs that ran the same instructions."""
        return frozenset((id(code), frozenset(ran)) for code, ran in self.offsets.items())

    def users_offsets(self) -> list[tuple[CodeType, set[int]]]:
        """The offsets, less those in the recipes and in installed packages."""
        recipes = getattr(sys.modules.get(_RECIPES), "__file__", None)
        return [
            (code, ran)
            for code, ran in self.offsets.items()
            if code.co_filename != recipes and not is_installed(code.co_filename)
        ]


def settings_read(context: ge.Context) -> list[Key]:
    """The attributes and environment variables that the callbacks have asked for so far."""
    attributes = [("attrs", name) for name in sorted(context.reads.names(Aspect.ATTR))]
    return attributes + [("env", name) for name in sorted(context.reads.names(Aspect.ENV))]


def trace(case: ge.Case) -> Trace:
    watcher = _Watcher()
    sys._getframe().f_trace_opcodes = True  # Python 3.12 reports none unless a frame asked first
    previous = sys.gettrace()  # a debugger's, or that of coverage
    sys.settrace(watcher.on_call)
    try:
        result = case.run()
    except _Stop as stop:
        error = EndlessError(
            f"is still running after {MOST_INSTRUCTIONS} instructions", stop.args[0]
        )
        error.hint = f"case: {case.to_line({})}"
        raise error from None
    finally:
        sys.settrace(previous)
    return Trace(result, watcher.offsets, watcher.compared)


@cache
def _is_library(module: str, file: str) -> bool:
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names and file.startswith((sys.base_prefix, "<")):
        return True
    is_made_up = file.startswith("<attrs") or package.startswith("namedtuple_")
    return is_made_up or (package in _LIBRARIES and module != _RECIPES)


def _leads_to_users_code(caller: FrameType) -> bool:
    """An installed package counts when a callback is in it or calls it, not when we do."""
    return caller.f_trace is not None or caller.f_globals.get("__name__") == ge.run.__module__


class _Watcher:
    def __init__(self) -> None:
        self.offsets: dict[CodeType, set[int]] = {}
        self.compared: dict[tuple[Site, Key], set[Constant]] = {}
        self._context: ge.Context | None = None
        self._visits: Counter[Site] = Counter()
        self._counter = itertools.count()

    def on_call(self, frame: FrameType, event: str, argument: object) -> _Tracer | None:
        file, caller = frame.f_code.co_filename, frame.f_back
        if _is_library(frame.f_globals.get("__name__") or "", file):
            return None
        if is_installed(file) and not (caller and _leads_to_users_code(caller)):
            return None
        if self._context is None:
            contexts = (v for v in frame.f_locals.values() if isinstance(v, ge.Context))
            self._context = next(contexts, None)
        frame.f_trace = tracer = self._tracer_for(frame.f_code)
        frame.f_trace_lines, frame.f_trace_opcodes = False, True
        return tracer

    def _tracer_for(self, code: CodeType) -> _Tracer:
        ran = self.offsets.setdefault(code, set())
        context, counter = self._context, self._counter
        sites: Any = None

        def on_instruction(frame: FrameType, event: str, argument: object) -> _Tracer:
            nonlocal sites
            ran.add(frame.f_lasti)
            if next(counter) > MOST_INSTRUCTIONS:
                raise _Stop(Location(code.co_filename, frame.f_lineno or code.co_firstlineno))
            if context and (context.reads.seen):
                if sites is None:
                    sites = sites_in(code)
                if frame.f_lasti in sites:
                    self._note(sites[frame.f_lasti], frame, context)
            return on_instruction

        return on_instruction

    def _note(self, site: Site, frame: FrameType, context: ge.Context) -> None:
        """Any setting that was read before this test may be what it tests."""
        self._visits[site] += 1
        if self._visits[site] > _MOST_VISITS:
            return
        values = site.values(frame)
        for key in settings_read(context):
            self.compared.setdefault((site, key), set()).update(values)
