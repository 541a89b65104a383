"""Text with fields in it: f-strings, `str.format` and `%`."""

import ast
import itertools
import string
import sys
from collections import Counter
from collections.abc import Iterator

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import FLOAT, INT, STR, Kind
from gentask.codegen.lowering import floats, specs
from gentask.codegen.lowering.builders import known_value, split_steps, tuple_items, tuple_members
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.printing import Printer, concatenated
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal, an
from gentask.codegen.lowering.specs import NESTED, Spec
from gentask.codegen.lowering.syntax import has_positional
from gentask.codegen.lowering.temporaries import evaluated_once, with_steps


def lower_f_string(scope: Scope, node: ast.JoinedStr, *, is_message: bool = False) -> Expr:
    parts = []
    for part in node.values:
        if not isinstance(part, ast.FormattedValue):
            parts.append(scope.lower(part))
            continue
        pieces = part.format_spec.values if isinstance(part.format_spec, ast.JoinedStr) else []
        values = [scope.lower(part.value), *(_spec_piece(scope, piece) for piece in pieces)]
        steps, (value, *spec) = scope.in_order(values) if pieces else ((), values)
        conversion = "" if part.conversion < 0 else chr(part.conversion)
        parts.append(with_steps(steps, _field(Printer(scope, is_message), value, conversion, spec)))
    return concatenated(scope, parts)


def _spec_piece(scope: Scope, node: ast.expr) -> Expr:
    is_bare = isinstance(node, ast.FormattedValue) and node.conversion < 0 and not node.format_spec
    return scope.lower(node.value if is_bare else node)  # type: ignore[attr-defined]


def _field(printer: Printer, value: Expr, conversion: str, pieces: list[Expr]) -> Expr:
    if conversion == "a" and not printer.is_message:
        raise Refusal("!a cannot be translated", hint="Use !r.")
    text, nested = "", []
    for piece in pieces:
        if (known := known_value(piece)) is not None:
            text += format(known)
        elif piece.type is INT:
            text += NESTED
            nested.append(piece)
        else:
            hint = "Only a width or a precision can be computed, and each is an int."
            raise Refusal("this format is not known when the C++ is generated", hint=hint)
    return printer.field(value, conversion, Spec.parse(text, nested) if text else None)


def template_text(template: Expr) -> str:
    if template.type is STR and isinstance(text := known_value(template), str):
        return text
    hint = "Write it as a literal or a module constant, or use an f-string."
    raise Refusal("this template is not known when the C++ is generated", hint=hint)


def lower_format(scope: Scope, node: ast.Call) -> Expr | None:
    """The built-in function `format`."""
    if not has_positional(node, 1, 2):
        return None
    value, *spec = map(scope.lower, node.args)
    return concatenated(scope, [_field(Printer(scope), value, "", spec)])


def lower_format_method(scope: Scope, node: ast.Call, *, is_message: bool = False) -> Expr | None:
    """`str.format`. The first argument of `node` is the template."""
    if not node.args or not all(keyword.arg for keyword in node.keywords):
        return None
    template = template_text(scope.lower(node.args[0]))
    given = {str(index): argument for index, argument in enumerate(node.args[1:])}
    given |= {str(keyword.arg): keyword.value for keyword in node.keywords}
    try:
        template.format(*[_Anything()] * len(node.args[1:]), **dict.fromkeys(given, _Anything()))
    except (ValueError, LookupError, AttributeError, TypeError, MemoryError) as error:
        hint = "Give each field one argument. Read attributes and items in the argument."
        raise Refusal(f"this template does not suit its arguments: {error!r}", hint=hint) from None

    fields = list(_fields(template, itertools.count()))
    uses = Counter(name for field in fields for name in _names(field))
    steps, ordered = _before_showing(scope, [scope.lower(argument) for argument in given.values()])
    values = dict(zip(given, ordered, strict=True))
    if not uses.keys() <= values.keys():
        hint = "Read it in the argument instead, as in '{}'.format(x.size)."
        raise Refusal("a field of this template reads an attribute or an item", hint=hint)
    if list(uses.elements()) != list(given):
        for name, value in values.items():
            evaluation, values[name] = evaluated_once(value, "value")
            steps += evaluation

    def text_of(field: _Field) -> Expr:
        if isinstance(field, str):
            return constant(field)
        name, conversion, spec = field
        pieces = [
            values[p[0]] if isinstance(p, tuple) and p[1:] == ("", []) else text_of(p) for p in spec
        ]
        return _field(Printer(scope, is_message), values[name], conversion, pieces)

    return with_steps(steps, concatenated(scope, list(map(text_of, fields))))


def _before_showing(scope: Scope, values: list[Expr]) -> tuple[ir.Body, list[Expr]]:
    """Unlike an f-string, a template shows no value until all of them have been evaluated."""
    may_change = any(types.is_mutable(part) for v in values for part in types.within(v.type))
    if may_change and ir.effect(*values) is ir.Effect.WRITES:
        return scope.all_evaluated(values, "value")
    return scope.in_order(values)


class _Anything:
    """Accepts any format spec, so that Python itself can check the rest of a template."""

    def __format__(self, spec: str) -> str:
        return ""


_Field = str | tuple[str, str, list["_Field"]]  # text; or an argument, a conversion and a spec


def _fields(template: str, numbers: Iterator[int]) -> Iterator[_Field]:
    for text, name, spec, conversion in string.Formatter().parse(template):
        if text:
            yield text
        if name is not None:
            yield name or str(next(numbers)), conversion or "", list(_fields(spec or "", numbers))


def _names(field: _Field) -> list[str]:
    return [] if isinstance(field, str) else [field[0], *(n for p in field[2] for n in _names(p))]


def percent(scope: Scope, template: Expr, right: Expr, *, is_message: bool = False) -> Expr:
    """`template % right`."""
    steps, right = split_steps(right)
    if isinstance(right, ir.Display) and isinstance(right.type, types.TupleType):
        values = list(right.items)
        if not _is_compiled_as_f_string(template):
            evaluation, values = _before_showing(scope, values)
            steps += evaluation
    elif tuple_members(right.type):
        evaluation, whole = evaluated_once(right, "values")
        steps, values = steps + evaluation, tuple_items(whole)
    elif _may_be_tuple(types.without_none(right.type)):
        hint = "List the values, as in (a, b); or write (value,) to show this one whole."
        raise Refusal(f"% cannot tell how many values {an(right.type)} has", hint=hint)
    else:
        values = [right]
    parts = percent_parts(Printer(scope, is_message), template_text(template), values)
    return with_steps(steps, concatenated(scope, parts))


def _is_compiled_as_f_string(template: Expr) -> bool:
    """From 3.11 on, Python does that to a literal template that has only `%s`, `%r` and `%a`."""
    kinds = {field[4] for field in specs.PERCENT_FIELD.finditer(template_text(template))}
    return sys.version_info >= (3, 11) and isinstance(template, ir.Literal) and kinds <= set("sra%")


def _may_be_tuple(type: types.Type) -> bool:
    return types.kind_of(type) in (Kind.TUPLE, Kind.SEQUENCE) or bool(tuple_members(type))


def percent_parts(
    printer: Printer, template: str, values: list[Expr], *, is_log: bool = False
) -> list[Expr]:
    """The parts of `template % values`. A log call never fails, so there `%d` also shows None."""
    fields = list(specs.PERCENT_FIELD.finditer(template))
    styles = {field: specs.from_percent(field) for field in fields if field[0] != "%%"}
    if len(styles) != len(values):
        reason = f"this template has {len(styles)} fields for {len(values)} values"
        raise Refusal(reason, hint="Write one % field for each value, or an f-string.")
    parts, end, remaining = [], 0, iter(values)
    for field in fields:
        parts.append(constant(template[end : field.start()]))
        end = field.end()
        if field not in styles:
            parts.append(constant("%"))
            continue
        value, (conversion, spec) = next(remaining), styles[field]
        if not conversion and is_log and isinstance(value.type, types.OptionalType):
            conversion, spec = "s", ""
        elif not conversion:
            value = _as_number(printer.scope, value)
            if value.type is FLOAT and spec.endswith("d"):
                value = ir.Apply(INT, Op.TRUNCATE, (value,))
        parts.append(_field(printer, value, conversion, [constant("" if spec == "d" else spec)]))
    return [*parts, constant(template[end:])]


def _as_number(scope: Scope, value: Expr) -> Expr:
    if not floats.is_number(value.type):
        raise Refusal(f"this % field takes a number, not {an(value.type)}", hint="Use %s.")
    return scope.require(value, FLOAT if floats.is_float(value) else INT)
