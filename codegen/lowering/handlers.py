"""`try`, with its `except`, `else` and `finally`."""

import ast
from collections.abc import Iterator, Sequence
from typing import Protocol

from gentask.codegen import ir
from gentask.codegen.ir import Op, types
from gentask.codegen.ir.types import BOOL
from gentask.codegen.lowering import closures, exceptions, syntax
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.variables import Flow


class Blocks(Protocol):
    scope: Scope
    caught: ir.Variable | None
    watchers: list[list[Flow]]

    def block(self, nodes: list[ast.stmt]) -> ir.Body: ...


def lower_try(blocks: Blocks, node: ast.Try) -> ir.Body:
    guarded = [
        *node.body,
        *node.handlers,
        *(node.orelse + node.finalbody if node.finalbody else ()),
    ]
    for inner in syntax.own_nodes(*guarded):
        if isinstance(inner, ast.Yield | ast.YieldFrom):
            place = blocks.scope.source.location(inner)
            raise Refusal(
                "`yield` cannot be translated inside `try`",
                place,
                hint="Keep the value in a variable, and yield it afterwards.",
            )
    return _with_finally(blocks, node) if node.finalbody else _with_handlers(blocks, node)


def _attempt(blocks: Blocks, nodes: list[ast.stmt]) -> tuple[ir.Body, Flow]:
    """The statements, and what holds wherever one of them fails."""
    scope = blocks.scope
    flows, was_guarded, scope.guarded = [scope.flow.copy()], scope.guarded, True
    blocks.watchers.append(flows)
    try:
        return blocks.block(nodes), flows[0].merged(*flows)
    finally:
        blocks.watchers.pop()
        scope.guarded = was_guarded


def _with_handlers(blocks: Blocks, node: ast.Try) -> ir.Body:
    scope, error = (
        blocks.scope,
        ir.Variable("failure", types.ErrorType(Exception), ir.Role.TEMPORARY),
    )
    body, failed = _attempt(blocks, node.body)
    orelse, ends = blocks.block(node.orelse), [scope.flow]
    branches = []
    for handler in node.handlers:
        if caught := exceptions.caught_classes(scope, handler.type):
            scope.flow = failed.copy()
            branches.append(
                (
                    exceptions.is_instance(ir.local(error), caught),
                    _handle(blocks, handler, error, caught),
                )
            )
            ends.append(scope.flow)
    chain: ir.Body = (ir.Reraise(),)
    for test, branch in reversed(branches):
        chain = (ir.If(test, branch, chain),)
    scope.flow = ends[0].merged(*ends)
    if not orelse:
        return (ir.Try(body, error, chain),)
    if not any(end.reachable for end in ends[1:]):
        return ir.Try(body, error, chain), *orelse
    passed = ir.Variable("passed", BOOL)
    attempt = ir.Try((*body, ir.Assign(passed, constant(True))), error, chain)
    return ir.Assign(passed, constant(False)), attempt, ir.If(ir.local(passed), orelse)


def _handle(
    blocks: Blocks, node: ast.ExceptHandler, error: ir.Variable, caught: list[type]
) -> ir.Body:
    scope, outer, blocks.caught = blocks.scope, blocks.caught, error
    naming: ir.Body = ()
    if node.name:
        type = ir.join(*map(types.ErrorType, caught)) or error.type
        named = ir.Variable(node.name, type, serial=-1, origin=ir.local(error))
        scope.bind(named)
        closures.outdate_copies(scope, node.name)
        naming = (ir.Declare(named, ir.Apply(type, Op.RETYPE, (ir.local(error),))),)
    body = blocks.block(node.body)
    scope.flow.bound.pop(node.name or "", None)  # as Python does
    blocks.caught = outer
    return naming + body if node.name and named in ir.variables_read(*body) else body


def _with_finally(blocks: Blocks, node: ast.Try) -> ir.Body:
    """The last block is translated twice: for a failure, and for the usual way."""
    scope, error = (
        blocks.scope,
        ir.Variable("failure", types.ErrorType(Exception), ir.Role.TEMPORARY),
    )
    if jump := next(_jumps_out(node.body, node.handlers, node.orelse, node.finalbody), None):
        hint = "Keep the result in a variable, and leave after the `finally`."
        raise Refusal(
            "this leaves a `try` that has a `finally`", scope.source.location(jump), hint=hint
        )
    inner = syntax.placed_at(node, ast.Try(node.body, node.handlers, node.orelse, []))
    body, failed = _attempt(blocks, [inner] if node.handlers else node.body)
    passed, scope.flow = scope.flow, failed
    outer, blocks.caught = blocks.caught, None
    cleanup = ir.If(
        exceptions.is_instance(ir.local(error), [Exception]), blocks.block(node.finalbody)
    )
    scope.flow = passed
    usual, blocks.caught = blocks.block(node.finalbody), outer
    return ir.Try(body, error, (cleanup, ir.Reraise())), *usual


def _jumps_out(*blocks: Sequence[ast.AST], in_loop: bool = False) -> Iterator[ast.AST]:
    for node in (node for block in blocks for node in block):
        if isinstance(node, ast.Return) or (
            isinstance(node, ast.Break | ast.Continue) and not in_loop
        ):
            yield node
        elif isinstance(node, ast.For | ast.While):
            yield from _jumps_out(node.body, in_loop=True)
            yield from _jumps_out(node.orelse, in_loop=in_loop)
        elif not isinstance(node, syntax.Definition):
            yield from _jumps_out(list(ast.iter_child_nodes(node)), in_loop=in_loop)
