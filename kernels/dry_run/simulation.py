"""The functions that start a dry run of one rank."""

from collections.abc import Sequence

from gentask.ge.api import Context, KernelLaunchInfo
from gentask.ge.cases import Case
from gentask.ge.errors import InputError
from gentask.ge.layout import LoadedTask, load_tasks
from gentask.kernels.dry_run.rank import Rank
from gentask.kernels.dry_run.report import DryRun, TaskRun
from gentask.kernels.scheduling import Scheduler

MAX_TASKS = 1_024  # of one node


def simulate(context: Context, tasks: Sequence[KernelLaunchInfo]) -> DryRun:
    """Load the tasks as GE would, and run them on their streams until none can go on."""
    return simulate_loaded(context, load_tasks(context, tasks))


def simulate_loaded(context: Context, tasks: Sequence[LoadedTask]) -> DryRun:
    """`simulate` tasks that are loaded already."""
    if refused := failed_load(tasks):
        return refused
    scheduler = Scheduler()
    rank = Rank(scheduler, context, tasks)
    scheduler.run()
    return rank.report()


def simulate_case(case: Case) -> DryRun:
    """`simulate` the callbacks' tasks, or the case's own `tasks` if there are no callbacks."""
    case.require_tasks()
    with case.placing_errors():
        result = case.result()
        if result.tasks is None:
            reasons = filter(None, [str(result.failure), result.skipped_step])
            return DryRun((), why_no_tasks=f"the callback fails: {'; '.join(reasons)}")
        return simulate(result.context, result.tasks)


def failed_load(tasks: Sequence[LoadedTask]) -> DryRun | None:
    """A failed run if GE would refuse to load one of the tasks, or else None."""
    if len(tasks) > MAX_TASKS:
        raise InputError(f"there are {len(tasks)} tasks; the limit for a dry run is {MAX_TASKS}")
    runs = []
    for task in tasks:
        reasons = (defect.reason for defect in task.defects if not defect.shows_on_device)
        error = f"does not load: {reason}" if (reason := next(reasons, "")) else ""
        runs.append(TaskRun(task.index, task.kind, task.stream_id, error=error))
    return DryRun(tuple(runs)) if any(run.error for run in runs) else None
