"""Which Python classes a value of an IR type can have."""

import collections.abc as abc
from types import FunctionType
from typing import Any

from gentask.codegen.ir import types
from gentask.codegen.ir.types import Kind
from gentask.codegen.lowering import known
from gentask.codegen.lowering.annotations import BASIC_TYPES

_OF_KIND: dict[Kind | None, list[Any]] = {
    Kind.LIST: [list],
    Kind.TUPLE: [tuple],
    Kind.SEQUENCE: [list, tuple],
}


def python_classes(type: types.Type) -> list[Any]:
    """The classes that a value of this type may have. The list is empty if they are not known."""
    match type:
        case types.Basic.FLOAT:
            return [int, float]
        case types.Basic():
            return [cls for cls, basic in BASIC_TYPES.items() if basic is type]
        case types.RecordType(cls):
            return [type.stands_for or cls]
        case types.ApiType() | types.EnumType() | types.FlagType() | types.DictType():
            return [type.cls]
        case types.SetType(cls=cls):
            return [set, frozenset] if cls is abc.Set else [cls]
        case types.RangeType():
            return [range]
        case types.KnownType(choices):
            return [
                c.value.__class__ if isinstance(c, known.Live) else FunctionType for c in choices
            ]
    return _OF_KIND.get(types.kind_of(type), [])
