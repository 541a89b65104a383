"""Python's built-in functions."""

import ast
from collections.abc import Callable

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, INT, STR, Kind, LazyType, ListType, TupleType
from gentask.codegen.lowering import comprehensions
from gentask.codegen.lowering.conditions import condition
from gentask.codegen.lowering.constants import common_type, constant
from gentask.codegen.lowering.containers import as_set, items_of
from gentask.codegen.lowering.conversions import (
    for_effects,
    in_temporary,
    with_steps,
)
from gentask.codegen.lowering.iteration import as_list, iterable
from gentask.codegen.lowering.scope import Scope, negated, unwrapped
from gentask.ge.errors import GRAPH_FAILED

Handler = Callable[[Scope, ast.Call], Expr | None]  # None: not with these arguments


def _len(scope: Scope, node: ast.Call) -> Expr | None:
    if len(node.args) != 1 or node.keywords:
        return None
    value = unwrapped(scope.lower(node.args[0]))
    if isinstance(value.type, TupleType):
        return with_steps(for_effects(value), constant(len(value.type.items)))
    counted = value if value.type is STR else as_list(scope, value, any_order=True)[0]
    return scope.apply(INT, Op.LEN, [counted])


def _range(scope: Scope, node: ast.Call) -> Expr | None:
    if not 1 <= len(node.args) <= 3 or node.keywords:
        return None
    return scope.apply(LazyType(INT), Op.RANGE, list(map(scope.lower, node.args)), [INT] * 3)


def _enumerate(scope: Scope, node: ast.Call) -> Expr | None:
    arguments = _arguments(node, "start")
    if not arguments or len(arguments) > 2:
        return None
    items, item = iterable(scope, arguments[0])
    operands = [items, *map(scope.lower, arguments[1:])]
    return scope.apply(LazyType(TupleType((INT, item))), Op.ENUMERATE, operands, [None, INT])


def _zip(scope: Scope, node: ast.Call) -> Expr | None:
    arguments = _arguments(node, "strict")
    if not arguments or len(node.args) != 2:
        return None
    (first, a), (second, b) = (iterable(scope, argument) for argument in node.args)
    operands = [first, second, *map(scope.lower, arguments[2:])]
    return scope.apply(LazyType(TupleType((a, b))), Op.ZIP, operands, [None, None, BOOL])


def _reversed(scope: Scope, node: ast.Call) -> Expr | None:
    if len(node.args) != 1 or node.keywords:
        return None
    value = scope.lower_any(node.args[0])
    is_range = isinstance(value, ir.Apply) and value.operation is Op.RANGE
    if isinstance(value.type, LazyType) and not is_range:
        return None
    items, item = as_list(scope, value)
    return ir.Apply(LazyType(item), Op.REVERSED, (items,))


def _copy_as(kind: Kind) -> Handler:
    def copy(scope: Scope, node: ast.Call) -> Expr | None:
        if len(node.args) > 1 or node.keywords:
            return None
        if not node.args:
            return ir.Display(ListType(types.UNKNOWN, kind, kind is Kind.LIST), ())
        items = items_of(scope, node.args[0])
        result = ListType(types.parts(items.type)[0], kind, mutable=kind is Kind.LIST)
        return scope.apply(result, Op.COPY, [items])

    return copy


def _quantifier(wanted: bool) -> Handler:
    """`any` stops at the first true item, and `all` at the first false one."""

    def search(scope: Scope, node: ast.Call) -> Expr | None:
        if len(node.args) != 1 or node.keywords:
            return None

        def stop_at(test: Expr) -> ir.Body:
            return (ir.If(test if wanted else negated(test), (ir.Return(constant(wanted)),)),)

        (source,) = node.args
        if isinstance(source, ast.GeneratorExp):
            body = comprehensions.loops(scope, source, lambda e: stop_at(condition(scope, e).test))
        else:
            items, type = iterable(scope, source)
            item = ir.Variable("item", type)
            body = (ir.For(item, items, stop_at(scope.truth(ir.local(item)))),)
        return ir.Block(BOOL, (*body, ir.Return(constant(not wanted))))

    return search


def _next(scope: Scope, node: ast.Call) -> Expr | None:
    if (
        not 1 <= len(node.args) <= 2
        or node.keywords
        or not isinstance(node.args[0], ast.GeneratorExp)
    ):
        return None
    generator, defaults = node.args[0], [scope.lower(argument) for argument in node.args[1:]]
    steps: ir.Body = ()
    if defaults and ir.effect(defaults[0]) is not ir.Effect.PURE:
        steps, defaults[0] = in_temporary(
            defaults[0], "fallback"
        )  # evaluated even if it is not needed
    results: list[Expr] = []

    def give(element: ast.expr) -> ir.Body:
        value = scope.lower(element)
        results.append(
            scope.convert(value, common_type([value, *defaults], "the item and the default"))
        )
        return (ir.Return(results[0]),)

    (loop,) = comprehensions.loops(scope, generator, give)
    assert isinstance(loop, ir.For)
    if steps and ir.Effect.WRITES in (ir.effect(*steps), ir.effect(loop.iterable)):
        before, items = in_temporary(loop.iterable, "items")  # Python evaluates this one first
        steps, loop = before + steps, ir.For(loop.variable, items, loop.body)
    type = results[0].type
    ending: ir.Statement = ir.Raise(constant("next() found no item"), GRAPH_FAILED)
    if defaults:
        ending = ir.Return(scope.convert(defaults[0], type))
    return with_steps(steps, ir.Block(type, (loop, ending)))


def _unary(lower: Callable[[Scope, ast.expr], Expr]) -> Handler:
    return lambda scope, node: (
        lower(scope, node.args[0]) if len(node.args) == 1 and not node.keywords else None
    )


def _set(scope: Scope, node: ast.expr) -> Expr:
    return as_set(scope, items_of(scope, node, any_order=True))


def _arguments(node: ast.Call, keyword: str) -> list[ast.expr]:
    """The positional arguments, then this keyword's if it is given; none if another one is."""
    if any(given.arg != keyword for given in node.keywords) or not node.args:
        return []
    return [*node.args, *(given.value for given in node.keywords)]


BUILTINS: dict[object, Handler] = {
    len: _len,
    range: _range,
    enumerate: _enumerate,
    zip: _zip,
    reversed: _reversed,
    list: _copy_as(Kind.LIST),
    tuple: _copy_as(Kind.TUPLE),
    set: _unary(_set),
    frozenset: _unary(_set),
    any: _quantifier(True),
    all: _quantifier(False),
    next: _next,
    bool: _unary(lambda scope, node: condition(scope, node).test),
}
