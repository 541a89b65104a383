"""What the rules look at: one node's tasks, each loaded once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import attrs

from gentask import ge
from gentask.checks.findings import Finding, Severity
from gentask.ge.errors import Location
from gentask.ge.layout import AbsentInput, Layout, LoadedTask, Placeholder, Word, load_tasks
from gentask.kernels import Signature

NULL = Placeholder()


@attrs.frozen
class Problem:
    """A finding, before it has its rule's name."""

    severity: Severity
    task: LoadedTask | None
    reason: str
    location: Location | None = None  # by default, the line that made the task
    unless_read: str | None = None

    def as_finding(self, rule: str, op: ge.Operator) -> Finding:
        task = self.task
        location = self.location or (task and task.info.origin) or op.location
        index, kind = (task.index, task.kind) if task else (None, None)
        return Finding(rule, self.severity, self.reason, location, index, kind, self.unless_read)


def error(task: LoadedTask | None, reason: str) -> Problem:
    return Problem("error", task, reason)


def warning(task: LoadedTask | None, reason: str) -> Problem:
    return Problem("warning", task, reason)


def arguments_of(task: LoadedTask) -> list[Word]:
    """The task's words. Two words are equal if a kernel could not tell them apart."""
    words = task.layout.arguments if task.layout else ()
    return [NULL if isinstance(word, AbsentInput) else word for word in words]


class KernelPair(NamedTuple):
    """A task of the node's own kernel, as it came in and as it goes out."""

    before: LoadedTask | None
    after: LoadedTask | None


class Subject:
    """A node, the tasks that came in, and those that went out."""

    def __init__(self, result: ge.Result, signature: Signature | None = None) -> None:
        self.result = result
        self.context = result.context
        self.op = result.op
        self.node = result.context.node
        self.signature = signature
        self.tasks = load_tasks(self.context, result.tasks or ())

    @property
    def awaits_callback(self) -> bool:
        """Whether the tasks are just the compiler's, for an operator that has only a prototype."""
        is_given = self.result.is_recorded or self.node.tasks is not None
        return self.op.is_bare_prototype and not self.op.has_callbacks and not is_given

    def of_kind(self, *kinds: ge.TaskKind) -> list[LoadedTask]:
        return [task for task in self.tasks if task.kind in kinds]

    def layouts(self, *kinds: ge.TaskKind) -> Iterator[tuple[LoadedTask, Layout]]:
        """The tasks that load, of these kinds or of any."""
        for task in self.of_kind(*kinds) if kinds else self.tasks:
            if task.layout:
                yield task, task.layout

    @property
    def kernels(self) -> list[LoadedTask]:
        return _kernels(self.tasks)

    @cached_property
    def incoming_kernels(self) -> list[LoadedTask]:
        """In order: perhaps a MemSet, the node's own kernel, and its copy if it is split."""
        return _kernels(load_tasks(self.context, self.result.incoming))

    @cached_property
    def pairs(self) -> list[KernelPair]:
        """The node's own kernel, then its copy for the Vector Cores if the compiler made one."""
        before, after = self.incoming_kernels, self.kernels
        if len(before) < 2 or not before[-1].kind.is_vector_copy:
            return [_last_pair(before, after)]
        copies = [task for task in after if task.kind.is_vector_copy]
        others = [task for task in after if not task.kind.is_vector_copy]
        return [_last_pair(before[:-1], others), _last_pair(before[-1:], copies)]

    @property
    def incoming_kernel(self) -> LoadedTask | None:
        return self.pairs[0].before

    @property
    def kernel(self) -> LoadedTask | None:
        """What became of the node's own kernel."""
        return self.pairs[0].after

    def is_own_kernel(self, task: LoadedTask) -> bool:
        return any(task in pair for pair in self.pairs)


def _kernels(tasks: Sequence[LoadedTask]) -> list[LoadedTask]:
    return [task for task in tasks if task.kind.is_kernel]


def _last_pair(before: Sequence[LoadedTask], after: Sequence[LoadedTask]) -> KernelPair:
    """Pair the last incoming kernel with the most similar outgoing one after the MemSets."""
    own = before[-1] if before else None
    candidates = after[max(len(before) - 1, 0) :] or after[-1:]
    if len(candidates) < 2 or own is None:
        return KernelPair(own, candidates[-1] if candidates else None)
    given = Counter(arguments_of(own))

    def similarity(task: LoadedTask) -> tuple[bool, int, int]:
        return bool(task.text), (given & Counter(arguments_of(task))).total(), task.index

    return KernelPair(own, max(candidates, key=similarity))
