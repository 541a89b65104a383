"""F-strings, log calls and the methods of `str`."""

import ast
import re
from collections.abc import Iterator
from contextlib import contextmanager

from gentask import ge
from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, INT, NONE, STR, Type
from gentask.codegen.lowering import enums
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.containers import items_of, sequence_of, unknown_method
from gentask.codegen.lowering.conversions import for_effects, with_steps
from gentask.codegen.lowering.iteration import as_list
from gentask.codegen.lowering.names import api_member
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal

_DIGITS = {"b": "01", "o": "01234567", "d": "0123456789"} | {
    "x": "0123456789abcdef",
    "X": "0123456789ABCDEF",
}
# Each method's operation, its number of arguments and its result.
_METHODS: dict[str, tuple[Op, int, Type]] = {
    "startswith": (Op.STARTS_WITH, 1, BOOL),
    "endswith": (Op.ENDS_WITH, 1, BOOL),
    "find": (Op.FIND, 1, INT),
    "count": (Op.COUNT_PARTS, 1, INT),
    "removeprefix": (Op.REMOVE_PREFIX, 1, STR),
    "removesuffix": (Op.REMOVE_SUFFIX, 1, STR),
    "replace": (Op.REPLACE, 2, STR),
    "split": (Op.SPLIT, 1, types.ListType(STR)),
}
_FOR_A_TUPLE = {Op.STARTS_WITH: Op.STARTS_WITH_ANY, Op.ENDS_WITH: Op.ENDS_WITH_ANY}
_LOGS = {
    "debug": Op.LOG_DEBUG,
    "info": Op.LOG_INFO,
    "warning": Op.LOG_WARNING,
    "error": Op.LOG_ERROR,
    "critical": Op.LOG_ERROR,
}


def lower_f_string(scope: Scope, node: ast.JoinedStr) -> Expr:
    parts = []
    for part in node.values:
        if not isinstance(part, ast.FormattedValue):
            parts.append(scope.lower(part))
            continue
        pieces = part.format_spec.values if isinstance(part.format_spec, ast.JoinedStr) else []
        spec = "".join(str(p.value) if isinstance(p, ast.Constant) else "{}" for p in pieces)
        conversion = "" if part.conversion < 0 else chr(part.conversion)
        parts.append(as_text(scope, scope.lower(part.value), conversion, spec))
    return concatenated(scope, parts)


def as_text(scope: Scope, value: Expr, conversion: str = "", spec: str = "") -> Expr:
    """`value` as a part that `concatenated` prints as an f-string would."""
    type = types.without_none(value.type)
    if scope.in_message and not spec:
        if isinstance(type, types.EnumType):
            return enums.unless_none(value, enums.label)
        if isinstance(type, types.TupleType) and value.type is type and types.join(*type.items):
            value = as_list(scope, value)[0]
        if _is_printable_list(types.without_none(value.type)):
            return value
    if type not in (INT, STR, BOOL, NONE):
        hint = "Print its parts; for an enum, .name; for a list, join(str(x) for x in ...)."
        raise Refusal(f"a {type} cannot be turned into text", hint=hint)
    if spec:
        form = re.fullmatch("(#?)(?:0([1-9][0-9]?))?([bodxX]?)", spec)
        if form is None or conversion or type is not INT:
            hint = "What translates is an int with a spec such as d, x, #x or 08b."
            raise Refusal(f"the format {spec!r} cannot be translated for a {type}", hint=hint)
        base = form[3] or "d"
        prefix = f"0{base}" if form[1] and base != "d" else ""
        style = constant(_DIGITS[base]), constant(prefix), constant(int(form[2] or 0))
        return ir.Apply(STR, Op.DIGITS, (scope.require(value, INT), *style))
    if conversion in ("r", "a") and type is STR:
        if not scope.in_message:
            reason = "!r follows Unicode's tables, so it translates only in a raise or a log call"
            raise Refusal(reason, hint="Write the quotes yourself.")
        return ir.Apply(STR, Op.QUOTED, (scope.convert(value, types.optional(STR)),))
    if isinstance(value, ir.Literal):
        return constant(str(value.value))
    return with_steps(for_effects(value), constant("None")) if type is NONE else value


def _is_printable_list(type: Type) -> bool:
    return isinstance(type, types.ListType) and (
        types.without_none(type.item) in (INT, STR, BOOL) or _is_printable_list(type.item)
    )


def concatenated(scope: Scope, parts: list[Expr]) -> Expr:
    merged: list[Expr] = []
    for part in parts:
        if merged and isinstance(part, ir.Literal) and isinstance(merged[-1], ir.Literal):
            merged[-1] = constant(f"{merged[-1].value}{part.value}")
        else:
            merged.append(part)
    if len(merged) < 2 and all(part.type is STR for part in merged):
        return merged[0] if merged else constant("")
    steps, merged = scope.in_order(merged)
    return with_steps(steps, ir.Apply(STR, Op.FORMAT, tuple(merged)))


@contextmanager
def message(scope: Scope) -> Iterator[None]:
    """For text that only people read."""
    before, scope.in_message = scope.in_message, True
    try:
        yield
    finally:
        scope.in_message = before


def lower_message(scope: Scope, node: ast.expr) -> Expr:
    if isinstance(node, ast.JoinedStr):
        with message(scope):
            return scope.lower(node)
    value = scope.lower(node)
    with message(scope):
        return concatenated(scope, [as_text(scope, value)])


def log_call(scope: Scope, level: str, node: ast.Call) -> Expr:
    """A call of the `logging` module, or of a logger. The node's name goes in front."""
    if level not in _LOGS or not node.args or node.keywords:
        hint = f"Call {', '.join(_LOGS)} with a message and its values."
        raise Refusal("this log call cannot be translated", hint=hint)
    first, *values = node.args
    text = _percent_parts(scope, first, values) if values else [lower_message(scope, first)]
    if isinstance(text[0], ir.Apply) and text[0].operation is Op.FORMAT and not values:
        text = list(text[0].operands)
    if context := scope.context():
        name = ir.Apply(STR, api_member(ge.Context, "node_name").operation, (context,))
        text = [constant("["), name, constant("] "), *text]
    return scope.apply(NONE, _LOGS[level], [concatenated(scope, text)])


def _percent_parts(scope: Scope, template: ast.expr, values: list[ast.expr]) -> list[Expr]:
    is_text = isinstance(template, ast.Constant) and isinstance(template.value, str)
    pieces = re.split("(%#?[0-9]*.?)", str(getattr(template, "value", "")), flags=re.DOTALL)
    fields = [piece for piece in pieces[1::2] if piece != "%%"]
    if not is_text or len(fields) != len(values):
        hint = "Write a literal with one % field for each value, or an f-string."
        raise Refusal("this message does not match its values", hint=hint)
    remaining, parts = iter(values), []
    for index, piece in enumerate(pieces):
        if index % 2 == 0 or piece == "%%":
            parts.append(constant("%" if index % 2 else piece))
            continue
        value = scope.lower(next(remaining))
        with message(scope):
            if piece in ("%s", "%r") or (piece == "%d" and types.without_none(value.type) is INT):
                parts.append(as_text(scope, value, piece[1]))
            elif value.type in (INT, BOOL) and len(piece) > 1:
                spec = "d" if piece in ("%i", "%u") else piece[1:]
                parts.append(as_text(scope, scope.require(value, INT), spec=spec))
            else:
                raise Refusal(f"{piece} cannot take a {value.type}", hint="Use %s.")
    return parts


def call_str_method(scope: Scope, owner: Expr, name: str, arguments: list[ast.expr]) -> Expr:
    if name == "join" and len(arguments) == 1:
        operands = [owner, items_of(scope, arguments[0])]
        return scope.apply(STR, Op.JOIN, operands, [STR, sequence_of(STR)])
    if name not in _METHODS or len(arguments) != _METHODS[name][1]:
        raise unknown_method(STR, name, sorted(["join", *_METHODS]))
    operation, _, result = _METHODS[name]
    operands, targets = [owner, *map(scope.lower, arguments)], list[Type]([STR] * 3)
    first = types.without_none(operands[1].type)
    if operation in _FOR_A_TUPLE and first is not STR:
        operation, targets[1] = _FOR_A_TUPLE[operation], types.tuple_of(STR)
    if name == "split" and operands[1].type is not STR:
        raise Refusal("the separator must be a str", hint="Rule out None first.")
    return scope.apply(result, operation, operands, targets)
