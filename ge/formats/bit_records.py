"""Records of bit fields that pack into one 64-bit word, as g++ lays them out."""

import inspect
from functools import cache
from typing import Any, ClassVar, TypeVar, cast

import attrs
import bitstruct
from typing_extensions import Self, dataclass_transform

from gentask.ge.errors import InputError
from gentask.ge.formats.c_values import UINT64, fit

_Class = TypeVar("_Class", bound=type)


@attrs.frozen
class BitField:
    """One field of a record, or a run of padding."""

    width: int
    signed: bool = False
    default: int = 0
    is_padding: bool = False
    name: str = ""

    @property
    def allowed(self) -> range:
        lowest = -(1 << (self.width - 1)) if self.signed else 0
        return range(lowest, lowest + (1 << self.width))


def bits(width: int, *, signed: bool = False, default: int = 0) -> int:
    """Declare a field of a `@bitfields` class."""
    field = BitField(_width(width), bool(signed), default)
    if not isinstance(default, int) or default not in field.allowed:
        raise InputError(f"the default {default!r} does not fit {width} bits")
    return cast(int, field)


def padding(width: int) -> int:
    """Declare bits that stay zero: `_reserved: int = ge.padding(3)`."""
    return cast(int, BitField(_width(width), is_padding=True))


def _width(width: int) -> int:
    if type(width) is not int or not 1 <= width <= 64:
        raise InputError(f"a bit field is 1 to 64 bits wide, not {width!r}")
    return width


class BitRecord:
    """The methods that `@bitfields` adds. Inherit from it to tell a type checker about them."""

    __slots__ = ()
    __bit_fields__: ClassVar[tuple[BitField, ...]]

    def pack(self) -> int:
        """The word, with the first field in its lowest bits and the spare bits zero."""
        fields = self.__bit_fields__
        values = [getattr(self, field.name) for field in reversed(fields) if not field.is_padding]
        return int.from_bytes(_codec(fields).pack(*values), "big")

    @classmethod
    def unpack(cls, word: int) -> Self:
        """The fields of `word`. Padding and spare bits are ignored."""
        data = fit(word, UINT64, f"the word of {cls.__name__}").to_bytes(8, "big")
        return cls(*reversed(_codec(cls.__bit_fields__).unpack(data)))


@dataclass_transform()
def bitfields(cls: _Class) -> _Class:
    """Make a record of the class's `bits` fields. A value that does not fit its field raises.

    >>> @bitfields
    ... class Route:
    ...     rank: int = bits(12)
    ...     delta: int = bits(20, signed=True)
    >>> Route.unpack(Route(rank=3, delta=-1).pack())
    Route(rank=3, delta=-1)
    """
    fields = _declared_fields(cls)
    for field in fields:
        delattr(cls, field.name)
    cls.__bit_fields__ = fields  # type: ignore[attr-defined]
    for method in ("pack", "unpack"):
        setattr(cls, method, vars(BitRecord)[method])
    these = {field.name: _checked(cls, field) for field in fields if not field.is_padding}
    return attrs.define(cls, these=these)


def _declared_fields(cls: type) -> tuple[BitField, ...]:
    declared = vars(cls).items()
    fields = tuple(attrs.evolve(f, name=name) for name, f in declared if isinstance(f, BitField))
    named = [field.name for field in fields if not field.is_padding]
    for name in inspect.get_annotations(cls):
        if not isinstance(getattr(cls, name, None), BitField):
            raise InputError(f"{cls.__name__}.{name} needs a width: `{name}: int = ge.bits(8)`")
    for name in [*named, *(name for name in ("pack", "unpack") if name in vars(cls))]:
        if name.startswith("_") or name in ("pack", "unpack", "self"):
            raise InputError(f"{cls.__name__} cannot have a member called {name!r}")
    if not named:
        raise InputError(f"{cls.__name__} has no fields; declare them with ge.bits")
    if (total := sum(field.width for field in fields)) > 64:
        raise InputError(f"the fields of {cls.__name__} take {total} bits; a word has 64")
    return fields


def _checked(cls: type, field: BitField) -> Any:
    what, allowed = f"{cls.__name__}.{field.name}", field.allowed
    return attrs.field(default=field.default, converter=lambda value: fit(value, allowed, what))


@cache
def _codec(fields: tuple[BitField, ...]) -> Any:
    # Reversed and big-endian gives g++'s value; bitstruct's little-endian suffix does not.
    codes = [f"{'p' if f.is_padding else 's' if f.signed else 'u'}{f.width}" for f in fields]
    if spare := 64 - sum(field.width for field in fields):
        codes.append(f"p{spare}")
    return bitstruct.compile("".join(reversed(codes)))


MOST_SERVER_CONTEXTS = 3  # the most contexts that are not null, which a server can take
CONTEXTS_ONLY = 2  # in this version of the descriptor, only group_num is read


@bitfields
class HcclCommParamDesc(BitRecord):
    """Word 0 of a KFC server's arguments, which tells it where the other words are.

    After the `version`, `group_num` counts the HCCL contexts, `has_ffts` tells of an FFTS address,
    `tiling_off` is the number of the tiling word, and `is_dyn` has a bit for each dynamic input.
    """

    version: int = bits(4)
    group_num: int = bits(4)
    has_ffts: int = bits(1)
    tiling_off: int = bits(7)
    is_dyn: int = bits(48)
