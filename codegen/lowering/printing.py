"""Any value as text: what `str`, `repr` and `format` give."""

import enum
from collections.abc import Callable
from typing import Any

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, FLOAT, INT, NONE, STR, Kind
from gentask.codegen.lowering import classes, enums
from gentask.codegen.lowering.builders import cases_of, has_value
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.dispatch import first_that_holds
from gentask.codegen.lowering.iteration import as_list
from gentask.codegen.lowering.prelude_calls import call_prelude
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.source import Refusal, an
from gentask.codegen.lowering.specs import Spec, shown
from gentask.codegen.lowering.temporaries import (
    evaluated_once,
    for_effects,
    loop_item,
    new_container,
    with_steps,
)
from gentask.codegen.lowering.truths import defines
from gentask.codegen.prelude import formats

_ALPHABETS = {
    "b": "01",
    "o": "01234567",
    "d": "0123456789",
    "x": "0123456789abcdef",
    "X": "0123456789ABCDEF",
}


_SHOWN_BY: dict[object, tuple[str, ...]] = {
    repr: ("__repr__",),
    str: ("__str__", "__repr__"),
    format: ("__format__", "__str__", "__repr__"),
}


def concatenated(scope: Scope, parts: list[Expr]) -> Expr:
    """The parts joined into one text. Each is text, an int or a bool, and may also be None."""
    merged: list[Expr] = []
    for part in parts:
        if merged and isinstance(part, ir.Literal) and isinstance(merged[-1], ir.Literal):
            merged[-1] = constant(f"{merged[-1].value}{part.value}")
        elif part != constant(""):
            merged.append(part)
    if len(merged) < 2 and all(part.type is STR for part in merged):
        return merged[0] if merged else constant("")
    steps, merged = scope.in_order(merged)
    return with_steps(steps, ir.Apply(STR, Op.FORMAT, tuple(merged)))


@attrs.frozen
class Printer:
    """Each method gives a part for `concatenated`."""

    scope: Scope
    # The text of a failure or a log call is for people, so it may differ from Python's.
    is_message: bool = False

    def field(self, value: Expr, conversion: str = "", spec: Spec | None = None) -> Expr:
        """The text of `f"{value!conversion:spec}"`."""
        if conversion:
            value = self.plain(value, str if conversion == "s" else repr)
            return self._text(concatenated(self.scope, [value]), spec) if spec else value
        if spec is None:
            return self.plain(value, format)
        value = unwrapped(value)
        if value.type is STR:
            return self._text(value, spec)
        if isinstance(value.type, types.EnumType | types.FlagType):
            if _formats_as_its_value(value.type.cls):
                is_text = issubclass(value.type.cls, str)
                base = enums.as_base(value) if is_text else self.scope.require(value, INT)
                return self.field(base, "", spec)
            if isinstance(value.type, types.EnumType) and not defines(value.type, "__format__"):
                return self.field(value, "s", spec)
        if value.type in (INT, BOOL) and spec.kind in ("", "s", *_ALPHABETS):
            return self._int(value, spec)
        if value.type in (INT, BOOL, FLOAT):
            return self._float(value, spec)
        hint = "Convert it first: write !s before the colon, or use int(...)."
        raise Refusal(f"{an(value.type)} cannot take the format {shown(spec.text)}", hint=hint)

    def plain(self, value: Expr, show: Callable[[Any], str]) -> Expr:
        """The text of `show(value)`, where `show` is `str`, `repr` or `format`."""
        type = types.without_none(value.type)
        if isinstance(value, ir.Literal) and not (self.is_message and _is_enum(type)):
            return constant(show(value.value))
        if type in (INT, BOOL, types.UNKNOWN) or (type is STR and show is not repr):
            return value
        if self.is_message and type is STR:
            return ir.Apply(STR, Op.QUOTED, (self.scope.convert(value, types.optional(STR)),))
        if self.is_message and _is_simple_list(type):
            return value
        if value.type is not type:
            steps, value = evaluated_once(value, "value")
            text = self.plain(ir.Apply(type, Op.KNOWN_VALUE, (value,)), show)
            present = concatenated(self.scope, [text])
            return with_steps(
                steps, ir.Conditional(STR, has_value(value), present, constant("None"))
            )
        if type is NONE:
            return with_steps(for_effects(value), constant("None"))
        if type is STR:
            return call_prelude(self.scope, formats.quoted, value)
        if type is FLOAT:
            return call_prelude(self.scope, formats.float_text, self._certain(value))
        if isinstance(type, types.UnionType):
            steps, value = evaluated_once(value, "value")
            texts = [
                (test, concatenated(self.scope, [self.plain(one, show)]))
                for test, one in cases_of(value)
            ]
            return with_steps(steps, first_that_holds(self.scope, texts))
        if isinstance(type, types.ErrorType) and self.is_message:
            return ir.Apply(STR, Op.ERROR_TEXT, (value,))
        if isinstance(type, types.RecordType | types.KnownType | types.FlagType):
            if method := next((name for name in _SHOWN_BY[show] if defines(type, name)), None):
                spec = [constant("")] * (method == "__format__")
                return self.scope.require(self.scope.call_method(value, method, *spec), STR)
            if isinstance(type, types.FlagType) and (
                self.is_message or _shows_number(type.cls, show)
            ):
                return ir.Apply(INT, Op.RETYPE, (value,))
        if isinstance(type, types.EnumType):
            return enums.label(value) if self.is_message else _member_text(value, type.cls, show)
        return self._container(value)

    def _container(self, value: Expr) -> Expr:
        steps, value = evaluated_once(value, "value")
        match value.type:
            case types.TupleType(items):
                members = [("", ir.Member(t, value, index)) for index, t in enumerate(items)]
                parts = self._members("(", members, ",)" if len(items) == 1 else ")")
            case types.RecordType(cls, fields) if self.is_message:
                members = [(f"{name}=", ir.Member(t, value, name)) for name, t in fields]
                parts = self._members(f"{(value.type.stands_for or cls).__name__}(", members, ")")
            case types.DictType(value=held, cls=cls) if cls is dict or self.is_message:
                parts = [constant("{"), self._joined(value, held), constant("}")]
            case types.SetType() if self.is_message:
                parts = [constant("{"), self._joined(value), constant("}")]
            case types.ViewType() | types.RangeType() if self.is_message:
                parts = [constant("["), self._joined(value), constant("]")]
            case types.ListType(kind=Kind.TUPLE) if not self.is_message:
                is_single = ir.Apply(BOOL, Op.EQUAL, (ir.Apply(INT, Op.LEN, (value,)), constant(1)))
                end = ir.Conditional(STR, is_single, constant(",)"), constant(")"))
                parts = [constant("("), self._joined(value), end]
            case types.ListType(kind=kind) if kind is Kind.LIST or self.is_message:
                parts = [constant("["), self._joined(value), constant("]")]
            case _:
                hint = "Show its parts, or make it a list with list(...) or sorted(...)."
                raise Refusal(f"{an(value.type)} cannot be turned into text", hint=hint)
        return with_steps(steps, concatenated(self.scope, parts))

    def _members(self, start: str, members: list[tuple[str, ir.Member]], end: str) -> list[Expr]:
        parts = [constant(start)]
        for index, (label, member) in enumerate(members):
            parts += [constant(f", {label}" if index else label), self.plain(member, repr)]
        return [*parts, constant(end)]

    def _joined(self, container: Expr, dict_value: types.Type | None = None) -> Expr:
        items, type = as_list(self.scope, container, any_order=self.is_message)
        if type is types.UNKNOWN:
            return constant("")
        item, texts = loop_item(type), new_container(types.ListType(STR))
        parts = [self.plain(ir.local(item), repr)]
        if dict_value:
            held = ir.Apply(dict_value, Op.LOOK_UP, (container, ir.local(item)))
            parts += [constant(": "), self.plain(held, repr)]
        add = ir.Apply(NONE, Op.COLLECT, (ir.local(texts), concatenated(self.scope, parts)))
        steps = (
            ir.Declare(texts, ir.Display(texts.type, ())),
            ir.For(item, items, (ir.Evaluate(add),)),
        )
        return with_steps(steps, ir.Apply(STR, Op.JOIN, (constant(", "), ir.local(texts))))

    def _text(self, text: Expr, spec: Spec) -> Expr:
        spec.check("")
        if spec.precision:
            text = call_prelude(self.scope, formats.cut, text, spec.precision)
        layout = constant(spec.fill), constant(spec.align or "<"), spec.width
        return call_prelude(self.scope, formats.pad, text, *layout)

    def _int(self, number: Expr, spec: Spec) -> Expr:
        spec.check(0)
        kind = spec.kind or "d"
        prefix = f"0{kind}" if spec.has_prefix and kind != "d" else ""
        style = constant(_ALPHABETS[kind]), constant(prefix)
        is_zero_filled = (spec.fill, spec.number_align) == ("0", "=")
        is_plain = isinstance(spec.width, ir.Literal) and (is_zero_filled or not spec.width.value)
        if is_plain and not (spec.plus or spec.separator):
            return self.scope.apply(STR, Op.DIGITS, [number, *style, spec.width], [INT])
        return call_prelude(self.scope, formats.format_int, number, *style, *_layout(spec))

    def _float(self, number: Expr, spec: Spec) -> Expr:
        spec.check(0.5)
        if spec.has_prefix:
            raise Refusal("# cannot be translated in the format of a float", hint="Remove it.")
        precision = constant(-1)
        if spec.precision:
            precision = spec.precision
            if not isinstance(precision, ir.Literal):
                precision = call_prelude(self.scope, formats.checked_size, precision)
        style = self._certain(number), constant(spec.kind), precision
        return call_prelude(self.scope, formats.format_float, *style, *_layout(spec))

    def _certain(self, number: Expr) -> Expr:
        """The last bit of a power may be uncertain. A message shows either value."""
        needs_end = self.is_message and number.type is FLOAT
        return ir.Apply(FLOAT, Op.LOW_END, (number,)) if needs_end else number


def _layout(spec: Spec) -> list[Expr]:
    return [*map(constant, (spec.plus, spec.separator, spec.fill, spec.number_align)), spec.width]


def _shows_number(cls: type[enum.Flag], show: Callable[[Any], str]) -> bool:
    return all(show(member) == str(member.value) for member in cls.__members__.values())


def _formats_as_its_value(cls: type[enum.Enum]) -> bool:
    """Whether a format spec applies to a member's value. This depends on the version of Python."""
    return (
        issubclass(cls, int | str)
        and not classes.has_own_method(cls, "__format__")
        and all(format(member, ">99") == format(member.value, ">99") for member in cls)
        and not classes.has_own_method(cls, "__str__")
    )


def _is_enum(type: types.Type) -> bool:
    return isinstance(type, types.EnumType)


def _is_simple_list(type: types.Type) -> bool:
    """Whether the support header can show it in a message."""
    return isinstance(type, types.ListType) and (
        types.without_none(type.item) in (INT, STR, BOOL) or _is_simple_list(type.item)
    )


def _member_text(member: Expr, cls: type[enum.Enum], show: Callable[[Any], str]) -> Expr:
    """A member's text depends on the version of Python, so the running Python fills a table."""
    table = constant({each: show(each) for each in cls}, f"{cls.__name__}_{show.__name__}")
    return ir.Apply(STR, Op.LOOK_UP, (table, member))
