"""Finding the module that defines a constant, so that its C++ goes into that module's file."""

import ast
import linecache
from types import FunctionType, ModuleType
from typing import Any

from gentask.codegen.lowering.source import parse
from gentask.codegen.lowering.statics import Static
from gentask.ge.cases import file_of_class


def origin_of(static: Static, reader: FunctionType) -> tuple[str, str]:
    """The constant's name in the file that defines it, and that file."""
    here = reader.__code__.co_filename
    if isinstance(static.owner, type):
        return static.name, file_of_class(static.owner) or here
    if isinstance(static.owner, ModuleType):
        return _followed(static.name, vars(static.owner)) or (static.name, here)
    is_global = static.owner is None and static.name not in reader.__code__.co_freevars
    return (is_global and _followed(static.name, reader.__globals__)) or (static.name, here)


def _followed(name: str, namespace: dict[str, Any], depth: int = 8) -> tuple[str, str] | None:
    """Follow `from module import name`, with the `__import__` that loaded the importing file."""
    file = str(namespace.get("__file__"))
    if not file.endswith(".py") or name not in namespace:
        return None
    for statement in parse("".join(linecache.getlines(file))).tree.body if depth else ():
        if not isinstance(statement, ast.ImportFrom):
            continue
        for alias in statement.names:
            if (alias.asname or alias.name) in (name, "*"):
                original = name if alias.name == "*" else alias.name
                builtins = namespace["__builtins__"]  # a module in `__main__`, and else a dict
                load = getattr(builtins, "__dict__", builtins)["__import__"]
                other = vars(load(statement.module or "", namespace, {}, ["_"], statement.level))
                if original in other and other[original] is namespace[name]:
                    return _followed(original, other, depth - 1)
    return name, file
