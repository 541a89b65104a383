"""Finding the operators in the user's Python files."""

import importlib
import linecache
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from gentask.ge.api import Operator
from gentask.ge.cases.sources.import_graph import leading_to_gentask
from gentask.ge.cases.sources.loaded_files import Load, Sighting
from gentask.ge.cases.sources.module_paths import root_and_name
from gentask.ge.decoding import expect_list
from gentask.ge.errors import InputError, Location
from gentask.ge.wording import did_you_mean

_NOT_SOURCES = ("test_*.py", "*_test.py", "conftest.py", "setup.py", "__main__.py", ".*")


class NoOperators(InputError):
    """The source runs, but defines no operator."""


def load_operators(
    source: Path | str | Sequence[Path | str], *, only: Iterable[str] = ()
) -> list[Operator]:
    """Run a Python file, or each one in a folder that leads to gentask, and collect the operators.

    A folder's sub-folders count too, but not its tests, hidden folders or virtual environments.
    Each file runs as if it were alone, with its own copy of the user's modules. Several
    paths count as one folder.
    """
    paths = [Path(source)] if isinstance(source, str | os.PathLike) else list(map(Path, source))
    if not paths:
        raise InputError("load_operators needs at least one file or folder")
    types = expect_list(only, str, "only")
    importlib.invalidate_caches()
    linecache.checkcache()
    loads: dict[Path, Load] = {}
    for path in paths:
        if path.is_dir():
            files = dict.fromkeys(Path(os.path.realpath(f)) for f in sorted(_python_files(path)))
            own = _load_each(leading_to_gentask(list(files)))
        else:
            own = {Path(os.path.realpath(path)): Load(path)}
        if not (operators := _operators_of(own, path)):
            raise NoOperators("no ge.Operator is defined here", Location(str(path)))
        loads = own | loads
    if paths[1:]:
        operators = _operators_of(dict(sorted(loads.items())), paths[0])
    return select_operators(operators, types, paths[0])


def is_source_name(path: Path) -> bool:
    """Whether a folder's operators are looked for in a file or folder of this name."""
    return not any(map(path.match, _NOT_SOURCES))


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
        if not is_source_name(path):
            continue
        if path.is_dir() and not path.is_symlink() and not (path / "pyvenv.cfg").exists():
            yield from _python_files(path)
        elif path.suffix.lower() == ".py" and (path.is_file() or not path.exists()):
            yield path


def _load_each(files: Sequence[Path]) -> dict[Path, Load]:
    """Load each file on its own. A failure is raised unless the file is only a helper."""
    loads: dict[Path, Load] = {}
    errors: dict[Path, InputError] = {}
    for file in files:
        # If its package has imported the file already, loading it would repeat that run.
        above = (loads.get(folder / "__init__.py") for folder in file.parents)
        packages = [load for load in above if load and file in load.modules]
        try:
            is_repeat = packages and _root(packages[0].files[0]) == _root(file)
            loads[file] = packages[0] if is_repeat else Load(file)
        except InputError as error:
            errors[file] = error
    for file, failure in errors.items():
        # A helper need not run alone: it may rely on the sys.path of the file that imports it.
        users = [load for load in loads.values() if file in load.modules]
        if not users or any(file in s.authors for load in users for s in load.sightings.values()):
            raise failure
    return loads


def _operators_of(loads: dict[Path, Load], source: Path) -> list[Operator]:
    """One complete copy of each operator that the loads define."""
    found: dict[str, Sighting] = {}
    shown: dict[tuple[Load, str], Sighting] = {}
    for file, load in loads.items():
        for sighting in load.operators_of(file):
            op = sighting.op
            first = found.setdefault(op.type, sighting)
            in_this_load = shown.setdefault((load, op.type), sighting)
            if first.identity != sighting.identity or in_this_load is not sighting:
                raise _defined_twice(first, sighting)
    copies: dict[object, dict[Load, Sighting]] = defaultdict(dict)
    for load in dict.fromkeys(loads.values()):
        for sighting in load.sightings.values():
            copies[sighting.identity][load] = shown.get((load, sighting.op.type), sighting)
    operators = []
    for sighting in found.values():
        op = _complete_copy(copies[sighting.identity])
        authors = set().union(*(each.authors for each in copies[sighting.identity].values()))
        op.source = sighting.home if authors == {sighting.home} else source.resolve()
        operators.append(op)
    return operators


def _defined_twice(first: Sighting, second: Sighting) -> InputError:
    places = [first.op.location, second.op.location]
    if places[0] == places[1] and first.home != second.home:  # both call one helper
        places = [Location(str(first.home)), Location(str(second.home))]
    return InputError(f"{first.op.type} is defined at {places[0]} too", places[1])


def _complete_copy(copies: dict[Load, Sighting]) -> Operator:
    """The copy of an operator that has what every file adds to it, such as a callback.

    If no load has such a copy, the files that add to it are loaded again, together.
    """
    authors = set().union(*(sighting.authors for sighting in copies.values()))
    # In a file that only collects operators, their helpers may clash, so its copy is tried last.
    loads = sorted(copies, key=lambda load: load.files[0] not in authors)
    for load in loads:
        if copies[load].authors == authors:
            return copies[load].op
    first = copies[loads[0]]
    files, missing = [], authors - {first.home}
    for load in loads:
        if missing & copies[load].authors:
            files.append(load.files[0])
            missing -= copies[load].authors
    if len(set(map(_root, files))) == 1:
        for sighting in Load(*files).sightings.values():
            if sighting.identity == first.identity:
                return sighting.op
    names = " and ".join(str(Location(str(file))) for file in files)
    raise InputError(
        f"{names} each add to {first.op.type}, and import from different folders",
        first.op.location,
        hint="Move them into one folder or package, or import one from the other.",
    )


def _root(file: Path) -> Path:
    return root_and_name(file)[0]
