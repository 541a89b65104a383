"""Which C++ file each function, constant and type goes to, so that each is written once.

A Python module becomes a unit: a header and a source. What only one operator uses of its own
file stays in that operator's source.
"""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import attrs

from gentask import ge
from gentask.codegen import ir
from gentask.codegen.emit.api_names import ENUMS
from gentask.codegen.emit.definitions import TopLevel, Writer, name_for
from gentask.codegen.emit.names import Names, identifier
from gentask.codegen.emit.places import is_prelude_file
from gentask.codegen.passes import Reach
from gentask.ge import recipes
from gentask.ge.cases import file_of_class

_GE_FOLDER = ge.__path__[0] + os.sep
_PRELUDE = ""  # the home of every module of the prelude, and of what the translator creates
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
        """The file that defines the operator; empty if there is none."""
        source, location = self.op.source, self.op.location
        return str(source) if source and source.is_file() else location.file if location else ""


@attrs.define(eq=False)
class Entity:
    """A function, constant or type that is written once.

    A module is loaded again for each file that imports it, so the IR has several copies of its
    functions. One entity stands for all the copies that give the same C++.
    """

    thing: TopLevel
    home: str  # the Python file that defines it
    needs: Sequence["Entity"]  # those that its C++ names
    operators: list[Callbacks] = attrs.Factory(list)  # those that use it, directly or not
    name: str = ""  # in C++, without a namespace


@attrs.define(eq=False)
class Unit:
    """The C++ of one Python file: an operator's source, or a shared header with its source."""

    python_file: str
    operator: Callbacks | None = None  # None if it is shared
    name: str = ""  # of a shared unit: its namespace, which is also part of its files' names
    entities: list[Entity] = attrs.Factory(list)
    needs: dict["Unit", None] = attrs.Factory(dict)  # used as an ordered set

    @property
    def is_ours(self) -> bool:
        return self.python_file in _OUR_UNITS

    def leads_to(self, other: "Unit") -> bool:
        return any(unit is other or unit.leads_to(other) for unit in self.needs)


class Arrangement:
    """The units of some operators, with the unit and the C++ name of each entity.

    `module_names` holds the name that the unit of each Python file got in an earlier run.
    """

    def __init__(self, operators: Iterable[Callbacks], module_names: Mapping[Path, str]) -> None:
        self.entity_of: dict[TopLevel, Entity] = {}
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
        _name_units(self.shared, module_names)
        for unit in (*self.shared, *self.operators.values()):
            names = Names()
            for entity in unit.entities:
                entity.name = names.declare(entity, name_for(entity.thing))

    def callees(self, callbacks: Callbacks) -> list[Entity]:
        """The entities of the operator's callbacks themselves."""
        return [self.entity_of[function] for function in callbacks.functions.values()]

    def _entities(self, callbacks: Callbacks) -> Iterator[Entity]:
        reach = callbacks.reach
        user_types = [type for type in reach.types if type.cls not in ENUMS]
        things: list[TopLevel] = [*user_types, *reach.constants, *reach.functions]
        for thing in things:
            if thing not in self.entity_of:
                self.entity_of[thing] = self._entity(thing)
            yield self.entity_of[thing]

    def _entity(self, thing: TopLevel) -> Entity:
        """The entity for `thing`: an existing one if that has the same home and the same C++."""
        needs: dict[Entity, None] = {}

        def placeholder(other: TopLevel) -> str:
            if other == thing:
                return name_for(thing)
            needs[self.entity_of[other]] = None
            return f"entity{id(self.entity_of[other])}"

        text = "\n".join(Writer(Names(placeholder)).definition(thing))
        home = _home(thing)
        return self._by_text.setdefault((home, text), Entity(thing, home, list(needs)))

    def _unit_for(self, entity: Entity) -> Unit:
        needed = self._units_of(entity.needs)
        first, *others = entity.operators
        is_at_home = entity.home != _PRELUDE and _real(entity.home) == _real(first.python_file)
        if not others and (is_at_home or any(unit.operator for unit in needed)):
            return self.operators[first]
        # A helper may be called with a class or a function of a module that uses the helper's own
        # module. That copy goes to the calling module, so that no units include each other.
        home = self._shared.setdefault(entity.home, Unit(entity.home))
        choices = sorted([home, *needed], key=lambda unit: unit.is_ours)
        return next(unit for unit in choices if not any(c.leads_to(unit) for c in choices))

    def _units_of(self, entities: Iterable[Entity], but: Unit | None = None) -> list[Unit]:
        return [self.unit_of[entity] for entity in entities if self.unit_of[entity] is not but]


def _home(thing: TopLevel) -> str:
    """The Python file whose unit should hold `thing`. All of `gentask.ge` counts as the recipes."""
    file: str | None
    if isinstance(thing, ir.Function):
        file = thing.location.file
    else:
        file = thing.file if isinstance(thing, ir.Global) else file_of_class(thing.cls)
    if not file or is_prelude_file(file):
        return _PRELUDE
    return recipes.__file__ if file.startswith(_GE_FOLDER) else file


@cache
def _real(file: str) -> Path:
    return Path(file).resolve()


def _name_units(units: Sequence[Unit], module_names: Mapping[Path, str]) -> None:
    taken = {"support", *_OUR_UNITS.values(), *module_names.values()}
    for unit in units:
        path = _real(unit.python_file)
        unit.name = (
            _OUR_UNITS.get(unit.python_file)
            or module_names.get(path)
            or next(name for name in _possible_names(path) if name not in taken)
        )
        taken.add(unit.name)


def _possible_names(module: Path) -> Iterator[str]:
    """The module's name, then that name after more and more of its folders, then with a number."""
    parts = module.parent.parts if module.stem == "__init__" else module.with_suffix("").parts
    for count in itertools.count(1):
        text = "_".join(parts[-count:]) + (f"_{count}" if count > len(parts) else "")
        yield identifier("".join(c if c.isalnum() else "_" for c in text.lower()))
