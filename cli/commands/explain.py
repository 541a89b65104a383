"""`gentask explain`."""

from pathlib import Path
from typing import Annotated

import attrs
import typer

from gentask import ge
from gentask.checks.rules import judge_format
from gentask.cli import inputs, options
from gentask.ge.cases import guess_case, load_text, unquoted
from gentask.ge.layout import LoadedTask, explain, load_tasks

Subject = Annotated[
    str | None,
    typer.Argument(
        metavar="[FORMAT|SRC]", help="An args format, or Python whose tasks are to be explained."
    ),
]
Kind = Annotated[
    str | None,
    typer.Option("--task", metavar="KIND", help="What carries FORMAT: aicore, aicpu_kfc, fusion."),
]


def command(
    subject: Subject = None,
    task: Kind = None,
    op: options.Ops = None,
    cases: options.Cases = None,
    as_json: options.Json = False,
) -> None:
    """Show each word that an args format loads, and the mistakes that show in a bare one."""
    selected = _select(subject, task, op, cases)
    loaded = [
        _text(case, as_json, names_kind=task is not None)
        if "text" in case.data
        else _tasks(case, as_json)
        for case in selected
    ]
    raise typer.Exit(not all(loaded))


def _select(
    subject: str | None, task: str | None, ops: list[str] | None, cases: Path | None
) -> list[ge.Case]:
    if subject is None and cases is None:
        raise ge.InputError("give a FORMAT such as '{i0*}{o0*}{t}', SRC, or --cases FILE")
    source = Path(subject) if subject and _is_path(subject) else None
    text = None if source or subject is None else unquoted(subject)
    if text is not None and cases is None:
        return [guess_case(text, task)]
    selected = inputs.selected(source, ops, cases).cases
    keys = {key: value for key, value in (("text", text), ("task", task)) if value is not None}
    return [attrs.evolve(case, data={**case.data, **keys}) for case in selected]


def _is_path(subject: str) -> bool:
    if "{" in subject:
        return False
    return "/" in subject or subject.endswith(".py") or Path(subject).exists()


def _text(case: ge.Case, as_json: bool, names_kind: bool) -> bool:
    task = load_text(case)
    findings = judge_format(case, task, names_kind=names_kind)
    report = "\n".join([_table(task), *map(str, findings)])
    if as_json:
        found = {"findings": [finding.to_json() for finding in findings]}
        print(case.to_line((task.to_json() or {}) | found))
    elif case.location is None:
        print(f"assuming {'; '.join(case.data['assumed'])}")
        print(report)
    else:
        print(f"{case.name}: {task.kind} {task.text}\n{report}\n")
    return task.error is None


def _tasks(case: ge.Case, as_json: bool) -> bool:
    with inputs.user_output(), case.placing_errors():
        result = case.result()
        tasks = load_tasks(result.context, result.tasks or ())
    if as_json:
        print(case.to_line({"layouts": None if result.failure else [t.to_json() for t in tasks]}))
    elif result.failure:
        print(f"{case.name}: the callback fails: {result.failure}\n")
    else:
        if case.node.is_dynamic:
            print(f"{case.name} is in a dynamic graph, which ignores what these formats ask for\n")
        for task in tasks:
            if task.text is not None:
                print(f"{case.name}, task {task.index}: {task.kind} {task.text}\n{_table(task)}\n")
    return not result.failure and not any(task.error for task in tasks)


def _table(task: LoadedTask) -> str:
    return explain(task.layout) if task.layout else f"the load fails: {task.error}"
