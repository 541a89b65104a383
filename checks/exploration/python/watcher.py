"""Running a case with rewritten code in place of the user's functions."""

import dis
import functools
import gc
import inspect
import math
import sys
from collections.abc import Callable
from types import CodeType, FrameType, FunctionType
from typing import Any

import attrs

from gentask import ge
from gentask.checks.exploration.python import flow
from gentask.checks.exploration.python.recorder import RECORDER
from gentask.checks.exploration.python.rewritten_files import RewrittenFile, rewritten_file
from gentask.checks.exploration.traces import CONSTANT, Trace
from gentask.ge.cases import is_installed
from gentask.ge.errors import Location
from gentask.ge.user_code import is_library

_JUMPS = frozenset(dis.hasjrel + dis.hasjabs)

# Code with its globals. The copies of one module share their code, but not their functions.
_CodeInModule = tuple[CodeType, dict[str, Any]]


class PythonWatcher:
    """A `Watcher` for Python. At the end of its `with` block, each function gets its code back.

    A run that does something new is repeated under a trace function, which sees every function that
    is called. The files of those functions are then rewritten, and the run is repeated again.
    """

    def __init__(self) -> None:
        self.unwatched: dict[Location, None] = {}  # functions that branch, but have no source
        self._rewritten: dict[int, CodeType] = {}  # by id
        self._seen: dict[tuple[int, int], _CodeInModule] = {}  # by the ids of both parts
        self._found: list[_CodeInModule] = []
        self._packages: set[str] = set()  # the installed packages that were given a context or task
        self._originals: dict[FunctionType, CodeType] = {}
        self._caches: set[Any] = set()
        self._events: set[object] = set()
        self._blame = CONSTANT

    def __enter__(self) -> "PythonWatcher":
        return self

    def __exit__(self, *_: object) -> None:
        for function, code in self._originals.items():
            function.__code__ = code

    def __call__(self, case: ge.Case) -> Trace:
        is_traced = not self._events
        while True:
            trace, events = self._run(case, is_traced)
            is_new = not events <= self._events
            self._events |= events
            must_repeat = self._rewrite_found() if is_traced else is_new
            if not must_repeat:
                return trace
            is_traced = True

    def _run(self, case: ge.Case, is_traced: bool) -> tuple[Trace, set[object]]:
        """The trace, and the events that may have led into a function that is not watched yet."""
        op = case.op
        callbacks = op.calc_op_param_callback, op.generate_task_callback
        watched = op.with_callbacks(
            *(each and self._watching(each, is_traced) for each in callbacks)
        )
        for cached in self._caches:  # otherwise a helper would show its branches only once
            cached.cache_clear()
        RECORDER.reset(flow.MOST_STEPS)
        try:
            result = attrs.evolve(ge.run(watched, case.node, case.env), op=op)
            comparisons, callees = RECORDER.comparisons, RECORDER.unwatched_callees
            trace = Trace(
                result,
                reads=list(RECORDER.reads),
                branches=frozenset((each.site, each.holds) for each in comparisons),
                comparisons=comparisons,
                hints=list(RECORDER.hints),
                steps=flow.MOST_STEPS - int(RECORDER.steps_left),
                blame=self._blame,
                was_raised=bool(result.failure and result.failure.exception is RECORDER.raised),
            )
        finally:
            RECORDER.reset(math.inf)
        self._caches.update(callee for callee in callees if hasattr(callee, "cache_clear"))
        picks = (
            each for each in comparisons if each.holds and each.sources and not each.sources[1]
        )
        events = {
            result.status is None,
            *trace.branches,
            *((each.site, each.right) for each in picks),
        }
        return trace, events | {id(getattr(callee, "__code__", None)) for callee in callees}

    def _watching(self, callback: Callable[..., Any], is_traced: bool) -> Callable[..., Any]:
        @functools.wraps(callback)
        def watch(context: ge.Context, *tasks: list[ge.KernelLaunchInfo]) -> Any:
            RECORDER.begin_callback(*tasks or [[]])
            context.reads.listener = RECORDER.note_read
            previous = sys.gettrace()  # a debugger's, or that of coverage
            sys.settrace(self._on_call if is_traced else previous)
            try:
                return callback(context, *tasks)
            finally:
                sys.settrace(previous)
                context.reads.listener = None
                self._blame = RECORDER.blame()

        return watch

    def _on_call(self, frame: FrameType, event: str, argument: object) -> None:
        code, names = frame.f_code, frame.f_globals
        if id(code) not in self._rewritten and (id(code), id(names)) not in self._seen:
            self._seen[id(code), id(names)] = code, names
            if self._is_users(frame):
                self._found.append((code, names))

    def _is_users(self, frame: FrameType) -> bool:
        code, package = frame.f_code, str(frame.f_globals.get("__name__")).partition(".")[0]
        # A dataclass or a named tuple has methods that Python generates, which have no file.
        is_generated = code.co_filename.startswith("<") and (
            code.co_name.startswith("__") or package.startswith("namedtuple_")
        )
        if is_generated or is_library(frame) or code.co_name == "<module>":
            return False
        given = frame.f_locals.values() if is_installed(code.co_filename) else ()
        if any(isinstance(value, ge.Context | ge.KernelLaunchInfo) for value in given):
            self._packages.add(package)
        return package in self._packages or not is_installed(code.co_filename)

    def _rewrite_found(self) -> bool:
        """Rewrite the files of the functions that ran unwatched. Returns whether any changed."""
        if not self._found:
            return False
        files: dict[str, RewrittenFile] = {}
        for code, names in self._found:
            if code.co_filename not in files:
                files[code.co_filename] = rewritten_file(code.co_filename, names)
            if not files[code.co_filename].of(code) and _has_branches(code):
                self.unwatched[Location(code.co_filename, code.co_firstlineno)] = None
        modules = {id(names): names for _, names in self._found}
        self._found.clear()
        self._rewritten |= {id(code): code for file in files.values() for code in file.rewritten}
        count = len(self._originals)
        # Closures are not among a module's names, but every function refers to its globals.
        for function in filter(inspect.isfunction, gc.get_referrers(*modules.values())):
            code = function.__code__
            file = files.get(code.co_filename)
            if file and id(code) not in self._rewritten and (watched := file.of(code)):
                self._originals[function], function.__code__ = code, watched
        return len(self._originals) > count


def _has_branches(code: CodeType) -> bool:
    return any(instruction.opcode in _JUMPS for instruction in dis.get_instructions(code))
