"""Operators on numbers, and `+` and `*` on text and lists."""

import ast
import operator
from collections.abc import Callable

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, FLOAT, INT, STR, Kind
from gentask.codegen.lowering import floats, formatting
from gentask.codegen.lowering.containers import type_of_copy
from gentask.codegen.lowering.iteration import as_list
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.source import Refusal, an
from gentask.codegen.lowering.temporaries import with_steps

_ARITHMETIC: dict[type[ast.operator], Op] = {
    ast.Add: Op.ADD,
    ast.Sub: Op.SUBTRACT,
    ast.Mult: Op.MULTIPLY,
    ast.FloorDiv: Op.FLOOR_DIV,
    ast.Mod: Op.FLOOR_MOD,
    ast.Pow: Op.POWER,
    ast.LShift: Op.SHIFT_LEFT,
    ast.RShift: Op.SHIFT_RIGHT,
    ast.BitAnd: Op.BIT_AND,
    ast.BitOr: Op.BIT_OR,
    ast.BitXor: Op.BIT_XOR,
}
_MAX_FOLDED_BITS = 128
_FOLDS: dict[type[ast.AST], Callable[..., int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.LShift: operator.lshift,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
}


def fold(node: ast.expr) -> int | None:
    """The value of arithmetic on literals. So `(1 << 64) - 1` needs no 65 bits in C++."""
    match node:
        case ast.Constant(int() as value) if not isinstance(value, bool):
            return value
        case ast.UnaryOp(op, operand) if type(op) in _FOLDS:
            inner = fold(operand)
            return None if inner is None else _FOLDS[type(op)](inner)
        case ast.BinOp(left, op, right) if type(op) in _FOLDS:
            b = fold(right)
            a = None if b is None else fold(left)
            if a is None or b is None or max(a.bit_length(), b.bit_length()) > _MAX_FOLDED_BITS:
                return None
            if not isinstance(op, ast.LShift | ast.Pow) or 0 <= b <= _MAX_FOLDED_BITS:
                return _FOLDS[type(op)](a, b)
    return None


def unary(scope: Scope, op: ast.unaryop, operand: Expr) -> Expr:
    is_float = floats.is_float(operand) and not isinstance(op, ast.Invert)
    operand = scope.require(operand, FLOAT if is_float else INT)
    if isinstance(op, ast.UAdd):
        return operand
    if isinstance(operand, ir.Literal) and isinstance(operand.value, float):
        return ir.Literal(FLOAT, -operand.value)
    operation = Op.NEGATE if isinstance(op, ast.USub) else Op.INVERT
    return scope.apply(operand.type, operation, [operand])


def binary(scope: Scope, left: Expr, op: ast.operator, right: Expr) -> Expr:
    a, b = types.without_none(left.type), types.without_none(right.type)
    if floats.gives_float(left, op, right):
        return floats.binary(scope, left, op, right)
    if isinstance(op, ast.Mod) and a is STR:
        return formatting.percent(scope, left, right)
    if floats.is_number(a) and floats.is_number(b) and type(op) in _ARITHMETIC:
        result = scope.apply(INT, _ARITHMETIC[type(op)], [left, right], [INT, INT])
        gives_bool = a is b is BOOL and isinstance(op, ast.BitAnd | ast.BitOr | ast.BitXor)
        return scope.truth(result) if gives_bool else result
    if isinstance(op, ast.Add) and a is b is STR:
        return scope.apply(STR, Op.CONCATENATE, [left, right], [STR, STR])
    steps, (left, right) = scope.in_order([left, right])
    if (
        isinstance(op, ast.Add)
        and types.kind_of(a) is types.kind_of(b)
        and types.kind_of(a) in (Kind.LIST, Kind.TUPLE)
    ):
        lists = as_list(scope, left)[0], as_list(scope, right)[0]
        if joined := ir.join(*(part.type for part in lists)):
            operands = tuple(scope.convert(part, types.read_only(joined)) for part in lists)
            return with_steps(steps, ir.Apply(type_of_copy(joined), Op.CONCATENATE, operands))
    if isinstance(op, ast.Mult):
        for items, times in ((left, right), (right, left)):
            repeated_type = types.without_none(items.type)
            is_text = repeated_type is STR
            if (
                is_text or types.kind_of(repeated_type) in (Kind.LIST, Kind.TUPLE)
            ) and types.without_none(times.type) in (INT, BOOL):
                items = unwrapped(items) if is_text else as_list(scope, items)[0]
                repeated = items, scope.require(times, INT)
                return with_steps(steps, ir.Apply(type_of_copy(items.type), Op.REPEAT, repeated))
    hint = "Use an f-string." if STR in (a, b) else "Convert both sides to one type."
    raise Refusal(f"this operator does not take {an(left.type)} and {an(right.type)}", hint=hint)
