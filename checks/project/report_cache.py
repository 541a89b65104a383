"""The reports of the last run, which stay valid until a file that they depend on changes."""

import hashlib
import os
import pickle
import shutil
import sys
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import attrs

from gentask import ge
from gentask.checks.cache import Cache, digest
from gentask.checks.project.folders import OperatorFolder, Project
from gentask.checks.project.results import OperatorReport
from gentask.ge.releases import current_release

_OUR_FOLDERS = ("ge", "kernels", "checks", "templates")


@attrs.frozen
class _Kept:
    folder: OperatorFolder
    hashes: dict[Path, bytes | None]
    reports: list[OperatorReport]


class ReportCache:
    """Each project has one file in the cache. If that cannot be used, everything is checked."""

    def __init__(self, project: Project, only: Collection[str]) -> None:
        self._started = time.time()
        self._cache = Cache()
        self._hash = cache(_hash)
        flags, names = project.flags, [project.tree.headers.by_name, project.tree.host_sources]
        # The names count, because a new file may be a header or a helper of any operator.
        self._setting = digest(_our_code(), _compilers(), current_release().name, names)
        # The current folder counts, because messages give paths relative to it.
        self._key = digest(project.path, Path.cwd(), flags.defines, flags.includes, sorted(only))
        self._kept: dict[Path, _Kept] = {}
        with suppress(OSError, pickle.UnpicklingError, EOFError):
            if found := self._cache.find(self._key):
                setting, _, data = found.read_bytes().partition(b"\n")
                # Pickle adds no risk: gentask also runs the programs in this folder.
                self._kept = pickle.loads(data) if setting.decode() == self._setting else {}

    def recall(self, folder: OperatorFolder) -> list[OperatorReport] | None:
        kept = self._kept.get(folder.path)
        if kept and kept.folder == folder:
            is_same = all(self._hash(path) == known for path, known in kept.hashes.items())
            return kept.reports if is_same else None
        return None

    def note(
        self, folder: OperatorFolder, files: Iterable[Path], reports: list[OperatorReport]
    ) -> None:
        """Keep the reports, unless one of their files was saved during this run."""
        hashes = {path: self._hash(path) for path in files}
        is_repeatable = all(report.is_repeatable for report in reports)
        with suppress(OSError):
            saved = (path.stat().st_ctime for path, known in hashes.items() if known)
            if is_repeatable and max(saved, default=0) < self._started:
                self._kept[folder.path] = _Kept(folder, hashes, reports)

    def save(self) -> None:
        with suppress(ge.InputError, OSError), self._cache.scratch() as scratch:
            file = scratch / "reports"
            file.write_bytes(f"{self._setting}\n".encode() + pickle.dumps(self._kept))
            self._cache.keep(self._key, file)


def _hash(path: Path) -> bytes | None:
    try:
        return hashlib.sha256(path.read_bytes()).digest()
    except OSError:
        return None


def _our_code() -> str:
    folders = [Path(ge.__file__).parents[1] / name for name in _OUR_FOLDERS]
    files = sorted(path for folder in folders for path in folder.rglob("*.*"))
    return digest(sys.version, [_hash(path) for path in files if path.suffix != ".pyc"])


def _compilers() -> object:
    found = filter(None, map(shutil.which, [os.environ.get("CXX", ""), "g++", "clang++", "c++"]))
    return os.environ.get("CXX"), [(path, Path(path).stat().st_mtime) for path in found]
