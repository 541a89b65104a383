"""Values that exist when the module has loaded: literals, module constants and defaults."""

import enum
import math
import os
from types import MappingProxyType
from typing import Any

import attrs

from gentask import ge
from gentask.codegen import api, ir
from gentask.codegen.ir import types
from gentask.codegen.ir.types import INT, Kind, Type
from gentask.codegen.lowering.annotations import BASIC_TYPES, type_of_class
from gentask.codegen.lowering.conversions import convert
from gentask.codegen.lowering.source import Refusal
from gentask.ge.formats import INT64, UINT64, is_c_text

INTEGERS = range(INT64.start, UINT64.stop)
MAX_ITEMS = 10_000  # in one constant, nested ones included


def constant(value: object, name: str | None = None, file: str = "") -> ir.Expr:
    """`value` as an expression. With a name, it becomes a C++ constant of that name."""
    expression = _Reader().read(value)
    if name is None or expression.type is types.NONE or not types.is_settled(expression.type):
        return expression
    return ir.Global(expression.type, name, expression, file)


def integer(value: int) -> ir.Literal:
    if value not in INTEGERS:
        raise Refusal(
            f"this integer has {value.bit_length()} bits; generated code has 64",
            hint=f"Keep integers within {INTEGERS.start}..{INTEGERS.stop - 1}.",
        )
    return ir.Literal(INT, value)


def common_type(items: list[ir.Expr], what: str) -> Type:
    item = types.join(*(item.type for item in items))
    if item is None:
        found = " and ".join(dict.fromkeys(str(item.type) for item in items))
        raise Refusal(f"{what} mix {found}", hint="Give them one type, or use a tuple or record.")
    return item


class _Reader:
    def __init__(self) -> None:
        self._items_left = MAX_ITEMS

    def read(self, value: Any) -> ir.Expr:
        self._items_left -= 1
        cls = type(value)
        if self._items_left < 0:
            raise Refusal(f"this constant has over {MAX_ITEMS} items", hint="Make it smaller.")
        if cls is int:
            return integer(value)
        if cls is float and math.isnan(value):
            raise Refusal("NaN cannot be translated", hint="Use None for a missing value.")
        if cls is ge.TaskKind:
            return self.read(value.value)
        if cls is str and not is_c_text(value):
            raise Refusal(f"{value!r} holds a NUL or a lone surrogate", hint="C text has neither.")
        if cls in BASIC_TYPES or isinstance(value, enum.Enum):
            return ir.Literal(type_of_class(cls), value)
        if cls is tuple:
            items = tuple(map(self.read, value))
            return ir.Display(types.TupleType(tuple(item.type for item in items)), items)
        if cls in (list, set, frozenset):
            return self._read_list(value)
        if cls in (dict, MappingProxyType):
            keys, values = list(map(self.read, value)), list(map(self.read, value.values()))
            table = types.DictType(common_type(keys, "the keys"), common_type(values, "the values"))
            entries = [part for pair in zip(keys, values, strict=True) for part in pair]
            return _display(table, entries, [table.key, table.value] * len(keys))
        if cls is range and abs(value.start) + abs(value.stop) < MAX_ITEMS:
            items = tuple(map(self.read, value))
            return ir.Display(types.ListType(INT, Kind.SEQUENCE, mutable=False), items)
        return self._read_object(value)

    def _read_list(self, value: list[object] | set[object]) -> ir.Expr:
        is_list = isinstance(value, list)
        items = [self.read(item) for item in (value if is_list else sorted(value, key=repr))]
        item = common_type(items, "the items")
        type = types.ListType(item, Kind.LIST if is_list else Kind.SET, mutable=False)
        return _display(type, items, [item] * len(items))

    def _read_object(self, value: Any) -> ir.Expr:
        if value is os.environ:
            raise Refusal("os.environ cannot be translated", hint="Use context.getenv(name).")
        if isinstance(value, ge.StreamInfo | ge.SyncResInfo):
            constructor = api.member(type(value), api.CONSTRUCTOR)
            assert constructor is not None and constructor.signature is not None
            fields = [self.read(getattr(value, name)) for name in constructor.signature.parameters]
            indices = types.tuple_of(INT)
            operands = tuple(convert(field, indices) or field for field in fields)
            operation = attrs.evolve(
                constructor.operation, effect=ir.Effect.PURE
            )  # it was made once
            return ir.Apply(types.ApiType(type(value)), operation, operands)
        record = type_of_class(type(value))
        if not isinstance(record, types.RecordType):
            raise Refusal(
                f"a module-level {record} would be shared by every call and thread",
                hint="Create it inside the function.",
            )
        fields = [self.read(getattr(value, name)) for name, _ in record.fields]
        return _display(record, fields, [field for _, field in record.fields])


def _display(type: Type, items: list[ir.Expr], targets: list[Type]) -> ir.Display:
    converted = []
    for item, target in zip(items, targets, strict=True):
        if (part := convert(item, target)) is None:
            reason = f"this {type} holds a {item.type} where it should hold {target}"
            raise Refusal(reason, hint="Correct the value or the annotation.")
        converted.append(part)
    return ir.Display(type, tuple(converted))
