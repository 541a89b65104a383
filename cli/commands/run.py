"""`gentask run`."""

import json
from collections.abc import Iterator, Sequence

import typer

from gentask import ge
from gentask.cli import display, inputs, model_inputs, options
from gentask.ge.api import group_name, sub_tasks
from gentask.ge.compiler import NodeChanges
from gentask.ge.cpp_flags import Flags


def command(
    source: options.Source = None,
    op: options.Ops = None,
    cases: options.Cases = None,
    cpp: options.Cpp = None,
    includes: options.Includes = None,
    defines: options.Defines = None,
    as_json: options.Json = False,
) -> None:
    """Run both callbacks, and show the tasks that they give."""
    if source is None and not cpp:
        raise ge.InputError("give the callbacks as SRC, or with --cpp")
    flags = Flags(defines, includes)
    with inputs.with_cpp(source, op, cases, cpp, flags) as selection, inputs.user_output():
        model_inputs.note_unused_tasks(case for case in selection.cases if case.provenance)
        results = [
            case.result() if case.why_no_callback else case.run()
            for case in display.progress(selection.cases, "Running")
        ]
    for case, result in zip(selection.cases, results, strict=True):
        if as_json:
            print(case.to_line(result.to_json()))
        elif case.why_no_callback:
            print(f"{case.name} is not run: {case.why_no_callback}\n")
        else:
            print(f"{case.name} on {case.node.soc}")
            _print_result(result)
    raise typer.Exit(any(result.failure for result in results))


def _print_result(result: ge.Result) -> None:
    for line in _changes(result.calc.changes):
        print(line)
    if result.skipped_step:
        print(result.skipped_step)
    for line in _changes(result.late_changes):
        print(f"generate_task {line}")
    if result.tasks is None:
        print(f"fails with status {result.status or result.calc.status}: {result.failure}")
    else:
        _print_tasks(result.tasks)
    print()


def _changes(changes: NodeChanges) -> Iterator[str]:
    for stream in changes.attached_streams:
        yield f"requests the stream {stream.name!r} (reuse key {stream.reuse_key!r})"
    for resource in changes.sync_res:
        kind = "event" if resource.type is ge.SyncResType.SYNC_RES_EVENT else "notify"
        yield f"requests the {kind} {resource.name!r} (reuse key {resource.reuse_key!r})"
    if changes.workspaces is not None:
        yield f"sets the workspaces to {list(changes.workspaces)} bytes"
    for name, value in changes.attrs.items():
        yield f"sets the attribute {name!r} to {json.dumps(value, ensure_ascii=False)}"


def _print_tasks(tasks: Sequence[ge.KernelLaunchInfo]) -> None:
    rows = [
        (index, task.kind, task.stream_id, task.block_dim or "", _names(task), task.args_format)
        for index, task in enumerate(tasks)
    ]
    display.print_table(("#", "task", "stream", "blocks", "names", "args format"), rows)


def _names(task: ge.KernelLaunchInfo) -> str:
    parts = [
        f"{part.name}({', '.join(part.groups) or part.block_dim})" for part in sub_tasks(task.raw)
    ]
    return " ".join(filter(None, [task.so_name, task.kernel_name, group_name(task.raw), *parts]))
