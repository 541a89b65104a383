"""Which of the user's classes translate.

A class is accepted only if everything that it and its bases define is known here: data, functions,
properties, and some special methods. Wherever Python would call one of those special methods,
lowering must either call it too or refuse.
"""

import abc
import collections
import dataclasses
import enum
import functools
import inspect
import types
import typing
from typing import Any

import attrs

from gentask import ge
from gentask.codegen.lowering.authors import (
    is_generated,
    is_made_at_run_time,
    is_standard_class,
    is_users,
)
from gentask.codegen.lowering.source import Refusal, an
from gentask.ge.user_code import is_ours


def _dunders(names: str) -> frozenset[str]:
    return frozenset(f"__{name}__" for name in names.split())


# Any class may have these. Most run only while it is being defined, or in code that is refused.
_IDLE = _dunders(
    "init_subclass class_getitem subclasshook annotate annotate_func reduce reduce_ex repr"
)
_TEXT = _dunders("str format")
_OF_AN_ENUM = _IDLE | _TEXT | _dunders("init new new_member call")
_OF_A_TUPLE = _IDLE | _TEXT | _dunders("call")
_OF_AN_OBJECT = _OF_A_TUPLE | _dunders(
    """init post_init attrs_post_init bool len iter getitem setitem delitem contains eq ne hash
    lt le gt ge add sub mul floordiv mod truediv and or xor lshift rshift neg enter exit"""
)
_OF_AN_ERROR = _IDLE | _TEXT | _dunders("init")
_PLAIN_BASES = (object, abc.ABC, typing.Generic, typing.Protocol)
_PLAIN_METACLASSES = (type, abc.ABCMeta, enum.EnumMeta, type(typing.Protocol))
TUPLE_FIELD = type(vars(collections.namedtuple("Pair", "first"))["first"])
_FIELDS = (types.MemberDescriptorType, types.GetSetDescriptorType, TUPLE_FIELD)
_METHODS = (types.FunctionType, staticmethod, classmethod, property, functools.cached_property)
MISSING: Any = object()


def check_class(cls: type) -> None:
    if type(cls) not in _PLAIN_METACLASSES:
        raise _refusal(f"{cls.__name__} has the metaclass {type(cls).__name__}")
    allowed, native = _rules_for(cls)
    for base in cls.__mro__:
        if base in _PLAIN_BASES or is_ours(base) or (is_standard_class(base) and native(base)):
            continue
        if is_standard_class(base) or not is_made_at_run_time(base):
            fact = f"is derived from {base.__name__}" if base is not cls else "is a library's class"
            raise Refusal(
                f"{cls.__name__} {fact}, which cannot be translated",
                hint="Use plain numbers, text and lists, or a class of your own that holds them.",
            )
        for name, value in vars(base).items():
            if not _is_understood(name, value, allowed):
                raise _refusal(f"{base.__name__} defines {name}")
    for name in field_names(cls):
        found = class_attribute(cls, name)
        if hasattr(type(found), "__set__") and not isinstance(found, _FIELDS):
            raise _refusal(f"the field {cls.__name__}.{name} is {an(type(found).__name__)} too")


def _rules_for(cls: type) -> tuple[frozenset[str], typing.Callable[[type], bool]]:
    """The special methods that it may define, and which standard classes it may derive from."""
    if issubclass(cls, enum.Enum):
        return _OF_AN_ENUM, lambda base: base in (int, str) or issubclass(base, enum.Enum)
    if issubclass(cls, BaseException):
        return _OF_AN_ERROR, lambda base: issubclass(base, BaseException)
    if hasattr(cls, "_fields"):
        return _OF_A_TUPLE, lambda base: base is tuple
    return _OF_AN_OBJECT, lambda base: False


def _is_understood(name: str, value: object, allowed: frozenset[str]) -> bool:
    if name == "__doc__" and is_standard_class(type(value)):
        return True  # from Python 3.15 on, a dataclass computes it in a descriptor
    is_descriptor = hasattr(type(value), "__get__")
    if name.startswith("__") and name.endswith("__"):
        is_data = isinstance(value, _FIELDS) or not (is_descriptor or inspect.isroutine(value))
        is_data &= name in ("__orig_class__", "__wrapped__") or not callable(value)
        return is_data or is_generated(value) or (name in allowed and isinstance(value, _METHODS))
    is_enum_attribute = isinstance(value, types.DynamicClassAttribute) and not is_users(value.fget)
    return (
        not is_descriptor
        or is_enum_attribute
        or is_generated(value)
        or type(value) in _METHODS + _FIELDS
    )


def _refusal(fact: str) -> Refusal:
    hint = "Do its work in a plain method, or in __init__ or __post_init__."
    return Refusal(f"{fact}, which cannot be translated", hint=hint)


def class_attribute(cls: type, name: str) -> Any:
    """What the class or a base defines under this name, or MISSING. No descriptor runs."""
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), MISSING)


def has_own_method(cls: type, name: str) -> bool:
    """Whether the user wrote this method of the class."""
    found = class_attribute(cls, name)
    function = getattr(found, "__func__", found)
    return isinstance(function, types.FunctionType) and not is_generated(function)


def field_names(cls: type) -> list[str]:
    """The fields of a named tuple, dataclass or attrs class. Any other class has none."""
    if issubclass(cls, tuple):
        return list(getattr(cls, "_fields", ()))
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls)]
    return [field.name for field in attrs.fields(cls)] if attrs.has(cls) else []


def is_frozen(cls: Any) -> bool:
    if dataclasses.is_dataclass(cls):
        return bool(class_attribute(cls, "__dataclass_params__").frozen)  # type: ignore[arg-type]
    is_frozen_attrs = cls.__setattr__ is ge.Input.__setattr__  # all such classes share this one
    return is_frozen_attrs or issubclass(cls, tuple) or hasattr(cls, "__bit_fields__")


def can_change(cls: type) -> bool:
    """Whether fields are set after creation. A frozen class does it with `object.__setattr__`."""
    setup = (
        class_attribute(cls, name) for name in ("__init__", "__post_init__", "__attrs_post_init__")
    )
    sets_fields = any(
        is_users(each) and not is_generated(each) and "__setattr__" in each.__code__.co_names
        for each in setup
    )
    return not is_frozen(cls) or (sets_fields and not hasattr(cls, "__bit_fields__"))


def compares_fields(cls: Any) -> bool:
    """Whether `==` on two of these records looks at every field, and at nothing else."""
    if issubclass(cls, tuple):
        return True
    if "__eq__" not in vars(cls) or has_own_method(cls, "__eq__") or has_own_method(cls, "__ne__"):
        return False
    if attrs.has(cls):
        return all(field.eq and not field.eq_key for field in attrs.fields(cls))
    return dataclasses.is_dataclass(cls) and all(field.compare for field in dataclasses.fields(cls))


def compares_identity(cls: type) -> bool:
    return class_attribute(cls, "__eq__") is object.__eq__ and not has_own_method(cls, "__ne__")


def initialized_fields(cls: Any) -> list[str]:
    """The fields to which the generated constructor gives a value."""
    if dataclasses.is_dataclass(cls):
        fields = dataclasses.fields(cls)
        absent = dataclasses.MISSING
        return [
            f.name for f in fields if f.init or (f.default, f.default_factory) != (absent, absent)
        ]
    if attrs.has(cls):
        return [f.name for f in attrs.fields(cls) if f.init or f.default is not attrs.NOTHING]
    return field_names(cls)
