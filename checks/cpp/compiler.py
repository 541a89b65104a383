"""Finding the C++ compiler, and running it in parallel without leaving a process behind."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gentask import ge, templates
from gentask.ge.errors import Location

STANDIN = templates.FOLDER / "standin"
COMPILE_SECONDS = 600
DIAGNOSTIC_LINES = 40

INSTALL_HINT = (
    "Install one with its sanitizers: `apt install g++`, `dnf install gcc-c++ libasan libubsan`, "
    "or for clang `apt install clang libclang-rt-dev`. $CXX chooses among several."
)
_USUAL_NAMES = ("g++", "clang++", "c++")
_MISSING_HEADER = re.compile(rb"fatal error: .*(No such file or directory|file not found)")
_HEADER_ADVICE = (
    "Name the header's folder with -I. If it is a header of CANN, write a small one of that name "
    "with only what you use."
)
_SEARCH_PATHS = ("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")


class CompileError(ge.InputError):
    """The compiler or the linker refused. The hint holds its first messages."""

    @property
    def first_error(self) -> Location | None:
        """Where the compiler first complains, if that is in a file of the user's."""
        for file, line in re.findall(r"^(/.+?):(\d+):\d+: (?:fatal )?error", self.hint, re.M):
            if not Path(file).is_relative_to(STANDIN):
                return Location(file, int(line))
        return None


class Compiler:
    """Runs `command`, else $CXX, else g++ or clang++. It may be several words: `ccache g++`."""

    def __init__(self, command: str | None, scratch: Path) -> None:
        self._command = _find(command or os.environ.get("CXX", "").strip())
        self._scratch = scratch
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._is_stopped = False
        version = self.run(["--version"], f"{shlex.join(self._command)} is no C++ compiler")
        self.is_gcc = b"Free Software Foundation" in version
        self.identity = self._command, version, [os.environ.get(name) for name in _SEARCH_PATHS]

    def run(self, arguments: Sequence[str | Path], failure: str, cwd: Path | None = None) -> bytes:
        """What the compiler prints. `failure` is the message if it fails. Any thread may call."""
        with self._lock:
            if self._is_stopped:
                raise CompileError("the build was stopped")
            try:
                child = subprocess.Popen(
                    [*self._command, *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    cwd=cwd,
                    env=os.environ | {"TMPDIR": str(self._scratch), "LC_ALL": "C"},
                    start_new_session=True,  # so that its own children can be ended with it
                )
            except OSError as error:
                raise CompileError(f"cannot run {self._command[0]}: {error.strerror}") from None
            self._running.add(child)
        with child:
            try:
                output, messages = child.communicate(timeout=COMPILE_SECONDS)
            except subprocess.TimeoutExpired:
                raise CompileError(f"{failure}: timed out after {COMPILE_SECONDS} s") from None
            finally:
                with self._lock:
                    _end(child)
                    self._running.remove(child)
        if child.returncode:
            if b"No space left on device" in messages:
                failure = f"the disk of {self._scratch.parent} is full; GENTASK_CACHE moves it"
            hint = _first_lines(messages.decode(errors="replace"))
            if _MISSING_HEADER.search(messages):
                hint += f"\n{_HEADER_ADVICE}"
            raise CompileError(failure, hint=hint)
        return output

    def stop(self) -> None:
        """End every run, and refuse new ones."""
        with self._lock:
            self._is_stopped = True
            for child in self._running:
                _end(child)


def _find(command: str) -> list[str]:
    if not command:
        if path := next(filter(None, map(shutil.which, _USUAL_NAMES)), None):
            return [path]
        raise ge.InputError("there is no C++ compiler: neither g++ nor clang++", hint=INSTALL_HINT)
    try:
        name, *arguments = [command] if shutil.which(command) else shlex.split(command)
    except ValueError as error:
        raise ge.InputError(f"cannot read the compiler's command {command!r}: {error}") from None
    if path := shutil.which(name):
        return [str(Path(path).absolute()), *arguments]
    raise ge.InputError(f"the C++ compiler {name!r} was not found", hint=INSTALL_HINT)


def _end(child: "subprocess.Popen[bytes]") -> None:
    if child.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)


def _first_lines(text: str) -> str:
    lines = text.rstrip().splitlines()
    if (more := len(lines) - DIAGNOSTIC_LINES) > 0:
        lines[DIAGNOSTIC_LINES:] = [f"({more} more lines)"]
    return "\n".join(lines)
