"""The types of the translatable subset."""

import enum
from collections.abc import Callable, Iterator
from typing import Protocol, TypeAlias

import attrs

from gentask.ge.formats import BitField


class Basic(enum.Enum):
    INT = "int"
    FLOAT = "float"  # as in Python, the value may also be an int
    BOOL = "bool"
    STR = "str"
    BYTES = "bytes"
    NONE = "None"
    UNKNOWN = "item of an empty container"  # until a use shows its type

    def __str__(self) -> str:
        return self.value


INT, FLOAT, BOOL, STR, BYTES, NONE, UNKNOWN = Basic


def _generic(name: str, *arguments: object) -> str:
    """Text such as `list[int]`, or just `list` while the type of the items is not known."""
    return name if UNKNOWN in arguments else f"{name}[{', '.join(map(str, arguments))}]"


@attrs.frozen
class ClassType:
    """The base of the types that a Python class names."""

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
class FlagType(ClassType):
    """Any combination of the members of an `enum.Flag`."""

    cls: type[enum.Flag]


@attrs.frozen
class ErrorType(ClassType):
    """An exception that was caught. It may be of a subclass."""


@attrs.frozen
class ErrorClassType:
    """An exception class, as `raise` and `except` name it."""

    def __str__(self) -> str:
        return "type[Exception]"


ERROR_CLASS = ErrorClassType()


@attrs.frozen(cache_hash=True)
class RecordType(ClassType):
    """An object of the user's class. Its fields have the types of what is put in them."""

    fields: tuple[tuple[str, "Type"], ...]  # those that it gets when it is created
    bits: tuple[BitField, ...] = ()  # only for a class with `@ge.bitfields`
    late_fields: tuple[tuple[str, "Type"], ...] = ()  # those that code sets later, in name order
    is_shared: bool = False  # its fields can change, so all its names must refer to one object
    mutable: bool = False  # it is shared, and is not part of a module constant
    compares_fields: bool = False  # `==` looks at every field, and at nothing else
    stands_for: type | None = None  # the library's class, if `cls` is our replacement for it

    def __str__(self) -> str:
        if self.stands_for is dict:
            values = dict.fromkeys(str(type) for _, type in self.fields)
            return f"dict[str, {' | '.join(values)}]"
        return (self.stands_for or self.cls).__name__

    def field_type(self, name: str) -> "Type | None":
        return dict(self.fields + self.late_fields).get(name)

    def with_field(self, name: str, type: "Type") -> "RecordType":
        if name in dict(self.fields):
            return attrs.evolve(self, fields=tuple((dict(self.fields) | {name: type}).items()))
        late = dict(self.late_fields) | {name: type}
        return attrs.evolve(self, late_fields=tuple(sorted(late.items())))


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


@attrs.frozen
class ListType:
    """Any number of items of one type."""

    item: "Type"
    kind: Kind = Kind.LIST
    mutable: bool = True

    def __str__(self) -> str:
        return _generic(self.kind.value, self.item, *["..."] * (self.kind is Kind.TUPLE))


@attrs.frozen
class TupleType:
    items: tuple["Type", ...]

    def __str__(self) -> str:
        return f"tuple[{', '.join(map(str, self.items)) or '()'}]"


@attrs.frozen
class SetType:
    item: "Type"
    mutable: bool = True
    cls: type = set  # or frozenset; `collections.abc.Set` if it may be either

    def __str__(self) -> str:
        return _generic(self.cls.__name__, self.item)


@attrs.frozen
class DictType:
    key: "Type"
    value: "Type"
    mutable: bool = True
    cls: type = dict  # or one of `collections`
    factory: "KnownType | None" = None  # of a defaultdict

    def __str__(self) -> str:
        return _generic(self.cls.__name__, self.key, self.value)


class Part(enum.Enum):
    KEYS = "keys"
    VALUES = "values"
    ITEMS = "items"


@attrs.frozen
class ViewType:
    """The result of `keys()`, `values()` or `items()`. It is stored as the dict itself."""

    table: DictType
    part: Part

    def __str__(self) -> str:
        return f"{self.table}.{self.part.value}()"


@attrs.frozen
class RangeType:
    def __str__(self) -> str:
        return "range"


RANGE = RangeType()


@attrs.frozen
class LazyType:
    """An iterator. It makes its items one at a time, and all its names share one position."""

    item: "Type"

    def __str__(self) -> str:
        return _generic("Iterator", self.item)


@attrs.frozen
class UnionType:
    """A value of one of these types."""

    members: tuple["Type", ...]

    @property
    def slots(self) -> tuple["Type", ...]:
        """What a value stores: the number of its type, from 1, and then a slot for each type."""
        return INT, *self.members

    def __str__(self) -> str:
        return " | ".join(map(str, self.members))


class Choice(Protocol):
    """A function, class or other object that is known before any callback runs."""

    @property
    def name(self) -> str: ...


@attrs.frozen(cache_hash=True)
class KnownType:
    """One of a few objects, such as functions, that are known when the C++ is generated."""

    choices: tuple[Choice, ...]
    captured: tuple[tuple[str, "Type"], ...] = ()  # the variables of a closure, in name order

    @property
    def slots(self) -> tuple["Type", ...]:
        """What a value stores: the name of its choice if there are several, then `captured`."""
        return (STR,) * (len(self.choices) > 1) + tuple(type for _, type in self.captured)

    def __str__(self) -> str:
        return f"<{' or '.join(choice.name for choice in self.choices)}>"


Type: TypeAlias = (
    Basic
    | ApiType
    | EnumType
    | FlagType
    | ErrorType
    | ErrorClassType
    | RecordType
    | OptionalType
    | ListType
    | TupleType
    | SetType
    | DictType
    | ViewType
    | RangeType
    | LazyType
    | KnownType
    | UnionType
)
ContainerType: TypeAlias = ListType | SetType | DictType


def optional(type: Type) -> Type:
    return type if type is NONE or isinstance(type, OptionalType) else OptionalType(type)


def without_none(type: Type) -> Type:
    return type.inner if isinstance(type, OptionalType) else type


def tuple_of(item: Type) -> ListType:
    return ListType(item, Kind.TUPLE, mutable=False)


def sequence_of(item: Type) -> ListType:
    """The type of a parameter that only reads a list or a tuple of `item`."""
    return ListType(item, Kind.SEQUENCE, mutable=False)


def kind_of(type: Type) -> Kind | None:
    """None unless it is some kind of list or tuple."""
    if isinstance(type, ListType):
        return type.kind
    return Kind.TUPLE if isinstance(type, TupleType) else None


def parts(type: Type) -> tuple[Type, ...]:
    """The types that this one is made of."""
    match type:
        case OptionalType(inner) | ListType(inner) | LazyType(inner) | SetType(inner):
            return (inner,)
        case ViewType(table):
            return (table,)
        case TupleType(items) | UnionType(items):
            return items
        case DictType(key, value):
            return key, value
        case RecordType():
            return tuple(field for _, field in type.fields + type.late_fields)
        case KnownType(captured=captured):
            return tuple(part for _, part in captured)
        case _:
            return ()


def with_parts(type: Type, change: Callable[[Type], Type]) -> Type:
    """`type` with `change` applied to each of its `parts`."""

    def named(pairs: tuple[tuple[str, Type], ...]) -> tuple[tuple[str, Type], ...]:
        return tuple((name, change(part)) for name, part in pairs)

    match type:
        case OptionalType(inner):
            return OptionalType(change(inner))
        case ListType(item) | LazyType(item) | SetType(item):
            return attrs.evolve(type, item=change(item))
        case ViewType(table, part):
            changed = change(table)
            assert isinstance(changed, DictType)
            return ViewType(changed, part)
        case TupleType(items):
            return TupleType(tuple(map(change, items)))
        case UnionType(members):
            return UnionType(tuple(map(change, members)))
        case DictType(key, value):
            return attrs.evolve(type, key=change(key), value=change(value))
        case RecordType():
            return attrs.evolve(
                type, fields=named(type.fields), late_fields=named(type.late_fields)
            )
        case KnownType(choices, captured):
            return KnownType(choices, named(captured))
        case _:
            return type


def within(type: Type) -> Iterator[Type]:
    """Every type that this one is made of, at any depth, and then itself."""
    for part in parts(type):
        yield from within(part)
    yield type


def is_settled(type: Type) -> bool:
    """Whether the type of every part is known."""
    return UNKNOWN not in within(type)


def is_mutable(type: Type) -> bool:
    """Whether the value can change in place, so that all its names see the change."""
    return isinstance(type, ContainerType | RecordType) and type.mutable


def is_constant(type: Type) -> bool:
    """Whether the type has only one value, so that nothing needs to be stored."""
    return isinstance(type, KnownType) and not type.slots


def read_only(type: Type) -> Type:
    """The type of a constant: nothing in it may change, since it outlives the call."""
    type = with_parts(type, read_only)
    if isinstance(type, ContainerType | RecordType):
        return attrs.evolve(type, mutable=False)
    return type


def stored_as(type: Type) -> Type:
    """The one type that stands for all those with the same storage as `type`."""
    match type := with_parts(type, stored_as):
        case ListType(item):
            return sequence_of(item)
        case SetType(item):
            return SetType(item, mutable=False)
        case DictType(key, value):
            return DictType(key, value, mutable=False)
        case RecordType():
            return attrs.evolve(type, mutable=False)
        case ErrorType():
            return ErrorType(Exception)
    return type
