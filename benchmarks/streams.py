"""How the stream model's time grows with the number of tasks."""

import gc
import time
from statistics import fmean

from gentask import kernels

STREAMS = 8
TASKS = 10_000
_ROUNDS = 5


def run(count: int) -> float:
    """The processor seconds to submit `count` tasks one by one, and to finish them.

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


def measure() -> tuple[float, float]:
    """The seconds for 10,000 and for 100,000 tasks on 8 streams, each the best of a few rounds.

    A round averages ten short runs, so that both figures meet the same noise.
    """
    rounds = [(fmean(run(TASKS) for _ in range(10)), run(10 * TASKS)) for _ in range(_ROUNDS)]
    return min(small for small, _ in rounds), min(large for _, large in rounds)


if __name__ == "__main__":
    small, large = measure()
    print(f"{TASKS} tasks: {small:.3f} s; ten times as many: {large:.3f} s ({large / small:.1f}x)")
