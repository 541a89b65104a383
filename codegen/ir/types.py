"""The types of the translatable subset."""

import enum
from collections.abc import Iterator
from typing import TypeAlias

import attrs

from gentask.ge.formats import BitField


class Basic(enum.Enum):
    INT = "int"
    FLOAT = "float"  # or an int: as in Python, only the value knows
    BOOL = "bool"
    STR = "str"
    BYTES = "bytes"
    NONE = "None"
    UNKNOWN = "?"  # the items of an empty list, until a use settles them

    def __str__(self) -> str:
        return self.value


INT, FLOAT, BOOL, STR, BYTES, NONE, UNKNOWN = Basic


@attrs.frozen
class ClassType:
    cls: type

    def __str__(self) -> str:
        return self.cls.__name__


@attrs.frozen
class ApiType(ClassType):
    """A class of `gentask.ge`."""


@attrs.frozen
class EnumType(ClassType):
    cls: type[enum.Enum]


@attrs.frozen
class RecordType(ClassType):
    """A dataclass, named tuple, attrs class or `@ge.bitfields` class. It is a C++ value."""

    fields: tuple[tuple[str, "Type"], ...]
    bits: tuple[BitField, ...] = ()


@attrs.frozen
class OptionalType:
    inner: "Type"

    def __str__(self) -> str:
        return f"{self.inner} | None"


class Kind(enum.Enum):
    """What a `ListType` is in Python."""

    LIST = "list"
    TUPLE = "tuple"
    SEQUENCE = "Sequence"  # a list or a tuple
    SET = "set"
    VIEW = "view"  # of a dict


INDEXABLE = {Kind.LIST, Kind.TUPLE, Kind.SEQUENCE}


@attrs.frozen
class ListType:
    """Any number of items of one type."""

    item: "Type"
    kind: Kind = Kind.LIST
    mutable: bool = True

    def __str__(self) -> str:
        return f"{self.kind.value}[{self.item}{', ...' if self.kind is Kind.TUPLE else ''}]"


@attrs.frozen
class TupleType:
    items: tuple["Type", ...]

    def __str__(self) -> str:
        return f"tuple[{', '.join(map(str, self.items)) or '()'}]"


@attrs.frozen
class DictType:
    key: "Type"
    value: "Type"

    def __str__(self) -> str:
        return f"dict[{self.key}, {self.value}]"


@attrs.frozen
class LazyType:
    """What `range`, `enumerate`, `zip` and `reversed` give: good for one loop, never stored."""

    item: "Type"

    def __str__(self) -> str:
        return f"Iterator[{self.item}]"


@attrs.frozen
class FunctionType:
    parameters: tuple["Type", ...]
    result: "Type"

    def __str__(self) -> str:
        return f"Callable[[{', '.join(map(str, self.parameters))}], {self.result}]"


Type: TypeAlias = (
    Basic
    | ApiType
    | EnumType
    | RecordType
    | OptionalType
    | ListType
    | TupleType
    | DictType
    | LazyType
    | FunctionType
)


def optional(type: Type) -> Type:
    return type if type is NONE or isinstance(type, OptionalType) else OptionalType(type)


def without_none(type: Type) -> Type:
    return type.inner if isinstance(type, OptionalType) else type


def tuple_of(item: Type) -> ListType:
    return ListType(item, Kind.TUPLE, mutable=False)


def parts(type: Type) -> tuple[Type, ...]:
    """The types that this one is made of."""
    match type:
        case OptionalType(inner) | ListType(inner) | LazyType(inner):
            return (inner,)
        case TupleType(items):
            return items
        case DictType(key, value):
            return key, value
        case FunctionType(parameters, result):
            return *parameters, result
        case RecordType(fields=fields):
            return tuple(field for _, field in fields)
        case _:
            return ()


def within(type: Type) -> Iterator[Type]:
    """Every type that this one is made of, at any depth, and then itself."""
    for part in parts(type):
        yield from within(part)
    yield type


def is_settled(type: Type) -> bool:
    return UNKNOWN not in within(type)


def kind_of(type: Type) -> Kind | None:
    """None unless it is some kind of list or tuple."""
    if isinstance(type, ListType):
        return type.kind
    return Kind.TUPLE if isinstance(type, TupleType) else None


def read_only(type: Type) -> Type:
    """The type of a constant: no list in it may change, since it outlives the call."""
    match type:
        case ListType(item, kind):
            return ListType(read_only(item), kind, mutable=False)
        case OptionalType(inner):
            return OptionalType(read_only(inner))
        case TupleType(items):
            return TupleType(tuple(map(read_only, items)))
        case DictType(key, value):
            return DictType(key, read_only(value))
        case _:
            return type


def join(*types: Type) -> Type | None:
    """The narrowest type that holds the values of all these; None if there is none."""
    joined: Type | None = UNKNOWN
    for type in types:
        joined = joined and _join(joined, type)
    return joined


def _join(a: Type, b: Type) -> Type | None:
    if a == b or b is UNKNOWN:
        return a
    if a is UNKNOWN:
        return b
    match a, b:
        case (Basic.INT, Basic.FLOAT) | (Basic.FLOAT, Basic.INT):
            return FLOAT
        case (Basic.NONE, other) | (other, Basic.NONE):
            return optional(other)
        case (OptionalType(), _) | (_, OptionalType()):
            inner = _join(without_none(a), without_none(b))
            return inner and optional(inner)
        case TupleType(xs), TupleType(ys) if len(xs) == len(ys):
            items = tuple(item for x, y in zip(xs, ys, strict=True) if (item := _join(x, y)))
            return TupleType(items) if len(items) == len(xs) else None
        case (TupleType(items), other) | (other, TupleType(items)):
            item = join(*items)
            return item and _join(tuple_of(item), other)
        case ListType() as xs, ListType() as ys if (
            xs.kind == ys.kind or {xs.kind, ys.kind} <= INDEXABLE
        ):
            item = _join(xs.item, ys.item)
            kind = xs.kind if xs.kind == ys.kind else Kind.SEQUENCE
            return item and ListType(item, kind, xs.mutable and ys.mutable)
        case DictType() as xs, DictType() as ys:
            key, value = _join(xs.key, ys.key), _join(xs.value, ys.value)
            return key and value and DictType(key, value)
    return None
