"""The type of a variable, field or item that takes values of several types."""

import collections.abc as abc
from typing import Generic

import attrs

from gentask.codegen.ir.types import (
    UNKNOWN,
    Basic,
    DictType,
    ErrorType,
    Kind,
    KnownType,
    LazyType,
    ListType,
    OptionalType,
    RecordType,
    SetType,
    TupleType,
    Type,
    UnionType,
    ViewType,
    optional,
    tuple_of,
    without_none,
)

_Named = tuple[tuple[str, Type], ...]


def join(*types: Type) -> Type | None:
    """The narrowest type that holds the values of all these; None if there is none."""
    joined: Type | None = UNKNOWN
    for type in types:
        joined = joined and _join(joined, type)
    return joined


def unite(*types: Type) -> Type:
    """Like `join`, but the result is a union if no other type holds them all."""
    return join(*types) or _united(*types)


def _united(*types: Type) -> Type:
    """The union of these types, in which those that can be joined are one member."""
    members: list[Type] = []
    for member in (member for type in types for member in _members_of(type)):
        for other in members:
            if joined := _join_members(other, member):
                members.remove(other)
                member = joined
                break
        members.append(member)
    union = UnionType(tuple(sorted(members, key=_rank))) if members[1:] else members[0]
    return optional(union) if any(optional(type) == type for type in types) else union


def _members_of(type: Type) -> tuple[Type, ...]:
    """The types other than None that a value of this type may have."""
    type = without_none(type)
    if isinstance(type, UnionType):
        return type.members
    return () if type is Basic.NONE else (type,)


def _join_members(a: Type, b: Type) -> Type | None:
    """Records of two classes stay two members, even if the classes are related."""
    if isinstance(a, RecordType) and isinstance(b, RecordType) and a.cls is not b.cls:
        return None
    return _join(a, b)


def _rank(type: Type) -> tuple[str, str]:
    """The order of a union's members. It is arbitrary but fixed, so that equal unions are equal."""
    name = type.name if isinstance(type, Basic) else getattr(type, "cls", object).__qualname__
    return type.__class__.__name__, name


def _are_related(a: RecordType, b: RecordType) -> bool:
    """Whether their classes have a base in common that says something about them."""
    shared = set(a.cls.__mro__) & set(b.cls.__mro__)
    return bool(shared - {object, tuple, Generic})


def _join(a: Type, b: Type) -> Type | None:
    if a == b or b is UNKNOWN:
        return a
    if a is UNKNOWN:
        return b
    match a, b:
        case (Basic.INT, Basic.FLOAT) | (Basic.FLOAT, Basic.INT):
            return Basic.FLOAT
        case (Basic.NONE, other) | (other, Basic.NONE):
            return optional(other)
        case (OptionalType(), _) | (_, OptionalType()):
            inner = _join(without_none(a), without_none(b))
            return inner and optional(inner)
        case (UnionType(members), other) | (other, UnionType(members)):
            given = other.members if isinstance(other, UnionType) else (other,)
            is_new = not all(any(_join(member, one) for member in members) for one in given)
            return None if is_new and len(given) == 1 else _united(*members, *given)
        case RecordType() as xs, RecordType() as ys if xs.cls is not ys.cls:
            return _united(xs, ys) if _are_related(xs, ys) else None
        case TupleType(xs), TupleType(ys) if len(xs) == len(ys):
            items = tuple(item for x, y in zip(xs, ys, strict=True) if (item := _join(x, y)))
            return TupleType(items) if len(items) == len(xs) else None
        case (TupleType(items), other) | (other, TupleType(items)):
            item = join(*items)
            return item and _join(tuple_of(item), other)
        case ListType() as xs, ListType() as ys:
            item = _join(xs.item, ys.item)
            kind = xs.kind if xs.kind is ys.kind else Kind.SEQUENCE
            return item and ListType(item, kind, xs.mutable and ys.mutable)
        case SetType() as xs, SetType() as ys:
            item, cls = _join(xs.item, ys.item), xs.cls if xs.cls is ys.cls else abc.Set
            return item and SetType(item, xs.mutable and ys.mutable, cls)
        case DictType() as xs, DictType() as ys if (xs.cls, xs.factory) == (ys.cls, ys.factory):
            key, value = _join(xs.key, ys.key), _join(xs.value, ys.value)
            mutable = xs.mutable and ys.mutable
            return key and value and DictType(key, value, mutable, xs.cls, xs.factory)
        case ViewType() as xs, ViewType() as ys if xs.part is ys.part:
            table = _join(xs.table, ys.table)
            return ViewType(table, xs.part) if isinstance(table, DictType) else None
        case LazyType(x), LazyType(y):
            item = _join(x, y)
            return item and LazyType(item)
        case RecordType() as xs, RecordType() as ys:
            return _join_records(xs, ys)
        case KnownType() as xs, KnownType() as ys:
            return _join_known(xs, ys)
        case ErrorType(first), ErrorType(second):
            return ErrorType(next(base for base in first.__mro__ if issubclass(second, base)))
    return None


def _join_records(a: RecordType, b: RecordType) -> RecordType | None:
    fields, late = _join_named(a.fields, b.fields), _join_named(a.late_fields, b.late_fields)
    if fields is None or late is None or list(dict(a.fields)) != list(dict(b.fields)):
        return None
    mutable = a.mutable and b.mutable
    return attrs.evolve(a, fields=fields, late_fields=tuple(sorted(late)), mutable=mutable)


def _join_known(a: KnownType, b: KnownType) -> KnownType | None:
    choices = b.choices
    if not set(a.choices) <= set(b.choices):
        choices = tuple(sorted(dict.fromkeys(a.choices + b.choices), key=lambda one: one.name))
    captured = _join_named(a.captured, b.captured)
    return None if captured is None else KnownType(choices, tuple(sorted(captured)))


def _join_named(a: _Named, b: _Named) -> _Named | None:
    joined = dict(a)
    for name, type in b:
        if (both := _join(joined.get(name, UNKNOWN), type)) is None:
            return None
        joined[name] = both
    return tuple(joined.items())
