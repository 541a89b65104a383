"""Models: tasks captured from streams, to be edited and run many times (`aclmdlRI`)."""

import enum
from collections.abc import Iterator
from contextlib import contextmanager

import attrs

from gentask.kernels.runtime.attributes import StreamAttributes
from gentask.kernels.runtime.base_stream import BaseStream, StreamKind, StreamTable
from gentask.kernels.runtime.chip import Chip, Resource
from gentask.kernels.runtime.kernel_launch import KernelLaunch
from gentask.kernels.runtime.task_params import (
    TaskParams,
    TaskType,
    params_of,
    task_from,
    task_type,
)
from gentask.kernels.runtime.tasks import Launch, Task
from gentask.kernels.scheduling import AclError, ErrorCode, Lane, Until


class ModelState(enum.Enum):
    """Only a model that is READY can run."""

    CAPTURING = "being captured"
    READY = "ready"
    UPDATING = "edited, and waits for update()"
    FAULT = "faulted by a refused edit or a failed capture"


@attrs.define(eq=False)
class ModelTask:
    """A `task` that was captured from `stream` into `model` (`aclmdlRITask`).

    It keeps the `attributes` that the stream had. `is_disabled` is set by `disable`, and
    `group_handle` is the handle of its `TaskGroup`, if it is in one.
    """

    model: "Model" = attrs.field(repr=False)
    stream: BaseStream
    task: Task
    attributes: StreamAttributes = attrs.field(repr=False)
    is_disabled: bool = False
    group_handle: int | None = attrs.field(default=None, repr=False)
    _args_address: int = attrs.field(default=0, init=False, repr=False)

    @property
    def type(self) -> TaskType:
        """Which parameters the task has (`aclmdlRITaskGetType`)."""
        return task_type(self.task)

    def get_params(self) -> TaskParams:
        """A copy of the task's parameters (`aclmdlRITaskGetParams`)."""
        self.model.chip.require_model_tasks("task parameters")
        self._check_has_params()
        if isinstance(self.task, KernelLaunch) and self.task.args:
            memory, args = self.model.chip.memory, self.task.args
            self._args_address = self._args_address or memory.malloc(len(args))
            memory.span(self._args_address, len(args))[:] = args
        return params_of(self.task, self._args_address, self.group_handle)

    def set_params(self, params: TaskParams) -> None:
        """Replace the task, even by one of another type (`aclmdlRITaskSetParams`).

        The change applies after `Model.update`.
        """
        if not isinstance(params, TaskParams):
            raise AclError(f"{params!r} is no TaskParams")
        with self.model.editing(self.task):
            self._check_has_params()
            task = task_from(params, self.task, self.model.chip)
            task.check(self.model.chip)
            if task_type(task) is TaskType.DEFAULT:
                raise AclError("an AI CPU kernel cannot take its place")
        self._replace(task)
        self.is_disabled = False

    def disable(self) -> None:
        """Skip the task (`aclmdlRITaskDisable`).

        This holds from the next `Model.update` until the task's parameters are set again.
        """
        with self.model.editing(self.task):
            self._check_has_params()
        self.is_disabled = True

    def _replace(self, task: Task) -> None:
        self.task, self._args_address = task, 0

    def _check_has_params(self) -> None:
        if self.type is TaskType.DEFAULT:
            raise AclError("a task of type DEFAULT has no parameters", task=self.task)


class Model:
    """Captured tasks that can run many times (`aclmdlRI`). Get one from `Stream.capture`."""

    def __init__(self, table: StreamTable, origin: BaseStream) -> None:
        self.chip = table.chip
        self.state = ModelState.CAPTURING
        self.streams = [origin]
        self.tasks: list[ModelTask] = []  # in the order of capture
        # For each run that was submitted, the launch of each of its tasks.
        self._runs: dict[Launch, dict[ModelTask, Launch]] = {}
        self._table = table

    def get_tasks_by_stream(self, stream: BaseStream) -> list[ModelTask]:
        """The tasks that were captured from `stream` (`aclmdlRIGetTasksByStream`)."""
        if stream not in self.streams:
            raise AclError(f"{stream} is not one of the model's streams")
        return [entry for entry in self.tasks if entry.stream is stream]

    def update(self) -> None:
        """Apply the edits (`aclmdlRIUpdate`). Without any, it does nothing."""
        self._check_editable()
        self.state = ModelState.READY

    def execute_async(self, stream: BaseStream) -> None:
        """Submit one run of the model to `stream` (`aclmdlRIExecuteAsync`)."""
        stream.submit(ModelExecute(self))

    def execute(self) -> None:
        """Run the model once, to its end (`aclmdlRIExecute`)."""
        with BaseStream(self._table, StreamKind.EAGER) as stream:
            self.execute_async(stream)
            stream.synchronize()

    @contextmanager
    def editing(self, task: Task) -> Iterator[None]:
        """Wrap one edit. If the edit is refused, the model can never run again."""
        self._check_editable()
        self.state = ModelState.FAULT
        try:
            yield
        except AclError as error:
            error.task = task
            raise
        self.state = ModelState.UPDATING

    def swap_kernel(self, entry: ModelTask, kernel: KernelLaunch) -> None:
        """Put `kernel` in the place of `entry`, also in the runs that have not reached it."""
        entry._replace(kernel)
        for launches in self._unfinished_runs().values():
            if entry in launches and launches[entry].started is None:
                launches[entry].task = kernel

    def prepare(self, run: Launch) -> None:
        """Make the launches of one run when it is submitted, and pair each wait with its record."""
        records: dict[Resource, Launch] = {}
        launches = {
            entry: Launch(entry.task, self.chip, entry.attributes, records)
            for entry in self.tasks
            if not entry.is_disabled
        }
        for launch in launches.values():
            launch.task.bind(launch)
        self._runs = self._unfinished_runs() | {run: launches}

    async def run(self, run: Launch) -> None:
        """Carry out a prepared run, with a lane of its own for each captured stream."""
        failures: list[AclError] = []

        def note_failure(error: AclError) -> None:
            failures.append(error)
            self._table.note_failure(error)

        lanes = {
            stream: Lane(self._table.scheduler, f"the model's {stream}", note_failure)
            for stream in self.streams
        }
        try:
            for entry, launch in self._runs[run].items():
                lanes[entry.stream].extend([launch])
            for lane in lanes.values():
                await Until(lane.emptied, lane.is_empty, lane.name)
        finally:
            for lane in lanes.values():
                lane.clear()
        if failures:
            raise failures[0]

    def __repr__(self) -> str:
        return f"<Model of {len(self.tasks)} task(s), {self.state.value}>"

    def _unfinished_runs(self) -> dict[Launch, dict[ModelTask, Launch]]:
        return {run: launches for run, launches in self._runs.items() if not run.is_over}

    def _check_editable(self) -> None:
        self.chip.require_model_tasks("task parameters")
        code = ErrorCode.RT_MODEL_UPDATE_FAILED
        if self.state in (ModelState.CAPTURING, ModelState.FAULT):
            raise AclError(f"the model is {self.state.value}", code)
        if self._unfinished_runs():
            raise AclError("the model is queued or running; synchronize its stream first", code)


@attrs.frozen(eq=False)
class ModelExecute(Task):
    """`aclmdlRIExecuteAsync`: blocks its stream while the model's own streams run."""

    model: Model

    def check(self, chip: Chip) -> None:
        if self.model.chip is not chip:
            raise AclError("the model belongs to another device", ErrorCode.RT_MODEL_CONTEXT)
        if self.model.state is not ModelState.READY:
            is_capturing = self.model.state is ModelState.CAPTURING
            code = ErrorCode.RT_MODEL_CAPTURED if is_capturing else ErrorCode.RT_MODEL_EXECUTE
            raise AclError(f"the model is {self.model.state.value}", code)

    def bind(self, launch: Launch) -> None:
        self.model.prepare(launch)

    async def run(self, launch: Launch) -> None:
        await self.model.run(launch)

    def __str__(self) -> str:
        return "model"
