"""Finding out what an operator means for its operands."""

import ast

from gentask.codegen.ir import Expr, types
from gentask.codegen.ir.types import UNKNOWN, DictType
from gentask.codegen.lowering import arithmetic, dicts, enum_calls, enums, sets
from gentask.codegen.lowering.constants import integer
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.temporaries import with_steps
from gentask.codegen.lowering.truths import defines

_METHODS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Div: "truediv",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
}


def lower_binary(scope: Scope, node: ast.BinOp) -> Expr:
    if (folded := arithmetic.fold(node)) is not None:
        return integer(folded)
    return binary(scope, scope.lower(node.left), node.op, scope.lower(node.right))


def binary(scope: Scope, left: Expr, op: ast.operator, right: Expr) -> Expr:
    a, b = types.without_none(left.type), types.without_none(right.type)
    method = f"__{_METHODS.get(type(op))}__"
    if defines(a, method):
        steps, (left, right) = scope.in_order([left, right])
        return with_steps(steps, scope.call_method(unwrapped(left), method, right))
    if sets.is_set_like(a) and sets.is_set_like(b) and type(op) in sets.OPERATORS:
        steps, (left, right) = scope.in_order([left, right])
        return with_steps(steps, sets.combine(scope, left, sets.OPERATORS[type(op)], right))
    are_dicts = isinstance(a, DictType) and isinstance(b, DictType) and a.cls is b.cls is dict
    if isinstance(op, ast.BitOr) and are_dicts:
        steps, operands = scope.in_order([left, right])
        return with_steps(steps, dicts.filled(scope, DictType(UNKNOWN, UNKNOWN), operands))
    if enums.base_type(a) is types.STR:
        left = enums.as_base(left)
    if enums.base_type(b) is types.STR and not isinstance(op, ast.Mod):  # `%s` shows the member
        right = enums.as_base(right)
    flags = enum_calls.combine_flags(scope, left, op, right)
    return flags or arithmetic.binary(scope, left, op, right)


def lower_unary(scope: Scope, node: ast.UnaryOp) -> Expr:
    if (folded := arithmetic.fold(node)) is not None:
        return integer(folded)
    operand = scope.lower(node.operand)
    is_flag = isinstance(types.without_none(operand.type), types.FlagType)
    if isinstance(node.op, ast.Invert) and is_flag:
        return enum_calls.invert_flag(scope, operand)
    if isinstance(node.op, ast.USub) and defines(operand.type, "__neg__"):
        return scope.call_method(unwrapped(operand), "__neg__")
    return arithmetic.unary(scope, node.op, operand)
