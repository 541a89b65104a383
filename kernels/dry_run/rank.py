"""One rank of a dry run: a callback's tasks on the streams of one device."""

from collections.abc import Awaitable, Callable, Coroutine, Sequence

import attrs

from gentask.ge.api import Context, TaskKind, own_notify
from gentask.ge.layout import LoadedTask
from gentask.kernels.dry_run.report import DryRun, TaskRun
from gentask.kernels.scheduling import AclError, Job, Lane, NotifyFlag, Scheduler, Signal, Until

# What a kernel or a server computes, after it and its peers have all started.
Computation = Callable[[LoadedTask], Awaitable[None]]


@attrs.define(eq=False)
class _TaskJob(Job):
    task: LoadedTask
    rank: "Rank"

    def run(self) -> Coroutine[Until, None, None]:
        return self.rank.run_task(self.task)


class Rank:
    """Puts each task on the lane of its stream. The tasks run when the scheduler does."""

    def __init__(
        self,
        scheduler: Scheduler,
        context: Context,
        tasks: Sequence[LoadedTask],
        computation: Computation | None = None,
    ) -> None:
        if context.node.is_dynamic:  # the executor of a dynamic graph drops waits and records
            tasks = [task for task in tasks if not task.kind.is_notify]
        self._scheduler = scheduler
        self._computation = computation
        self._task_started = Signal()
        self._peers = _peers(tasks)
        self._notifies = _notifies(context, tasks)
        self._jobs = {task: _TaskJob(task, self) for task in tasks}
        streams = {task.stream_id for task in tasks}
        self._lanes = {stream: Lane(scheduler, f"stream {stream}") for stream in streams}
        for task, job in self._jobs.items():
            self._lanes[task.stream_id].extend([job])

    async def run_task(self, task: LoadedTask) -> None:
        match task.kind:
            case TaskKind.HCOM_WAIT:
                await self._notifies[task].wait()
            case TaskKind.HCOM_RECORD:
                self._notifies[task].record()
            case _:
                await self._run_with_peers(task)

    def report(self) -> DryRun:
        return DryRun(tuple(map(self._report_on, self._jobs.values())))

    async def _run_with_peers(self, task: LoadedTask) -> None:
        """A kernel or a server finishes only after the other one has started."""
        self._task_started.fire()
        if task.defects:
            raise AclError(task.defects[0].reason)
        peers = self._peers.get(task, ())
        if task.is_server and not peers:
            await Until(self._task_started, lambda: False, "a kernel, but there is none")
        for peer in peers:
            await self._start_of(peer, waiter=task)
        if self._computation:
            await self._computation(task)

    def _start_of(self, peer: LoadedTask, waiter: LoadedTask) -> Until:
        behind = ", which is queued behind it" if peer.stream_id == waiter.stream_id else ""
        waits_for = f"the start of {peer}{behind}"
        return Until(self._task_started, lambda: self._jobs[peer].started is not None, waits_for)

    def _report_on(self, job: _TaskJob) -> TaskRun:
        task, waits_for = job.task, ""
        if job.started is not None and job.finished is None:
            waits_for = self._scheduler.blocked[self._lanes[task.stream_id]].waits_for
            if task.kind is TaskKind.HCOM_WAIT:
                waits_for += f", but {self._why_no_record(task)}"
        error = f"fails: {job.error.reason}" if job.error else ""
        times = job.started, job.finished
        return TaskRun(task.index, task.kind, task.stream_id, *times, error, waits_for)

    def _why_no_record(self, wait: LoadedTask) -> str:
        records = [
            task
            for task, notify in self._notifies.items()
            if task.kind is TaskKind.HCOM_RECORD and notify is self._notifies[wait]
        ]
        for record in records:
            if self._jobs[record].started is None:
                ahead = self._lanes[record.stream_id].queue[0].task
                return f"{record} is queued behind {ahead} on stream {record.stream_id}"
        if records:
            return "each record frees one wait, and two in a row count once"
        return "no task records it"


def _notifies(context: Context, tasks: Sequence[LoadedTask]) -> dict[LoadedTask, NotifyFlag]:
    """The notify of each wait and record. HCCL has one for each group."""
    shared: dict[str | int | None, NotifyFlag] = {}
    notifies = {}
    for task in tasks:
        if task.kind.is_notify:
            if task.is_hccl_notify:
                owner, key = "group", context.raw.values[task.group_names[0]]
            else:
                owner, key = "notify", own_notify(task.info.raw)
            notifies[task] = shared.setdefault(key, NotifyFlag(f"{owner} {key!r}"))
    return notifies


def _peers(tasks: Sequence[LoadedTask]) -> dict[LoadedTask, list[LoadedTask]]:
    """Each server's kernel, and each kernel's servers.

    A server works with the next kernel that takes an HCCL context. If none follows, it works with
    the last such kernel, or else with the last kernel of all.
    """
    kernels = [task for task in tasks if task.kind.is_kernel]
    clients = [task for task in kernels if task.layout and task.layout.contexts] or kernels[-1:]
    peers: dict[LoadedTask, list[LoadedTask]] = {}
    for task in tasks:
        if task.is_server and clients:
            kernel = next((kernel for kernel in clients if kernel.index > task.index), clients[-1])
            peers[task] = [kernel]
            peers.setdefault(kernel, []).append(task)
    return peers
