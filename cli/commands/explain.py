"""`gentask explain`."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Annotated

import attrs
import typer

from gentask import ge
from gentask.checks.rules import judge_format
from gentask.cli import inputs, model_inputs, options
from gentask.ge.cases import guess_case, load_text, unquoted
from gentask.ge.layout import LoadedTask, explain, load_tasks

Subject = Annotated[
    str | None,
    typer.Argument(
        metavar="[FORMAT|SRC]", help="An args format, or the Python or .om model that has tasks."
    ),
]
Kind = Annotated[
    str | None,
    typer.Option(
        "--task", metavar="KIND", help="What carries FORMAT or --words: aicore, aicpu_kfc, fusion."
    ),
]
Words = Annotated[
    str | None,
    typer.Option(
        "--words", metavar="TEXT", help="The args that a device fault logged, or a file of them."
    ),
]


def command(
    subject: Subject = None,
    task: Kind = None,
    op: options.Ops = None,
    cases: options.Cases = None,
    node: model_inputs.Nodes = None,
    soc: model_inputs.Soc = None,
    words: Words = None,
    as_json: options.Json = False,
) -> None:
    """Show each word that an args format loads, and the mistakes that show in a bare one."""
    source = Path(subject) if subject and _is_path(subject) else None
    others: dict[str, object] = {"--cases": cases, "--task without --words": task and not words}
    model = model_inputs.model_at(source, node, op, soc, others)
    selected: Iterable[ge.Case]
    if model is None:
        selected = _select(subject, task, op, cases)
        model_inputs.note_unused_tasks(case for case in selected if "text" not in case.data)
    else:
        selected = model.cases()
    if words is not None:
        from gentask.cli import logged_words

        raise typer.Exit(not logged_words.show(_only(selected), words, task, as_json))
    loaded = [
        _text(case, as_json, names_kind=task is not None)
        if "text" in case.data
        else _tasks(case, as_json)
        for case in selected
    ]
    if model is not None:
        model_inputs.print_not_judged(model.not_judged, as_json=as_json)
    raise typer.Exit(not all(loaded))


def _only(cases: Iterable[ge.Case]) -> ge.Case:
    first, *others = islice(cases, 2)
    if others:
        raise ge.InputError(
            f"--words are those of one node, and here are {first.name}, {others[0].name} "
            "and perhaps more",
            hint="Name a model's node with --node, or give one case.",
        )
    return first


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
    return (
        "/" in subject or subject.lower().endswith((".py", ".om", ".om2")) or Path(subject).exists()
    )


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
        if case.why_no_callback:
            print(f"{case.name} has no kernel to explain: {case.why_no_callback}\n")
        elif case.node.is_dynamic:
            print(f"{case.name} is in a dynamic graph, which ignores what these formats ask for\n")
        for task in tasks:
            if task.text is not None:
                print(f"{case.name}, task {task.index}: {task.kind} {task.text}\n{_table(task)}\n")
    return not result.failure and not any(task.error for task in tasks)


def _table(task: LoadedTask) -> str:
    if task.error:
        return f"the load fails: {task.error}"
    return explain(task.layout) if task.layout else "a MemSet: it loads only what it clears"
