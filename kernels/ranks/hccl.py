"""The HCCL context that a Python body gets: its link to its peer task and to the other ranks."""

from collections import Counter
from copy import deepcopy
from typing import Any, TypeVar

from gentask.kernels.scheduling import Signal, Until

_T = TypeVar("_T")


class Group:
    """What the ranks of one communicator share."""

    def __init__(self, name: str, size: int) -> None:
        self.name = name
        self.size = size
        self.rounds: dict[int, dict[int, Any]] = {}  # for each all_gather, each rank's value
        self.changed = Signal()


class HcclContext:
    """One rank's end of a group. Its kernel and its server see the same object."""

    def __init__(self, group: Group, rank: int) -> None:
        self.rank = rank
        self.rank_size = group.size
        self._group = group
        self._collectives = 0
        self._posted: Counter[str] = Counter()

    async def all_gather(self, value: _T) -> list[_T]:
        """A copy of every rank's `value`, in rank order, once all have given theirs."""
        group = self._group
        given = group.rounds.setdefault(self._collectives, {})
        self._collectives += 1
        given[self.rank] = deepcopy(value)
        group.changed.fire()
        waits_for = f"the other ranks of group {group.name!r}"
        await Until(group.changed, lambda: len(given) == group.size, waits_for)
        return [deepcopy(given[rank]) for rank in range(group.size)]

    def post(self, message: str) -> None:
        """Free one `receive` on this rank. This is how a kernel and its server take turns."""
        self._posted[message] += 1
        self._group.changed.fire()

    async def receive(self, message: str) -> None:
        """Wait until this rank has a `post` of `message`, and take it."""
        await Until(self._group.changed, lambda: self._posted[message], f"the message {message!r}")
        self._posted[message] -= 1
