"""Calling any member of `ge.Context` for the stand-in. Its annotations decode the arguments."""

from functools import cache, partial
from typing import Any, get_args, get_type_hints

from gentask import ge
from gentask.checks.cpp.wire import Value, optional, unpack
from gentask.ge.errors import SUCCESS

_SETTERS = ("set_int_attr_val", "set_str_attr_val", "set_list_str")


def call_context(context: ge.Context, request: bytes) -> list[Value]:
    """The reply: the status, and then the result unless it is None."""
    encoded_name, *fields = unpack(request)
    name = encoded_name.decode()
    try:
        result = partial(_set_attr, context) if name in _SETTERS else getattr(context, name)
        if callable(result):
            result = result(*map(_decoded, _parameter_hints(name), fields))
    except ge.GenTaskError as error:
        return [error.status]
    return [SUCCESS, *optional(result)]


def _set_attr(context: ge.Context, name: str, value: object) -> None:
    """As in GE, this may change the type of a declared attribute. `ge.Context` refuses that."""
    context.raw.values[name] = tuple(value) if isinstance(value, list) else value


@cache
def _parameter_hints(name: str) -> list[Any]:
    hints = get_type_hints(getattr(ge.Context, name))
    return [hint for parameter, hint in hints.items() if parameter != "return"]


def _decoded(hint: Any, field: bytes) -> Any:
    if items := get_args(hint):
        return [_decoded(items[0], item) for item in unpack(field)]
    return field.decode() if hint is str else hint(int(field))
