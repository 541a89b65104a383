"""Conditions, `and`, `or` and `if`-`else`. A test can also prove that a variable is not None."""

import ast
from contextlib import nullcontext

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Effect, Expr, Op, types
from gentask.codegen.ir.types import BOOL, INT, NONE, STR, OptionalType
from gentask.codegen.lowering.builders import all_of, any_of, negated
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.temporaries import evaluated_once, with_steps
from gentask.codegen.lowering.truths import is_always_true
from gentask.codegen.lowering.variables import Proofs


@attrs.frozen
class Condition:
    test: Expr
    if_true: Proofs = frozenset()
    if_false: Proofs = frozenset()

    @property
    def known(self) -> bool | None:
        """The outcome, if it is certain already. The other branch is then not translated."""
        return bool(self.test.value) if isinstance(self.test, ir.Literal) else None

    def negated(self) -> "Condition":
        return Condition(negated(self.test), self.if_false, self.if_true)


def condition(scope: Scope, node: ast.expr) -> Condition:
    """`node` where only its truth matters."""
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            return condition(scope, operand).negated()
        case ast.BoolOp(ast.And(), operands):
            return _all(scope, operands, negate=False)
        case ast.BoolOp(ast.Or(), operands):
            return _all(scope, operands, negate=True).negated()
    with scope.at(node):
        if isinstance(node, ast.Name) and node.id in scope.flow.bound:
            value = scope.read(node)
            test = ir.Literal(BOOL, False) if value.type is NONE else scope.truth(value)
            return Condition(test, frozenset() if scope.is_cell(node.id) else frozenset({node.id}))
        return Condition(scope.truth(scope.lower(node)), *_proofs(node))


def _proofs(node: ast.expr) -> tuple[Proofs, Proofs]:
    """The names that are not None if `node` is true, and those that are not None if it is false."""
    match node:
        case ast.NamedExpr(ast.Name(name)):
            return frozenset({name}), frozenset()
        case ast.Compare(
            ast.Name(name) | ast.NamedExpr(ast.Name(name)), [op], [ast.Constant(None)]
        ):
            if isinstance(op, ast.Is | ast.Eq):
                return frozenset(), frozenset({name})
            if isinstance(op, ast.IsNot | ast.NotEq):
                return frozenset({name}), frozenset()
    return frozenset(), frozenset()


def _all(scope: Scope, operands: list[ast.expr], *, negate: bool) -> Condition:
    """Whether every operand is true or, with `negate`, false."""
    tests: list[Expr] = []
    proven: Proofs = frozenset()
    failures: list[Proofs] = []  # what holds if each operand is the first to end the search
    for operand in operands:
        with nullcontext() if operand is operands[0] else scope.assuming(proven):
            count = len(scope.assigned)
            part = condition(scope, operand)
            assigned = {variable.name for variable in scope.assigned[count:]}
            bound = {
                scope.findings.latest(scope.flow.bound[name])
                for name in assigned & scope.flow.bound.keys()
            }
        part = part.negated() if negate else part
        held = frozenset(p for p in proven if getattr(p, "name", p) not in assigned) | bound
        proven = held | part.if_true
        failures += [held | part.if_false] * (part.known is not True)
        if part.known is not True:
            tests.append(part.test)
        if part.known is False:
            break
    failed = frozenset.intersection(*failures) if failures else frozenset()
    test = negated(any_of(map(negated, tests))) if negate and tests[1:] else all_of(tests)
    return Condition(test, proven, failed)


def lower_if_else(scope: Scope, node: ast.IfExp) -> Expr:
    test = condition(scope, node.test)
    branches = []
    for outcome, proven, branch in (
        (True, test.if_true, node.body),
        (False, test.if_false, node.orelse),
    ):
        if test.known in (None, outcome):
            with scope.assuming(proven):
                branches.append(scope.lower(branch))
    return branches[0] if len(branches) == 1 else conditional(scope, test.test, *branches)


def conditional(scope: Scope, test: Expr, if_true: Expr, if_false: Expr) -> Expr:
    for failing, other, fails in ((if_true, if_false, test), (if_false, if_true, negated(test))):
        if ir.never_returns(failing):
            return with_steps((ir.If(fails, (ir.Evaluate(failing),)),), other)
    type = ir.unite(if_true.type, if_false.type)
    return ir.Conditional(type, test, scope.convert(if_true, type), scope.convert(if_false, type))


def lower_and_or(scope: Scope, node: ast.BoolOp) -> Expr:
    """As a value, `and` and `or` give one of their operands."""
    is_or, (first, *others) = isinstance(node.op, ast.Or), node.values
    rest = others[0] if len(others) == 1 else ast.copy_location(ast.BoolOp(node.op, others), node)
    left = scope.lower(first)
    if_true, if_false = _proofs(first)
    if isinstance(first, ast.Name):
        if_true = frozenset({first.id})
    if isinstance(left, ir.Literal) or (left.type is NONE and isinstance(left, ir.Local)):
        is_true = isinstance(left, ir.Literal) and bool(left.value)
        return left if is_true == is_or else scope.lower(rest)
    with scope.assuming(if_false if is_or else if_true):
        right = scope.lower(rest)
    if left.type is BOOL and right.type is BOOL:
        return ir.Apply(BOOL, Op.OR if is_or else Op.AND, (left, right))
    is_simple = right.type in (INT, STR) and ir.effect(right) is Effect.PURE
    if is_or and is_simple and left.type == OptionalType(right.type):
        return ir.Apply(right.type, Op.VALUE_OR, (left, right))
    steps, left = evaluated_once(left, "first")
    branches = (unwrapped(left), right) if is_or else (right, left)
    if not is_or and is_always_true(types.without_none(left.type)):
        branches = right, ir.Literal(NONE, None)
    return with_steps(steps, conditional(scope, scope.truth(left), *branches))
