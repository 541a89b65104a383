"""One declaration of an operator, with the places that it was read from."""

import enum
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from gentask.ge.api import Operator
from gentask.ge.cpp_reading import UnknownValue, attribute_value
from gentask.ge.definition import Attr, dtype_name
from gentask.ge.errors import InputError, Location

AI_CPU_FOLDER = "op_kernel_aicpu"

# What people write for a dtype, though GE has no such name. Keys are without `DT_`.
_MEANT = {"HALF": "FLOAT16", "FP16": "FLOAT16", "BFLOAT16": "BF16", "FLOAT64": "DOUBLE"}
_MEANT |= {"FP32": "FLOAT", "FLOAT32": "FLOAT"}
_MEANT |= {"FP8_E5M2": "FLOAT8_E5M2", "FP8_E4M3FN": "FLOAT8_E4M3FN"}


def meant_dtype(name: object) -> str:
    """GE's name for a dtype, also from such spellings as `fp32` and `DT_BFLOAT16`."""
    return dtype_name(_MEANT.get(str(name).upper().removeprefix("DT_"), name))


class Form(enum.Enum):
    """How a prototype is written. If two disagree, the form that is listed first is trusted."""

    REG_OP = "REG_OP"
    OP_DEF = "OpDef"
    MSOPGEN = "msopgen JSON"
    PYTHON = "Python"
    BINARY = "binary configuration"


class Gap(NamedTuple):
    """A part of a declaration that could not be read, and so could not be compared."""

    reason: str
    location: Location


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
    gaps: tuple[Gap, ...] = ()  # each is among the warnings too
    unread_defaults: frozenset[str] = frozenset()  # the attributes that became required
    dtype_places: Mapping[tuple[str, str, str], Location] = {}  # where a port first gets each
    names_socs: bool = False  # if false, `operator` has every SoC by default

    @property
    def is_for_ai_cpu(self) -> bool:
        """Whether it is an AI CPU OpDef. The vendor keeps one beside the AI Core OpDef."""
        return Path(self.location.file).parent.name == AI_CPU_FOLDER

    @classmethod
    def of_python(cls, op: Operator) -> "Prototype":
        return cls(op, Form.PYTHON, op.location or Location(op.type), {}, ())


@attrs.define
class Draft:
    """A prototype while it is being read."""

    type: str
    form: Form
    location: Location
    members: dict[str, list[Any]] = attrs.Factory(dict)
    places: dict[tuple[str, str], Location] = attrs.Factory(dict)
    config_places: dict[tuple[str, str], Location] = attrs.Factory(dict)  # of the configs' ports
    dtype_places: dict[tuple[str, str, str], Location] = attrs.Factory(dict)
    warnings: list[str] = attrs.Factory(list)
    losses: list[str] = attrs.Factory(list)
    gaps: list[Gap] = attrs.Factory(list)
    unread_defaults: set[str] = attrs.Factory(set)

    def add(self, key: str, member: Any, location: Location) -> None:
        """Append to the `Operator` argument `key`."""
        if (key, member.name) in self.places:
            raise InputError(f"{member.name!r} is among its {key} twice", location)
        self.places[key, member.name] = location
        self.members.setdefault(key, []).append(member)

    def warn(self, message: str, location: Location) -> None:
        self.warnings.append(f"{location}: {self.type}: {message}")

    def miss(self, message: str, location: Location) -> None:
        """Warn that a part of the declaration could not be read."""
        self.warn(message, location)
        self.gaps.append(Gap(message, location))

    def lose(self, what: str, location: Location) -> None:
        """Note something that the prototype has, and that an `Operator` cannot hold."""
        self.losses.append(f"{location}: {self.type}: a generated OpDef will lack {what}")

    def known(self, spell: Callable[[object], str], name: object, at: Location) -> str | None:
        """GE's name for a dtype or a format. An unknown name gives a warning, and None."""
        try:
            return spell(name)
        except InputError as error:
            self.warn(f"left out {error.message}", at)
            return None

    def with_default(self, attr: Attr, evaluate: Callable[[], object], at: Location) -> Attr:
        """`attr` with the default that `evaluate` gives. If that fails, warn and give `attr`."""
        try:
            return Attr(attr.name, attr.type, attribute_value(attr.type, evaluate()))
        except (UnknownValue, InputError):
            reason = f"cannot work out the default of {attr.name!r} as {attr.type}"
            self.miss(f"{reason}, so the attribute became required", at)
            self.unread_defaults.add(attr.name)
            return attr

    @contextmanager
    def reading(self, location: Location) -> Iterator[None]:
        """Add the operator's name and this place to each error in the block."""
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
        return Prototype(
            operator,
            self.form,
            self.location,
            self.config_places | self.places,
            tuple(dict.fromkeys(self.warnings)),
            losses=tuple(dict.fromkeys(self.losses)),
            gaps=tuple(dict.fromkeys(self.gaps)),
            unread_defaults=frozenset(self.unread_defaults),
            dtype_places=self.dtype_places,
            names_socs=keys.get("socs") is not None,
        )
