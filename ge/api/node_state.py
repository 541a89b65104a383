"""The parts of a node that callbacks can change, with GE's statuses."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any

import attrs

from gentask.ge.api.resources import StreamInfo, SyncResInfo
from gentask.ge.errors import GRAPH_FAILED, SUCCESS


@attrs.define
class NodeState:
    """What the setters of `ExeResGenerationContext` write, and its getters read back."""

    values: dict[str, Any]  # attributes by name
    workspace_bytes: list[int]
    streams: list[StreamInfo] = attrs.Factory(list)
    sync_resources: list[SyncResInfo] = attrs.Factory(list)

    def copy(self) -> "NodeState":
        return NodeState(
            dict(self.values),
            list(self.workspace_bytes),
            [copy(info) for info in self.streams],
            [copy(info) for info in self.sync_resources],
        )

    def set_attached_stream_infos(self, infos: Sequence[StreamInfo]) -> int:
        if not infos or not all(info.name for info in infos):
            return GRAPH_FAILED
        self.streams = [attrs.evolve(info, is_valid=False, stream_id=-1) for info in infos]
        return SUCCESS

    def set_sync_res_infos(self, infos: Sequence[SyncResInfo]) -> int:
        if not infos or not all(info.name for info in infos):
            return GRAPH_FAILED
        self.sync_resources = [attrs.evolve(info, is_valid=False, sync_res_id=-1) for info in infos]
        return SUCCESS

    def get_attr(self, name: str, kind: type) -> Any:
        """The attribute's value; None if it is absent or of another type."""
        value = self.values.get(name)
        return value if type(value) is kind else None

    def assign(self, stream_ids: Iterable[int]) -> None:
        """Give ids to the requested streams and resources, as GE does between the callbacks."""
        for info, stream_id in zip(self.streams, stream_ids, strict=False):
            info.stream_id, info.is_valid = stream_id, stream_id >= 0
        for number, resource in enumerate(self.sync_resources):
            resource.sync_res_id, resource.is_valid = number, True
