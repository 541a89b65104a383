"""Summing up a crash, a hang or a sanitizer's report in one line."""

import re
import signal
from functools import lru_cache
from pathlib import Path

from gentask.checks.cpp import machine_code
from gentask.checks.cpp.compiler import STANDIN
from gentask.ge.errors import Location

FRAME_FORMAT = "    #%n %S"  # the default format adds addresses and long function names
BARE_FRAME_FORMAT = "    #%n %p"

_BARE_FRAME = re.compile(r"^(    #\d+ )0x([0-9a-f]+)$", re.MULTILINE)
_FRAME = re.compile(r"^    #\d+ (.+?):(\d+)(?::\d+)?$", re.MULTILINE)
_NOT_USERS = re.compile(
    rf"{re.escape(str(STANDIN))}/|/usr/include/"
    r"|(.*/)?(include/c\+\+|libsanitizer|compiler-rt/lib|sysdeps)/"
)
_FRAMES_SHOWN = 3
_OWN_CODE = range(1 << 32)  # shared libraries are loaded above it
_lines = lru_cache(maxsize=256)(machine_code.places)
# The first match names the fault. The order matters, since an exception also ends in an abort.
_CAUSES = (
    (r"instance of '(.+)'\n +what\(\): +(.*)", r"throws \1: \2"),
    (r"instance of '(.+)'", r"throws \1"),
    (r"Assertion [`'](.+)' failed", r"fails the assertion \1"),
    (r"runtime error: (.+)", r"has undefined behaviour: \1"),
    (r"LeakSanitizer: detected memory leaks", "leaks memory allocated"),
    (r"AddressSanitizer: ((?:heap|stack)-use-after-(\w+))", r"has a use after \2 (\1)"),
    (r"AddressSanitizer: (SEGV|ABRT|FPE|BUS|ILL)", r"crashes with SIG\1"),
    (r"AddressSanitizer: (.+?)(?: on | \(|:|$)", r"is stopped by AddressSanitizer: \1"),
)


def cause(report: str, exit_status: int) -> str:
    """What ended the process, as the end of a sentence: "crashes with SIGSEGV"."""
    for pattern, template in _CAUSES:
        if found := re.search(pattern, report, re.MULTILINE):
            return found.expand(template)
    if exit_status < 0:
        return f"is ended by a signal: {signal.strsignal(-exit_status)}"
    last_lines = report.strip().splitlines()[-1:]
    return ": ".join([f"ends the process with status {exit_status}", *last_lines])


def with_lines(report: str, executable: Path) -> str:
    """The report with a source line for each address in its stacks.

    A sanitizer would take ten times as long to find the lines, and a search may crash on every run.
    """
    addresses = frozenset(int(address, 16) for _, address in _BARE_FRAME.findall(report))
    lines = _lines(executable, frozenset(filter(_OWN_CODE.__contains__, addresses)))

    def frame(found: re.Match[str]) -> str:
        place = lines.get(int(found[2], 16))
        return f"{found[1]}{place.file}:{place.line}" if place and place.line else found[0]

    return _BARE_FRAME.sub(frame, report)


def is_users(file: str) -> bool:
    """Whether a file that debug information names is neither the system's nor the stand-in's."""
    return not _NOT_USERS.match(file) and not file.endswith((".c", ".S"))


def innermost_place(report: str) -> Location | None:
    return next(iter(_frames(report)), None)


def places(report: str) -> str:
    """The user's lines in the report's first stack, and the one that freed the memory."""
    used, _, freed = report.partition("freed by thread")
    text = " at " + ", called from ".join(map(str, frames)) if (frames := _frames(used)) else ""
    return text + "".join(f"; freed at {frame}" for frame in _frames(freed)[:1])


def _frames(text: str) -> list[Location]:
    stack = text.partition("    #0 ")
    frames = (
        Location(str(Path(file)), int(line))
        for file, line in _FRAME.findall(stack[1] + stack[2].partition("\n\n")[0])
        if is_users(file)
    )
    return list(dict.fromkeys(frames))[:_FRAMES_SHOWN]
