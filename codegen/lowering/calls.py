"""Finding out what a call calls: GE's API, a record, a built-in or the user's own function."""

import ast
import dataclasses
import enum
import inspect
import logging
from collections.abc import Hashable
from types import FunctionType
from typing import Any

import attrs

from gentask.codegen import api, ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, INT, Type
from gentask.codegen.lowering import containers, enums, library, messages, names
from gentask.codegen.lowering.annotations import declared_type, type_of_class
from gentask.codegen.lowering.builtin_calls import BUILTINS
from gentask.codegen.lowering.conditions import search_key
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.conversions import evaluated_once, with_steps
from gentask.codegen.lowering.functions import Arguments, call_function, call_parameter
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.statics import Static, resolve
from gentask.ge.errors import is_ours
from gentask.ge.formats import UINT64, BitField, BitRecord
from gentask.ge.releases import RELEASES

_INSTEAD = {
    "print": "Use logging.info(...), which reaches CANN's log.",
    "isinstance": "Test for None with `is None`; a value has no other choice of type.",
    "dict": "Make the dict a module constant, or write it as {key: value}.",
}


def lower_call(scope: Scope, node: ast.Call) -> Expr:
    arguments = Arguments.of(node)
    if isinstance(node.func, ast.Attribute):
        logger = resolve(scope, node.func.value)
        if logger and (logger.value is logging or isinstance(logger.value, logging.Logger)):
            return messages.log_call(scope, node.func.attr, node)
    if static := resolve(scope, node.func):
        return _call_static(scope, static, node, arguments)
    if isinstance(node.func, ast.Attribute):
        return _call_method(scope, node.func, node)
    if isinstance(node.func, ast.Name):
        function = scope.variable(node.func)
        if isinstance(function.type, types.FunctionType):
            return call_parameter(scope, function, node)
    raise Refusal("this is not a function that can be translated", hint="Call one by its name.")


def _call_static(scope: Scope, static: Static, node: ast.Call, arguments: Arguments) -> Expr:
    callee, owner = static.value, static.owner
    if result := library.lower_call(scope, callee, node):
        return result
    if isinstance(callee, Hashable) and callable(callee) and callee in BUILTINS:
        if result := BUILTINS[callee](scope, node):
            return result
        hint = "The language page of the manual lists the forms that translate."
        raise Refusal(f"{static.name} cannot be translated with these arguments", hint=hint)
    if isinstance(owner, type) and owner in api.CLASSES:
        member = names.api_member(owner, static.name)
        if member.operation.access in (ir.Access.METHOD, ir.Access.GETTER):
            raise Refusal(f"{static.name} needs an object", hint=f"Write x.{static.name}.")
        return _call_api(scope, member, static.name, arguments)
    if static.name == "unpack" and isinstance(owner, type) and hasattr(owner, "__bit_fields__"):
        (word,) = arguments.bind(inspect.signature(BitRecord.unpack), "unpack").values()
        return scope.apply(type_of_class(owner), Op.UNPACK, [_lowered(scope, word)], [INT])
    if isinstance(callee, type) and callee in api.CLASSES:
        return _call_api(scope, names.api_member(callee, api.CONSTRUCTOR), static.name, arguments)
    if callee is dataclasses.replace and node.args:
        record = unwrapped(scope.lower(node.args[0]))
        if dataclasses.is_dataclass(getattr(record.type, "cls", None)):
            return _replace(scope, record, node.args[1:], node.keywords)
    if isinstance(callee, enum.EnumMeta) and len(node.args) == 1 and not node.keywords:
        return _member_with_value(scope, callee, node.args[0])
    if isinstance(callee, type) and static.name not in _INSTEAD:
        made = type_of_class(callee)
        if isinstance(made, types.RecordType):
            return _construct(scope, made, arguments)
    if isinstance(callee, FunctionType):
        if is_ours(callee) and callee.__module__ != "gentask.ge.recipes":
            raise Refusal(f"{static.name} works in tests, but has no C++ form", hint="Remove it.")
        return call_function(scope, callee, arguments)
    hint = _INSTEAD.get(static.name, "Write it as a plain function, or use @ge.extern.")
    raise Refusal(f"{static.name} cannot be translated", hint=hint)


def _call_method(scope: Scope, method: ast.Attribute, node: ast.Call) -> Expr:
    owner, name = names.lower_owner(scope, method.value), method.attr
    match owner.type:
        case types.ApiType(cls):
            member = names.api_member(cls, name)
            if member.operation.access in (ir.Access.STATIC_METHOD, ir.Access.CONSTRUCTOR):
                raise Refusal(f"{name} is static", hint=f"Write {cls.__name__}.{name}(...).")
            return _call_api(scope, member, name, Arguments.of(node), owner)
        case types.RecordType(bits=bits) if (
            bits and name == "pack" and not node.args + node.keywords
        ):
            return scope.apply(INT, Op.PACK, [owner, *_field_mask(bits)])
        case types.RecordType(cls) if name == "_replace" and issubclass(cls, tuple):
            return _replace(scope, owner, node.args, node.keywords)
        case types.RecordType(cls) | types.EnumType(cls):
            function = inspect.getattr_static(cls, name, None)
            if isinstance(function, FunctionType) and function is not BitRecord.pack:
                names.mark_shared(scope, method.value)
                return call_function(scope, function, Arguments.of(node, owner))
    if result := library.lower_method(scope, owner, name, node):
        return result
    if not node.keywords:
        if isinstance(owner.type, types.ListType | types.TupleType):
            return containers.call_list_method(scope, owner, name, node.args)
        if isinstance(owner.type, types.DictType):
            return containers.call_dict_method(scope, owner, name, node.args)
    raise containers.unknown_method(owner.type, name, [name] if node.keywords else [])


def _field_mask(fields: tuple[BitField, ...]) -> list[Expr]:
    """The bits that are no padding, unless those are all 64."""
    mask = offset = 0
    for field in fields:
        mask |= 0 if field.is_padding else ((1 << field.width) - 1) << offset
        offset += field.width
    return [] if mask == UINT64[-1] else [constant(mask)]


def _call_api(
    scope: Scope, member: api.ApiMember, name: str, arguments: Arguments, *owner: Expr
) -> Expr:
    if member.signature is None:
        raise Refusal(f"{name} is a property", hint="Remove the parentheses.")
    first_release = api.FIRST_RELEASE.get(name, RELEASES[0])
    if RELEASES.index(scope.program.cann) < RELEASES.index(first_release):
        raise Refusal(
            f"CANN {scope.program.cann} has no {name}; it came with {first_release}",
            hint=f"Generate with --cann {first_release} or later, or do without it.",
        )
    parameters = list(member.signature.parameters.values())
    given = arguments.bind(member.signature, name)
    while parameters and parameters[-1].name not in given:  # C++ has the same defaults
        parameters.pop()
    targets = {p.name: parameter_type(member.hints[p.name]) for p in parameters}
    steps, values = _bound_values(scope, given, parameters, targets, owner)
    result = declared_type(member.hints["return"])
    return with_steps(steps, ir.Apply(result, member.operation, values))


def parameter_type(hint: Any) -> Type:
    """GE's API takes a list or a tuple alike, and keeps neither."""
    type = declared_type(hint)
    return containers.sequence_of(type.item) if isinstance(type, types.ListType) else type


def api_operand(scope: Scope, value: Expr, target: Type) -> Expr:
    """`value` as GE's API reads it. A flag takes the truth of anything, None included."""
    return scope.truth(value) if target is BOOL else scope.require(value, target)


def _bound_values(
    scope: Scope,
    given: dict[str, ast.expr | Expr],
    parameters: list[inspect.Parameter],
    targets: dict[str, Type],
    owner: tuple[Expr, ...] = (),
    *,
    exact: bool = False,
) -> tuple[ir.Body, tuple[Expr, ...]]:
    """Steps, then the owner and a value for each parameter, evaluated in the order given."""
    lowered = [_lowered(scope, value) for value in given.values()]
    steps, ordered = scope.in_order([*owner, *lowered])
    by_name = dict(zip(given, ordered[len(owner) :], strict=True))
    values = ordered[: len(owner)]
    for parameter in parameters:
        value, node = (
            by_name.get(parameter.name) or constant(parameter.default),
            given.get(parameter.name),
        )
        with scope.at(node if isinstance(node, ast.expr) else None):
            target = targets[parameter.name]
            values.append(
                scope.convert(value, target) if exact else api_operand(scope, value, target)
            )
    return steps, tuple(values)


def _lowered(scope: Scope, argument: ast.expr | Expr) -> Expr:
    return scope.lower(argument) if isinstance(argument, ast.expr) else argument


def _construct(scope: Scope, record: types.RecordType, arguments: Arguments) -> Expr:
    signature = inspect.signature(record.cls)
    if not record.bits and _has_own_setup(record, signature):
        raise Refusal(
            f"{record} runs code of its own when it is made",
            hint="Make it a module constant, or a plain record that a function fills in.",
        )
    given, parameters = arguments.bind(signature, str(record)), list(signature.parameters.values())
    steps, values = _bound_values(
        scope, given, parameters, dict(record.fields), exact=not record.bits
    )
    return with_steps(steps, ir.Display(record, values))


def _replace(
    scope: Scope, original: Expr, extra: list[ast.expr], changes: list[ast.keyword]
) -> Expr:
    """A record like `original`, but for some fields."""
    record = original.type
    assert isinstance(record, types.RecordType)
    if extra:
        raise Refusal("the fields to replace must be named", hint="Write field=value.")
    steps, original = evaluated_once(original, "original")
    fields: dict[str, ast.expr | Expr] = {
        name: ir.Member(type, original, name) for name, type in record.fields
    }
    for change in changes:  # last, so that they are evaluated in the order given
        fields.pop(str(change.arg), None)
        fields[str(change.arg)] = change.value
    return with_steps(steps, _construct(scope, record, Arguments([], fields)))


def _member_with_value(scope: Scope, cls: Any, node: ast.expr) -> Expr:
    if inspect.getattr_static(cls, "_missing_") is not vars(enum.Enum)["_missing_"]:
        raise Refusal(f"{cls.__name__} has its own _missing_", hint="Look it up in a dict.")
    table = enums.by_value(cls)
    key = search_key(scope, scope.lower(node), types.parts(table.type)[0])
    return scope.apply(type_of_class(cls), Op.LOOK_UP, [table, key])


def _has_own_setup(record: types.RecordType, signature: inspect.Signature) -> bool:
    cls: Any = record.cls
    hooks = ("__post_init__", "__attrs_post_init__", "__attrs_pre_init__")
    maker = cls.__new__ if issubclass(cls, tuple) else cls.__init__
    return (
        list(signature.parameters) != [name for name, _ in record.fields]
        or not maker.__code__.co_filename.startswith("<")  # generated code has no file
        or any(hasattr(cls, hook) for hook in hooks)
        or (attrs.has(cls) and any(f.converter or f.validator for f in attrs.fields(cls)))
        or (
            dataclasses.is_dataclass(cls)
            and any(f.default_factory is not dataclasses.MISSING for f in dataclasses.fields(cls))
        )
    )
