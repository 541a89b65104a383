"""One process of a program, together with what its static variables may remember."""

from collections.abc import Hashable, Iterable, Sequence, Set
from pathlib import Path

import attrs

from gentask import ge
from gentask.checks.cpp.code_map import CodeMap
from gentask.checks.cpp.process import Process
from gentask.checks.cpp.recording import Observations, Recording, copied
from gentask.checks.cpp.services import Services
from gentask.checks.cpp.wire import Value
from gentask.checks.exploration import Trace, TracedComparison
from gentask.ge.api import Aspect, Read

START_SECONDS = 20.0


@attrs.frozen
class _Initialization:
    """The code that set a static variable. It runs only once, but later cases depend on it."""

    users: Set[Hashable]  # a case depends on it if it runs one of these blocks; all do if empty
    reads: Sequence[Read]
    branches: Set[Hashable]
    comparisons: Sequence[TracedComparison]


class Worker:
    """A process, which serves only the cases that its static variables are valid for.

    In GE a process has one SoC and one environment, so a callback may keep either in a static
    variable. Whenever a call changes such a variable, the worker remembers the SoC and environment
    values that the call read. From then on it serves only cases with the same values. Without a
    code map, every call is assumed to change one.
    """

    def __init__(self, executable: Path, code: CodeMap | None, services: Services) -> None:
        self.changes = 0  # the calls that changed a static variable
        self._answers: dict[Read, str | None] = {}
        self._sees_statics = code is not None and not code.has_thread_locals
        self._recording = Recording(code) if code else None
        services.recording_descriptor = self._recording.descriptor if self._recording else None
        self._process = Process(executable, services.recording_descriptor)
        seen = Observations()
        self._serve(services, "the C++, as it starts,", START_SECONDS, seen)
        self._bind(services)
        self._members = seen.members
        reads = list(services.machine_reads)
        comparisons = seen.comparisons if reads else []
        self._initializations = [_Initialization(set(), reads, seen.branches, comparisons)]

    def suits(self, context: ge.Context) -> bool:
        return all(_answer(context, read) == answer for read, answer in self._answers.items())

    def call(
        self,
        request: Iterable[Value],
        services: Services,
        who: str,
        seconds: float,
        seen: Observations | None,
    ) -> None:
        """Run one callback, and add what it does to `seen`. Any exception closes the worker."""
        if seen:
            seen.members = copied(self._members)
        before = self._statics()
        self._process.send(request)
        self._serve(services, who, seconds, seen)
        if before is None or before != self._statics():
            self._bind(services)
            self.changes += 1
            self._members = seen.members if seen else self._members

    def note_initialization(self, first: Trace, again: Trace, code: CodeMap) -> None:
        """Remember what only the first of two runs of the same case did."""
        once = first.branches - again.branches
        if not once:  # the variable changes on every run
            return
        reads = [read for read in first.reads if read not in again.reads]
        sites = {comparison.site for comparison in again.comparisons}
        comparisons = [one for one in first.comparisons if self._answers and one.site not in sites]
        users = code.blocks_beside(again.branches, once)
        self._initializations.append(_Initialization(users, reads, once, comparisons))

    def completed(self, trace: Trace) -> Trace:
        """The trace as if the static variables that it uses had been set in its own run."""
        branches, comparisons = set(trace.branches), list(trace.comparisons)
        reads = trace.result.context.reads
        for earlier in self._initializations:
            if not earlier.users or not earlier.users.isdisjoint(trace.branches):
                branches |= earlier.branches
                comparisons[:0] = earlier.comparisons
                for read in earlier.reads:
                    reads.note(*read)
        return Trace(trace.result, tuple(reads.seen), frozenset(branches), comparisons)

    def close(self) -> None:
        self._process.close()
        if self._recording:
            self._recording.close()

    def _serve(
        self, services: Services, who: str, seconds: float, seen: Observations | None
    ) -> None:
        try:
            try:
                self._process.serve(services, who, seconds)
            finally:
                if self._recording:
                    self._recording.take(seen)
        except BaseException:
            self.close()
            raise

    def _statics(self) -> int | None:
        return self._recording.statics if self._recording and self._sees_statics else None

    def _bind(self, services: Services) -> None:
        self._answers |= {read: _answer(services.context, read) for read in services.machine_reads}


def _answer(context: ge.Context, read: Read) -> str | None:
    if read.aspect is Aspect.ENV:
        return context.env.get(read.name)
    node = context.node
    return node.soc_version if read.aspect is Aspect.SOC else node.product.short_soc_version
