"""What every task has: a check, a way to run, and a launch for each time it is submitted."""

from collections.abc import Coroutine

import attrs

from gentask.kernels.runtime.attributes import StreamAttributes
from gentask.kernels.runtime.chip import Chip, Resource
from gentask.kernels.scheduling import Job, Until


@attrs.frozen(eq=False)
class Task:
    """Work that a stream can run. `str()` names it in messages.

    A task that is `lazy` stays queued until something waits for its stream.
    """

    lazy: bool = attrs.field(default=False, kw_only=True)

    def check(self, chip: Chip) -> None:
        """Raise `AclError` if `chip` cannot take this task."""

    def bind(self, launch: "Launch") -> None:
        """Decide what depends on the moment when the task is queued, not on when it runs."""

    async def run(self, launch: "Launch") -> None:
        """Do the work. Raise `AclError` if the task fails."""


@attrs.define(eq=False)
class Launch(Job):
    """One submission of a `task` to a `chip`, with its stream's `attributes` as they were then.

    An event wait has the launch of the record that it waits for as its `awaited_record`. In a
    model, it finds that launch in `model_records`, which holds the latest record of each event in
    the same run of the model.
    """

    task: Task
    chip: Chip
    attributes: StreamAttributes
    model_records: "dict[Resource, Launch] | None" = None
    awaited_record: "Launch | None" = None

    def run(self) -> Coroutine[Until, None, None]:
        return self.task.run(self)
