"""What an object file defines and what it needs, by `nm`."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from gentask import ge

# The language's runtime, the sanitizers and the stand-in.
_PROVIDED = re.compile(
    r"__|_GLOBAL_|_Unwind|operator (new|delete)|(\S+ )*(std|__\w+|gentask_standin)::"
)
_QUALIFIED = re.compile(r"(?:(\w+)::)?~?(\w+)(?:\[abi:\w+\])*(?:<.*>)?$")


class Symbol(NamedTuple):
    text: str  # demangled, with its parameters
    name: str
    owner: str  # its class or namespace, if it has one


def symbols_in(file: Path) -> tuple[set[Symbol], set[Symbol]]:
    """The external ones that are defined, and those that are not."""
    try:
        command = ["nm", "--extern-only", "--demangle", str(file)]
        listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise ge.InputError(f"cannot run nm: {error}", hint="It comes with binutils.") from None
    defined: set[Symbol] = set()
    needed: set[Symbol] = set()
    for kind, text in re.findall(r"^[0-9a-f ]* ([A-Za-z]) (.*)$", listing, re.MULTILINE):
        head = text.partition("(")[0]
        if not _PROVIDED.match(head) and (found := _QUALIFIED.search(head)):
            (needed if kind == "U" else defined).add(Symbol(text, found[2], found[1] or ""))
    return defined, needed
