"""Sends each kind of statement to its module, and lowers branches, loops and `return` itself."""

import ast

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import types
from gentask.codegen.ir.types import BOOL, NONE, UNKNOWN
from gentask.codegen.lowering import (
    assignments,
    closures,
    desugar,
    exceptions,
    known,
    messages,
    syntax,
)
from gentask.codegen.lowering.bindings import bind_parameters, lower_import, unsupported
from gentask.codegen.lowering.builders import negated
from gentask.codegen.lowering.comprehensions import is_from_a_set, shows_order
from gentask.codegen.lowering.conditions import Condition, condition
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.iteration import is_always_empty, iterable, order_refusal
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.temporaries import for_effects, loop_item
from gentask.codegen.lowering.try_blocks import Cleanup, lower_try, run_cleanups
from gentask.codegen.lowering.variables import Flow
from gentask.codegen.lowering.with_blocks import lower_with
from gentask.ge.errors import GenTaskError


def _only_checks(scope: Scope, loop: ast.For) -> bool:
    """Whether all that the loop can do is fail in one way, so that a set's order does not show."""
    inside, names = list(ast.walk(loop)), set(syntax.assigned_names(loop.target))
    uses = [n for n in ast.walk(scope.source.node) if isinstance(n, ast.Name) and n.id in names]
    statements = [node for node in inside if isinstance(node, ast.stmt) and node is not loop]
    return (
        not scope.guarded
        and all(use in inside for use in uses)
        and all(
            isinstance(line, ast.If | ast.Raise | ast.Assert | ast.Continue) for line in statements
        )
        and sum(isinstance(line, ast.Raise | ast.Assert) for line in statements) == 1
    )


def _check_not_assigned_in(scope: Scope, loop: ast.For) -> None:
    """The loop's iterator works on copies of variables, so it would miss their new values."""
    for part in loop.target, *loop.body:
        for name in syntax.assigned_names(part):
            if name in scope.copied and not scope.is_cell(name):
                stores = (n for n in syntax.own_nodes(part) if name in syntax.assigned_names(n))
                raise Refusal(
                    f"the loop assigns {name}, but its generator or lambda still reads {name}",
                    scope.source.location([*stores][-1]),
                    hint=f"Python would use the new {name} for the next item, and C++ the old one. "
                    "Assign to another name, or loop over list(...) to make all items first.",
                )


@attrs.define
class _Loop:
    broken: ir.Variable | None  # set by `break`, if the loop has an `else`
    breaks: list[Flow] = attrs.Factory(list)
    continues: list[Flow] = attrs.Factory(list)


class Statements:
    """One pass over the body of a function.

    It goes on after a refusal. A later line may widen a type, so that the next pass succeeds.
    """

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.refusals: list[Refusal] = []
        self.returns = False
        self.caught: ir.Variable | None = None  # the failure that the innermost `except` handles
        self._loops: list[_Loop] = []
        self._has_returned = False
        self.cleanups: list[Cleanup] = []

    def function_body(self, parameters: list[ir.Variable]) -> ir.Body:
        scope, source = self.scope, self.scope.source
        for node in syntax.own_nodes(*source.body):
            if isinstance(node, ast.Global) and source.assignments.keys() & node.names:
                raise unsupported(node).at(source.location(node))
        body = bind_parameters(scope, parameters)
        body += self.block(source.body)
        if scope.flow.reachable:
            with scope.at(source.node):
                ending = self._leave(constant(None))
            body += () if ending == (ir.Return(),) else ending
        return body

    def block(self, nodes: list[ast.stmt]) -> ir.Body:
        body: list[ir.Statement] = []
        scope, source = self.scope, self.scope.source
        for previous, node in zip([None, *nodes], nodes, strict=False):
            if not scope.flow.reachable:
                break
            scope.statement, scope.copied = node, set()
            try:
                with scope.at(node):
                    if lowered := self._statement(node):
                        body += (
                            ir.Source(source.location(node), *source.remarks(node, previous)),
                            *lowered,
                        )
            except Refusal as refusal:
                self.refusals.append(refusal)
                scope.flow.reachable = not isinstance(node, ast.Return | ast.Raise)
            if scope.statement is node:
                self._note_effects(node)
        return tuple(body)

    def _note_effects(self, node: ast.AST) -> None:
        """Note what a simple statement, or the first line of a compound one, has done."""
        if self.scope.copied or self.scope.findings.copies:
            head = syntax.head_of(node)
            closures.note_copies(
                self.scope,
                {*syntax.names_in(*head), *syntax.assigned_names(*head), getattr(node, "name", "")},
            )
        self.scope.note_possible_failure()

    def _statement(self, node: ast.stmt) -> ir.Body:
        scope = self.scope
        match node:
            case ast.Pass() | ast.Nonlocal() | ast.Global() | ast.Expr(ast.Constant()):
                return ()
            case ast.Expr(ast.Yield(value)):
                return self._yield(scope.lower(value) if value else constant(None))
            case ast.Expr(ast.YieldFrom(value)):
                items, type = iterable(scope, value)
                item = loop_item(type, items)
                return (ir.For(item, items, self._yield(ir.local(item))),)
            case ast.Expr(value):
                return self._evaluate(scope.lower_any(value))
            case ast.Assign():
                return assignments.lower_assign(scope, node)
            case ast.AnnAssign():
                return assignments.lower_annotated(scope, node)
            case ast.AugAssign():
                return assignments.lower_augmented(scope, node)
            case ast.Delete():
                return assignments.lower_delete(scope, node)
            case ast.FunctionDef(name):
                return assignments.set_variable(
                    scope, name, closures.lower_definition(scope, name, node)
                )
            case ast.Import() | ast.ImportFrom():
                return lower_import(scope, node)
            case ast.If():
                return self._if(node)
            case ast.Match():
                before, chain = desugar.match_as_ifs(scope, node)
                return before + self.block(chain)
            case ast.Assert():
                return self._assert(node)
            case ast.For() | ast.While():
                return self._loop(node)
            case ast.Break() | ast.Continue():
                return run_cleanups(self, scope.loop_depth) + self._jump(node)
            case ast.Return(result):
                return self._return(result)
            case ast.Raise():
                failure = exceptions.lower_raise(scope, node, self.caught)
                scope.flow.reachable = False
                return failure
            case ast.Try():
                return lower_try(self, node)
            case ast.With():
                return lower_with(self, node)
        raise unsupported(node)

    def _evaluate(self, value: ir.Expr) -> ir.Body:
        self.scope.flow.reachable = not ir.never_returns(value)
        return (ir.Evaluate(value),)

    def _yield(self, value: ir.Expr) -> ir.Body:
        scope, findings = self.scope, self.scope.findings
        self._note_effects(scope.statement)
        changing = {
            name
            for name in scope.copied
            if scope.source.assignments[name] and not scope.is_cell(name)
        }
        if changing and known.is_deferred(value.type):
            raise closures.reads_later(min(changing))
        item = ir.join(findings.yielded, value.type)
        if item is None:
            reason = f"this yields {value.type}, but another line yields {findings.yielded}"
            raise Refusal(reason, hint="Yield one type, or None.")
        findings.changed |= findings.yielded not in (item, UNKNOWN)
        findings.yielded = item
        return (ir.Yield(self.scope.convert(value, item)),)

    def _test(self, statement: ast.If | ast.While) -> tuple[ir.Body, Condition]:
        """The test of an `if` or a `while`, after the `:=` that it may start with."""
        assignment, rest = desugar.split_walrus(statement.test)
        try:
            with self.scope.at(statement.test):
                before = assignments.lower_assign(self.scope, assignment) if assignment else ()
                return before, condition(self.scope, rest)
        except Refusal as refusal:  # the body may yet show what an empty list holds
            self.refusals.append(refusal)
            return (), Condition(ir.local(ir.Variable("refused", BOOL)))
        finally:
            self._note_effects(statement)

    def _if(self, node: ast.If) -> ir.Body:
        scope = self.scope
        before, test = self._test(node)
        start = scope.flow
        if test.known is not None:
            scope.flow = start.copy(test.if_true if test.known else test.if_false)
            return before + self.block(node.body if test.known else node.orelse)
        scope.flow = start.copy(test.if_true)
        body, after_body = self.block(node.body), scope.flow
        scope.flow = start.copy(test.if_false)
        orelse = self.block(node.orelse)
        scope.flow = scope.flow.merged(after_body)
        return (*before, ir.If(test.test, body, orelse))

    def _assert(self, node: ast.Assert) -> ir.Body:
        failing, text = desugar.assert_as_if(node)
        test = condition(self.scope, failing)
        if test.known is False:
            return ()
        with self.scope.assuming(test.if_true):
            # The class matters only where an `except` can see it.
            error = AssertionError if self.scope.guarded else GenTaskError
            failure = ir.Raise(messages.lower_message(self.scope, text), error)
        self.scope.flow.assume(test.if_false)
        self.scope.flow.reachable = test.known is None
        return (failure,) if test.known else (ir.If(test.test, (failure,)),)

    def _loop(self, node: ast.For | ast.While) -> ir.Body:
        scope = self.scope
        if isinstance(node, ast.For):
            items, item_type = iterable(scope, node.iter, any_order=_only_checks(scope, node))
            self._note_effects(node)
            if known.is_deferred(items.type):
                _check_not_assigned_in(scope, node)
            if is_always_empty(items):
                return for_effects(items) + self.block(node.orelse)
        head = scope.flow.without(scope.findings.lost_in_loops.get(node, set()))
        scope.flow = head.copy()
        loop = _Loop(ir.Variable("broken", BOOL) if node.orelse else None)
        self._loops.append(loop)
        scope.loop_depth += 1
        try:
            if isinstance(node, ast.For):
                statement, finished = self._for(node, items, item_type)
            else:
                statement, finished = self._while(node)
        finally:
            self._loops.pop()
            scope.loop_depth -= 1
        again = head.merged(scope.flow, *loop.continues)
        scope.findings.lose(node, head.facts() - again.facts())
        scope.flow = finished
        orelse = self.block(node.orelse)
        scope.flow = scope.flow.merged(*loop.breaks)
        if not (loop.broken and loop.breaks):
            return (statement, *orelse)
        unbroken = ir.If(negated(ir.local(loop.broken)), orelse)
        return ir.Assign(loop.broken, constant(False)), statement, unbroken

    def _for(self, node: ast.For, items: ir.Expr, type: types.Type) -> tuple[ir.Statement, Flow]:
        finished, item = self.scope.flow.copy(), loop_item(type, items)
        bindings = assignments.assign(self.scope, node.target, ir.local(item))
        self._note_effects(node)
        body = self.block(node.body)
        if is_from_a_set(items) and any(map(shows_order, ir.walk(*body))):
            raise order_refusal()
        return ir.For(item, items, bindings + body), finished

    def _while(self, node: ast.While) -> tuple[ir.Statement, Flow]:
        before, test = self._test(node)
        finished = self.scope.flow.copy(test.if_false)
        finished.reachable = test.known is not True
        self.scope.flow.assume(test.if_true)
        self.scope.flow.reachable = test.known is not False
        body = self.block(node.body)
        if not before:
            return ir.While(test.test, body), finished
        ending = () if test.known else (ir.If(negated(test.test), (ir.Break(),)),)
        return ir.While(constant(True), (*before, *ending, *body)), finished

    def _jump(self, node: ast.Break | ast.Continue) -> ir.Body:
        loop, flow = self._loops[-1], self.scope.flow
        (loop.breaks if isinstance(node, ast.Break) else loop.continues).append(flow.copy())
        flow.reachable = False
        if isinstance(node, ast.Continue):
            return (ir.Continue(),)
        if loop.broken:
            return ir.Assign(loop.broken, constant(True)), ir.Break()
        return (ir.Break(),)

    def _return(self, node: ast.expr | None) -> ir.Body:
        if not self.cleanups:
            return self._leave(self.scope.lower_any(node) if node else constant(None))
        value = self.scope.lower(node) if node else constant(None)
        steps: ir.Body = ()
        if not isinstance(value, ir.Literal):  # a `finally` may change what the value was made from
            steps, value = self.scope.in_temporary(value, "result")
        steps += run_cleanups(self, 0)
        return steps + (self._leave(value) if self.scope.flow.reachable else ())

    def _leave(self, value: ir.Expr) -> ir.Body:
        """Return `value`, and widen the function's result to hold it."""
        if ir.never_returns(value):
            return self._evaluate(value)
        findings, self.returns = self.scope.findings, True
        if self.scope.source.is_generator and value.type is not NONE:
            raise Refusal("a generator cannot return a value in C++", hint="Yield the value.")
        result = ir.unite(findings.result, value.type)
        findings.changed |= findings.result != result and (
            findings.result is not UNKNOWN or self._has_returned
        )
        findings.result, self._has_returned = result, True
        self.scope.flow.reachable = False
        steps = () if isinstance(value, ir.Literal) else (ir.Evaluate(value),)
        if result is NONE:
            return *steps, ir.Return()
        if value.type is NONE and steps:
            return *steps, ir.Return(ir.Literal(result, None))
        return (ir.Return(self.scope.convert(value, result)),)
