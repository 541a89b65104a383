"""Dry runs: of the tasks alone, or on several ranks with Python bodies."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from gentask.ge.cases import Case
from gentask.ge.context import Context
from gentask.ge.errors import InputError
from gentask.ge.layout import LoadError, group_attributes
from gentask.ge.tasks import KernelLaunchInfo
from gentask.kernels.dry_run.binding import Binding
from gentask.kernels.dry_run.hccl import Group, HcclContext
from gentask.kernels.dry_run.loading import Loaded, load
from gentask.kernels.dry_run.rank import Rank
from gentask.kernels.dry_run.report import DryRun, TaskRun
from gentask.kernels.dry_run.server import decode, parameter_names
from gentask.kernels.runtime.device import Device
from gentask.kernels.runtime.functions import Body, Kernel, KernelType
from gentask.kernels.runtime.scheduler import Launch, Scheduler
from gentask.kernels.signatures.entry import build_of, entry_arguments, tensor_arguments
from gentask.kernels.signatures.signature import Signature

TASKS = 1_024  # of one node


def simulate(context: Context, tasks: Sequence[KernelLaunchInfo]) -> DryRun:
    """Load the tasks as GE would, and run them on their streams until none can go on."""
    loaded = _load_all(context, tasks)
    if isinstance(loaded, DryRun):
        return loaded
    device = Device(context.node.product)
    rank = Rank(device, loaded)
    device.scheduler.run()
    return rank.report()


def simulate_case(case: Case, *, given: bool = False) -> DryRun:
    """`simulate` what the case's callbacks give or, with `given`, the tasks that it holds."""
    with case.placing_errors():
        if not given:
            result = case.run()
            if result.tasks is None:
                return DryRun((), why_no_tasks=f"the callback fails: {result.failure}")
            return simulate(result.context, result.tasks)
        if "tasks" not in case.data:
            raise InputError("the case has no `tasks`; add them, or give the Python source")
        return simulate(Context(case.op, case.node, case.env), case.given_tasks() or ())


def simulate_ranks(
    context: Context,
    tasks: Sequence[KernelLaunchInfo],
    tensors: Sequence[Mapping[str, Any]],
    *,
    kernel: Body | None = None,
    server: Body | None = None,
) -> list[DryRun]:
    """`simulate` on one device for each item of `tensors`, which holds arrays by port name.

    `kernel` is the body of the last kernel task and `server` that of each KFC task. Each gets
    the parameters that it names from the words where the real one would look for them.
    """
    if isinstance(tensors, Mapping) or not tensors:
        raise InputError("tensors must be a list that has one dict of arrays for each rank")
    loaded = _load_all(context, tasks)
    if isinstance(loaded, DryRun):
        return [loaded] * len(tensors)
    values = (context.raw.values[attribute] for attribute in group_attributes(context))
    groups = {value: Group(value, len(tensors)) for value in values}
    last_kernel = next((task for task in reversed(loaded) if task.is_kernel), None)
    scheduler = Scheduler()
    ranks = []
    for number, given in enumerate(tensors):
        device = Device(context.node.product, scheduler=scheduler)
        contexts = {value: HcclContext(group, number) for value, group in groups.items()}
        binding = Binding(context, device.memory, given, contexts)
        bodies = _Bodies(context, binding, last_kernel, kernel, server)
        ranks.append((Rank(device, loaded, bodies), binding))
    scheduler.run()
    return [attrs.evolve(rank.report(), tensors=binding.tensors()) for rank, binding in ranks]


@attrs.frozen
class _Bodies:
    context: Context
    binding: Binding
    last_kernel: Loaded | None
    kernel: Body | None
    server: Body | None

    async def __call__(self, task: Loaded, launch: Launch) -> None:
        from gentask.kernels.runtime.bodies import run_body

        assert task.layout
        build = build_of(Signature(), self.context)
        if task.is_server and self.server:
            # A server has a word for every port, whatever the kernel was built with.
            build = attrs.evolve(build, input_placeholders=True, folded_lists=False)
            arguments = list(tensor_arguments(self.context, build))
            tensors = [argument.name for argument in arguments if argument.accepts]
            names = parameter_names(decode(task.layout), tensors)
            kernel = Kernel("server", KernelType.AICPU, body=self.server, parameters=names)
        elif task is self.last_kernel and self.kernel:
            arguments = entry_arguments(self.context, build)
            names = tuple(argument.name for argument in arguments if argument.accepts)
            kernel = Kernel("kernel", body=self.kernel, parameters=names)
        else:
            return
        absent = [argument.name for argument in arguments if not argument.accepts]
        await run_body(kernel, self.binding.pack(task.layout), launch, absent)


def _load_all(context: Context, tasks: Sequence[KernelLaunchInfo]) -> list[Loaded] | DryRun:
    """The tasks or, if GE would refuse any, the run that never starts."""
    if len(tasks) > TASKS:
        raise InputError(f"there are {len(tasks)} tasks; the limit for a dry run is {TASKS}")
    loaded, errors = [], {}
    for index, task in enumerate(tasks):
        try:
            loaded.append(load(context, index, task))
        except LoadError as error:
            errors[index] = f"does not load: {error}"
    if not errors:
        return loaded
    return DryRun(
        tuple(
            TaskRun(index, task.kind, task.stream_id, error=errors.get(index, ""))
            for index, task in enumerate(tasks)
        )
    )
