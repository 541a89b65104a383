"""Checking values that come from JSON or from a definition."""

import reprlib
from collections.abc import Collection, Mapping
from typing import Annotated, Any

import msgspec

from gentask.ge.errors import InputError, did_you_mean

Int64 = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]
Size = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
Uint32 = Annotated[int, msgspec.Meta(ge=0, le=2**32 - 1)]
# What a C string can hold: no NUL and no lone surrogate.
Text = Annotated[str, msgspec.Meta(pattern="\\A[^\0\ud800-\udfff]*\\Z")]


def expect(value: object, type: Any, what: str) -> Any:
    """`value` as `type`, or an error that names `what` and the place inside it."""
    try:
        return msgspec.convert(value, type)
    except (msgspec.ValidationError, UnicodeError) as error:
        reason = str(error).removesuffix(" - at `$[...]`")  # msgspec names no key of a dict
        if "regex" in reason or isinstance(error, UnicodeError):
            reason = "text cannot hold a NUL or a lone surrogate"
        raise InputError(
            f"{what}: {reason[:1].lower()}{reason[1:]}; found {reprlib.repr(value)}"
        ) from None


def known_keys(value: object, known: Collection[str], what: str) -> Mapping[str, Any]:
    """`value` as a JSON object that has no keys but these."""
    found: Mapping[str, Any] = expect(value, dict[str, Any], what)
    for key in found:
        if key not in known:
            raise InputError(f"{what} has no key {key!r}; {did_you_mean(key, known)}")
    return found
