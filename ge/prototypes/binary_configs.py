"""Reading `*_binary.json`, the list of an operator's precompiled kernels for one SoC."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs
import msgspec

from gentask.ge.errors import InputError, Location
from gentask.ge.files import read_text
from gentask.ge.prototypes.comparing import NOUNS, Claim, Disagreement, claim_of, moved, pair_names
from gentask.ge.prototypes.msopgen import place_in_json
from gentask.ge.prototypes.prototype import Form, Prototype
from gentask.ge.wording import listing

_KINDS = {"str": "string", "liststr": "liststring"}


class _Member(msgspec.Struct, frozen=True):
    name: str = ""
    dtype: str | None = None


_Entry = _Member | tuple[_Member | None, ...] | None  # a dynamic port is a list; an absent one null


class _Binary(msgspec.Struct):
    inputs: tuple[_Entry, ...] = ()
    outputs: tuple[_Entry, ...] = ()
    attrs: tuple[_Entry, ...] | None = None


class _File(msgspec.Struct):
    op_type: str
    op_list: list[_Binary]


@attrs.frozen
class BinaryConfig:
    """A `*_binary.json` file. Order matters: a kernel gets ports and attributes by position."""

    path: Path
    op_type: str
    _text: str
    _binaries: Sequence[_Binary]

    @property
    def type_place(self) -> Location:
        return self._place("op_type", "")

    def disagreements_with(self, declared: Prototype) -> Iterator[Disagreement]:
        op = declared.operator.definition.for_soc(self.path.parent.name)
        for key in NOUNS:
            lists = dict.fromkeys(getattr(binary, key) or () for binary in self._binaries)
            ours = {member.name: member for member in getattr(op, key)}
            found = {}
            for entries in lists:
                members = [
                    entry[0] if isinstance(entry, tuple) and entry else entry for entry in entries
                ]
                given = [
                    m or _Member(name)
                    for m, name in zip(members, [*ours, *[""] * len(entries)], strict=False)
                ]
                facts = tuple((m.name, m.dtype if key == "attrs" else None) for m in given)
                found[facts] = given
            for given in found.values():
                yield from self._compare(declared, key, ours, given)

    def _compare(
        self, declared: Prototype, key: str, ours: dict[str, Any], given: Sequence[_Member]
    ) -> Iterator[Disagreement]:
        def differs(subject: str, here: str, there: str, name: str, other: str) -> Disagreement:
            doubted = Claim(there, Form.BINARY, self._place(key, other))
            return Disagreement(self.op_type, subject, claim_of(declared, key, name, here), doubted)

        noun, names = NOUNS[key], [member.name for member in given]
        if len(set(names)) < len(names):  # a repeated name says nothing of the order
            names = [*list(ours)[: len(names)], *(f"{n} again" for n in names[len(ours) :])]
        pairs = pair_names([*ours], names)
        if shifted := moved(pairs, names):
            theirs = [name for name in names if name in map(pairs.get, shifted)]
            yield differs(
                f"the order of {noun}s is", listing(shifted), listing(theirs), shifted[0], theirs[0]
            )
        if extra := [name for name in names if name not in pairs.values()]:
            yield differs(
                f"{noun} {listing(map(repr, extra))} is", "missing", "listed", "", extra[0]
            )
        if lacking := [name for name in ours if name not in pairs]:
            found = differs(
                f"{noun} {listing(map(repr, lacking))} is", "listed", "missing", lacking[0], ""
            )
            # The compiler gives the last attributes their defaults.
            have_defaults = key == "attrs" and all(ours[n].default is not None for n in lacking)
            yield attrs.evolve(
                found, is_harmless=have_defaults and lacking == [*ours][-len(lacking) :]
            )
        for name, other in pairs.items():
            if name != other:
                found = differs(
                    f"{noun} {name!r} is", f"called {name!r}", f"called {other!r}", name, other
                )
                yield attrs.evolve(found, is_harmless=True)
            spelt = given[names.index(other)].dtype
            if key == "attrs" and spelt and _kind(spelt) != ours[name].stored_type.lower():
                yield differs(f"{noun} {name!r} is", ours[name].type, spelt, name, other)

    def _place(self, key: str, name: str) -> Location:
        return place_in_json(str(self.path), self._text, key, name)


def read_binary_config(path: Path) -> BinaryConfig:
    text = read_text(path)
    try:
        file = msgspec.json.decode(text, type=_File)
    except (msgspec.DecodeError, RecursionError) as error:
        reason = f"this is not a binary configuration: {error}"
        raise InputError(reason, Location(str(path))) from None
    return BinaryConfig(path, file.op_type, text, file.op_list)


def _kind(spelt: str) -> str:
    """`list_int`, `listInt` and `list_int64` are one kind."""
    plain = re.sub(r"u(?=int)|[_\d]", "", spelt.lower())
    return _KINDS.get(plain, plain)
