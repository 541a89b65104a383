"""The files of a repository, listed once."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import attrs

from gentask.ge.cpp_flags import HeaderIndex
from gentask.ge.files import CONFIG_NAME, CPP_HEADER_SUFFIXES, CPP_SOURCE_SUFFIXES

# A folder that holds one of these is an operator's folder, or an msopgen project.
HOST_FOLDERS = frozenset({"op_host", "op_graph", "op_proto", "op_kernel_aicpu"})
KERNEL_FOLDER = "op_kernel"

_SUFFIXES = (*CPP_SOURCE_SUFFIXES, *CPP_HEADER_SUFFIXES, ".json", ".py")
_NOT_BUILT = frozenset({"test", "tests", "testcases", "stub", "build_out", "node_modules"})
_MARKS_OF_OUTPUT = ("CMakeCache.txt", "pyvenv.cfg")


@attrs.frozen(slots=False)
class Tree:
    """All paths are absolute. Tests, stubs, build output and hidden folders are left out."""

    root: Path
    files: dict[Path, list[Path]]  # by their operator's folder, or else under `root`
    homes: list[Path]  # the operators' folders

    @classmethod
    def around(cls, path: Path) -> "Tree":
        """The whole project of this file or folder, since operators share headers and helpers."""
        path = path.resolve()
        tree = cls(root_of(path), {}, [])
        tree._add(tree.root, tree.root, path)
        return tree

    def _add(self, folder: Path, home: Path, wanted: Path) -> None:
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in sorted(listing, key=lambda e: e.name)}
        except PermissionError:
            if folder.is_relative_to(wanted):
                raise
            return
        if any(name in entries for name in _MARKS_OF_OUTPUT) and not wanted.is_relative_to(folder):
            return
        if is_home := not HOST_FOLDERS.isdisjoint(entries):
            self.homes.append(home := folder)
        for name, entry in entries.items():
            if entry.is_dir(follow_symlinks=False):
                is_left_out = (
                    name in _NOT_BUILT or name[0] == "." or (is_home and name == "examples")
                )
                if not is_left_out or wanted.is_relative_to(entry.path):
                    self._add(folder / name, home, wanted)
            elif name.lower().endswith(_SUFFIXES) and entry.is_file():
                self.files.setdefault(home, []).append(folder / name)

    def with_suffix(self, *suffixes: str) -> Iterator[Path]:
        return (path for own in self.files.values() for path in ending_in(own, *suffixes))

    @cached_property
    def headers(self) -> HeaderIndex:
        return HeaderIndex.of(self.with_suffix(*CPP_HEADER_SUFFIXES))

    @cached_property
    def host_sources(self) -> list[Path]:
        """The C++ sources that may be part of a library which GE loads."""
        depth, sources = len(self.root.parts), self.with_suffix(*CPP_SOURCE_SUFFIXES)
        return [path for path in sources if KERNEL_FOLDER not in path.parts[depth:]]


def root_of(path: Path) -> Path:
    """Go up while the folders have a CMakeLists.txt, but not above a repository's top."""
    folder = path if path.is_dir() else path.parent
    for part in (folder, folder.parent):
        if part.name in (*HOST_FOLDERS, KERNEL_FOLDER):
            folder = part.parent
    above = [folder, *folder.parents]
    tops = [each for each in above if (each / ".git").exists() or (each / CONFIG_NAME).exists()]
    above = above[: above.index(tops[0]) + 1] if tops else above
    for each in above[1:]:
        if (each / "CMakeLists.txt").is_file():
            folder = each
        elif each != above[1]:  # the folder just above an operator may lack one
            break
    return folder


def ending_in(paths: Iterable[Path], *suffixes: str) -> list[Path]:
    return [path for path in paths if path.name.lower().endswith(suffixes)]


def content(path: Path) -> bytes:
    """The bytes to search. Without NULs, UTF-16 matches too, and its reader can then refuse it."""
    try:
        return path.read_bytes().replace(b"\0", b"")
    except OSError:
        return b""
