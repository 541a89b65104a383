"""`gentask explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gentask.cli import options

if TYPE_CHECKING:
    from gentask.ge import Case
    from gentask.ge.cases import Load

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
    """Show each word that an args format loads."""
    selected = _select(subject, task, op, cases)
    loaded = [(_text if "text" in case.data else _tasks)(case, as_json) for case in selected]
    raise typer.Exit(not all(loaded))


def _select(
    subject: str | None, task: str | None, ops: list[str] | None, cases: Path | None
) -> "list[Case]":
    import attrs

    from gentask import ge
    from gentask.ge.cases import guess_case

    if subject is None and cases is None:
        raise ge.InputError("give a FORMAT such as '{i0*}{o0*}{t}', SRC, or --cases FILE")
    text, source = subject, None
    if subject and _is_path(subject):
        text, source = None, Path(subject)
    if text is not None and cases is None:
        return [guess_case(text, task)]

    from gentask.cli import inputs

    selected = inputs.select_cases(inputs.load(source, ops) if source else None, cases, ops)
    keys = {key: value for key, value in (("text", text), ("task", task)) if value is not None}
    return [attrs.evolve(case, data={**case.data, **keys}) for case in selected]


def _is_path(subject: str) -> bool:
    if "{" in subject:
        return False
    return "/" in subject or subject.endswith(".py") or Path(subject).exists()


def _text(case: "Case", as_json: bool) -> bool:
    from gentask.ge.cases import load_text

    load = load_text(case)
    if as_json:
        print(case.to_line(load.to_json()))
    elif case.location is None:
        print(f"assuming {'; '.join(case.data['assumed'])}")
        print(_table(load))
    else:
        print(f"{case.name}: {load.kind} {load.text}\n{_table(load)}\n")
    return load.error is None


def _tasks(case: "Case", as_json: bool) -> bool:
    from gentask.cli import inputs
    from gentask.ge.cases import load_tasks

    with inputs.user_output(), case.placing_errors():
        result = case.result()
        loads = load_tasks(result.context, result.tasks or ())
    if as_json:
        layouts = None if result.failure else [load and load.to_json() for load in loads]
        print(case.to_line({"layouts": layouts}))
    elif result.failure:
        print(f"{case.name}: the callback fails: {result.failure}\n")
    else:
        for index, load in enumerate(loads):
            if load:
                print(f"{case.name}, task {index}: {load.kind} {load.text}\n{_table(load)}\n")
    return not result.failure and not any(load and load.error for load in loads)


def _table(load: "Load") -> str:
    from gentask.ge.layout import explain

    return explain(load.layout) if load.layout else f"the load fails: {load.error}"
