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
        metavar="[FORMAT|SRC]", help="An args format, a Python file or folder, or an .om model."
    ),
]
Kind = Annotated[
    str | None,
    typer.Option(
        "--task",
        metavar="KIND",
        help="The kind of task that FORMAT or --words belongs to: aicore, aicpu_kfc or fusion.",
    ),
]
Words = Annotated[
    str | None,
    typer.Option(
        "--words",
        metavar="TEXT",
        help="The args that a device fault logged, to compare with the words. "
        "TEXT may also name a file; - is stdin.",
    ),
]


def command(
    subject: Subject = None,
    task: Kind = None,
    op: options.Ops = None,
    cases: options.Cases = None,
    node: options.Nodes = None,
    soc: options.Soc = None,
    words: Words = None,
    as_json: options.Json = False,
) -> None:
    """Show each word that an args format loads.

    Given a FORMAT, such as '{i0*}{o0*}{t}', it also reports the mistakes in it. Given SRC or
    --cases, it shows the words of every task.
    """
    source = Path(subject) if subject and _is_path(subject) else None
    not_for_models = {"--cases": cases, "--task without --words": task and not words}
    model = model_inputs.model_at(source, node, op, soc, not_for_models)
    selected: Iterable[ge.Case]
    if model is None:
        selected = _select(source, None if source else subject, task, op, cases)
        if task is not None and words is None and not any(map(_has_format, selected)):
            raise ge.InputError(
                "--task is for a FORMAT or for --words; otherwise every task is shown"
            )
        model_inputs.note_unused_tasks(case for case in selected if not _has_format(case))
    else:
        selected = model.cases()
    if words is not None:
        from gentask.cli import logged_words

        raise typer.Exit(not logged_words.show(_only(selected), words, task, as_json))
    have_loaded = [
        _show_format(case, as_json, names_kind=task is not None)
        if _has_format(case)
        else _show_tasks(case, as_json)
        for case in selected
    ]
    if model is not None:
        model_inputs.print_not_judged(model.not_judged, as_json=as_json)
    raise typer.Exit(not all(have_loaded))


def _has_format(case: ge.Case) -> bool:
    return "text" in case.data


def _only(cases: Iterable[ge.Case]) -> ge.Case:
    first, *others = islice(cases, 2)
    if others:
        raise ge.InputError(
            f"--words needs one node, but there are several, such as {first.name} and "
            f"{others[0].name}",
            hint="Name a model's node with --node, or give one case.",
        )
    return first


def _select(
    source: Path | None,
    text: str | None,
    task: str | None,
    ops: list[str] | None,
    cases: Path | None,
) -> list[ge.Case]:
    text = text and unquoted(text)
    if source is None and cases is None:
        if text is None:
            raise ge.InputError("give a FORMAT such as '{i0*}{o0*}{t}', SRC, or --cases FILE")
        if ops:
            raise ge.InputError("--op is for SRC or --cases; a FORMAT alone has no operator")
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


def _show_format(case: ge.Case, as_json: bool, names_kind: bool) -> bool:
    """Print the words of the case's `text`. Return whether it loads."""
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


def _show_tasks(case: ge.Case, as_json: bool) -> bool:
    """Print the words of each task. Return whether there are tasks, and they all load."""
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
            print(f"{case.name} is in a dynamic graph, where GE ignores these formats\n")
        for task in tasks:
            if task.text is not None:
                print(f"{case.name}, task {task.index}: {task.kind} {task.text}\n{_table(task)}\n")
    return not result.failure and not any(task.error for task in tasks)


def _table(task: LoadedTask) -> str:
    if task.error:
        return f"the load fails: {task.error}"
    return explain(task.layout) if task.layout else "a MemSet: it loads only what it clears"
