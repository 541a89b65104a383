"""`gentask verify`."""

import sys
from pathlib import Path

import attrs
import typer

from gentask import ge
from gentask.checks.cpp import Comparison, Verification, installed_toolkit, verify, with_callbacks
from gentask.checks.project import completed
from gentask.cli import cpp_branches, display, inputs, options
from gentask.cli.accepting import open_baseline
from gentask.cli.differences import Differences
from gentask.cli.parsing import typed
from gentask.ge.cpp_flags import Flags
from gentask.ge.releases import targeting


def command(
    invocation: typer.Context,
    sources: options.Sources = None,
    op: options.Ops = None,
    cases: options.Cases = None,
    cann: options.Cann = None,
    cpp: options.Cpp = None,
    includes: options.Includes = None,
    defines: options.Defines = None,
    accept: options.Accept = False,
    baseline: options.BaselineFile = None,
    as_json: options.Json = False,
) -> None:
    """Compile the C++ with sanitizers and compare it with the Python.

    The C++ is the translation of SRC, or else the files of --cpp. Without --cases, each operator
    runs on the node variants of `check`; with --cpp, on those of both sides.
    """
    if not sources:
        raise ge.InputError("give SRC, or `src` in gentask.toml")
    if not cpp and typed(invocation, "accept", "baseline"):
        raise ge.InputError("only differences from the files of --cpp can be accepted")
    invocation.with_resource(targeting(cann))
    paths, flags = inputs.outermost(sources), Flags(defines, includes)
    known = open_baseline(baseline, paths, accept=accept) if cpp else None
    selected, skipped = with_callbacks(inputs.selected(paths, op, cases))
    if skipped:
        print(f"skipped {display.plural(skipped, 'operator')} with no callbacks", file=sys.stderr)
    toolkit = None if cpp else installed_toolkit()
    files, compiling = completed(cpp or (), flags)
    with inputs.user_output():
        verification = verify(
            selected,
            cann=cann,
            cpp=files,
            options=attrs.evolve(compiling, toolkit=toolkit),
            progress=display.progress,
        )
    differences = Differences(verification)
    settlement = known and differences.settle(known, accept=accept, is_complete=not cases)
    if as_json:
        _print_json(verification, differences)
    else:
        differences.print_text()
        _print_text(verification, toolkit, differences.accepted_cases())
    if settlement:
        settlement.report(as_json=as_json)
    for error in verification.errors.values():
        print(f"error: {error}", file=sys.stderr)
    raise typer.Exit(bool(verification.errors or differences.groups()))


def _print_json(verification: Verification, differences: Differences) -> None:
    """Each line of an operator also says what was not looked at in that operator."""
    for index, comparison in enumerate(verification):
        op_type = comparison.case.op.type
        results = comparison.to_json() | cpp_branches.share_json(verification.cpp_branches, op_type)
        results |= differences.to_json(index)
        if op_type in verification.unreached:
            results["unreached"] = [
                {"file": one.location.shown_file, "line": one.location.line, "message": one.reason}
                for one in verification.unreached[op_type]
            ]
        if op_type in verification.errors:
            results["verify_error"] = verification.errors[op_type]
        print(comparison.case.to_line(results))


def _print_text(comparisons: Verification, toolkit: Path | None, accepted: int) -> None:
    by_type: dict[str, list[Comparison]] = {}
    for comparison in comparisons:
        by_type.setdefault(comparison.case.op.type, []).append(comparison)
    rows = []
    for op_type, own in by_type.items():
        differing = sum(not comparison.agrees for comparison in own)
        failed = sum(bool(comparison.agrees and comparison.cpp.failure) for comparison in own)
        rows.append((op_type, len(own), len(own) - differing - failed, failed, differing))
    display.print_table(("operator", "cases", "same tasks", "both fail", "differ"), rows)
    if unreached := dict.fromkeys(one for own in comparisons.unreached.values() for one in own):
        print("No variant reached these places in the Python, which `gentask check` fails on:")
        for one in unreached:
            print(f"  {one.location}: {one.reason}")
    cpp_branches.print_shares(comparisons.cpp_branches)
    if toolkit:
        print(f"The generated files compile as C++11 and C++17 with the headers of {toolkit}.")
    agreeing = sum(comparison.agrees for comparison in comparisons)
    rest = f"; the differences of {accepted} more are accepted" if accepted else ""
    print(
        f"Python and C++ agree on {agreeing} of {display.plural(len(comparisons), 'case')}{rest}."
    )
