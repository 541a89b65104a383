"""Making one operator of several declarations, and saying where they differ."""

from array import array
from collections.abc import Iterator, Sequence
from typing import Any

import attrs

from gentask.ge.api import Operator
from gentask.ge.definition import Attr, Output, Port, expand_sets
from gentask.ge.prototypes.prototype import Form, Prototype

_NOUNS = {"inputs": "input", "outputs": "output", "attrs": "attribute"}


def merge(declarations: Sequence[Prototype]) -> Prototype:
    """The first REG_OP's ports and attributes, with what only an OpDef or JSON file can say."""
    if len(declarations) == 1:
        return declarations[0]
    firsts: dict[Form, Prototype] = {}
    warnings: list[str] = []
    for each in declarations:
        first = firsts.setdefault(each.form, each)
        if first is each:
            warnings += each.warnings
        elif str(first.operator.to_json()) != str(each.operator.to_json()):
            reason = f"skipped this {each.form.value}, which differs from that at {first.location}"
            warnings.append(f"{each.location}: {each.operator.type}: {reason}")
    main, *others = (firsts[form] for form in Form if form in firsts)
    disagreements = [line for other in others for line in disagreements_of(main, other)]
    op = main.operator
    if others and main.form == Form.REG_OP:
        warnings += _extra_dtypes(main, others[0])
        op = _completed(op, others[0].operator)
    return attrs.evolve(
        main,
        operator=op,
        warnings=tuple(warnings),
        disagreements=tuple(disagreements),
        losses=tuple(loss for each in firsts.values() for loss in each.losses),
    )


def disagreements_of(ours: Prototype, theirs: Prototype) -> Iterator[str]:
    """Each difference in ports, attributes, their order or their defaults."""

    def side(prototype: Prototype, key: str, name: str, fact: str) -> str:
        place = prototype.places.get((key, name), prototype.location)
        return f"{fact} in the {prototype.form.value} ({place})"

    for key, noun in _NOUNS.items():
        a, b = ({m.name: m for m in getattr(each.operator, key)} for each in (ours, theirs))
        a_at, b_at = ({name: index for index, name in enumerate(each)} for each in (a, b))
        # One missing member moves all later ones, so order is judged among the shared ones.
        pairs = zip((n for n in a if n in b), (n for n in b if n in a), strict=True)
        moved = {name for name, other in pairs if name != other}
        for name in a | b:
            if name not in a or name not in b:
                facts = [
                    [f"at index {at[name]}" if name in at else "missing" for at in (a_at, b_at)]
                ]
            else:
                facts = [[f"at index {at[name]}" for at in (a_at, b_at)]] * (name in moved)
                if _compared(a[name], key) != _compared(b[name], key):
                    facts.append([_described(a[name]), _described(b[name])])
            for here, there in facts:
                both = f"{side(ours, key, name, here)} but {side(theirs, key, name, there)}"
                yield f"{ours.operator.type}: {noun} {name!r} is {both}"


def _compared(member: Port | Attr, key: str) -> object:
    if isinstance(member, Attr):
        return member.type.replace("Ascend", ""), _as_stored(member.default)
    # A REG_OP cannot mark an output optional.
    return member.kind == "dynamic" if key == "outputs" else member.kind


def _as_stored(value: Any) -> object:
    """GE keeps a float in 32 bits, so `0.1f` and `0.10000000149` are one default."""
    if isinstance(value, tuple):
        return tuple(map(_as_stored, value))
    return array("f", [value + 0.0]).tobytes() if isinstance(value, float) else value


def _described(member: Port | Attr) -> str:
    if isinstance(member, Port):
        return member.kind
    if member.default is None:
        return f"a required {member.type}"
    default = list(member.default) if isinstance(member.default, tuple) else member.default
    return f"{member.type} with default {default!r}"


def _extra_dtypes(reg_op: Prototype, other: Prototype) -> Iterator[str]:
    """Only this direction is sure: an OpDef may list further dtypes for one SoC."""
    symbols = {symbol.name: symbol.any_dtype for symbol in reg_op.operator.symbols}
    for key in ("inputs", "outputs"):
        ours = {port.name: port for port in getattr(reg_op.operator, key)}
        for port in getattr(other.operator, key):
            own = ours.get(port.name)
            listed = own and (own.any_dtype or symbols.get(own.symbol))
            if listed and "ALL" not in listed:
                allowed = expand_sets(listed)
                if extra := [name for name in _dtypes(port) if name not in allowed]:
                    yield (
                        f"{other.places[key, port.name]}: {other.operator.type}: {port.name!r} "
                        f"takes {', '.join(extra)}, which the REG_OP "
                        f"({reg_op.places[key, port.name]}) does not list"
                    )


def _dtypes(port: Port) -> tuple[str, ...]:
    return expand_sets(port.dtypes + port.any_dtype)


def _completed(reg_op: Operator, other: Operator) -> Operator:
    sides = {}
    for key in ("inputs", "outputs"):
        theirs = {port.name: port for port in getattr(other, key)}
        sides[key] = [_completed_port(port, theirs.get(port.name)) for port in getattr(reg_op, key)]
    strings = {attr.name for attr in reg_op.attrs if attr.stored_type == "String"}
    groups = [name for name in other.groups if name in strings]
    return reg_op.replace(
        **sides, groups=groups, socs=other.socs, other_socs=other.other_socs, configs=other.configs
    )


def _completed_port(port: Port, other: Port | None) -> Port:
    if other is None:
        return port
    port = attrs.evolve(
        port, formats=other.formats, any_format=other.any_format, settings=other.settings
    )
    if other.kind == "optional" and isinstance(port, Output) and port.kind == "required":
        port = attrs.evolve(port, kind="optional")
    return attrs.evolve(port, dtypes=other.dtypes, any_dtype=()) if other.dtypes else port
