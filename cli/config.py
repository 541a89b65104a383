"""`gentask.toml`, which holds a project's options under the names of their flags."""

import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from gentask import ge
from gentask.ge.decoding import Text, expect
from gentask.ge.errors import Location
from gentask.ge.files import CONFIG_NAME, read_text
from gentask.ge.wording import did_you_mean

COMMANDS = ("check", "generate", "verify")


class _Key(NamedTuple):
    """A key of the file, and the `parameter` of the `commands` that it sets."""

    parameter: str
    commands: Sequence[str]
    type: type = str
    repeats: bool = True


_JUDGING = ("check", "verify")
_KEYS = {
    "src": _Key("sources", COMMANDS, Path),
    "op": _Key("op", COMMANDS),
    "cann": _Key("cann", COMMANDS, repeats=False),
    "cases": _Key("cases", _JUDGING, Path, repeats=False),
    "cpp": _Key("cpp", _JUDGING, Path),
    "include": _Key("includes", _JUDGING, Path),
    "define": _Key("defines", _JUDGING),
    "baseline": _Key("baseline", _JUDGING, Path, repeats=False),
    "kernel": _Key("kernels", ["check"], Path),
    "strict": _Key("strict", ["check"], bool, repeats=False),
    "output": _Key("folder", ["generate"], Path, repeats=False),
    "emit": _Key("emit", ["generate"]),
    "layout": _Key("layout", ["generate"], repeats=False),
    "header": _Key("header", ["generate"], Path, repeats=False),
}
_OTHER_NAMES = {"I": "include", "D": "define", "o": "output", "source": "src", "SRC": "src"}


def folders_above(path: Path) -> Iterator[Path]:
    """This folder, or this file's folder, and those above it up to the top of its repository."""
    path = Path(os.path.realpath(path))  # `resolve` would raise on a link that leads to itself
    for folder in (path, *path.parents) if path.is_dir() else path.parents:
        yield folder
        if (folder / ".git").exists():
            return


def find(sources: Sequence[str]) -> Path | None:
    """The nearest gentask.toml above the first SRC, or else above the current folder."""
    starts = [*map(Path, sources[:1]), Path()]
    files = (folder / CONFIG_NAME for start in starts for folder in folders_above(start))
    return next(filter(Path.is_file, files), None)


def defaults(file: Path, command: str) -> dict[str, Any]:
    """The file's values for this command's parameters. The other commands' keys are checked too."""
    try:
        document = msgspec.toml.decode(read_text(file))
        tables = {name: expect(document.pop(name, {}), dict[str, Any], name) for name in COMMANDS}
        found = {name: _values(table, file.parent, name) for name, table in tables.items()}
        given = _values(document, file.parent, None) | found[command]
    except (msgspec.DecodeError, RecursionError) as error:
        raise ge.InputError(f"this is not TOML: {error}", Location(str(file))) from None
    except ge.InputError as error:
        raise error.at(Location(str(file))) from None
    return {
        _KEYS[key].parameter: value
        for key, value in given.items()
        if command in _KEYS[key].commands
    }


def _values(table: Mapping[str, Any], folder: Path, command: str | None) -> dict[str, Any]:
    known = [name for name, key in _KEYS.items() if command in (None, *key.commands)]
    values: dict[str, Any] = {}
    for written, value in table.items():
        name = _OTHER_NAMES.get(written, written)
        if name not in known:
            where = f" of [{command}]" if command else ""
            raise ge.InputError(f"{written!r} is no option{where}; {did_you_mean(name, known)}")
        if name in values:
            raise ge.InputError(f"{name!r} is given twice, once as {written!r}")
        key = _KEYS[name]
        listed = value if key.repeats and isinstance(value, list) else [value]
        items = [expect(item, bool if key.type is bool else Text, written) for item in listed]
        if key.type is Path:
            items = [str(path) for item in items for path in _paths(folder, item)]
        values[name] = items if key.repeats else items[0]
    return values


def _paths(folder: Path, text: str) -> list[Path]:
    """Expand a pattern as a shell does. One that matches nothing stays, and fails as a path."""
    matches = glob.glob(text, root_dir=folder, recursive=True) if "*" in text else []  # noqa: PTH207
    return [from_here(folder / name) for name in sorted(matches) or [text]]


def from_here(path: Path) -> Path:
    """The path as messages show it: relative, if it is below the current folder."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
