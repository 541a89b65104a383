"""Running a case in Python and in C++, and naming the first difference."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from gentask import ge
from gentask.checks.cpp.program import Program
from gentask.checks.cpp.services import LogLine
from gentask.ge.compiler import task_to_json


@attrs.frozen
class Comparison:
    """One case on both sides. Failures with the same status agree; a fault never does."""

    case: ge.Case
    python: ge.Result
    cpp: ge.Result
    log: Sequence[LogLine]  # of the C++
    difference: str  # empty if there is none

    @property
    def agrees(self) -> bool:
        return not self.difference

    def to_json(self) -> dict[str, Any]:
        """The C++ side's results, and the verdict."""
        return self.cpp.to_json() | {"agrees": self.agrees, "difference": self.difference or None}


def compare(program: Program, case: ge.Case, python: ge.Result | None = None) -> Comparison:
    """Run the case on both sides. `python` is that side's result, if it is known already."""
    cpp, python = program.run(case), python or case.run()
    return Comparison(case, python, cpp, program.log(cpp), next(_differences(python, cpp), ""))


def _differences(python: ge.Result, cpp: ge.Result) -> Iterator[str]:
    if cpp.failure and type(cpp.failure.exception) is not ge.GenTaskError:  # a fault, not a status
        yield str(cpp.failure)
    if python.calc.status != cpp.calc.status:
        yield _statuses("CalcOpParam", python.calc.status, cpp.calc.status, python, cpp)
    if python.status is None:
        return  # the build stops here, so nothing that was requested matters
    for noun, key in ("stream", "attached_streams"), ("sync resource", "sync_res"):
        yield from _in_lists(noun, python.calc.to_json()[key], cpp.calc.to_json()[key])
    if python.context.workspace_bytes != cpp.context.workspace_bytes and python.tasks and cpp.tasks:
        sizes = python.context.workspace_bytes, cpp.context.workspace_bytes
        yield _both("the node's workspace_bytes", *sizes)  # the cause, if the formats differ too
    if python.status != cpp.status:
        yield _statuses("GenerateTask", python.status, cpp.status, python, cpp)
    if python.tasks is None or cpp.tasks is None:
        return
    if [task.serialize() for task in python.tasks] != [task.serialize() for task in cpp.tasks]:
        yield from _in_lists("task", *([*map(task_to_json, r.tasks or ())] for r in (python, cpp)))
    ours, theirs = python.context.raw, cpp.context.raw
    yield from _in_fields("the node's attribute ", ours.values, theirs.values)
    if ours != theirs:
        yield from _in_fields("the node's ", attrs.asdict(ours), attrs.asdict(theirs))


def _statuses(role: str, ours: object, theirs: object, python: ge.Result, cpp: ge.Result) -> str:
    reasons = [
        f"\n  {side} failed: {result.failure}"
        for side, status, result in (("Python", ours, python), ("C++", theirs, cpp))
        if status
    ]
    return _both(f"the status of {role}", ours, theirs) + "".join(reasons)


def _in_lists(
    noun: str, python: Sequence[Mapping[str, Any]], cpp: Sequence[Mapping[str, Any]]
) -> Iterator[str]:
    for index, (ours, theirs) in enumerate(itertools.zip_longest(python, cpp)):
        if ours is None or theirs is None:
            side = "C++" if ours is None else "Python"
            yield _both(f"{noun} {index} is only in {side}: the count", len(python), len(cpp))
        else:
            yield from _in_fields(f"{noun} {index}: ", ours, theirs)


def _in_fields(prefix: str, python: Mapping[str, Any], cpp: Mapping[str, Any]) -> Iterator[str]:
    for key in {**python, **cpp}:
        ours, theirs = python.get(key), cpp.get(key)
        if ours != theirs:
            yield _both(prefix + key, ours, theirs)


def _both(what: str, python: object, cpp: object) -> str:
    return f"{what} differs\n  Python: {python!r}\n  C++:    {cpp!r}"
