"""What a dry run found."""

from collections.abc import Mapping
from typing import Any, Literal

import attrs

Outcome = Literal["completed", "deadlock", "failed"]


@attrs.frozen
class TaskRun:
    """What became of one task. Times are steps of the scheduler; None: it did not get there."""

    index: int
    kind: str
    stream_id: int
    started: int | None = None
    finished: int | None = None
    error: str = ""
    waits_for: str = ""  # if it holds up its stream for good

    @property
    def problem(self) -> str:
        task = f"task {self.index} ({self.kind}) on stream {self.stream_id}"
        if self.error:
            return f"{task} {self.error}"
        return self.waits_for and f"{task} waits for {self.waits_for}"


@attrs.frozen
class DryRun:
    """The run of one rank. `str()` gives the timeline, then what went wrong."""

    tasks: tuple[TaskRun, ...]
    unfreed_waits: tuple[tuple[int, str], ...] = ()  # each wait's index, and why
    tensors: Mapping[str, Any] = attrs.field(factory=dict, eq=False)  # as the bodies left them
    why_no_tasks: str = "there are no tasks, which fails GE's build"

    @property
    def outcome(self) -> Outcome:
        if not self.tasks or any(task.error for task in self.tasks):
            return "failed"
        return "deadlock" if any(task.waits_for for task in self.tasks) else "completed"

    @property
    def problems(self) -> list[str]:
        """Each task that failed, and each that is blocked."""
        if not self.tasks:
            return [self.why_no_tasks]
        return [task.problem for task in self.tasks if task.problem]

    def timeline(self) -> str:
        """One lane for each stream, one column for each step. Empty if nothing was started."""
        from tabulate import tabulate

        times = [t for task in self.tasks for t in (task.started, task.finished) if t is not None]
        if not times:
            return ""
        steps = range(max(times) + 1)
        streams = sorted({task.stream_id for task in self.tasks})
        lanes = {stream: [f"stream {stream}", *("" for _ in steps)] for stream in streams}
        for task in self.tasks:
            lane = lanes[task.stream_id]
            if task.started is None:
                continue
            last = steps[-1] if task.finished is None else task.finished
            lane[1 + task.started : 2 + last] = ["..."] * (last + 1 - task.started)
            lane[1 + task.started] = f"{task.index}:{task.kind}{' (fails)' * bool(task.error)}"
            if task.waits_for:
                lane[-1] += " (blocked)"
        return tabulate(lanes.values(), ["step", *map(str, steps)], disable_numparse=True)

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.timeline(), *self.problems, self.outcome]))
