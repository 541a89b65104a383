"""Dry runs: whether a callback's tasks load, and whether they all finish on their streams."""

from gentask.kernels.dry_run.rank import Rank
from gentask.kernels.dry_run.report import DryRun, TaskRun
from gentask.kernels.dry_run.simulation import failed_load, simulate, simulate_case, simulate_loaded

__all__ = [
    "DryRun",
    "Rank",
    "TaskRun",
    "failed_load",
    "simulate",
    "simulate_case",
    "simulate_loaded",
]
