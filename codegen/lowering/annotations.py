"""From Python classes and annotations to the subset's types."""

import ast
import collections
import collections.abc as abc
import enum
import types as python_types
from functools import lru_cache
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import attrs

from gentask import ge
from gentask.codegen import api, ir
from gentask.codegen.ir import types
from gentask.codegen.ir.types import BOOL, BYTES, FLOAT, INT, NONE, STR, UNKNOWN, Type
from gentask.codegen.lowering import classes
from gentask.codegen.lowering.authors import is_gentasks_class, is_standard_class
from gentask.codegen.lowering.source import FunctionSource, Refusal, an
from gentask.codegen.prelude.table import STANDS_FOR

BASIC_TYPES = {int: INT, float: FLOAT, bool: BOOL, str: STR, bytes: BYTES, type(None): NONE}
_SEQUENCES = (abc.Sequence, abc.Iterable, abc.Collection)


def hints_of(owner: object) -> dict[str, Any]:
    """The annotations of a function or class; none if they name something that is missing."""
    try:
        # Without locals, typing keeps the first meaning of `Optional["Name"]` for every module.
        return get_type_hints(owner, localns=None if isinstance(owner, type) else {})
    except Exception:
        return {}


@lru_cache(maxsize=1024)
def parameter_hints(source: FunctionSource) -> dict[str, Type]:
    """The annotated type of each parameter by name, and that of the result under `return`."""
    given = source.node.args
    named = [*given.posonlyargs, *given.args, *given.kwonlyargs]
    if source.is_nested:
        notes = {one.arg: one.annotation for one in named}
        notes["return"] = getattr(source.node, "returns", None)
        namespace = source.function.__globals__
        return {name: type_of_annotation(note, namespace) for name, note in notes.items() if note}
    wanted = {"return", *(one.arg for one in named)}
    return {
        name: type_of_hint(hint)
        for name, hint in hints_of(source.function).items()
        if name in wanted
    }


def result_hint(source: FunctionSource) -> Type:
    hint = parameter_hints(source).get("return", UNKNOWN)
    return hint if types.is_settled(hint) and not source.is_generator else UNKNOWN


def type_of_annotation(annotation: object, namespace: dict[str, Any]) -> Type:
    """The type of an annotation that Python may never evaluate; UNKNOWN if evaluating it fails."""
    if annotation is None:
        return UNKNOWN
    hint = ast.unparse(annotation) if isinstance(annotation, ast.expr) else annotation
    try:
        for _ in range(2):  # it may be in quotes as well
            hint = eval(hint, dict(namespace)) if isinstance(hint, str) else hint
        return type_of_hint(hint)
    except Exception:
        return UNKNOWN


def declared_type(hint: Any) -> Type:
    """The type of an annotation in GE's API or the prelude, where `float` does mean a float."""
    return type_of_hint(hint, for_float=FLOAT)


def type_of_hint(hint: Any, around: tuple[type, ...] = (), for_float: Type = UNKNOWN) -> Type:
    """The type that an annotation names; UNKNOWN for any part that is outside the subset.

    `float` gives UNKNOWN by default, so that an int that is passed for it stays an int. `around`
    holds the classes whose fields are being read, since a class may mention itself.
    """
    if hint is float:
        return for_float
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin is Literal:
        return ir.join(*(type_of_hint(type(value)) for value in arguments)) or UNKNOWN
    parts = [type_of_hint(argument, around, for_float) for argument in arguments] or [UNKNOWN]
    if origin in (Union, python_types.UnionType):
        return (UNKNOWN not in parts and ir.join(*parts)) or UNKNOWN
    if origin is list:
        return types.ListType(parts[0])
    if origin in _SEQUENCES:
        return types.sequence_of(parts[0]) if parts[0] is not UNKNOWN else UNKNOWN
    if origin in (set, frozenset, abc.Set):
        return types.SetType(parts[0], origin is set, origin)
    if origin is tuple:
        is_fixed = arguments and arguments[-1] is not ...
        return types.TupleType(tuple(parts)) if is_fixed else types.tuple_of(parts[0])
    if origin in (dict, abc.Mapping):
        return types.DictType(parts[0], parts[-1])
    if origin is collections.Counter:
        return types.DictType(parts[0], INT, cls=origin)
    if hint is None:
        return NONE
    # Without the first test, Python 3.10 would take `Callable[[], int]` for a class.
    if origin is not hint or not isinstance(hint, type) or hint in around:
        return UNKNOWN
    try:
        return type_of_class(hint, around)
    except Refusal:
        return UNKNOWN


def type_of_class(cls: type, around: tuple[type, ...] = ()) -> Type:
    """The type of the objects of `cls`. A record's fields start with their annotated types."""
    if cls in BASIC_TYPES:
        return BASIC_TYPES[cls]
    if cls is ge.TaskKind:  # any `type_N` is a member too, so a C++ enum would not do
        return STR
    if cls in api.CLASSES:
        return types.ApiType(cls)
    is_foreign = is_standard_class(cls) or is_gentasks_class(cls)
    if issubclass(cls, BaseException) or (is_foreign and not issubclass(cls, enum.Enum)):
        raise Refusal(
            f"{an(cls.__name__)} cannot be translated",
            hint="Use numbers, text, None, enums, containers, or classes of your own.",
        )
    classes.check_class(cls)
    if issubclass(cls, enum.Enum):
        return types.FlagType(cls) if issubclass(cls, enum.Flag) else types.EnumType(cls)
    if hasattr(cls, "__bit_fields__"):
        return _bit_record(cls)
    is_shared = classes.can_change(cls)
    sets_own_fields = is_shared and classes.has_own_method(cls, "__init__")
    names = [] if sets_own_fields else classes.initialized_fields(cls)
    hints = hints_of(cls)
    return types.RecordType(
        cls,
        tuple((name, type_of_hint(hints.get(name, Any), (*around, cls))) for name in names),
        is_shared=is_shared,
        mutable=is_shared,
        compares_fields=classes.compares_fields(cls) and names == classes.field_names(cls),
        stands_for=STANDS_FOR.get(cls),
    )


def _bit_record(cls: Any) -> types.RecordType:
    names = [field.name for field in cls.__bit_fields__ if not field.is_padding]
    if "__bit_fields__" not in vars(cls) or names != [field.name for field in attrs.fields(cls)]:
        reason = f"{cls.__name__} inherits bit fields, which cannot be translated"
        raise Refusal(reason, hint="List all of its fields in one @ge.bitfields class.")
    fields = tuple((name, INT) for name in names)
    return types.RecordType(
        cls, fields, cls.__bit_fields__, compares_fields=classes.compares_fields(cls)
    )
