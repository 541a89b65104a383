"""Compiled callbacks, as Python callables that `ge.run` calls like any other."""

import math
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

import attrs

from gentask import ge
from gentask.checks.cpp.process import REPORT_SECONDS, Hang, Process
from gentask.checks.cpp.services import LogLevel, LogLine, Services, node_header
from gentask.checks.faults import Fault
from gentask.ge.errors import did_you_mean
from gentask.ge.raw import RawTask

CALLBACK_SECONDS = 5.0
SECONDS_AFTER_HANG = 0.5  # for a callback that has hung before: it may do so on every case
START_SECONDS = 20.0
PROCESSES = 32

_ROLES = ("CalcOpParam", "GenerateTask")


class Program:
    """The callbacks of one executable. Use it in a `with` block, which ends its processes.

    As in GE, a process knows one SoC and one environment, so a callback may keep either in a
    static variable. A process that faults is replaced.
    """

    def __init__(self, executable: Path) -> None:
        self.log_level = LogLevel.WARNING
        self.timeout = CALLBACK_SECONDS
        self._executable = executable
        self._processes: dict[object, Process] = {}  # the one used last comes last
        self._logs: WeakKeyDictionary[ge.Context, list[LogLine]] = WeakKeyDictionary()
        self._hung: set[int] = set()
        self._numbers: dict[str, dict[str, list[int]]] = {}  # by operator type, then by role

    def __enter__(self) -> "Program":
        services = Services(ge.Context(ge.Operator("Start")))
        try:
            self._processes[_machine(services.context)] = self._start(services)
        except Fault as fault:
            raise ge.InputError(str(fault), hint=fault.report.strip()) from None
        for number, (op_type, role) in enumerate(services.registered):
            self._numbers.setdefault(op_type, {}).setdefault(role, []).append(number)
        return self

    def __exit__(self, *_: object) -> None:
        while self._processes:
            self._processes.popitem()[1].close()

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
            callbacks[role] = partial(self._call, role, numbers[0])
        return op.with_callbacks(*map(callbacks.get, _ROLES))

    def attach_to_case(self, case: ge.Case) -> ge.Case:
        return attrs.evolve(case, op=self.attach(case.op))

    def run(self, case: ge.Case) -> ge.Result:
        """Run the case with the C++ in place of its operator's callbacks."""
        return self.attach_to_case(case).run()

    def log(self, result: ge.Result) -> list[LogLine]:
        """What both callbacks logged in that run, at `log_level` and above."""
        return self._logs.get(result.context, [])

    def _call(
        self,
        role: str,
        number: int,
        context: ge.Context,
        tasks: list[ge.KernelLaunchInfo] | None = None,
    ) -> None:
        services = Services(context)
        try:
            self._converse(f"the C++ {role}", number, services, tasks or [])
        except ge.Error:
            raise
        except Exception as error:  # else `ge.run` would take it for the callback's own failure
            raise Fault(f"the C++ {role} could not be served: {error!r}") from error
        finally:
            self._logs.setdefault(context, []).extend(services.lines)
        if services.status:
            logged = [line.text for line in services.lines if line.level >= LogLevel.WARNING]
            reason = "\n".join(logged) or f"the C++ {role} failed and logged nothing"
            raise ge.GenTaskError(reason, services.status)
        if tasks is not None:
            tasks[:] = (_task(index, data) for index, data in enumerate(services.tasks))

    def _converse(
        self, who: str, number: int, services: Services, tasks: list[ge.KernelLaunchInfo]
    ) -> None:
        machine = _machine(services.context)
        process = self._processes.pop(machine, None) or self._start(services)
        seconds = min(self.timeout, SECONDS_AFTER_HANG) if number in self._hung else self.timeout
        settings = number, self.log_level, math.ceil(seconds + REPORT_SECONDS)
        data = [task.serialize() for task in tasks]
        try:
            process.send([*settings, node_header(services.context), len(data), *data])
            process.serve(services, who, seconds)
        except BaseException as error:
            process.close()
            if isinstance(error, Hang):
                self._hung.add(number)
            raise
        self._processes[machine] = process

    def _start(self, services: Services) -> Process:
        if len(self._processes) >= PROCESSES:
            self._processes.pop(next(iter(self._processes))).close()
        process = Process(self._executable)
        try:
            process.serve(services, "the C++, as it starts,", START_SECONDS)
        except BaseException:
            process.close()
            raise
        return process


def _machine(context: ge.Context) -> object:
    return context.soc_version, frozenset(context.env.items())


def _task(index: int, data: bytes) -> ge.KernelLaunchInfo:
    task = RawTask.load_from_data(0, data)
    if task.message is None:
        raise ge.GenTaskError(f"task {index} is not a TaskDef, which fails GE's build")
    return ge.KernelLaunchInfo(task)
