"""`gentask cases`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from gentask import ge
from gentask.cli import display, model_inputs, options
from gentask.ge.errors import Location
from gentask.ge.models import cases_in_log
from gentask.ge.wording import listing

Build = Annotated[
    Path,
    typer.Argument(metavar="MODEL|LOG", help="An .om file, or the debug log of generated C++."),
]


def command(
    build: Build,
    op: options.Ops = None,
    node: options.Nodes = None,
    soc: options.Soc = None,
) -> None:
    """Print the nodes of a compiled model or a log as cases.

    The cases of a model also hold its tasks.
    """
    model = model_inputs.model_at(build, node, op, soc, {})
    print(*(_lines_of_log(build, op) if model is None else _lines_of_model(model)), sep="\n")


def _lines_of_model(model: ge.Model) -> list[str]:
    lines = [case.to_line({}) for case in display.progress(model.cases(), "Reading", len(model))]
    model_inputs.print_not_judged(model.not_judged, as_json=True)
    if model.why_no_soc:
        display.note(f"{model.why_no_soc}, so the cases name none; --soc adds it")
    return lines


def _lines_of_log(log: Path, ops: list[str] | None) -> list[str]:
    cases = cases_in_log(log)
    logged = dict.fromkeys(case["op"] for case in cases)
    if lacking := [type for type in ops or () if type not in logged]:
        reason = f"no {lacking[0]} node is logged here, only {listing(logged)}"
        raise ge.InputError(reason, Location(str(log)))
    return [json.dumps(case) for case in cases if not ops or case["op"] in ops]
