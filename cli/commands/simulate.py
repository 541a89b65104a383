"""`gentask simulate`."""

import typer

from gentask.cli import options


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
    from gentask.cli import cpp as compiled
    from gentask.cli import display, inputs
    from gentask.kernels.dry_run.simulation import simulate_case

    with compiled.operators(source, op, cpp, includes, defines, cases) as operators:
        selected = inputs.select_cases(operators, cases, op)
        with inputs.user_output():
            runs = [simulate_case(case) for case in display.progress(selected, "Simulating")]
    for case, run in zip(selected, runs, strict=True):
        if as_json:
            print(case.to_line({"outcome": run.outcome, "problems": run.problems}))
        else:
            print(f"{case.name} on {case.node.soc}\n{run}\n")
    raise typer.Exit(any(run.outcome != "completed" for run in runs))
