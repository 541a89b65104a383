"""Hand-written C++ functions that translated callbacks may call."""

import functools
import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import attrs

from gentask.ge.api.tasks import KernelLaunchInfo
from gentask.ge.errors import InputError

_Function = TypeVar("_Function", bound=Callable[..., Any])


@attrs.frozen
class Extern:
    """Where the C++ of an `@extern` function is."""

    name: str
    header: str
    folder: Path  # of the Python file; `header` and `source` are relative to it
    source: str | None


def extern(
    name: str | None = None, *, header: str, source: str | None = None
) -> Callable[[_Function], _Function]:
    """Make generated code call the C++ function `name`. The Python body runs in its place in tests.

    `header` declares it, and `source` is the file that `verify` compiles to get it.
    """
    if not re.fullmatch(r"[\w./+ -]+", header) or "//" in header:
        raise InputError(f"{header!r} cannot be the file name of an #include")

    def declare(body: _Function) -> _Function:
        cpp_name = body.__name__ if name is None else name
        if not re.fullmatch(r"(::)?[A-Za-z_]\w*(::[A-Za-z_]\w*)*", cpp_name, re.ASCII):
            raise InputError(f"{cpp_name!r} is not the name of a C++ function")

        @functools.wraps(body)
        def call(*arguments: Any, **keywords: Any) -> Any:
            bound = inspect.signature(body).bind(*arguments, **keywords)
            # C++ gets a task list as bytes, so Python must also get and return copies.
            lists = {key: value for key, value in bound.arguments.items() if type(value) is list}
            bound.arguments.update({key: _copies(tasks) for key, tasks in lists.items()})
            result = body(*bound.args, **bound.kwargs)
            for key, tasks in lists.items():
                tasks[:] = _copies(bound.arguments[key])
            return result

        folder = Path(body.__code__.co_filename).resolve().parent
        call.__dict__["extern"] = Extern(cpp_name.removeprefix("::"), header, folder, source)
        return cast(_Function, call)

    return declare


def _copies(items: list[Any]) -> list[Any]:
    return [item.copy() if isinstance(item, KernelLaunchInfo) else item for item in items]
