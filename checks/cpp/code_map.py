"""A map of a watched program: which code is the user's, and which of its branches count."""

import enum
import itertools
import linecache
import pickle
import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import attrs

from gentask.checks.cache import Cache, digest
from gentask.checks.cpp import machine_code
from gentask.checks.cpp.blocks import BLOCK_HOOK, Block, blocks_of, comparison_calls, live_edges
from gentask.checks.cpp.faults import is_users
from gentask.checks.cpp.machine_code import Function
from gentask.ge.errors import Location

Edge = tuple[int, int]  # from one block to the next

# Mangled names of library functions. A comparison inside one counts for the user's code that called
# it.
_LIBRARY = re.compile(r"_ZN?K?(S[tsa]|9__gnu_cxx|2ge12AscendString|4gert\d+(Storage)?Shape(eq|ne))")
# The library functions that compare the user's numbers. The others compare only their own sizes and
# pointers.
_COMPARES_NUMBERS = re.compile(
    r"_ZNKSt\d+(less|greater|equal_to)I|_ZN?K?9__gnu_cxx5__ops|_ZSt(eq|ne|[lg][te])I(?!c)"
    r"|_ZSt\d(min|max|clamp)I|_ZNSt7__equalILb0|_ZNSt15__tuple_compareI"
)
_CONTEXT = re.compile(r"_ZNK4gert")
_STATIC_INITIALIZER = re.compile(r"_Z41__static_init|__cxx_global_|_GLOBAL__|_sub_[ID]_")
_STATIC_GUARD = "__cxa_guard_acquire"
# Compilers give such a line to the jumps with which they leave a scope.
_CLOSING_BRACES = re.compile(r"[\s});]*(//.*)?")


class Owner(enum.IntEnum):
    OTHER = 0
    USER = 1
    LIBRARY = 2


@attrs.frozen
class BranchShare:
    """How many of the user's branches ran. `missed` has the lines of the others."""

    ran: int
    total: int
    missed: Sequence[Location] = ()

    def __str__(self) -> str:
        percent = 100 * self.ran // self.total if self.total else 100
        return f"{self.ran} of {self.total} branches ({percent}%)"

    def to_json(self) -> dict[str, object]:
        missed = [{"file": place.shown_file, "line": place.line} for place in self.missed]
        return {"ran": self.ran, "total": self.total, "missed": missed}


@attrs.define
class CodeMap:
    """What the search needs to know about a program's machine code.

    Places are addresses, which are the same in every process. A function is known by its first
    address. `starts`, `symbols` and `owners` have one item for each function.
    """

    starts: list[int]
    symbols: list[str]
    owners: list[Owner]
    variables: list[tuple[int, int]]  # the address and size of each of the user's statics
    comparisons: set[int] = attrs.Factory(set)
    blocks: set[int] = attrs.Factory(set)
    branches: dict[Edge, Location] = attrs.Factory(dict)
    calls: dict[int, Location] = attrs.Factory(dict)  # those that may read the node
    uses: dict[int, set[int]] = attrs.Factory(dict)  # the functions that each calls or names

    @staticmethod
    def cached(executable: Path, objects: Sequence[Path], cache: Cache, scratch: Path) -> "CodeMap":
        """The map of this program. `objects` are the object files of the user's sources."""
        # The map is made again whenever the code that makes it changes.
        modules = "code_map", "blocks", "machine_code", "faults"
        readers = (Path(__file__).with_stem(name) for name in modules)
        key = digest(executable.name, [path.read_bytes() for path in readers])
        if (found := cache.find(key)) is None:
            (scratch / "map").write_bytes(pickle.dumps(_read(executable, objects)))
            found = cache.keep(key, scratch / "map")
        code: CodeMap = pickle.loads(found.read_bytes())  # as trusted as the program beside it
        return code

    def function_at(self, address: int) -> int:
        return self.starts[bisect_right(self.starts, address) - 1]

    def blocks_beside(self, branches: Iterable[object], others: Iterable[object]) -> set[int]:
        """The blocks among `branches` that share a function with one of `others`."""
        functions = {self.function_at(block) for block in self.blocks.intersection(others)}
        return {
            at for at in self.blocks.intersection(branches) if self.function_at(at) in functions
        }

    def symbol_at(self, address: int) -> str:
        return self.symbols[bisect_right(self.starts, address) - 1]

    def tables(self) -> list[list[int]]:
        """The tables for the stand-in's `watch/recorder.cpp`, in the order that it expects."""
        runs = itertools.groupby(zip(self.starts, self.owners, strict=True), lambda pair: pair[1])
        stretches = [next(run) for _, run in runs]
        variables = [] if self.has_thread_locals else self.variables
        return [
            [start for start, _ in stretches],
            [owner for _, owner in stretches],
            sorted(self.comparisons),
            [number for variable in variables for number in variable],
        ]

    @property
    def has_thread_locals(self) -> bool:
        return any(address < self.starts[0] for address, _ in self.variables)

    def share(self, ran: Collection[object], callbacks: Collection[int]) -> BranchShare:
        """The share of branches that ran, in the functions that ran and in all that those use.

        `callbacks` are not followed, since the other callbacks belong to other operators.
        """
        reached: set[int] = set()
        waiting = {self.function_at(block) for block in self.blocks.intersection(ran)}
        while waiting:
            reached |= waiting
            used = {other for function in waiting for other in self.uses.get(function, ())}
            waiting = used.difference(reached, callbacks)
        own = [edge for edge in self.branches if self.function_at(edge[0]) in reached]
        missed = [self.branches[edge] for edge in own if edge not in ran]
        lines = sorted(set(missed), key=lambda place: (place.file, place.line))
        return BranchShare(len(own) - len(missed), len(own), lines)


def _read(executable: Path, objects: Sequence[Path]) -> CodeMap:
    functions = machine_code.functions(executable)
    traced = [function for function in functions if f"<{BLOCK_HOOK}>" in function.listing]
    unsure = [function for function in traced if not _LIBRARY.match(function.symbol)]
    homes = machine_code.places(executable, [function.start for function in unsure])
    users = {f.start: blocks_of(f) for f in unsure if is_users(homes[f.start].file)}

    def owner(function: Function) -> Owner:
        if function.start in users:
            return Owner.USER
        return Owner.LIBRARY if _LIBRARY.match(function.symbol) else Owner.OTHER

    code = CodeMap(
        [*(function.start for function in functions), 1 << 32],  # shared libraries come later
        [*(function.symbol for function in functions), ""],
        [*map(owner, functions), Owner.OTHER],
        machine_code.variables(executable, objects),
    )
    numeric = {f.start: blocks_of(f) for f in traced if _COMPARES_NUMBERS.match(f.symbol)}
    calls = [
        call
        for blocks in users.values()
        for block in blocks.values()
        for call in block.calls
        if call.target in users or _CONTEXT.match(call.symbol)
    ]
    addresses = {*_addresses([*users.values(), *numeric.values()]), *(c.address for c in calls)}
    lines = machine_code.places(executable, addresses)
    code.calls = {call.after: lines[call.address] for call in calls}
    for blocks in [*users.values(), *numeric.values()]:
        code.comparisons.update(_comparisons(blocks, lines))
    starts = {function.start for function in traced}
    for function in traced:
        steps = function.steps
        if blocks := users.get(function.start, {}):
            edges = live_edges(blocks)
            steps = [call for at in edges for call in blocks[at].calls]
            code.blocks.update(at for at, block in blocks.items() if not block.report)
            if not _STATIC_INITIALIZER.match(function.symbol):
                code.branches.update(_branches(blocks, edges, lines))
        code.uses[function.start] = starts.intersection(step.target for step in steps)
    return code


def _addresses(functions: Iterable[Mapping[int, Block]]) -> Iterator[int]:
    for block in (block for blocks in functions for block in blocks.values()):
        steps = (*comparison_calls(block), block.fork, block.report)
        yield from (step.address for step in steps if step)


def _comparisons(blocks: Mapping[int, Block], lines: Mapping[int, Location]) -> Iterator[int]:
    """The return addresses of the comparison hooks that stand for something the user wrote."""
    for block in blocks.values():
        # clang traces the comparisons of UBSan too, which come last in a block.
        reports = filter(None, (blocks[at].report for at in block.successors))
        checked = {lines[report.address] for report in reports}
        previous = None
        for call in comparison_calls(block):
            line = lines[call.address]
            # g++ tests the boolean result of a comparison once more.
            is_result = line == previous and call.symbol.endswith("const_cmp1")
            if _is_written(line) and line not in checked and not is_result:
                yield call.after
            previous = line


def _branches(
    blocks: Mapping[int, Block], edges: Mapping[int, set[int]], lines: Mapping[int, Location]
) -> Iterator[tuple[Edge, Location]]:
    """The edges that stand for a condition that the user wrote, each with its line."""
    guards = {at for at in edges if any(c.symbol == _STATIC_GUARD for c in blocks[at].calls)}
    # If one way out of a condition fails, the whole line is an error check, as in `!a || !b`.
    assertions = {
        lines[fork.address]
        for at, live in edges.items()
        if (fork := blocks[at].fork)
        and len(live) == 1
        and any(not blocks[to].report for to in blocks[at].successors - live)
    }
    latest = 0
    for at, successors in sorted(edges.items()):
        block = blocks[at]
        if not block.fork or len(block.successors) < 2 or not guards.isdisjoint([at, *successors]):
            continue
        line = lines[block.fork.address]
        hooks = [call.symbol for call in comparison_calls(block)]
        # To leave a loop's body, the compiler adds a switch of its own, and gives it an earlier
        # line.
        leaves_scope = line.line < latest and hooks and hooks[-1].endswith(("const_cmp4", "switch"))
        latest = max(latest, line.line)
        if (
            len(successors) > 1
            and _is_written(line)
            and not leaves_scope
            and line not in assertions
        ):
            yield from (((at, to), line) for to in successors)


def _is_written(place: Location) -> bool:
    """Whether a person could have put a condition on this line."""
    text = linecache.getline(place.file, place.line).rstrip()
    return place.line > 0 and not (text and _CLOSING_BRACES.fullmatch(text))
