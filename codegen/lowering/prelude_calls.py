"""Calling a function of the prelude."""

import ast
import collections.abc as abc
import inspect
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, get_origin, get_type_hints

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, BYTES, FLOAT, INT, NONE, STR
from gentask.codegen.lowering.annotations import declared_type
from gentask.codegen.lowering.arguments import Arguments
from gentask.codegen.lowering.functions import call_function
from gentask.codegen.lowering.iteration import iterable, lower_items
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.syntax import Lowered
from gentask.codegen.lowering.temporaries import with_steps
from gentask.codegen.prelude import native

_NATIVE: dict[object, Op] = {
    native.beyond_cpp: Op.BEYOND_CPP,
    native.is_int: Op.IS_INT,
    native.digits: Op.DIGITS,
    native.printed: Op.PRINTED,
    native.from_decimal: Op.FROM_DECIMAL,
    native.single_bits: Op.SINGLE_BITS,
    native.double_bits: Op.DOUBLE_BITS,
    native.exp: Op.EXP,
    native.log: Op.LOG,
    native.log2: Op.LOG2,
    native.sqrt: Op.SQRT,
    native.utf8: Op.UTF8,
    native.byte_values: Op.BYTE_VALUES,
    native.from_byte_values: Op.FROM_BYTE_VALUES,
}


def call_prelude(scope: Scope, function: Callable[..., Any], *values: Expr) -> Expr:
    return _call_as_written(scope, function, list(map(Lowered, values)), [])


def call_best(scope: Scope, name: str, choices: Sequence[Any], node: ast.Call) -> Expr:
    """Call the first of `choices` that takes these arguments."""
    if any(isinstance(argument, ast.Starred) for argument in node.args):
        return call_function(scope, choices[-1], Arguments.of(node))
    for function in choices:
        try:
            _signature(function).bind(*node.args, **{str(k.arg): k for k in node.keywords})
        except TypeError:
            continue
        return _call_as_written(scope, function, node.args, node.keywords)
    forms = " or ".join(f"({_parameter_names(function)})" for function in choices)
    raise Refusal(f"{name} cannot be translated with these arguments", hint=f"It takes {forms}.")


def _call_as_written(
    scope: Scope, function: Any, positional: Sequence[ast.expr], keywords: Sequence[ast.keyword]
) -> Expr:
    """Arguments must match the prelude's annotations, since the real function checks them too."""
    names = [str(keyword.arg) for keyword in keywords]
    nodes = [*positional, *(keyword.value for keyword in keywords)]
    hints = _hints(function)
    parameters = list(_signature(function).parameters.values())
    rest = [p.name for p in parameters if p.kind is p.VAR_POSITIONAL] * len(positional)
    taken = [p.name for p in parameters if p.kind < p.VAR_POSITIONAL] + rest
    wanted = [hints.get(name, Any) for name in (*taken[: len(positional)], *names)]

    steps, values = scope.in_order(
        [_lower(scope, node, hint) for node, hint in zip(nodes, wanted, strict=True)]
    )
    for index, (node, hint) in enumerate(zip(nodes, wanted, strict=True)):
        with scope.at(node):
            values[index] = _checked(scope, values[index], hint)
    if function in _NATIVE:
        result = NONE if function is native.beyond_cpp else declared_type(hints["return"])
        call: Expr = ir.Apply(result, _NATIVE[function], tuple(values))
    else:
        by_name = dict(zip(names, values[len(positional) :], strict=True))
        call = call_function(scope, function, Arguments(values[: len(positional)], by_name))
    return with_steps(steps, call)


def _lower(scope: Scope, node: ast.expr, hint: Any) -> Expr:
    value = lower_items(scope, node) if _is_iterable(hint) else scope.lower_any(node)
    return scope.lower(Lowered(value)) if value.type is NONE else value


def _checked(scope: Scope, value: Expr, hint: Any) -> Expr:
    target = declared_type(hint)
    if _is_iterable(hint):
        return iterable(scope, Lowered(value))[0]
    if types.without_none(target) not in (INT, FLOAT, STR, BOOL, BYTES):
        return value
    if value.type is NONE and isinstance(target, types.OptionalType):
        return value
    if not isinstance(value.type, types.OptionalType):
        target = types.without_none(target)
    return scope.truth(value) if target is BOOL else scope.require(value, target)


def _is_iterable(hint: Any) -> bool:
    return get_origin(hint) is abc.Iterable


def _parameter_names(function: Any) -> str:
    parameters = _signature(function).parameters.values()
    return ", ".join(f"{p.name}=" if p.kind is p.KEYWORD_ONLY else p.name for p in parameters)


_signature = cache(inspect.signature)
_hints = cache(get_type_hints)
