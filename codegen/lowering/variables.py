"""A function's variables: their types, and what is known about them at each line.

Types are found by lowering the function again until a pass learns nothing new. `Findings` lasts
through all passes; `Flow` belongs to one point in one pass.
"""

import ast

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import types
from gentask.codegen.ir.types import UNKNOWN, Type


def _same(variable: ir.Variable, other: ir.Variable | None) -> bool:
    """Whether two variables of one name are one, perhaps before and after it was widened."""
    return other is not None and variable.serial == other.serial


@attrs.define
class Flow:
    """What holds on every path to a point of the function."""

    bound: dict[str, ir.Variable] = attrs.Factory(dict)
    not_none: set[str] = attrs.Factory(set)
    owned: set[str] = attrs.Factory(set)  # records that no other name or container refers to
    changeable: set[str] = attrs.Factory(set)  # lists, in variables that also hold constant ones
    ints: set[str] = attrs.Factory(set)  # in variables that also hold floats
    reachable: bool = True

    def copy(self, not_none: frozenset[str] = frozenset()) -> "Flow":
        facts = self.not_none | not_none, set(self.owned), set(self.changeable), set(self.ints)
        return Flow(dict(self.bound), *facts, self.reachable)

    def forget(self, name: str) -> None:
        for names in self._sets().values():
            names.discard(name)

    def merged(self, *others: "Flow") -> "Flow":
        """What holds whichever of these paths was taken."""
        first, *rest = [flow for flow in (self, *others) if flow.reachable] or [self]
        merged = first.copy()
        for flow in rest:
            merged.bound = {n: v for n, v in merged.bound.items() if _same(v, flow.bound.get(n))}
            merged.not_none &= flow.not_none
            merged.owned &= flow.owned
            merged.changeable &= flow.changeable
            merged.ints &= flow.ints
        return merged

    def facts(self) -> set[tuple[str, str]]:
        kinds = {"bound": set(self.bound), **self._sets()}
        return {(kind, name) for kind, names in kinds.items() for name in names}

    def without(self, facts: set[tuple[str, str]]) -> "Flow":
        rest = self.copy()
        for kind, name in facts:
            if kind == "bound":
                rest.bound.pop(name, None)
            else:
                rest._sets()[kind].discard(name)
        return rest

    def _sets(self) -> dict[str, set[str]]:
        return {
            "not_none": self.not_none,
            "owned": self.owned,
            "changeable": self.changeable,
            "ints": self.ints,
        }


@attrs.define
class Findings:
    """What the passes so far have learnt."""

    variables: dict[str, list[ir.Variable]] = attrs.Factory(dict)  # a name may serve several types
    result: Type = UNKNOWN
    lost_in_loops: dict[ast.AST, set[tuple[str, str]]] = attrs.Factory(dict)
    changed: bool = False

    def variable_for(self, name: str, type: Type, current: ir.Variable | None) -> ir.Variable:
        """The variable that takes a value of `type` under this name."""
        known = self.variables.setdefault(name, [])
        for variable in sorted(known, key=lambda variable: not _same(variable, current)):
            if joined := types.join(variable.type, type):
                self.widen(variable, joined)
                return known[variable.serial]
        known.append(ir.Variable(name, type, serial=len(known)))
        return known[-1]

    def widen(self, variable: ir.Variable, type: Type) -> bool:
        """Give one of our variables a wider type from the next pass on."""
        known = self.variables.get(variable.name, [])
        if variable not in known or variable.type == type:
            return False
        known[variable.serial] = attrs.evolve(variable, type=type)
        self.changed = True
        return True

    def lose(self, loop: ast.AST, facts: set[tuple[str, str]]) -> None:
        """These held on entering the loop, but not on going round again."""
        self.lost_in_loops.setdefault(loop, set()).update(facts)
        self.changed |= bool(facts)
