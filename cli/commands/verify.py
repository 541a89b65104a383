"""`gentask verify`."""

from typing import Annotated

import typer

from gentask.cli import options


def command(
    source: options.Source,
    op: options.Ops = None,
    cases: options.Cases = None,
    cann: Annotated[
        str | None,
        typer.Option(metavar="RELEASE", help="The CANN release to build for; default: newest."),
    ] = None,
    cpp: options.Cpp = None,
    includes: options.Includes = None,
    defines: options.Defines = None,
    as_json: options.Json = False,
) -> None:
    """Compile the C++ with sanitizers and compare it with the Python.

    The C++ is the translation of SRC, or else the files of --cpp. Without --cases, each operator
    runs on the node variants of `check`.
    """
    from gentask.checks.cpp import Options, installed_toolkit, verify
    from gentask.cli import display, inputs
    from gentask.cli.cpp import print_comparisons, with_callbacks

    operators = with_callbacks(inputs.load(source, op))
    selected = operators if cases is None else inputs.select_cases(operators, cases, op)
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
        print_comparisons(comparisons, toolkit)
    raise typer.Exit(not all(comparison.agrees for comparison in comparisons))
