"""Dry runs of a callback's tasks: whether they load, and whether they all finish."""

from collections.abc import Sequence

from gentask.ge.api import Context, KernelLaunchInfo
from gentask.ge.cases import Case
from gentask.ge.errors import InputError
from gentask.ge.layout import LoadError
from gentask.kernels.dry_run.loading import Loaded, load
from gentask.kernels.dry_run.rank import Rank
from gentask.kernels.dry_run.report import DryRun, TaskRun
from gentask.kernels.runtime import Device

TASKS = 1_024  # of one node


def simulate(context: Context, tasks: Sequence[KernelLaunchInfo]) -> DryRun:
    """Load the tasks as GE would, and run them on their streams until none can go on."""
    loaded = load_all(context, tasks)
    if isinstance(loaded, DryRun):
        return loaded
    device = Device(context.node.product)
    rank = Rank(device, loaded)
    device.scheduler.run()
    return rank.report()


def simulate_case(case: Case) -> DryRun:
    """`simulate` what the callbacks give; for an operator without any, the case's own `tasks`."""
    case.require_tasks()
    with case.placing_errors():
        result = case.result()
        if result.tasks is None:
            return DryRun((), why_no_tasks=f"the callback fails: {result.failure}")
        return simulate(result.context, result.tasks)


def load_all(context: Context, tasks: Sequence[KernelLaunchInfo]) -> list[Loaded] | DryRun:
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
