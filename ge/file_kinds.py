"""Telling a compiled model from the other files that a build leaves."""

import enum
import re
from pathlib import Path

from gentask.ge.errors import InputError, Location
from gentask.ge.files import CPP_HEADER_SUFFIXES, CPP_SOURCE_SUFFIXES, opened

HEAD_BYTES = 1 << 16
MAGIC = b"IMOD"
# A bundle has no magic and no version. It is recognized by its header's size and model type.
BUNDLE_START = re.compile(rb"\0{4}.{4}\0{4}.{70}\x05", re.DOTALL)

_MODEL_SUFFIXES = (".om", ".om2", ".exeom")
_CODE_SUFFIXES = (".py", ".inc", *CPP_HEADER_SUFFIXES, *CPP_SOURCE_SUFFIXES)
_GIVE_THE_MODEL = (
    "Give the `.om` file: the one that ATC wrote, or for an online build the one that the option "
    "ge.graph_compiler_cache_dir saves."
)


class FileKind(enum.Enum):
    """A kind of file that a user may give by mistake.

    Each has a pattern for its first bytes, a description, and advice on what to give instead.
    """

    MODEL = (
        rb"\A(?:" + MAGIC + b"|" + BUNDLE_START.pattern + b")",
        "this is a compiled model",
        "Give it by name, and alone, to `check`, `explain`, `simulate` or `cases`. To run "
        "callbacks on its nodes, give the output of `gentask cases` as --cases.",
    )
    OM2 = (
        rb"\APK\x03\x04",
        "this is a ZIP archive, as an `.om2` model is, and gentask does not read those",
        "Compile the graph to an `.om` file, and give that.",
    )
    POINTER = (
        rb"\Aversion https://git-lfs",
        "this is a Git LFS pointer, not the file itself",
        "Run `git lfs pull`.",
    )
    LOG = (
        # No quotation mark may come earlier on the line, since a JSON case may quote a log.
        rb'(?m)^[^"\n]{0,200}\[(?:DEBUG|INFO|WARNING|ERROR|EVENT|TRACE)\] ?[A-Z_]+\(\d+,',
        "this is a log of CANN's own, which lacks the ports and attributes of the nodes",
        f"{_GIVE_THE_MODEL} The args of a device fault then go to `gentask explain --words`.",
    )
    GRAPH_DUMP = (
        rb"(?:\A|\n)(?:graph \{\s+(?:name:|op \{|node \{)|ir_version: \d)",
        "this is a graph dump, which holds the nodes but none of their tasks",
        _GIVE_THE_MODEL,
    )
    MODEL_JSON = (
        rb'\A\W*(?:attr"\s*:\s*\[\s*\{\s*"key"|graph"\s*:\s*\[\s*\{\s*"(?:attr|op)")',
        "this is the JSON that ATC makes of a model, which holds none of its tasks",
        "Give the `.om` file that it was made from.",
    )

    def __init__(self, pattern: bytes, what: str, advice: str) -> None:
        self.pattern, self.what, self.advice = pattern, what, advice

    def refusal(self, path: Path | str) -> InputError:
        return InputError(self.what, Location(str(path)), hint=self.advice)


def kind_of_file(head: bytes) -> FileKind | None:
    """The kind of file that begins with these bytes; None if it is of no known kind."""
    return next((kind for kind in FileKind if re.search(kind.pattern, head, re.DOTALL)), None)


def is_model(path: Path) -> bool:
    """Whether the file is for `read_model`, by its name or by its first bytes."""
    if path.suffix.lower() in _MODEL_SUFFIXES:
        return not path.is_dir()
    return _kind_at(path) in (FileKind.MODEL, FileKind.OM2)


def refuse_build_file(path: Path) -> None:
    """Raise an error that says what the file is, if it is a model, a log or a dump.

    Call it for each file that was given as a source or as cases.
    """
    if kind := _kind_at(path):
        raise kind.refusal(path)


def _kind_at(path: Path) -> FileKind | None:
    if path.suffix.lower() in _CODE_SUFFIXES or not path.is_file():  # a pipe is read only once
        return None
    with opened(path) as file:
        return kind_of_file(file.read(HEAD_BYTES))
