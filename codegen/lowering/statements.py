"""Control flow."""

import ast
import inspect

import attrs

from gentask import ge
from gentask.codegen import ir
from gentask.codegen.ir import types
from gentask.codegen.ir.types import BOOL, NONE
from gentask.codegen.lowering import assignments, desugar, messages
from gentask.codegen.lowering.conditions import Condition, condition
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.conversions import loop_item
from gentask.codegen.lowering.functions import Arguments
from gentask.codegen.lowering.iteration import iterable
from gentask.codegen.lowering.scope import Scope, negated
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.statics import resolve
from gentask.codegen.lowering.variables import Flow
from gentask.ge.errors import GRAPH_FAILED

_REFUSED = {
    "Try": ("`try`", "Test first; a failure ends the callback."),
    "TryStar": ("`try`", "Test first; a failure ends the callback."),
    "With": ("`with`", "Call what it would call."),
    "FunctionDef": ("a nested function", "Move it to module level, and pass it what it needs."),
    "ClassDef": ("a nested class", "Move it to module level."),
    "Import": ("an import inside a function", "Move it to the top of the file."),
    "ImportFrom": ("an import inside a function", "Move it to the top of the file."),
    "Global": ("`global`", "GE calls from many threads. Pass the value in and return it."),
    "Nonlocal": ("`nonlocal`", "GE calls from many threads. Pass the value in and return it."),
}


def unsupported(node: ast.stmt) -> Refusal:
    what, hint = _REFUSED.get(type(node).__name__, ("this statement", "Leave it out."))
    return Refusal(f"{what} cannot be translated", hint=hint)


@attrs.define
class _Loop:
    broken: ir.Variable | None  # set by `break`, if the loop has an `else`
    breaks: list[Flow] = attrs.Factory(list)
    continues: list[Flow] = attrs.Factory(list)


class Statements:
    """One pass over a body. It carries on past a refusal, which a later line may yet resolve."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.refusals: list[Refusal] = []
        self.returns = False
        self._loops: list[_Loop] = []

    def block(self, nodes: list[ast.stmt]) -> ir.Body:
        body: list[ir.Statement] = []
        for previous, node in zip([None, *nodes], nodes, strict=False):
            if not self.scope.flow.reachable:
                break
            source = self.scope.source
            try:
                with self.scope.at(node):
                    if lowered := self._statement(node):
                        body += (
                            ir.Source(source.location(node), *source.remarks(node, previous)),
                            *lowered,
                        )
            except Refusal as refusal:
                self.refusals.append(refusal)
                self.scope.flow.reachable = not isinstance(node, ast.Return | ast.Raise)
        return tuple(body)

    def _statement(self, node: ast.stmt) -> ir.Body:
        scope = self.scope
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()):
                return ()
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
                return self._jump(node)
            case ast.Return(result):
                return self.leave(scope.lower_any(result) if result else constant(None))
            case ast.Raise():
                return self._raise(node)
        raise unsupported(node)

    def _evaluate(self, value: ir.Expr) -> ir.Body:
        self.scope.flow.reachable = not ir.never_returns(value)
        return (ir.Evaluate(value),)

    def _test(self, node: ast.expr) -> tuple[ir.Body, Condition]:
        """The test of an `if` or a `while`, after the `:=` that it may start with."""
        assignment, rest = desugar.split_walrus(node)
        try:
            with self.scope.at(node):
                before = assignments.lower_assign(self.scope, assignment) if assignment else ()
                return before, condition(self.scope, rest)
        except Refusal as refusal:  # the body may yet show what an empty list holds
            self.refusals.append(refusal)
            return (), Condition(ir.local(ir.Variable("refused", BOOL)))

    def _if(self, node: ast.If) -> ir.Body:
        scope = self.scope
        before, test = self._test(node.test)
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
        failure = ir.Raise(messages.lower_message(self.scope, text), GRAPH_FAILED)
        self.scope.flow.not_none |= test.if_false
        self.scope.flow.reachable = test.known is None
        return (failure,) if test.known else (ir.If(test.test, (failure,)),)

    def _loop(self, node: ast.For | ast.While) -> ir.Body:
        scope = self.scope
        if isinstance(node, ast.For):
            items, item_type = iterable(scope, node.iter)
            if isinstance(items, ir.Display) and not items.items:
                return self.block(node.orelse)
        head = scope.flow.without(scope.findings.lost_in_loops.get(node, set()))
        scope.flow = head.copy()
        loop = _Loop(ir.Variable("broken", BOOL) if node.orelse else None)
        self._loops.append(loop)
        try:
            if isinstance(node, ast.For):
                statement, finished = self._for(node, items, item_type)
            else:
                statement, finished = self._while(node)
        finally:
            self._loops.pop()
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
        finished, item = self.scope.flow.copy(), loop_item(type)
        bindings = assignments.assign(self.scope, node.target, ir.local(item))
        return ir.For(item, items, bindings + self.block(node.body)), finished

    def _while(self, node: ast.While) -> tuple[ir.Statement, Flow]:
        before, test = self._test(node.test)
        finished = self.scope.flow.copy(test.if_false)
        finished.reachable = test.known is not True
        self.scope.flow.not_none |= test.if_true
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
        return (
            (ir.Assign(loop.broken, constant(True)), ir.Break()) if loop.broken else (ir.Break(),)
        )

    def leave(self, value: ir.Expr) -> ir.Body:
        """Return `value`, and widen the function's result to hold it."""
        if ir.never_returns(value):
            return self._evaluate(value)
        findings, self.returns = self.scope.findings, True
        if isinstance(value.type, types.LazyType | types.FunctionType):
            raise Refusal(f"a {value.type} cannot be returned", hint="Return a list or a value.")
        result = types.join(findings.result, value.type)
        if result is None:
            reason = f"this returns {value.type}, but another line returns {findings.result}"
            raise Refusal(reason, hint="Return one type, or None.")
        findings.changed |= findings.result not in (result, types.UNKNOWN)
        findings.result = result
        self.scope.flow.reachable = False
        if result is NONE:
            return (
                (ir.Return(),)
                if isinstance(value, ir.Literal)
                else (ir.Evaluate(value), ir.Return())
            )
        return (ir.Return(self.scope.convert(value, result)),)

    def _raise(self, node: ast.Raise) -> ir.Body:
        error = node.exc
        call = error if isinstance(error, ast.Call) else None
        static = resolve(self.scope, call.func if call else error) if error else None
        signature = _error_signature(static.value) if static else None
        if node.cause or static is None or signature is None:
            raise Refusal(
                "this raise cannot be translated", hint='Write raise ge.GenTaskError("why").'
            )
        arguments = Arguments.of(call) if call else Arguments([])
        given = arguments.bind(signature, static.name)
        text, status = given.get("message"), given.get("status")
        message = (
            messages.lower_message(self.scope, text)
            if isinstance(text, ast.expr)
            else constant(static.name)
        )
        number = self._status(status) if isinstance(status, ast.expr) else GRAPH_FAILED
        self.scope.flow.reachable = False
        return (ir.Raise(message, number),)

    def _status(self, node: ast.expr) -> int:
        value = self.scope.lower(node)
        value = value.value if isinstance(value, ir.Global) else value
        if not (isinstance(value, ir.Literal) and type(value.value) is int):
            raise Refusal("a status must be a constant int", hint="Raise once for each status.")
        return ge.GenTaskError("", value.value).status


def _error_signature(cls: object) -> inspect.Signature | None:
    """The arguments of an exception class that runs no code of the user's."""
    if not (isinstance(cls, type) and issubclass(cls, Exception)):
        return None
    if cls.__init__ is ge.GenTaskError.__init__:
        return inspect.signature(ge.GenTaskError)
    if inspect.isfunction(cls.__init__) or inspect.isfunction(cls.__new__):
        return None
    return inspect.signature(lambda message="", /: None)
