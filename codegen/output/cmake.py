"""`gentask.cmake`, which builds everything that any run has generated in its folder.

Each path in it is relative to that file, so the folder can move.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import attrs

from gentask import ge, templates
from gentask.codegen.output.files import stamp_of
from gentask.ge.errors import Location

_HERE = "${CMAKE_CURRENT_LIST_DIR}"
# CMake splits lists at `;` outside brackets, reads `$<` again when it generates, and takes a
# backslash for a slash. No escape protects a path from all three.
_UNUSABLE = re.compile(r"[;\[\]\\\n\r]|\$<")
_ARGUMENT = r'"(?:\\.|[^"\\])*"|[^\s()"]+'

Argument = str | Path  # of `gentask generate`; a path is absolute


@attrs.frozen
class Run:
    """A call of `generate` that the build can repeat."""

    source: Path
    options: tuple[Argument, ...]  # all but --op
    only: frozenset[str] = frozenset()  # the values of --op

    def includes(self, other: "Run") -> bool:
        """Whether this run generates every operator that `other` does."""
        has_operators = not self.only or (bool(other.only) and other.only <= self.only)
        return has_operators and other.source.is_relative_to(self.source)

    def arguments(self) -> list[Argument]:
        return [self.source, *self.options, *(w for op in sorted(self.only) for w in ("--op", op))]


def with_run(runs: Iterable[Run], new: Run) -> list[Run]:
    """`runs` and `new`, without any run that another one includes or whose source is gone."""
    kept = [run for run in runs if run.source.exists()]
    for run in kept:
        if run.includes(new) and (run.options == new.options or not new.includes(run)):
            return kept
        if run.only and new.only and (run.source, run.options) == (new.source, new.options):
            new = attrs.evolve(new, only=run.only | new.only)
    kept = [run for run in kept if not new.includes(run)]
    return sorted([*kept, new], key=lambda run: run.source)


@attrs.frozen(kw_only=True)
class Build:
    """What the CMake file builds, and how it would generate all of it again."""

    path: Path
    sources: Sequence[Path] = ()
    include_dirs: Sequence[Path] = ()
    proto_headers: Sequence[Path] = ()
    inputs: Sequence[Path] = ()  # the prototypes that the Python loads
    runs: Sequence[Run] = ()

    @classmethod
    def read(cls, path: Path) -> "Build":
        """What the generated file at `path` lists, without the files that are gone."""
        stamp = stamp_of(path)
        text = stamp.body if stamp else ""

        def calls(start: str) -> Iterator[list[Argument]]:
            for found in re.finditer(rf"{start}\s((?:\s*(?:{_ARGUMENT})(?=[\s)]))*)", text):
                yield [_parsed(word, path) for word in re.findall(_ARGUMENT, found[1])]

        def paths(name: str) -> list[Path]:
            listed = (each for call in calls(rf"set\(\s*{name}") for each in call)
            return [each for each in listed if isinstance(each, Path) and each.exists()]

        return cls(
            path=path,
            sources=paths("GENTASK_SOURCES"),
            include_dirs=paths("GENTASK_INCLUDE_DIRS"),
            runs=[run for call in calls(r'(?:_gentask\(|}")\s*generate') for run in _run(call)],
        )

    def text(self) -> str:
        sources = [run.source for run in self.runs]
        return templates.render(
            "registration/gentask.cmake.j2",
            sources=self.quoted(self.sources),
            include_dirs=self.quoted(self.include_dirs),
            proto_headers=self.quoted(self.proto_headers),
            inputs=self.quoted(self.inputs),
            folders=self.quoted(each / "*.py" for each in sources if each.is_dir()),
            siblings=self.quoted(each.parent / "*.py" for each in sources if not each.is_dir()),
            runs=[
                " ".join(_spelt(each, self.path) for each in run.arguments()) for run in self.runs
            ],
        )

    def quoted(self, paths: Iterable[Path]) -> list[str]:
        return sorted({_spelt(path, self.path) for path in paths})


def _spelt(argument: Argument, file: Path) -> str:
    """An argument as the CMake file at `file` spells it."""
    if isinstance(argument, str):
        return argument
    relative = Path(os.path.relpath(argument.resolve(), file.parent.resolve())).as_posix()
    if found := _UNUSABLE.search(relative):
        raise ge.InputError(f"CMake cannot use a path with {found[0]!r}", Location(str(argument)))
    escaped = re.sub(r'["$]', r"\\\g<0>", relative)
    return f'"{_HERE}"' if relative == "." else f'"{_HERE}/{escaped}"'


def _parsed(word: str, file: Path) -> Argument:
    """The reverse of `_spelt`."""
    if not word.startswith(f'"{_HERE}'):
        return word
    relative = re.sub(r"\\(.)", r"\1", word[1:-1].removeprefix(_HERE).removeprefix("/"))
    return (file.parent.resolve() / relative).resolve()


def _run(arguments: Sequence[Argument]) -> Iterator[Run]:
    """The run that these arguments of `gentask generate` describe, if they start with a source."""
    pairs = zip(arguments[1::2], arguments[2::2], strict=False)
    options = [(name, value) for name, value in pairs if str(name).startswith("-")]
    if arguments and isinstance(arguments[0], Path):
        yield Run(
            arguments[0],
            tuple(word for option in options if option[0] != "--op" for word in option),
            frozenset(str(value) for name, value in options if name == "--op"),
        )
