"""One running process of a compiled program, and the messages to and from it."""

import os
import select
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gentask import ge
from gentask.checks.cpp import faults
from gentask.checks.cpp.services import Services
from gentask.checks.cpp.wire import LENGTH, Value, pack, unpack
from gentask.checks.faults import Fault

MEMORY_MIB = 2048
OUTPUT_BYTES = 1 << 20  # of what one callback prints; the end is kept
REPORT_SECONDS = 20.0  # for a sanitizer to look up its stack, on a busy machine

_CHUNK = 1 << 16
_STACKS = f"symbolize=1:stack_trace_format='{faults.FRAME_FORMAT}'"
_BARE_STACKS = f"symbolize=0:stack_trace_format='{faults.BARE_FRAME_FORMAT}'"
_COMMON = "log_path=stderr:color=never"
_SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": f"{_COMMON}:handle_abort=1:handle_sigill=1:detect_stack_use_after_return=1"
    f":print_legend=0:quarantine_size_mb=16:hard_rss_limit_mb={MEMORY_MIB}",
    "UBSAN_OPTIONS": f"{_COMMON}:print_stacktrace=1",
    # Between callbacks nothing on the stack owns memory, and a stale pointer would hide a leak.
    "LSAN_OPTIONS": "use_stacks=0:use_registers=0",
}


class Hang(Fault):
    """A C++ callback did not return in time."""


class Process:
    """A child that talks over a socket on its standard input. What it prints goes to a pipe."""

    def __init__(self, executable: Path, recording: int | None = None) -> None:
        """`recording` is the descriptor of the memory that a watched program shares."""
        self._executable = executable
        self._channel, theirs = socket.socketpair()
        self._inbox = bytearray()
        self._output = bytearray()
        with theirs:
            try:
                self._child = subprocess.Popen(
                    [executable],
                    stdin=theirs.fileno(),
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    pass_fds=() if recording is None else (recording,),
                    env=_environment(_STACKS if recording is None else _BARE_STACKS),
                    start_new_session=True,
                )
            except OSError as error:
                self._channel.close()
                raise ge.InputError(f"cannot run {executable}: {error.strerror}") from None
        assert self._child.stdout is not None
        self._pipe = self._child.stdout
        self._poll = select.poll()
        self._poll.register(self._channel, select.POLLIN)
        self._poll.register(self._pipe, select.POLLIN)

    def send(self, fields: Iterable[Value]) -> None:
        with suppress(ConnectionError):  # the next read finds that it has died, and why
            self._channel.sendall(pack([fields]))

    def serve(self, services: Services, who: str, seconds: float) -> None:
        """Answer the child's calls until it is ready for a request. After a `Fault` it is dead."""
        deadline = time.monotonic() + seconds
        try:
            while True:
                name, *fields = unpack(self._receive(deadline))
                if name == b"ready":
                    break
                reply = getattr(services, name.decode())(*fields)
                if reply is not None:
                    self.send(reply)
        except EOFError:
            report = self._final_report()
            what = faults.cause(report, self._child.returncode)
            raise _fault(Fault, f"{who} {what}", report) from None
        except TimeoutError:
            raise self._timed_out(who, seconds) from None
        except (ValueError, ge.GenTaskError) as error:
            raise Fault(f"{who} gives GE a value that it cannot use: {error}") from None
        if self._output:
            sys.stderr.write(self._output.decode(errors="replace"))
            self._output.clear()

    def close(self) -> None:
        if self._child.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._child.pid, signal.SIGKILL)  # with whatever it started
            self._child.wait()
        self._channel.close()
        self._pipe.close()

    def _receive(self, deadline: float) -> bytes:
        inbox = self._inbox
        while len(inbox) < LENGTH.size or len(inbox) < LENGTH.size + LENGTH.unpack_from(inbox)[0]:
            left = deadline - time.monotonic()
            if left <= 0:
                raise TimeoutError
            for descriptor, _ in self._poll.poll(left * 1000):
                if descriptor != self._channel.fileno():
                    self._read_output()
                    continue
                try:
                    data = self._channel.recv(_CHUNK)
                except ConnectionError:
                    data = b""
                if not data:
                    raise EOFError
                inbox += data
        end = LENGTH.size + LENGTH.unpack_from(inbox)[0]
        message = bytes(inbox[LENGTH.size : end])
        del inbox[:end]
        return message

    def _read_output(self) -> bool:
        """False once there will be no more."""
        data = os.read(self._pipe.fileno(), _CHUNK)
        self._output += data
        del self._output[:-OUTPUT_BYTES]
        return bool(data)

    def _timed_out(self, who: str, seconds: float) -> Fault:
        if b"Sanitizer" in self._output or b"runtime error:" in self._output:
            report = self._final_report()  # it is not hung, only slow to write its report
            return _fault(Fault, f"{who} {faults.cause(report, 1)}", report)
        os.kill(self._child.pid, signal.SIGABRT)  # makes the sanitizer print where it is
        report = self._final_report()
        return _fault(Hang, f"{who} hangs: timed out after {seconds:g} s", report)

    def _final_report(self) -> str:
        deadline = time.monotonic() + REPORT_SECONDS
        self._poll.unregister(self._channel)
        while (left := deadline - time.monotonic()) > 0:
            if not self._poll.poll(left * 1000) or not self._read_output():
                break
        self.close()
        return faults.with_lines(self._output.decode(errors="replace"), self._executable)


def _fault(kind: type[Fault], what: str, report: str) -> Fault:
    return kind(what + faults.places(report), report, faults.innermost_place(report))


def _environment(stacks: str) -> dict[str, str]:
    """What the loader and the sanitizers need. The stand-in's `getenv` shows none of it."""
    kept = ("PATH", "LD_LIBRARY_PATH", "ASAN_SYMBOLIZER_PATH")
    return {name: os.environ[name] for name in kept if name in os.environ} | {
        name: f"{os.environ.get(name, '')}:{ours}:{stacks}"
        for name, ours in _SANITIZER_OPTIONS.items()
    }
