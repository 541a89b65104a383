"""Reading the format specs of f-strings, `format` and `%`."""

import re

import attrs

from gentask.codegen.ir import Expr
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.source import Refusal, an

# In the text of a spec, this stands for a nested field. No translated text holds a NUL.
NESTED = "\0"
PERCENT_FIELD = re.compile(r"%([-+ #0]*)([0-9]*)(?:\.([0-9]*))?[hlL]?(.?)", re.DOTALL)

_SPEC = re.compile(
    r"(?:([^\0])?([<>=^]))?([-+ ])?(#)?(0)?([0-9]{1,6}|\0)?([,_])?(?:\.([0-9]{1,3}|\0))?"
    r"([bodxXeEfFgGs%])?"
)


@attrs.frozen
class Spec:
    text: str
    fill: str
    align: str  # empty if it is left to the value's type
    plus: str  # what stands before a number that is not negative
    has_prefix: bool
    has_zeros: bool
    width: Expr
    separator: str
    precision: Expr | None
    kind: str

    @classmethod
    def parse(cls, text: str, nested: list[Expr]) -> "Spec":
        if not (match := _SPEC.fullmatch(text)):
            hint = "Use a form such as >8, #06x, .2f or 0{width}b. Only a size can be a field."
            raise Refusal(f"the format {shown(text)} cannot be translated", hint=hint)
        fill, align, sign, prefix, zeros, width, separator, precision, kind = match.groups("")
        fields = iter(nested)

        def size(digits: str) -> Expr:
            return next(fields) if digits == NESTED else constant(int(digits or 0))

        return cls(
            text,
            fill or zeros or " ",
            align,
            sign.strip("-"),
            bool(prefix),
            bool(zeros),
            size(width),
            separator,
            size(precision) if precision else None,
            kind,
        )

    @property
    def number_align(self) -> str:
        return self.align or ("=" if self.has_zeros else ">")

    def check(self, sample: object) -> None:
        """Refuse the spec if Python rejects it for every value of the type of `sample`."""
        try:
            format(sample, self.text.replace(NESTED, "1"))
        except ValueError as error:
            reason = f"the format {shown(self.text)} does not suit {an(type(sample).__name__)}"
            raise Refusal(f"{reason}: {error}", hint="Change it, or convert the value.") from None


def shown(spec: str) -> str:
    return repr(spec.replace(NESTED, "{}"))


def from_percent(field: re.Match[str]) -> tuple[str, str]:
    """The conversion and the spec that do what this `%` field does."""
    flags, width, precision, kind = field.groups()
    places = "" if precision is None else f".{precision or 0}"
    if kind in ("s", "r", "a"):
        return kind, (("<" if "-" in flags else ">") + width if width else "") + places
    if not kind or kind not in "diuoxXeEfFgG" or (places and kind in "diuoxX"):
        hint = "Use %s, %r, %d, %x or %f with flags and a width, or an f-string."
        raise Refusal(f"the field {field[0]!r} cannot be translated", hint=hint)
    align, zeros = ("<", "") if "-" in flags else ("", "0" * ("0" in flags))
    sign = "+" if "+" in flags else " " * (" " in flags)
    prefix = "#" * ("#" in flags)
    return "", f"{align}{sign}{prefix}{zeros}{width}{places}{'d' if kind in 'iu' else kind}"
