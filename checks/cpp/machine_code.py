"""The functions of an executable and their calls and jumps, as binutils show them."""

import enum
import os
import re
import subprocess
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import attrs

from gentask import ge
from gentask.ge.errors import Location

_HEADING = re.compile(r"^([0-9a-f]+) <(.+)>:$", re.MULTILINE)
# An instruction that names a symbol or ends the flow, and the address of the next one.
_INSTRUCTION = re.compile(
    r"^ *([0-9a-f]+):\t(?:(\S+)[^<\n]*?\b([0-9a-f]+) <([^>+@]+).*|(ret|ud[12]|brk).*)"
    r"(?=\n *([0-9a-f]+):|\s*\Z)",
    re.MULTILINE,
)
_PLACE = re.compile(r"(.*):(\d*)")
_WRITABLE = "bBdDuV"


class Flow(enum.Enum):
    CALL = enum.auto()
    JUMP = enum.auto()
    FORK = enum.auto()  # a jump on a condition
    END = enum.auto()
    MENTION = enum.auto()  # of a symbol's address


# Of x86-64, then of AArch64. The first that matches counts.
_MNEMONICS = (
    (re.compile(r"callq?|bl"), Flow.CALL),
    (re.compile(r"jmpq?|b"), Flow.JUMP),
    (re.compile(r"j\w+|b\.\w+|[ct]bn?z"), Flow.FORK),
    (re.compile(r".+"), Flow.MENTION),
)


class Step(NamedTuple):
    """An instruction that matters to the flow. `after` is where a call returns to."""

    address: int
    after: int
    flow: Flow
    target: int
    symbol: str


@attrs.frozen(slots=False)
class Function:
    symbol: str
    start: int
    listing: str

    @cached_property
    def steps(self) -> list[Step]:
        return [
            Step(int(at, 16), int(after or at, 16), _flow(mnemonic), int(to or "0", 16), symbol)
            for at, mnemonic, to, symbol, _, after in _INSTRUCTION.findall(self.listing)
        ]

    def following(self, index: int) -> list[int]:
        """The steps that can come next, if no exception is thrown."""
        step, found = self.steps[index], []
        if step.flow not in (Flow.JUMP, Flow.END):
            found.append(index + 1)
        if step.flow in (Flow.JUMP, Flow.FORK) and step.target >= self.start:
            found.append(bisect_left(self.steps, (step.target,)))
        return [index for index in found if index < len(self.steps)]


def functions(executable: Path) -> list[Function]:
    """In the order of their addresses."""
    listing = _run("objdump", "--disassemble", "--section=.text", "--no-show-raw-insn", executable)
    parts = _HEADING.split(listing)[1:]
    triples = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return [Function(symbol, int(start, 16), text) for start, symbol, text in triples]


def places(executable: Path, addresses: Collection[int]) -> dict[int, Location]:
    """The source line of each address. It is 0 for code that the compiler added."""
    if not addresses:
        return {}
    lines = _run("addr2line", "-e", executable, input="".join(f"{a:x}\n" for a in addresses))
    found = (_PLACE.findall(line)[0] for line in lines.splitlines())
    return {
        address: Location(os.path.normpath(file), int(line or 0))
        for address, (file, line) in zip(addresses, found, strict=True)
    }


def variables(executable: Path, objects: Sequence[Path]) -> list[tuple[int, int]]:
    """The address and the size of what the objects can change. A thread-local one has an offset."""
    names = {name for name, _, _ in _writable(objects)} if objects else set()
    return [(at, size) for name, at, size in _writable([executable]) if name in names]


def _writable(files: Sequence[Path]) -> Iterator[tuple[str, int, int]]:
    for line in _run("nm", "--portability", "--defined-only", *files).splitlines():
        match line.split():
            case [name, kind, address, size] if kind in _WRITABLE and not line.endswith(":"):
                yield name, int(address, 16), int(size, 16)


@cache
def _flow(mnemonic: str) -> Flow:
    return next((flow for name, flow in _MNEMONICS if name.fullmatch(mnemonic)), Flow.END)


def _run(tool: str, *arguments: str | Path, input: str = "") -> str:
    try:
        done = subprocess.run(
            [tool, *arguments],
            input=input.encode(),
            capture_output=True,
            check=True,
            env=os.environ | {"LC_ALL": "C"},
        )
    except FileNotFoundError:
        raise ge.InputError(f"{tool} was not found", hint="Install GNU binutils.") from None
    except subprocess.CalledProcessError as error:
        hint = error.stderr.decode(errors="replace")
        raise ge.InputError(f"{tool} cannot read the compiled C++", hint=hint) from None
    return os.fsdecode(done.stdout)
