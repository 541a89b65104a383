"""Values that exist when the module has loaded: literals, module constants and defaults."""

import collections
import enum
import gc
import inspect
import math
import os
import re
from types import MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

import attrs

from gentask import ge
from gentask.codegen import api, ir
from gentask.codegen.ir import Op, types
from gentask.codegen.ir.types import INT, Type
from gentask.codegen.lowering import classes, known
from gentask.codegen.lowering.annotations import BASIC_TYPES, type_of_class
from gentask.codegen.lowering.authors import is_gentasks_class, is_standard_class
from gentask.codegen.lowering.builders import make_tuple
from gentask.codegen.lowering.conversions import convert
from gentask.codegen.lowering.keys import check_key
from gentask.codegen.lowering.pattern_steps import as_record
from gentask.codegen.lowering.source import Refusal, an
from gentask.ge.formats import INT64, UINT64, is_c_text

INTEGERS = range(INT64.start, UINT64.stop)
MAX_ITEMS = 10_000  # in one constant, nested ones included
MAX_DEPTH = 30
_DICTS = (dict, collections.OrderedDict, collections.Counter)


def constant(value: object, name: str | None = None, file: str = "") -> ir.Expr:
    """`value` as an expression. With a name, it becomes a C++ constant of that name."""
    expression = _Reader().read(value)
    type = expression.type
    if name is None or type is types.NONE or types.is_constant(type) or not types.is_settled(type):
        return expression
    return ir.Global(type, name, expression, file)


def integer(value: int) -> ir.Literal:
    if value not in INTEGERS:
        raise Refusal(
            f"this integer has {value.bit_length()} bits; generated code has 64",
            hint=f"Keep integers within {INTEGERS.start}..{INTEGERS.stop - 1}.",
        )
    return ir.Literal(INT, value)


def is_int_like(type: Type) -> bool:
    if isinstance(type, types.UnionType):
        return all(map(is_int_like, type.members))
    is_member = isinstance(type, types.EnumType | types.FlagType) and issubclass(type.cls, int)
    return is_member or type in (INT, types.BOOL)


def item_type(*given: Type) -> Type | None:
    """The item type of a container that holds all of these; None if there is none.

    Only numbers or only records may be mixed in one container, and any item may be None.
    """
    present = [types.without_none(type) for type in given if type is not types.NONE]
    are_numbers = all(is_int_like(type) or type is types.FLOAT for type in present)
    members = [member for type in present for member in getattr(type, "members", [type])]
    are_records = all(isinstance(member, types.RecordType) for member in members)
    return ir.unite(*given) if are_numbers or are_records else ir.join(*given)


def common_type(given: list[Type], what: str) -> Type:
    """Like `item_type`, but refuse if there is none. `what` names the values in the message."""
    item = item_type(*given)
    if item is None:
        found = " and ".join(dict.fromkeys(map(str, given)))
        raise Refusal(
            f"{what} mix {found}", hint="Give them one type, or use a tuple or a dataclass."
        )
    return item


class _Reader:
    def __init__(self) -> None:
        self._items_left = MAX_ITEMS
        self._depth = 0

    def read(self, value: Any) -> ir.Expr:
        self._items_left -= 1
        if self._items_left < 0:
            raise Refusal(f"this constant has over {MAX_ITEMS} items", hint="Make it smaller.")
        if self._depth > MAX_DEPTH:
            raise Refusal("this constant is nested too deeply, or holds itself", hint="Flatten it.")
        self._depth += 1
        try:
            return self._read(value)
        finally:
            self._depth -= 1

    def _read(self, value: Any) -> ir.Expr:
        cls = type(value)
        if cls is int:
            return integer(value)
        if cls is float and math.isnan(value):
            raise Refusal("NaN cannot be translated", hint="Use None for a missing value.")
        if cls is ge.TaskKind:
            return self.read(value.value)
        if cls is str and not is_c_text(value):
            raise Refusal(
                f"{value!r} holds a NUL or a lone surrogate", hint="A C string cannot hold them."
            )
        if isinstance(value, enum.Flag):
            return ir.Apply(type_of_class(cls), Op.RETYPE, (integer(value._value_),))
        if cls in BASIC_TYPES or isinstance(value, enum.Enum):
            return ir.Literal(type_of_class(cls), value)
        if cls is tuple:
            return make_tuple(map(self.read, value))
        if cls in (list, set, frozenset):
            return self._read_items(value)
        if cls is MappingProxyType:
            return self.read(*gc.get_referents(value))  # the mapping behind the proxy
        if cls in _DICTS:
            return self._read_dict(value)
        if cls is re.Pattern:
            return self.read(as_record(value))
        if cls is range:
            bounds = tuple(map(integer, (value.start, value.stop, value.step)))
            return ir.Apply(types.RANGE, Op.RANGE, bounds)
        return self._read_object(value)

    def _read_items(self, value: list[object] | set[object]) -> ir.Expr:
        is_list = isinstance(value, list)
        items = [self.read(item) for item in (value if is_list else sorted(value, key=repr))]
        item = common_type([item.type for item in items], "the items")
        if is_list:
            return _display(types.ListType(item, mutable=False), items, [item] * len(items))
        check_key(item)
        return _display(types.SetType(item, False, type(value)), items, [item] * len(items))

    def _read_dict(self, value: dict[object, object]) -> ir.Expr:
        keys, values = list(map(self.read, value)), list(map(self.read, value.values()))
        key = common_type([key.type for key in keys], "the keys")
        if ir.join(*(part.type for part in values)) is None and key is types.STR:
            return known.make(known.Live(value))  # settings, each read by a constant key
        check_key(key)
        held = common_type([part.type for part in values], "the values")
        table = types.DictType(key, held, False, type(value))
        entries = [part for pair in zip(keys, values, strict=True) for part in pair]
        return _display(table, entries, [table.key, table.value] * len(keys))

    def _read_object(self, value: Any) -> ir.Expr:
        cls = type(value)
        if value is os.environ:
            raise Refusal("os.environ cannot be translated", hint="Use context.getenv(name).")
        if cls is collections.defaultdict:
            reason = "a look-up would change this module-level defaultdict"
            raise Refusal(reason, hint="Use a dict, and its get(key, default).")
        if cls in (ge.StreamInfo, ge.SyncResInfo):
            constructor = api.member(cls, api.CONSTRUCTOR)
            assert constructor is not None and constructor.signature is not None
            fields = [self.read(getattr(value, name)) for name in constructor.signature.parameters]
            indices = types.tuple_of(INT)
            operands = tuple(convert(field, indices) or field for field in fields)
            operation = attrs.evolve(constructor.operation, effect=ir.Effect.PURE)  # made once
            return ir.Apply(types.ApiType(cls), operation, operands)
        if cls in api.CLASSES:
            raise Refusal(
                f"a module-level {cls.__name__} would be shared by every call and thread",
                hint="Create it inside the function.",
            )
        if not _is_read_by_attribute(value):
            record = type_of_class(cls)
            assert isinstance(record, types.RecordType)
            if _has_only_fields(value, record):
                return self._read_record(value, record)
        return known.make(known.Live(value))

    def _read_record(self, value: object, record: types.RecordType) -> ir.Expr:
        items = [self.read(getattr(value, name)) for name, _ in record.fields]
        for index, (name, hint) in enumerate(record.fields):
            joined = ir.join(items[index].type, types.read_only(hint))
            items[index] = (joined and convert(items[index], joined)) or items[index]
            record = record.with_field(name, items[index].type)
        return ir.Display(types.read_only(record), tuple(items))


def _is_read_by_attribute(value: object) -> bool:
    """Whether it is code, or a library's object. Nothing but its attributes can be used then."""
    cls = type(value)
    if isinstance(value, type | ModuleType | SimpleNamespace) or inspect.isroutine(value):
        return True
    if is_gentasks_class(cls):
        return True
    is_data = any(hasattr(cls, name) for name in ("__len__", "__bool__", "__iter__", "__float__"))
    return is_standard_class(cls) and not is_data


def _has_only_fields(value: object, record: types.RecordType) -> bool:
    """Whether the object holds all of its declared fields, and nothing else."""
    names = [name for name, _ in record.fields]
    return (
        bool(names)
        and names == classes.field_names(record.cls)
        and set(getattr(value, "__dict__", ())) <= set(names)
        and all(hasattr(value, name) for name in names)
    )


def _display(type: Type, items: list[ir.Expr], targets: list[Type]) -> ir.Display:
    converted = []
    for item, target in zip(items, targets, strict=True):
        if (part := convert(item, target)) is None:
            reason = f"this {type} holds {an(item.type)} where it should hold {target}"
            raise Refusal(reason, hint="Correct the value or the annotation.")
        converted.append(part)
    return ir.Display(type, tuple(converted))
