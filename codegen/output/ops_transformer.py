"""Warnings where the CMake of an ops-transformer tree would skip a generated file."""

import re
from collections.abc import Iterator
from pathlib import Path

from gentask import templates
from gentask.codegen.output.cmake import Build
from gentask.codegen.output.files import read

SHARED_CMAKE = Path("common/op_graph/gentask_shared.cmake")
SHARED_LISTS = Path("common/CMakeLists.txt")  # must include that file
_LINE = "include(op_graph/gentask_shared.cmake)"


def shared_cmake(build: Build) -> str:
    """The text of SHARED_CMAKE, which adds the sources that the build's glob does not find."""
    return templates.render(
        "registration/gentask_shared.cmake.j2",
        line=_LINE,
        sources=build.quoted(build.sources),
        include_dirs=build.quoted(build.include_dirs),
    )


def skipped_shared_sources(family: Path) -> Iterator[str]:
    lists = family / SHARED_LISTS
    if not _says(lists, r"\binclude\s*\([^)]*gentask_shared\.cmake"):
        yield f"the build skips the shared sources until {lists} has this line:\n{_LINE}"


def skipped_callbacks(source: Path) -> Iterator[str]:
    lists = source.parent.parent / "op_host" / "CMakeLists.txt"
    if not _says(lists, r'\bOP_MC2_ENABLE\s+"?(ON|TRUE|YES|1)\b'):
        yield f"the build skips {source} until {lists} passes OP_MC2_ENABLE ON"


def skipped_prototype(header: Path) -> Iterator[str]:
    lists = header.with_name("CMakeLists.txt")
    if not _says(lists, r"\badd_graph_plugin_sources\s*\("):
        yield f"the build skips {header} until {lists} calls add_graph_plugin_sources()"


def _says(lists: Path, pattern: str) -> bool:
    """Whether the CMake file exists, and has `pattern` outside its comments."""
    text = read(lists) if lists.is_file() else ""
    code = re.sub(r"#\[(=*)\[(?s:.*?)\]\1\]|#.*", "", text)
    return bool(re.search(pattern, code, re.IGNORECASE))
