"""Operators on floats. A value of type FLOAT may be an int too, and C++ keeps track of which."""

import ast

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, FLOAT, INT, Type
from gentask.codegen.lowering.enums import base_type
from gentask.codegen.lowering.scope import Scope

OPERATORS: dict[type[ast.operator], Op] = {
    ast.Add: Op.ADD,
    ast.Sub: Op.SUBTRACT,
    ast.Mult: Op.MULTIPLY,
    ast.Div: Op.DIVIDE,
    ast.FloorDiv: Op.FLOOR_DIV,
    ast.Mod: Op.FLOOR_MOD,
    ast.Pow: Op.POWER,
}


def is_number(type: Type) -> bool:
    return base_type(type) in (INT, BOOL, FLOAT)


def is_float(value: Expr) -> bool:
    return types.without_none(value.type) is FLOAT


def gives_float(left: Expr, op: ast.operator, right: Expr) -> bool:
    if not (is_number(left.type) and is_number(right.type) and type(op) in OPERATORS):
        return False
    is_reciprocal = isinstance(op, ast.Pow) and _has_minus_sign(right)
    return is_reciprocal or isinstance(op, ast.Div) or is_float(left) or is_float(right)


def _has_minus_sign(exponent: Expr) -> bool:
    """Only such a power of ints gives a float. In any other, a negative exponent fails in C++."""
    match exponent:
        case ir.Global(value=value) | ir.Let(value=value):
            return _has_minus_sign(value)
        case ir.Literal(value=int(number)):
            return number < 0
    return isinstance(exponent, ir.Apply) and exponent.operation is Op.NEGATE


def binary(scope: Scope, left: Expr, op: ast.operator, right: Expr) -> Expr:
    return scope.apply(FLOAT, OPERATORS[type(op)], [left, right], [FLOAT, FLOAT])
