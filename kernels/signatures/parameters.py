"""Comparing a kernel's declared parameters with an operator's ports, which needs no task."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gentask.ge.definition import Definition
from gentask.ge.errors import Location
from gentask.ge.wording import listing, plain_name
from gentask.kernels.signatures.signature import Declaration

# What authors add to a port's name: `x_gm`, `gmX`, `yOut`.
_AFFIXES = frozenset({"gm", "addr", "ptr", "in", "out", "input", "output", "ref", "optional"})
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


class Mismatch(NamedTuple):
    reason: str
    location: Location | None = None  # in the kernel's source; None if the task is at fault

    def __str__(self) -> str:
        return f"{self.location}: {self.reason}" if self.location else self.reason


def computes_shapes(op: Definition) -> bool:
    """Whether the kernel writes an output's shape, and so takes a buffer for it."""
    return any("OutputShapeDependOnCompute" in port.settings for port in op.outputs)


def parameter_names(op: Definition, *, output_shapes: bool) -> list[str]:
    ports = [port.name for port in (*op.inputs, *op.outputs)]
    return [*ports, *(["output_shapes"] if output_shapes else []), "workspace", "tiling"]


def parameter_faults(
    declared: Declaration, op: Definition, *, output_shapes: bool
) -> Iterator[Mismatch]:
    """The mistakes that make the compiler's call of the function fail."""
    count = len(parameter_names(op, output_shapes=output_shapes))
    if len(declared.parameters) != count:
        shapes = "one for the shapes that it computes, " if output_shapes else ""
        yield Mismatch(
            f"{declared.name} has {len(declared.parameters)} parameters, but {op.type} needs "
            f"{count}: {len(op.inputs)} for inputs, {len(op.outputs)} for outputs, {shapes}"
            "workspace and tiling",
            declared.location,
        )
    for parameter in declared.parameters:
        if not parameter.is_address:
            reason = f"{declared.name} takes `{parameter.text}`, but the entry passes only GM_ADDR"
            yield Mismatch(reason, parameter.location)


def misplaced_parameters(declared: Declaration, op: Definition) -> Iterator[Mismatch]:
    """Parameters that have each other's names.

    Only a full circle counts. If `x1` gets the port x0 and `x2` gets x1, the author may just count
    from 1.
    """
    extra = len(declared.parameters) - len(parameter_names(op, output_shapes=False))
    if extra not in (0, 1):
        return
    names = parameter_names(op, output_shapes=bool(extra))
    meant: dict[int, list[int]] = {}  # for a misnamed parameter, the places that its name suits
    for index, parameter in enumerate(declared.parameters):
        for spell in (plain_name, _core):
            places = [at for at, name in enumerate(names) if spell(name) == spell(parameter.name)]
            if places and spell(parameter.name):
                if index not in places and _core(names[index]) != _core(parameter.name):
                    meant[index] = places
                break
    moved = [index for index in meant if _is_in_circle(index, meant)]
    if moved:
        facts = (f"`{declared.parameters[index].name}` gets {names[index]}" for index in moved)
        reason = f"{declared.name}'s parameters are not in the order of {op.type}'s ports"
        yield Mismatch(f"{reason}: {listing(facts)}", declared.parameters[moved[0]].location)


def _is_in_circle(start: int, meant: dict[int, list[int]]) -> bool:
    reached = list(meant[start])
    for index in reached:  # the list grows during the loop
        reached += (at for at in meant.get(index, ()) if at not in reached)
    return start in reached


def _core(name: str) -> str:
    """The name without the usual prefixes and suffixes."""
    core = "".join(word for word in map(str.lower, _WORD.findall(name)) if word not in _AFFIXES)
    return plain_name(name) if core.isdigit() else core  # `input1` is not `output1`
