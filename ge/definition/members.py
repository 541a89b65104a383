"""Checks on the names in a definition, and on its lists of named members."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Protocol, TypeVar

from gentask.ge.errors import InputError


class _Named(Protocol):
    @property
    def name(self) -> str: ...


_Member = TypeVar("_Member", bound=_Named)


def is_identifier(name: object) -> bool:
    """Whether GE accepts it as the name of an operator, a port or an attribute."""
    return isinstance(name, str) and bool(re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", name))


def identifier(name: str) -> str:
    """`name`, after checking it with `is_identifier`."""
    if not is_identifier(name):
        raise InputError(f"{name!r} cannot be a name in GE: use ASCII letters, digits and '_'")
    return name


def members_of(given: Iterable[_Member], cls: type[_Member], what: str) -> tuple[_Member, ...]:
    """`given` as a tuple. Its items must be in a fixed order, of this class, with unique names."""
    if not isinstance(given, Iterable) or isinstance(given, str | set | frozenset):
        raise InputError(f"{what} must be a list of ge.{cls.__name__} objects, not {given!r}")
    members = tuple(given)
    for member in members:
        if not isinstance(member, cls):
            raise InputError(f"{what} must be ge.{cls.__name__} objects, not {member!r}")
    for name, count in Counter(member.name for member in members).items():
        if count > 1:
            raise InputError(f"{what} have the name {name!r} {count} times")
    return members
