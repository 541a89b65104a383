"""Reading the functions, calls, jumps and variables of an executable with GNU binutils."""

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


class StepKind(enum.Enum):
    CALL = enum.auto()
    JUMP = enum.auto()
    FORK = enum.auto()  # a jump on a condition
    END = enum.auto()
    MENTION = enum.auto()  # any other use of a symbol's address


# Of x86-64, then of AArch64. The first that matches counts.
_MNEMONICS = (
    (re.compile(r"callq?|bl"), StepKind.CALL),
    (re.compile(r"jmpq?|b"), StepKind.JUMP),
    (re.compile(r"j\w+|b\.\w+|[ct]bn?z"), StepKind.FORK),
    (re.compile(r".+"), StepKind.MENTION),
)


class Step(NamedTuple):
    """An instruction that matters to the control flow. `after` is the address of the next one."""

    address: int
    after: int
    kind: StepKind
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
            Step(int(at, 16), int(after or at, 16), _kind_of(mnemonic), int(to or "0", 16), symbol)
            for at, mnemonic, to, symbol, _, after in _INSTRUCTION.findall(self.listing)
        ]

    def following(self, index: int) -> list[int]:
        """The steps that can come next, if no exception is thrown."""
        step, found = self.steps[index], []
        if step.kind not in (StepKind.JUMP, StepKind.END):
            found.append(index + 1)
        if step.kind in (StepKind.JUMP, StepKind.FORK) and step.target >= self.start:
            found.append(bisect_left(self.steps, (step.target,)))
        return [index for index in found if index < len(self.steps)]


def functions(executable: Path) -> list[Function]:
    """The functions of the executable, in the order of their addresses."""
    listing = run_tool(
        "objdump", "--disassemble", "--section=.text", "--no-show-raw-insn", executable
    )
    parts = _HEADING.split(listing)[1:]
    triples = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return [Function(symbol, int(start, 16), text) for start, symbol, text in triples]


def places(executable: Path, addresses: Collection[int]) -> dict[int, Location]:
    """The source line of each address. It is 0 for code that the compiler added."""
    if not addresses:
        return {}
    lines = run_tool("addr2line", "-e", executable, input="".join(f"{a:x}\n" for a in addresses))
    found = (_PLACE.findall(line)[0] for line in lines.splitlines())
    return {
        address: Location(os.path.normpath(file), int(line or 0))
        for address, (file, line) in zip(addresses, found, strict=True)
    }


def variables(executable: Path, objects: Sequence[Path]) -> list[tuple[int, int]]:
    """The address and size of each writable variable that the objects define.

    For a thread-local variable, the address is only an offset.
    """
    names = {name for name, _, _ in _writable(objects)} if objects else set()
    return [(at, size) for name, at, size in _writable([executable]) if name in names]


def _writable(files: Sequence[Path]) -> Iterator[tuple[str, int, int]]:
    for line in run_tool("nm", "--portability", "--defined-only", *files).splitlines():
        match line.split():
            case [name, kind, address, size] if kind in _WRITABLE and not line.endswith(":"):
                yield name, int(address, 16), int(size, 16)


@cache
def _kind_of(mnemonic: str) -> StepKind:
    return next((kind for name, kind in _MNEMONICS if name.fullmatch(mnemonic)), StepKind.END)


def run_tool(tool: str, *arguments: str | Path, input: str = "") -> str:
    """What a program of binutils prints."""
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
