"""Finding the fields in which the Python's and the C++'s results for one case differ."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from gentask import ge
from gentask.ge.compiler import task_to_json
from gentask.ge.layout import LoadedTask, load_tasks

_SLOT = re.compile(r"\{[^{}]*\}")
_WORKSPACE_INDEX = re.compile(r"(?<=\{ws)\d+")


@attrs.frozen
class Difference:
    """One field that differs.

    `text` shows both values. `change` describes the difference in words that fit a node of any
    size, so that it can be kept in the baseline.
    """

    subject: str
    text: str
    change: str
    task: int | None = None
    is_format: bool = False
    is_spelling: bool = False  # the formats differ, but the same words load
    is_fault: bool = False


def differences(python: ge.Result, cpp: ge.Result) -> Iterator[Difference]:
    if cpp.failure and type(cpp.failure.exception) is not ge.GenTaskError:  # a fault, not a status
        yield Difference("a fault in the C++", str(cpp.failure), str(cpp.failure), is_fault=True)
        return
    if python.calc.status != cpp.calc.status:
        yield _statuses("CalcOpParam", python.calc.status, cpp.calc.status, python, cpp)
    if python.status is None or cpp.status is None:
        return  # the build stops here, so nothing that was requested matters
    for noun, key in ("stream", "attached_streams"), ("sync resource", "sync_res"):
        in_python, in_cpp = python.calc.to_json()[key], cpp.calc.to_json()[key]
        yield from _in_counts(noun, in_python, in_cpp)
        for index, pair in enumerate(zip(in_python, in_cpp, strict=False)):
            yield from _in_fields(f"{noun} {index}: ", *pair)
    sizes = python.context.workspace_bytes, cpp.context.workspace_bytes
    if sizes[0] != sizes[1] and python.tasks and cpp.tasks:
        yield _both("the node's workspace_bytes", *sizes)  # first, as it can change the formats
    if python.status != cpp.status:
        yield _statuses("GenerateTask", python.status, cpp.status, python, cpp)
    if python.tasks is None or cpp.tasks is None:
        return
    if [task.serialize() for task in python.tasks] != [task.serialize() for task in cpp.tasks]:
        yield from _in_tasks(*(load_tasks(r.context, r.tasks or ()) for r in (python, cpp)))
    nodes = python.context.raw, cpp.context.raw
    yield from (found := list(_in_fields("the node's attribute ", *(n.values for n in nodes))))
    if nodes[0] != nodes[1] and not found and sizes[0] == sizes[1]:
        yield from _in_fields("the node's ", *map(attrs.asdict, nodes))


def _in_tasks(python: Sequence[LoadedTask], cpp: Sequence[LoadedTask]) -> Iterator[Difference]:
    for in_python, in_cpp in zip(python, cpp, strict=False):
        prefix = f"task {in_python.index}: "
        fields = [task_to_json(task.info) for task in (in_python, in_cpp)]
        data = [{"hex": each.pop("hex")} for each in fields]
        if in_python.kind != in_cpp.kind:  # one extra task shifts all the later ones
            kinds = [", ".join(task.kind.value for task in side) for side in (python, cpp)]
            found = _both(f"{prefix}kind", in_python.kind.value, in_cpp.kind.value)
            yield attrs.evolve(found, change=" in Python, ".join(kinds) + " in C++")
            return
        # A MemSet task shifts the indices, so the cause names the task by what it is.
        role = "the kernel" if in_python.kind.is_kernel else f"the {in_python.kind.value} task"
        for key in [k for k in fields[0] | fields[1] if fields[0].get(k) != fields[1].get(k)]:
            found = _both(prefix + key, fields[0].get(key), fields[1].get(key))
            found = attrs.evolve(found, subject=f"{role}'s {key}", task=in_python.index)
            yield _of_format(in_python, in_cpp, found) if key == "args_format" else found
        if fields[0] == fields[1]:
            yield from _in_fields(prefix, *data)
    yield from _in_counts("task", python, cpp)


def _of_format(in_python: LoadedTask, in_cpp: LoadedTask, found: Difference) -> Difference:
    found = attrs.evolve(found, is_format=True)
    loads = [
        (t.layout and t.layout.words, [d.kind for d in t.defects]) for t in (in_python, in_cpp)
    ]
    if in_python.layout and loads[0] == loads[1]:
        return attrs.evolve(found, is_spelling=True, change="the same words load")
    a, b = (Counter(_SLOT.findall(task.text or "")) for task in (in_python, in_cpp))
    own = ["".join(sorted({_WORKSPACE_INDEX.sub("N", s) for s in only})) for only in (a - b, b - a)]
    change = f"{own[0] or 'nothing'} in Python, {own[1] or 'nothing'} in C++"
    return attrs.evolve(found, change=change if any(own) else "the order of the slots")


def _statuses(
    role: str, in_python: object, in_cpp: object, python: ge.Result, cpp: ge.Result
) -> Difference:
    reasons = [
        f"\n  {side} failed: {result.failure}"
        for side, status, result in (("Python", in_python, python), ("C++", in_cpp, cpp))
        if status
    ]
    found = _both(f"the status of {role}", in_python, in_cpp)
    return attrs.evolve(found, text=found.text + "".join(reasons))


def _in_counts(noun: str, python: Sequence[object], cpp: Sequence[object]) -> Iterator[Difference]:
    if len(python) != len(cpp):
        index, side = min(len(python), len(cpp)), "C++" if len(python) < len(cpp) else "Python"
        yield _both(f"{noun} {index} is only in {side}: the count", len(python), len(cpp))


def _in_fields(
    prefix: str, python: Mapping[str, Any], cpp: Mapping[str, Any]
) -> Iterator[Difference]:
    for key in dict.fromkeys(itertools.chain(python, cpp)):
        if python.get(key) != cpp.get(key):
            yield _both(prefix + key, python.get(key), cpp.get(key))


def _both(subject: str, python: object, cpp: object) -> Difference:
    text = f"{subject} differs\n  Python: {python!r}\n  C++:    {cpp!r}"
    return Difference(subject, text, f"{python!r} in Python, {cpp!r} in C++")
