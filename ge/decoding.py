"""Checking values that come from JSON or from a definition."""

import reprlib
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any

import msgspec

from gentask.ge.errors import InputError
from gentask.ge.wording import did_you_mean

Int64 = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]
Size = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
Uint32 = Annotated[int, msgspec.Meta(ge=0, le=2**32 - 1)]
# What a C string can hold: no NUL and no lone surrogate.
Text = Annotated[str, msgspec.Meta(pattern="\\A[^\0\ud800-\udfff]*\\Z")]


def expect(value: object, type: Any, what: str) -> Any:
    """`value` converted to `type`. If it does not fit, an `InputError` calls it `what`."""
    try:
        return msgspec.convert(value, type)
    except (msgspec.ValidationError, UnicodeError) as error:
        reason = str(error).removesuffix(" - at `$[...]`")  # msgspec names no key of a dict
        if "regex" in reason or isinstance(error, UnicodeError):
            reason = "text cannot hold a NUL or a lone surrogate"
        raise InputError(
            f"{what}: {reason[:1].lower()}{reason[1:]}; found {reprlib.repr(value)}"
        ) from None


def expect_list(values: object, item: Any, what: str) -> list[Any]:
    """As `expect`, for a list. It takes a generator too, but never the letters of a str."""
    if isinstance(values, Iterable) and not isinstance(values, str | bytes | dict):
        values = list(values)
    return list(expect(values, list[item], what))


def expect_env(value: object) -> dict[str, str]:
    """`value` as a process's environment variables."""
    env: dict[str, str] = expect(value, dict[Text, Text], "env")
    for name in env:
        if not name or "=" in name:
            raise InputError(f"env: {name!r} cannot be the name of a variable")
    return env


def without_empty(keys: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out the keys that are null, false or empty, as cases do."""
    return {key: value for key, value in keys.items() if value}


def known_keys(value: object, known: Collection[str], what: str) -> Mapping[str, Any]:
    """`value` as a JSON object. Any key that is not `known` is an error."""
    found: Mapping[str, Any] = expect(value, dict[str, Any], what)
    for key in found:
        if key not in known:
            raise InputError(f"{what} has no key {key!r}; {did_you_mean(key, known)}")
    return found
