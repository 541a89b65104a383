"""From an operator to the C++ files of its callbacks."""

from collections.abc import Iterable
from pathlib import Path

import attrs

from gentask import ge
from gentask.codegen.emit.support import SUPPORT_HEADER, support_header
from gentask.codegen.emit.unit import write_source
from gentask.codegen.lowering import CONTEXT, TASKS, Program
from gentask.codegen.passes import Pipeline, Reach
from gentask.codegen.text import snake_case
from gentask.ge.releases import targeting


@attrs.frozen
class Translation:
    source_name: str
    files: dict[str, str]  # the source and the support header, by file name
    extern_sources: tuple[Path, ...]  # the hand-written C++ that `@ge.extern` names
    include_dirs: tuple[Path, ...]  # where its headers are


def translate(op: ge.Operator, *, cann: str | None = None) -> Translation:
    """The C++ that does what the callbacks of `op` do. Raises `InputError` where it could not."""
    return translate_all([op], cann=cann)[0]


def translate_all(
    operators: Iterable[ge.Operator], *, cann: str | None = None
) -> list[Translation]:
    """As `translate` on each, but a function that they share is lowered only once."""
    with targeting(cann) as release:
        program, pipeline = Program(release.name), Pipeline()
        return [_translate(op, program, pipeline) for op in operators]


def _translate(op: ge.Operator, program: Program, pipeline: Pipeline) -> Translation:
    calls = {}
    try:
        if op.calc_op_param_callback:
            calls["calc_op_param"] = program.callback(op.calc_op_param_callback, [CONTEXT])
        if op.generate_task_callback:
            calls["generate_task"] = program.callback(op.generate_task_callback, [CONTEXT, TASKS])
        calls = {role: pipeline.finish(call) for role, call in calls.items()}
        reach = Reach.of(calls.values())
        source = write_source(op, calls, reach)
    except ge.InputError as error:
        raise error.at(op.location) from None
    except RecursionError:
        reason = f"the callbacks of {op.type} are nested too deeply"
        raise ge.InputError(reason, op.location, hint="Flatten the code.") from None
    name = f"{snake_case(op.type)}_gen_task.cpp"
    return Translation(
        name,
        {name: source, SUPPORT_HEADER: support_header()},
        tuple(dict.fromkeys(e.folder / e.source for e in reach.externs if e.source)),
        tuple(dict.fromkeys(extern.folder for extern in reach.externs)),
    )
