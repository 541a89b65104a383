"""Snapshot files: one for each assertion, so that parallel tests never share one."""

import difflib
import os
import re
import zlib
from pathlib import Path

from gentask.ge.files import read_text

HEADER = "# gentask snapshot, format 1"
_LONGEST_STEM = 120
_UPDATE = "run pytest with --gentask-update and review the result"


def snapshot_path(test_file: Path, test_name: str, number: int) -> Path:
    """Where the `number`th snapshot of a test goes, counting from 1."""
    stem = re.sub(r"[^\w.\[\]-]", "_", test_name)[:_LONGEST_STEM]
    if stem != test_name:  # two names may have become one
        stem += f"-{zlib.crc32(test_name.encode(errors='replace')):08x}"
    suffix = f"+{number}.txt" if number > 1 else ".txt"
    return test_file.parent / "snapshots" / test_file.stem / (stem + suffix)


def write_snapshot(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.tmp")
    try:
        partial.write_text(f"{HEADER}\n{text}\n", encoding="utf-8", newline="\n")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def snapshot_mismatch(path: Path, text: str) -> str:
    """Why the file does not hold `text`; empty if it does."""
    if not path.exists():
        return f"there is no snapshot {path}; {_UPDATE}"
    header, _, saved = read_text(path).partition("\n")
    if header != HEADER:
        return f"{path} starts with {header!r}, but this gentask reads {HEADER!r}; {_UPDATE}"
    sides = saved.splitlines(), text.splitlines()
    diff = "\n".join(difflib.unified_diff(*sides, str(path), "now", lineterm=""))
    return diff and f"the layout has changed; if that is right, {_UPDATE}\n{diff}"
