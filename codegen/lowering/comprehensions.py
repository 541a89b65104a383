"""Comprehensions and generator expressions, which become loops."""

import ast
from collections.abc import Callable

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.lowering.conditions import condition
from gentask.codegen.lowering.conversions import loop_item, new_container
from gentask.codegen.lowering.iteration import iterable, unpack
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal, assigned_names

Comprehension = ast.ListComp | ast.GeneratorExp


def loops(scope: Scope, node: Comprehension, use: Callable[[ast.expr], ir.Body]) -> ir.Body:
    """The loops of `node`, with `use` of its element innermost."""
    first = iterable(scope, node.generators[0].iter)  # the only part that sees the outer names
    names = list(assigned_names(*(generator.target for generator in node.generators)))
    repeated = {name for name in names if names.count(name) > 1}  # such as `_`
    with scope.nested():
        for name in names:
            scope.local_names.add(name)
            scope.flow.bound.pop(name, None)
        return _loop(scope, node.generators, first, repeated, lambda: use(node.elt))


def _loop(
    scope: Scope,
    generators: list[ast.comprehension],
    source: tuple[Expr, types.Type],
    unreadable: set[str],
    innermost: Callable[[], ir.Body],
) -> ir.Body:
    generator, (items, item_type) = generators[0], source

    def declare(target: ast.expr, value: Expr) -> ir.Body:
        if not isinstance(target, ast.Name):
            raise Refusal("each variable of a comprehension must be a name", hint="Use a loop.")
        if target.id in unreadable:
            return ()
        variable = ir.Variable(target.id, value.type)
        scope.bind(variable)
        return (ir.Declare(variable, value),)

    item = loop_item(item_type)
    bindings = unpack(scope, generator.target, ir.local(item), declare)
    tests = []
    for test in generator.ifs:
        passed = condition(scope, test)
        scope.flow.not_none |= passed.if_true
        tests.append(passed.test)
    if len(generators) > 1:
        inner = iterable(scope, generators[1].iter)
        body = _loop(scope, generators[1:], inner, unreadable, innermost)
    else:
        body = innermost()
    for passed_test in reversed(tests):
        body = (ir.If(passed_test, body),)
    return (ir.For(item, items, bindings + body),)


def lower_list(scope: Scope, node: Comprehension) -> Expr:
    results: list[ir.Variable] = []

    def append(element: ast.expr) -> ir.Body:
        value = scope.lower(element)
        results.append(new_container(types.ListType(value.type)))
        operands = ir.local(results[0]), value
        return (ir.Evaluate(ir.Apply(types.NONE, Op.COLLECT, operands)),)

    body = loops(scope, node, append)
    (items,) = results
    start = ir.Declare(items, ir.Display(items.type, ()))
    return ir.Let(items.type, (start, *body), ir.local(items))
