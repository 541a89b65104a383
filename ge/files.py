"""Reading the user's text files."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from gentask.ge import limits
from gentask.ge.errors import InputError, Location

CPP_SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++")
CPP_HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx")
CONFIG_NAME = "gentask.toml"
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


class UnreadableFile(InputError):
    """A file cannot be opened, is too large, or is not text."""


@contextmanager
def opened(path: Path | str) -> Iterator[BinaryIO]:
    """A file's bytes as a stream. `-` is standard input."""
    if str(path) == "-" and sys.stdin is None:
        raise UnreadableFile("standard input is closed")
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else Path(path).open("rb") as file:
            yield file
    except OSError as error:
        raise UnreadableFile(f"cannot read it: {error.strerror}", Location(str(path))) from None


def read_text(path: Path | str, *, limit: int = limits.FILE_BYTES) -> str:
    """A UTF-8 file's text, without any BOM and with `\\n` line ends. `-` is standard input."""
    text = read_escaped(path, limit=limit)
    require_utf8(text, Location(str(path), 1))
    return text


def read_escaped(path: Path | str, *, limit: int) -> str:
    """Like `read_text`, but each byte that is not UTF-8 is kept as a lone surrogate."""
    with opened(path) as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        reason = f"the file is over the limit of {limit >> 20} MiB"
        raise UnreadableFile(reason, Location(str(path)))
    if b"\0" in data:
        raise UnreadableFile(
            "this is not UTF-8 text: it has NUL bytes, as UTF-16 does",
            Location(str(path), data.count(b"\n", 0, data.index(0)) + 1),
            hint="The file has another encoding, or is binary. Save it as UTF-8.",
        )
    text = data.decode("utf-8-sig", errors="surrogateescape")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def require_utf8(text: str, start: Location) -> None:
    """Refuse text from `read_escaped` that holds a byte which is not UTF-8.

    `start` is the place where the text begins.
    """
    if not text.isascii() and (found := _ESCAPED_BYTE.search(text)):
        raise InputError(
            f"byte 0x{ord(found[0]) & 0xFF:02x} is not UTF-8 text",
            Location(start.file, start.line + text.count("\n", 0, found.start())),
            hint="The file has another encoding, such as GBK. Save it as UTF-8.",
        )
