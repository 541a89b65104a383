"""Which code lowers which kind of expression, and what to write in place of the others."""

import ast

from gentask.codegen.ir import Expr
from gentask.codegen.lowering import (
    arithmetic,
    calls,
    comprehensions,
    conditions,
    containers,
    formatting,
    names,
)
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Lowered, Refusal

_REFUSED: dict[type[ast.expr], tuple[str, str]] = {
    ast.GeneratorExp: ("a generator here", "Use a list comprehension."),
    ast.Lambda: (
        "a lambda here",
        "Pass it straight to a parameter annotated as Callable[[...], ...].",
    ),
    ast.NamedExpr: (
        "`:=` here",
        "Assign on a line of its own, or first in an `if` or `while`.",
    ),
    ast.Starred: ("`*` here", "Index the list instead."),
}


def lower_expression(scope: Scope, node: ast.expr) -> Expr:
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
            return arithmetic.lower_unary(scope, node)
        case ast.BinOp():
            return arithmetic.lower_binary(scope, node)
        case ast.BoolOp():
            return conditions.lower_and_or(scope, node)
        case ast.Compare():
            return conditions.lower_comparison(scope, node)
        case ast.IfExp():
            return conditions.lower_if_else(scope, node)
        case ast.List() | ast.Tuple():
            return containers.lower_display(scope, node)
        case ast.Dict():
            return containers.lower_dict(scope, node)
        case ast.DictComp():
            return containers.lower_dict_comprehension(scope, node)
        case ast.Set() | ast.SetComp():
            return containers.lower_set(scope, node)
        case ast.Subscript():
            return containers.lower_subscript(scope, node)
        case ast.ListComp():
            return comprehensions.lower_list(scope, node)
        case ast.JoinedStr():
            return formatting.lower_f_string(scope, node)
    what, hint = _REFUSED.get(type(node), (f"`{ast.unparse(node)}`", "Write a plain function."))
    raise Refusal(f"{what} cannot be translated", hint=hint)
