"""Dry runs that compute: several ranks, with Python bodies for the kernel and the server."""

from gentask.kernels.ranks.computation import simulate_ranks
from gentask.kernels.ranks.hccl import HcclContext

__all__ = ["HcclContext", "simulate_ranks"]
