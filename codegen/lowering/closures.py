"""Nested functions, lambdas and generator expressions.

Each becomes a function of its own, and its value holds copies of the variables that it reads. So
once one of those variables is assigned again, any name that may hold the old copy is refused.
"""

import ast
from collections.abc import Hashable, Iterable

from gentask.codegen.ir import Expr, types
from gentask.codegen.lowering import known, syntax
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import FunctionSource, Refusal
from gentask.codegen.lowering.temporaries import with_steps

ITEMS = "iterated"  # the parameter of a generator expression, with a suffix if it is taken


def source_of(scope: Scope, key: Hashable, node: syntax.Definition, name: str) -> FunctionSource:
    free = syntax.free_names(node) & scope.local_names
    if unknown := syntax.nonlocal_names(*syntax.own_nodes(*syntax.body_of(node))) - free:
        raise Refusal(
            f"{min(unknown)} belongs to a function that has returned, so all calls would share it",
            hint="GE calls from many threads. Pass the value in and return it.",
        )
    return scope.source.nested(key, node, name, free, set(filter(scope.is_cell, free)))


def lower_lambda(scope: Scope, node: ast.Lambda) -> Expr:
    return close(scope, source_of(scope, node, node, f"{scope.source.name}_lambda"))


def lower_definition(scope: Scope, name: str, node: syntax.Definition) -> Expr:
    """The value that `def name` or `name = lambda` assigns."""
    source = source_of(scope, node, node, name)
    decorators = [scope.lower(each) for each in getattr(node, "decorator_list", ())]
    is_fixed = all(_is_fixed(scope, default) for default in syntax.defaults_of(node).values())
    is_only_value = scope.source.assignments[name] == 1 and name not in scope.source.parameters
    if is_fixed and is_only_value and not decorators and not scope.is_cell(name):
        return known.make(known.Definition(source))
    function = close(scope, source)
    for decorator in reversed(decorators):
        function = scope.call(decorator, function)
    return function


def _is_fixed(scope: Scope, node: ast.expr) -> bool:
    """Whether this default has the same value whenever it is evaluated."""
    is_plain = all(
        not isinstance(part, ast.Call | ast.List | ast.Dict | ast.Set | ast.comprehension)
        for part in ast.walk(node)
    )
    return is_plain and not syntax.names_in(node) & scope.local_names


def close(scope: Scope, source: FunctionSource, around: tuple[FunctionSource, ...] = ()) -> Expr:
    """The function, with the current values of its defaults and of the variables that it reads.

    `around` holds the nested functions that led here, so that a circle is noticed.
    """
    if source in around:
        raise Refusal(f"{source.name} is nested, and calls itself", hint="Move it to module level.")
    defaults = syntax.defaults_of(source.node)
    steps, values = scope.in_order([scope.lower(default) for default in defaults.values()])
    captured = dict(zip(defaults, values, strict=True))
    for name in source.free:
        node = syntax.placed_at(scope.node, ast.Name(name, ast.Load()))
        scope.variable(node)  # refuse if it may have no value, since it is copied now
        scope.flow.owned.discard(name)
        scope.copied |= {name} | scope.findings.copies.get(name, set())
        captured[name] = (
            scope.variable(node)
            if scope.is_cell(name)
            else mention(scope, scope.read(node), (*around, source))
        )
    return with_steps(steps, known.make(known.Closure(source), captured))


def mention(scope: Scope, value: Expr, around: tuple[FunctionSource, ...] = ()) -> Expr:
    """`value` as a use of its name gives it. A nested function captures its variables now."""
    choice = known.only_choice(value.type)
    if not isinstance(choice, known.Definition):
        return value
    flow, hidden = scope.flow, scope.hidden
    scope.flow, scope.hidden = flow.copy(), {}
    for name, variable in hidden.items():  # it reads the function's variable, not a comprehension's
        scope.flow.bound.pop(name, None)
        if variable:
            scope.flow.bound[name] = variable
        scope.flow.forget(name)
    try:
        return close(scope, choice.source, around)
    finally:
        flow.owned &= scope.flow.owned | set(hidden)
        scope.flow, scope.hidden = flow, hidden


def generator_function(scope: Scope, node: ast.GeneratorExp) -> Expr:
    """A function from the items of the first loop to the generator."""
    parameter = ITEMS
    while parameter in {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}:
        parameter += "_"
    for name in syntax.assigned_names(node):
        if sum(isinstance(n, ast.Name) and n.id == name for n in ast.walk(scope.source.node)) > sum(
            isinstance(n, ast.Name) and n.id == name for n in ast.walk(node)
        ):
            reason = f"this generator assigns {name} with `:=`, and C++ would assign only a copy"
            raise Refusal(
                reason, hint="Use a list comprehension, or a name that is used nowhere else."
            )
    body: ast.stmt = syntax.placed_at(node.elt, ast.Expr(ast.Yield(node.elt)))
    for loop in reversed(node.generators):
        for test in reversed(loop.ifs):
            body = syntax.placed_at(test, ast.If(test, [body], []))
        items = ast.Name(parameter, ast.Load()) if loop is node.generators[0] else loop.iter
        body = syntax.placed_at(loop.iter, ast.For(loop.target, items, [body], []))
    (function,) = ast.parse(f"def items({parameter}): pass").body
    assert isinstance(function, ast.FunctionDef)
    function.body = [body]
    ast.copy_location(function, node)
    return close(scope, source_of(scope, node, function, f"{scope.source.name}_items"))


def note_copies(scope: Scope, names: Iterable[str]) -> None:
    """Note that any name in this statement may now hold the copies that its closures made."""
    copies, bound = scope.findings.copies, scope.flow.bound
    holders = [
        n for n in names if n in bound and known.is_deferred(scope.findings.latest(bound[n]).type)
    ]
    copied = scope.copied.union(*(copies.get(name, ()) for name in holders))
    for name in holders:
        if not copied <= copies.setdefault(name, set()):
            copies[name] |= copied
            scope.findings.changed = True
    scope.copied = copied


def outdate_copies(scope: Scope, changed: str) -> None:
    """Make every name unusable that may hold a copy of the variable `changed`."""
    for holder, copied in scope.findings.copies.items():
        if changed in copied and (variable := scope.flow.bound.pop(holder, None)):
            scope.findings.outdated[holder] = changed
            if holder in scope.source.parameters and any(
                map(types.is_mutable, types.within(variable.type))
            ):
                raise reads_later(changed)


def reads_later(name: str) -> Refusal:
    reason = f"{name} changes while a lambda, nested function or generator can still read it"
    hint = (
        f"Python would read the new {name}, but C++ keeps a copy of the old one. "
        f"Pass it in, as in `lambda {name}={name}: ...`, or give the new value another name."
    )
    return Refusal(reason, hint=hint)
