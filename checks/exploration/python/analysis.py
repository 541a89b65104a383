"""What is known about a block of statements without running it."""

import ast
import linecache
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from types import FunctionType, ModuleType

from gentask.ge.user_code import is_ours

_LOGGING = ("debug", "info", "warning", "warn", "error", "exception", "critical", "log")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)


def own_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """These nodes and all inside them, but nothing inside a nested function or class."""
    waiting = list(nodes)[::-1]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, _SCOPES):
            waiting += reversed(list(ast.iter_child_nodes(node)))


def bound_names(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Each name that these nodes assign, once for each place."""
    for node in own_nodes(nodes):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.FunctionDef(name=name):
                yield name
            case ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                yield name
            case ast.MatchMapping(rest=str(name)) | ast.ExceptHandler(name=str(name)):
                yield name


def may_leave(statements: Iterable[ast.AST]) -> bool:
    """Whether these statements may skip what follows them, other than by failing."""
    return any(isinstance(n, ast.Return | ast.Break | ast.Continue) for n in own_nodes(statements))


def only_logs(statements: Iterable[ast.stmt], names: Mapping[str, object]) -> bool:
    """Whether these statements do nothing but log or print. `names` are the module's globals."""
    return all(_logs(statement, names) for statement in statements)


def _logs(statement: ast.stmt, names: Mapping[str, object]) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Expr(ast.Call(ast.Attribute(owner, method))):
            return method in _LOGGING and _is_logger(owner, names)
        case ast.Expr(ast.Call(callee)):
            return resolved(callee, names) is print
        case ast.If() | ast.For():
            return only_logs([*statement.body, *statement.orelse], names)
    return False


def _is_logger(node: ast.expr, names: Mapping[str, object]) -> bool:
    if isinstance(node, ast.Call):
        return resolved(node.func, names) is logging.getLogger
    value = resolved(node, names)
    return value is logging or isinstance(value, logging.Logger | logging.LoggerAdapter)


def always_fails(
    statements: Sequence[ast.stmt], names: Mapping[str, object], then_fails: bool = False
) -> bool:
    """Whether every run through these statements ends in a failure.

    `names` are the module's globals. `then_fails` says whether the code after the block always
    fails.
    """
    for statement in reversed(statements):
        then_fails = fails_from(statement, names, then_fails)
    return then_fails


def fails_from(statement: ast.stmt, names: Mapping[str, object], then_fails: bool) -> bool:
    """Whether a run that gets to this statement must fail."""
    match statement:
        case ast.Raise():
            return True
        case ast.Assert(ast.Constant(value)) if not value:
            return True
        case ast.If(body=body, orelse=orelse):
            return all(always_fails(arm, names, then_fails) for arm in (body, orelse))
        case ast.Expr(ast.Call(callee)) | ast.Return(ast.Call(callee)) if _never_returns(
            resolved(callee, names)
        ):
            return True
    return then_fails and not may_leave([statement])


def resolved(name: ast.expr, names: Mapping[str, object]) -> object:
    """The object that a global name, or a dotted name in a module or class, stands for; or None."""
    match name:
        case ast.Name(id):
            return names.get(id)
        case ast.Attribute(owner, attribute):
            module = resolved(owner, names)
            return vars(module).get(attribute) if isinstance(module, ModuleType | type) else None
    return None


def _never_returns(function: object) -> bool:
    """Whether it always raises, as `fail(message)` does. Its own calls are not followed."""
    if not isinstance(function, FunctionType) or is_ours(function):
        return False
    code = function.__code__
    return code.co_firstlineno in _failing_functions("".join(linecache.getlines(code.co_filename)))


@lru_cache(maxsize=16)
def _failing_functions(source: str) -> set[int]:
    """The first line of each top-level function that always raises."""
    try:
        functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    except (SyntaxError, ValueError):
        return set()
    return {each.lineno for each in functions if always_fails(each.body, {})}
