"""Verifying that C++, generated or hand-written, does what the Python callbacks do."""

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import attrs

from gentask import ge
from gentask.checks.cpp.builder import Progress, build, no_progress
from gentask.checks.cpp.code_map import BranchShare
from gentask.checks.cpp.comparison import Comparison, compare
from gentask.checks.cpp.program import Program
from gentask.checks.cpp.services import LogLevel
from gentask.checks.cpp.units import Options
from gentask.checks.exploration import Unreached, explore
from gentask.checks.rules import UNREACHED_CODE
from gentask.codegen import translate_all
from gentask.ge.cases import Selection
from gentask.ge.releases import targeting

_Sources = tuple[dict[str, str], Sequence[Path], Options]  # what `build` takes


class Verification(list[Comparison]):
    """The comparison of each case. The attributes say, by operator type, what was not compared."""

    def __init__(self, comparisons: Iterable[Comparison] = ()) -> None:
        super().__init__(comparisons)
        self.unreached: dict[str, Sequence[Unreached]] = {}  # in the Python; `check` fails on it
        self.cpp_branches: dict[str, BranchShare] = {}  # of hand-written C++
        self.errors: dict[str, str] = {}

    @property
    def passes(self) -> bool:
        return not self.errors and all(comparison.agrees for comparison in self)


def installed_toolkit() -> Path | None:
    """The CANN toolkit that $ASCEND_HOME_PATH names, if it has the headers of GenTask."""
    home = os.environ.get("ASCEND_HOME_PATH")
    return (
        Path(home) if home and Path(home, "include/graph/kernel_launch_info.h").exists() else None
    )


def with_callbacks(selection: Selection) -> tuple[Sequence[ge.Case] | Sequence[ge.Operator], int]:
    """What to give `verify`, and how many operators are left out for having no callbacks.

    If no operator has a callback, none is left out, so that `verify` reports the error.
    """
    if selection.cases_are_given:
        cases = [case for case in selection.cases if case.op.has_callbacks] or selection.cases
        types = {case.op.type for case in selection.cases} - {case.op.type for case in cases}
        return cases, len(types)
    operators = [op for op in selection.operators if op.has_callbacks] or selection.operators
    return operators, len(selection.operators) - len(operators)


def verify(
    cases: Sequence[ge.Case] | Sequence[ge.Operator],
    *,
    cann: str | None = None,
    cpp: Sequence[Path] = (),
    options: Options | None = None,
    log_level: LogLevel = LogLevel.WARNING,
    progress: Progress = no_progress,
) -> Verification:
    """Compare each case's Python callbacks with their translation, or with the files in `cpp`.

    An operator in place of a case stands for its node variants. With `cpp`, those of the C++ side
    count too, as it may read an attribute or a variable that its port forgot.
    It is an error if no variant of an operator gives tasks to compare.
    `cann` is a release of `gentask.codegen.RELEASES`; by default, the newest.
    """
    options = options or Options()
    chosen = [case for case in cases if isinstance(case, ge.Case)]
    to_vary = [op for op in cases if isinstance(op, ge.Operator)]
    operators = _one_of_each_type([*to_vary, *(case.op for case in chosen)])
    if cpp:
        sources: _Sources = {}, cpp, options
    else:
        sources = _translated(operators, cann, options)

    in_python: list[ge.Result] = []
    unreached: dict[str, Sequence[Unreached]] = {}

    def run_python() -> None:
        for op in to_vary:
            exploration = explore(op)
            chosen.extend(variant.case for variant in exploration.variants)
            unreached[op.type] = () if UNREACHED_CODE in op.silenced else exploration.unreached
        in_python.extend(case.run() for case in chosen)

    with targeting(cann), build(*sources, progress, meanwhile=run_python) as program:
        program.log_level = log_level
        if cpp:
            chosen += _more_variants(program, to_vary, chosen)
        pairs = progress(itertools.zip_longest(chosen, in_python), "Comparing", len(chosen))
        verification = Verification(compare(program, case, python) for case, python in pairs)
        verification.cpp_branches = program.branch_shares(chosen)
    verification.unreached = unreached
    verification.errors = dict(_without_tasks(to_vary, verification))
    return verification


def _without_tasks(
    operators: Iterable[ge.Operator], comparisons: Sequence[Comparison]
) -> Iterator[tuple[str, str]]:
    """An error for each operator on which both sides always fail, since that compares no task."""
    for op in operators:
        own = [comparison for comparison in comparisons if comparison.case.op.type == op.type]
        if all(one.agrees and (one.python.failure or one.case.node.tiling_sink) for one in own):
            why = f"both sides fail on every variant, the first with {own[0].python.failure}"
            yield op.type, f"no task of {op.type} was compared: {why}"


def _one_of_each_type(operators: Iterable[ge.Operator]) -> list[ge.Operator]:
    found: dict[str, ge.Operator] = {}
    for op in operators:
        if not op.has_callbacks:
            raise ge.InputError(
                f"{op.type} has no Python callback to compare with C++",
                op.location,
                hint="To run C++ on its own, use `gentask run --cpp` or `gentask check --cpp`.",
            )
        if _callbacks(found.setdefault(op.type, op)) != _callbacks(op):
            raise ge.InputError(f"two operators are called {op.type}", op.location)
    return list(found.values())


def _more_variants(
    program: Program, operators: Iterable[ge.Operator], cases: Sequence[ge.Case]
) -> Iterator[ge.Case]:
    """The variants that the search finds in the C++, and that are not among `cases`."""
    known = {case.name for case in cases}  # a variant's id stands for its content
    for op in operators:
        found = (variant.case for variant in explore(program.attach(op), program.watch).variants)
        yield from (attrs.evolve(case, op=op) for case in found if case.name not in known)


def _callbacks(op: ge.Operator) -> tuple[object, object]:
    return op.calc_op_param_callback, op.generate_task_callback


def _translated(operators: Sequence[ge.Operator], cann: str | None, options: Options) -> _Sources:
    texts: dict[str, str] = {}
    files: list[Path] = []
    includes = list(options.includes)
    translations = translate_all(operators, cann=cann)
    for op, translation in zip(operators, translations, strict=True):
        if translation.source_name in texts:
            reason = f"{op.type} and another operator would share {translation.source_name}"
            raise ge.InputError(reason, op.location)
        texts |= translation.files
        files += translation.extern_sources
        includes += translation.include_dirs
    options = attrs.evolve(options, includes=list(dict.fromkeys(includes)))
    return texts, files, options
