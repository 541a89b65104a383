"""The symbols that an object file defines, and those that it needs."""

import re
from pathlib import Path
from typing import NamedTuple

from gentask.checks.cpp.machine_code import run_tool

# Symbols that every program gets from the C++ runtime, the sanitizers or the stand-in.
_PROVIDED = re.compile(
    r"__|_GLOBAL_|_Unwind|operator (new|delete)|(\S+ )*(std|__\w+|gentask_standin)::"
)
_QUALIFIED = re.compile(r"(?:(\w+)::)?~?(\w+)(?:\[abi:\w+\])*(?:<.*>)?$")


class Symbol(NamedTuple):
    text: str  # demangled, with its parameters
    name: str
    owner: str  # its class or namespace, if it has one


def symbols_in(file: Path) -> tuple[set[Symbol], set[Symbol]]:
    """The file's external symbols: those that it defines, and those that it only uses."""
    listing = run_tool("nm", "--extern-only", "--demangle", file)
    defined: set[Symbol] = set()
    needed: set[Symbol] = set()
    for kind, text in re.findall(r"^[0-9a-f ]* ([A-Za-z]) (.*)$", listing, re.MULTILINE):
        head = text.partition("(")[0]
        if not _PROVIDED.match(head) and (found := _QUALIFIED.search(head)):
            (needed if kind == "U" else defined).add(Symbol(text, found[2], found[1] or ""))
    return defined, needed
