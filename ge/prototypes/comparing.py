"""Where two declarations of one operator differ."""

import struct
from array import array
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import attrs

from gentask.ge.definition import DTYPES, Attr, Output, Port, expand_sets
from gentask.ge.errors import Location, listing
from gentask.ge.prototypes.prototype import Form, Prototype

NOUNS = {"inputs": "input", "outputs": "output", "attrs": "attribute"}


class Side(NamedTuple):
    """What one declaration says."""

    fact: str
    form: Form
    location: Location

    def __str__(self) -> str:
        return f"{self.fact} in the {self.form.value} ({self.location})"


@attrs.frozen
class Disagreement:
    """`mended` is the side that should give way."""

    op_type: str
    subject: str  # with its verb
    trusted: Side
    mended: Side
    is_harmless: bool = False  # no build and no graph goes wrong

    @property
    def location(self) -> Location:
        return self.mended.location

    @property
    def reason(self) -> str:
        return f"{self.subject} {self.mended.fact} here, but {self.trusted}"

    def __str__(self) -> str:
        return f"{self.op_type}: {self.subject} {self.trusted} but {self.mended}"


def paired(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    """Their name for each of ours. A name that only one side has is a rename of its counterpart."""
    pairs = {name: name for name in ours if name in theirs}

    def gaps(names: Sequence[str]) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        shared = 0
        for name in names:
            shared += name in pairs
            found.setdefault(shared, []).extend([name] * (name not in pairs))
        return found

    here, there = gaps(ours), gaps(theirs)
    for position, names in here.items():
        pairs |= dict(zip(names, there.get(position, ()), strict=False))
    return {name: pairs[name] for name in ours if name in pairs}


def moved(pairs: dict[str, str], theirs: Sequence[str]) -> list[str]:
    """One missing member shifts all later ones, so order is judged among the shared ones."""
    shared = (name for name in theirs if name in pairs.values())
    return [name for name, other in zip(pairs, shared, strict=True) if pairs[name] != other]


def place_of(prototype: Prototype, key: str, name: str) -> Location:
    return prototype.places.get((key, name), prototype.location)


def side_of(prototype: Prototype, key: str, name: str, fact: str) -> Side:
    return Side(fact, prototype.form, place_of(prototype, key, name))


def disagreements_of(ours: Prototype, theirs: Prototype) -> Iterator[Disagreement]:
    """Each difference in ports, attributes, their order or their defaults."""
    for key, noun in NOUNS.items():
        a, b = ({m.name: m for m in _members(each, key)} for each in (ours, theirs))
        # An AI CPU kernel reads its attributes by name, so its OpDef need list none.
        if is_by_name := key == "attrs" and theirs.is_for_ai_cpu:
            a = {name: attr for name, attr in a.items() if name in b}
        pairs = paired([*a], [*b])
        out_of_order = [] if is_by_name else moved(pairs, [*b])
        unpaired = [name for name in b if name not in pairs.values()]
        for name in (*a, *unpaired):
            other = pairs.get(name, name)
            indices = [_index(a, name), _index(b, other)]
            facts = [indices] * (name not in pairs or name in out_of_order)
            if name in pairs:
                facts += [[f"called {name!r}", f"called {other!r}"]] * (name != other)
                is_unread = name in ours.unread_defaults or other in theirs.unread_defaults
                if not _is_alike(a[name], b[other], is_unread=is_unread):
                    facts.append([_described(a[name]), _described(b[other])])
            for here, there in facts:
                sides = side_of(ours, key, name, here), side_of(theirs, key, other, there)
                yield Disagreement(ours.operator.type, f"{noun} {name!r} is", *sides)


class ExtraDtypes(NamedTuple):
    """Dtypes that an OpDef gives a port, and that another declaration lacks."""

    key: str
    name: str
    dtypes: Sequence[str]
    listed: Location
    missing: Location


def extra_dtypes(other: Prototype, op_def: Prototype, *, of_configs: bool) -> Iterator[ExtraDtypes]:
    """The reverse is usual: a REG_OP also serves other engines and other SoCs."""
    symbols = {symbol.name: symbol.any_dtype for symbol in other.operator.symbols}
    holders = op_def.operator, *(op_def.operator.configs if of_configs else ())
    for key in ("inputs", "outputs"):
        ours = {port.name: port for port in getattr(other.operator, key)}
        taken: dict[str, list[str]] = {}
        for port in (port for holder in holders for port in getattr(holder, key)):
            taken.setdefault(port.name, []).extend(port.dtypes + port.any_dtype)
        for name, theirs in paired([*ours], [*taken]).items():
            port = ours[name]
            allowed = port.dtypes + port.any_dtype or symbols.get(port.symbol or "", ())
            extra = [
                each for each in expand_sets(taken[theirs]) if each not in expand_sets(allowed)
            ]
            if extra and allowed and "ALL" not in allowed:
                at = op_def.dtype_places.get((key, theirs, extra[0]), place_of(op_def, key, theirs))
                yield ExtraDtypes(key, name, extra, at, place_of(other, key, name))


def dtype_disagreements(other: Prototype, op_def: Prototype) -> Iterator[Disagreement]:
    for extra in extra_dtypes(other, op_def, of_configs=True):
        yield Disagreement(
            other.operator.type,
            f"{listing(extra.dtypes)} for {NOUNS[extra.key]} {extra.name!r} is",
            Side("listed", op_def.form, extra.listed),
            Side("missing", other.form, extra.missing),
            is_harmless=other.form is not Form.REG_OP,  # only that one reaches GE
        )


def _members(prototype: Prototype, key: str) -> list[Any]:
    """With the ports that only some SoCs have."""
    op = prototype.operator
    added = [] if key == "attrs" else [p for config in op.configs for p in getattr(config, key)]
    members: dict[str, Any] = {}
    for member in (*getattr(op, key), *added):
        members.setdefault(member.name, member)
    return list(members.values())


def _index(members: dict[str, Any], name: str) -> str:
    return f"at index {[*members].index(name)}" if name in members else "missing"


def _is_alike(a: Port | Attr, b: Port | Attr, *, is_unread: bool) -> bool:
    if isinstance(a, Attr) and isinstance(b, Attr):
        (kind, default), (other_kind, other_default) = _as_stored(a), _as_stored(b)
        return kind == other_kind and (is_unread or _is_close(default, other_default))
    assert isinstance(a, Port) and isinstance(b, Port)
    if isinstance(a, Output):  # a REG_OP cannot mark one optional
        return (a.kind == "dynamic") == (b.kind == "dynamic")
    return a.kind == b.kind


def _as_stored(attr: Attr) -> tuple[str, object]:
    """An OpDef has no Type, so it declares such an attribute as the Int that GE stores."""
    if attr.type == "Type":
        return "Int", attr.default and DTYPES[attr.default].value
    if attr.type == "ListType":
        return "ListInt", attr.default and tuple(DTYPES[name].value for name in attr.default)
    return attr.stored_type, attr.default


def _is_close(a: object, b: object) -> bool:
    """GE keeps a float in 32 bits, and people round the last of those either way."""
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(_is_close, a, b))
    if isinstance(a, float) and isinstance(b, float):
        x, y = struct.unpack("2i", array("f", [a + 0.0, b + 0.0]))
        return bool(abs(x - y) <= 1)
    return a == b


def _described(member: Port | Attr) -> str:
    if isinstance(member, Port):
        return member.kind
    if member.default is None:
        return f"a required {member.type}"
    default = list(member.default) if isinstance(member.default, tuple) else member.default
    return f"{member.type} with default {default!r}"
