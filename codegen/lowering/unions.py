"""Values of one of several types, as `context.getenv(name) or 8` gives.

No operation takes such a value directly. The expression that uses it is lowered once for each type.
"""

import ast
import copy
from collections.abc import Callable

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, FLOAT, INT, NONE, STR, UnionType
from gentask.codegen.lowering.builders import cases_of
from gentask.codegen.lowering.dispatch import first_that_holds
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.syntax import Lowered, names_in, placed_at
from gentask.codegen.lowering.temporaries import evaluated_once, for_effects, with_steps


def lower_for_each_type(
    scope: Scope, node: ast.expr, lower: Callable[[Scope, ast.expr], Expr]
) -> Expr:
    """Call `lower`. If it refuses and an operand is a union, try each type of that operand."""
    try:
        value = lower(scope, node)
    except Refusal as refusal:
        is_own, refusal.is_from_operand = not refusal.is_from_operand, True
        if not (is_own and scope.has_unions and (split := _split(scope, node))):
            raise
        value = split
    scope.has_unions |= isinstance(types.without_none(value.type), UnionType)
    return value


def _split(scope: Scope, node: ast.expr) -> Expr | None:
    """Evaluate the operands up to the first union, and branch on its type. None without a union."""
    for part in ast.walk(node):
        if isinstance(part, ast.NamedExpr) and part.target.id in names_in(part.value):
            return None  # the first attempt has assigned it, so a second would read the new value
    steps: ir.Body = ()
    values: list[Expr] = []
    for operand in _operands(node):
        evaluation, value = evaluated_once(scope.lower(operand), "operand")
        steps += evaluation
        if isinstance(types.without_none(value.type), UnionType):
            branches = [
                (test, _lower_case(scope, _with_operands(node, [*values, one])))
                for test, one in cases_of(value)
                if _is_possible(node, values, one)
            ]
            if len(branches) < len(list(cases_of(value))):
                error = ir.Literal(types.ERROR_CLASS, _error_for_none(node))
                check = ir.Apply(types.without_none(value.type), Op.UNWRAP, (value, error))
                steps += (ir.Evaluate(check),)
            return with_steps(steps, first_that_holds(scope, branches))
        values.append(value)
    return None


def _lower_case(scope: Scope, node: ast.expr) -> Expr:
    """Lower one branch. Here `==` may compare text with a number, which is refused elsewhere."""
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq | ast.NotEq):
        left, right = map(scope.lower, _operands(node))
        if (
            left.type is not right.type
            and STR in (left.type, right.type)
            and {left.type, right.type} <= {STR, INT, FLOAT, BOOL}
        ):
            answer = ir.Literal(BOOL, isinstance(node.ops[0], ast.NotEq))
            return with_steps(for_effects(left) + for_effects(right), answer)
    return scope.lower_any(node)


def _is_possible(node: ast.expr, earlier: list[Expr], value: Expr) -> bool:
    """Whether this case can succeed. It cannot if it uses None as an object or as a number."""
    return value.type is not NONE or not (
        _is_owner(node, earlier) or isinstance(node, ast.BinOp | ast.UnaryOp)
    )


def _is_owner(node: ast.expr, earlier: list[Expr]) -> bool:
    return not earlier and isinstance(
        node.func if isinstance(node, ast.Call) else node, ast.Attribute
    )


def _error_for_none(node: ast.expr) -> type:
    return TypeError if isinstance(node, ast.BinOp | ast.UnaryOp) else AttributeError


def _operands(node: ast.expr) -> list[ast.expr]:
    """The operands that Python always evaluates, in Python's order."""
    match node:
        case ast.Call(function, given, named) if not any(isinstance(a, ast.Starred) for a in given):
            first = function.value if isinstance(function, ast.Attribute) else function
            return [first, *given, *(keyword.value for keyword in named)]
        case ast.BinOp(left, _, right) | ast.Compare(left, [_], [right]):
            return [left, right]
        case ast.Attribute(only) | ast.UnaryOp(ast.USub() | ast.Invert(), only):
            return [only]
        case ast.Subscript(owner, index):
            return [owner] if isinstance(index, ast.Slice) else [owner, index]
        case ast.JoinedStr(parts):
            return [part.value for part in parts if isinstance(part, ast.FormattedValue)]
    return []


def _with_operands(node: ast.expr, values: list[Expr]) -> ast.expr:
    given = {
        id(old): placed_at(old, Lowered(new)) if hasattr(old, "lineno") else Lowered(new)
        for old, new in zip(_operands(node), values, strict=False)
    }
    # `deepcopy` uses what is in its memo as it is. Nested functions must keep their identity.
    kept = {id(old): old for old in _operands(node)} | {
        id(p): p for p in ast.walk(node) if isinstance(p, Lowered)
    }
    return copy.deepcopy(node, kept | given)
