"""Rewriting expressions so that they report to the recorder, and still compute the same value."""

import ast
import builtins
import enum
import functools
import itertools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, NamedTuple

import attrs

from gentask.checks.exploration.python import sources
from gentask.checks.exploration.python.analysis import bound_names, resolved
from gentask.checks.exploration.python.flow import Cell
from gentask.checks.exploration.python.recorder import RECORDER, Lookup, LookupTests, Test
from gentask.checks.exploration.traces import Arm, Importance, Relation, Site
from gentask.ge.errors import Location

# For each operator: what it does, its relation, and whether that is negated or mirrored.
_Operator = tuple[Callable[[Any, Any], Any], Relation, bool, bool]
_OPERATORS: dict[type[ast.cmpop] | str, _Operator] = {
    ast.Eq: (operator.eq, Relation.EQUAL, False, False),
    ast.NotEq: (operator.ne, Relation.EQUAL, True, False),
    ast.Lt: (operator.lt, Relation.LESS, False, False),
    ast.LtE: (operator.le, Relation.LESS_OR_EQUAL, False, False),
    ast.Gt: (operator.gt, Relation.LESS, False, True),
    ast.GtE: (operator.ge, Relation.LESS_OR_EQUAL, False, True),
    ast.Is: (operator.is_, Relation.SAME, False, False),
    ast.IsNot: (operator.is_not, Relation.SAME, True, False),
    ast.In: (lambda left, right: left in right, Relation.IN, False, False),
    ast.NotIn: (lambda left, right: left not in right, Relation.IN, True, False),
    "startswith": (lambda left, right: left.startswith(right), Relation.STARTS_WITH, False, False),
    "endswith": (lambda left, right: left.endswith(right), Relation.ENDS_WITH, False, False),
}
_SPECIAL_PROPERTIES = {
    *sources.READ_BY_PROPERTY,
    *sources.MARK_BY_PROPERTY,
    *sources.TENSOR_PROPERTIES,
}
_LOOP_OUTCOMES = "leaves `{}` empty", "enters the loop over `{}`"
_FIXED = (ModuleType, type, FunctionType, BuiltinFunctionType, staticmethod, enum.Enum)
_ENTRY_OUTCOMES = "", "picks the entry {1!r} in `{0}`"
_MEMBER_OUTCOMES = "finds no entry in `{}`", "finds an entry in `{}`"
_LONGEST_TEXT = 70
_PLACEHOLDER = "\0gentask "  # no source can hold a NUL unescaped


@attrs.define(eq=False)
class Scope:
    """A function, a lambda or a comprehension, with the names that are local to it."""

    names: set[str]
    global_names: set[str] = attrs.Factory(set)


class Fork(NamedTuple):
    """The two arms of a test. `cell` stands for the statement that the test controls."""

    if_true: Arm
    if_false: Arm
    cell: Cell | None = None
    is_loop: bool = False
    is_branch: bool = True
    outcomes: tuple[str, str] = ("makes `{}` false", "makes `{}` true")

    def swapped(self) -> "Fork":
        return self._replace(if_true=self.if_false, if_false=self.if_true)


class ExpressionRewriter(ast.NodeTransformer):
    """Rewrites the expressions of one file. `constants` maps each placeholder to its object."""

    def __init__(self, file: str, lines: Sequence[str], names: Mapping[str, object]) -> None:
        self.constants: dict[object, object] = {}
        self.scopes: list[Scope] = []
        self.globals = {**vars(builtins), **names}
        self._file = file
        self._lines = lines
        self._is_important = True
        self._recorder = self._placeholder(RECORDER)

    # Building blocks

    def _placeholder(self, value: object) -> str:
        """A string that stands for `value`, since `compile` accepts only literals as constants."""
        placeholder = f"{_PLACEHOLDER}{len(self.constants)}"
        self.constants[placeholder] = value
        return placeholder

    def hook(self, name: str, place: ast.AST, *arguments: object) -> ast.expr:
        """A call of the recorder's method `name`, placed on the line of `place`."""
        at = position_of(place)
        given = [
            each if isinstance(each, ast.expr) else ast.Constant(self._placeholder(each), **at)
            for each in arguments
        ]
        method = ast.Attribute(ast.Constant(self._recorder, **at), name, ast.Load(), **at)
        return ast.Call(method, given, [], **at)

    def _is_fixed(self, node: ast.expr) -> bool:
        """Whether it names a module, class, function or enum member, which no node can change."""
        root = node
        while isinstance(root, ast.Attribute):
            root = root.value
        is_global = isinstance(root, ast.Name) and not any(
            root.id in each.names for each in self.scopes
        )
        value = resolved(node, self.globals) if is_global else None
        return isinstance(value, _FIXED)

    def cell(self, name: str) -> Cell:
        """The cell that holds the source of the variable with this name."""
        for scope in reversed(self.scopes):
            if name in scope.global_names:
                break
            if name in scope.names:
                return scope, name
        return self._file, name

    def arm(self, matters: bool = True, importance: Importance = Importance.HIGH) -> Arm:
        return Arm(importance if matters and self._is_important else Importance.NONE)

    def test_at(
        self,
        node: ast.AST,
        fork: Fork,
        relation: Relation,
        is_negated: bool = False,
        **details: Any,
    ) -> Test:
        arms = (fork.if_false, fork.if_true) if is_negated else (fork.if_true, fork.if_false)
        site = Site(*self._place(node), *arms, is_negated, fork.is_branch, fork.outcomes)
        return Test(site, relation, fork.cell, is_loop=fork.is_loop, **details)

    def _place(self, node: Any) -> tuple[Location, str]:
        line = self._lines[node.lineno - 1].encode()
        ends_here = node.end_lineno == node.lineno
        text = line[node.col_offset : node.end_col_offset if ends_here else None].decode().strip()
        is_whole = ends_here and len(text) <= _LONGEST_TEXT
        return Location(self._file, node.lineno), text if is_whole else f"{text[:_LONGEST_TEXT]}..."

    @contextmanager
    def scope(self, scope: Scope) -> Iterator[Scope]:
        self.scopes.append(scope)
        yield scope
        self.scopes.pop()

    @contextmanager
    def important_only_if(self, matters: bool) -> Iterator[None]:
        """Make the branches in the block unimportant, as in a message or before a failure."""
        before, self._is_important = self._is_important, self._is_important and matters
        yield
        self._is_important = before

    def entering(self, scope: Scope, node: ast.AST, arguments: ast.arguments) -> ast.expr:
        names = parameter_names(arguments)
        values = ast.Tuple(
            [variable(name, node) for name in names], ast.Load(), **position_of(node)
        )
        return self.hook("enter", node, scope, names, values)

    def iterated(self, items: ast.expr, target: ast.expr, fork: Fork) -> ast.expr:
        test = self.test_at(items, fork._replace(outcomes=_LOOP_OUTCOMES), Relation.LESS)
        cells = tuple(map(self.cell, bound_names([target])))
        return self.hook("iterate", items, self._start(items), test, cells, self.visit(items))

    def _start(self, place: ast.AST) -> ast.expr:
        return self.hook("start", place)

    def _operand(self, node: ast.expr) -> ast.expr:
        return self.hook("operand", node, self.visit(node))

    def _value_fork(self, is_branch: bool = False) -> Fork:
        return Fork(self.arm(), self.arm(), is_branch=is_branch)

    def _lookup(self, node: ast.expr) -> Lookup:
        """The tests for a call or subscript. Few are lookups, so the tests are made lazily."""
        importance = self.arm(importance=Importance.LOW).importance
        # A missing key only makes a subscript raise.
        missing = importance if isinstance(node, ast.Call) else Importance.NONE

        def test(relation: Relation, *importances: Importance, outcomes: tuple[str, str]) -> Test:
            if_true, if_false = map(Arm, importances)
            return self.test_at(
                node, Fork(if_true, if_false, is_branch=False, outcomes=outcomes), relation
            )

        return functools.cache(
            lambda: LookupTests(
                entry=test(Relation.EQUAL, importance, Importance.NONE, outcomes=_ENTRY_OUTCOMES),
                member=test(Relation.IN, importance, missing, outcomes=_MEMBER_OUTCOMES),
                order=test(Relation.LESS, Importance.NONE, Importance.NONE, outcomes=("", "")),
            )
        )

    # Tests

    def tested(self, node: ast.expr, fork: Fork, is_result: bool = False) -> ast.expr:
        """Rewrite `node` as a condition. With `is_result`, its value is used as well."""
        match node:
            case ast.Constant():
                return node
            case ast.UnaryOp(ast.Not(), operand):
                node.operand = self.tested(operand, fork.swapped())
                return node
            case ast.BoolOp(op, values):
                forks = self._chain(fork, len(values), isinstance(op, ast.And))
                node.values = [
                    self.tested(*pair, is_result) for pair in zip(values, forks, strict=True)
                ]
                return node
            case ast.Compare(left, ops, rights):
                return self._compared(node, left, [type(op) for op in ops], rights, fork)
            case ast.Call(ast.Attribute(left, name), [right], []) if _is_affix_test(node):
                return self._compared(node, left, [name], [right], fork)
        test = self.test_at(node, fork, Relation.TRUE)
        return self.hook("truth", node, self._start(node), test, self.visit(node), is_result)

    def _chain(self, fork: Fork, count: int, is_and: bool) -> list[Fork]:
        """A fork for each operand of an `and` or an `or`. All but the last may lead to the next."""
        if not is_and:
            return [each.swapped() for each in self._chain(fork.swapped(), count, True)]
        onwards = (Arm(fork.if_true.importance) for _ in range(count - 1))
        return [*(fork._replace(if_true=arm, is_branch=True) for arm in onwards), fork]

    def _compared(
        self,
        node: ast.expr,
        left: ast.expr,
        operators: Sequence[type[ast.cmpop] | str],
        rights: Sequence[ast.expr],
        fork: Fork,
    ) -> ast.expr:
        steps: list[ast.expr] = []
        before = self._operand(left)
        forks = self._chain(fork, len(rights), is_and=True)
        for name, right, step in zip(operators, rights, forks, strict=True):
            apply, relation, is_negated, is_mirrored = _OPERATORS[name]
            test = self.test_at(
                node, step, relation, apply=apply, is_negated=is_negated, is_mirrored=is_mirrored
            )
            if relation is Relation.IN:
                member = Fork(self.arm(False), self.arm(False), is_branch=False)
                test = attrs.evolve(test, member=self.test_at(node, member, relation).site)
            steps.append(
                self.hook("compare", node, self._start(node), test, before, self._operand(right))
            )
            before = self.hook("previous", node, test)
        return (
            steps[0] if len(steps) == 1 else ast.copy_location(ast.BoolOp(ast.And(), steps), node)
        )

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        return self.tested(node, self._value_fork())

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        *firsts, last = node.values
        forks = self._chain(self._value_fork(), len(node.values), isinstance(node.op, ast.And))
        node.values = [self.tested(*pair, True) for pair in zip(firsts, forks, strict=False)]
        is_test = isinstance(last, ast.Compare)
        node.values.append(self.tested(last, forks[-1]) if is_test else self.visit(last))
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        node.test = self.tested(node.test, self._value_fork(is_branch=True))
        node.body, node.orelse = self.visit(node.body), self.visit(node.orelse)
        return node

    # Values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        is_read = isinstance(node.ctx, ast.Load) and not self._is_fixed(node)
        return self.hook("name", node, self.cell(node.id), node) if is_read else node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.expr:
        cell = self.cell(node.target.id)
        node.value = self.hook("named", node, self._start(node), cell, self.visit(node.value))
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        if isinstance(node.ctx, ast.Load) and self._is_fixed(node):
            return node
        if self._is_fixed(node.value):  # a callback may store values in a class or a module
            node.value = self.hook("part", node, node.value)
        else:
            node.value = self.visit(node.value)
        if not isinstance(node.ctx, ast.Load):
            node.value = self.hook("target", node, node.value)
            return node
        if node.attr in _SPECIAL_PROPERTIES:
            node.value = self.hook(
                "special_property", node, self._start(node), node.value, node.attr
            )
        return self.hook("part", node, node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        keys = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        if isinstance(node.ctx, ast.Load) and not any(isinstance(key, ast.Slice) for key in keys):
            tests = self._lookup(node)
            sides = self._operand(node.value), self._operand(node.slice)
            return self.hook("item", node, self._start(node), tests, *sides)
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            return self.hook("marked", node, sources.COMPUTED, node)
        node.value = self.hook("target", node, node.value)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        is_left_sequence, is_right_sequence = map(_is_sequence_literal, (node.left, node.right))
        node.left, node.right = self.visit(node.left), self.right_side(node.op, node.right)
        if isinstance(node.op, ast.Mult) and is_right_sequence:
            node.left = self.hook("size", node, node.left)
        if isinstance(node.op, ast.Mult) and is_left_sequence:
            node.right = self.hook("size", node, node.right)
        return self.hook("marked", node, sources.COMPUTED, node)

    def right_side(self, op: ast.operator, node: ast.expr) -> ast.expr:
        """Rewrite the right side of a binary operator, or of an augmented assignment."""
        right = self.visit(node)
        match op:
            case ast.Mod() | ast.BitAnd() | ast.FloorDiv():
                right = self.hook("divisor", node, right, not isinstance(op, ast.FloorDiv))
            case ast.Pow() | ast.LShift():
                right = self.hook("size", node, right)
        mark = sources.IRREGULAR if isinstance(op, ast.BitXor) else sources.COMPUTED
        return self.hook("marked", node, mark, right)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        if isinstance(node.op, ast.Not):
            return self.tested(node, self._value_fork())
        if isinstance(node.operand, ast.Constant):
            return node
        return self.hook("marked", node, sources.COMPUTED, self.generic_visit(node))

    def visit_Set(self, node: ast.Set) -> ast.expr:
        return self.hook("marked", node, sources.IRREGULAR, self.generic_visit(node))

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.expr:
        self.generic_visit(node)
        node.value = self.hook("marked", node.value, sources.TEXTUAL, node.value)
        return node

    def visit_Call(self, node: ast.Call, is_unused: bool = False) -> ast.expr:
        if _is_affix_test(node):
            return self.tested(node, self._value_fork())
        match node:
            case ast.Call(ast.Name("any" | "all"), [ast.GeneratorExp() | ast.ListComp() as tests]):
                node.args = [self._comprehension(tests, is_tested=True)]
                return self.hook("decided", node, self._start(node), node)
            case ast.Call(ast.Name("bool"), [value], []) if not isinstance(value, ast.Starred):
                node.args = [self.tested(value, self._value_fork())]
                return node
        lookup = self._lookup(node)
        node.func = self.hook("callee", node, self.visit(node.func))
        for index, given in enumerate(node.args):
            if isinstance(given, ast.Starred):
                given.value = self.hook("argument", given, self.visit(given.value), True)
            else:
                node.args[index] = self.hook("argument", given, self.visit(given))
        for keyword in node.keywords:
            value = self.visit(keyword.value)
            keyword.value = self.hook("argument", keyword.value, value, keyword.arg is None)
        return self.hook("returned", node, self.hook("call", node), node, lookup, is_unused)

    def visit_Yield(self, node: ast.Yield | ast.YieldFrom) -> ast.expr:
        function = self.scopes[-1]
        value = self.visit(node.value or ast.copy_location(ast.Constant(None), node))
        node.value = self.hook("leave", node, function, value, True)
        return self.hook("resume", node, function, node)

    visit_YieldFrom = visit_Yield

    def rewrite_defaults(self, arguments: ast.arguments) -> None:
        """Their sources go to the function itself, and from it to each parameter."""
        arguments.defaults = [self.visit(each) for each in arguments.defaults]
        arguments.kw_defaults = [each and self.visit(each) for each in arguments.kw_defaults]

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        self.rewrite_defaults(node.args)
        with self.scope(Scope({*parameter_names(node.args), *bound_names([node.body])})) as scope:
            entered = self.entering(scope, node, node.args)
            node.body = self.hook("leave", node.body, entered, self.visit(node.body))
        return node

    def _comprehension(
        self,
        node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp,
        is_tested: bool = False,
    ) -> ast.expr:
        scope = Scope(set())
        with self.scope(scope):
            for loop in node.generators:
                names = list(bound_names([loop.target]))
                fork = Fork(self.arm(), self.arm(False), outcomes=_LOOP_OUTCOMES)
                test = self.test_at(loop.iter, fork, Relation.LESS)
                items = self.visit(loop.iter)  # it may use an outer variable of the same name
                scope.names.update(names)
                cells = tuple(map(self.cell, names))
                loop.iter = self.hook("iterate", items, self._start(items), test, cells, items)
                loop.ifs = [
                    self.tested(each, self._value_fork(is_branch=True)) for each in loop.ifs
                ]
            for field in ("key", "value") if isinstance(node, ast.DictComp) else ("elt",):
                part, fork = getattr(node, field), self._value_fork()
                setattr(node, field, self.tested(part, fork) if is_tested else self.visit(part))
        return self.hook("marked", node, sources.COMPUTED, node)

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = _comprehension


def position_of(node: Any) -> dict[str, Any]:
    """The position for a node that is added on behalf of this one: its start."""
    line, column = node.lineno, node.col_offset
    return {"lineno": line, "end_lineno": line, "col_offset": column, "end_col_offset": column}


def variable(name: str, place: ast.AST) -> ast.expr:
    return ast.Name(name, ast.Load(), **position_of(place))


def parameter_names(arguments: ast.arguments) -> tuple[str, ...]:
    groups = arguments.posonlyargs, arguments.args, arguments.kwonlyargs
    each = itertools.chain(*groups, [arguments.vararg, arguments.kwarg])
    return tuple(parameter.arg for parameter in each if parameter)


def _is_affix_test(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Attribute(attr=name), [argument], []):
            return name in _OPERATORS and not isinstance(argument, ast.Starred)
    return False


def _is_sequence_literal(node: ast.expr) -> bool:
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str | bytes)
    return isinstance(node, ast.List | ast.Tuple | ast.JoinedStr)
