"""Snapshot files: one for each assertion, so that parallel tests never share one."""

import difflib
import os
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pytest

from gentask.ge.errors import InputError
from gentask.ge.files import read_text

HEADER = "# gentask snapshot, format 1"
USED_SNAPSHOTS = pytest.StashKey[list[Path]]()  # on each test
_LONGEST_STEM = 120
_UPDATE = "run pytest with --gentask-update and review the result"


def use_snapshot(test: pytest.Item, number: int) -> Path:
    """The file of a test's `number`th snapshot, counting from 1. An update will keep it."""
    # Not its node id, to which pytest-xdist may add a group.
    classes = [node.name for node in test.listchain() if isinstance(node, pytest.Class)]
    test_name = ".".join([*classes, test.name]).replace("::", ".")
    stem = re.sub(r"[^\w.\[\]-]", "_", test_name)[:_LONGEST_STEM]
    if stem != test_name:  # two names may have become one
        stem += f"-{zlib.crc32(test_name.encode(errors='replace')):08x}"
    suffix = f"+{number}.txt" if number > 1 else ".txt"
    path = _folder(test.path) / (stem + suffix)
    test.stash.setdefault(USED_SNAPSHOTS, []).append(path)
    return path


def update_snapshot(path: Path, text: str) -> None:
    """Write the file, unless it holds `text` already."""
    with suppress(InputError):  # one that cannot be read is replaced
        if not snapshot_mismatch(path, text):
            return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.tmp")
    try:
        partial.write_text(f"{HEADER}\n{text}\n", encoding="utf-8", newline="\n")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def snapshot_mismatch(path: Path, text: str) -> str:
    """Why the file does not hold `text`. The result is empty if it does."""
    if not path.exists():
        return f"there is no snapshot {path}; {_UPDATE}"
    header, _, saved = read_text(path).partition("\n")
    if header != HEADER:
        return f"{path} starts with {header!r}, but this gentask reads {HEADER!r}; {_UPDATE}"
    sides = saved.splitlines(), text.splitlines()
    diff = "\n".join(difflib.unified_diff(*sides, str(path), "now", lineterm=""))
    return diff and f"the layout has changed; if that is right, {_UPDATE}\n{diff}"


def remove_unused_snapshots(test_file: Path, used: Iterable[Path]) -> list[Path]:
    """Remove the test file's other snapshots, and its folder if that leaves it empty."""
    folder = _folder(test_file)
    # Compare inodes, because a file system may ignore letter case.
    kept = {path.stat().st_ino for path in used if path.exists()}
    files = filter(_is_snapshot, sorted(folder.glob("*.txt")))
    unused = [path for path in files if path.stat().st_ino not in kept]
    for path in unused:
        path.unlink()
    if unused and not folder.is_symlink() and not any(folder.iterdir()):
        folder.rmdir()
    return unused


def _folder(test_file: Path) -> Path:
    return test_file.parent / "snapshots" / test_file.stem


def _is_snapshot(path: Path) -> bool:
    try:
        return path.is_file() and read_text(path).partition("\n")[0] == HEADER
    except InputError:
        return False
