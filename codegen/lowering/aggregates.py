"""`sum`, `min`, `max` and sorting.

The simplest forms are single operations of the IR. A handler here gives None for a call that it
leaves to the prelude.
"""

import ast
from typing import Any

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, FLOAT, INT, NONE, STR, sequence_of
from gentask.codegen.lowering import floats
from gentask.codegen.lowering.arguments import evaluate_arguments
from gentask.codegen.lowering.comprehensions import is_from_a_set
from gentask.codegen.lowering.constants import constant, is_int_like
from gentask.codegen.lowering.containers import items_of
from gentask.codegen.lowering.iteration import as_list, lower_items
from gentask.codegen.lowering.prelude_calls import call_best, call_prelude
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.syntax import Lowered, arguments_with, has_positional
from gentask.codegen.lowering.temporaries import with_steps
from gentask.codegen.lowering.truths import defines
from gentask.codegen.prelude import REPLACEMENTS, numbers

_COMBINING_METHODS = "__add__", "__lt__", "__gt__", "__eq__"


def lower_sum(scope: Scope, node: ast.Call) -> Expr | None:
    if not 1 <= len(arguments_with(node, "start")) <= 2:
        return None
    steps, node = _with_calls_evaluated(scope, node)
    return with_steps(steps, _sum(scope, node.args[0], arguments_with(node, "start")[1:]))


def _sum(scope: Scope, source: ast.expr, rest: list[ast.expr]) -> Expr:
    items, item = _items(scope, source, rest)
    start = list(map(scope.lower, rest))
    has_floats = types.without_none(item) is FLOAT or any(map(floats.is_float, start))
    if has_floats or not (item is types.UNKNOWN or is_int_like(types.without_none(item))):
        _refuse_set(scope, source, items)  # only a sum of ints is the same in every order
    if has_floats:
        return call_prelude(scope, numbers.sum_floats, items, *start)
    if any(types.without_none(value.type) is STR for value in start):
        raise Refusal("sum cannot add text", hint='Use "".join(...).')
    if item is BOOL and not start:
        return scope.apply(INT, Op.COUNT, [items, constant(True)])
    are_ints = item is INT and all(value.type is INT for value in start)
    if are_ints and not isinstance(items.type, types.LazyType):
        return scope.apply(INT, Op.SUM, [items, *start], [sequence_of(INT), INT])
    return call_prelude(scope, numbers.sum_, items, *start)


def lower_min(scope: Scope, node: ast.Call) -> Expr | None:
    return _extreme(scope, node, min, Op.MIN, Op.MIN_ITEM)


def lower_max(scope: Scope, node: ast.Call) -> Expr | None:
    return _extreme(scope, node, max, Op.MAX, Op.MAX_ITEM)


def _extreme(scope: Scope, node: ast.Call, real: Any, of_two: Op, of_list: Op) -> Expr | None:
    if len(node.args) == 1:
        return _over_items(scope, node, real, of_list)
    if not node.args or node.keywords:
        return None
    steps, values = scope.in_order([scope.lower(argument) for argument in node.args])
    values = [unwrapped(value) for value in values]
    item = ir.join(*(value.type for value in values))
    if item not in (INT, FLOAT, STR):
        call = ast.Call(node.func, list(map(Lowered, values)), [])
        return with_steps(steps, call_best(scope, real.__name__, REPLACEMENTS[real], call))
    operands = tuple(scope.convert(value, item) for value in values)
    if len(operands) == 2 and item is not STR:
        return with_steps(steps, ir.Apply(item, of_two, operands))
    listed = ir.Display(types.ListType(item), operands)
    return with_steps(steps, ir.Apply(item, of_list, (listed,)))


def lower_sorted(scope: Scope, node: ast.Call) -> Expr | None:
    return _over_items(scope, node, sorted, Op.SORTED) if len(node.args) == 1 else None


def _over_items(scope: Scope, node: ast.Call, real: Any, operation: Op) -> Expr | None:
    if any(keyword.arg == "key" for keyword in node.keywords):
        return None
    steps, node = _with_calls_evaluated(scope, node)
    others = [keyword.value for keyword in node.keywords]
    items, item = _items(scope, node.args[0], others, takes_all_first=real is sorted)
    if _may_tie(item):
        _refuse_set(scope, node.args[0], items)
    if item in (INT, STR) and not node.keywords:
        result = types.ListType(item) if operation is Op.SORTED else item
        return scope.apply(result, operation, [items])
    call = ast.Call(node.func, [Lowered(items)], node.keywords)
    return with_steps(steps, call_best(scope, real.__name__, REPLACEMENTS[real], call))


def lower_sort(scope: Scope, node: ast.Call) -> Expr | None:
    if not has_positional(node, 1):
        return None
    items = scope.lower(node.args[0])
    is_plain = items.type in (types.ListType(INT), types.ListType(STR))
    return ir.Apply(NONE, Op.SORT, (items,)) if is_plain else None


def _with_calls_evaluated(scope: Scope, node: ast.Call) -> tuple[ir.Body, ast.Call]:
    """A call in a later argument may change the container, so it runs before the items are read."""
    others = [*node.args[1:], *node.keywords]
    has_call = any(isinstance(part, ast.Call) for other in others for part in ast.walk(other))
    return evaluate_arguments(scope, node) if has_call else ((), node)


def _items(
    scope: Scope, node: ast.expr, others: list[ast.expr], *, takes_all_first: bool = False
) -> tuple[Expr, types.Type]:
    """The items to go through, and their type.

    Python runs a generator after it has evaluated the `others`. So the generator can become a list
    at once only if they are all literals.
    """
    if all(isinstance(other, ast.Constant) for other in others):
        items = items_of(scope, node, any_order=True)
        if takes_all_first or not _must_take_turns(scope, items):
            return items, types.parts(items.type)[0]
    if not isinstance((items := lower_items(scope, node)).type, types.LazyType):
        items = as_list(scope, items, any_order=True)[0]
    return items, types.parts(items.type)[0]


def _must_take_turns(scope: Scope, items: Expr) -> bool:
    """Whether it matters that Python adds or compares each item before it makes the next one."""
    if any(map(is_from_a_set, ir.walk(items))):  # making these items changes nothing
        return False
    parts = list(types.within(types.parts(items.type)[0]))
    if any(defines(part, method) for part in parts for method in _COMBINING_METHODS):
        return True
    may_fail = any(types.optional(part) == part for part in parts)
    if ir.effect(items) is ir.Effect.WRITES:
        return may_fail or any(map(types.is_mutable, parts))
    return may_fail and scope.guarded


def _may_tie(item: types.Type) -> bool:
    """Whether two different items may be neither less nor greater than each other."""
    return any(
        isinstance(part, types.SetType) or defines(part, "__lt__") or defines(part, "__gt__")
        for part in types.within(item)
    )


def _refuse_set(scope: Scope, node: ast.expr, items: Expr) -> None:
    """Refuse if `items`, which `node` gave, come in the order of a set."""
    if any(map(is_from_a_set, ir.walk(items))):
        items_of(scope, node)  # this refuses, unless the set is used in a way that hides its order
