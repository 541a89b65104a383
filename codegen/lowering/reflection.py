"""Library functions whose result mostly follows from types, such as `isinstance` and `getattr`."""

import ast
import collections.abc as abc
import dataclasses
import functools
import inspect
import keyword
import operator
import types as python_types
from collections.abc import Callable
from types import FunctionType
from typing import Any, cast, get_args

from gentask import ge
from gentask.codegen import api, ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL
from gentask.codegen.lowering import classes, closures, dispatch, known
from gentask.codegen.lowering.arguments import Arguments
from gentask.codegen.lowering.builders import has_value, inlined, known_value, make_tuple, negated
from gentask.codegen.lowering.conditions import condition
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.exceptions import is_instance
from gentask.codegen.lowering.functions import call_function
from gentask.codegen.lowering.python_classes import python_classes
from gentask.codegen.lowering.scope import Handler, Scope
from gentask.codegen.lowering.source import Refusal, an
from gentask.codegen.lowering.statics import resolve
from gentask.codegen.lowering.syntax import Lowered, attribute_node, has_positional
from gentask.codegen.lowering.temporaries import evaluated_once, for_effects, with_steps
from gentask.codegen.prelude import entries


def _classes_named(scope: Scope, node: ast.expr) -> tuple[Any, ...]:
    match node:
        case ast.Tuple(parts):
            return tuple(cls for part in parts for cls in _classes_named(scope, part))
        case ast.BinOp(left, ast.BitOr(), right):
            return _classes_named(scope, left) + _classes_named(scope, right)
        case ast.Constant(None):
            return (type(None),)
    static = resolve(scope, node)
    value: object = static and static.value
    if isinstance(value, python_types.UnionType):
        value = get_args(value)
    found: tuple[Any, ...] = value if isinstance(value, tuple) else (value,)
    if (
        not all(isinstance(cls, type) and not getattr(cls, "_is_protocol", False) for cls in found)
        or ge.TaskKind in found
    ):
        raise Refusal(
            "this is not a class that isinstance can test in C++",
            hint="Name a class, or a tuple of them.",
        )
    return found


def _instance_test(scope: Scope, value: Expr, wanted: tuple[Any, ...]) -> Expr:
    type = types.without_none(value.type)
    if isinstance(value.type, types.ErrorType) and all(
        issubclass(cls, Exception) and "<locals>" not in cls.__qualname__ for cls in wanted
    ):
        steps, value = evaluated_once(value, "error")
        return with_steps(steps, is_instance(value, list(wanted)))
    answers = {issubclass(cls, wanted) for cls in python_classes(type)}
    if len(answers) != 1:
        if isinstance(value.type, types.KnownType):
            return dispatch.for_each_choice(
                scope, value, lambda one: _instance_test(scope, one, wanted), "is_instance"
            )
        if value.type is types.FLOAT:
            is_int = ir.Apply(BOOL, Op.IS_INT, (value,))
            return is_int if issubclass(int, wanted) else negated(is_int)
        raise Refusal(f"the class of {an(type)} is not known", hint="Do without isinstance here.")
    (answer,) = answers
    if type is value.type or answer == isinstance(None, wanted):
        return with_steps(for_effects(value), constant(answer))
    return has_value(value) if answer else negated(has_value(value))


def _isinstance(scope: Scope, node: ast.Call) -> Expr | None:
    if not has_positional(node, 2):
        return None
    return _instance_test(scope, scope.lower(node.args[0]), _classes_named(scope, node.args[1]))


def _callable(scope: Scope, node: ast.Call) -> Expr | None:
    is_plain = has_positional(node, 1)
    return _instance_test(scope, scope.lower(node.args[0]), (abc.Callable,)) if is_plain else None


def _type(scope: Scope, node: ast.Call) -> Expr | None:
    value = scope.lower(node.args[0]) if has_positional(node, 1) else None
    found = set(python_classes(value.type)) if value else set()
    return with_steps(for_effects(value), constant(*found)) if value and len(found) == 1 else None


def _name(scope: Scope, node: ast.expr) -> str:
    if not isinstance(name := known_value(scope.lower(node)), str):
        raise Refusal("the name of an attribute must be a constant", hint="Use a dict.")
    return name


def _has_attribute(owner: Expr, name: str) -> bool:
    """The answer of `hasattr`. It is refused where it could change while the callback runs."""
    type, choice = owner.type, known.only_choice(owner.type)
    if isinstance(choice, known.Live):
        found = inspect.getattr_static(choice.value, name, classes.MISSING)
        if not inspect.isdatadescriptor(found) and not hasattr(choice.value, "__getattr__"):
            return found is not classes.MISSING
    elif isinstance(type, types.ApiType) and (
        api.member(type.cls, name)
        or not (hasattr(type.cls, name) or name.startswith("_") or name == "raw")
    ):
        return api.member(type.cls, name) is not None
    elif isinstance(type, types.RecordType) and name in dict(type.fields) and not type.stands_for:
        return True
    raise Refusal(
        f"it is not known whether this {type} has {name!r}",
        hint="Always set the attribute, and use None where it has no value.",
    )


def _hasattr(scope: Scope, node: ast.Call) -> Expr | None:
    if not has_positional(node, 2):
        return None
    owner = scope.lower(node.args[0])
    return with_steps(
        for_effects(owner), constant(_has_attribute(owner, _name(scope, node.args[1])))
    )


def _getattr(scope: Scope, node: ast.Call) -> Expr | None:
    if not has_positional(node, 2, 3):
        return None
    name = _name(scope, node.args[1])
    steps, (owner, *default) = scope.in_order([scope.lower(part) for part in node.args[::2]])
    if default and not _has_attribute(owner, name):
        return with_steps(steps + for_effects(owner), default[0])
    steps += for_effects(default[0]) if default else ()
    return with_steps(steps, scope.lower(attribute_node(owner, name)))


def _getter(template: Callable[[Any], str]) -> Handler:
    """`itemgetter` and `attrgetter` become lambdas, since the key may decide the result's type."""

    def make(scope: Scope, node: ast.Call) -> Expr | None:
        keys = [inlined(scope.lower(argument)) for argument in node.args]
        parts = [
            template(key.value)
            for key in keys
            if isinstance(key, ir.Literal) and key.type in (types.INT, types.STR)
        ]
        if not parts or len(parts) < len(keys) or node.keywords or not all(parts):
            return None
        function = ast.parse(f"lambda item: ({', '.join(parts)})", mode="eval").body
        for part in ast.walk(function):
            ast.copy_location(part, scope.node)
        assert isinstance(function, ast.Lambda)
        key = scope.source.location(scope.node), *parts
        return closures.close(scope, closures.source_of(scope, key, function, "get_key"))

    return make


def _dotted(name: object) -> str:
    is_valid = isinstance(name, str) and all(
        part.isidentifier() and not keyword.iskeyword(part) for part in name.split(".")
    )
    return f"item.{name}" if is_valid else ""


def as_dict(scope: Scope, record: Expr) -> Expr:
    assert isinstance(record.type, types.RecordType)
    fields = record.type.fields
    steps, record = evaluated_once(record, "record")
    values: list[ast.expr] = [Lowered(ir.Member(type, record, name)) for name, type in fields]
    return with_steps(
        steps, scope.lower(ast.Dict([ast.Constant(name) for name, _ in fields], values))
    )


def _flat_dataclass(scope: Scope, node: ast.Call) -> Expr | None:
    """The argument of `asdict` or `astuple`; None if they would have to copy a field deeply."""
    record = scope.lower(node.args[0]) if has_positional(node, 1) else None
    if not (
        record
        and isinstance(record.type, types.RecordType)
        and dataclasses.is_dataclass(record.type.stands_for or record.type.cls)
    ):
        return None
    is_flat = all(
        isinstance(types.without_none(part), types.Basic | types.EnumType)
        for part in types.parts(record.type)
    )
    has_all_fields = list(dict(record.type.fields)) == classes.field_names(record.type.cls)
    return record if is_flat and has_all_fields else None


def _as_tuple(record: Expr) -> Expr:
    assert isinstance(record.type, types.RecordType)
    fields = record.type.fields
    steps, record = evaluated_once(record, "record")
    return with_steps(steps, make_tuple(ir.Member(type, record, name) for name, type in fields))


def _bool(scope: Scope, node: ast.Call) -> Expr | None:
    if not has_positional(node, 0, 1):
        return None
    return condition(scope, node.args[0]).test if node.args else constant(False)


def _cast(scope: Scope, node: ast.Call) -> Expr | None:
    return scope.lower(node.args[1]) if has_positional(node, 2) else None


HANDLERS: dict[object, Handler] = {
    operator.itemgetter: _getter("item[{!r}]".format),
    operator.attrgetter: _getter(_dotted),
    functools.partial: lambda scope, node: call_function(
        scope, cast(FunctionType, entries.partial), Arguments.of(node)
    ),
    dataclasses.asdict: lambda scope, node: (
        (one := _flat_dataclass(scope, node)) and as_dict(scope, one)
    ),
    dataclasses.astuple: lambda scope, node: (
        (one := _flat_dataclass(scope, node)) and _as_tuple(one)
    ),
    hasattr: _hasattr,
    bool: _bool,
    isinstance: _isinstance,
    callable: _callable,
    type: _type,
    getattr: _getattr,
    cast: _cast,
}
