"""Reading C++ files as text. A byte that is not UTF-8 is an error only where it is used."""

from pathlib import Path

from gentask.ge.errors import Location
from gentask.ge.files import read_escaped, require_utf8

FILE_BYTES = 8 << 20


def read_source(path: Path | str, *, limit: int = FILE_BYTES) -> str:
    """A C++ file's text. Check with `require_text` any part of it that goes into a result."""
    return read_escaped(path, limit=limit)


def require_text(value: object, at: Location) -> None:
    """Refuse a string, or a list with one, that holds a byte which is not UTF-8."""
    if isinstance(value, str):
        require_utf8(value.replace("\n", " "), at)  # a value's line breaks are not the file's
    elif isinstance(value, list):
        for item in value:
            require_text(item, at)
