"""Finding the operators in the user's Python files."""

import importlib
import importlib.machinery
import importlib.util
import linecache
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from gentask.ge import limits
from gentask.ge.api import Operator
from gentask.ge.errors import Error, InputError, Location, did_you_mean, raising_line
from gentask.ge.files import read_text

_NOT_SOURCES = ("test_*.py", "*_test.py", "conftest.py", "setup.py", "__main__.py", ".*")


def load_operators(source: Path | str, *, only: Iterable[str] = ()) -> list[Operator]:
    """Run a Python file, or each one in a folder, and collect the operators that they define.

    A folder's sub-folders count too, but not its tests, hidden folders or virtual environments.
    """
    source = Path(source)
    found: dict[str, Operator] = {}
    files = sorted(_python_files(source)) if source.is_dir() else [source]
    with _forgetting_modules({_root_and_name(file)[0] for file in files}):
        for file in files:
            for op in _operators_in(vars(_import(file)).values()):
                first = found.setdefault(op.type, op)
                if first is not op:
                    raise InputError(f"{op.type} is defined at {first.location} too", op.location)
    if not found:
        raise InputError("no ge.Operator is defined here", Location(str(source)))
    return select_operators(found.values(), list(only), source)


def select_operators(
    operators: Iterable[Operator], only: Collection[str], source: Path
) -> list[Operator]:
    """The operators of `source` that have these types; all of them if none is named."""
    found = {op.type: op for op in operators}
    for name in only:
        if name not in found:
            reason = f"there is no operator {name!r} here; {did_you_mean(name, found)}"
            raise InputError(reason, Location(str(source)))
    return [op for op in found.values() if not only or op.type in only]


def _python_files(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if any(map(path.match, _NOT_SOURCES)):
            continue
        if path.is_dir() and not path.is_symlink() and not (path / "pyvenv.cfg").exists():
            yield from _python_files(path)
        elif path.suffix.lower() == ".py":
            yield path


def _operators_in(values: Iterable[object]) -> Iterator[Operator]:
    """The operators among a module's globals, and in its lists, tuples and dicts."""
    for value in values:
        if isinstance(value, Operator):
            yield value
        elif isinstance(value, dict | list | tuple):
            members = value.values() if isinstance(value, dict) else value
            yield from (member for member in members if isinstance(member, Operator))


def _root_and_name(file: Path) -> tuple[Path, str]:
    """As in pytest, a module is imported from the first folder above it that is no package."""
    file = file.resolve()
    root, name = file.parent, file.stem
    while (root / "__init__.py").exists() and root != root.parent:
        root, name = root.parent, f"{root.name}.{name}"
    return root, name.removesuffix(".__init__")


def _import(file: Path) -> ModuleType:
    read_text(file, limit=limits.PYTHON_FILE_BYTES)
    root, name = _root_and_name(file)
    if str(root) not in sys.path:
        sys.path.insert(0, str(root))
    try:
        return _run(name, file.resolve())
    except SyntaxError as error:
        column = None if error.offset is None else error.offset - 1
        raise InputError(
            error.msg, Location(error.filename or str(file), error.lineno or 0, column)
        ) from None
    except InputError as error:
        raise error.at(raising_line(error)) from None
    except (Exception, SystemExit) as error:
        reason = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
        raise InputError(reason, raising_line(error) or Location(str(file))) from None


def _run(name: str, file: Path) -> ModuleType:
    if name.rpartition(".")[0] and (file.parent / "__init__.py").exists():
        importlib.import_module(name.rpartition(".")[0])
    while (loaded := sys.modules.get(name)) is not None:
        if getattr(loaded, "__file__", None) == str(file):
            return loaded
        name += "_"  # another module has this name, perhaps one of the standard library
    loader = importlib.machinery.SourceFileLoader(name, str(file))
    spec = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


@contextmanager
def _forgetting_modules(roots: set[Path]) -> Iterator[None]:
    """Leave no trace of the user's modules, so that the next load sees the files as they are.

    Python's bytecode cache misses an edit that keeps a file's size within the same second, and
    the C++ would then be made from other text than the code that runs. So none is written.
    """
    path, modules, dont_write = list(sys.path), set(sys.modules), sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    linecache.checkcache()
    try:
        yield
    finally:
        for name in set(sys.modules) - modules:
            if _was_found_in(roots, name):
                del sys.modules[name]
        sys.path[:], sys.dont_write_bytecode = path, dont_write


def _was_found_in(roots: set[Path], name: str) -> bool:
    top = name.partition(".")[0].rstrip("_")
    return top != "gentask" and any((r / top).exists() or (r / f"{top}.py").exists() for r in roots)
