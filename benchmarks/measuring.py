"""Timing whole processes, and the compile that commands are compared with."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from gentask import templates

ROOT = Path(__file__).resolve().parent.parent
EXAMPLE = ROOT / "examples" / "all_gather_matmul.py"
HAND_WRITTEN = ROOT / "tests" / "checks" / "cpp" / "gather.cpp"  # the same callbacks, in C++
MC2 = ROOT / "examples" / "mc2"
MOST_GROWTH = 11  # for ten times the input


class Usage(NamedTuple):
    """What a process took, with all its children. The smaller of two is the faster one."""

    seconds: float
    cpu_seconds: float
    megabytes: float
    printed_lines: int


class Figure(NamedTuple):
    """One row of the report. It meets its `target` if its `value` is no greater."""

    work: str
    value: float
    target: float | None
    unit: str = "times"
    sides: str = ""

    @classmethod
    def ratio(
        cls, work: str, seconds: float, baseline: str, baseline_seconds: float, target: float | None
    ) -> "Figure":
        sides = f"{seconds:.3g} s / {baseline_seconds:.3g} s for {baseline}"
        return cls(work, seconds / baseline_seconds, target, sides=sides)


class Compile(NamedTuple):
    """The time to compile the hand-written callbacks at -O2."""

    seconds: float
    has_real_headers: bool

    def compared(self, work: str, seconds: float, target: float) -> Figure:
        """The targets were set for GE's real headers, so they do not apply to the stand-in's."""
        own_target = target if self.has_real_headers else None
        return Figure.ratio(work, seconds, "the compile", self.seconds, own_target)


def run(*command: object, env: Mapping[str, str] = os.environ, may_fail: bool = False) -> Usage:
    """Run one process, and show its stderr only if it fails. With `may_fail`, status 1 is fine."""
    words = [*map(str, command)]
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        start = time.perf_counter()
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=errors, env=env) as process:
            printed_lines = sum(1 for _ in process.stdout or ())
            _, status, used = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - start
        if process.returncode not in (0, int(may_fail)):
            errors.seek(0)
            sys.exit(f"{errors.read()}{shlex.join(words)} exits with {process.returncode}")
    return Usage(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, printed_lines)


def gentask(*arguments: object, runs: int = 1, may_fail: bool = False, **variables: Path) -> Usage:
    """The fastest of some runs of a command, with these `variables` in its environment."""
    env = os.environ | {name: str(path) for name, path in variables.items()}
    env.pop("ASCEND_HOME_PATH", None)  # with a toolkit, `verify` would compile each file twice more
    command = sys.executable, "-m", "gentask.cli", *arguments
    return min(run(*command, env=env, may_fail=may_fail) for _ in range(runs))


def compile_hand_written(toolkit: Path | None, scratch: Path) -> Usage:
    """With the headers of this toolkit, or else with those of the stand-in for GE."""
    if toolkit:
        folders = [toolkit / "include", toolkit / "pkg_inc"]
    else:
        folders = [templates.FOLDER / "standin" / "include"]
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    flags = "-std=c++17", "-O2", "-D_GLIBCXX_USE_CXX11_ABI=0", *(f"-isystem{f}" for f in folders)
    return run(*compiler, *flags, "-c", HAND_WRITTEN, "-o", scratch / "hand_written.o")


def replaced(text: str, old: str, new: str) -> str:
    """Like `str.replace`, but it fails if an example has changed so that nothing is replaced."""
    if old not in text:
        raise ValueError(f"the benchmark's input no longer holds {old!r}")
    return text.replace(old, new)
