"""What a compiler is told on its command line: `-D` and `-I`."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import attrs

from gentask.ge.errors import InputError, Location

_DEFINITION = re.compile(r"[A-Za-z_]\w*(\([^()]*\))?(=.*)?", re.ASCII)


@attrs.frozen(eq=False)
class HeaderIndex:
    """A project's headers by file name. It replaces the `-I` options, as the build is not run."""

    by_name: Mapping[str, Sequence[str]]

    @classmethod
    def of(cls, paths: Iterable[Path]) -> "HeaderIndex":
        by_name: dict[str, list[str]] = {}
        for path in paths:
            by_name.setdefault(path.name, []).append(str(path))
        return cls(by_name)

    def nearest(self, name: str, to: Path) -> Path | None:
        """Among the headers whose path ends in `name`, the one that is closest to the file `to`."""
        named = [Path(path) for path in self.by_name.get(Path(name).name, ())]
        parts = tuple(part for part in Path(name).parts if part != "..")
        # The build copies the file elsewhere, so its folders are only a hint.
        if name.startswith(".."):
            found = [path for path in named if set(parts) <= set(path.parts)]
        else:
            found = [path for path in named if path.parts[-len(parts) :] == parts]
        return min(found, key=lambda path: distance(path, to), default=None)


def distance(path: Path, origin: Path) -> tuple[int, int]:
    """The number of folders to go up from `origin`, and then down, to reach `path`."""
    shared = len(Path(os.path.commonpath([path.absolute(), origin.absolute()])).parts)
    return len(origin.absolute().parts) - shared, len(path.absolute().parts) - shared


def _defines(given: Iterable[str] | None) -> tuple[str, ...]:
    for define in (defines := tuple(given or ())):
        if not _DEFINITION.fullmatch(define):
            raise InputError(f"-D needs the name of a macro, as NAME or NAME=VALUE: {define!r}")
    return defines


def _includes(given: Iterable[Path] | None) -> tuple[Path, ...]:
    for folder in (includes := tuple(given or ())):
        if not folder.is_dir():
            raise InputError("there is no such folder of headers", Location(str(folder)))
    return includes


@attrs.frozen
class Flags:
    """The options for reading C++.

    Each of `defines` is `NAME` or `NAME=VALUE`. An included file is looked for in the folders
    `includes`, and then in `headers`.
    """

    defines: tuple[str, ...] = attrs.field(default=(), converter=_defines)
    includes: tuple[Path, ...] = attrs.field(default=(), converter=_includes)
    headers: HeaderIndex | None = None

    def places_of(self, name: str, includer: Path, *, is_quoted: bool) -> Iterator[Path]:
        """Where to look for an included file, in order."""
        if is_quoted:
            yield includer.parent / name
        yield from (folder / name for folder in self.includes)
        if is_quoted and self.headers and (found := self.headers.nearest(name, includer)):
            yield found


NO_FLAGS = Flags()
