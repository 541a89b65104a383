"""Rewriting the functions of a file, statement by statement."""

import ast
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gentask.checks.exploration.python.analysis import (
    always_fails,
    bound_names,
    fails_from,
    may_leave,
    only_logs,
    own_nodes,
)
from gentask.checks.exploration.python.expressions import (
    ExpressionRewriter,
    Fork,
    Scope,
    parameter_names,
    position_of,
    variable,
)
from gentask.checks.exploration.python.flow import Cell
from gentask.checks.exploration.traces import Arm, Relation

_SUBJECT = "@subject"  # no source can have this name


class _Place(NamedTuple):
    """What is known about the code around a statement."""

    function: Scope
    reassigned: frozenset[str]  # the names whose value depends on the branches taken
    has_many_returns: bool
    controls: tuple[Cell, ...] = ()  # the branches that decide whether it runs
    then_fails: bool = False  # whatever follows it ends in a failure
    is_guarded: bool = False  # a handler may catch that failure
    is_in_loop: bool = False

    def under(self, cell: Cell) -> "_Place":
        return self._replace(controls=(*self.controls, cell))


class FileRewriter(ExpressionRewriter):
    """Rewrites each function and lambda. What runs when the file is imported stays as it is."""

    def rewrite_functions(self, node: ast.AST) -> None:
        match node:
            case ast.Lambda():
                self.visit(node)
            case ast.FunctionDef():
                for outside in (*node.decorator_list, node.args):
                    self.rewrite_functions(outside)
                self._function(node)
            case _:
                for child in ast.iter_child_nodes(node):
                    self.rewrite_functions(child)

    def _function(self, node: ast.FunctionDef) -> None:
        inside = list(own_nodes(node.body))
        bound = Counter([*parameter_names(node.args), *bound_names(node.body)])
        outer = {name for n in inside if isinstance(n, ast.Nonlocal) for name in n.names}
        shared = {name for n in inside if isinstance(n, ast.Global) for name in n.names}
        scope = Scope(set(bound) - outer, shared)
        reassigned = frozenset(name for name, count in bound.items() if count > 1) | outer | shared
        returns = sum(isinstance(n, ast.Return) for n in inside)
        has_many_returns = returns + (not isinstance(node.body[-1], ast.Return)) > 1
        ending = ast.copy_location(ast.Return(None), node.body[-1])
        with self.scope(scope):
            entered = ast.copy_location(ast.Expr(self.entering(scope, node, node.args)), node)
            place = _Place(scope, reassigned, has_many_returns)
            node.body = [entered, *self._block([*node.body, ending], place)]

    def _block(self, statements: Sequence[ast.stmt], place: _Place) -> list[ast.stmt]:
        failing = itertools.accumulate(
            reversed(statements),
            lambda then_fails, statement: fails_from(statement, self.globals, then_fails),
            initial=place.then_fails,
        )
        rewritten: list[ast.stmt] = []
        for statement, then_fails in zip(statements, [*failing][-2::-1], strict=True):
            # If the statement may leave early, its branches control all that follows it.
            leaves = _steers(statement) and may_leave([statement])
            inner = [n for n in own_nodes([statement]) if _steers(n)] if leaves else []
            rewritten.append(self._call("begin", statement, place.controls))
            with self.important_only_if(not only_logs([statement], self.globals)):
                here = place._replace(then_fails=then_fails)
                rewritten += self._statement(statement, (place.function, statement), here)
            for branch in inner:
                place = place.under((place.function, branch))
        return rewritten

    def _statement(self, node: ast.stmt, cell: Cell, place: _Place) -> Iterator[ast.stmt]:
        match node:
            case ast.If():
                fork = Fork(
                    self._arm_into(node.body, place), self._arm_into(node.orelse, place), cell
                )
                node.test = self.tested(node.test, fork)
                node.body = self._arm(node.body, place.under(cell))
                node.orelse = self._arm(node.orelse, place.under(cell))
            case ast.While() | ast.For():
                self._loop(node, cell, place)
            case ast.Match():
                self._match(node, cell, place)
            case ast.stmt() if hasattr(node, "handlers"):  # `except*` too, from Python 3.11 on
                yield self._call("attempt", node, cell)
                self._try(node, cell, place)
            case ast.With():
                names = list(bound_names(node.items))
                node.items = [self.visit(item) for item in node.items]
                # A context manager may swallow a failure, as a handler does.
                body = place._replace(then_fails=False, is_guarded=True)
                node.body = [self._assigned(node, names, place), *self._block(node.body, body)]
            case ast.Assert():
                node.test = self.tested(node.test, Fork(self.arm(), self.arm(place.is_guarded)))
            case ast.Raise(ast.expr() as exception):
                with self.important_only_if(False):
                    node.exc = self.hook("raising", node, self.visit(exception))
            case ast.Return():
                value = self.visit(node.value or ast.copy_location(ast.Constant(None), node))
                node.value = self.hook("leave", node, place.function, value, place.has_many_returns)
            case ast.Expr(ast.Call() as call):
                node.value = self.visit_Call(call, is_unused=True)
            case ast.Expr():
                node.value = self.visit(node.value)
            case ast.Assign() | ast.AnnAssign() | ast.AugAssign() | ast.Delete():
                yield from self._assignment(node, place)
                return
            case ast.FunctionDef():
                node.decorator_list = [self.visit(each) for each in node.decorator_list]
                self.rewrite_defaults(node.args)
                self._function(node)
                yield from (node, self._assigned(node, [node.name], place))
                return
            case _:
                self.rewrite_functions(node)
        yield node

    def _arm_into(self, block: Sequence[ast.stmt], place: _Place) -> Arm:
        return self.arm(not self._only_fails(block, place))

    def _only_fails(self, block: Sequence[ast.stmt], place: _Place) -> bool:
        return not place.is_guarded and always_fails(block, self.globals, place.then_fails)

    def _arm(self, block: Sequence[ast.stmt], place: _Place) -> list[ast.stmt]:
        with self.important_only_if(not self._only_fails(block, place)):
            return self._block(block, place)

    def _assignment(
        self, node: ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Delete, place: _Place
    ) -> Iterator[ast.stmt]:
        targets = node.targets if isinstance(node, ast.Assign | ast.Delete) else [node.target]
        names = list(bound_names(targets))
        for target in targets:
            self.visit(target)
        if isinstance(node, ast.AugAssign):
            for name in names:  # `x += y` reads x, and may change the object that x names
                old = self.hook("target", node, self.visit(variable(name, node)))
                yield ast.copy_location(ast.Expr(old), node)
            node.value = self.right_side(node.op, node.value)
        elif not isinstance(node, ast.Delete) and node.value:
            node.value = self.visit(node.value)
        yield node
        yield self._assigned(node, names, place)

    def _assigned(self, node: ast.stmt, names: Sequence[str], place: _Place) -> ast.stmt:
        cells = [(self.cell(name), place.is_in_loop or name in place.reassigned) for name in names]
        return self._call("assigned", node, tuple(cells))

    def _loop(self, node: ast.While | ast.For, cell: Cell, place: _Place) -> None:
        entering = self.arm(not only_logs(node.body, self.globals))
        if isinstance(node, ast.While):
            fork = Fork(entering, self._arm_into(node.orelse, place), cell, is_loop=True)
            node.test = self.tested(node.test, fork)
        else:
            fork = Fork(entering, self.arm(False), cell)
            node.iter = self.iterated(node.iter, node.target, fork)
        # A `break` late in the body decides whether the start of the body runs again.
        exits = [(place.function, n) for n in own_nodes(node.body) if _steers(n) and may_leave([n])]
        inside = place._replace(controls=(*place.controls, cell, *exits))
        node.body = self._block(node.body, inside._replace(is_in_loop=True, then_fails=False))
        node.orelse = self._arm(node.orelse, inside)

    def _try(self, node: Any, cell: Cell, place: _Place) -> None:
        finishing, is_guarded = [], place.is_guarded or bool(node.handlers)
        for handler in node.handlers:
            fork = Fork(
                self._arm_into(handler.body, place),
                self.arm(False),
                cell,
                outcomes=("", "gets into `{}`"),
            )
            test = self.test_at(handler, fork, Relation.TRUE)
            finishing.append(self._call("handled", handler, test, False))
            caught = self._call("handled", handler, test, True)
            handler.body = [caught, *self._arm(handler.body, place.under(cell))]
        body = place._replace(then_fails=False, is_guarded=is_guarded)
        node.body = self._block(node.body, body)
        node.orelse = self._block(node.orelse, place.under(cell))
        node.finalbody = self._block(node.finalbody, place) + finishing

    def _match(self, node: ast.Match, cell: Cell, place: _Place) -> None:
        """Put a probe before each case. It never matches, but records what the case asks."""
        subject = place.function, node.subject
        node.subject = self.hook(
            "named", node, self.hook("start", node), subject, self.visit(node.subject)
        )
        cases = []
        for number, case in enumerate(node.cases):
            later = node.cases[number + 1 :]
            falls_through = not (later and _is_wildcard(later[-1]))
            rest = [*(each.body for each in later), *[[]] * falls_through]
            missing = self.arm(
                not _is_wildcard(case) and not all(self._only_fails(block, place) for block in rest)
            )
            fork = Fork(self._arm_into(case.body, place), missing, cell)
            pattern = case.pattern
            outcomes = "gets past `case {}`", "matches `case {}`"
            test = self.test_at(pattern, fork._replace(outcomes=outcomes), Relation.IN)
            value = variable(_SUBJECT, pattern)
            examples = ast.Tuple(_examples(pattern), ast.Load(), **position_of(pattern))
            probe = self.hook("trying", pattern, test, subject, value, examples)
            capture = ast.copy_location(ast.MatchAs(None, _SUBJECT), pattern)
            cases.append(ast.match_case(capture, probe, [ast.copy_location(ast.Pass(), pattern)]))
            captures = tuple(map(self.cell, bound_names([pattern])))
            matched = self.hook("matched", pattern, test, subject, captures)
            guards = [matched, self.tested(case.guard, fork)] if case.guard else []
            case.guard = (
                ast.copy_location(ast.BoolOp(ast.And(), guards), pattern) if guards else matched
            )
            case.body = self._arm(case.body, place.under(cell))
            cases.append(case)
        node.cases = cases

    def _call(self, name: str, place: ast.AST, *arguments: object) -> ast.stmt:
        return ast.copy_location(ast.Expr(self.hook(name, place, *arguments)), place)


def _steers(node: ast.AST) -> bool:
    """Whether this is a branching statement."""
    return isinstance(node, ast.If | ast.While | ast.For | ast.Match | ast.Try)


def _is_wildcard(case: ast.match_case) -> bool:
    return isinstance(case.pattern, ast.MatchAs) and not (case.pattern.pattern or case.guard)


def _examples(pattern: ast.pattern) -> list[ast.expr]:
    """Values that the pattern matches, with `...` for a part that may be anything."""
    at = position_of(pattern)
    match pattern:
        case ast.MatchValue(value):
            return [value]
        case ast.MatchSingleton(value):
            return [ast.Constant(value, **at)]
        case ast.MatchOr(patterns):
            return [example for each in patterns for example in _examples(each)]
        case ast.MatchAs(ast.pattern() as inner):
            return _examples(inner)
        case ast.MatchSequence(patterns):
            # A star stands for no member in the first example, and for one in the second.
            fixed = [each for each in patterns if not isinstance(each, ast.MatchStar)]
            rows = [fixed] if fixed == patterns else [fixed, patterns]
            return [ast.Tuple([_examples(p)[0] for p in row], ast.Load(), **at) for row in rows]
    return [ast.Constant(Ellipsis, **at)]
