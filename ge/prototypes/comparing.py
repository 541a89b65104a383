"""Where two declarations of one operator differ."""

import struct
from array import array
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import attrs

from gentask.ge.definition import DTYPES, Attr, Output, Port, expand_sets
from gentask.ge.errors import Location
from gentask.ge.prototypes.prototype import Form, Prototype
from gentask.ge.wording import listing

NOUNS = {"inputs": "input", "outputs": "output", "attrs": "attribute"}


class Claim(NamedTuple):
    """What one declaration says, and where."""

    fact: str
    form: Form
    location: Location

    def __str__(self) -> str:
        return f"{self.fact} in the {self.form.value} ({self.location})"


@attrs.frozen
class Disagreement:
    """One difference between two declarations. `doubted` is the one that should be changed."""

    op_type: str
    subject: str  # the start of the message, such as "input 'x' is"
    trusted: Claim
    doubted: Claim
    is_harmless: bool = False  # no build and no graph goes wrong

    @property
    def location(self) -> Location:
        return self.doubted.location

    @property
    def reason(self) -> str:
        return f"{self.subject} {self.doubted.fact} here, but {self.trusted}"

    def __str__(self) -> str:
        return f"{self.op_type}: {self.subject} {self.trusted} but {self.doubted}"


def pair_names(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    """Map each of our names to theirs.

    A name that only one side has is taken as a renaming of the unmatched name at the same place.
    """
    pairs = {name: name for name in ours if name in theirs}

    def unmatched(names: Sequence[str]) -> dict[int, list[str]]:
        """The names that one side has alone, by the number of shared names before them."""
        found: dict[int, list[str]] = {}
        shared = 0
        for name in names:
            if name in pairs:
                shared += 1
            else:
                found.setdefault(shared, []).append(name)
        return found

    here, there = unmatched(ours), unmatched(theirs)
    for position, names in here.items():
        pairs |= dict(zip(names, there.get(position, ()), strict=False))
    return {name: pairs[name] for name in ours if name in pairs}


def moved(pairs: dict[str, str], theirs: Sequence[str]) -> list[str]:
    """Our names that are in another order in theirs.

    Only shared names are compared, since one missing member would shift all the later ones.
    """
    shared = (name for name in theirs if name in pairs.values())
    return [name for name, other in zip(pairs, shared, strict=True) if pairs[name] != other]


def place_of(prototype: Prototype, key: str, name: str) -> Location:
    return prototype.places.get((key, name), prototype.location)


def claim_of(prototype: Prototype, key: str, name: str, fact: str) -> Claim:
    return Claim(fact, prototype.form, place_of(prototype, key, name))


def disagreements_of(ours: Prototype, theirs: Prototype) -> Iterator[Disagreement]:
    """Each difference in ports, attributes, their order or their defaults."""
    for key, noun in NOUNS.items():
        a, b = ({m.name: m for m in _members(each, key)} for each in (ours, theirs))
        # An AI CPU kernel reads its attributes by name, so its OpDef need list none.
        if is_by_name := key == "attrs" and theirs.is_for_ai_cpu:
            a = {name: attr for name, attr in a.items() if name in b}
        pairs = pair_names([*a], [*b])
        out_of_order = [] if is_by_name else moved(pairs, [*b])
        unpaired = [name for name in b if name not in pairs.values()]
        for name in (*a, *unpaired):
            other = pairs.get(name, name)
            facts = []
            if name not in pairs or name in out_of_order:
                facts.append((_index(a, name), _index(b, other)))
            if name != other:
                facts.append((f"called {name!r}", f"called {other!r}"))
            if name in pairs:
                is_unread = name in ours.unread_defaults or other in theirs.unread_defaults
                if not _agree(a[name], b[other], is_unread=is_unread):
                    facts.append((_described(a[name]), _described(b[other])))
            for here, there in facts:
                sides = claim_of(ours, key, name, here), claim_of(theirs, key, other, there)
                yield Disagreement(ours.operator.type, f"{noun} {name!r} is", *sides)


class ExtraDtypes(NamedTuple):
    """Dtypes that an OpDef gives a port, and that another declaration lacks."""

    key: str
    name: str
    dtypes: Sequence[str]
    listed: Location
    missing: Location


def extra_dtypes(other: Prototype, op_def: Prototype, *, of_configs: bool) -> Iterator[ExtraDtypes]:
    """The dtypes that the OpDef lists for a port, and the other declaration does not.

    The opposite is not reported: a REG_OP also serves other engines and SoCs, so it often lists
    more.
    """
    symbols = {symbol.name: symbol.any_dtype for symbol in other.operator.symbols}
    holders = op_def.operator, *(op_def.operator.configs if of_configs else ())
    for key in ("inputs", "outputs"):
        ours = {port.name: port for port in getattr(other.operator, key)}
        taken: dict[str, list[str]] = {}
        for port in (port for holder in holders for port in getattr(holder, key)):
            taken.setdefault(port.name, []).extend(port.dtypes + port.any_dtype)
        for name, theirs in pair_names([*ours], [*taken]).items():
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
            Claim("listed", op_def.form, extra.listed),
            Claim("missing", other.form, extra.missing),
            is_harmless=other.form is not Form.REG_OP,  # only that one reaches GE
        )


def _members(prototype: Prototype, key: str) -> list[Any]:
    """The inputs, outputs or attributes, including the ports that only some SoCs have."""
    op = prototype.operator
    added = [] if key == "attrs" else [p for config in op.configs for p in getattr(config, key)]
    members: dict[str, Any] = {}
    for member in (*getattr(op, key), *added):
        members.setdefault(member.name, member)
    return list(members.values())


def _index(members: dict[str, Any], name: str) -> str:
    return f"at index {[*members].index(name)}" if name in members else "missing"


def _agree(a: Port | Attr, b: Port | Attr, *, is_unread: bool) -> bool:
    if isinstance(a, Attr) and isinstance(b, Attr):
        (kind, default), (other_kind, other_default) = _as_stored(a), _as_stored(b)
        return kind == other_kind and (is_unread or _is_close(default, other_default))
    assert isinstance(a, Port) and isinstance(b, Port)
    if isinstance(a, Output):  # a REG_OP cannot mark one optional
        return (a.kind == "dynamic") == (b.kind == "dynamic")
    return a.kind == b.kind


def _as_stored(attr: Attr) -> tuple[str, object]:
    """An attribute's type and default. An OpDef has no Type, and uses the Int that GE stores."""
    if attr.type == "Type":
        return "Int", attr.default and DTYPES[attr.default].value
    if attr.type == "ListType":
        return "ListInt", attr.default and tuple(DTYPES[name].value for name in attr.default)
    return attr.stored_type, attr.default


def _is_close(a: object, b: object) -> bool:
    """Whether two defaults are equal. Floats may differ in the last of GE's 32 bits."""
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
