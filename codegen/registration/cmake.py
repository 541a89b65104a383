"""Writing `gentask.cmake`. Each path in it is relative to that file."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import attrs

from gentask import ge, templates
from gentask.ge.errors import Location

_HERE = "${CMAKE_CURRENT_LIST_DIR}"
# CMake splits lists at `;` outside brackets, reads `$<` again when it generates, and takes a
# backslash for a slash. No escape survives all of that.
_UNUSABLE = re.compile(r"[;\[\]\\\n\r]|\$<")


@attrs.frozen(kw_only=True)
class Build:
    """What the CMake file builds, and how it would generate all of it again."""

    path: Path
    sources: Sequence[Path]
    include_dirs: Sequence[Path]
    proto_headers: Sequence[Path]
    python: Path  # SRC
    inputs: Sequence[Path]  # further files that the output depends on
    folder: Path  # DIR
    options: Sequence[str]

    def text(self) -> str:
        is_folder = self.python.is_dir()
        return templates.render(
            "registration/gentask.cmake.j2",
            sources=self._quoted(self.sources),
            include_dirs=self._quoted(self.include_dirs),
            proto_headers=self._quoted(self.proto_headers),
            python=self._quoted([self.python])[0],
            glob="GLOB_RECURSE" if is_folder else "GLOB",
            pattern=self._quoted([(self.python if is_folder else self.python.parent) / "*.py"])[0],
            inputs=self._quoted(self.inputs),
            folder=self._quoted([self.folder])[0],
            options=" ".join(self.options),
        )

    def _quoted(self, paths: Iterable[Path]) -> list[str]:
        return list(dict.fromkeys(map(self._argument, paths)))

    def _argument(self, path: Path) -> str:
        relative = Path(os.path.relpath(path.resolve(), self.path.parent.resolve())).as_posix()
        if found := _UNUSABLE.search(relative):
            raise ge.InputError(f"CMake cannot use a path with {found[0]!r}", Location(str(path)))
        escaped = re.sub(r'["$]', r"\\\g<0>", relative)
        return f'"{_HERE}"' if relative == "." else f'"{_HERE}/{escaped}"'
