"""`gentask verify`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from gentask.cli import display, inputs, options
from gentask.ge.releases import targeting

if TYPE_CHECKING:
    from gentask.checks.cpp import Comparison

_DIFFERENCES_SHOWN = 3  # of each operator: one mistake tends to show in every case


def command(
    invocation: typer.Context,
    source: options.Source,
    op: options.Ops = None,
    cases: options.Cases = None,
    cann: options.Cann = None,
    cpp: options.Cpp = None,
    includes: options.Includes = None,
    defines: options.Defines = None,
    as_json: options.Json = False,
) -> None:
    """Compile the C++ with sanitizers and compare it with the Python.

    The C++ is the translation of SRC, or else the files of --cpp. Without --cases, each operator
    runs on the node variants of `check`.
    """
    from gentask.checks.cpp import Options, installed_toolkit, verify, with_callbacks

    invocation.with_resource(targeting(cann))
    selection = inputs.selected(source, op, cases)
    selected, skipped = with_callbacks(selection)
    if skipped:
        print(f"skipped {display.plural(skipped, 'operator')} with no callbacks", file=sys.stderr)
    toolkit = None if cpp else installed_toolkit()
    compiling = Options(includes=includes or (), defines=defines or (), toolkit=toolkit)
    with inputs.user_output():
        comparisons = verify(
            selected, cann=cann, cpp=cpp or (), options=compiling, progress=display.progress
        )
    if as_json:
        for comparison in comparisons:
            print(comparison.case.to_line(comparison.to_json()))
    else:
        _print_comparisons(comparisons, toolkit)
    raise typer.Exit(not all(comparison.agrees for comparison in comparisons))


def _print_comparisons(comparisons: Sequence["Comparison"], toolkit: Path | None) -> None:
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
