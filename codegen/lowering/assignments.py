"""Assignments to variables, items and fields."""

import ast
import dataclasses

from gentask.codegen import api, ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import INT, NONE, UNKNOWN, Kind, OptionalType, Type
from gentask.codegen.lowering import containers
from gentask.codegen.lowering.annotations import type_of_annotation
from gentask.codegen.lowering.arithmetic import binary
from gentask.codegen.lowering.calls import api_operand, parameter_type
from gentask.codegen.lowering.conversions import (
    convert,
    evaluated_once,
    in_temporary,
    with_steps,
)
from gentask.codegen.lowering.iteration import unpack
from gentask.codegen.lowering.names import api_member, lower_owner
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.source import Refusal


def assign(scope: Scope, target: ast.expr, value: Expr) -> ir.Body:
    if isinstance(value, ir.Let) and not isinstance(target, ast.Name):
        return value.steps + assign(scope, target, value.value)
    return unpack(scope, target, value, lambda leaf, part: _store(scope, leaf, part))


def lower_assign(scope: Scope, node: ast.Assign) -> ir.Body:
    if len(node.targets) == 1:
        is_unpacked = isinstance(node.targets[0], ast.Tuple | ast.List)
        value = (scope.lower_any if is_unpacked else scope.lower)(node.value)
        return assign(scope, node.targets[0], value)
    value = scope.lower(node.value)
    steps, shared = ((), value) if isinstance(value, ir.Literal) else in_temporary(value, "value")
    return steps + tuple(s for target in node.targets for s in assign(scope, target, shared))


def lower_annotated(scope: Scope, node: ast.AnnAssign) -> ir.Body:
    if node.value is None:
        return ()
    value = scope.lower(node.value)
    hint = type_of_annotation(node.annotation, scope.source.function.__globals__)
    joined = types.join(value.type, hint)
    if isinstance(node.target, ast.Name) and joined and convert(value, joined):
        return set_variable(scope, node.target.id, value, joined)
    return assign(scope, node.target, value)


def set_variable(scope: Scope, name: str, value: Expr, at_least: Type | None = None) -> ir.Body:
    type = at_least or value.type
    variable = scope.findings.variable_for(name, type, scope.flow.bound.get(name))
    scope.bind(variable)
    if value.type is not NONE and not isinstance(value.type, OptionalType):
        scope.flow.not_none.add(name)
    if value.type is INT:
        scope.flow.ints.add(name)
    made = value.value if isinstance(value, ir.Let) else value
    if ir.is_new_object(made):
        scope.flow.owned.add(name)
    if _is_own_list(value.type, types.without_none(variable.type)):
        scope.flow.changeable.add(name)
    value = scope.convert(value, variable.type)
    return () if value == ir.local(variable) else (ir.Assign(variable, value),)


def _is_own_list(given: Type, declared: Type) -> bool:
    """As in `items = list(items)`: the variable may hold a constant, but not from here on."""
    if not (isinstance(given, types.ListType) and isinstance(declared, types.ListType)):
        return False
    return given.mutable and given.item in (declared.item, UNKNOWN)


def _store(scope: Scope, target: ast.expr, value: Expr) -> ir.Body:
    match target:
        case ast.Name(name):
            return set_variable(scope, name, value)
        case ast.Subscript(owner, ast.Slice() as span):
            operands = [value, scope.lower(owner), *containers.slice_bounds(scope, span)]
            steps, (value, items, *bounds) = scope.in_order(operands)
            return (*steps, ir.Evaluate(containers.set_slice(scope, items, bounds, value)))
        case ast.Subscript(owner, index):
            steps, (value, items, position) = scope.in_order(
                [value, scope.lower(owner), scope.lower(index)]
            )
            return (*steps, ir.Evaluate(containers.set_item(scope, items, position, value)))
        case ast.Attribute():
            return _set_field(scope, target, value)
    raise AssertionError(target)


def _set_field(scope: Scope, target: ast.Attribute, value: Expr) -> ir.Body:
    owner, name = lower_owner(scope, target.value), target.attr
    is_api = isinstance(owner.type, types.ApiType)
    setter = api.setter(owner.type.cls, name) if isinstance(owner.type, types.ApiType) else None
    if not (setter if is_api else name in _settable_fields(owner.type)):
        has_method = hasattr(getattr(owner.type, "cls", None), f"set_{name}")
        hint = f"Call set_{name}(...)." if has_method else f"Make a new {owner.type} instead."
        raise Refusal(f"{owner.type}.{name} cannot be assigned", hint=hint)
    is_owned = isinstance(target.value, ast.Name) and target.value.id in scope.flow.owned
    if not (is_owned and isinstance(owner, ir.Local)):
        raise Refusal(
            f"this {owner.type} may have another name too, which would not see the change in C++",
            hint="Set its fields where it is made, before it is stored or passed on.",
        )
    if isinstance(owner.type, types.RecordType):
        field = dict(owner.type.fields)[name]
        checked = scope.require(value, field) if owner.type.bits else scope.convert(value, field)
        return (ir.SetField(owner, name, checked),)
    assert setter is not None and isinstance(owner.type, types.ApiType)
    operand = api_operand(
        scope, value, parameter_type(api_member(owner.type.cls, name).hints["return"])
    )
    return (ir.Evaluate(ir.Apply(NONE, setter, (owner, operand))),)


def _settable_fields(type: Type) -> list[str]:
    if not isinstance(type, types.RecordType):
        return []
    is_plain = dataclasses.is_dataclass(type.cls) and "__setattr__" not in vars(type.cls)
    return [name for name, _ in type.fields] if type.bits or is_plain else []


def lower_augmented(scope: Scope, node: ast.AugAssign) -> ir.Body:
    """`x op= y` evaluates the parts of x once, and changes a list in place."""
    target = node.target
    if isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
        first, items = evaluated_once(unwrapped(scope.lower(target.value)), "items")
        second, index = evaluated_once(scope.lower(target.slice), "index")
        items, type = containers.require_mutable_list(scope, items)
        current: Expr = ir.Apply(type.item, Op.ITEM, (items, scope.require(index, INT)))
        steps = first + second
    else:
        current = scope.lower(target)
    type_now = types.without_none(current.type)
    if isinstance(type_now, types.ListType) and type_now.kind is not Kind.TUPLE:
        if not isinstance(node.op, ast.Add) or not isinstance(target, ast.Name):
            raise Refusal("only `name += items` changes a list in place here", hint="Use extend.")
        return (ir.Evaluate(containers.extend(scope, current, node.value)),)
    result = binary(scope, current, node.op, scope.lower(node.value))
    if isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
        return (*steps, ir.Evaluate(containers.set_item(scope, items, index, result)))
    return assign(scope, target, result)


def lower_delete(scope: Scope, node: ast.Delete) -> ir.Body:
    steps = []
    for target in node.targets:
        if not isinstance(target, ast.Subscript):
            raise Refusal("only the items of a list can be deleted", hint="Remove this line.")
        owner = scope.lower(target.value)
        if isinstance(target.slice, ast.Slice):
            before, (owner, *bounds) = scope.in_order(
                [owner, *containers.slice_bounds(scope, target.slice)]
            )
            nothing = ir.Display(types.ListType(UNKNOWN), ())
            removal = with_steps(before, containers.set_slice(scope, owner, bounds, nothing))
        else:
            removal = containers.call_list_method(scope, unwrapped(owner), "pop", [target.slice])
        steps.append(ir.Evaluate(removal))
    return tuple(steps)
