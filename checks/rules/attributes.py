"""The rule on attributes that are asked for by a wrong type or a wrong name."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from gentask import ge
from gentask.checks.rules.subject import Problem, Subject
from gentask.ge.api import AttrLookup, CType, Scalar
from gentask.ge.definition import ITEM_KINDS

# How GE stores each kind of attribute that is a scalar, and what C++ calls that.
_STORED = {
    "Int": (CType(Scalar.INTEGER, 8), "int64_t"),
    "Float": (CType(Scalar.FLOAT, 4), "float"),
    "Bool": (CType(Scalar.BOOL, 1), "bool"),
    "String": (CType(Scalar.CHAR, 1), "char"),
    "Type": (CType(Scalar.INTEGER, 4), "ge::DataType"),
}
_SCALAR_NAMES = {
    Scalar.INTEGER: "{bits}-bit integer",
    Scalar.FLOAT: "{bits}-bit float",
    Scalar.BOOL: "bool",
    Scalar.CHAR: "char",
    Scalar.OTHER: "any type",
}
_NEAR = 0.8  # names with at least this ratio in difflib are taken for misspellings


def attribute_read(subject: Subject) -> Iterator[Problem]:
    lookups = subject.context.reads.lookups.attrs
    declared = {attr.name: attr for attr in subject.op.attrs}
    asked = {lookup.name for lookup in lookups}
    for lookup, calls in lookups.items():
        name, location = lookup.name, calls[0] if calls else None
        if name in declared:
            if reason := _wrong_type(subject, lookup, declared[name]):
                yield Problem("error", None, reason, location)
        elif subject.context.raw.values.get(name) is None and (
            meant := [other for other in declared if other not in asked and _is_near(name, other)]
        ):
            closest = max(meant, key=lambda other: _similarity(name, other))
            reason = f"{subject.op.type} has no attribute {name!r}, so reading it gives nothing"
            yield Problem(
                "warning", None, f"{reason}; did you mean {closest!r}?", location, closest
            )


def _wrong_type(subject: Subject, lookup: AttrLookup, attr: ge.Attr) -> str:
    """Why the lookup does not give the attribute's value. It is empty if there is no mistake."""
    declared = f"the attribute {attr.name!r} is of type {attr.type}"
    if isinstance(lookup.type, CType):
        kind, depth = attr.stored_type, 0
        while kind in ITEM_KINDS:
            kind, depth = ITEM_KINDS[kind], depth + 1
        if attr.type == "Bytes" or kind not in _STORED:
            return ""
        stored, spelling = _STORED[kind]
        if _can_read(lookup.type, stored._replace(depth=depth)):
            return ""
        wrong = f"{declared}, but it is read as {_describe(lookup.type)}"
        return f"{wrong}; GE checks no type, and stores it as {'list of ' * depth}{spelling}"
    # A callback that also asks for the right type is trying one after the other.
    if lookup._replace(type=attr.stored_type) in subject.context.reads.lookups.attrs:
        return ""
    if attr.name in (*subject.result.calc.changes.attrs, *subject.result.late_changes.attrs):
        return ""  # hand-written C++ may have set it to another type
    return f"{declared}, but it is read as {lookup.type}, which never gives its value"


def _can_read(asked: CType, stored: CType) -> bool:
    if asked.scalar is Scalar.OTHER:
        return asked.depth in (0, stored.depth)
    if (asked.size, asked.depth) != (stored.size, stored.depth):
        return False
    # Any integer of one byte holds a bool or a character. `char` itself is how text is read.
    return asked.scalar is stored.scalar or (asked.scalar is Scalar.INTEGER and asked.size == 1)


def _describe(asked: CType) -> str:
    return "list of " * asked.depth + _SCALAR_NAMES[asked.scalar].format(bits=8 * asked.size)


def _is_near(name: str, other: str) -> bool:
    """Swapped letters count too, since in a short name they lower the ratio too much."""
    return _similarity(name, other) >= _NEAR or sorted(name.lower()) == sorted(other.lower())


@lru_cache(maxsize=4096)
def _similarity(name: str, other: str) -> float:
    return SequenceMatcher(None, name.lower(), other.lower()).ratio()
