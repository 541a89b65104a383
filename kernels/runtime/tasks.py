"""What every task has: a check, a way to run, and a launch for each time it is submitted."""

import attrs

from gentask.kernels.runtime.attributes import StreamAttributes
from gentask.kernels.runtime.chip import Chip, Resource
from gentask.kernels.runtime.errors import AclError
from gentask.kernels.runtime.work import Work


@attrs.frozen(eq=False)
class Task(Work):
    """Work that a stream can run."""

    def check(self, chip: Chip) -> None:
        """Raise `AclError` if `chip` cannot take this task."""

    def bind(self, launch: "Launch") -> None:
        """Note what must be settled when the task is queued, not when it runs."""

    async def run(self, launch: "Launch") -> None:
        """Do the work. `AclError` fails the task."""


@attrs.define(eq=False)
class Launch:
    """One submission of a `task` to a `chip`, with its stream's `attributes` as they were then.

    `started` and `finished` are steps of the scheduler, and `error` is the task's failure.
    `is_dropped` means that its stream was stopped first. An event wait is `bound` to the launch of
    its record; in a model, it finds that in the `model_records` of the same run.
    """

    task: Task
    chip: Chip
    attributes: StreamAttributes
    # In a model: the latest record of each event that this run of the model keeps to itself.
    model_records: "dict[Resource, Launch] | None" = None
    bound: "Launch | None" = None  # of an event wait: the record that it waits for
    started: int | None = None  # steps
    finished: int | None = None
    error: AclError | None = None
    is_dropped: bool = False  # its stream was stopped first

    @property
    def is_over(self) -> bool:
        """Whether the task has finished, has failed or was dropped."""
        return self.is_dropped or self.finished is not None
