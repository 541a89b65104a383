"""One declaration of an operator, with the places that it was read from."""

import enum
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import attrs

from gentask.ge.api import Operator
from gentask.ge.cpp_reading import UnknownValue, attribute_value
from gentask.ge.definition import Attr, dtype_name
from gentask.ge.errors import InputError, Location

# What people write for a dtype, though GE has no such name. Keys are without `DT_`.
_MEANT = {"HALF": "FLOAT16", "FP16": "FLOAT16", "BFLOAT16": "BF16", "FLOAT64": "DOUBLE"}
_MEANT |= {"FP32": "FLOAT", "FLOAT32": "FLOAT"}
_MEANT |= {"FP8_E5M2": "FLOAT8_E5M2", "FP8_E4M3FN": "FLOAT8_E4M3FN"}


def meant_dtype(name: object) -> str:
    """GE's name for a dtype, also from such spellings as `fp32` and `DT_BFLOAT16`."""
    return dtype_name(_MEANT.get(str(name).upper().removeprefix("DT_"), name))


class Form(enum.Enum):
    """How a prototype is written. Where two disagree, the earlier form is believed."""

    REG_OP = "REG_OP"
    OP_DEF = "OpDef"
    MSOPGEN = "msopgen JSON"
    PYTHON = "Python"


@attrs.frozen
class Prototype:
    """An operator as a file declares it. `places` is keyed like `("inputs", "x")`."""

    operator: Operator
    form: Form
    location: Location
    places: Mapping[tuple[str, str], Location]
    warnings: tuple[str, ...]
    disagreements: tuple[str, ...] = ()
    losses: tuple[str, ...] = ()  # what an OpDef that is generated from `operator` would lack


@attrs.define
class Draft:
    """A prototype while it is being read."""

    type: str
    form: Form
    location: Location
    members: dict[str, list[Any]] = attrs.Factory(dict)
    places: dict[tuple[str, str], Location] = attrs.Factory(dict)
    warnings: list[str] = attrs.Factory(list)
    losses: list[str] = attrs.Factory(list)

    def add(self, key: str, member: Any, location: Location) -> None:
        """Append to the `Operator` argument `key`."""
        if (key, member.name) in self.places:
            raise InputError(f"{member.name!r} is among its {key} twice", location)
        self.places[key, member.name] = location
        self.members.setdefault(key, []).append(member)

    def warn(self, message: str, location: Location) -> None:
        self.warnings.append(f"{location}: {self.type}: {message}")

    def lose(self, what: str, location: Location) -> None:
        self.losses.append(f"{location}: {self.type}: a generated OpDef will lack {what}")

    def known(self, spell: Callable[[object], str], name: object, at: Location) -> str | None:
        """GE's name for a dtype or format; else None, with a warning."""
        try:
            return spell(name)
        except InputError as error:
            self.warn(f"left out {error.message}", at)
            return None

    def with_default(self, attr: Attr, evaluate: Callable[[], object], at: Location) -> Attr:
        """`attr` with a default from C++; as it is, with a warning, if that has no clear value."""
        try:
            return Attr(attr.name, attr.type, attribute_value(attr.type, evaluate()))
        except (UnknownValue, InputError):
            reason = f"cannot work out the default of {attr.name!r} as {attr.type}"
            self.warn(f"{reason}, so the attribute became required", at)
            return attr

    @contextmanager
    def reading(self, location: Location) -> Iterator[None]:
        """Give errors the operator's name and this place."""
        try:
            yield
        except InputError as error:
            message = f"{self.type}: {error.message}"
            raise InputError(message, error.location or location, hint=error.hint) from None

    def finish(self, **keys: Any) -> Prototype:
        keys |= self.members
        with self.reading(self.location):
            operator = Operator(self.type, **keys)
        operator.location = self.location
        warnings = tuple(dict.fromkeys(self.warnings))
        losses = tuple(dict.fromkeys(self.losses))
        return Prototype(operator, self.form, self.location, self.places, warnings, losses=losses)
