"""Statements that are simpler ones in disguise."""

import ast
import copy
from typing import TypeVar

from gentask.codegen import ir
from gentask.codegen.lowering.conversions import in_temporary
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Lowered, Refusal

_Node = TypeVar("_Node", bound=ast.AST)


def _like(original: ast.AST, node: _Node) -> _Node:
    return ast.fix_missing_locations(ast.copy_location(node, original))


def match_as_ifs(scope: Scope, node: ast.Match) -> tuple[ir.Body, list[ast.stmt]]:
    """Steps, then an `if` chain, so that `break` in a case still leaves the loop round it."""
    subject, size = node.subject, _tuple_size(node.subject)
    before: ir.Body = ()
    if not isinstance(subject, ast.Name):
        before, value = in_temporary(scope.lower(subject), "subject")
        subject = _like(subject, Lowered(value))
    chain: list[ast.stmt] = []
    for case in reversed(node.cases):
        pattern, body = case.pattern, case.body
        if (
            isinstance(pattern, ast.MatchAs)
            and pattern.name
            and not (pattern.pattern or case.guard)
        ):
            chain = [
                _like(pattern, ast.Assign([ast.Name(pattern.name, ast.Store())], subject)),
                *body,
            ]
            continue
        test = _pattern_test(scope, pattern, subject, size)
        if case.guard:
            test = _like(case.guard, ast.BoolOp(ast.And(), [test, case.guard]))
        chain = [_like(pattern, ast.If(test, body, chain))]
    return before, chain


def _tuple_size(node: ast.expr) -> int | None:
    if isinstance(node, ast.Tuple) and not any(isinstance(item, ast.Starred) for item in node.elts):
        return len(node.elts)
    return None


def _pattern_test(
    scope: Scope, pattern: ast.pattern, subject: ast.expr, size: int | None = None
) -> ast.expr:
    """`size` is the number of items, if the subject is written as a tuple."""
    match pattern:
        case ast.MatchValue(value):
            return _like(pattern, ast.Compare(subject, [ast.Eq()], [value]))
        case ast.MatchSingleton(singleton):
            return _like(pattern, ast.Compare(subject, [ast.Is()], [ast.Constant(singleton)]))
        case ast.MatchOr(choices):
            tests = [_pattern_test(scope, choice, subject, size) for choice in choices]
            return _like(pattern, ast.BoolOp(ast.Or(), tests))
        case ast.MatchSequence(parts) if parts and len(parts) == size:
            items = [ast.Subscript(subject, ast.Constant(i), ast.Load()) for i in range(len(parts))]
            tests = [
                _pattern_test(scope, p, _like(p, i)) for p, i in zip(parts, items, strict=True)
            ]
            return _like(pattern, ast.BoolOp(ast.And(), tests))
        case ast.MatchAs(None, None):
            return _like(pattern, ast.Constant(True))
    raise Refusal(
        "this pattern cannot be translated",
        scope.source.location(pattern),
        hint="Match literals, dotted constants, None, `a | b` or `_`; or use `if`.",
    )


def assert_as_if(node: ast.Assert) -> tuple[ast.expr, ast.expr]:
    """The condition under which the assertion fails, and its message."""
    message = node.msg or ast.Constant(f"assertion failed: {ast.unparse(node.test)}")
    return _like(node.test, ast.UnaryOp(ast.Not(), node.test)), _like(node, message)


def split_walrus(test: ast.expr) -> tuple[ast.Assign | None, ast.expr]:
    """A `:=` that is evaluated before all else in a test, as an assignment; and the rest."""
    assignment: ast.Assign | None
    if isinstance(test, ast.NamedExpr):
        assignment = _like(test, ast.Assign([test.target], test.value))
        return assignment, _like(test.target, ast.Name(test.target.id, ast.Load()))
    rest = test if isinstance(test, Lowered) else copy.copy(test)
    match rest:
        case ast.Compare():
            assignment, rest.left = split_walrus(rest.left)
        case ast.UnaryOp():
            assignment, rest.operand = split_walrus(rest.operand)
        case ast.BoolOp():
            assignment, first = split_walrus(rest.values[0])
            rest.values = [first, *rest.values[1:]]
        case _:
            assignment = None
    return assignment, rest
