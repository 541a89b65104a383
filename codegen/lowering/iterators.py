"""The built-in functions that make or take iterators and containers."""

import ast
import collections

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, INT, RANGE, STR, Kind, LazyType, ListType, TupleType
from gentask.codegen.lowering import comprehensions, dicts, sets
from gentask.codegen.lowering.builders import negated, tuple_members
from gentask.codegen.lowering.comprehensions import runs_over_a_set
from gentask.codegen.lowering.conditions import condition
from gentask.codegen.lowering.constants import common_type, constant
from gentask.codegen.lowering.containers import items_of
from gentask.codegen.lowering.iteration import as_list, iterable, iterator, lower_items
from gentask.codegen.lowering.scope import Handler, Scope, unwrapped
from gentask.codegen.lowering.source import Refusal, an
from gentask.codegen.lowering.statics import resolve
from gentask.codegen.lowering.syntax import Lowered, arguments_with, has_positional, placed_at
from gentask.codegen.lowering.temporaries import (
    evaluated_once,
    for_effects,
    in_temporary,
    with_steps,
)
from gentask.codegen.lowering.truths import defines
from gentask.codegen.prelude import containers as prelude
from gentask.codegen.prelude.native import BeyondCpp


def _len(scope: Scope, node: ast.Call) -> Expr | None:
    if not has_positional(node, 1):
        return None
    value = unwrapped(lower_items(scope, node.args[0]))
    if isinstance(value.type, TupleType) or tuple_members(value.type):
        return with_steps(for_effects(value), constant(len(tuple_members(value.type))))
    if defines(value.type, "__len__"):
        return scope.call(prelude.checked_length, scope.call_method(value, "__len__"))
    if value.type is types.BYTES:
        value = ir.Apply(ListType(INT), Op.BYTE_VALUES, (value,))
    is_sized = isinstance(value.type, ListType | types.DictType | types.SetType | types.ViewType)
    return scope.apply(INT, Op.LEN, [value]) if is_sized or value.type in (STR, RANGE) else None


def _range(scope: Scope, node: ast.Call) -> Expr | None:
    if not has_positional(node, 1, 2, 3):
        return None
    return scope.apply(RANGE, Op.RANGE, list(map(scope.lower, node.args)), [INT] * 3)


def _in_order(
    scope: Scope, sources: list[ast.expr], others: list[ast.expr]
) -> tuple[ir.Body, list[tuple[Expr, types.Type]], list[Expr]]:
    """Steps, the items and item type of each source, and the values of the `others`.

    Python evaluates every argument before it starts to loop over the first.
    """
    steps, values = scope.in_order(
        [*(lower_items(scope, node) for node in sources), *map(scope.lower, others)]
    )
    loops = [
        iterable(scope, placed_at(node if hasattr(node, "lineno") else scope.node, Lowered(value)))
        for node, value in zip(sources, values, strict=False)
    ]
    more, items = scope.in_order([items for items, _ in loops])
    typed = [(each, item) for each, (_, item) in zip(items, loops, strict=True)]
    return steps + more, typed, values[len(sources) :]


def _enumerate(scope: Scope, node: ast.Call) -> Expr | None:
    arguments = arguments_with(node, "start")
    if not arguments or len(arguments) > 2:
        return None
    steps, [(items, item)], start = _in_order(scope, arguments[:1], arguments[1:])
    pairs = LazyType(TupleType((INT, item)))
    return with_steps(steps, scope.apply(pairs, Op.ENUMERATE, [items, *start], [None, INT]))


def _zip(scope: Scope, node: ast.Call) -> Expr | None:
    arguments = arguments_with(node, "strict")
    match node.args:
        case [ast.Starred(rows)] if arguments:
            return scope.call(
                prelude.zip_rows,
                scope.lower(rows),
                scope.truth(scope.lower(arguments[1])) if arguments[1:] else constant(False),
            )
    if not arguments or len(node.args) < 2:
        return None
    steps, [(zipped, first), *others], flags = _in_order(
        scope, node.args, arguments[len(node.args) :]
    )
    evaluation, strict = evaluated_once(scope.truth(flags[0]), "strict") if flags else ((), None)
    for index, (items, item) in enumerate(others):
        operands = (zipped, items, strict) if strict else (zipped, items)
        zipped = ir.Apply(LazyType(TupleType((first, item))), Op.ZIP, operands)
        zipped = scope.call(prelude.flattened_pairs, zipped) if index else zipped
        (first,) = types.parts(zipped.type)
    return with_steps(steps + evaluation, zipped)


def _reversed(scope: Scope, node: ast.Call) -> Expr | None:
    if not has_positional(node, 1):
        return None
    value = unwrapped(lower_items(scope, node.args[0]))
    if value.type == RANGE:
        return ir.Apply(LazyType(INT), Op.REVERSED, (value,))
    if not (types.kind_of(value.type) or value.type is STR or tuple_members(value.type)):
        return None
    items, item = as_list(scope, value)
    return ir.Apply(LazyType(item), Op.REVERSED, (items,))


def _copy_as(kind: Kind) -> Handler:
    def copy(scope: Scope, node: ast.Call) -> Expr | None:
        if not has_positional(node, 0, 1):
            return None
        if not node.args:
            return ir.Display(ListType(types.UNKNOWN, kind, kind is Kind.LIST), ())
        items = items_of(scope, node.args[0])
        result = ListType(types.parts(items.type)[0], kind, mutable=kind is Kind.LIST)
        if isinstance(items, ir.Apply) and items.operation is Op.TO_LIST:
            return attrs.evolve(items, type=result)
        return scope.apply(result, Op.COPY, [items])

    return copy


def _set_of(cls: type) -> Handler:
    def make(scope: Scope, node: ast.Call) -> Expr | None:
        if not has_positional(node, 0, 1):
            return None
        nothing = ir.Display(ListType(types.UNKNOWN), ())
        return sets.as_set(
            items_of(scope, node.args[0], any_order=True) if node.args else nothing, cls
        )

    return make


def _quantifier(wanted: bool) -> Handler:
    """`any` stops at the first true item, and `all` at the first false one."""

    def search(scope: Scope, node: ast.Call) -> Expr | None:
        if not has_positional(node, 1):
            return None

        def stop_at(test: Expr) -> ir.Body:
            return (ir.If(test if wanted else negated(test), (ir.Return(constant(wanted)),)),)

        (source,) = node.args
        if isinstance(source, ast.GeneratorExp) and not runs_over_a_set(scope, source):
            test = source.elt
            # The loop also runs an item's `__bool__`, whose StopIteration Python would not replace.
            body = comprehensions.loops(
                scope, source, lambda: stop_at(condition(scope, test).test), on_stop=BeyondCpp
            )
        else:  # over a set, every item is made first, so that no order hides a failure
            if isinstance(source, ast.GeneratorExp):
                source = Lowered(items_of(scope, source, any_order=True))
            items, type = iterable(scope, source, any_order=True)
            item = ir.Variable("item", type)
            body = (ir.For(item, items, stop_at(scope.truth(ir.local(item)))),)
        return ir.Block(BOOL, (*body, ir.Return(constant(not wanted))))

    return search


def _iter(scope: Scope, node: ast.Call) -> Expr | None:
    return iterator(scope, node.args[0]) if has_positional(node, 1) else None


def _next(scope: Scope, node: ast.Call) -> Expr | None:
    if not has_positional(node, 1, 2):
        return None
    source, results = node.args[0], list[Expr]()
    match source:
        case ast.Call(ast.Name() as function, [inner], []) if (
            static := resolve(scope, function)
        ) and static.value is iter:
            whole = lower_items(scope, inner)
            if isinstance(types.without_none(whole.type), types.SetType):
                whole = scope.call(prelude.only_member, as_list(scope, whole, any_order=True)[0])
            source = ast.Call(function, [Lowered(whole)], [])
    items = None if isinstance(source, ast.GeneratorExp) else unwrapped(scope.lower(source))
    if items and not isinstance(items.type, LazyType):
        raise Refusal(f"{an(items.type)} is not an iterator", hint="Write next(iter(...)).")
    defaults = [scope.lower(argument) for argument in node.args[1:]]
    if items and not defaults:
        return ir.Apply(types.parts(items.type)[0], Op.NEXT, (items,))
    steps: ir.Body = ()
    if defaults and ir.effect(defaults[0]) is not ir.Effect.PURE:
        steps, defaults[0] = in_temporary(defaults[0], "fallback")  # even if it is not needed

    def give(value: Expr) -> ir.Body:
        type = common_type([one.type for one in (value, *defaults)], "the item and the default")
        results.append(scope.convert(value, type))
        return (ir.Return(results[0]),)

    if isinstance(source, ast.GeneratorExp):
        loops = comprehensions.loops(scope, source, lambda: give(scope.lower(source.elt)))
    else:
        assert items is not None
        item = ir.Variable("item", types.parts(items.type)[0])
        loops = (ir.For(item, items, give(ir.local(item))),)
    match loops:
        case (ir.For(item, iterated, body),) if steps and (
            scope.guarded or ir.Effect.WRITES in (ir.effect(*steps), ir.effect(iterated))
        ):
            before, iterated = in_temporary(iterated, "items")  # Python evaluates this one first
            steps, loops = before + steps, (ir.For(item, iterated, body),)
    type = (*results, *defaults, ir.Literal(types.UNKNOWN, None))[0].type
    ending: ir.Statement = ir.Raise(constant("next() found no item"), StopIteration)
    if defaults:
        ending = ir.Return(scope.convert(defaults[0], type))
    return with_steps(steps, ir.Block(type, (*loops, ending)))


def _from_keys(scope: Scope, node: ast.Call) -> Expr | None:
    return scope.lower(ast.Call(Lowered(constant(prelude.from_keys)), node.args, node.keywords))


HANDLERS: dict[object, Handler] = {
    len: _len,
    range: _range,
    enumerate: _enumerate,
    zip: _zip,
    reversed: _reversed,
    iter: _iter,
    next: _next,
    any: _quantifier(True),
    all: _quantifier(False),
    list: _copy_as(Kind.LIST),
    tuple: _copy_as(Kind.TUPLE),
    set: _set_of(set),
    frozenset: _set_of(frozenset),
    dict.fromkeys: _from_keys,
    **{
        cls: dicts.constructor(cls)
        for cls in (dict, collections.OrderedDict, collections.Counter, collections.defaultdict)
    },
}
