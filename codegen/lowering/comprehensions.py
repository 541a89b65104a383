"""Comprehensions, and generator expressions that are used up at once. They become loops."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.lowering import closures, known
from gentask.codegen.lowering.builders import failure_variable
from gentask.codegen.lowering.conditions import condition
from gentask.codegen.lowering.iteration import (
    is_always_empty,
    iterable,
    iterator,
    lower_items,
    order_refusal,
    unpack,
)
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.syntax import assigned_names
from gentask.codegen.lowering.temporaries import for_effects, loop_item, new_container

Comprehension = ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp


def loops(
    scope: Scope,
    node: Comprehension,
    innermost: Callable[[], ir.Body],
    *,
    any_order: bool = False,
    on_stop: type[BaseException] = RuntimeError,
) -> ir.Body:
    """The loops of `node`. With `any_order` they may run over sets, if that changes nothing.

    As in Python, a StopIteration inside a generator expression becomes another error, `on_stop`.
    """
    if any(generator.is_async for generator in node.generators):
        raise Refusal("`async` cannot be translated", hint="Write a plain loop.")
    first = iterable(scope, node.generators[0].iter, any_order=any_order)  # it sees the outer names
    names = list(assigned_names(*(generator.target for generator in node.generators)))
    repeated = {name for name in names if names.count(name) > 1}  # such as `_`
    with _repeating_assignments(scope, node), scope.nested(names):
        body = _loop(scope, node.generators, first, repeated, innermost, any_order)
    if (copied := scope.copied & set(names)) and any(map(_keeps_a_closure, ir.walk(*body))):
        raise closures.reads_later(min(copied))
    match node, body:
        case ast.GeneratorExp(), (ir.For(item, items, inner),) if scope.guarded:
            return (ir.For(item, items, _without_stop_iteration(inner, on_stop)),)
    return body


def _without_stop_iteration(body: ir.Body, error: type[BaseException]) -> ir.Body:
    """`body`, which raises `error` in place of a StopIteration."""
    if not _may_raise_stop_iteration(body, set()):
        return body
    failure = failure_variable()
    operands = ir.local(failure), ir.Literal(types.ERROR_CLASS, StopIteration)
    replacement = ir.Raise(ir.Literal(types.STR, "a generator raised StopIteration"), error)
    handler = ir.If(ir.Apply(types.BOOL, Op.IS_ERROR, operands), (replacement,)), ir.Reraise()
    return (ir.Try(body, failure, handler),)


def _may_raise_stop_iteration(body: ir.Body, seen: set[ir.Function]) -> bool:
    for node in ir.walk(*body):
        match node:
            case ir.Apply(operation=Op.NEXT | Op.THROW | Op.RECURSE):
                return True
            case ir.Raise(error=error) if issubclass(error, StopIteration):
                return True
            case ir.Call(function=function) if function not in seen:
                seen.add(function)
                if _may_raise_stop_iteration(function.body, seen):
                    return True
    return False


@contextmanager
def _repeating_assignments(scope: Scope, node: Comprehension) -> Iterator[None]:
    """What `:=` changes for one item is already changed when the next item begins."""
    assigned, place = set(assigned_names(node)), scope.source.location(node)
    scope.flow = scope.flow.without(scope.findings.lost_in_loops.get(place, ()))
    before = {(fact, name) for fact, name in scope.flow.facts() if name in assigned}
    yield
    scope.findings.lose(place, before - scope.flow.facts())


def runs_over_a_set(scope: Scope, node: ast.GeneratorExp) -> bool:
    """Whether the first loop of the generator takes its items from a set."""
    first = node.generators[0].iter
    if any(isinstance(part, ast.NamedExpr | ast.GeneratorExp) for part in ast.walk(first)):
        return False
    return isinstance(types.without_none(lower_items(scope, first).type), types.SetType)


def _loop(
    scope: Scope,
    generators: list[ast.comprehension],
    source: tuple[Expr, types.Type],
    unreadable: set[str],
    innermost: Callable[[], ir.Body],
    any_order: bool,
) -> ir.Body:
    generator, (items, item_type) = generators[0], source
    if is_always_empty(items):
        return for_effects(items)

    def declare(target: ast.expr, value: Expr) -> ir.Body:
        if not isinstance(target, ast.Name):
            raise Refusal("each variable of a comprehension must be a name", hint="Use a loop.")
        if target.id in unreadable:
            return ()
        variable = ir.Variable(target.id, value.type, origin=value)
        scope.bind(variable)
        return (ir.Declare(variable, value),)

    item = loop_item(item_type, items)
    bindings = unpack(scope, generator.target, ir.local(item), declare)
    tests = []
    for test in generator.ifs:
        passed = condition(scope, test)
        scope.flow.assume(passed.if_true)
        tests.append(passed.test)
    if len(generators) > 1:
        inner = iterable(scope, generators[1].iter, any_order=any_order)
        body = _loop(scope, generators[1:], inner, unreadable, innermost, any_order)
    else:
        body = innermost()
    for passed_test in reversed(tests):
        body = (ir.If(passed_test, body),)
    if is_from_a_set(items) and any(map(shows_order, ir.walk(*body))):
        raise order_refusal()
    return (ir.For(item, items, bindings + body),)


def is_from_a_set(items: ir.Node) -> bool:
    match items:
        case ir.Apply(_, Op.TO_LIST, (ir.Apply(_, Op.KEYS, (members,)),)):
            return isinstance(members.type, types.SetType)
    return False


def shows_order(node: ir.Node) -> bool:
    """Whether `node`, in a loop, could make the result depend on the order of the items.

    A failure does not count if its status is the same for every item.
    """
    if isinstance(node, ir.Raise):
        return not isinstance(node.status, ir.Literal | ir.Global | None)
    if isinstance(node, ir.Call):
        given = [part for argument in node.arguments for part in types.within(argument.type)]
        return node.function.effect is ir.Effect.WRITES and any(
            types.is_mutable(p) or isinstance(p, types.ApiType | types.LazyType) for p in given
        )
    return isinstance(node, ir.Assign | ir.Return) or (
        isinstance(node, ir.Apply) and node.operation.effect is ir.Effect.WRITES
    )


def lower_list(
    scope: Scope, node: ast.ListComp | ast.GeneratorExp | ast.SetComp, *, any_order: bool = False
) -> Expr:
    results: list[ir.Variable] = []

    def append() -> ir.Body:
        value = scope.lower(node.elt)
        may_widen = any(
            map(types.is_mutable, types.within(value.type))
        )  # as in `[[] for _ in rows]`
        type = types.ListType(value.type)
        results.append(scope.new_variable("items", type) if may_widen else new_container(type))
        operands = ir.local(results[0]), scope.convert(value, types.parts(results[0].type)[0])
        return (ir.Evaluate(ir.Apply(types.NONE, Op.COLLECT, operands)),)

    body = loops(scope, node, append, any_order=any_order)
    (items,) = results or [new_container(types.ListType(types.UNKNOWN))]
    start = ir.Declare(items, ir.Display(items.type, ()))
    return ir.Let(items.type, (start, *body), ir.local(items))


def _keeps_a_closure(node: ir.Node) -> bool:
    """Whether `node` stores a closure. In Python, each would see the loop variable's last value."""
    match node:
        case ir.Apply(_, Op.COLLECT | Op.COLLECT_ENTRY | Op.APPEND, (_, *kept)):
            return any(known.is_deferred(value.type) for value in kept)
        case ir.Call(arguments=given):
            return any(types.is_mutable(one.type) and known.is_deferred(one.type) for one in given)
    return isinstance(node, ir.Assign) and known.is_deferred(node.variable.type)


def lower_generator(scope: Scope, node: ast.GeneratorExp) -> Expr:
    """A generator that is kept or passed on. Only its first iterable is evaluated now."""
    items = iterator(scope, node.generators[0].iter)
    return scope.call(closures.generator_function(scope, node), items)
