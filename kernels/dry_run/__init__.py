"""Running a callback's tasks on the modelled runtime."""

from gentask.kernels.dry_run.computation import simulate_ranks
from gentask.kernels.dry_run.hccl import HcclContext
from gentask.kernels.dry_run.report import DryRun, TaskRun
from gentask.kernels.dry_run.simulation import simulate, simulate_case, simulate_loaded

__all__ = [
    "DryRun",
    "HcclContext",
    "TaskRun",
    "simulate",
    "simulate_case",
    "simulate_loaded",
    "simulate_ranks",
]
