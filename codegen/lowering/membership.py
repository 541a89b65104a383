"""The operators `in` and `not in`."""

import ast
import enum
import sys

from gentask.codegen import ir
from gentask.codegen.ir import Effect, Expr, Op, types
from gentask.codegen.ir.types import (
    BOOL,
    INT,
    STR,
    ListType,
    OptionalType,
    TupleType,
)
from gentask.codegen.lowering.builders import any_of, negated
from gentask.codegen.lowering.comparisons import compare, search_key
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.iteration import as_list, lower_items
from gentask.codegen.lowering.keys import check_key
from gentask.codegen.lowering.known import Live
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.statics import resolve
from gentask.codegen.lowering.temporaries import evaluated_once, for_effects, with_steps
from gentask.codegen.lowering.truths import defines
from gentask.codegen.prelude.containers import is_among

_LONGEST_CHAIN = 3  # up to this length, `x in (a, b, c)` is easier to read in C++ as comparisons


def lower_membership(scope: Scope, node: ast.Compare) -> Expr:
    test = _membership(scope, scope.lower(node.left), node.comparators[0])
    return test if isinstance(node.ops[0], ast.In) else negated(test)


def _own_membership(scope: Scope, value: Expr, container: Expr) -> Expr | None:
    """The test for a container that has its own rule. None for text, lists and tuples."""
    match container.type:
        case types.RangeType():
            return scope.apply(BOOL, Op.IN_RANGE, [container, value], [None, OptionalType(INT)])
        case (
            types.DictType(key)
            | types.SetType(key)
            | types.ViewType(types.DictType(key), types.Part.KEYS)
        ):
            check_key(value.type)
            if key is types.UNKNOWN:  # empty, unless a later pass finds what goes in
                return with_steps(for_effects(value), scope.truth(container))
            return ir.Apply(BOOL, Op.CONTAINS, (container, search_key(scope, value, key)))
        case types.LazyType():
            return scope.call(is_among, value, container)
        case types.FlagType() if types.without_none(value.type) == container.type:
            steps, value = evaluated_once(unwrapped(value), "flag")
            common = ir.Apply(value.type, Op.BIT_AND, (container, value))
            return with_steps(steps, ir.Apply(BOOL, Op.EQUAL, (common, value)))
        case types.KnownType([Live(dict() as settings)]):
            operands = constant(list(settings)), search_key(scope, value, STR)
            return with_steps(for_effects(container), ir.Apply(BOOL, Op.CONTAINS, operands))
    if defines(container.type, "__contains__"):
        return scope.truth(scope.call_method(container, "__contains__", value))
    return scope.call(is_among, value, container) if defines(container.type, "__iter__") else None


def _check_in_enum(name: str) -> None:
    if sys.version_info < (3, 12):
        raise Refusal(
            f"before Python 3.12, `in {name}` raises TypeError for anything but a member",
            hint=f"Write `in [member.value for member in {name}]`.",
        )


def _membership(scope: Scope, value: Expr, node: ast.expr) -> Expr:
    static = resolve(scope, node)
    is_member = isinstance(value.type, types.EnumType | types.FlagType)
    if static and isinstance(static.value, enum.EnumMeta) and not is_member:
        _check_in_enum(static.name)
    is_written_set = isinstance(node, ast.Set)
    if isinstance(node, ast.Set):
        node = ast.copy_location(ast.Tuple(node.elts, ast.Load()), node)
    steps, (value, container) = scope.in_order([value, lower_items(scope, node)])
    container = unwrapped(container)
    if is_written_set:
        check_key(types.TupleType((value.type, container.type)))
    if test := _own_membership(scope, value, container):
        return with_steps(steps, test)
    if container.type is STR:
        return with_steps(steps, scope.apply(BOOL, Op.HAS_PART, [container, value], [STR, STR]))
    if isinstance(container, ir.Display) and isinstance(container.type, ListType | TupleType):
        items = container.items
        if not items:
            return with_steps(steps + for_effects(value), ir.Literal(BOOL, False))
        if len(items) <= _LONGEST_CHAIN and ir.effect(value, container) is Effect.PURE:
            tests = tuple(compare(scope, value, ast.Eq(), item) for item in items)
            return with_steps(steps, any_of(tests))
    listed, item = as_list(scope, container, any_order=True)
    if item is types.UNKNOWN:  # empty, unless a later pass finds what goes in
        return with_steps(steps + for_effects(value), scope.truth(listed))
    return with_steps(steps, ir.Apply(BOOL, Op.CONTAINS, (listed, search_key(scope, value, item))))
