"""One rank of a dry run: a callback's tasks on the streams of one device."""

from collections.abc import Sequence
from typing import Protocol

import attrs

from gentask.ge.api import Context, TaskKind, own_notify
from gentask.ge.layout import LoadedTask
from gentask.kernels.dry_run.report import DryRun, TaskRun
from gentask.kernels.runtime import (
    AclError,
    Device,
    ErrorCode,
    Launch,
    Notify,
    NotifyRecord,
    NotifyWait,
    Signal,
    Stream,
    StreamKind,
    Task,
    Until,
)


class Computation(Protocol):
    """What a kernel or a server computes, once it and its peer have both started."""

    async def __call__(self, task: LoadedTask, launch: Launch) -> None: ...


class Rank:
    """Queues the tasks at once. They run when the device's scheduler does."""

    def __init__(
        self,
        device: Device,
        context: Context,
        tasks: Sequence[LoadedTask],
        computation: Computation | None = None,
    ) -> None:
        if context.node.is_dynamic:  # its executor drops these without a word
            tasks = [task for task in tasks if not task.kind.is_notify]
        self.computation = computation
        self.started = Signal()
        self.peers = _peers(tasks)
        self.launches: dict[LoadedTask, Launch] = {}
        self._device = device
        self._streams: dict[int, Stream] = {}
        self._notifies = _notifies(device, context, tasks)
        for task in tasks:
            if task.stream_id not in self._streams:
                self._streams[task.stream_id] = device.create_stream(StreamKind.LAZY)
            (self.launches[task],) = self._streams[task.stream_id].submit(self._runnable(task))
        for stream in self._streams.values():
            stream.release()

    def report(self) -> DryRun:
        return DryRun(tuple(self._task_run(*pair) for pair in self.launches.items()))

    def _runnable(self, task: LoadedTask) -> Task:
        match task.kind:
            case TaskKind.HCOM_WAIT:
                return NotifyWait(self._notifies[task])
            case TaskKind.HCOM_RECORD:
                return NotifyRecord(self._notifies[task])
        return _Cooperating(self, task)

    def _task_run(self, task: LoadedTask, launch: Launch) -> TaskRun:
        waits_for = ""
        if launch.started is not None and launch.finished is None:
            lane = self._streams[task.stream_id].lane
            waits_for = self._device.scheduler.blocked[lane].waits_for
            if task.kind is TaskKind.HCOM_WAIT:
                waits_for += self._where_record_is(task)
        error = f"fails: {launch.error.reason}" if launch.error else ""
        times = launch.started, launch.finished
        return TaskRun(task.index, task.kind, task.stream_id, *times, error, waits_for)

    def _where_record_is(self, wait: LoadedTask) -> str:
        records = [
            task
            for task, notify in self._notifies.items()
            if task.kind is TaskKind.HCOM_RECORD and notify is self._notifies[wait]
        ]
        for record in records:
            if self.launches[record].started is None:
                head = self._streams[record.stream_id].lane.queue[0]
                ahead = next(task for task, launch in self.launches.items() if launch is head)
                return f", but {record} is queued behind {ahead} on stream {record.stream_id}"
        if records:
            return ", but each record frees one wait, and two in a row count once"
        return ", but no task records it"


@attrs.frozen(eq=False)
class _Cooperating(Task):
    """A kernel or a server. Each finishes only once the other has started."""

    rank: Rank
    loaded: LoadedTask

    async def run(self, launch: Launch) -> None:
        rank, loaded = self.rank, self.loaded
        rank.started.fire()
        if loaded.defects:
            code = (
                ErrorCode.RT_AICPU_EXCEPTION if loaded.is_server else ErrorCode.RT_AICORE_EXCEPTION
            )
            raise AclError(loaded.defects[0].reason, code)
        peers = rank.peers.get(loaded, ())
        if loaded.is_server and not peers:
            await Until(rank.started, lambda: False, "a kernel, but there is none")
        for peer in peers:
            await self._start_of(peer)
        if rank.computation:
            await rank.computation(loaded, launch)

    def _start_of(self, peer: LoadedTask) -> Until:
        launch = self.rank.launches[peer]
        behind = ", which is queued behind it" if peer.stream_id == self.loaded.stream_id else ""
        waits_for = f"the start of {peer}{behind}"
        return Until(self.rank.started, lambda: launch.started is not None, waits_for)

    def __str__(self) -> str:
        return str(self.loaded)


def _notifies(
    device: Device, context: Context, tasks: Sequence[LoadedTask]
) -> dict[LoadedTask, Notify]:
    """The notify of each wait and record. HCCL has one for each group."""
    shared: dict[str | int | None, Notify] = {}
    notifies = {}
    for task in tasks:
        if task.kind.is_notify:
            is_hccls = task.is_hccl_notify
            key = context.raw.values[task.group_names[0]] if is_hccls else own_notify(task.info.raw)
            if key not in shared:
                shared[key] = device.create_notify(f"{'group' if is_hccls else 'notify'} {key!r}")
            notifies[task] = shared[key]
    return notifies


def _peers(tasks: Sequence[LoadedTask]) -> dict[LoadedTask, list[LoadedTask]]:
    """Each server's kernel, and each kernel's servers.

    That kernel is the next one that takes an HCCL context; failing that, the last that could.
    """
    kernels = [task for task in tasks if task.kind.is_kernel]
    talking = [task for task in kernels if task.layout and task.layout.contexts] or kernels[-1:]
    peers: dict[LoadedTask, list[LoadedTask]] = {}
    for task in tasks:
        if task.is_server and talking:
            kernel = next((kernel for kernel in talking if kernel.index > task.index), talking[-1])
            peers[task] = [kernel]
            peers.setdefault(kernel, []).append(task)
    return peers
