"""How the device model's time grows with the number of tasks."""

import gc
import time
from collections.abc import Iterator
from statistics import fmean

from measuring import MOST_GROWTH, Figure

from gentask import kernels

STREAMS = 8
TASKS = 10_000


def figures() -> Iterator[Figure]:
    # A round averages ten short runs, so that both of its times meet the same noise.
    rounds = [(fmean(ring(TASKS) for _ in range(10)), ring(10 * TASKS)) for _ in range(5)]
    small, large = map(min, zip(*rounds, strict=True))
    work = f"device model, {10 * TASKS:,} tasks on {STREAMS} streams (CPU)"
    yield Figure.ratio(work, large, "a tenth", small, MOST_GROWTH)


def ring(count: int) -> float:
    """The CPU seconds to submit `count` tasks one by one, and to finish them.

    The streams form a ring: each runs kernels, signals the next, and waits for the one before.
    """
    gc.collect()  # or this run would pay for freeing the last one
    start = time.process_time()
    device = kernels.Device()
    kernel = kernels.KernelLaunch(device.register_kernel(kernels.Kernel("work")))
    streams = [device.create_stream() for _ in range(STREAMS)]
    notifies = [device.create_notify() for _ in streams]
    turns = [
        [kernel, kernel, kernel, kernels.NotifyRecord(own), kernels.NotifyWait(notifies[index - 1])]
        for index, own in enumerate(notifies)
    ]
    for _ in range(count // (5 * STREAMS)):
        for stream, turn in zip(streams, turns, strict=True):
            for task in turn:
                stream.submit(task)
    device.synchronize()
    seconds = time.process_time() - start
    assert sum(len(stream.tasks) for stream in streams if stream.is_complete) == count
    return seconds
