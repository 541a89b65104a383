"""How types and literals are written in C++."""

import builtins
import enum

from typing_extensions import assert_never

from gentask.codegen import api
from gentask.codegen.emit.api_names import ENUMS, support_class
from gentask.codegen.emit.names import Names, constant_name, identifier
from gentask.codegen.ir import types
from gentask.codegen.ir.types import Type
from gentask.codegen.text import braced, string_literal
from gentask.ge.errors import GenTaskError
from gentask.ge.formats import INT32, INT64
from gentask.ge.user_code import is_ours

# The support code has a constant for each of these, in failure.h.
_NAMED_ERRORS = (
    Exception,
    GenTaskError,
    ValueError,
    TypeError,
    AttributeError,
    KeyError,
    IndexError,
    ZeroDivisionError,
    OverflowError,
    RuntimeError,
    StopIteration,
)
_BASIC = {
    types.INT: "Int",
    types.FLOAT: "Float",
    types.BOOL: "bool",
    types.STR: "Str",
    types.BYTES: "TaskBytes",
    types.NONE: "NoneType",
    types.UNKNOWN: "Int",  # the items of a list that stays empty
}


def spell_type(type: Type, names: Names) -> str:
    inner = [spell_type(part, names) for part in types.parts(type)]
    match type:
        case types.Basic():
            return _BASIC[type]
        case types.ApiType(cls):
            return support_class(cls)
        case types.EnumType(cls):
            return ENUMS[cls][0] if cls in ENUMS else names[type]
        case types.RecordType():
            name = names[types.stored_as(type)]
            return f"Ref<{name}>" if type.is_shared else name
        case types.FlagType():
            return _BASIC[types.INT]
        case types.ErrorType():
            return "Failure"
        case types.ErrorClassType():
            return "ErrorClass"
        case types.RangeType():
            return "Range"
        case types.SetType():
            return f"Set<{inner[0]}>"
        case types.ViewType():
            return inner[0]
        case types.OptionalType():
            return f"Optional<{inner[0]}>"
        case types.ListType():
            return f"List<{inner[0]}>"
        case types.LazyType():
            return f"Lazy<{inner[0]}>"
        case types.DictType():
            return f"Dict<{inner[0]}, {inner[1]}>"
        case types.TupleType():
            return f"std::tuple<{', '.join(inner)}>"
        case types.KnownType(slots=slots) | types.UnionType(slots=slots):
            stored = slots[0] if len(slots) == 1 else types.TupleType(slots)
            return spell_type(stored, names) if slots else "Known"
    assert_never(type)


def spell_literal(value: object, names: Names) -> str:
    match value:
        case enum.Enum():
            cls = type(value)
            if cls in ENUMS:
                return ENUMS[cls][1](value.name)
            return f"{names[types.EnumType(cls)]}::{enum_members(cls)[value]}"
        case bool():
            return "true" if value else "false"
        case int():
            if value == INT64.start:
                return "INT64_MIN"  # its digits alone do not fit
            if value in INT32:
                return str(value)
            return f"{value:#x}ULL" if value > 0 else f"{value}LL"
        case float():
            return f"Float({repr(value).replace('inf', 'kInf')})"
        case str():
            return string_literal(value)
        case builtins.type():
            return spell_error_class(value)
        case bytes():
            return f"TaskBytes{braced(map(hex, value))}"
    return "None"


def spell_error_class(cls: type) -> str:
    """An `ErrorClass`, which holds the names of the class and of all its bases."""
    if not issubclass(cls, Exception):
        return "kBeyondCpp"
    if cls in _NAMED_ERRORS:
        return f"k{cls.__name__}"
    bases = [base for base in cls.__mro__ if issubclass(base, Exception)]
    return f"ErrorClass{{{string_literal(''.join(f'{_error_name(base)} ' for base in bases))}}}"


def _error_name(cls: type) -> str:
    is_common = cls.__module__ == "builtins" or is_ours(cls)
    return cls.__name__ if is_common else f"{cls.__module__}.{cls.__qualname__}".replace(" ", "_")


def enum_members(cls: type[enum.Enum]) -> dict[enum.Enum, str]:
    names = Names()
    return {member: names.declare(member.name, constant_name(member.name)) for member in cls}


def field_names(record: types.RecordType) -> dict[str, str]:
    """Fields start in lower case, so that none can hide a type."""
    names = Names()
    return {
        name: names.declare(name, _lower_first(identifier(name)))
        for name, _ in record.fields + record.late_fields
    }


def _lower_first(name: str) -> str:
    return name[:1].lower() + name[1:]


def is_handle(type: Type) -> bool:
    """Whether the value can change through a copy, so that `const` would mislead."""
    if isinstance(type, types.ApiType):
        return bool(api.CLASSES[type.cls].writes)
    return types.is_mutable(type) or isinstance(type, types.LazyType)


def is_scalar(type: Type) -> bool:
    """Whether it is cheap to pass by value, and can be `constexpr`."""
    return type in (types.INT, types.BOOL) or isinstance(type, types.EnumType | types.FlagType)
