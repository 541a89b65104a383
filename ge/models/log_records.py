"""Joining the lines that `templates/support/case_log.h` writes, one record for each callback."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import attrs

from gentask.ge.errors import InputError, Location
from gentask.ge.file_kinds import HEAD_BYTES, FileKind, kind_of_file
from gentask.ge.files import opened

Process = tuple[str, str]  # the launcher's label and the process id; a line may have neither

_LINE_BYTES = 1 << 16  # CANN cuts its own lines at 1,024
_MARK = "gentask case"
_PART = re.compile(_MARK + r" (-?\d{1,20}) bytes (\d{1,9})-(\d{1,9}) of (\d{1,9}) \|")
# `[DEBUG] OP(4711,python3):`, from the runtime's dlog_message.c.
_PROCESS_ID = re.compile(r"\] \w{1,32}\((\d{1,10}),")
# Containers repeat process ids. torchrun writes `[rank0]:`, mpirun `[1,0]<stdout>:` or `[0] `,
# and srun `0: `. The rest of a prefix may hold the time, so it says nothing about the process.
_LABEL = re.compile(r"\[[a-zA-Z_]{0,32} ?\d{1,9}(,\d{1,9})?\](<\w{1,8}>)?:|^\[\d+\] |^ *\d+: ")
_UTF16_MARK = "\0".join(_MARK)  # in either byte order
_UTF16_TEXT = re.compile("(?:[ -~]\0){8}")
_UTF16_BOMS = tuple(bom.decode("latin-1") for bom in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


@attrs.frozen
class Record:
    """A node as one callback found it. Only GenerateTask's has `tasks`."""

    process: Process
    case: dict[str, Any]


@attrs.frozen
class _Part:
    """The piece of a record that one message holds."""

    process: Process
    node_id: str
    start: int
    size: int  # of the whole record
    data: bytes
    location: Location


def records_in_log(path: Path) -> Iterator[Record]:
    """The records, in the order in which they end. There is at least one."""
    pending: dict[tuple[Process, str, int, int], list[tuple[bytearray, Location]]] = {}
    for part in _parts(path):
        writer = part.process, part.node_id, part.size
        data, first_line = bytearray(), part.location
        if part.start:
            waiting = pending.pop((*writer, part.start), None)
            if not waiting:
                raise _incomplete(part.location)
            (data, first_line), *others = waiting
            if any(other != data for other, _ in others):
                reason = "two nodes are logged at once, and no process id tells their lines apart"
                hint = "Give each process's own log, and compile one graph at a time in it."
                raise InputError(reason, part.location, hint=hint)
            if others:
                pending[(*writer, part.start)] = others
        data += part.data
        if len(data) == part.size:
            yield Record(part.process, _decoded(data, part.location))
        else:
            pending.setdefault((*writer, len(data)), []).append((data, first_line))
    if pending:
        (_, first_line), *_ = next(iter(pending.values()))
        reason = "the log ends in the middle of a node, which starts here"
        raise InputError(reason, first_line, hint="Give the whole log.")


def _parts(path: Path) -> Iterator[_Part]:
    is_empty, starts_as_utf16, head = True, False, ""
    for number, line in enumerate(_lines(path), 1):
        if "\0" in line and _UTF16_MARK in line:
            raise _utf16(path)
        if number == 1:
            starts_as_utf16 = line.startswith(_UTF16_BOMS) or bool(_UTF16_TEXT.search(line))
        if len(head) < HEAD_BYTES:
            head += line
        if _MARK in line:
            for part in _parts_of_line(line, Location(str(path), number)):
                is_empty = False
                yield part
    if is_empty and starts_as_utf16:
        raise _utf16(path)
    if is_empty:
        raise _no_node(path, head)


def _lines(path: Path) -> Iterator[str]:
    """The lines of a log, with one character for each byte, since a log may mix encodings."""
    with opened(path) as file:
        log = io.TextIOWrapper(file, encoding="latin-1")
        while line := log.readline(_LINE_BYTES):
            yield line if line.endswith("\n") else line + _end_of_line(log)


def _end_of_line(log: TextIO) -> str:
    """Skip the middle of a huge line, and return its end, where a message may follow a dump."""
    end = ""
    while not end.endswith("\n") and (more := log.readline(_LINE_BYTES)):
        end = end[-_LINE_BYTES:] + more
    return end


def _parts_of_line(line: str, location: Location) -> Iterator[_Part]:
    """The parts in one line. There are several if two ranks wrote at the same time."""
    while found := _PART.search(line):
        prefix, rest = line[: found.start()], line[found.end() :]
        start, end, size = map(int, found.group(2, 3, 4))
        if not start < end <= size or not rest.startswith("|", end - start):
            raise _incomplete(location)
        labels = [label[0] for label in _LABEL.finditer(prefix.removeprefix("\xef\xbb\xbf"))]
        process = "".join(labels[-1:]), "".join(_PROCESS_ID.findall(prefix)[-1:])
        yield _Part(process, found[1], start, size, rest[: end - start].encode("latin-1"), location)
        line = rest[end - start + 1 :]


def _decoded(data: bytearray, location: Location) -> dict[str, Any]:
    try:
        logged = json.loads(data)
    except (ValueError, RecursionError):
        logged = None
    match logged:
        case {"op": str(), "node": {"name": str(), "attrs": dict(), "workspaces": list()}}:
            return dict(logged)
    raise InputError("this is not a node as gentask logs it", location)


def _no_node(path: Path, head: str) -> InputError:
    hint = "Compile the graph with ASCEND_GLOBAL_LOG_LEVEL=0, and give that run's log."
    reason, kind = "no node is logged here", kind_of_file(head.encode("latin-1"))
    if kind is FileKind.LOG:
        reason = f"{reason}: {kind.what}"
        hint = f"{kind.advice}\nOnly code from `gentask generate` logs its nodes. {hint}"
    elif kind:
        return kind.refusal(path)
    return InputError(reason, Location(str(path)), hint=hint)


def _incomplete(location: Location) -> InputError:
    reason = "a line of this node is missing or cut short"
    return InputError(reason, location, hint="Give the whole log.")


def _utf16(path: Path) -> InputError:
    hint = "Windows PowerShell's `>` writes that. Save the log as UTF-8."
    return InputError("the log is in UTF-16", Location(str(path)), hint=hint)
