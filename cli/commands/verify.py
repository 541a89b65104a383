"""`gentask verify`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from gentask.cli import cpp_branches, display, inputs, options
from gentask.ge.releases import targeting

if TYPE_CHECKING:
    from gentask.checks.cpp import Comparison, Verification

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
    runs on the node variants of `check`; with --cpp, on those of both sides.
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
        verification = verify(
            selected, cann=cann, cpp=cpp or (), options=compiling, progress=display.progress
        )
    if as_json:
        _print_json(verification)
    else:
        _print_text(verification, toolkit)
    for error in verification.errors.values():
        print(f"error: {error}", file=sys.stderr)
    raise typer.Exit(not verification.passes)


def _print_json(verification: "Verification") -> None:
    """Each line of an operator also says what was not looked at in that operator."""
    for comparison in verification:
        op_type = comparison.case.op.type
        results = comparison.to_json() | cpp_branches.share_json(verification.cpp_branches, op_type)
        if op_type in verification.unreached:
            results["unreached"] = [
                {"file": one.location.shown_file, "line": one.location.line, "message": one.reason}
                for one in verification.unreached[op_type]
            ]
        if op_type in verification.errors:
            results["verify_error"] = verification.errors[op_type]
        print(comparison.case.to_line(results))


def _print_text(comparisons: "Verification", toolkit: Path | None) -> None:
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
    if unreached := dict.fromkeys(one for own in comparisons.unreached.values() for one in own):
        print("No variant reached these places in the Python, which `gentask check` fails on:")
        for one in unreached:
            print(f"  {one.location}: {one.reason}")
    cpp_branches.print_shares(comparisons.cpp_branches)
    if toolkit:
        print(f"The generated files compile as C++11 and C++17 with the headers of {toolkit}.")
    agreeing = sum(comparison.agrees for comparison in comparisons)
    print(f"Python and C++ agree on {agreeing} of {display.plural(len(comparisons), 'case')}.")
