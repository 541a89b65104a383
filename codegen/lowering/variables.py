"""A function's variables: their types, and what is known about them at each line.

Types are found by lowering the function again until a pass learns nothing new. `Findings` lasts
through all passes; `Flow` belongs to one point in one pass.
"""

import enum
from collections.abc import Hashable, Iterable

import attrs

from gentask.codegen import ir
from gentask.codegen.ir.types import UNKNOWN, Type

# What the outcome of a test proves: that a name is not None, or that `:=` has bound a variable.
Proofs = frozenset[str | ir.Variable]


class Fact(enum.Enum):
    BOUND = enum.auto()
    NOT_NONE = enum.auto()
    OWNED = enum.auto()
    CHANGEABLE = enum.auto()
    INT = enum.auto()


def _same(variable: ir.Variable, other: ir.Variable | None) -> bool:
    """Whether these are the same variable of one name, though one may have a wider type."""
    return other is not None and variable.serial == other.serial


@attrs.define
class Flow:
    """What is true on every path to one point of the function."""

    bound: dict[str, ir.Variable] = attrs.Factory(dict)
    not_none: set[str] = attrs.Factory(set)
    # The variables that now hold a record which C++ copies, and which nothing else refers to.
    owned: set[str] = attrs.Factory(set)
    # Those that may hold a constant elsewhere, but now hold a container that can change.
    changeable: set[str] = attrs.Factory(set)
    # Those that may hold a float elsewhere, but now hold an int.
    ints: set[str] = attrs.Factory(set)
    reachable: bool = True

    def copy(self, proofs: Proofs = frozenset()) -> "Flow":
        facts = set(self.not_none), set(self.owned), set(self.changeable), set(self.ints)
        copy = Flow(dict(self.bound), *facts, self.reachable)
        copy.assume(proofs)
        return copy

    def assume(self, proofs: Proofs) -> None:
        self.not_none |= {proof for proof in proofs if isinstance(proof, str)}
        self.bound |= {proof.name: proof for proof in proofs if isinstance(proof, ir.Variable)}

    def forget(self, *names: str) -> None:
        for known in self._sets().values():
            known.difference_update(names)

    def merged(self, *others: "Flow") -> "Flow":
        """What is true no matter which of these paths was taken."""
        first, *rest = [flow for flow in (self, *others) if flow.reachable] or [self]
        merged = first.copy()
        for flow in rest:
            merged.bound = {n: v for n, v in merged.bound.items() if _same(v, flow.bound.get(n))}
            merged.not_none &= flow.not_none
            merged.owned &= flow.owned
            merged.changeable &= flow.changeable
            merged.ints &= flow.ints
        return merged

    def facts(self) -> set[tuple[Fact, str]]:
        kinds = {Fact.BOUND: set(self.bound), **self._sets()}
        return {(kind, name) for kind, names in kinds.items() for name in names}

    def without(self, facts: Iterable[tuple[Fact, str]]) -> "Flow":
        rest = self.copy()
        for kind, name in facts:
            if kind is Fact.BOUND:
                rest.bound.pop(name, None)
            else:
                rest._sets()[kind].discard(name)
        return rest

    def _sets(self) -> dict[Fact, set[str]]:
        return {
            Fact.NOT_NONE: self.not_none,
            Fact.OWNED: self.owned,
            Fact.CHANGEABLE: self.changeable,
            Fact.INT: self.ints,
        }


@attrs.define
class Findings:
    """What the passes so far have learnt."""

    result: Type = UNKNOWN
    yielded: Type = UNKNOWN
    lost_in_loops: dict[Hashable, set[tuple[Fact, str]]] = attrs.Factory(dict)
    # For each name that holds a closure or an iterator, the variables that it may have copied.
    copies: dict[str, set[str]] = attrs.Factory(dict)
    outdated: dict[str, str] = attrs.Factory(dict)  # such a name, and the variable that changed
    flags: dict[str, ir.Variable] = attrs.Factory(dict)  # true once that name has a value
    missed: set[str] = attrs.Factory(set)  # names that were read where they may have no value
    changed: bool = False  # this pass has learnt something, so another must follow
    # A name that holds values of unrelated types in turn has one variable for each type.
    _variables: dict[Hashable, list[ir.Variable]] = attrs.Factory(dict)
    _united: set[str] = attrs.Factory(set)  # names whose type depends on the path
    _keys: dict[ir.Variable, Hashable] = attrs.Factory(dict)

    def variable_for(
        self, name: str, type: Type, current: ir.Variable | None = None, place: Hashable = None
    ) -> ir.Variable:
        """The variable that takes a value of `type` under this name, or at a `place` of its own."""
        key = name, place
        known = self._variables.setdefault(key, [])
        for variable in sorted(known, key=lambda variable: not _same(variable, current)):
            if name in self._united and place is None:
                self._replace(known[0], ir.unite(known[0].type, type))
                return known[0]
            if joined := ir.join(variable.type, type):
                self.widen(variable, joined)
                return known[variable.serial]
        self.changed |= name in self.missed and place is None
        known.append(ir.Variable(name, type, serial=len(known)))
        self._keys[known[-1]] = key
        return known[-1]

    def miss(self, name: str) -> None:
        """Note a read where the name may have no value, or values of different types."""
        self.missed.add(name)
        if len(self._variables.get((name, None), ())) > 1 and name not in self._united:
            self._united.add(name)
            self.lost_in_loops.clear()
            self.changed = True

    def only_variable(self, name: str) -> ir.Variable | None:
        known = self._variables.get((name, None), [])
        return known[0] if len(known) == 1 or name in self._united else None

    def latest(self, variable: ir.Variable) -> ir.Variable:
        key = self._keys.get(variable)
        return variable if key is None else self._variables[key][variable.serial]

    def widen(self, variable: ir.Variable, type: Type) -> bool:
        """Let one of our variables hold this type too. The present pass is then discarded."""
        key, latest = self._keys.get(variable), self.latest(variable)
        joined = ir.join(latest.type, type)
        if key is None or joined is None:
            return False
        self._replace(latest, joined)
        return joined != variable.type

    def _replace(self, variable: ir.Variable, type: Type) -> None:
        if type != variable.type:
            key = self._keys[variable]
            self._variables[key][variable.serial] = wider = attrs.evolve(variable, type=type)
            self._keys[wider], self.changed = key, True

    def lose(self, loop: Hashable, facts: set[tuple[Fact, str]]) -> None:
        """Note facts that were true before the loop, but are not when it repeats."""
        self.lost_in_loops.setdefault(loop, set()).update(facts)
        self.changed |= bool(facts)
