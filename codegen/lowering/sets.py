"""Sets. Their order changes from run to run in Python, so nothing here may show it."""

import ast

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, NONE, SetType, Type
from gentask.codegen.lowering import comprehensions
from gentask.codegen.lowering.builders import negated
from gentask.codegen.lowering.comparisons import search_key
from gentask.codegen.lowering.constants import common_type
from gentask.codegen.lowering.containers import (
    items_of,
    lower_display,
    require_mutable,
    unknown_method,
)
from gentask.codegen.lowering.iteration import as_list, lower_items
from gentask.codegen.lowering.keys import check_key
from gentask.codegen.lowering.scope import Scope, mismatch, unwrapped
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.temporaries import (
    evaluated_once,
    loop_item,
    new_container,
    with_steps,
)
from gentask.codegen.prelude import containers as prelude

OPERATORS = {
    ast.BitOr: "union",
    ast.BitAnd: "intersection",
    ast.Sub: "difference",
    ast.BitXor: "symmetric_difference",
}
IN_PLACE = {ast.BitOr: "update"} | {
    op: f"{name}_update" for op, name in OPERATORS.items() if op is not ast.BitOr
}
_COMBINING = ("issubset", "issuperset", "isdisjoint", *OPERATORS.values(), *IN_PLACE.values())
_TAKE_SEVERAL = ("union", "intersection", "difference")
_MAY_STOP_EARLY = ("issubset", "issuperset", "isdisjoint", "intersection", "intersection_update")
_METHODS = sorted(["add", "clear", "copy", "discard", "pop", "remove", *_COMBINING])


def lower_set(scope: Scope, node: ast.Set | ast.SetComp) -> Expr:
    if isinstance(node, ast.SetComp):
        return as_set(comprehensions.lower_list(scope, node, any_order=True))
    return as_set(lower_display(scope, ast.List(node.elts, ast.Load()), any_order=True))


def as_set(items: Expr, cls: type = set) -> Expr:
    """A new set of the items of a list."""
    (item,) = types.parts(items.type)
    check_key(item)
    type = SetType(item, cls is set, cls)
    if isinstance(items, ir.Display):
        return ir.Display(type, items.items)
    members, member = new_container(type), loop_item(item)
    add = ir.Evaluate(ir.Apply(NONE, Op.COLLECT_MEMBER, (ir.local(members), ir.local(member))))
    return with_steps(
        (ir.Declare(members, ir.Display(type, ())), ir.For(member, items, (add,))),
        ir.local(members),
    )


def is_set_like(type: Type) -> bool:
    type = types.without_none(type)
    return isinstance(type, SetType) or (
        isinstance(type, types.ViewType) and type.part is types.Part.KEYS
    )


def call_method(scope: Scope, owner: Expr, name: str, node: ast.Call) -> Expr:
    match name, [] if node.keywords else node.args:
        case "add" | "remove" | "discard", [given]:
            steps, (owner, value) = scope.in_order([owner, scope.lower(given)])
            return with_steps(steps, _change(scope, owner, name, value))
        case "pop", [] if not node.keywords:
            steps, owner = evaluated_once(require_mutable(owner), "members")
            return with_steps(steps, scope.call(prelude.pop_member, owner, _members(scope, owner)))
        case "clear", [] if not node.keywords:
            return ir.Apply(NONE, Op.CLEAR, (require_mutable(owner),))
        case "copy", [] if not node.keywords:
            return as_set(_members(scope, owner), _class_of(owner.type))
        case "update" | "difference_update", [_, *more] if name == "update" or not more:
            steps, owner = evaluated_once(owner, "members")
            ordering, others = scope.all_evaluated([_lazily(scope, a) for a in node.args], "items")
            changes = [ir.Evaluate(combine(scope, owner, name, other)) for other in others]
            return with_steps((*steps, *ordering, *changes), ir.Literal(NONE, None))
        case _, [_, *more] if name in _COMBINING and (not more or name in _TAKE_SEVERAL):
            others = [
                _lazily(scope, a) if more else items_of(scope, a, any_order=True) for a in node.args
            ]
            if name in _MAY_STOP_EARLY and any(map(_shows_how_many_were_taken, others)):
                reason = f"{name} may stop before the end of this iterator, but C++ would not"
                raise Refusal(reason, hint="Pass list(...) of it, made on a line of its own.")
            operands = [owner, *others]
            steps, (result, *others) = (
                scope.all_evaluated(operands, "items") if more else scope.in_order(operands)
            )
            for other in others:
                result = combine(scope, result, name, other)
            return with_steps(steps, result)
    raise unknown_method(owner.type, name, _METHODS)


def _lazily(scope: Scope, node: ast.expr) -> Expr:
    """The items of `node`, not read yet. An iterator may look at the set while that changes."""
    if isinstance(node, ast.GeneratorExp) and comprehensions.runs_over_a_set(scope, node):
        return items_of(scope, node, any_order=True)
    return lower_items(scope, node)


def _shows_how_many_were_taken(items: Expr) -> bool:
    """Whether they come from an iterator that has a name, or from a generator with effects."""
    match items:
        case ir.Local(types.LazyType()) | ir.Apply(_, Op.TO_LIST, (ir.Local(types.LazyType()),)):
            return True
        case ir.Let(steps=(ir.Declare(), ir.For() as loop)):
            return any(map(comprehensions.shows_order, ir.walk(*loop.body)))
    return False


def _change(scope: Scope, owner: Expr, name: str, value: Expr) -> Expr:
    type = require_mutable(owner).type
    assert isinstance(type, SetType)
    if name == "discard":
        return scope.call(prelude.discard, owner, value)
    if name == "remove":
        removed = ir.Apply(BOOL, Op.POP_KEY, (owner, search_key(scope, value, type.item)))
        return with_steps((ir.Evaluate(removed),), ir.Literal(NONE, None))
    item = ir.join(type.item, value.type)
    if item is None:
        raise mismatch(value.type, type.item)
    check_key(item)
    return ir.Apply(
        NONE, Op.ADD_MEMBER, (scope.convert(owner, SetType(item)), scope.convert(value, item))
    )


def _members(scope: Scope, value: Expr) -> Expr:
    return as_list(scope, value, any_order=True)[0]


def _class_of(type: Type) -> type:
    return type.cls if isinstance(type, SetType) else set


def combine(scope: Scope, left: Expr, name: str, right: Expr) -> Expr:
    """`left.name(right)` for a set. The operands must be in order already."""
    first, left = evaluated_once(unwrapped(left), "left")
    if not (name in ("update", "difference_update") and isinstance(right.type, types.LazyType)):
        right = _members(scope, right)
    second, right = evaluated_once(right, "right")
    own, cls = _members(scope, left), _class_of(left.type)

    def outside(items: Expr, others: Expr) -> Expr:
        return scope.call(prelude.members_outside, items, as_set(others))

    def joined(*lists: Expr) -> Expr:
        item = common_type([types.parts(part.type)[0] for part in lists], "the members")
        operands = tuple(scope.convert(part, types.sequence_of(item)) for part in lists)
        return ir.Apply(types.ListType(item), Op.CONCATENATE, operands)

    result: Expr
    match name:
        case "union":
            result = as_set(joined(own, right), cls)
        case "intersection":
            result = as_set(scope.call(prelude.members_within, own, as_set(right)), cls)
        case "difference":
            result = as_set(outside(own, right), cls)
        case "symmetric_difference":
            result = as_set(joined(outside(own, right), outside(right, own)), cls)
        case "issubset" | "issuperset":
            result = negated(
                scope.truth(outside(own, right) if name == "issubset" else outside(right, own))
            )
        case "isdisjoint":
            result = negated(scope.truth(scope.call(prelude.members_within, own, as_set(right))))
        case "update" | "difference_update":
            change = prelude.add_all if name == "update" else prelude.discard_all
            result = scope.call(change, require_mutable(left), right)
        case _:
            third, kept = evaluated_once(
                _members(scope, combine(scope, left, name.removesuffix("_update"), right)), "kept"
            )
            second += (*third, ir.Evaluate(ir.Apply(NONE, Op.CLEAR, (require_mutable(left),))))
            result = scope.call(prelude.add_all, left, kept)
    return with_steps(first + second, result)
