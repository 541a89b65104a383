"""`<`, `<=`, `>` and `>=` on tuples, lists and records. The first items that differ decide."""

import ast
import dataclasses
from collections.abc import Callable

from gentask.codegen import ir
from gentask.codegen.ir import Expr, types
from gentask.codegen.ir.types import BOOL, Kind, Type
from gentask.codegen.lowering.builders import tuple_members
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.iteration import as_list
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.temporaries import evaluated_once, with_steps
from gentask.codegen.prelude import ordering

Compare = Callable[[Scope, Expr, ast.cmpop, Expr], Expr]
_Members = list[tuple[str | int, Type]]


def compare_items(
    scope: Scope, left: Expr, operator: ast.cmpop, right: Expr, compare: Compare
) -> Expr | None:
    """None unless both operands are tuples, or lists, or objects of one ordered dataclass."""
    a, b = types.without_none(left.type), types.without_none(right.type)
    members = (_ordered_fields(a),) * 2 if a == b else ([], [])
    if not members[0]:
        members = tuple_members(a), tuple_members(b)
    is_sequence = types.kind_of(a) is types.kind_of(b) and types.kind_of(a) in (
        Kind.LIST,
        Kind.TUPLE,
    )
    if not (all(members) or is_sequence):
        return None
    steps, operands = scope.in_order([left, right])
    (first, left), (second, right) = (evaluated_once(unwrapped(o), "items") for o in operands)
    if all(members):
        pairs = [
            (ir.Member(x, left, i), ir.Member(y, right, j))
            for (i, x), (j, y) in zip(*members, strict=False)
        ]
        sizes = constant(len(members[0])), constant(len(members[1]))
        tie = None if sizes[0] == sizes[1] else compare(scope, sizes[0], operator, sizes[1])
        test = _first_difference(scope, pairs, operator, tie, compare)
    else:
        lists = [as_list(scope, left)[0], as_list(scope, right)[0]]
        lower, higher = lists if isinstance(operator, ast.Lt | ast.LtE) else lists[::-1]
        or_equal = constant(isinstance(operator, ast.LtE | ast.GtE))
        test = scope.call(ordering.precedes, lower, higher, or_equal)
    return with_steps(steps + first + second, test)


def _ordered_fields(type: Type) -> _Members:
    if isinstance(type, types.RecordType) and dataclasses.is_dataclass(type.cls):
        options = vars(type.cls).get("__dataclass_params__")
        is_ordered = options and options.order
        return list(type.fields) if is_ordered and type.compares_fields else []
    return []


def _first_difference(
    scope: Scope,
    pairs: list[tuple[ir.Member, ir.Member]],
    operator: ast.cmpop,
    tie: Expr | None,
    compare: Compare,
) -> Expr:
    test = tie or constant(isinstance(operator, ast.LtE | ast.GtE))
    for index, (a, b) in reversed(list(enumerate(pairs))):
        try:
            order = compare(scope, a, operator, b)
        except Refusal:
            if index == 0:
                raise
            order = scope.call(ordering.without_order)  # as in (cost, task): only a tie gets here
        if (
            index == len(pairs) - 1
            and not tie
            and isinstance(a.type, types.Basic)
            and isinstance(order, ir.Apply)
        ):
            test = order
        else:
            test = ir.Conditional(BOOL, compare(scope, a, ast.NotEq(), b), order, test)
    return test
