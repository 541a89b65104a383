"""Which types `==` can compare, and which can be the keys of a dict or the members of a set."""

import collections

from gentask.codegen import api
from gentask.codegen.ir import types
from gentask.codegen.ir.types import Kind, Type
from gentask.codegen.lowering import classes, known
from gentask.codegen.lowering.source import Refusal, an


def has_equality(type: Type) -> bool:
    """Whether comparing two stored values gives Python's answer."""
    match type:
        case types.ApiType(cls):
            return cls in api.COMPARED_BY_IDENTITY
        case types.RecordType(cls) if not type.compares_fields:
            # Our stand-ins for deque and dict compare by identity, but the real classes do not.
            return type.mutable and classes.compares_identity(cls) and not type.stands_for
        case types.RecordType(fields=fields, bits=bits):
            return not bits and all(has_equality(field) for _, field in fields)
        case types.KnownType(choices):
            return len(choices) > 1 and all(map(is_compared_by_identity, choices))
        case (
            types.ListType(kind=Kind.SEQUENCE)
            | types.DictType(cls=collections.OrderedDict | collections.Counter)
        ):
            return False
        case types.ViewType() | types.RangeType() | types.LazyType() | types.ErrorType():
            return False
        case types.UnionType() | types.ErrorClassType():
            return False
    return all(map(has_equality, types.parts(type)))


def is_compared_by_identity(choice: types.Choice) -> bool:
    return isinstance(choice, known.Live) and classes.compares_identity(type(choice.value))


def check_key(type: Type) -> None:
    for part in types.within(type):
        match part:
            case types.Basic() | types.EnumType() | types.FlagType() if part is not types.BYTES:
                continue
            case types.OptionalType() | types.TupleType() | types.ListType(kind=Kind.TUPLE):
                continue
            case types.KnownType() if has_equality(part):
                continue
            case types.RecordType(cls, is_shared=False) if has_equality(part):
                if cls.__hash__ is not None and not classes.has_own_method(cls, "__hash__"):
                    continue
        hint = "Use a tuple or a frozen dataclass of numbers, text and enums."
        raise Refusal(f"{an(part)} cannot be a key of a dict or a member of a set", hint=hint)
