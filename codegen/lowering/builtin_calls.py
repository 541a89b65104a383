"""Python's built-in functions."""

import ast
from collections.abc import Callable

from gentask import ge
from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, INT, STR, Kind, LazyType, ListType, TupleType
from gentask.codegen.lowering import comprehensions, strings
from gentask.codegen.lowering.arithmetic import binary
from gentask.codegen.lowering.conditions import condition, conditional
from gentask.codegen.lowering.constants import common_type, constant
from gentask.codegen.lowering.containers import as_set, items_of, sequence_of
from gentask.codegen.lowering.conversions import (
    evaluated_once,
    for_effects,
    in_temporary,
    with_steps,
)
from gentask.codegen.lowering.iteration import as_list, iterable
from gentask.codegen.lowering.scope import Scope, negated, unwrapped
from gentask.codegen.lowering.source import Refusal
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


def _sorted(scope: Scope, node: ast.Call) -> Expr | None:
    arguments = _arguments(node, "reverse")
    if not arguments or len(node.args) != 1:
        return None
    items = items_of(scope, arguments[0], any_order=True)
    (item,) = types.parts(items.type)
    flags = [scope.lower(argument) for argument in arguments[1:]]
    if item not in (INT, STR) or any(flag.type is not BOOL for flag in flags):
        return None
    if ir.effect(*flags) is not ir.Effect.PURE:
        return None  # Python would evaluate it before a generator's items
    return scope.apply(ListType(item), Op.SORTED, [items, *flags])


def _divmod(scope: Scope, node: ast.Call) -> Expr | None:
    if len(node.args) != 2 or node.keywords:
        return None
    first, dividend = evaluated_once(scope.lower(node.args[0]), "dividend")
    second, divisor = evaluated_once(scope.lower(node.args[1]), "divisor")
    parts = tuple(binary(scope, dividend, op, divisor) for op in (ast.FloorDiv(), ast.Mod()))
    return with_steps(first + second, ir.Display(TupleType((INT, INT)), parts))


def _extreme(of_two: ir.Operation, of_list: ir.Operation) -> Handler:
    def choose(scope: Scope, node: ast.Call) -> Expr | None:
        arguments = _arguments(node, "default")
        if not arguments or (node.keywords and len(node.args) > 1):
            return None
        if len(node.args) == 1:
            return _extreme_item(scope, of_list, *arguments)
        steps, values = scope.in_order([scope.lower(argument) for argument in node.args])
        values = [unwrapped(value) for value in values]
        item = common_type(values, "the arguments")
        if item is INT and len(values) == 2:
            return with_steps(steps, ir.Apply(INT, of_two, tuple(values)))
        listed = ir.Display(ListType(item), tuple(values))
        return with_steps(steps, ir.Apply(item, of_list, (listed,))) if item in (INT, STR) else None

    return choose


def _extreme_item(
    scope: Scope, choose: ir.Operation, source: ast.expr, default: ast.expr | None = None
) -> Expr | None:
    items = items_of(scope, source, any_order=True)
    (item,) = types.parts(items.type)
    if item not in (INT, STR):
        return None
    if default is None:
        return scope.apply(item, choose, [items])
    fallback = scope.lower(default)
    if ir.effect(fallback) is ir.Effect.WRITES or (
        ir.effect(fallback) is ir.Effect.READS and ir.effect(items) is ir.Effect.WRITES
    ):
        return None  # Python would evaluate it before a generator's items
    first, items = evaluated_once(items, "items")
    second, fallback = evaluated_once(fallback, "fallback")
    found = ir.Apply(item, choose, (items,))
    return with_steps(first + second, conditional(scope, scope.truth(items), found, fallback))


def _sum(scope: Scope, node: ast.Call) -> Expr | None:
    arguments = _arguments(node, "start")
    if not arguments or len(arguments) > 2:
        return None
    items = items_of(scope, arguments[0], any_order=True)
    if len(arguments) == 1 and types.parts(items.type) == (BOOL,):
        return scope.apply(INT, Op.COUNT, [items, constant(True)])
    operands = [items, *map(scope.lower, arguments[1:])]
    if len(operands) == 2 and ir.effect(operands[1]) is not ir.Effect.PURE:
        return None  # Python would evaluate it before a generator's items
    return scope.apply(INT, Op.SUM, operands, [sequence_of(INT), INT])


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


def _int(scope: Scope, node: ast.expr) -> Expr:
    value = scope.lower(node)
    if types.without_none(value.type) is STR:
        raise Refusal("int() of text has no exact C++ form", hint="Use ge.atoi(text).")
    return scope.require(value, INT)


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
    sorted: _sorted,
    divmod: _divmod,
    min: _extreme(Op.MIN, Op.MIN_ITEM),
    max: _extreme(Op.MAX, Op.MAX_ITEM),
    sum: _sum,
    any: _quantifier(True),
    all: _quantifier(False),
    next: _next,
    int: _unary(_int),
    bool: _unary(lambda scope, node: condition(scope, node).test),
    str: _unary(
        lambda scope, node: strings.concatenated(scope, [strings.as_text(scope, scope.lower(node))])
    ),
    hex: _unary(lambda scope, node: strings.as_text(scope, scope.lower(node), spec="#x")),
    abs: _unary(lambda scope, node: scope.apply(INT, Op.ABS, [scope.lower(node)], [INT])),
    ge.atoi: _unary(
        lambda scope, node: scope.apply(INT, Op.ATOI, [scope.lower(node)], [types.optional(STR)])
    ),
}
