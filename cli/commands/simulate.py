"""`gentask simulate`."""

from collections.abc import Iterable, Sequence

import attrs
import typer

from gentask import ge
from gentask.cli import display, inputs, model_inputs, options
from gentask.ge.cpp_flags import Flags
from gentask.ge.wording import plural
from gentask.kernels import simulate_case


def command(
    source: options.SourceOrModel = None,
    op: options.Ops = None,
    cases: options.Cases = None,
    node: options.Nodes = None,
    soc: options.Soc = None,
    as_json: options.Json = False,
    cpp: options.Cpp = None,
    includes: options.Includes = None,
    defines: options.Defines = None,
) -> None:
    """Run the tasks on modelled streams, to find a deadlock.

    Without SRC, it runs the tasks in the cases.
    """
    not_for_models = {"--cases": cases, "--cpp": cpp, "-I": includes, "-D": defines}
    if (model := model_inputs.model_at(source, node, op, soc, not_for_models)) is not None:
        runs = _runs(model.cases(), len(model), as_json)
        _print(runs, as_json, is_grouped=not node)
        model_inputs.print_not_judged(model.not_judged, as_json=as_json)
    else:
        flags = Flags(defines, includes)
        with inputs.with_cpp(source, op, cases, cpp, flags) as selection, inputs.user_output():
            model_inputs.note_unused_tasks(selection.cases)
            runs = _runs(selection.cases, len(selection.cases), as_json)
        _print(runs, as_json, is_grouped=False)
    raise typer.Exit(any(run.has_problems for run in runs))


@attrs.frozen
class _Shown:
    """What is printed of one run. A large model's cases would not all fit in memory."""

    text: str
    has_problems: bool
    group: object  # equal for the runs of one operator that have the same timeline


def _runs(cases: Iterable[ge.Case], count: int, as_json: bool) -> list[_Shown]:
    return [_shown(case, as_json) for case in display.progress(cases, "Simulating", count)]


def _shown(case: ge.Case, as_json: bool) -> _Shown:
    if reason := case.why_no_callback:
        line = case.to_line({"outcome": None, "problems": []})
        text = line if as_json else f"{case.name} is not simulated: {reason}"
        return _Shown(text, False, (case.op.type, reason))
    run = simulate_case(case)
    if as_json:
        text = case.to_line({"outcome": run.outcome, "problems": run.problems})
    else:
        has_soc = case.op.has_callbacks or not case.lacks_soc
        text = f"{case.name} on {case.node.soc}\n{run}" if has_soc else f"{case.name}\n{run}"
    timeline = tuple((task.kind, task.started, task.finished, task.trouble) for task in run.tasks)
    return _Shown(text, run.outcome != "completed", (case.op.type, timeline))


def _print(runs: Sequence[_Shown], as_json: bool, *, is_grouped: bool) -> None:
    if as_json:
        print(*(run.text for run in runs), sep="\n")
        return
    groups: dict[object, list[_Shown]] = {}
    for number, run in enumerate(runs):
        groups.setdefault(run.group if is_grouped else number, []).append(run)
    for first, *others in groups.values():
        print(first.text)
        if others:
            print(f"the same for {plural(len(others), 'more node')} of this operator")
        print()
