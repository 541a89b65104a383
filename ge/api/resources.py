"""The streams and synchronization resources that a callback asks GE for."""

import enum
from collections.abc import Iterable
from typing import Any

import attrs

from gentask.ge.formats import INT32, INT64, c_text, fit


def _name(name: str) -> str:
    return c_text(name, "the name")


def _reuse_key(key: str) -> str:
    return c_text(key, "the reuse key")


def _indices(indices: Iterable[int]) -> tuple[int, ...]:
    return tuple(fit(index, INT64, "an input index") for index in indices)


def _stream_id(stream_id: int) -> int:
    return fit(stream_id, INT64, "the stream id")


def _sync_res_id(sync_res_id: int) -> int:
    return fit(sync_res_id, INT32, "the resource id")


class SyncResType(enum.IntEnum):
    """What a `SyncResInfo` asks for (`gert::SyncResType`)."""

    SYNC_RES_EVENT = 0
    SYNC_RES_NOTIFY = 1


@attrs.define
class StreamInfo:
    """A request for an attached stream (`gert::StreamInfo`). Its fields have their C++ names.

    Nodes on one main stream share the stream if their `name` and `reuse_key` match.
    `depend_value_input_indices` lists the inputs whose values it depends on, and `required` says
    that the node cannot do without it. GE answers by setting `is_valid` and `stream_id`.
    """

    name: str = attrs.field(default="", converter=_name)
    reuse_key: str = attrs.field(default="", converter=_reuse_key)
    depend_value_input_indices: tuple[int, ...] = attrs.field(default=(), converter=_indices)
    required: bool = attrs.field(default=True, converter=bool)
    is_valid: bool = attrs.field(default=False, converter=bool)  # GE sets these two
    stream_id: int = attrs.field(default=-1, converter=_stream_id)

    def to_json(self) -> dict[str, Any]:
        """The request, without GE's answer."""
        return {
            "name": self.name,
            "reuse_key": self.reuse_key,
            "depend_value_input_indices": list(self.depend_value_input_indices),
            "required": self.required,
        }


@attrs.define
class SyncResInfo:
    """A request for an event or a notify (`gert::SyncResInfo`). Its fields have their C++ names.

    `type` says which of the two. `name`, `reuse_key` and `required` are as in `StreamInfo`. GE
    answers by setting `is_valid` and `sync_res_id`.
    """

    type: SyncResType = attrs.field(converter=SyncResType)
    name: str = attrs.field(default="", converter=_name)
    reuse_key: str = attrs.field(default="", converter=_reuse_key)
    required: bool = attrs.field(default=True, converter=bool)
    is_valid: bool = attrs.field(default=False, converter=bool)  # GE sets these two
    sync_res_id: int = attrs.field(default=-1, converter=_sync_res_id)

    def to_json(self) -> dict[str, Any]:
        """The request, without GE's answer."""
        return {
            "type": int(self.type),
            "name": self.name,
            "reuse_key": self.reuse_key,
            "required": self.required,
        }
