"""Inspecting operators' folders on all cores."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager
from pathlib import Path

from gentask import ge
from gentask.checks.project.folders import OperatorFolder
from gentask.checks.project.inspection import Inspection, Inspector
from gentask.checks.project.results import OperatorReport
from gentask.ge.releases import current_release, targeting

_Outcome = tuple[OperatorFolder, set[Path], list[OperatorReport]]  # with the files that were read

_FEW_FOLDERS = 8  # without callbacks, these take less time than starting the workers

# These are set in each worker process.
_inspector: Inspector
_release: str


@contextmanager
def inspecting(
    inspector: Inspector, folders: Sequence[OperatorFolder]
) -> Iterator[Iterator[_Outcome]]:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    compiled = [folder for folder in folders if folder.registrations]
    if cores == 1 or (len(folders) < _FEW_FOLDERS and len(compiled) < 2):
        yield (_inspect(inspector, folder) for folder in folders)
        return
    start = inspector, current_release().name
    count = min(cores, len(folders))
    with futures.ProcessPoolExecutor(count, initializer=_start, initargs=start) as pool:
        try:
            first = [*compiled[:1], *(folder for folder in folders if not folder.registrations)]
            yield _outcomes(pool, [pool.submit(_work, folder) for folder in first], compiled[1:])
        except futures.BrokenExecutor:
            raise ge.InputError("a worker process was ended, perhaps for lack of memory") from None
        except BaseException:
            from multiprocessing import active_children

            for worker in active_children():
                worker.terminate()
            pool.shutdown(cancel_futures=True)
            raise


def _outcomes(
    pool: futures.Executor, jobs: list[futures.Future[_Outcome]], later: Sequence[OperatorFolder]
) -> Iterator[_Outcome]:
    """Start the `later` folders after the first job, which compiles the helpers they share."""
    for index, future in enumerate(jobs):  # the list grows in this loop
        yield future.result()
        jobs += [pool.submit(_work, folder) for folder in later if index == 0]


def _inspect(inspector: Inspector, folder: OperatorFolder) -> _Outcome:
    inspection = Inspection(inspector, folder)
    reports = inspection.run()
    return folder, inspection.files, reports


def _start(inspector: Inspector, release: str) -> None:
    global _inspector, _release
    _inspector, _release = inspector, release
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process ends the workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _work(folder: OperatorFolder) -> _Outcome:
    """SIGTERM interrupts a busy worker, so that it cleans up its child processes and files."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with targeting(_release):
            return _inspect(_inspector, folder)
    except KeyboardInterrupt:  # otherwise the pool would give it the next folder
        os._exit(1)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
