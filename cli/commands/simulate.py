"""`gentask simulate`."""

import typer

from gentask.cli import display, inputs, options
from gentask.kernels import simulate_case


def command(
    source: options.OptionalSource = None,
    op: options.Ops = None,
    cases: options.Cases = None,
    as_json: options.Json = False,
    cpp: options.Cpp = None,
    includes: options.Includes = None,
    defines: options.Defines = None,
) -> None:
    """Dry-run the tasks on streams. Without SRC, the tasks that the cases hold."""
    selection = inputs.selected(source, op, cases)
    with inputs.with_cpp(selection, cpp, includes, defines) as selection, inputs.user_output():
        runs = [simulate_case(case) for case in display.progress(selection.cases, "Simulating")]
    for case, run in zip(selection.cases, runs, strict=True):
        if as_json:
            print(case.to_line({"outcome": run.outcome, "problems": run.problems}))
        else:
            print(f"{case.name} on {case.node.soc}\n{run}\n")
    raise typer.Exit(any(run.outcome != "completed" for run in runs))
