"""What a C++ callback needs from its project: folders of headers, and the sources of helpers."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import attrs

from gentask.checks.project.folders import project_flags
from gentask.checks.project.tree import HOST_FOLDERS, Tree, content, ending_in
from gentask.ge.cpp_flags import Flags, distance
from gentask.ge.cpp_reading import read_source, written_includes
from gentask.ge.errors import InputError
from gentask.ge.files import CPP_SOURCE_SUFFIXES

if TYPE_CHECKING:
    from gentask.checks.cpp import Options, Symbol

# A function with its body, or a variable with its value. A call does not match: it has no type.
_DEFINITION = (
    rb"""^(?:[ \t]*\w[\w:<>,*&" \t]*[ \t:*&~])?%b\s*"""
    rb"(?:\([^;{}]*\)[\w\s]*[{:]|(?:\[\w*\])?\s*[={])"
)


@attrs.frozen
class Inclusion:
    """What a source includes, in any branch of the preprocessor."""

    headers: set[Path]
    folders: list[Path]  # a build needs these as -I to find the headers


class _Symbols(NamedTuple):
    defined: set[Symbol]
    used: set[Symbol]


@attrs.define(slots=False)
class Linker:
    """Takes the place of the project's build, which cannot run without a toolkit."""

    tree: Tree
    flags: Flags
    _inclusions: dict[Path, Inclusion] = attrs.Factory(dict)
    _symbols: dict[Path, _Symbols] = attrs.Factory(dict)

    def options_for(self, sources: Iterable[Path]) -> Options:
        from gentask.checks.cpp import Options

        own = {source: self.inclusion(source).folders for source in sources}
        return Options(includes=self.flags.includes, defines=self.flags.defines, own_includes=own)

    def with_helpers(self, sources: Sequence[Path]) -> list[Path]:
        """These sources, followed by the sources that define what they use."""
        found = list(sources)
        sought: set[Symbol] = set()
        for source in found:  # the list grows in this loop
            for symbol in sorted(self._symbols_of(source).used - sought):
                sought.add(symbol)
                if not any(symbol in self._symbols_of(each).defined for each in found):
                    found += filter(None, [self._definer(symbol, source)])
        return found

    def inclusion(self, source: Path) -> Inclusion:
        if source not in self._inclusions:
            inclusion, files = Inclusion(set(), []), [source]
            for file in files:  # the list grows in this loop
                for header in self._included_by(file, inclusion.folders):
                    files += [header] * (header not in inclusion.headers)
                    inclusion.headers.add(header)
            self._inclusions[source] = inclusion
        return self._inclusions[source]

    def _included_by(self, file: Path, folders: list[Path]) -> Iterator[Path]:
        from gentask.checks.cpp import is_standin_header

        for name, is_quoted in written_includes(read_source(file)):
            given = [file.parent] * is_quoted + [path.absolute() for path in self.flags.includes]
            if near := [folder / name for folder in given if (folder / name).is_file()]:
                yield Path(os.path.normpath(near[0]))
            elif is_standin_header(name) or not (is_quoted or "/" in name) or ".." in name:
                continue
            elif header := self.tree.headers.nearest(name, file):
                folder = header.parents[len(Path(name).parts) - 1]
                folders += [folder] * (folder not in folders)
                yield header

    def _symbols_of(self, source: Path) -> _Symbols:
        from gentask.checks.cpp import symbols_of

        if source not in self._symbols:
            self._symbols[source] = _Symbols(*symbols_of(source, self.options_for([source])))
        return self._symbols[source]

    def _definer(self, symbol: Symbol, user: Path) -> Path | None:
        """A candidate that does not compile is skipped, unless it belongs to a used header."""
        stems = {header.stem for header in self.inclusion(user).headers}
        for path in self._likely_to_define(symbol, user):
            try:
                if symbol in self._symbols_of(path).defined:
                    return path
            except InputError:
                if path.stem in stems:
                    raise
        return None

    def _likely_to_define(self, symbol: Symbol, user: Path) -> list[Path]:
        """Prefer a source named after a header of `user`, then one that is no stub, then near."""
        name, owner = symbol.name.encode(), symbol.owner.encode()
        definition = re.compile(_DEFINITION % re.escape(name), re.MULTILINE)
        stems = {header.stem for header in self.inclusion(user).headers}
        headers = [f"{stem}.h".encode() for stem in stems]
        found = [
            path
            for path, text in self._texts.items()
            if name in text and owner in text and definition.search(text)
            if path.stem in stems or path.parent == user.parent or any(h in text for h in headers)
        ]
        return sorted(
            found, key=lambda p: (p.stem not in stems, "stub" in p.stem, distance(p, user))
        )

    @cached_property
    def _texts(self) -> dict[Path, bytes]:
        return {path: content(path) for path in self.tree.host_sources}


def completed(files: Sequence[Path], flags: Flags) -> tuple[Sequence[Path], Options]:
    """The user's files with the helpers that their project has for them, and the options."""
    from gentask.checks.cpp import Options

    sources = [file.resolve() for file in ending_in(files, *CPP_SOURCE_SUFFIXES)]
    near = ((file, folder) for file in sources for folder in file.parents[1:3])
    inside = [file for file, folder in near if any((folder / n).is_dir() for n in HOST_FOLDERS)]
    if not inside or not all(file.is_file() for file in files):
        return files, Options(includes=flags.includes, defines=flags.defines)
    tree = Tree.around(inside[0])
    linker = Linker(tree, project_flags(tree, flags))
    linked = linker.with_helpers(sources)
    return [*files, *linked[len(sources) :]], linker.options_for(linked)
