"""Holding C++, generated or hand-written, to what the Python callbacks do."""

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import attrs

from gentask import ge
from gentask.checks.cpp.builder import Progress, build, no_progress
from gentask.checks.cpp.comparison import Comparison, compare
from gentask.checks.cpp.program import Program
from gentask.checks.cpp.services import LogLevel
from gentask.checks.cpp.units import Options
from gentask.checks.exploration import variants
from gentask.codegen import translate_all
from gentask.ge.cases import Selection
from gentask.ge.releases import targeting

_Sources = tuple[dict[str, str], Sequence[Path], Options]  # what `build` takes


def installed_toolkit() -> Path | None:
    """The CANN toolkit that $ASCEND_HOME_PATH names, if it has the headers of GenTask."""
    home = os.environ.get("ASCEND_HOME_PATH")
    return (
        Path(home) if home and Path(home, "include/graph/kernel_launch_info.h").exists() else None
    )


def with_callbacks(selection: Selection) -> tuple[Sequence[ge.Case] | Sequence[ge.Operator], int]:
    """What to give `verify`, and how many operators are left out for having no callbacks.

    If that would be all, none is left out, so that `verify` refuses them.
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
) -> list[Comparison]:
    """Compare each case's Python callbacks with their translation, or with the files in `cpp`.

    An operator in place of a case stands for its node variants. With `cpp`, those of the C++ side
    count too, as it may read an attribute or a variable that its port forgot.
    `cann` is a release of `gentask.codegen.RELEASES`; by default, the newest.
    """
    options = options or Options()
    chosen = [case for case in cases if isinstance(case, ge.Case)]
    to_vary = [op for op in cases if isinstance(op, ge.Operator)]
    operators = _one_of_each_type([*to_vary, *(case.op for case in chosen)])
    if cpp:
        sources: _Sources = {}, cpp, _for_release(options, cann)
    else:
        sources = _translated(operators, cann, options)

    in_python: list[ge.Result] = []

    def run_python() -> None:
        chosen.extend(case for op in to_vary for case in variants(op))
        in_python.extend(case.run() for case in chosen)

    with targeting(cann), build(*sources, progress, meanwhile=run_python) as program:
        program.log_level = log_level
        if cpp:
            chosen += _more_variants(program, to_vary, chosen)
        pairs = progress(itertools.zip_longest(chosen, in_python), "Comparing", len(chosen))
        return [compare(program, case, python) for case, python in pairs]


def _one_of_each_type(operators: Iterable[ge.Operator]) -> list[ge.Operator]:
    found: dict[str, ge.Operator] = {}
    for op in operators:
        if not any(_callbacks(op)):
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
    known = {case.to_line({}) for case in cases}
    for op in operators:
        found = variants(program.attach(op))
        yield from (attrs.evolve(case, op=op) for case in found if case.to_line({}) not in known)


def _callbacks(op: ge.Operator) -> tuple[object, object]:
    return op.calc_op_param_callback, op.generate_task_callback


def _for_release(options: Options, cann: str | None) -> Options:
    """Hide from hand-written code what that release's headers lack."""
    if cann is None:
        return options
    major = f"GENTASK_CANN_MAJOR={cann.partition('.')[0]}"
    return attrs.evolve(options, defines=(*options.defines, major))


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
