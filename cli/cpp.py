"""C++ on the command line: `--cpp` in place of the Python callbacks, and what `verify` prints."""

import io
import itertools
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from gentask import ge
from gentask.cli import display, inputs
from gentask.ge.cases import select_operators
from gentask.ge.errors import Location
from gentask.ge.files import read_text

if TYPE_CHECKING:
    from gentask.checks.cpp import Comparison

_DIFFERENCES_SHOWN = 3  # of each operator: one mistake tends to show in every case


def repeat_option(arguments: Sequence[str]) -> list[str]:
    """Turn `--cpp a.cpp b.cpp`, which a shell's glob gives, into the repeated option of typer.

    The list ends at the first argument that is no C++ source, so SRC may follow it.
    """
    from gentask.checks.cpp.units import SOURCE_SUFFIXES

    repeated: list[str] = []
    is_listing = False
    for previous, argument in itertools.pairwise(["", *arguments]):
        if is_listing and argument.endswith(SOURCE_SUFFIXES) and not argument.startswith("-"):
            repeated.append("--cpp")
        else:
            is_listing = previous == "--cpp" or argument.startswith("--cpp=")
        repeated.append(argument)
    return repeated


@contextmanager
def operators(
    source: Path | None,
    ops: Sequence[str] | None,
    cpp: Sequence[Path] | None,
    includes: Sequence[Path] | None,
    defines: Sequence[str] | None,
    cases: Path | None,
) -> Iterator[list[ge.Operator] | None]:
    """The operators for `inputs.select_cases`. Their C++ can be called inside the block only."""
    if not cpp:
        if includes or defines:
            raise ge.InputError("-I and -D are for C++ callbacks; name those with --cpp")
        yield None if source is None else _declared(source, ops)
        return
    from gentask.checks.cpp import Options, build

    declared = _inline(cases, ops) if source is None else _declared(source, ops)
    options = Options(includes=includes or (), defines=defines or ())
    with build(files=cpp, options=options, progress=display.progress) as program:
        attached = []
        for op in declared:
            try:
                attached.append(program.attach(op))
            except ge.InputError as error:
                if cases is None:
                    raise
                attached.append(_refusing(op, error))
        yield attached


def with_callbacks(declared: list[ge.Operator]) -> list[ge.Operator]:
    """Leave out those that `generate` writes no callbacks for. If that is all, `verify` says so."""
    kept = [op for op in declared if op.has_callbacks]
    if kept and (skipped := len(declared) - len(kept)):
        print(f"skipped {display.plural(skipped, 'operator')} with no callbacks", file=sys.stderr)
    return kept or declared


def print_comparisons(comparisons: Sequence["Comparison"], toolkit: Path | None) -> None:
    by_type: dict[str, list[Comparison]] = {}
    for comparison in comparisons:
        by_type.setdefault(comparison.case.op.type, []).append(comparison)
    rows = []
    for op_type, own in by_type.items():
        differing = [comparison for comparison in own if not comparison.agrees]
        for comparison in differing[:_DIFFERENCES_SHOWN]:
            case = comparison.case
            print(f"{case.name} on {case.node.soc}: {comparison.difference}")
            print("" if case.location else f"  case: {case.to_line({})}\n")
        if (more := len(differing) - _DIFFERENCES_SHOWN) > 0:
            print(f"and {more} more of {op_type}; --json prints them all\n")
        failed = sum(bool(comparison.agrees and comparison.cpp.failure) for comparison in own)
        rows.append((op_type, len(own), len(own) - len(differing) - failed, failed, len(differing)))
    display.print_table(("operator", "cases", "same tasks", "fail alike", "differ"), rows)
    if toolkit:
        print(f"The generated files compile as C++11 and C++17 with the headers of {toolkit}.")
    agreeing = sum(comparison.agrees for comparison in comparisons)
    print(f"Python and C++ agree on {agreeing} of {display.plural(len(comparisons), 'case')}.")


def _declared(source: Path, ops: Sequence[str] | None) -> list[ge.Operator]:
    """The operators of Python, or of a prototype in C++ or JSON."""
    if source.is_dir() or source.suffix.lower() in (".py", ""):
        return inputs.load(source, ops)
    return select_operators(ge.read_prototypes(source), ops or (), source)


def _inline(cases: Path | None, ops: Sequence[str] | None) -> list[ge.Operator]:
    """The operators whose IR the cases hold. The caller will read the cases again."""
    if cases is None:
        raise ge.InputError(
            "--cpp needs the operator's ports and attributes",
            hint="Give SRC (Python, a REG_OP header, an OpDef or msopgen JSON), "
            "or --cases that hold the IR as their `op`.",
        )
    if str(cases) == "-":
        sys.stdin = io.TextIOWrapper(io.BytesIO(read_text(cases).encode()))
    elif cases.is_fifo():
        raise ge.InputError("without SRC, give a pipe as `--cases -`", Location(str(cases)))
    found = {case.op.type: case.op for case in ge.read_cases(cases, only=ops or ()).cases}
    if str(cases) == "-":
        sys.stdin.seek(0)
    return list(found.values())


def _refusing(op: ge.Operator, error: ge.InputError) -> ge.Operator:
    """An operator that the C++ lacks is no error until a case asks for it."""

    def refuse(context: ge.Context) -> None:
        raise error

    return op.with_callbacks(refuse, None)
