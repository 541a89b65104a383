"""Which C++ file each function, constant and type goes to, so that each is written once.

A Python module becomes a unit: a header and a source. What only one operator uses of its own
file stays in that operator's source.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import attrs

from gentask import ge
from gentask.codegen import ir
from gentask.codegen.emit.api_names import ENUMS
from gentask.codegen.emit.definitions import Thing, Writer, name_for
from gentask.codegen.emit.names import Names, identifier
from gentask.codegen.emit.places import is_prelude
from gentask.codegen.passes import Reach
from gentask.ge import recipes
from gentask.ge.cases import file_of_class

_GE_FOLDER = ge.__path__[0] + os.sep
_PRELUDE = ""  # the home of all its modules, and of what the translator makes up
_OUR_UNITS = {recipes.__file__: "recipes", _PRELUDE: "prelude"}


@attrs.frozen(eq=False)
class Callbacks:
    """An operator's callbacks, ready to be written."""

    op: ge.Operator
    functions: Mapping[str, ir.Function]  # by role: "calc_op_param" or "generate_task"
    # GE cannot call a function that has further parameters, so it calls a forwarder in its place.
    forwarders: Mapping[str, ir.Function]
    reach: Reach

    @property
    def python_file(self) -> str:
        source, location = self.op.source, self.op.location
        return str(source) if source and source.is_file() else location.file if location else ""


@attrs.define(eq=False)
class Entity:
    """A function, constant or type. Each load of a module has its own copy; this stands for all."""

    thing: Thing
    home: str  # the Python file
    needs: Sequence["Entity"]
    operators: list[Callbacks] = attrs.Factory(list)  # that reach it
    name: str = ""


@attrs.define(eq=False)
class Unit:
    python_file: str
    operator: Callbacks | None = None  # None if it is shared
    name: str = ""  # of a shared one: its namespace, and the end of its files' names
    entities: list[Entity] = attrs.Factory(list)
    needs: dict["Unit", None] = attrs.Factory(dict)

    @property
    def is_ours(self) -> bool:
        return self.python_file in _OUR_UNITS

    def leads_to(self, other: "Unit") -> bool:
        return any(unit is other or unit.leads_to(other) for unit in self.needs)


class Arrangement:
    """`named` holds the names that the units of some Python files have already."""

    def __init__(self, operators: Iterable[Callbacks], named: Mapping[Path, str]) -> None:
        self.entity_of: dict[Thing, Entity] = {}
        self.unit_of: dict[Entity, Unit] = {}
        self.operators = {each: Unit(each.python_file, each) for each in operators}
        self._shared: dict[str, Unit] = {}
        self._by_text: dict[tuple[str, str], Entity] = {}
        for callbacks in sorted(self.operators, key=lambda each: each.op.type):
            for entity in dict.fromkeys(self._entities(callbacks)):
                entity.operators.append(callbacks)
        for entity in self._by_text.values():  # each comes after those that it needs
            unit = self.unit_of[entity] = self._unit_for(entity)
            unit.entities.append(entity)
            unit.needs |= dict.fromkeys(self._units_of(entity.needs, but=unit))
        self.shared = [unit for unit in self._shared.values() if unit.entities]
        _name_units(self.shared, named)
        for unit in (*self.shared, *self.operators.values()):
            names = Names()
            for entity in unit.entities:
                entity.name = names.declare(entity, name_for(entity.thing))

    def callees(self, callbacks: Callbacks) -> list[Entity]:
        return [self.entity_of[function] for function in callbacks.functions.values()]

    def _entities(self, callbacks: Callbacks) -> Iterator[Entity]:
        reach = callbacks.reach
        user_types = [type for type in reach.types if type.cls not in ENUMS]
        things: list[Thing] = [*user_types, *reach.constants, *reach.functions]
        for thing in things:
            if thing not in self.entity_of:
                self.entity_of[thing] = self._entity(thing, _home(thing) or _PRELUDE)
            yield self.entity_of[thing]

    def _entity(self, thing: Thing, file: str) -> Entity:
        """Two things are copies of each other if they give the same C++."""
        needs: dict[Entity, None] = {}

        def stand_in(other: Thing) -> str:
            if other == thing:
                return name_for(thing)
            needs[self.entity_of[other]] = None
            return f"entity{id(self.entity_of[other])}"

        text = "\n".join(Writer(Names(stand_in)).definition(thing))
        home = _PRELUDE if is_prelude(file) else recipes.__file__ if _is_ours(file) else file
        return self._by_text.setdefault((home, text), Entity(thing, home, list(needs)))

    def _unit_for(self, entity: Entity) -> Unit:
        needed = self._units_of(entity.needs)
        first, *others = entity.operators
        is_at_home = entity.home != _PRELUDE and _real(entity.home) == _real(first.python_file)
        if not others and (is_at_home or any(unit.operator for unit in needed)):
            return self.operators[first]
        # A helper that was given a later module's class or function goes there, as a template's
        # instance would. So no units need each other in a circle.
        home = self._shared.setdefault(entity.home, Unit(entity.home))
        choices = sorted([home, *needed], key=lambda unit: unit.is_ours)
        return next(unit for unit in choices if not any(c.leads_to(unit) for c in choices))

    def _units_of(self, entities: Iterable[Entity], but: Unit | None = None) -> list[Unit]:
        return [self.unit_of[entity] for entity in entities if self.unit_of[entity] is not but]


def _home(thing: Thing) -> str | None:
    if isinstance(thing, ir.Function):
        return thing.location.file
    return thing.file if isinstance(thing, ir.Global) else file_of_class(thing.cls)


def _is_ours(file: str) -> bool:
    return file.startswith(_GE_FOLDER)


@cache
def _real(file: str) -> Path:
    return Path(file).resolve()


def _name_units(units: Sequence[Unit], named: Mapping[Path, str]) -> None:
    """After the module; where two have one name, the later one after its folder too."""
    taken = {"support", *_OUR_UNITS.values(), *named.values()}
    for unit in units:
        path = _real(unit.python_file)
        unit.name = _OUR_UNITS.get(unit.python_file) or named.get(path, "")
        parts = path.parent.parts if path.stem == "__init__" else (*path.parent.parts, path.stem)
        count = 0
        while not unit.name:
            count += 1
            text = "_".join(parts[-count:]) + (f"_{count}" if count > len(parts) else "")
            name = identifier("".join(c if c.isalnum() else "_" for c in text.lower()))
            unit.name = "" if name in taken else name
        taken.add(unit.name)
