"""Calling any member of `ge.Context` for the stand-in. Its annotations decode the arguments."""

from functools import cache
from typing import Any, get_args, get_type_hints

from gentask import ge
from gentask.checks.cpp.wire import Value, optional, unpack
from gentask.ge.errors import SUCCESS


def call_context(context: ge.Context, request: bytes) -> list[Value]:
    """The reply: the status, and then the result unless it is None."""
    name, *fields = unpack(request)
    try:
        result = getattr(context, name.decode())
        if callable(result):
            result = result(*map(_decoded, _parameter_hints(name.decode()), fields))
    except ge.GenTaskError as error:
        return [error.status]
    return [SUCCESS, *optional(result)]


@cache
def _parameter_hints(name: str) -> list[Any]:
    hints = get_type_hints(getattr(ge.Context, name))
    return [hint for parameter, hint in hints.items() if parameter != "return"]


def _decoded(hint: Any, field: bytes) -> object:
    if items := get_args(hint):
        return [_decoded(items[0], item) for item in unpack(field)]
    return field.decode() if hint is str else hint(int(field))
