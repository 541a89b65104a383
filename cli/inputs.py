"""Turning SRC, `--op`, `--cases` and `--cpp` into operators and cases."""

import logging
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from gentask import ge
from gentask.cli.display import note, progress
from gentask.ge.cases import Selection, is_python, select
from gentask.ge.cpp_flags import NO_FLAGS, Flags
from gentask.ge.file_kinds import refuse_build_file
from gentask.ge.releases import current_release
from gentask.ge.wording import plural

if TYPE_CHECKING:
    from gentask.checks.cpp import Program


def outermost(paths: Sequence[Path]) -> list[Path]:
    """Each path once, and no folder that lies in another."""
    unique = {path.resolve(): path for path in paths}
    return [
        path
        for real, path in unique.items()
        if not (real.is_dir() and any(parent in unique for parent in real.parents))
    ]


def selected(
    sources: Sequence[Path] | Path | None,
    ops: Collection[str] | None,
    cases: Path | None,
    flags: Flags = NO_FLAGS,
) -> Selection:
    """What SRC, `--op` and `--cases` name."""
    paths = [sources] if isinstance(sources, Path) else sources or ()
    for path in filter(None, [*paths, cases]):
        refuse_build_file(path)
    with user_output():
        selection = select(paths, cases, ops or (), flags)
    if skipped := sum(selection.skipped.values()):
        note(f"skipped {plural(skipped, 'case')} for other operators")
    for op_type, socs in selection.missing_socs.items():
        lack = f"CANN {current_release().name} does not have"
        note(f"skipped {op_type} on {', '.join(socs)}, which {lack}")
    return selection


@contextmanager
def cpp_program(cpp: Sequence[Path], flags: Flags) -> Iterator["Program | None"]:
    """The program of `--cpp`, if that is given. It runs only inside the `with` block."""
    if not cpp:
        yield None
        return
    from gentask.checks.cpp import build
    from gentask.checks.project import completed

    files, options = completed(cpp, flags)
    with build(files=files, options=options, progress=progress) as program:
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
    source: Path | None,
    ops: Collection[str] | None,
    cases: Path | None,
    cpp: Sequence[Path] | None,
    flags: Flags,
) -> Iterator[Selection]:
    """The selection with the callbacks of `--cpp`, which run only inside the `with` block."""
    if (flags.includes or flags.defines) and not cpp and (source is None or is_python(source)):
        raise ge.InputError("-I and -D are for C++; name it as SRC, or with --cpp")
    selection = selected(source, ops, cases, flags)
    with cpp_program(cpp or (), flags) as program:
        yield attached(selection, program)


@contextmanager
def user_output() -> Iterator[None]:
    """Send what the user's code prints to stderr, so that stdout holds only results."""
    quiet = logging.NullHandler()  # or Python would print each logged warning for every variant
    logging.root.addHandler(quiet)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        logging.root.removeHandler(quiet)
