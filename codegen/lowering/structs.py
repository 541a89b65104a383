"""`struct.pack` and `struct.unpack`, whose format is read when the C++ is generated."""

import ast
import re
import struct

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BYTES, INT
from gentask.codegen.lowering.builders import make_tuple
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.formatting import template_text
from gentask.codegen.lowering.prelude_calls import call_prelude
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.syntax import has_positional
from gentask.codegen.lowering.temporaries import evaluated_once, with_steps
from gentask.codegen.prelude import packing

_VALUES = types.ListType(INT)
_MOST_BYTES = 256


@attrs.frozen
class _Field:
    code: str
    start: int
    size: int
    is_little: bool

    @property
    def is_float(self) -> bool:
        return self.code in "efd"

    def style(self) -> list[Expr]:
        flags = [self.is_little] if self.is_float else [self.is_little, self.code.islower()]
        return list(map(constant, flags))


def _layout(template: Expr) -> tuple[list[_Field], int]:
    """The fields and the size. Every machine that CANN runs on is little-endian, with 64 bits."""
    text = template_text(template)
    match = re.fullmatch(r"([@=<>!]?)((?:\s*[0-9]{0,3}[xbBhHiIlLqQefd])*)\s*", text, re.ASCII)
    if match is None or struct.calcsize(text) > _MOST_BYTES:
        hint = f"Use the codes of ints, floats and padding, for up to {_MOST_BYTES} bytes."
        raise Refusal(f"the struct format {text!r} cannot be translated", hint=hint)
    order = before = match[1]
    fields = []
    for count, code in re.findall("([0-9]*)([a-zA-Z])", match[2]):
        size = struct.calcsize(order + code)
        before += count + code
        end = struct.calcsize(before)
        starts = range(end - size * int(count or 1), end, size) if code != "x" else ()
        fields += [_Field(code, start, size, order not in (">", "!")) for start in starts]
    return fields, struct.calcsize(text)


def lower_calcsize(scope: Scope, node: ast.Call) -> Expr | None:
    if not has_positional(node, 1):
        return None
    return constant(_layout(scope.lower(node.args[0]))[1])


def lower_pack(scope: Scope, node: ast.Call) -> Expr | None:
    if not node.args or node.keywords:
        return None
    fields, size = _layout(scope.lower(node.args[0]))
    steps, values = _values(scope, node.args[1:], len(fields))
    if len(values) != len(fields):
        reason = f"this format has {len(fields)} fields for {len(values)} values"
        raise Refusal(reason, hint="Pass one value for each field.")
    lists: list[Expr] = []
    end = 0
    for field, value in zip(fields, values, strict=True):
        if len(fields) > 1:
            evaluation, value = evaluated_once(value, "value")
            steps += evaluation
        pack = packing.pack_float if field.is_float else packing.pack_int
        lists += _zeros(field.start - end)
        lists.append(call_prelude(scope, pack, value, constant(field.size), *field.style()))
        end = field.start + field.size
    lists += _zeros(size - end)
    joined = lists[0] if lists else ir.Display(_VALUES, ())
    for part in lists[1:]:
        joined = scope.apply(_VALUES, Op.CONCATENATE, [joined, part])
    return with_steps(steps, scope.apply(BYTES, Op.FROM_BYTE_VALUES, [joined]))


def _values(scope: Scope, nodes: list[ast.expr], count: int) -> tuple[ir.Body, list[Expr]]:
    if not any(isinstance(node, ast.Starred) for node in nodes):
        return scope.in_order(list(map(scope.lower, nodes)))
    listed = scope.lower(ast.List(nodes, ast.Load()))
    steps, items = evaluated_once(
        scope.call(packing.checked_count, listed, constant(count)), "values"
    )
    (item,) = types.parts(items.type)
    return steps, [ir.Apply(item, Op.ITEM, (items, constant(index))) for index in range(count)]


def _zeros(count: int) -> list[Expr]:
    return [ir.Display(_VALUES, (constant(0),) * count)] if count else []


def lower_unpack(scope: Scope, node: ast.Call) -> Expr | None:
    if not has_positional(node, 2):
        return None
    fields, size = _layout(scope.lower(node.args[0]))
    checked = call_prelude(scope, packing.checked_values, scope.lower(node.args[1]), constant(size))
    steps, data = evaluated_once(checked, "data")
    values = []
    for field in fields:
        span = [data, constant(field.start), constant(field.start + field.size)]
        part = scope.apply(_VALUES, Op.SLICE, span, [None, *[types.optional(INT)] * 2])
        unpack = packing.unpack_float if field.is_float else packing.unpack_int
        values.append(call_prelude(scope, unpack, part, *field.style()))
    return with_steps(steps, make_tuple(values))
