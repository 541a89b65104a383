"""What the rules look at: one node's tasks, each loaded once."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import attrs

from gentask import ge
from gentask.checks.findings import Severity
from gentask.ge.cases import load_tasks
from gentask.ge.errors import Location
from gentask.ge.layout import DESC_KINDS, Layout, LoadError, Word

if TYPE_CHECKING:
    from gentask.kernels import Signature

NULL = "a null word"


@attrs.define(eq=False)
class Task:
    """A task with its place in the list and the outcome of loading it."""

    index: int
    info: ge.KernelLaunchInfo
    kind: str
    text: str | None = None
    layout: Layout | None = None
    error: LoadError | None = None

    @property
    def is_kernel(self) -> bool:
        return self.text is not None and self.kind != "aicpu_kfc"


@attrs.define
class Problem:
    """A finding, before it has its rule's name."""

    severity: Severity
    task: Task | None
    reason: str
    location: Location | None = None  # by default, the line that made the task


def error(task: Task | None, reason: str) -> Problem:
    return Problem("error", task, reason)


def warning(task: Task | None, reason: str) -> Problem:
    return Problem("warning", task, reason)


def argument_name(word: Word) -> str:
    """A name that is the same for two words just when a kernel could take one for the other."""
    if word.slot and word.slot.kind in DESC_KINDS and word.name:
        return f"the list {word.note}"
    if word.label == "value":
        return f"the value {word.value}"
    return NULL if word.label == "placeholder" or word.note == "absent" else word.label


def argument_names(layout: Layout | None) -> list[str]:
    return [argument_name(word) for word in layout.arguments] if layout else []


def listing(items: Iterable[object], most: int = 8) -> str:
    texts = [str(item) for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if texts[most:] else "")


class Subject:
    """A node, the tasks that came in, and those that went out."""

    def __init__(self, result: ge.Result, signature: "Signature | None" = None) -> None:
        self.result = result
        self.context = result.context
        self.op = result.context.op
        self.node = result.context.node
        self.signature = signature
        self.tasks = self._loaded(result.tasks or ())

    def of_kind(self, *kinds: str) -> list[Task]:
        return [task for task in self.tasks if task.kind in kinds]

    def layouts(self, *kinds: str) -> Iterator[tuple[Task, Layout]]:
        """The tasks that load, of these kinds or of any."""
        for task in self.of_kind(*kinds) if kinds else self.tasks:
            if task.layout:
                yield task, task.layout

    @cached_property
    def incoming_kernels(self) -> list[Task]:
        """The compiler's kernels. The node's own is the last; one before it is a MemSet."""
        return [task for task in self._loaded(self.result.incoming) if task.is_kernel]

    @property
    def incoming_kernel(self) -> Task | None:
        return self.incoming_kernels[-1] if self.incoming_kernels else None

    @cached_property
    def kernel(self) -> Task | None:
        """What became of the node's own kernel: of those past the MemSets, the most alike."""
        kernels = [task for task in self.tasks if task.is_kernel]
        candidates = kernels[max(len(self.incoming_kernels) - 1, 0) :] or kernels[-1:]
        if len(candidates) < 2 or self.incoming_kernel is None:
            return candidates[-1] if candidates else None
        before = Counter(argument_names(self.incoming_kernel.layout))

        def likeness(task: Task) -> tuple[bool, int, int]:
            shared = before & Counter(argument_names(task.layout))
            return bool(task.text), shared.total(), task.index

        return max(candidates, key=likeness)

    def _loaded(self, infos: tuple[ge.KernelLaunchInfo, ...]) -> list[Task]:
        return [
            Task(index, info, load.kind, load.text, load.layout, load.error)
            if load
            else Task(index, info, info.kind)
            for index, (info, load) in enumerate(
                zip(infos, load_tasks(self.context, infos), strict=True)
            )
        ]
