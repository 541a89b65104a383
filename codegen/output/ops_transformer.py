"""What the CMake of an ops-transformer tree must say, or its build skips a generated file."""

import re
from collections.abc import Iterator
from pathlib import Path

from gentask.codegen.output.files import read


def skipped_callbacks(source: Path) -> Iterator[str]:
    lists = source.parent.parent / "op_host" / "CMakeLists.txt"
    if not _says(lists, r'\bOP_MC2_ENABLE\s+"?(ON|TRUE|YES|1)\b'):
        yield f"the build skips {source} until {lists} passes OP_MC2_ENABLE ON"


def skipped_prototype(header: Path) -> Iterator[str]:
    lists = header.with_name("CMakeLists.txt")
    if not _says(lists, r"\badd_graph_plugin_sources\s*\("):
        yield f"the build skips {header} until {lists} calls add_graph_plugin_sources()"


def _says(lists: Path, pattern: str) -> bool:
    text = read(lists) if lists.is_file() else ""
    code = re.sub(r"#\[(=*)\[(?s:.*?)\]\1\]|#.*", "", text)
    return bool(re.search(pattern, code, re.IGNORECASE))
