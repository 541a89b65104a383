"""Running one Python file as if it were alone, and noting which files shape each operator."""

import copy
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

import attrs

from gentask.ge import limits
from gentask.ge.api import Operator
from gentask.ge.cases.sources.isolation import Importer
from gentask.ge.cases.sources.module_paths import root_and_name
from gentask.ge.compiler import with_advice
from gentask.ge.errors import Error, InputError, Location
from gentask.ge.files import read_text
from gentask.ge.user_code import raising_line


@attrs.define
class Sighting:
    """One copy of an operator. Each `Load` that imports the operator's file makes another copy."""

    op: Operator
    home: Path  # the file that was running when it was made
    authors: set[Path]  # that file, and those that changed it since
    state: dict[str, object] = attrs.Factory(dict)

    @property
    def identity(self) -> tuple[str, Path, int]:
        """A key that is equal for all the copies of one operator."""
        return self.op.type, self.home, self.op.location.line if self.op.location else 0


class Load:
    """One run of some files that share an import root, with its own copy of the user's modules."""

    def __init__(self, *files: Path) -> None:
        for file in files:
            read_text(file, limit=limits.PYTHON_FILE_BYTES)
        self.files = [file.resolve() for file in files]
        self.modules: dict[Path, ModuleType] = {}
        self.sightings: dict[Operator, Sighting] = {}
        self._running: list[tuple[Path, ModuleType]] = []
        # A helper may hold a list that others add operators to.
        self._helpers: list[ModuleType] = []
        self._homes: set[Path] = set()
        importer = Importer(root_and_name(self.files[0])[0], self._watch)
        with _own_environment():
            for file in files:
                with _reporting(file):
                    module = self.modules[file.resolve()] = importer.run(file.resolve())
                self._note(file.resolve(), module)

    def operators_of(self, file: Path) -> list[Sighting]:
        """The operators in a file's globals, and those that the file put in a helper."""
        self._note(self.files[0], self.modules[file])
        own = [self.sightings[op] for op in _operators_in(self.modules[file])]
        held = (self.sightings[op] for helper in self._helpers for op in _operators_in(helper))
        types = {sighting.op.type for sighting in own}
        return own + [one for one in held if one.home == file and one.op.type not in types]

    @contextmanager
    def _watch(self, module: ModuleType) -> Iterator[None]:
        if self._running:
            self._note(*self._running[-1])
        file = Path(str(module.__file__)).resolve()
        self._running.append((file, module))
        try:
            yield
        finally:
            self._running.pop()
        self._note(file, module)
        self.modules[file] = module
        if file not in self._homes:
            self._helpers.append(module)

    def _note(self, file: Path, module: ModuleType) -> None:
        """Record `file` as an author of every operator that is new or has just changed."""
        for holder in (module, *self._helpers):
            for op in _operators_in(holder):
                if op not in self.sightings:
                    self.sightings[op] = Sighting(op, file, {file})
                    self._homes.add(file)
        for op, sighting in self.sightings.items():
            if vars(op) != sighting.state:
                sighting.authors.add(file)
                sighting.state = {
                    key: copy.copy(value) if isinstance(value, dict | list | set) else value
                    for key, value in vars(op).items()
                }


def _operators_in(module: ModuleType) -> Iterator[Operator]:
    """The operators among a module's globals, and in its lists, tuples and dicts."""
    for name, value in list(vars(module).items()):
        if isinstance(value, Operator):
            yield value
        elif isinstance(value, (dict, list, tuple)) and name != "__builtins__":
            members = value.values() if isinstance(value, dict) else value
            yield from (member for member in members if isinstance(member, Operator))


@contextmanager
def _own_environment() -> Iterator[None]:
    """Restore the environment variables and the current folder, so that files stay independent."""
    variables, folder = dict(os.environ), Path.cwd()
    try:
        yield
    finally:
        os.chdir(folder)
        if os.environ != variables:
            os.environ.clear()
            os.environ.update(variables)


@contextmanager
def _reporting(file: Path) -> Iterator[None]:
    """Turn any exception from the user's file into an `InputError` at its line."""
    try:
        yield
    except SyntaxError as error:
        column = None if error.offset is None else error.offset - 1
        raise InputError(
            error.msg, Location(error.filename or str(file), error.lineno or 0, column)
        ) from None
    except InputError as error:
        raise error.at(raising_line(error)) from None
    except (Exception, SystemExit) as error:
        reason = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
        place = raising_line(error) or Location(str(file))
        raise InputError(with_advice(reason, error), place) from None
