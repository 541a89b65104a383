"""Calls of GE's API."""

import ast
from typing import Any

from gentask.codegen import api, ir
from gentask.codegen.ir import Expr, types
from gentask.codegen.ir.types import BOOL, Type
from gentask.codegen.lowering.annotations import declared_type
from gentask.codegen.lowering.arguments import Arguments, lowered
from gentask.codegen.lowering.constants import constant, is_int_like
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.temporaries import with_steps
from gentask.codegen.prelude.native import BeyondCpp
from gentask.ge.api import advice_on_call
from gentask.ge.releases import RELEASES


def call_api(scope: Scope, member: api.ApiMember, arguments: Arguments, *owner: Expr) -> Expr:
    operation = member.operation
    name = operation.owner.__name__ if operation.name == api.CONSTRUCTOR else operation.name
    if member.signature is None:
        raise Refusal(f"{name} is a property", hint="Remove the parentheses.")
    if advice := advice_on_call(operation.owner, name, len(arguments.positional)):
        raise Refusal(f"{name} gets too many arguments; {advice}")
    first_release = api.FIRST_RELEASE.get(name, RELEASES[0])
    if RELEASES.index(scope.program.cann) < RELEASES.index(first_release):
        raise Refusal(
            f"CANN {scope.program.cann} has no {name}; it came with {first_release}",
            hint=f"Generate with --cann {first_release} or later, or do without it.",
        )
    checks, arguments = arguments.spread_over(scope, member.signature)
    parameters = list(member.signature.parameters.values())
    given = arguments.bind(member.signature, name)
    while parameters and parameters[-1].name not in given:  # C++ has the same defaults
        parameters.pop()
    steps, ordered = scope.in_order([*owner, *(lowered(scope, value) for value in given.values())])
    by_name = dict(zip(given, ordered[len(owner) :], strict=True))
    values = ordered[: len(owner)]
    for parameter in parameters:
        node = given.get(parameter.name)
        with scope.at(node if isinstance(node, ast.expr) else None):
            value = by_name.get(parameter.name) or constant(parameter.default)
            values.append(api_operand(scope, value, parameter_type(member.hints[parameter.name])))
    result = declared_type(member.hints["return"])
    return with_steps(checks + steps, ir.Apply(result, operation, tuple(values)))


def parameter_type(hint: Any) -> Type:
    """Where GE's API declares a list it also takes a tuple, since it only reads the items."""
    type = declared_type(hint)
    return types.sequence_of(type.item) if isinstance(type, types.ListType) else type


def api_operand(scope: Scope, value: Expr, target: Type) -> Expr:
    """`value` as GE's API reads it. A bool parameter takes any value, and tests its truth."""
    if target is BOOL:
        return scope.truth(value)
    if not isinstance(target, types.OptionalType):
        # Python's exception for None differs from call to call, so no `except` may catch ours.
        value = scope.unwrapped_as(value, BeyondCpp)
    if isinstance(target, types.ListType):
        if not types.kind_of(value.type) and value.type is not types.STR:
            value = scope.call(list, value)
        if target.item is types.INT and _has_int_like_items(value.type):
            value = scope.call(list, scope.call(map, constant(int), value))
    return scope.require(value, target)


def _has_int_like_items(type: Type) -> bool:
    item = type.item if isinstance(type, types.ListType) else types.INT
    return item is not types.INT and is_int_like(item)
