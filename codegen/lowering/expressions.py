"""Sends each kind of expression to the module that lowers it, and refuses the other kinds."""

import ast

from gentask.codegen.ir import Expr
from gentask.codegen.lowering import (
    assignments,
    calls,
    closures,
    comparisons,
    comprehensions,
    conditions,
    containers,
    dicts,
    formatting,
    membership,
    names,
    operators,
    sets,
    subscripts,
)
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.syntax import Capture, Lowered
from gentask.codegen.lowering.temporaries import with_steps
from gentask.codegen.lowering.unions import lower_for_each_type

_REFUSED: dict[type[ast.expr], tuple[str, str]] = {
    ast.Starred: (
        "in this place, `*` of a list of unknown length",
        "Unpack it into names first, as in `m, n = dims`.",
    ),
    ast.Yield: ("the value of `yield`", "Put `yield` on a line of its own."),
    ast.YieldFrom: ("the value of `yield from`", "Put it on a line of its own."),
}


def lower_expression(scope: Scope, node: ast.expr) -> Expr:
    return lower_for_each_type(scope, node, _lower)


def _lower(scope: Scope, node: ast.expr) -> Expr:
    match node:
        case Lowered():
            return node.value
        case ast.Constant(value):
            return constant(value)
        case ast.Name():
            return names.lower_name(scope, node)
        case ast.Attribute():
            return names.lower_attribute(scope, node)
        case ast.Call():
            return calls.lower_call(scope, node)
        case ast.UnaryOp(ast.Not()):
            return conditions.condition(scope, node).test
        case ast.UnaryOp():
            return operators.lower_unary(scope, node)
        case ast.BinOp():
            return operators.lower_binary(scope, node)
        case ast.BoolOp():
            return conditions.lower_and_or(scope, node)
        case ast.Compare(ops=[ast.In() | ast.NotIn()]):
            return membership.lower_membership(scope, node)
        case ast.Compare():
            return comparisons.lower_comparison(scope, node)
        case ast.IfExp():
            return conditions.lower_if_else(scope, node)
        case ast.List() | ast.Tuple():
            return containers.lower_display(scope, node)
        case ast.Dict():
            return dicts.lower_dict(scope, node)
        case ast.DictComp():
            return dicts.lower_comprehension(scope, node)
        case ast.Set() | ast.SetComp():
            return sets.lower_set(scope, node)
        case ast.Subscript():
            return subscripts.lower_subscript(scope, node)
        case ast.ListComp():
            return comprehensions.lower_list(scope, node)
        case ast.GeneratorExp():
            return comprehensions.lower_generator(scope, node)
        case ast.Lambda():
            return closures.lower_lambda(scope, node)
        case ast.NamedExpr():
            return assignments.lower_walrus(scope, node)
        case Capture():
            steps = assignments.set_variable(scope, node.name, scope.lower(node.value))
            return with_steps(steps, constant(True))
        case ast.JoinedStr():
            return formatting.lower_f_string(scope, node)
    what, hint = _REFUSED.get(type(node), (f"`{ast.unparse(node)}`", "Write a plain function."))
    raise Refusal(f"{what} cannot be translated", hint=hint)
