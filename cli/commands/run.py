"""`gentask run`."""

import typer

from gentask.cli import options


def command(
    source: options.OptionalSource = None,
    op: options.Ops = None,
    cases: options.Cases = None,
    cpp: options.Cpp = None,
    includes: options.Includes = None,
    defines: options.Defines = None,
    as_json: options.Json = False,
) -> None:
    """Run both callbacks and show the tasks."""
    from gentask.cli import display, inputs
    from gentask.cli.cpp import operators

    if source is None and not cpp:
        raise typer.BadParameter("give the callbacks as SRC, or with --cpp")
    with operators(source, op, cpp, includes, defines, cases) as loaded:
        selected = inputs.select_cases(loaded, cases, op)
        with inputs.user_output():
            results = [case.run() for case in display.progress(selected, "Running")]
    for case, result in zip(selected, results, strict=True):
        if as_json:
            print(case.to_line(result.to_json()))
            continue
        print(f"{case.name} on {case.node.soc}")
        for stream in result.calc["attached_streams"]:
            print(f"requests the stream {stream['name']!r} (reuse key {stream['reuse_key']!r})")
        if result.tasks is None:
            print(f"fails with status {result.status or result.calc['status']}: {result.failure}")
        else:
            display.print_tasks(result.tasks)
        print()
    raise typer.Exit(any(result.failure for result in results))
