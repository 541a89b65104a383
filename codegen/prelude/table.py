"""Which function or class of the prelude stands for which of Python's."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Class = TypeVar("_Class", bound=type)

# The keys are the real functions. A call takes the first replacement that accepts its arguments.
REPLACEMENTS: dict[object, list[Any]] = {}
# The keys are the prelude's classes, and the values are the library's.
STANDS_FOR: dict[type, type] = {}


def replaces(owner: object, name: str) -> Callable[[_Function], _Function]:
    """Translate calls of `owner.name` as calls of the decorated function."""
    real = getattr(owner, name, None)

    def register(replacement: _Function) -> _Function:
        # The user's code has run already, and may have put something else under this name.
        is_foreign = isinstance(real, FunctionType) and real.__globals__ is not vars(owner)
        if getattr(real, "__name__", None) == name and not is_foreign:
            REPLACEMENTS.setdefault(real, []).append(replacement)
        return replacement

    return register


def stands_for(real: type) -> Callable[[_Class], _Class]:
    """Show the decorated class to the user as `real`, and hide the attributes that `real` lacks."""

    def register(replacement: _Class) -> _Class:
        STANDS_FOR[replacement] = real
        return replacement

    return register


def is_in_prelude(function: object) -> bool:
    """Whether a module of the prelude defines this function."""
    return type(function) is FunctionType and function.__globals__.get("__package__") == __package__
