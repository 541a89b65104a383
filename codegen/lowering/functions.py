"""Calls of functions that are written in the subset."""

import ast
import inspect
from collections.abc import Mapping
from types import FunctionType

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import Type
from gentask.codegen.lowering import known
from gentask.codegen.lowering.annotations import parameter_hints
from gentask.codegen.lowering.arguments import Arguments, lowered
from gentask.codegen.lowering.authors import extern_of
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import FunctionSource
from gentask.codegen.lowering.syntax import Lowered
from gentask.codegen.lowering.temporaries import for_effects, with_steps


def call_function(scope: Scope, function: FunctionType, arguments: Arguments) -> Expr:
    if not extern_of(function):
        return call_source(scope, scope.program.source_of(function), arguments)
    callee = scope.program.extern(function)
    steps, values, by_name = _bound(scope, inspect.signature(function), callee.name, arguments, {})
    return with_steps(steps, _call(scope, callee, values, by_name))


def call_source(
    scope: Scope,
    source: FunctionSource,
    arguments: Arguments,
    captured: Mapping[str, Expr] | None = None,
) -> Expr:
    """Annotations are hints, as in Python: a function is translated for the types it is given."""
    captured = captured or {}
    steps, values, by_name = _bound(scope, source.signature, source.name, arguments, captured)
    hints = parameter_hints(source)
    values = {name: captured[name] for name in source.free} | {
        name: as_hinted(scope, value, hints.get(name, types.UNKNOWN))
        for name, value in values.items()
    }
    given = [value.type for value in values.values()]
    if source is scope.source and (call := _call_of_itself(scope, list(values.values()))):
        return with_steps(steps, call)
    callee = scope.program.instantiate(source, given, guarded=scope.guarded)
    for value in values.values():
        steps += for_effects(value) if types.is_constant(value.type) else ()
    return with_steps(steps, _call(scope, callee, values, by_name))


def _call_of_itself(scope: Scope, values: list[Expr]) -> Expr | None:
    """A recursive call. None if it needs a second translation, for other types or inside `try`."""
    pairs = list(zip(values, scope.parameters, strict=True))
    is_same = all(ir.join(value.type, wanted.type) == wanted.type for value, wanted in pairs)
    if not is_same or scope.source.is_generator or scope.guarded != scope.starts_guarded:
        return None
    scope.calls_itself = True
    steps = [
        step
        for value, wanted in pairs
        if types.is_constant(wanted.type)
        for step in for_effects(value)
    ]
    passed = (scope.convert(value, p.type) for value, p in pairs if not types.is_constant(p.type))
    return with_steps(steps, ir.Apply(scope.findings.result, Op.RECURSE, tuple(passed)))


def _call(scope: Scope, callee: ir.Function, values: Mapping[str, Expr], by_name: set[str]) -> Expr:
    """The arguments are converted again, since the callee may have widened a list's item type."""
    passed = tuple(scope.convert(values[p.name], p.type) for p in callee.parameters)
    labelled = frozenset(i for i, p in enumerate(callee.parameters) if p.name in by_name)
    return ir.Call(callee.result, callee, passed, labelled)


def _bound(
    scope: Scope,
    signature: inspect.Signature,
    name: str,
    arguments: Arguments,
    defaults: Mapping[str, Expr],
) -> tuple[ir.Body, dict[str, Expr], set[str]]:
    """Steps, a value for each parameter, and the parameters that got theirs by name or default."""
    checks, arguments = arguments.spread_over(scope, signature)
    arguments.check(signature, name)
    given = [*arguments.positional, *arguments.keywords.values()]
    steps, ordered = scope.in_order(
        [lowered(scope, a.value if isinstance(a, ast.Starred) else a) for a in given]
    )
    nodes = [
        ast.Starred(Lowered(value), ast.Load())
        if isinstance(argument, ast.Starred)
        else Lowered(value)
        for argument, value in zip(given, ordered, strict=True)
    ]
    count = len(arguments.positional)
    keywords = dict(zip(arguments.keywords, ordered[count:], strict=True))
    bound = signature.bind(*nodes[:count], **keywords).arguments
    values = {}
    for parameter in signature.parameters.values():
        key = parameter.name
        if parameter.kind is parameter.VAR_POSITIONAL:
            values[key] = scope.lower(ast.Tuple(list(bound.get(key, ())), ast.Load()))
        elif parameter.kind is parameter.VAR_KEYWORD:
            values[key] = known.make(known.Keywords(tuple(bound.get(key, ()))), bound.get(key))
        elif key in bound:
            values[key] = lowered(scope, bound[key])
        else:
            values[key] = defaults.get(key) or constant(parameter.default)
    return checks + steps, values, set(list(values)[count:])


def as_hinted(scope: Scope, value: Expr, hint: Type) -> Expr:
    """`value`, widened to its annotation if that is possible. Otherwise it stays as it is."""
    joined = ir.join(value.type, hint)
    if isinstance(joined, types.ListType) and isinstance(value.type, types.ListType):
        joined = attrs.evolve(joined, kind=value.type.kind)
    if isinstance(types.without_none(joined or value.type), types.UnionType):  # a subclass's object
        return value
    return (joined and scope.try_convert(value, joined)) or value
