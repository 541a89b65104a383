"""From operators to the C++ files of their callbacks."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import attrs

from gentask import ge
from gentask.codegen.emit import (
    Arrangement,
    Callbacks,
    operator_source,
    shared_files,
    support_files,
)
from gentask.codegen.lowering import CONTEXT, TASKS, Program
from gentask.codegen.passes import Pipeline, Reach
from gentask.codegen.text import snake_case
from gentask.ge.errors import Location
from gentask.ge.releases import current_release, targeting
from gentask.ge.wording import listing

SOURCE_NAME = "{op}_gen_task.cpp"  # `op` is the operator's type in snake case


@attrs.frozen
class Translation:
    """The C++ of one operator.

    `files` holds the text of its source, which is called `source_name`, and of the shared files.
    `extern_sources` and `include_dirs` locate the hand-written C++ that `@ge.extern` names.
    """

    source_name: str
    files: dict[str, str]
    extern_sources: tuple[Path, ...]
    include_dirs: tuple[Path, ...]


@attrs.frozen
class Module:
    """The C++ of a shared Python module."""

    name: str  # of its namespace
    source: Path | None  # None for the recipes and the prelude
    files: dict[str, str]  # the header and then the source, by name


def translate(op: ge.Operator, *, cann: str | None = None) -> Translation:
    """The C++ of the callbacks of `op`. Raises `InputError` for code that does not translate."""
    return translate_all([op], cann=cann)[0]


def translate_all(
    operators: Iterable[ge.Operator], *, cann: str | None = None
) -> list[Translation]:
    """Translate operators that go into one folder, so that all get the same shared files."""
    with targeting(cann):
        translator = Translator()
        for op in operators:
            translator.add(op)
    sources, modules = translator.write()
    shared = {name: text for module in modules for name, text in module.files.items()}
    shared |= support_files([*sources.values(), *shared.values()])
    names = {op: SOURCE_NAME.format(op=snake_case(op.type)) for op in sources}
    for (op, name), module in itertools.product(names.items(), modules):
        if name in module.files and module.source:
            raise shared_name_error(name, op.type, module.source)
    return [
        Translation(name, {name: sources[op], **shared}, *translator.externs(op))
        for op, name in names.items()
    ]


def shared_name_error(name: str, op_type: str, module: Path) -> ge.InputError:
    """The refusal of an operator and a shared module that would both have the file `name`."""
    return ge.InputError(
        f"the operator {op_type} and the module {module.name} would share the file {name}",
        Location(str(module)),
        hint="Rename one of them. If an earlier run generated that file, delete it too.",
    )


class Translator:
    """Translates the operators of one output folder, for the current CANN release."""

    def __init__(self) -> None:
        self._program, self._pipeline = Program(current_release().name), Pipeline()
        self._added: dict[ge.Operator, Callbacks] = {}

    def add(self, op: ge.Operator) -> None:
        """Translate the callbacks of `op` as far as the IR. Any refusal is raised here."""
        roles = {
            "calc_op_param": (op.calc_op_param_callback, (CONTEXT,)),
            "generate_task": (op.generate_task_callback, (CONTEXT, TASKS)),
        }
        with _errors_located_at(op):
            calls = {
                role: self._pipeline.finish(self._program.callback(op, callback, parameters))
                for role, (callback, parameters) in roles.items()
                if callback
            }
            forwarders = {
                role: self._pipeline.forwarder(role, call)
                for role, call in calls.items()
                if call.labelled
            }
            callbacks = {role: call.function for role, call in calls.items()}
            self._added[op] = Callbacks(op, callbacks, forwarders, Reach.of(calls.values()))

    def externs(self, op: ge.Operator) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
        """The hand-written sources that `op` needs, and the folders of their headers."""
        externs = self._added[op].reach.externs
        sources = (extern.folder / extern.source for extern in externs if extern.source)
        return tuple(dict.fromkeys(sources)), tuple(dict.fromkeys(e.folder for e in externs))

    def write(
        self, shared_folder: str = "", module_names: Mapping[Path, str] | None = None
    ) -> tuple[dict[ge.Operator, str], list[Module]]:
        """Each operator's source, and the shared modules. They all need `support_files`.

        `shared_folder` is the path from an operator's source to the shared files. `module_names`
        holds the name that each Python module got in an earlier run.
        """
        with _errors_located_at(*self._added):
            arrangement = Arrangement(self._added.values(), module_names or {})
            sources = {
                op: operator_source(arrangement, callbacks, shared_folder)
                for op, callbacks in self._added.items()
            }
            return sources, [
                Module(
                    unit.name,
                    None if unit.is_ours else Path(unit.python_file).resolve(),
                    shared_files(arrangement, unit),
                )
                for unit in arrangement.shared
            ]


@contextmanager
def _errors_located_at(*operators: ge.Operator) -> Iterator[None]:
    """Give an error that has no location that of the operator, if there is only one."""
    location = operators[0].location if len(operators) == 1 else None
    try:
        yield
    except ge.InputError as error:
        raise error.at(location) from None
    except RecursionError:
        reason = f"the callbacks of {listing(op.type for op in operators)} are nested too deeply"
        raise ge.InputError(reason, location, hint="Flatten the code.") from None
