"""Reading, setting and deleting `owner[index]`."""

import ast
import collections
import enum

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import INT, NONE, STR, UNKNOWN, DictType, ListType
from gentask.codegen.lowering import containers, dicts, dispatch, namespaces, records
from gentask.codegen.lowering.builders import known_value, make_tuple, tuple_items, tuple_members
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.source import Refusal, an
from gentask.codegen.lowering.statics import resolve
from gentask.codegen.lowering.temporaries import evaluated_once, with_steps
from gentask.codegen.lowering.truths import defines
from gentask.codegen.prelude import containers as prelude


def lower_subscript(scope: Scope, node: ast.Subscript) -> Expr:
    static = resolve(scope, node.value)
    if static and isinstance(static.value, enum.EnumMeta):
        owner = constant(dict(static.value.__members__), f"{static.name}_by_name")
    else:
        owner = scope.lower(node.value)
    if isinstance(node.slice, ast.Slice):
        return _slice(scope, owner, node.slice)
    steps, (owner, index) = scope.in_order([owner, scope.lower(node.slice)])
    return with_steps(steps, item(scope, unwrapped(owner), index))


def item(scope: Scope, owner: Expr, index: Expr) -> Expr:
    """`owner[index]`. The operands must be in order already."""
    type = owner.type
    if isinstance(type, DictType):
        return dicts.look_up(scope, owner, index)
    if namespaces.is_mixed_dict(type):
        return namespaces.entry(owner, index)
    if defines(type, "__getitem__"):
        return scope.call_method(owner, "__getitem__", index)
    if isinstance(type, types.KnownType) and all(
        isinstance(getattr(one, "value", None), dict) for one in type.choices
    ):
        return dispatch.for_each_choice(scope, owner, lambda one: dicts.setting(scope, one, index))
    members, position = tuple_members(type), _constant_index(index)
    if position is not None and -len(members) <= position < len(members):
        name, member = members[position]
        return ir.Member(member, owner, name)
    if type not in (STR, types.RANGE):
        owner = containers.indexable(scope, owner)
    result = owner.type.item if isinstance(owner.type, ListType) else STR if type is STR else INT
    return ir.Apply(result, Op.ITEM, (owner, scope.require(index, INT)))


def _constant_index(index: Expr) -> int | None:
    return position if isinstance(position := known_value(index), int) else None


def _slice(scope: Scope, owner: Expr, node: ast.Slice) -> Expr:
    steps, (owner, *bounds) = scope.in_order(
        [owner, *_slice_bounds(scope, node), *map(scope.lower, filter(None, [node.step]))]
    )
    owner = unwrapped(owner)
    fixed = [_constant_index(bound) for bound in bounds]
    is_fixed = all(
        place is not None or bound.type is NONE for place, bound in zip(fixed, bounds, strict=True)
    )
    members = tuple_members(owner.type)
    if members and is_fixed and fixed[2:] != [0] and not ir.join(*(type for _, type in members)):
        evaluation, whole = evaluated_once(owner, "items")
        return with_steps(steps + evaluation, make_tuple(tuple_items(whole)[slice(*fixed)]))
    is_text = owner.type is STR
    whole = owner if is_text else containers.indexable(scope, owner)
    sliced = containers.type_of_copy(whole.type)
    bounds = [scope.require(bound, types.optional(INT)) for bound in bounds]
    if len(bounds) == 2:
        return with_steps(steps, ir.Apply(sliced, Op.SLICE, (whole, *bounds)))
    if is_text:
        characters = scope.call(prelude.stepped_slice, scope.call(list, whole), *bounds)
        return with_steps(steps, scope.call_method(constant(""), "join", characters))
    if is_fixed and fixed == [None, None, -1]:
        backwards = ir.Apply(types.LazyType(types.parts(sliced)[0]), Op.REVERSED, (whole,))
        return with_steps(steps, ir.Apply(sliced, Op.TO_LIST, (backwards,)))
    return with_steps(
        steps, ir.Apply(sliced, Op.COPY, (scope.call(prelude.stepped_slice, whole, *bounds),))
    )


def _slice_bounds(scope: Scope, node: ast.Slice) -> list[Expr]:
    return [scope.lower(bound) if bound else constant(None) for bound in (node.lower, node.upper)]


def set_item(scope: Scope, owner: Expr, index: Expr, value: Expr) -> Expr:
    """`owner[index] = value`. The operands must be in order already."""
    owner = unwrapped(owner)
    if isinstance(owner.type, DictType):
        return dicts.put(scope, owner, index, value)
    if namespaces.is_mixed_dict(owner.type):
        setting = records.store_field(scope, owner, namespaces.field_for(owner, index), value)
        return with_steps(setting, constant(None))
    if defines(owner.type, "__setitem__"):
        return scope.call_method(owner, "__setitem__", index, value)
    return containers.set_item(scope, owner, index, value)


def set_slice(scope: Scope, node: ast.Subscript, values: Expr) -> ir.Body:
    assert isinstance(node.slice, ast.Slice)
    if node.slice.step:
        raise Refusal(
            "a slice with a step can only be read", hint="Loop over range(start, stop, step)."
        )
    steps, (values, owner, *bounds) = scope.in_order(
        [values, scope.lower(node.value), *_slice_bounds(scope, node.slice)]
    )
    return (*steps, ir.Evaluate(containers.set_slice(scope, owner, bounds, values)))


def delete(scope: Scope, node: ast.Subscript) -> ir.Body:
    if isinstance(node.slice, ast.Slice):
        return set_slice(scope, node, ir.Display(ListType(UNKNOWN), ()))
    steps, (owner, index) = scope.in_order([scope.lower(node.value), scope.lower(node.slice)])
    owner = unwrapped(owner)
    method = "__delitem__" if defines(owner.type, "__delitem__") else "pop"
    if isinstance(owner.type, types.SetType | types.RecordType) and method == "pop":
        raise Refusal(
            f"`del` cannot remove an item from {an(owner.type)}",
            hint="Delete from a list or a dict.",
        )
    is_counter = isinstance(owner.type, DictType) and owner.type.cls is collections.Counter
    return (
        *steps,
        ir.Evaluate(scope.call_method(owner, method, index, *[constant(0)] * is_counter)),
    )
