"""Statements that are simpler ones in disguise."""

import ast
import copy

from gentask.codegen import ir
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.statics import resolve
from gentask.codegen.lowering.syntax import Capture, Lowered, assigned_names, placed_at
from gentask.codegen.lowering.temporaries import in_temporary


def match_as_ifs(scope: Scope, node: ast.Match) -> tuple[ir.Body, list[ast.stmt]]:
    """Steps, then an `if` chain, so that `break` in a case still leaves the loop round it."""
    subject = node.subject
    before: ir.Body = ()
    captured = set(assigned_names(*(case.pattern for case in node.cases)))
    if not isinstance(subject, ast.Name) or subject.id in captured:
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
        test = _pattern_test(scope, pattern, subject)
        if case.guard:
            test = placed_at(case.guard, ast.BoolOp(ast.And(), [test, case.guard]))
        chain = [placed_at(pattern, ast.If(test, body, chain))]
    return before, chain


def _pattern_test(scope: Scope, pattern: ast.pattern, subject: ast.expr) -> ast.expr:
    tests: list[ast.expr] = []
    match pattern:
        case ast.MatchValue(value):
            return placed_at(pattern, ast.Compare(subject, [ast.Eq()], [value]))
        case ast.MatchSingleton(singleton):
            return placed_at(pattern, ast.Compare(subject, [ast.Is()], [ast.Constant(singleton)]))
        case ast.MatchOr(choices):
            tests = [_pattern_test(scope, choice, subject) for choice in choices]
            return placed_at(pattern, ast.BoolOp(ast.Or(), tests))
        case ast.MatchAs(inner, name):
            tests = [_pattern_test(scope, inner, subject)] if inner else []
            tests += [Capture(name, subject)] if name else []
        case ast.MatchSequence(parts):
            tests = _sequence_tests(scope, parts, subject)
        case ast.MatchClass(cls, parts, names, named) if static := resolve(scope, cls):
            tests = [_builtin(isinstance, subject, cls)]
            if static.value in (int, str, bool, float) and len(parts) == 1:
                tests.append(_pattern_test(scope, parts[0], subject))
                parts = []
            positions = getattr(static.value, "__match_args__", ())[: len(parts)]
            if len(positions) < len(parts):
                raise Refusal(
                    f"{static.name} has no such positions",
                    scope.source.location(pattern),
                    hint="Name the fields.",
                )
            for field, part in zip([*positions, *names], [*parts, *named], strict=True):
                tests.append(
                    _pattern_test(
                        scope, part, placed_at(part, ast.Attribute(subject, field, ast.Load()))
                    )
                )
        case _:
            raise Refusal(
                "a pattern for a dict cannot be translated",
                scope.source.location(pattern),
                hint="Use `if` and `in`.",
            )
    return placed_at(pattern, ast.BoolOp(ast.And(), tests or [ast.Constant(True)]))


def _sequence_tests(scope: Scope, parts: list[ast.pattern], subject: ast.expr) -> list[ast.expr]:
    star = next((i for i, part in enumerate(parts) if isinstance(part, ast.MatchStar)), None)
    enough = ast.Eq() if star is None else ast.GtE()
    tests: list[ast.expr] = [
        _builtin(
            isinstance,
            subject,
            ast.Tuple([Lowered(constant(cls)) for cls in (list, tuple, range)], ast.Load()),
        ),
        ast.Compare(
            _builtin(len, subject), [enough], [ast.Constant(len(parts) - (star is not None))]
        ),
    ]
    for index, part in enumerate(parts):
        position = index if star is None or index < star else index - len(parts)
        if not isinstance(part, ast.MatchStar):
            item = placed_at(part, ast.Subscript(subject, ast.Constant(position), ast.Load()))
            tests.append(_pattern_test(scope, part, item))
        elif part.name:
            span = ast.Slice(ast.Constant(index), ast.Constant(position + 1 or None))
            tests.append(
                Capture(part.name, _builtin(list, ast.Subscript(subject, span, ast.Load())))
            )
    return tests


def _builtin(function: object, *arguments: ast.expr) -> ast.expr:
    return ast.Call(Lowered(constant(function)), list(arguments), [])


def assert_as_if(node: ast.Assert) -> tuple[ast.expr, ast.expr]:
    """The condition under which the assertion fails, and its message."""
    message = node.msg or ast.Constant(f"assertion failed: {ast.unparse(node.test)}")
    return placed_at(node.test, ast.UnaryOp(ast.Not(), node.test)), placed_at(node, message)


def split_walrus(test: ast.expr) -> tuple[ast.Assign | None, ast.expr]:
    """A `:=` that is evaluated before all else in a test, as an assignment; and the rest."""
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
