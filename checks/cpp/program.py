"""Compiled callbacks, as Python callables that `ge.run` calls like any other."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

import attrs

from gentask import ge
from gentask.checks.cpp.code_map import BranchShare, CodeMap
from gentask.checks.cpp.process import REPORT_SECONDS, Hang
from gentask.checks.cpp.recording import Observations
from gentask.checks.cpp.services import LogLevel, LogLine, Services, node_header
from gentask.checks.cpp.wire import Value
from gentask.checks.cpp.worker import Worker
from gentask.checks.exploration import Trace
from gentask.checks.faults import BadLogLine, Fault
from gentask.ge.compiler import ContractError
from gentask.ge.errors import Location
from gentask.ge.raw import RawTask
from gentask.ge.wording import did_you_mean

CALLBACK_SECONDS = 5.0
SECONDS_AFTER_HANG = 0.5  # a callback that has hung once may do so on every case
PROCESSES = 32

_ROLES = ("CalcOpParam", "GenerateTask")


@attrs.frozen(eq=False)
class _Callback:
    _call: Callable[..., None]
    cpp_files: tuple[Path, ...]  # the program's hand-written sources, for the rules

    def __call__(self, *arguments: object) -> None:
        self._call(*arguments)


class Program:
    """The callbacks of one executable. Use it in a `with` block, which ends its processes.

    A process that faults is replaced. `code` is None unless the program was built to be watched.
    """

    def __init__(
        self, executable: Path, files: Iterable[Path] = (), code: CodeMap | None = None
    ) -> None:
        self.log_level = LogLevel.WARNING
        self.timeout = CALLBACK_SECONDS
        self._executable = executable
        self._files = tuple(files)
        self._code = code
        self._workers: list[Worker] = []  # the one used last comes last
        self._last_worker: Worker | None = None  # which may have died since
        self._seen: Observations | None = None  # of the case that is being watched
        self._logs: WeakKeyDictionary[ge.Context, list[LogLine]] = WeakKeyDictionary()
        self._bad_log_lines: dict[Location, BadLogLine] | None = None
        self._hung: set[int] = set()
        self._numbers: dict[str, dict[str, list[int]]] = {}  # by operator type, then by role
        self._addresses: set[int] = set()

    def __enter__(self) -> "Program":
        services = Services(ge.Context(ge.Operator("Start")))
        try:
            self._workers.append(Worker(self._executable, self._code, services))
        except Fault as fault:
            raise ge.InputError(str(fault), hint=fault.report.strip()) from None
        for number, (op_type, role, address) in enumerate(services.registered):
            self._numbers.setdefault(op_type, {}).setdefault(role, []).append(number)
            self._addresses.add(address)
        return self

    def __exit__(self, *_: object) -> None:
        while self._workers:
            self._workers.pop().close()

    @property
    def has_hung(self) -> bool:
        """Whether a callback ran out of time, which a busy machine can cause too."""
        return bool(self._hung)

    @contextmanager
    def past_bad_log_lines(self) -> Iterator[dict[Location, BadLogLine]]:
        """Within the block, collect bad log lines by place, and let them fail no case.

        Otherwise one such line would hide every other finding.
        """
        self._bad_log_lines = {}
        try:
            yield self._bad_log_lines
        finally:
            self._bad_log_lines = None

    def attach(self, op: ge.Operator) -> ge.Operator:
        """A copy of `op` whose callbacks are those that the C++ registers for its type."""
        if op.type not in self._numbers:
            raise ge.InputError(
                f"the C++ registers no callback for {op.type}; "
                + did_you_mean(op.type, self._numbers),
                hint="Add the file with its IMPL_OP, or the -D that enables it; "
                "or leave the operator out with --op.",
            )
        callbacks = {}
        for role, numbers in self._numbers[op.type].items():
            if len(numbers) > 1:
                raise ge.InputError(f"the C++ registers {role} of {op.type} {len(numbers)} times")
            callbacks[role] = _Callback(partial(self._call, role, numbers[0]), self._files)
        return op.with_callbacks(*map(callbacks.get, _ROLES))

    def attach_to_case(self, case: ge.Case) -> ge.Case:
        return attrs.evolve(case, op=self.attach(case.op))

    def run(self, case: ge.Case) -> ge.Result:
        """Run the case with the C++ in place of its operator's callbacks."""
        return self.attach_to_case(case).run()

    def watch(self, case: ge.Case) -> Trace:
        """Run the case as `run` does, and tell what the C++ read, ran and compared."""
        case = self.attach_to_case(case)
        changes = {worker: worker.changes for worker in self._workers}
        trace = self._observe(case)
        if (worker := self._last_worker) is None:
            return trace
        if self._code and worker in self._workers and worker.changes > changes.get(worker, 0):
            # A static variable changed. A second run shows which code ran only to initialize it.
            first, trace = trace, self._observe(case)
            worker.note_initialization(first, trace, self._code)
            # A callback that keeps state may give another result the second time.
            trace = attrs.evolve(trace, result=first.result)
        return worker.completed(trace)

    def branch_share(self, traces: Iterable[Trace]) -> BranchShare | None:
        """How much of the user's code the traces ran; None if the program cannot tell."""
        ran = {branch for trace in traces for branch in trace.branches}
        return self._code.share(ran, self._addresses) if self._code else None

    def branch_shares(self, cases: Iterable[ge.Case]) -> dict[str, BranchShare]:
        """How much of the user's code the cases run, by operator type."""
        by_type: dict[str, list[ge.Case]] = {}
        for case in cases if self._code else ():
            by_type.setdefault(case.op.type, []).append(case)
        shares = {name: self.branch_share(map(self.watch, own)) for name, own in by_type.items()}
        return {name: share for name, share in shares.items() if share}

    def log(self, result: ge.Result) -> list[LogLine]:
        """What both callbacks logged in that run, at `log_level` and above."""
        return self._logs.get(result.context, [])

    def _observe(self, case: ge.Case) -> Trace:
        self._seen = seen = Observations()
        try:
            result = case.run()
        finally:
            self._seen = None
        reads = tuple(result.context.reads.seen)
        return Trace(result, reads, frozenset(seen.branches), seen.comparisons)

    def _call(
        self,
        role: str,
        number: int,
        context: ge.Context,
        tasks: list[ge.KernelLaunchInfo] | None = None,
    ) -> None:
        services = Services(context, self._code.calls if self._code else {})
        try:
            self._call_in_worker(f"the C++ {role}", number, services, tasks or [])
        except ge.Error:
            raise
        except Exception as error:  # `ge.run` must not take it for the callback's own failure
            raise Fault(f"the C++ {role} could not be served: {error!r}") from error
        finally:
            self._logs.setdefault(context, []).extend(services.lines)
        for place, reason in services.bad_log_lines:
            fault = BadLogLine(
                f"the C++ {role} has a log line at {place} that {reason}", place=place
            )
            if self._bad_log_lines is None:
                raise fault
            self._bad_log_lines.setdefault(place, fault)
        if services.status:
            logged = [line.text for line in services.lines if line.level >= LogLevel.WARNING]
            reason = "\n".join(logged) or f"the C++ {role} failed and logged nothing"
            raise ge.GenTaskError(reason, services.status)
        if tasks is not None:
            tasks[:] = (_task(index, data) for index, data in enumerate(services.tasks))

    def _call_in_worker(
        self, who: str, number: int, services: Services, tasks: list[ge.KernelLaunchInfo]
    ) -> None:
        worker = self._last_worker = self._take_worker(services.context)
        seconds = min(self.timeout, SECONDS_AFTER_HANG) if number in self._hung else self.timeout
        settings = number, self.log_level, math.ceil(seconds + REPORT_SECONDS)
        data = [task.serialize() for task in tasks]
        request: list[Value] = [*settings, node_header(services.context), len(data), *data]
        try:
            worker.call(request, services, who, seconds, self._seen)
        except Hang:
            self._hung.add(number)
            raise
        self._workers.append(worker)

    def _take_worker(self, context: ge.Context) -> Worker:
        for worker in reversed(self._workers):
            if worker.suits(context):
                self._workers.remove(worker)
                return worker
        if len(self._workers) >= PROCESSES:
            self._workers.pop(0).close()
        return Worker(self._executable, self._code, Services(context))


def _task(index: int, data: bytes) -> ge.KernelLaunchInfo:
    task = RawTask.load_from_data(0, data)
    if task.message is None:
        raise ContractError(f"task {index} is not a TaskDef, which fails GE's build")
    return ge.KernelLaunchInfo(task)
