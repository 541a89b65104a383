"""Rewriting `match`, `assert` and a leading `:=` as simpler syntax."""

import ast
import collections
import copy

from gentask.codegen import ir
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.statics import resolve
from gentask.codegen.lowering.syntax import Capture, Lowered, assigned_names, placed_at
from gentask.codegen.lowering.temporaries import in_temporary

_SEQUENCES = list, tuple, range, collections.deque  # what a pattern such as `[a, b]` can match


def match_as_ifs(scope: Scope, node: ast.Match) -> tuple[ir.Body, list[ast.stmt]]:
    """Steps that evaluate the subject, and a chain of `if` statements.

    Unlike in a C++ `switch`, a `break` in such a chain leaves the enclosing loop.
    """
    subject = node.subject
    before: ir.Body = ()
    captured = set(assigned_names(*(case.pattern for case in node.cases)))
    if not isinstance(subject, ast.Name) or subject.id in captured or scope.is_cell(subject.id):
        before, value = in_temporary(scope.lower(subject), "subject")
        subject = placed_at(subject, Lowered(value))
    chain: list[ast.stmt] = []
    for case in reversed(node.cases):
        pattern, body = case.pattern, case.body
        if (
            isinstance(pattern, ast.MatchAs)
            and pattern.name
            and not (pattern.pattern or case.guard)
        ):
            chain = [
                placed_at(pattern, ast.Assign([ast.Name(pattern.name, ast.Store())], subject)),
                *body,
            ]
            continue
        captures: list[ast.expr] = []
        test = _pattern_test(scope, pattern, subject, captures)
        if captures:  # Python assigns no name until the whole pattern has matched
            test = placed_at(pattern, ast.BoolOp(ast.And(), [test, *captures]))
        if case.guard:
            test = placed_at(case.guard, ast.BoolOp(ast.And(), [test, case.guard]))
        chain = [placed_at(pattern, ast.If(test, body, chain))]
    return before, chain


def _pattern_test(
    scope: Scope, pattern: ast.pattern, subject: ast.expr, captures: list[ast.expr]
) -> ast.expr:
    """The test whether `subject` matches. Adds the pattern's assignments to `captures`."""
    tests: list[ast.expr] = []
    match pattern:
        case ast.MatchValue(value):
            return placed_at(pattern, ast.Compare(subject, [ast.Eq()], [value]))
        case ast.MatchSingleton(singleton):
            return placed_at(pattern, ast.Compare(subject, [ast.Is()], [ast.Constant(singleton)]))
        case ast.MatchOr(choices):
            assigning: list[ast.expr] = []  # the first choice that matches gives the values
            for choice in choices:
                own: list[ast.expr] = []
                tests.append(_pattern_test(scope, choice, subject, own))
                assigning += [ast.BoolOp(ast.And(), [tests[-1], *own])] if own else []
            captures += [ast.BoolOp(ast.Or(), assigning)] if assigning else []
            return placed_at(pattern, ast.BoolOp(ast.Or(), tests))
        case ast.MatchAs(inner, name):
            tests = [_pattern_test(scope, inner, subject, captures)] if inner else []
            captures += [Capture(name, subject)] if name else []
        case ast.MatchSequence(parts):
            tests = _sequence_tests(scope, parts, subject, captures)
        case ast.MatchClass(cls, parts, names, named) if static := resolve(scope, cls):
            tests = [_builtin(isinstance, subject, cls)]
            if static.value in (int, str, bool, float) and len(parts) == 1:
                tests.append(_pattern_test(scope, parts[0], subject, captures))
                parts = []
            positions = getattr(static.value, "__match_args__", ())[: len(parts)]
            if len(positions) < len(parts):
                reason = f"this pattern gives {static.name} too many fields by position"
                raise Refusal(reason, scope.source.location(pattern), hint="Name the fields.")
            for name, part in zip([*positions, *names], [*parts, *named], strict=True):
                field = placed_at(part, ast.Attribute(subject, name, ast.Load()))
                tests.append(_pattern_test(scope, part, field, captures))
        case _:
            reason = "a pattern for a dict cannot be translated"
            raise Refusal(reason, scope.source.location(pattern), hint="Use `if` and `in`.")
    return placed_at(pattern, ast.BoolOp(ast.And(), tests or [ast.Constant(True)]))


def _sequence_tests(
    scope: Scope, parts: list[ast.pattern], subject: ast.expr, captures: list[ast.expr]
) -> list[ast.expr]:
    star = next((i for i, part in enumerate(parts) if isinstance(part, ast.MatchStar)), None)
    enough = ast.Eq() if star is None else ast.GtE()
    count = ast.Constant(len(parts) - (star is not None))
    sequences = ast.Tuple([Lowered(constant(cls)) for cls in _SEQUENCES], ast.Load())
    tests: list[ast.expr] = [
        _builtin(isinstance, subject, sequences),
        ast.Compare(_builtin(len, subject), [enough], [count]),
    ]
    for index, part in enumerate(parts):
        position = index if star is None or index < star else index - len(parts)
        if not isinstance(part, ast.MatchStar):
            item = placed_at(part, ast.Subscript(subject, ast.Constant(position), ast.Load()))
            tests.append(_pattern_test(scope, part, item, captures))
        elif part.name:
            span = ast.Slice(ast.Constant(index), ast.Constant(position + 1 or None))
            rest = _builtin(list, ast.Subscript(subject, span, ast.Load()))
            captures.append(Capture(part.name, rest))
    return tests


def _builtin(function: object, *arguments: ast.expr) -> ast.expr:
    return ast.Call(Lowered(constant(function)), list(arguments), [])


def assert_as_if(node: ast.Assert) -> tuple[ast.expr, ast.expr]:
    """The condition under which the assertion fails, and its message."""
    message = node.msg or ast.Constant(f"assertion failed: {ast.unparse(node.test)}")
    return placed_at(node.test, ast.UnaryOp(ast.Not(), node.test)), placed_at(node, message)


def split_walrus(test: ast.expr) -> tuple[ast.Assign | None, ast.expr]:
    """If a test starts with `:=`, give that as an assignment, and the test without it."""
    assignment: ast.Assign | None
    if isinstance(test, ast.NamedExpr):
        assignment = placed_at(test, ast.Assign([test.target], test.value))
        return assignment, placed_at(test.target, ast.Name(test.target.id, ast.Load()))
    rest = test if isinstance(test, Lowered | Capture) else copy.copy(test)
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
