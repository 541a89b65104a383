"""The object behind the `gentask` fixture."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

import attrs
import pytest

from gentask import ge
from gentask.checks.exploration import variants
from gentask.checks.reports import check_case, check_operator
from gentask.checks.rules import CALLBACK_FAILS, RECORDED_TASKS, Subject
from gentask.checks.testing.diffs import TestedLayout
from gentask.checks.testing.snapshots import snapshot_mismatch, update_snapshot, use_snapshot
from gentask.ge.compiler import task_to_json
from gentask.ge.layout import Layout, LoadedTask, explain
from gentask.kernels import read_signature

Target = ge.Operator | ge.Case | Iterable[ge.Case]

_DIFFERENCES_SHOWN = 3


class Run:
    """What the callbacks did on one node. `str()` shows every task with its words."""

    def __init__(self, case: ge.Case) -> None:
        self.case = case
        self.result = case.result()
        self._subject = Subject(self.result)

    @property
    def tasks(self) -> tuple[ge.KernelLaunchInfo, ...]:
        """Fails the test if a callback failed. To expect that, look at `result.failure`."""
        if self.result.tasks is None:
            _fail(f"the callback fails: {self.result.failure}")
        return self.result.tasks

    @property
    def kernel(self) -> Layout:
        """The words of the node's own kernel, fused or not."""
        return self._layout(self._subject.kernel, "no kernel task")

    @property
    def server(self) -> Layout:
        """The words of the first KFC server."""
        return self._layout(
            next(iter(self._subject.of_kind(ge.TaskKind.AICPU_KFC)), None), "no server"
        )

    def layout(self, index: int) -> Layout:
        """The words of `tasks[index]`."""
        task = self._subject.tasks[index] if self.tasks else None
        return self._layout(task, "no task")

    def _layout(self, task: LoadedTask | None, lack: str) -> Layout:
        kinds = ", ".join(info.kind for info in self.tasks)
        if task is None:
            _fail(f"there is {lack} among the tasks: {kinds}")
        if task.layout is None:
            _fail(f"{task} has no words: {task.error or 'it takes none'}")
        return TestedLayout.of(task.layout)

    def __repr__(self) -> str:
        return f"<run of {self.case.op.type} on {self.case.node.soc}>"

    def __str__(self) -> str:
        node = {"node": self.case.node.to_json()} | (
            {"env": self.case.env} if self.case.env else {}
        )
        parts = [f"{self.case.op.type} {json.dumps(node, sort_keys=True)}"]
        for requests in self.result.calc.changes.requests_json().values():
            parts += [f"requests {json.dumps(request)}" for request in requests]
        if self.result.failure:  # without its line, which any edit would change
            parts.append(f"fails: {self.result.failure.exception}")
        for task in self._subject.tasks:
            fields = task_to_json(task.info)
            shown = (f"{k}={v}" for k, v in fields.items() if v and k not in _NOT_LISTED)
            heading = f"task {task.index}: {task.kind} on stream {task.stream_id}"
            parts.append(" ".join([f"\n{heading}", *shown]))
            if task.layout or task.error:
                parts.append(
                    explain(task.layout) if task.layout else f"does not load: {task.error}"
                )
        return "\n".join(parts)


_NOT_LISTED = ("kind", "stream_id", "hex")


class Bench:
    """Runs callbacks for one test. If the test fails, pytest shows the words of each run."""

    def __init__(self, request: pytest.FixtureRequest) -> None:
        self._request = request
        self._snapshots = 0

    def run(
        self, target: ge.Operator | ge.Case, /, env: Mapping[str, str] | None = None, **node: Any
    ) -> Run:
        """Run a case, or an operator on the default node, with these keys of the node changed."""
        case = target if isinstance(target, ge.Case) else ge.Case.of(target)
        case = attrs.evolve(case, node=case.node.replace(**node), env={**case.env, **(env or {})})
        run = Run(case)
        self._request.node.add_report_section("call", "layouts", f"{run}\n")
        return run

    def assert_no_findings(
        self, target: Target, *, kernel: Path | str | None = None, allow_warnings: bool = False
    ) -> None:
        """No rule finds anything on these cases, or on any variant of this operator.

        `kernel` is the Ascend C source or compiler JSON that the words must match.
        """
        __tracebackhide__ = True
        signature = None if kernel is None else read_signature(kernel)
        if isinstance(target, ge.Operator):
            verdicts = check_operator(target, signature).distinct()
        else:
            verdicts = [check_case(case, signature) for case in _cases(target)]
        failing = ("error",) if allow_warnings else ("error", "warning")
        if found := [v for v in verdicts if any(f.severity in failing for f in v.findings)]:
            _fail("\n\n".join(map(str, found)))

    def assert_as_recorded(self, target: ge.Case | Iterable[ge.Case]) -> None:
        """The callbacks give the tasks that these cases record, such as those of a model."""
        __tracebackhide__ = True
        found = []
        for case in _cases(target):
            if not (case.op.has_callbacks and "tasks" in case.data):
                lack = "recorded tasks" if case.op.has_callbacks else "callbacks"
                raise ge.InputError(f"{case.name} has no {lack}, so there is nothing to compare")
            findings = check_case(case).findings
            found += [
                f"{case.name}: {finding.message}"
                for finding in findings
                if finding.rule in (RECORDED_TASKS, CALLBACK_FAILS)
            ]
        if found:
            _fail("\n".join(found))

    def assert_cpp_agrees(
        self, target: Target, *, cpp: Sequence[Path | str] = (), cann: str | None = None
    ) -> None:
        """The generated C++, or that in the files of `cpp`, gives the bytes that Python gives."""
        __tracebackhide__ = True
        from gentask.checks.cpp import verify

        chosen = [target] if isinstance(target, ge.Operator) else _cases(target)
        comparisons = verify(chosen, cann=cann, cpp=[Path(file) for file in cpp])
        if comparisons.errors:
            _fail("\n".join(comparisons.errors.values()))
        if differing := [comparison for comparison in comparisons if not comparison.agrees]:
            heading = f"Python and C++ differ on {len(differing)} of {len(comparisons)} cases"
            shown = differing[:_DIFFERENCES_SHOWN]
            details = (f"{one.difference}\n  case: {one.case.to_line({})}" for one in shown)
            _fail("\n\n".join([heading, *details]))

    def assert_snapshot(self, run: Run) -> None:
        """The run is as saved under `snapshots/`, beside the test. `--gentask-update` saves it."""
        __tracebackhide__ = True
        self._snapshots += 1
        path = use_snapshot(self._request.node, self._snapshots)
        if self._request.config.getoption("gentask_update"):
            update_snapshot(path, str(run))
        elif mismatch := snapshot_mismatch(path, str(run)):
            _fail(mismatch)


def _cases(target: Target) -> list[ge.Case]:
    if isinstance(target, ge.Operator):
        return variants(target)
    cases = [target] if isinstance(target, ge.Case) else list(target)
    if not cases:
        raise ge.InputError("there are no cases to assert on")
    return cases


def _fail(message: str) -> NoReturn:
    __tracebackhide__ = True
    raise AssertionError(message)
