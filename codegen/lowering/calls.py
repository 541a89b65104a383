"""Finding the target of a call: GE's API, a class, a built-in or the user's own function."""

import ast
import collections
import copy
import dataclasses
import enum
import functools
import inspect
import logging
import types as python_types
from collections.abc import Callable
from types import FunctionType
from typing import Any, get_origin

import attrs
from typing_extensions import is_typeddict

from gentask.codegen import api, ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import INT
from gentask.codegen.lowering import (
    advice,
    classes,
    containers,
    dicts,
    dispatch,
    enum_calls,
    enums,
    exceptions,
    iterators,
    known,
    library,
    messages,
    names,
    namespaces,
    records,
    reflection,
    sets,
)
from gentask.codegen.lowering.annotations import type_of_class
from gentask.codegen.lowering.api_calls import call_api
from gentask.codegen.lowering.arguments import Arguments, evaluate_arguments, has_stars, lowered
from gentask.codegen.lowering.authors import (
    extern_of,
    is_gentasks,
    is_standard_class,
    is_users,
    is_written_in_the_subset,
)
from gentask.codegen.lowering.builders import split_steps
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.functions import call_function, call_source
from gentask.codegen.lowering.inheritance import call_inherited, inherited_name
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.source import Refusal, an
from gentask.codegen.lowering.statics import Static, resolve
from gentask.codegen.lowering.syntax import Lowered, attribute_node, has_positional
from gentask.codegen.lowering.temporaries import evaluated_once, with_steps
from gentask.codegen.lowering.truths import classes_of, defines
from gentask.codegen.prelude import queues
from gentask.ge.formats import BitRecord
from gentask.ge.user_code import is_ours

_HANDLERS = iterators.HANDLERS | reflection.HANDLERS
_CACHE = type(functools.cache(len))


def lower_call(scope: Scope, node: ast.Call) -> Expr:
    function = node.func
    if isinstance(function, ast.Attribute):
        logger = resolve(scope, function.value)
        if logger and isinstance(logger.value, logging.Logger):
            return _spread(scope, node, lambda call: messages.log_call(function.attr, scope, call))
    if static := resolve(scope, function):
        return _spread(scope, node, lambda call: _call_static(scope, static, call))
    if isinstance(function, ast.Attribute) and (inherited := inherited_name(scope, function)):
        return _spread(scope, node, lambda call: call_inherited(scope, *inherited, call))
    if not isinstance(function, ast.Attribute):
        return _call_value(scope, scope.lower(function), node)
    owner, name = names.lower_owner(scope, function.value), function.attr
    if isinstance(owner.type, types.RecordType) and not (owner.type.bits and name == "pack"):
        names.mark_shared(scope, function.value)
    steps, owner = evaluated_once(owner, "owner") if has_stars(node) else ((), owner)
    return with_steps(
        steps, _spread(scope, node, lambda call: _call_method(scope, owner, name, call))
    )


def _spread(scope: Scope, node: ast.Call, lower: Callable[[ast.Call], Expr]) -> Expr:
    steps, call = evaluate_arguments(scope, node) if has_stars(node) else ((), node)
    return with_steps(steps, lower(call))


def _call_value(scope: Scope, function: Expr, node: ast.Call) -> Expr:
    """Call the value of an expression, such as a variable that holds a function."""
    type = types.without_none(function.type)
    if not isinstance(type, types.KnownType):
        if isinstance(type, types.RecordType | types.EnumType) and defines(type, "__call__"):
            method = attribute_node(function, "__call__")
            return scope.lower_any(ast.Call(method, node.args, node.keywords))
        raise Refusal(f"{an(type)} cannot be called", hint="Remove the parentheses.")
    steps, function = evaluated_once(function, "function")
    if has_stars(node) or len(type.choices) > 1 or type is not function.type:
        evaluation, node = evaluate_arguments(scope, node)
        steps += evaluation
    call = dispatch.for_each_choice(
        scope, unwrapped(function), lambda one: _call_choice(scope, one, node)
    )
    return with_steps(steps, call)


def _call_choice(scope: Scope, function: Expr, node: ast.Call) -> Expr:
    captured = known.unpack(function)[1]
    match known.only_choice(function.type):
        case known.Live(value) as live:
            return _call_static(scope, Static(value, live.name), node)
        case known.Closure(source):
            return call_source(scope, source, Arguments.of(node), captured)
        case known.Method(name):
            return _call_method(scope, captured["self"], name, node)
    raise Refusal(f"{function.type} cannot be called", hint="Pass it on with **.")


def _with_arguments(node: ast.Call, *first: Expr, **named: Expr) -> ast.Call:
    given = {keyword.arg for keyword in node.keywords}
    keywords = [
        ast.keyword(name, Lowered(value)) for name, value in named.items() if name not in given
    ]
    return ast.Call(node.func, [*map(Lowered, first), *node.args], [*keywords, *node.keywords])


def _call_static(scope: Scope, static: Static, node: ast.Call) -> Expr:
    """Call a live object."""
    callee: Any = get_origin(static.value) or static.value  # `Stack[int]()` calls `Stack`
    name = static.name
    if is_users(callee) and isinstance(callee, FunctionType):
        return call_function(scope, callee, Arguments.of(node))
    if result := library.lower_call(scope, callee, node):
        return result
    if library.is_listed(callee, _HANDLERS):
        if result := _HANDLERS[callee](scope, node):
            return result
        hint = "The language page of the manual lists the forms that translate."
        raise Refusal(f"{name} cannot be translated with these arguments", hint=hint)
    call = _call_class if isinstance(callee, type) else _call_object
    if result := call(scope, callee, node):
        return result
    if isinstance(callee, FunctionType) and is_gentasks(callee):
        raise Refusal(f"{name} works in tests, but has no C++ form", hint="Remove the call.")
    if isinstance(node.func, ast.Attribute) and hasattr(node.func, "lineno"):
        name = ast.unparse(node.func)  # as the user wrote it, such as `math.sin`
    raise Refusal(f"{name} cannot be translated", hint=advice.instead_of(callee))


def _call_class(scope: Scope, cls: type, node: ast.Call) -> Expr | None:
    if cls is python_types.SimpleNamespace:
        return namespaces.lower_namespace(scope, node)
    if is_typeddict(cls) or cls is collections.deque:
        return _call_static(
            scope, Static(dict if issubclass(cls, dict) else queues.Deque, cls.__name__), node
        )
    if cls in api.CLASSES:
        return call_api(scope, names.api_member(cls, api.CONSTRUCTOR), Arguments.of(node))
    if issubclass(cls, enum.Enum) and has_positional(node, 1):
        return enum_calls.member_with_value(scope, cls, scope.lower(node.args[0]))
    if issubclass(cls, BaseException):
        return exceptions.make_error(scope, cls, Arguments.of(node))
    made = None if is_standard_class(cls) else type_of_class(cls)
    if isinstance(made, types.RecordType):
        return records.construct(scope, made, Arguments.of(node))
    return None


def _call_object(scope: Scope, callee: Any, node: ast.Call) -> Expr | None:
    """Call a live object that is not a class and has no handler. None if that is impossible."""
    arguments = Arguments.of(node)
    if (callee is dataclasses.replace or callee is attrs.evolve) and node.args:
        original = unwrapped(scope.lower(node.args[0]))
        cls: Any = getattr(original.type, "cls", object)
        is_its_kind = attrs.has(cls) if callee is attrs.evolve else dataclasses.is_dataclass(cls)
        if (
            is_its_kind
            and isinstance(original.type, types.RecordType)
            and not original.type.stands_for
        ):
            return records.replace(scope, original, Arguments(node.args[1:], arguments.keywords))
    if callee is object.__setattr__:
        return records.force_field(scope, node)
    if (callee is copy.copy or callee is copy.deepcopy) and len(node.args) == 1:
        value = scope.lower(node.args[0])
        is_flat = all(
            isinstance(part, types.Basic | types.EnumType) for part in types.parts(value.type)
        )
        return _shallow_copy(scope, value) if is_flat or callee is copy.copy else None
    if isinstance(callee, FunctionType):
        if extern_of(callee) or is_written_in_the_subset(callee):
            return call_function(scope, callee, arguments)
        return _call_api_function(scope, callee, node)
    if type(callee) is functools.partial:
        named = {name: constant(value) for name, value in callee.keywords.items()}
        call = _with_arguments(node, *map(constant, callee.args), **named)
        return _call_static(scope, Static(callee.func, known.Live(callee.func).name), call)
    if isinstance(callee, python_types.MethodType):
        if callee.__func__ is vars(BitRecord)["unpack"].__func__:
            (word,) = arguments.bind(inspect.signature(callee), "unpack").values()
            record = type_of_class(callee.__self__)  # type: ignore[arg-type]
            return records.after_init(
                scope, scope.apply(record, Op.UNPACK, [lowered(scope, word)], [INT]), []
            )
        if isinstance(callee.__self__, logging.Logger):
            return messages.log_call(callee.__name__, scope, node)
        if isinstance(callee.__func__, FunctionType) and is_users(callee.__func__):
            return call_function(
                scope, callee.__func__, Arguments.of(node, constant(callee.__self__))
            )
    if isinstance(callee, python_types.MethodDescriptorType) and node.args:  # such as `str.strip`
        method = ast.Attribute(node.args[0], callee.__name__, ast.Load())
        return scope.lower_any(ast.Call(method, node.args[1:], node.keywords))
    if isinstance(callee, _CACHE):
        return _call_cached(scope, callee.__wrapped__, node)
    if not (is_standard_class(type(callee)) or is_ours(type(callee))):
        function = constant(callee)
        if classes.has_own_method(type(callee), "__call__"):
            return _call_method(scope, function, "__call__", node)
    return None


def _call_api_function(scope: Scope, function: FunctionType, node: ast.Call) -> Expr | None:
    """Call a static method of GE's API, or another one in the form `Class.method(object)`."""
    name = function.__code__.co_name
    for cls in api.CLASSES:
        if getattr(cls, name, None) is function:
            member = names.api_member(cls, name)
            if member.operation.access is ir.Access.STATIC_METHOD:
                return call_api(scope, member, Arguments.of(node))
            if node.args:
                owner = scope.require(scope.lower(node.args[0]), types.ApiType(cls))
                return call_api(
                    scope, member, Arguments(node.args[1:], Arguments.of(node).keywords), owner
                )
    return None


def _call_cached(scope: Scope, function: Any, node: ast.Call) -> Expr:
    """C++ has no cache. The result is the same if the function takes and gives nothing mutable."""
    call = _call_static(scope, Static(function, function.__name__), node)
    inner = split_steps(call)[1]
    if not isinstance(inner, ir.Call):
        reason = f"{function.__name__} calls itself, and in C++ it would be slow without its cache"
        raise Refusal(reason, hint="Fill a list or a dict in a loop.")
    given = [part for argument in inner.arguments for part in types.within(argument.type)]
    parts = [*given, *types.within(inner.type)]
    if any(map(types.is_mutable, given)) or any(
        isinstance(part, types.ApiType | types.LazyType) for part in parts
    ):
        reason = f"{function.__name__} has a cache, and takes or gives something that can change"
        raise Refusal(reason, hint="Remove the cache: GE calls from many threads.")
    return scope.convert(call, types.read_only(call.type))  # Python keeps it for the next caller


def _shallow_copy(scope: Scope, value: Expr) -> Expr | None:
    if (
        isinstance(value.type, types.DictType | types.SetType)
        or types.kind_of(value.type) is types.Kind.LIST
    ):
        return scope.call_method(value, "copy")
    return None


def _call_method(scope: Scope, owner: Expr, name: str, node: ast.Call) -> Expr:
    arguments = Arguments.of(node)
    match owner.type:
        case types.ApiType(cls):
            member = names.api_member(cls, name)
            if member.operation.access in (ir.Access.STATIC_METHOD, ir.Access.CONSTRUCTOR):
                raise Refusal(f"{name} is static", hint=f"Write {cls.__name__}.{name}(...).")
            return call_api(scope, member, arguments, owner)
        case types.RecordType(bits=bits) if bits and name == "pack" and has_positional(node, 0):
            return records.pack(scope, owner)
        case types.RecordType(cls) if (
            name == "_replace" and not classes.has_own_method(cls, name) and issubclass(cls, tuple)
        ):
            return records.replace(scope, owner, arguments)
        case types.KnownType([known.Live(dict())]):
            return dicts.call_settings_method(scope, owner, name, node)
        case types.EnumType(cls) if enums.base_type(owner.type) is types.STR and (
            classes.class_attribute(cls, name) is vars(str).get(name)
        ):
            return _call_method(scope, enums.as_base(owner), name, node)
        case types.RecordType(cls) if (
            name == "_asdict" and issubclass(cls, tuple) and not classes.has_own_method(cls, name)
        ):
            return reflection.as_dict(scope, owner)
        case types.RecordType(namespaces.MixedDict):
            return namespaces.call_method(scope, owner, name, node)
        case types.RecordType() | types.EnumType() | types.FlagType() | types.KnownType():
            return _call_own_method(scope, owner, name, node)
        case types.DictType():
            return dicts.call_method(scope, owner, name, node)
        case types.SetType():
            return sets.call_method(scope, owner, name, node)
    if result := library.lower_method(scope, owner, name, node):
        return result
    if isinstance(owner.type, types.ListType | types.TupleType) and not node.keywords:
        return containers.call_list_method(scope, owner, name, node.args)
    raise containers.unknown_method(owner.type, name, [name] if node.keywords else [])


def _call_own_method(scope: Scope, owner: Expr, name: str, node: ast.Call) -> Expr:
    if isinstance(owner.type, types.KnownType) and len(owner.type.choices) > 1:
        first, owner = evaluated_once(owner, "owner")
        second, call = evaluate_arguments(scope, node)
        chosen = dispatch.for_each_choice(
            scope, owner, lambda x: _call_method(scope, x, name, call)
        )
        return with_steps(first + second, chosen)
    member = names.attribute(scope, owner, name)
    steps, value = split_steps(member)
    if known.only_choice(value.type) != known.Method(name):
        return _call_value(scope, member, node)
    owner = known.unpack(value)[1]["self"]
    if isinstance(owner.type, types.Basic):  # an enum's member, as its int or text
        return with_steps(steps, _call_method(scope, owner, name, node))
    (cls,) = classes_of(owner.type)
    method = Static(classes.class_attribute(cls, name), name)
    return with_steps(steps, _call_static(scope, method, _with_arguments(node, owner)))
