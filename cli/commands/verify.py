"""`gentask verify`."""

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
from gentask.ge.wording import plural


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
    """Compile the C++, and compare its tasks with the Python's.

    The C++ is the translation of SRC, or else the files of --cpp. It runs under sanitizers.

    Without --cases, each operator runs on the nodes that `check` would try. With --cpp, it also
    runs on nodes that take the branches of that C++.
    """
    if not sources:
        raise ge.InputError("give SRC, or `src` in gentask.toml")
    if not cpp and typed(invocation, "accept", "baseline"):
        raise ge.InputError("only differences from the files of --cpp can be accepted")
    invocation.with_resource(targeting(cann))
    paths, flags = inputs.outermost(sources), Flags(defines, includes)
    accepted = open_baseline(baseline, paths, accept=accept) if cpp else None
    selected, skipped = with_callbacks(inputs.selected(paths, op, cases))
    if skipped:
        display.note(f"skipped {plural(skipped, 'operator')} with no callbacks")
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
    settlement = accepted and differences.settle(accepted, accept=accept, is_complete=not cases)
    if as_json:
        _print_json(verification, differences)
    else:
        differences.print_text()
        _print_text(verification, toolkit, differences.accepted_cases())
    if settlement:
        settlement.report(as_json=as_json)
    for error in verification.errors.values():
        display.note(f"error: {error}")
    raise typer.Exit(bool(verification.errors or differences.groups()))


def _print_json(verification: Verification, differences: Differences) -> None:
    """Print a line for each case. It also lists the code of its operator that no case reached."""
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


def _print_text(verification: Verification, toolkit: Path | None, accepted: int) -> None:
    by_type: dict[str, list[Comparison]] = {}
    for comparison in verification:
        by_type.setdefault(comparison.case.op.type, []).append(comparison)
    rows = []
    for op_type, own in by_type.items():
        differing = sum(not comparison.agrees for comparison in own)
        failed = sum(bool(comparison.agrees and comparison.cpp.failure) for comparison in own)
        rows.append((op_type, len(own), len(own) - differing - failed, failed, differing))
    display.print_table(("operator", "cases", "same tasks", "both fail", "differ"), rows)
    if unreached := dict.fromkeys(one for own in verification.unreached.values() for one in own):
        print("No variant reached these places in the Python (`gentask check` fails on them):")
        for one in unreached:
            print(f"  {one.location}: {one.reason}")
    cpp_branches.print_shares(verification.cpp_branches)
    if toolkit:
        print(f"The generated files compile as C++11 and C++17 with the headers of {toolkit}.")
    agreeing = sum(comparison.agrees for comparison in verification)
    rest = f"; the differences of {accepted} more are accepted" if accepted else ""
    print(f"Python and C++ agree on {agreeing} of {plural(len(verification), 'case')}{rest}.")
