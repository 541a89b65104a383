"""What a dry run found."""

from collections.abc import Mapping
from typing import Any, Literal

import attrs

from gentask.ge.api import TaskKind

Outcome = Literal["completed", "deadlock", "failed"]


@attrs.frozen
class TaskRun:
    """What happened to the task with this `index`, `kind` and `stream_id`.

    `started` and `finished` are steps of the scheduler, or None if it did not get there. `error`
    says why it failed, and `waits_for` what it waits for if it blocks its stream forever.
    """

    index: int
    kind: TaskKind
    stream_id: int
    started: int | None = None
    finished: int | None = None
    error: str = ""
    waits_for: str = ""

    @property
    def trouble(self) -> str:
        """What went wrong, as the rest of a sentence that starts with the task; else empty."""
        if not (self.error or self.waits_for):
            return ""
        return f"on stream {self.stream_id} {self.error or f'waits for {self.waits_for}'}"

    @property
    def problem(self) -> str:
        """Why the task failed or is blocked, with its number and kind; empty if it finished."""
        return self.trouble and f"task {self.index} ({self.kind}) {self.trouble}"


@attrs.frozen
class DryRun:
    """The run of one rank. `str()` gives the timeline, then what went wrong.

    `tasks` says what happened to each task; if there are none, `why_no_tasks` gives the reason.
    `tensors` holds the arrays as the bodies left them.
    """

    tasks: tuple[TaskRun, ...]
    tensors: Mapping[str, Any] = attrs.field(factory=dict, eq=False)
    why_no_tasks: str = "there are no tasks, which fails GE's build"

    @property
    def outcome(self) -> Outcome:
        """How the run ended: "completed", "deadlock" or "failed"."""
        if not self.tasks or any(task.error for task in self.tasks):
            return "failed"
        return "deadlock" if any(task.waits_for for task in self.tasks) else "completed"

    @property
    def problems(self) -> list[str]:
        """Each task that failed, and each that is blocked."""
        if not self.tasks:
            return [self.why_no_tasks]
        return [task.problem for task in self.tasks if task.problem]

    @property
    def unfreed_waits(self) -> tuple[tuple[int, str], ...]:
        """The index of each wait that started and never passed, and why."""
        waits = (task for task in self.tasks if task.kind is TaskKind.HCOM_WAIT)
        return tuple((w.index, w.problem) for w in waits if w.problem and w.started is not None)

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
            lane[1 + task.started] = f"{task.index}:{task.kind}"
            if task.error:
                lane[1 + task.started] += " (fails)"
            if task.waits_for:
                lane[-1] += " (blocked)"
        return tabulate(lanes.values(), ["step", *map(str, steps)], disable_numparse=True)

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.timeline(), *self.problems, self.outcome]))
