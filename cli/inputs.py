"""From the shared options to operators and cases."""

import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from gentask import ge
from gentask.cli.display import plural, progress
from gentask.ge.cases import Selection, select
from gentask.ge.models import refuse_build_file
from gentask.ge.releases import current_release

if TYPE_CHECKING:
    from gentask.checks.cpp import Program


def selected(source: Path | None, ops: Sequence[str] | None, cases: Path | None) -> Selection:
    """What SRC, `--op` and `--cases` name."""
    for path in filter(None, [source, cases]):
        refuse_build_file(path)
    with user_output():
        selection = select(source, cases, ops or ())
    if skipped := sum(selection.skipped.values()):
        print(f"skipped {plural(skipped, 'case')} for other operators", file=sys.stderr)
    for op_type, socs in selection.missing_socs.items():
        lack = f"CANN {current_release().name} does not have"
        print(f"skipped {op_type} on {', '.join(socs)}, which {lack}", file=sys.stderr)
    return selection


@contextmanager
def cpp_program(
    cpp: Sequence[Path] | None, includes: Sequence[Path] | None, defines: Sequence[str] | None
) -> Iterator["Program | None"]:
    """The program of `--cpp`, if that is given. It can be called inside the block only."""
    if not cpp:
        if includes or defines:
            raise ge.InputError("-I and -D are for C++ callbacks; name those with --cpp")
        yield None
        return
    from gentask.checks.cpp import Options, build

    major = f"GENTASK_CANN_MAJOR={current_release().name.partition('.')[0]}"
    options = Options(includes=includes or (), defines=[*(defines or ()), major])
    with build(files=cpp, options=options, progress=progress) as program:
        yield program


def attached(selection: Selection, program: "Program | None") -> Selection:
    """The selection with the program's callbacks in place of its own."""
    if program is None:
        return selection
    cases = tuple(map(program.attach_to_case, selection.cases))
    operators = {case.op.type: case.op for case in cases}
    return attrs.evolve(selection, operators=tuple(operators.values()), cases=cases)


@contextmanager
def with_cpp(
    selection: Selection,
    cpp: Sequence[Path] | None,
    includes: Sequence[Path] | None,
    defines: Sequence[str] | None,
) -> Iterator[Selection]:
    """The selection with the callbacks of `--cpp`, which can be called inside the block only."""
    with cpp_program(cpp, includes, defines) as program:
        yield attached(selection, program)


@contextmanager
def user_output() -> Iterator[None]:
    """Send what the user's code prints to stderr, so that stdout holds results alone."""
    quiet = logging.NullHandler()  # else Python would print each warning once for every variant
    logging.root.addHandler(quiet)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        logging.root.removeHandler(quiet)
