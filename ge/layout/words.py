"""The 8-byte words that GE loads, with one class for each thing that a word can hold.

Two words of one node are equal if they hold the same thing, even at different places.
"""

import enum
from typing import NamedTuple, cast

import attrs
from typing_extensions import assert_never

from gentask.ge.formats import Slot
from gentask.ge.layout.tensors import Role, Tensor

WORD_BYTES = 8
_ONE_TENSOR = 1 << 32  # a shape's header holds this count above the rank


class Place(NamedTuple):
    """Where a word stands in its block."""

    number: int = 0
    slot: Slot | None = None  # the token that loads it, if one does


@attrs.frozen
class _Placed:
    """What all words have: a place in the block, and ways to show their content."""

    place: Place = attrs.field(default=Place(), eq=False, kw_only=True, repr=False)

    @property
    def index(self) -> int:
        return self.place.number

    @property
    def offset(self) -> int:
        """In bytes, from the start of the block."""
        return self.index * WORD_BYTES

    @property
    def slot(self) -> Slot | None:
        return self.place.slot

    @property
    def value(self) -> int | None:
        """The number that it holds, where a null address is 0; None for any other address."""
        return _value(cast("Word", self))

    @property
    def label(self) -> str:
        """What it stands for, even if it is null: `input:bias`, `workspace:0`. For display only."""
        return _label(cast("Word", self))

    @property
    def name(self) -> str | None:
        """The label of an address that is not null."""
        return self.label if self.value is None else None

    @property
    def content(self) -> str | int:
        """The address's name or the number, as cases hold it."""
        return self.label if (value := self.value) is None else value


@attrs.frozen
class TensorAddress(_Placed):
    tensor: Tensor
    is_null: bool = attrs.field(default=False, eq=False)  # an output that is always empty


@attrs.frozen
class AbsentInput(_Placed):
    """The null word of an input port that has no tensor."""

    port: str


@attrs.frozen
class BlockPointer(_Placed):
    """Points at the level-1 block of a port, which has the shapes and addresses of its tensors."""

    role: Role
    port: str
    target: int | None = attrs.field(default=None, eq=False)  # its offset; None: never loaded


@attrs.frozen
class WorkspaceAddress(_Placed):
    number: int
    is_null: bool = attrs.field(default=False, eq=False)  # its size is 0


@attrs.frozen
class TilingAddress(_Placed):
    is_null: bool = attrs.field(default=False, eq=False)  # the node has no tiling data


@attrs.frozen
class ContextAddress(_Placed):
    """The HCCL context of a group."""

    number: int
    group: str = attrs.field(default="", eq=False)  # the attribute that names it
    is_null: bool = attrs.field(default=False, eq=False)  # that attribute is empty


@attrs.frozen
class EventAddress(_Placed):
    event_id: int


class Facility(enum.Enum):
    """The addresses that a node has just one of. Each value is the label."""

    FFTS = "ffts"
    OVERFLOW = "overflow"
    TILE_FRAMEWORK = "tilefwk:0"
    OP_TYPE = "op_type"
    TILING_CONTEXT = "tiling_context"
    TILING_CONTEXT_DATA = "tiling_context.tiling_data"
    TILING_CONTEXT_KEY = "tiling_context.tiling_key"
    TILING_CONTEXT_BLOCK_DIM = "tiling_context.block_dim"


@attrs.frozen
class FacilityAddress(_Placed):
    facility: Facility


@attrs.frozen
class CustomValue(_Placed):
    number: int


@attrs.frozen
class Placeholder(_Placed):
    """The null word of `{}`."""


@attrs.frozen
class BlockHeader(_Placed):
    """The first word of a level-1 block."""

    role: Role
    port: str
    distance: int  # in bytes, from here to the addresses


@attrs.frozen
class TensorRank(_Placed):
    tensor: Tensor
    rank: int


@attrs.frozen
class TensorDim(_Placed):
    tensor: Tensor
    axis: int
    size: int


@attrs.frozen
class Leftover(_Placed):
    """A word of the task's own args that no token overwrites."""

    number: int


Word = (
    TensorAddress
    | AbsentInput
    | BlockPointer
    | WorkspaceAddress
    | TilingAddress
    | ContextAddress
    | EventAddress
    | FacilityAddress
    | CustomValue
    | Placeholder
    | BlockHeader
    | TensorRank
    | TensorDim
    | Leftover
)

FFTS_ADDRESS = FacilityAddress(Facility.FFTS)


def _value(word: Word) -> int | None:
    match word:
        case TensorAddress() | WorkspaceAddress() | TilingAddress() | ContextAddress():
            return 0 if word.is_null else None
        case AbsentInput() | Placeholder():
            return 0
        case BlockPointer(target=target):
            return 0 if target is None else None
        case EventAddress() | FacilityAddress():
            return None
        case CustomValue(number=number) | Leftover(number=number) | BlockHeader(distance=number):
            return number
        case TensorRank(rank=rank):
            return _ONE_TENSOR | rank
        case TensorDim(size=size):
            return size % 2**64
        case _:
            assert_never(word)


def _label(word: Word) -> str:
    match word:
        case TensorAddress(tensor=tensor):
            return f"{tensor.role.value}:{tensor.name}"
        case AbsentInput(port=port):
            return f"input:{port}"
        case BlockPointer(role=role, port=port, target=target):
            return f"{role.value}:{port}" if target is None else f"args+{target}"
        case WorkspaceAddress(number=number):
            return f"workspace:{number}"
        case TilingAddress():
            return "tiling"
        case ContextAddress(number=number):
            return f"hcom:{number}"
        case EventAddress(event_id=event_id):
            return f"event:{event_id}"
        case FacilityAddress(facility=facility):
            return facility.value
        case CustomValue():
            return "value"
        case Placeholder():
            return "placeholder"
        case BlockHeader():
            return "distance"
        case TensorRank():
            return "rank"
        case TensorDim():
            return "dim"
        case Leftover():
            return "leftover"
        case _:
            assert_never(word)
