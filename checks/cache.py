"""The folder of compiled files and reports. Each is named by a hash of all that went into it."""

import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gentask import ge

CACHE_BYTES = 1 << 30
_SPARED_SECONDS = 3600  # another run may still need a file that it used this recently
_SCRATCH = "scratch-"


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:32]


class Cache:
    """Only complete files are moved in, so several runs can share the folder without a lock."""

    def __init__(self) -> None:
        home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        self.folder = Path(os.environ.get("GENTASK_CACHE") or Path(home, "gentask")).absolute()

    def find(self, key: str) -> Path | None:
        """The file with this key, now marked as used."""
        path = self.folder / f"{key}.built"
        try:
            os.utime(path)
        except FileNotFoundError:
            return None
        return path

    def keep(self, key: str, file: Path) -> Path:
        """Move a finished file in from the scratch folder."""
        with file.open("rb") as finished:
            os.fsync(finished.fileno())  # a full disk may show only now
        return file.replace(self.folder / f"{key}.built")

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A private folder for one build, on the cache's file system."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            scratch = tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=self.folder)
        except OSError as error:
            raise ge.InputError(
                f"cannot write to the cache {self.folder}: {error.strerror}",
                hint="Set GENTASK_CACHE to another folder.",
            ) from None
        with scratch as name:
            yield Path(name)

    def prune(self) -> None:
        """Remove what killed runs left behind, and the oldest files that exceed the size limit."""
        spared = time.time() - _SPARED_SECONDS
        with suppress(FileNotFoundError):  # another run is pruning too
            for path in self.folder.glob(f"{_SCRATCH}*"):
                if path.stat().st_mtime < spared:
                    shutil.rmtree(path)
            files = [(path.stat(), path) for path in self.folder.glob("*.built")]
            total = 0
            for stat, path in sorted(files, key=lambda file: -file[0].st_mtime):
                total += stat.st_size
                if total > CACHE_BYTES and stat.st_mtime < spared:
                    path.unlink()
