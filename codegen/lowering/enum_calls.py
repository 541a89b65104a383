"""Finding an enum's member, and combining flags."""

import ast
import enum
import functools
import operator
from typing import Any

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, INT, FlagType
from gentask.codegen.lowering import classes, enums
from gentask.codegen.lowering.annotations import type_of_class
from gentask.codegen.lowering.builders import inlined, negated
from gentask.codegen.lowering.comparisons import search_key
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.source import Refusal, an
from gentask.codegen.lowering.temporaries import evaluated_once, with_steps
from gentask.codegen.prelude import containers

_BITWISE = {ast.BitOr: Op.BIT_OR, ast.BitAnd: Op.BIT_AND, ast.BitXor: Op.BIT_XOR}


def member_with_value(scope: Scope, cls: Any, value: Expr) -> Expr:
    type = type_of_class(cls)
    if classes.has_own_method(cls, "_missing_"):
        raise Refusal(f"{cls.__name__} has its own _missing_", hint="Look the value up in a dict.")
    if value.type == type and type is not types.STR:
        return value
    if isinstance(type, FlagType):
        return _flag_of(scope, cls, value)
    table = enums.by_value(cls)
    key = search_key(scope, value, types.parts(table.type)[0])
    if not scope.guarded:
        return scope.apply(type, Op.LOOK_UP, [table, key])
    steps, key = evaluated_once(key, "value")  # a look-up alone would raise KeyError
    failure = ir.Raise(constant(f"this is no value of {cls.__name__}"), ValueError)
    check = ir.If(negated(ir.Apply(BOOL, Op.CONTAINS, (table, key))), (failure,))
    return with_steps((*steps, check), ir.Apply(type, Op.LOOK_UP, (table, key)))


def _flag_of(scope: Scope, cls: Any, value: Expr) -> Expr:
    if types.without_none(value.type) is BOOL:
        raise Refusal(
            f"{an(cls.__name__)} cannot be made from a bool", hint="Use int(...), or name a member."
        )
    if isinstance(value, ir.Literal) and value.type is INT and value.value == 0:
        return constant(cls(0))
    values = {member.value for member in cls.__members__.values()}
    bits = functools.reduce(operator.or_, values, 0)
    keeps_others = issubclass(cls, int)  # an `IntFlag` keeps bits that no member has
    usual_rule = "KEEP" if keeps_others else "STRICT"
    rule = getattr(getattr(cls, "_boundary_", None), "name", usual_rule)  # from Python 3.11 on
    if rule != usual_rule or bits != sum(value for value in values if value.bit_count() == 1):
        reason = f"{cls.__name__} has its own rule for unknown bits"
        raise Refusal(reason, hint="Combine its members with |.")
    number = scope.call(
        containers.flag_of, scope.require(value, INT), constant(bits), constant(keeps_others)
    )
    return ir.Apply(FlagType(cls), Op.RETYPE, (number,))


def combine_flags(scope: Scope, left: Expr, op: ast.operator, right: Expr) -> Expr | None:
    """`|`, `&` or `^` on two flags of one class. None for other operands, such as an int."""
    type = types.without_none(left.type)
    if not (
        isinstance(type, FlagType)
        and type == types.without_none(right.type)
        and op.__class__ in _BITWISE
    ):
        return None
    return scope.apply(type, _BITWISE[op.__class__], [left, right], [type, type])


def invert_flag(scope: Scope, value: Expr) -> Expr:
    """The result of `~` depends on the version of Python, so the running Python computes it."""
    flag = unwrapped(value)
    assert isinstance(flag.type, FlagType)
    match inlined(flag):
        case ir.Apply(_, Op.RETYPE, (ir.Literal(value=int() as number),)):
            inverse: enum.Flag = ~flag.type.cls(number)
            return constant(inverse)
    raise Refusal("`~` takes only a constant flag", hint="To clear bits, write a ^ (a & b).")
