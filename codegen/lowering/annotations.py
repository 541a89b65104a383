"""From Python classes and annotations to the subset's types."""

import ast
import collections.abc as abc
import dataclasses
import enum
import types as python_types
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import attrs

from gentask import ge
from gentask.codegen import api
from gentask.codegen.ir import types
from gentask.codegen.ir.types import BOOL, BYTES, FLOAT, INT, NONE, STR, UNKNOWN, Kind, Type
from gentask.codegen.lowering.source import Refusal
from gentask.ge.errors import is_ours

BASIC_TYPES = {int: INT, float: FLOAT, bool: BOOL, str: STR, bytes: BYTES, type(None): NONE}
_SEQUENCES = (abc.Sequence, abc.Iterable, abc.Collection)


def hints_of(owner: object) -> dict[str, Any]:
    """The annotations of a function or class; none if they name something that is missing."""
    try:
        # Without locals, typing keeps the first meaning of `Optional["Name"]` for every module.
        return get_type_hints(owner, localns=None if isinstance(owner, type) else {})
    except Exception:
        return {}


def type_of_annotation(annotation: object, namespace: dict[str, Any]) -> Type:
    """For a variable's, which Python may never evaluate. So one that fails says nothing."""
    hint = ast.unparse(annotation) if isinstance(annotation, ast.expr) else annotation
    try:
        for _ in range(2):  # it may be in quotes as well
            hint = eval(hint, dict(namespace)) if isinstance(hint, str) else hint
        return type_of_hint(hint)
    except Exception:
        return UNKNOWN


def declared_type(hint: Any) -> Type:
    """For a field or GE's API, where the annotation is all that there is to go by."""
    return type_of_hint(hint, FLOAT)


def type_of_hint(hint: Any, for_float: Type = UNKNOWN) -> Type:
    """The type that an annotation names; UNKNOWN for any part that is outside the subset.

    `float` says nothing by default, so that an int that is passed for one is still known as an int.
    """
    if hint is float:
        return for_float
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin is abc.Callable and arguments and isinstance(arguments[0], list):
        return types.FunctionType(
            tuple(map(type_of_hint, arguments[0])), type_of_hint(arguments[1])
        )
    if origin is Literal:
        return types.join(*(type_of_hint(type(value)) for value in arguments)) or UNKNOWN
    parts = [type_of_hint(argument, for_float) for argument in arguments] or [UNKNOWN]
    if origin in (Union, python_types.UnionType):
        return (UNKNOWN not in parts and types.join(*parts)) or UNKNOWN
    if origin is list:
        return types.ListType(parts[0])
    if origin in _SEQUENCES:
        return types.ListType(parts[0], Kind.SEQUENCE, mutable=False)
    if origin in (set, frozenset, abc.Set):
        return types.ListType(parts[0], Kind.SET, mutable=False)
    if origin is tuple:
        is_fixed = arguments and arguments[-1] is not ...
        return types.TupleType(tuple(parts)) if is_fixed else types.tuple_of(parts[0])
    if origin in (dict, abc.Mapping):
        return types.DictType(parts[0], parts[-1])
    if hint is None:
        return NONE
    try:
        return type_of_class(hint) if isinstance(hint, type) else UNKNOWN
    except Refusal:
        return UNKNOWN


def type_of_class(cls: type) -> Type:
    if cls in BASIC_TYPES:
        return BASIC_TYPES[cls]
    if cls is ge.TaskKind:  # it serves as its text, and has a value for every type of task
        return BASIC_TYPES[str]
    if cls in api.CLASSES:
        return types.ApiType(cls)
    if issubclass(cls, enum.Enum) and not issubclass(cls, enum.Flag):
        return types.EnumType(cls)
    if bits := vars(cls).get("__bit_fields__"):
        return types.RecordType(cls, tuple((f.name, INT) for f in bits if not f.is_padding), bits)
    if names := _field_names(cls):
        return types.RecordType(cls, tuple(_field_types(cls, names)))
    raise Refusal(
        f"a {cls.__name__} cannot be translated",
        hint="Use int, float, bool, str, None, enums, lists, tuples, sets, dicts, or records of "
        "those (dataclasses, named tuples, @ge.bitfields).",
    )


def compares_by_fields(cls: Any) -> bool:
    """Whether `==` on two of these records looks at every field, and at nothing else."""
    if issubclass(cls, tuple):
        return cls.__eq__ is tuple.__eq__
    code = getattr(vars(cls).get("__eq__"), "__code__", None)
    if code is None or not code.co_filename.startswith("<"):  # generated code has no file
        return False
    if attrs.has(cls):
        return all(field.eq and not field.eq_key for field in attrs.fields(cls))
    return all(field.compare for field in dataclasses.fields(cls))


def _field_names(cls: type) -> list[str]:
    if issubclass(cls, tuple):
        return list(getattr(cls, "_fields", ()))
    if is_ours(cls):
        return []
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls)]
    return [field.name for field in attrs.fields(cls)] if attrs.has(cls) else []


def _field_types(cls: type, names: list[str]) -> abc.Iterator[tuple[str, Type]]:
    hints = hints_of(cls)
    for name in names:
        hint = hints.get(name, Any)
        type = UNKNOWN if _mentions(hint, cls) else types.read_only(declared_type(hint))
        if not types.is_settled(type) or any(
            isinstance(part, types.FunctionType) for part in types.within(type)
        ):
            raise Refusal(
                f"{cls.__name__}.{name} has no type that can be translated",
                hint="Annotate each field of a record, with a type such as int or tuple[str, ...].",
            )
        yield name, type


def _mentions(hint: Any, cls: type) -> bool:
    return hint is cls or any(_mentions(argument, cls) for argument in get_args(hint))
