"""A process of a program, and what its static variables may remember."""

from collections.abc import Iterable
from pathlib import Path

from gentask import ge
from gentask.checks.cpp.code_map import CodeMap
from gentask.checks.cpp.process import Process
from gentask.checks.cpp.recording import Observations, Recording
from gentask.checks.cpp.services import Services
from gentask.checks.cpp.wire import Value
from gentask.ge.api import Aspect, Read

START_SECONDS = 20.0


class Worker:
    """In GE a process knows one SoC and one environment, so a callback may keep either in a static.

    A worker is therefore bound to the answers that it got in each call that changed a static
    variable, and serves every machine that gives the same ones. Without a code map, any call may
    have changed one.
    """

    def __init__(self, executable: Path, code: CodeMap | None, services: Services) -> None:
        self.changes = 0  # the calls that read the machine and changed a static variable
        # What initialized the static variables. It does not run again, but each case depends on it.
        self.lasting = Observations()
        self.lasting_reads: dict[Read, None] = {}
        self._answers: dict[Read, str | None] = {}
        self._sees_statics = code is not None and not code.has_thread_locals
        self._recording = Recording(code) if code else None
        services.recording_descriptor = self._recording.descriptor if self._recording else None
        self._process = Process(executable, services.recording_descriptor)
        self._serve(services, "the C++, as it starts,", START_SECONDS, self.lasting)
        self._bind(services)
        self.lasting_reads.update(services.machine_reads)
        if not services.machine_reads:
            self.lasting.comparisons.clear()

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
        """Add what the callback does to `seen`. After any exception, the worker is closed."""
        for read in self.lasting_reads:
            services.context.reads.note(*read)
        before = self._statics()
        self._process.send(request)
        self._serve(services, who, seconds, seen)
        if before is None or before != self._statics():
            self._bind(services)
            self.changes += bool(services.machine_reads)
            self.lasting.add(Observations(members=seen.members if seen else {}))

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
