"""Values that are one of a few known objects: functions, classes, closures, constant objects."""

from collections.abc import Mapping
from typing import Any

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import STR, KnownType
from gentask.codegen.lowering.source import FunctionSource
from gentask.codegen.lowering.syntax import defaults_of


@attrs.frozen
class Live:
    """An object that existed when the module had loaded."""

    value: Any = attrs.field(eq=id)

    @property
    def name(self) -> str:
        facts = getattr(self.value, "__dict__", {})
        given = (
            getattr(self.value, "__name__", None) if callable(self.value) else facts.get("__name__")
        )
        return given if isinstance(given, str) else type(self.value).__name__


@attrs.frozen
class _NestedFunction:
    source: FunctionSource

    @property
    def name(self) -> str:
        return self.source.name


@attrs.frozen
class Closure(_NestedFunction):
    """A nested function. It captures the variables that it reads, and its defaults."""


@attrs.frozen
class Definition(_NestedFunction):
    """A nested function whose name is never given another value.

    It captures nothing yet. Each use of its name makes a `Closure` with the values of that moment.
    """


@attrs.frozen
class Method:
    """A method of the object that it captures as `self`."""

    name: str


@attrs.frozen
class Keywords:
    """What `**kwargs` holds. It captures the values."""

    names: tuple[str, ...]
    name = "**kwargs"


def make(choice: types.Choice, captured: Mapping[str, Expr] | None = None) -> Expr:
    """A value that can only be this choice."""
    values = dict(sorted((captured or {}).items(), key=lambda entry: entry[0]))
    type = KnownType((choice,), tuple((name, value.type) for name, value in values.items()))
    return pack(type, list(values.values()))


def pack(type: KnownType, slots: list[Expr]) -> Expr:
    """A value of `type`, made of one expression for each of `type.slots`."""
    if len(slots) > 1:
        return ir.Display(type, tuple(slots))
    return ir.Apply(type, Op.RETYPE if slots else Op.PLACEHOLDER, tuple(slots))


def unpack(value: Expr) -> tuple[Expr, dict[str, Expr]]:
    """The name of its choice, and what it captured. `value` must be safe to evaluate many times."""
    type = value.type
    assert isinstance(type, KnownType)
    slots: list[Expr]
    match value:
        case ir.Display(_, items):
            slots = list(items)
        case ir.Apply(_, Op.RETYPE, (only,)) if (only.type,) == type.slots:
            slots = [only]
        case _ if len(type.slots) == 1:
            slots = [ir.Apply(type.slots[0], Op.RETYPE, (value,))]
        case _:
            slots = [ir.Member(slot, value, index) for index, slot in enumerate(type.slots)]
    tag = slots.pop(0) if len(type.choices) > 1 else ir.Literal(STR, type.choices[0].name)
    return tag, {name: slot for (name, _), slot in zip(type.captured, slots, strict=True)}


def tags(type: KnownType) -> dict[types.Choice, str]:
    """The text that stands for each choice."""
    found: dict[types.Choice, str] = {}
    seen: dict[str, int] = {}
    for choice in type.choices:
        seen[choice.name] = count = seen.get(choice.name, 0) + 1
        found[choice] = choice.name if count == 1 else f"{choice.name} #{count}"
    return found


def only_choice(type: types.Type) -> types.Choice | None:
    return type.choices[0] if isinstance(type, KnownType) and len(type.choices) == 1 else None


def is_deferred(type: types.Type) -> bool:
    """Whether it may hold code that runs later, on copies of the variables that it reads."""
    return any(
        isinstance(part, types.LazyType) or (isinstance(part, KnownType) and bool(part.captured))
        for part in types.within(type)
    )


def captured_by(choice: types.Choice) -> list[str]:
    match choice:
        case Closure(source):
            return [*source.free, *defaults_of(source.node)]
        case Keywords(names):
            return list(names)
    return ["self"] if isinstance(choice, Method) else []
