"""Advice on what to write instead, when an exception comes from writing Python like GE's C++."""

import ast
import linecache
import traceback
from collections.abc import Iterator, Mapping
from functools import lru_cache
from types import FrameType

from gentask.ge import api
from gentask.ge.errors import GenTaskError
from gentask.ge.user_code import is_library

_CLASSES = (
    api.Context,
    api.KernelLaunchInfo,
    api.ArgDescInfo,
    api.ComputeNodeInfo,
    api.RuntimeAttrs,
    api.AnchorInstanceInfo,
    api.TensorDesc,
    api.StorageShape,
    api.Shape,
    api.StreamInfo,
    api.SyncResInfo,
)


def with_advice(reason: str, error: BaseException) -> str:
    """`reason`, followed by advice if `error` comes from a habit of GE's C++."""
    advice = _advice_on(error)
    return f"{reason}; {advice}" if advice else reason


def _advice_on(error: BaseException) -> str:
    if isinstance(error, AttributeError):
        return api.advice_on_member(error.obj, error.name) if error.name else ""
    if isinstance(error, NameError):
        return api.advice_on_global(error.name or "")
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if not is_library(frame):
            return next(filter(None, _advice_on_line(error, frame, line)), "")
    return ""


def _advice_on_line(error: BaseException, frame: FrameType, line: int) -> Iterator[str]:
    """Look in the source line for the cause, since these exceptions do not name it."""
    for node in _nodes_at("".join(linecache.getlines(frame.f_code.co_filename)), line):
        match error, node:
            case TypeError(), ast.Call(ast.Attribute() as member, arguments):
                for cls in _owners(member, frame.f_locals):
                    yield api.advice_on_call(cls, member.attr, len(arguments))
            case GenTaskError() | AssertionError(), ast.If(test) | ast.Assert(test):
                if _compares_a_status(test, frame.f_locals):
                    yield api.NO_STATUSES
            case ImportError(), ast.ImportFrom("gentask.ge", names):
                yield from (api.advice_on_global(alias.name) for alias in names)


@lru_cache(maxsize=64)  # the search meets the same exception on many nodes
def _nodes_at(source: str, line: int) -> list[ast.expr | ast.stmt]:
    try:
        nodes = [
            node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.expr | ast.stmt)
        ]
    except (SyntaxError, ValueError):  # the file has changed since it was loaded
        return []
    return [node for node in nodes if node.lineno <= line <= (node.end_lineno or 0)]


def _compares_a_status(test: ast.expr, variables: Mapping[str, object]) -> bool:
    match test:
        case ast.Compare(ast.Call(ast.Attribute(attr=name) as member)) if name.startswith("set_"):
            return any(hasattr(cls, name) for cls in _owners(member, variables))
    return False


def _owners(member: ast.Attribute, variables: Mapping[str, object]) -> list[type]:
    """The API classes that may have this member. The user's expression is never evaluated."""
    if isinstance(member.value, ast.Name):
        return [cls for cls in _CLASSES if isinstance(variables.get(member.value.id), cls)]
    return list(_CLASSES)
