"""Calls of Python's library, and of the methods of its basic types.

A function is known by its identity. Most have a replacement in the prelude. A handler here takes
a call if it is one operation of the IR, or if the types of the arguments choose the replacement.
"""

import ast
import logging
import math
import struct
from collections.abc import Callable, Container
from contextlib import suppress
from functools import partial
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType

from gentask import ge
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, BYTES, FLOAT, INT, STR, Kind, Type, sequence_of
from gentask.codegen.lowering import (
    aggregates,
    floats,
    formatting,
    messages,
    pattern_calls,
    structs,
)
from gentask.codegen.lowering.arithmetic import binary
from gentask.codegen.lowering.builders import known_value, make_tuple
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.containers import items_of, require_mutable_list
from gentask.codegen.lowering.prelude_calls import call_best, call_prelude
from gentask.codegen.lowering.printing import Printer, concatenated
from gentask.codegen.lowering.scope import Handler, Scope
from gentask.codegen.lowering.source import Refusal, an
from gentask.codegen.lowering.specs import Spec
from gentask.codegen.lowering.syntax import Lowered, arguments_with, has_positional
from gentask.codegen.lowering.temporaries import evaluated_once, for_effects, with_steps
from gentask.codegen.prelude import REPLACEMENTS, is_in_prelude, numbers, packing, parsing, texts
from gentask.ge.api import advice_on_member
from gentask.ge.wording import did_you_mean

_CLASSES: dict[Type, type] = {INT: int, BOOL: int, FLOAT: float, STR: str, BYTES: bytes}


def lower_call(scope: Scope, callee: object, node: ast.Call) -> Expr | None:
    """Call a library function. None if `callee` is not one that translates."""
    if is_in_prelude(callee):
        return call_best(scope, "this", [callee], node)
    if type(layout := getattr(callee, "__self__", None)) is struct.Struct:
        call = ast.Call(node.func, [Lowered(constant(layout.format)), *node.args], node.keywords)
        return lower_call(scope, getattr(struct, callee.__name__, None), call)  # type: ignore[attr-defined]
    if not _is_known(callee):
        return None
    name = getattr(callee, "__name__", "")
    is_spread = any(isinstance(argument, ast.Starred) for argument in node.args)
    is_spread &= callee is not struct.pack
    if callee in HANDLERS and not is_spread and (result := HANDLERS[callee](scope, node)):
        return result
    if callee in REPLACEMENTS:
        return call_best(scope, name, REPLACEMENTS[callee], node)
    hint = "Pass only the required arguments, by position and without *."
    raise Refusal(f"{name} cannot be translated with these arguments", hint=hint)


def is_listed(callee: object, table: Container[object]) -> bool:
    """Only plain functions and classes are looked up: others could run the user's `__hash__`."""
    kinds = type, FunctionType, BuiltinFunctionType, MethodDescriptorType
    return type(callee) in kinds and callee in table


def _is_known(callee: object) -> bool:
    return is_listed(callee, HANDLERS) or is_listed(callee, REPLACEMENTS)


def lower_method(scope: Scope, owner: Expr, name: str, node: ast.Call) -> Expr | None:
    """Call `list.sort`, or a method of a number, text or bytes. None for any other method."""
    if name == "sort" and types.kind_of(owner.type) is Kind.LIST:
        cls, owner = list, require_mutable_list(scope, owner)[0]
    elif owner.type in _CLASSES:
        cls = int if owner.type is FLOAT and not hasattr(float, name) else _CLASSES[owner.type]  # type: ignore[assignment]
    else:
        return None
    method = getattr(cls, name, None)
    if not (isinstance(method, MethodDescriptorType) and _is_known(method)):
        known = [each for each in dir(cls) if _is_known(vars(cls).get(each))]
        if not hasattr(cls, name):
            advice = advice_on_member(cls, name) or did_you_mean(name, known)
            raise Refusal(f"{an(owner.type)} has no method {name!r}; {advice}")
        hint = f"What translates: {', '.join(known)}."
        raise Refusal(f"{cls.__name__}.{name} cannot be translated", hint=hint)
    call = ast.Call(node.func, [Lowered(owner), *node.args], node.keywords)
    return lower_call(scope, method, call)


def _positional(*counts: int) -> Callable[[Callable[..., Expr | None]], Handler]:
    """Make a handler of a function that takes the scope and one of these numbers of values."""

    def decorate(lower: Callable[..., Expr | None]) -> Handler:
        def handle(scope: Scope, node: ast.Call) -> Expr | None:
            if not has_positional(node, *counts):
                return None
            values = list(map(scope.lower, node.args))
            return lower(scope, *values)

        return handle

    return decorate


def _operation(result: Type, operation: Op, *targets: Type) -> Handler:
    return _positional(len(targets))(
        lambda scope, *values: scope.apply(result, operation, values, targets)
    )


def _int(scope: Scope, node: ast.Call) -> Expr | None:
    if len(node.args) + len(node.keywords) == 2:
        return call_best(scope, "int", [parsing.parse_int], node)
    return _int_of(scope, node)


@_positional(0, 1)
def _int_of(scope: Scope, value: Expr | None = None) -> Expr:
    if value and types.without_none(value.type) is STR:
        return call_prelude(scope, parsing.parse_int, value)
    return _rounded(scope, Op.TRUNCATE, value) if value else constant(0)


def _rounded(scope: Scope, operation: Op, value: Expr) -> Expr:
    if floats.is_float(value):
        return scope.apply(INT, operation, [value], [FLOAT])
    return scope.require(value, INT)


def _rounding(operation: Op) -> Handler:
    return _positional(1)(lambda scope, value: _rounded(scope, operation, value))


def _round(scope: Scope, node: ast.Call) -> Expr | None:
    arguments = arguments_with(node, "ndigits")
    if not 1 <= len(arguments) <= 2:
        return None
    number, *digits = map(scope.lower, arguments)
    if digits in ([], [constant(None)]):
        return _rounded(scope, Op.ROUND, number)
    if digits[0].type is not INT:
        raise Refusal(
            f"round takes an int as its digits, not {an(digits[0].type)}",
            hint="Pass an int that cannot be None.",
        )
    function = numbers.round_float if floats.is_float(number) else numbers.round_int
    return call_prelude(scope, function, number, *digits)


@_positional(1)
def _float(scope: Scope, value: Expr) -> Expr:
    if types.without_none(value.type) is not STR:
        return scope.apply(FLOAT, Op.AS_REAL, [value], [FLOAT])
    with suppress(TypeError, ValueError):
        return constant(float(known_value(value)))  # type: ignore[arg-type]
    return call_prelude(scope, parsing.parse_float, value)


@_positional(1)
def _abs(scope: Scope, value: Expr) -> Expr:
    type = FLOAT if floats.is_float(value) else INT
    return scope.apply(type, Op.ABS, [value], [type])


@_positional(2)
def _divmod(scope: Scope, dividend: Expr, divisor: Expr) -> Expr | None:
    if not (floats.is_number(dividend.type) and floats.is_number(divisor.type)):
        return None
    first, dividend = evaluated_once(dividend, "dividend")
    second, divisor = evaluated_once(divisor, "divisor")
    pair = make_tuple(binary(scope, dividend, op, divisor) for op in (ast.FloorDiv(), ast.Mod()))
    return with_steps(first + second, pair)


@_positional(2)
def _pow(scope: Scope, base: Expr, exponent: Expr) -> Expr:
    return binary(scope, base, ast.Pow(), exponent)


@_positional(0, 1)
def _logger(scope: Scope, *name: Expr) -> Expr:
    """Every logger writes to CANN's log."""
    return with_steps(for_effects(*name) if name else (), constant(logging.getLogger()))


def _printed(conversion: str, spec: str = "") -> Handler:
    @_positional(1)
    def show(scope: Scope, value: Expr) -> Expr:
        value, style = (scope.require(value, INT), Spec.parse(spec, [])) if spec else (value, None)
        return concatenated(scope, [Printer(scope).field(value, conversion, style)])

    return show


def _join(scope: Scope, node: ast.Call) -> Expr | None:
    if not has_positional(node, 2):
        return None
    operands = [scope.lower(node.args[0]), items_of(scope, node.args[1])]
    return scope.apply(STR, Op.JOIN, operands, [STR, sequence_of(STR)])


def _affix_test(operation: Op, for_a_tuple: Callable[..., bool]) -> Handler:
    @_positional(2)
    def test(scope: Scope, text: Expr, affix: Expr) -> Expr:
        if types.without_none(affix.type) is STR:
            return scope.apply(BOOL, operation, [text, affix], [STR, STR])
        return call_prelude(scope, for_a_tuple, text, scope.require(affix, types.tuple_of(STR)))

    return test


@_positional(2)
def _split(scope: Scope, text: Expr, separator: Expr) -> Expr:
    if separator.type is not STR:
        return call_prelude(scope, texts.split, text, separator)
    return scope.apply(types.ListType(STR), Op.SPLIT, [text, separator], [STR])


HANDLERS: dict[object, Handler] = {
    **pattern_calls.HANDLERS,
    **{getattr(logging, level): partial(messages.log_call, level) for level in messages.LOGS},
    logging.getLogger: _logger,
    int: _int,
    float: _float,
    round: _round,
    math.floor: _rounding(Op.FLOOR),
    math.ceil: _rounding(Op.CEIL),
    math.trunc: _rounding(Op.TRUNCATE),
    abs: _abs,
    divmod: _divmod,
    pow: _pow,
    int.bit_length: _operation(INT, Op.BIT_LENGTH, INT),
    sum: aggregates.lower_sum,
    min: aggregates.lower_min,
    max: aggregates.lower_max,
    sorted: aggregates.lower_sorted,
    list.sort: aggregates.lower_sort,
    str: _printed("s"),
    repr: _printed("r"),
    hex: _printed("", "#x"),
    oct: _printed("", "#o"),
    bin: _printed("", "#b"),
    format: formatting.lower_format,
    ord: _operation(INT, Op.CODE_POINT, STR),
    chr: _operation(STR, Op.CHARACTER, INT),
    str.format: formatting.lower_format_method,
    str.join: _join,
    str.startswith: _affix_test(Op.STARTS_WITH, texts.starts_with_any),
    str.endswith: _affix_test(Op.ENDS_WITH, texts.ends_with_any),
    str.find: _operation(INT, Op.FIND, STR, STR),
    str.count: _operation(INT, Op.COUNT_PARTS, STR, STR),
    str.replace: _operation(STR, Op.REPLACE, STR, STR, STR),
    str.split: _split,
    struct.pack: structs.lower_pack,
    struct.unpack: structs.lower_unpack,
    struct.calcsize: structs.lower_calcsize,
    ge.atoi: _operation(INT, Op.ATOI, types.optional(STR)),
    ge.float_bits: lambda scope, node: call_best(scope, "float_bits", [packing.float_bits], node),
}
