"""The functions of `operator`."""

import operator
from typing import Any

from gentask.codegen.prelude.table import replaces


@replaces(operator, "add")
def add(a: Any, b: Any, /) -> Any:
    return a + b


@replaces(operator, "sub")
def sub(a: Any, b: Any, /) -> Any:
    return a - b


@replaces(operator, "mul")
def mul(a: Any, b: Any, /) -> Any:
    return a * b


@replaces(operator, "truediv")
def truediv(a: Any, b: Any, /) -> Any:
    return a / b


@replaces(operator, "floordiv")
def floordiv(a: Any, b: Any, /) -> Any:
    return a // b


@replaces(operator, "mod")
def mod(a: Any, b: Any, /) -> Any:
    return a % b


@replaces(operator, "pow")
def pow_(a: Any, b: Any, /) -> Any:
    return a**b


@replaces(operator, "lshift")
def lshift(a: Any, b: Any, /) -> Any:
    return a << b


@replaces(operator, "rshift")
def rshift(a: Any, b: Any, /) -> Any:
    return a >> b


@replaces(operator, "and_")
def and_(a: Any, b: Any, /) -> Any:
    return a & b


@replaces(operator, "or_")
def or_(a: Any, b: Any, /) -> Any:
    return a | b


@replaces(operator, "xor")
def xor(a: Any, b: Any, /) -> Any:
    return a ^ b


@replaces(operator, "eq")
def eq(a: Any, b: Any, /) -> Any:
    return a == b


@replaces(operator, "ne")
def ne(a: Any, b: Any, /) -> Any:
    return a != b


@replaces(operator, "lt")
def lt(a: Any, b: Any, /) -> Any:
    return a < b


@replaces(operator, "le")
def le(a: Any, b: Any, /) -> Any:
    return a <= b


@replaces(operator, "gt")
def gt(a: Any, b: Any, /) -> Any:
    return a > b


@replaces(operator, "ge")
def ge(a: Any, b: Any, /) -> Any:
    return a >= b


@replaces(operator, "contains")
def contains(a: Any, b: Any, /) -> Any:
    return b in a


@replaces(operator, "getitem")
def getitem(a: Any, b: Any, /) -> Any:
    return a[b]


@replaces(operator, "neg")
def neg(a: Any, /) -> Any:
    return -a


@replaces(operator, "invert")
def invert(a: Any, /) -> Any:
    return ~a


@replaces(operator, "not_")
def not_(a: Any, /) -> Any:
    return not a


@replaces(operator, "truth")
def truth(a: Any, /) -> Any:
    return bool(a)
