"""Reading the user's text files."""

import sys
from pathlib import Path

from gentask.ge import limits
from gentask.ge.errors import InputError, Location

CPP_SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++")


def read_text(path: Path | str, *, limit: int = limits.FILE_BYTES) -> str:
    """A UTF-8 file's text, less any BOM and with plain newlines. `-` is standard input."""
    try:
        if str(path) == "-":
            data = sys.stdin.buffer.read(limit + 1)
        else:
            with Path(path).open("rb") as file:
                data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", Location(str(path))) from None
    if len(data) > limit:
        raise InputError(f"the file is over the limit of {limit >> 20} MiB", Location(str(path)))
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise _not_utf8(path, error.object, error.start) from None
    if "\0" in text:  # UTF-16 without a BOM is valid UTF-8
        raise _not_utf8(path, data, data.index(0))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _not_utf8(path: Path | str, data: bytes, offset: int) -> InputError:
    return InputError(
        f"byte 0x{data[offset]:02x} is not UTF-8 text",
        Location(str(path), data.count(b"\n", 0, offset) + 1),
        hint="The file has another encoding, such as GBK or UTF-16. Save it as UTF-8.",
    )
