"""One rank of a dry run: a callback's tasks on the streams of one device."""

from collections.abc import Sequence
from typing import Protocol

import attrs

from gentask.kernels.dry_run import server
from gentask.kernels.dry_run.loading import Loaded, kernel_for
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


class Work(Protocol):
    """What a kernel or a server computes, once it and its peer have both started."""

    async def __call__(self, task: Loaded, launch: Launch) -> None: ...


class Rank:
    """Queues the tasks at once. They run when the device's scheduler does."""

    def __init__(self, device: Device, tasks: Sequence[Loaded], work: Work | None = None) -> None:
        self.work = work
        self.started = Signal()
        self.peers = _peers(tasks)
        self.launches: list[Launch] = []
        self._device = device
        self._tasks = tasks
        self._streams: dict[int, Stream] = {}
        self._notifies: dict[str, Notify] = {}
        for task in tasks:
            if task.stream_id not in self._streams:
                self._streams[task.stream_id] = device.create_stream(StreamKind.LAZY)
            self.launches += self._streams[task.stream_id].submit(self._runnable(task))
        for stream in self._streams.values():
            stream.release()

    def report(self) -> DryRun:
        runs = tuple(map(self._task_run, self._tasks, self.launches))
        waits = [run for run in runs if run.kind == "hcom_wait" and run.problem]
        return DryRun(runs, tuple((run.index, run.problem) for run in waits))

    def _runnable(self, task: Loaded) -> Task:
        if not task.notify:
            return _Cooperating(self, task)
        if task.notify not in self._notifies:
            self._notifies[task.notify] = self._device.create_notify(task.notify)
        notify = self._notifies[task.notify]
        return NotifyWait(notify) if task.kind == "hcom_wait" else NotifyRecord(notify)

    def _task_run(self, task: Loaded, launch: Launch) -> TaskRun:
        waits_for = ""
        if launch.started is not None and launch.finished is None:
            lane = self._streams[task.stream_id].lane
            waits_for = self._device.scheduler.blocked[lane].waits_for
            if task.notify:
                waits_for += self._where_record_is(task)
        error = f"fails: {launch.error.reason}" if launch.error else ""
        times = launch.started, launch.finished
        return TaskRun(task.index, task.kind, task.stream_id, *times, error, waits_for)

    def _where_record_is(self, wait: Loaded) -> str:
        records = [t for t in self._tasks if t.kind == "hcom_record" and t.notify == wait.notify]
        for record in records:
            if self.launches[record.index].started is None:
                head = self._streams[record.stream_id].lane.queue[0]
                ahead = self._tasks[self.launches.index(head)]
                return f", but {record} is queued behind {ahead} on stream {record.stream_id}"
        if records:
            return ", but each record frees one wait, and two in a row count once"
        return ", but no task records it"


@attrs.frozen(eq=False)
class _Cooperating(Task):
    """A kernel or a server. Each finishes only once the other has started."""

    rank: Rank
    loaded: Loaded

    async def run(self, launch: Launch) -> None:
        rank, loaded = self.rank, self.loaded
        rank.started.fire()
        if loaded.layout is None:
            return
        if loaded.layout.cut_short:
            reason = f"its args stop short, as {loaded.layout.cut_short}"
            raise AclError(reason, ErrorCode.RT_AICORE_EXCEPTION)
        peers = rank.peers.get(loaded.index, ())
        if loaded.is_server:
            server.decode(loaded.layout)
            if not peers:
                await Until(rank.started, lambda: False, "a kernel, but there is none")
        for peer in peers:
            await self._start_of(peer)
        if rank.work:
            await rank.work(loaded, launch)

    def _start_of(self, peer: Loaded) -> Until:
        launch = self.rank.launches[peer.index]
        behind = ", which is queued behind it" if peer.stream_id == self.loaded.stream_id else ""
        waits_for = f"the start of {peer}{behind}"
        return Until(self.rank.started, lambda: launch.started is not None, waits_for)

    def __str__(self) -> str:
        return str(self.loaded)


def _peers(tasks: Sequence[Loaded]) -> dict[int, list[Loaded]]:
    """By index: each server's kernel, and each kernel's servers."""
    peers: dict[int, list[Loaded]] = {}
    for task in tasks:
        if task.is_server and (kernel := kernel_for(task, tasks)):
            peers[task.index] = [kernel]
            peers.setdefault(kernel.index, []).append(task)
    return peers
