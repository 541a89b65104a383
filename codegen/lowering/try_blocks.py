"""`try`, with its `except`, `else` and `finally`."""

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Op, types
from gentask.codegen.ir.types import BOOL
from gentask.codegen.lowering import closures, exceptions, syntax
from gentask.codegen.lowering.builders import failure_variable
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.variables import Flow


@attrs.frozen
class Cleanup:
    """The `finally` of an open `try`, or the exit of a `with`. A jump out runs it first."""

    block: list[ast.stmt]
    # Set when a jump starts the block. That is inside the C++ `try`, whose handlers must not run.
    has_begun: ir.Variable
    loop_depth: int
    can_begin: bool  # whether the body has a `return`, `break` or `continue` that leaves it


class Blocks(Protocol):
    """What `try` and `with` need of `statements.Statements`, which imports this module."""

    scope: Scope
    caught: ir.Variable | None
    cleanups: list[Cleanup]

    def block(self, nodes: list[ast.stmt]) -> ir.Body: ...


def lower_try(blocks: Blocks, node: ast.Try) -> ir.Body:
    if not node.finalbody:
        _refuse_yields(blocks.scope, *node.body, *node.handlers)
        return _with_handlers(blocks, node)
    if jump := next(_jumps_out(node.finalbody), None):
        place = blocks.scope.source.location(jump)
        raise Refusal(
            "a jump out of `finally` would hide an exception", place, hint="Move this after it."
        )
    inner = syntax.placed_at(node, ast.Try(node.body, node.handlers, node.orelse, []))
    again = [*node.finalbody, syntax.placed_at(node.finalbody[-1], ast.Raise(None, None))]
    return guarded_by(
        blocks, [inner] if node.handlers else node.body, node.finalbody, lambda _: again
    )


def _refuse_yields(scope: Scope, *nodes: ast.AST) -> None:
    for inner in syntax.own_nodes(*nodes):
        if isinstance(inner, ast.Yield | ast.YieldFrom):
            hint = "Keep the value in a variable, and yield it afterwards."
            raise Refusal(
                "`yield` cannot be translated inside `try` or `with`",
                scope.source.location(inner),
                hint=hint,
            )


def _unless_leaving(blocks: Blocks, handler: ir.Body) -> ir.Body:
    """`handler`, which first passes on a failure that came from the cleanup of a jump."""
    passes = (
        ir.If(ir.local(each.has_begun), (ir.Reraise(),))
        for each in blocks.cleanups
        if each.can_begin
    )
    return *passes, *handler


def _attempt(blocks: Blocks, nodes: list[ast.stmt]) -> tuple[ir.Body, Flow]:
    """The lowered body of a `try`, and what is known at every point where it may fail."""
    scope = blocks.scope
    flows, was_guarded, scope.guarded = [scope.flow.copy()], scope.guarded, True
    scope.failure_flows.append(flows)
    try:
        return blocks.block(nodes), flows[0].merged(*flows)
    finally:
        scope.failure_flows.pop()
        scope.guarded = was_guarded


def _with_handlers(blocks: Blocks, node: ast.Try) -> ir.Body:
    scope, error = blocks.scope, failure_variable()
    body, failed = _attempt(blocks, node.body)
    orelse, ends = blocks.block(node.orelse), [scope.flow]
    branches = []
    for handler in node.handlers:
        if caught := exceptions.caught_classes(scope, handler.type):
            scope.flow = failed.copy()
            test = exceptions.is_instance(ir.local(error), caught)
            branches.append((test, _handle(blocks, handler, error, caught)))
            ends.append(scope.flow)
    chain: ir.Body = (ir.Reraise(),)
    for test, branch in reversed(branches):
        chain = (ir.If(test, branch, chain),)
    chain = _unless_leaving(blocks, chain)
    scope.flow = ends[0].merged(*ends)
    carries_on = bool(orelse) and any(end.reachable for end in ends[1:])
    return _try_then(ir.Try(body, error, chain), orelse, may_swallow=carries_on)


def _try_then(attempt: ir.Try, after: ir.Body, *, may_swallow: bool) -> ir.Body:
    """`after` runs only if nothing failed. That needs a flag if the handler may end normally."""
    if not may_swallow:
        return attempt, *after
    passed = ir.Variable("passed", BOOL)
    attempt = attrs.evolve(attempt, body=(*attempt.body, ir.Assign(passed, constant(True))))
    return ir.Assign(passed, constant(False)), attempt, ir.If(ir.local(passed), after)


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


def guarded_by(
    blocks: Blocks,
    body: list[ast.stmt],
    last: list[ast.stmt],
    on_failure: Callable[[ir.Expr], list[ast.stmt]],
) -> ir.Body:
    """Run `body` and then `last`, also after a jump. If `body` fails, run `on_failure` instead."""
    scope, error = blocks.scope, failure_variable()
    _refuse_yields(scope, *body, *last)
    cleanup = Cleanup(
        last, ir.Variable("is_leaving", BOOL), scope.loop_depth, any(_jumps_out(body))
    )
    blocks.cleanups.append(cleanup)
    attempt, failed = _attempt(blocks, body)
    waiting = _unless_leaving(blocks, ())
    blocks.cleanups.pop()
    usual, passed = blocks.block(last), scope.flow
    scope.flow, outer, blocks.caught = failed, blocks.caught, error
    handling, blocks.caught = blocks.block(on_failure(ir.local(error))), outer
    handler = (
        *waiting,
        ir.If(exceptions.is_instance(ir.local(error), [Exception]), handling, (ir.Reraise(),)),
    )
    start = (ir.Assign(cleanup.has_begun, constant(False)),) * cleanup.can_begin
    is_swallowed, scope.flow = scope.flow.reachable, passed.merged(scope.flow)
    return *start, *_try_then(ir.Try(attempt, error, handler), usual, may_swallow=is_swallowed)


def run_cleanups(blocks: Blocks, loop_depth: int) -> ir.Body:
    """The cleanups that a jump must run: those that began at this depth of loops, or deeper."""
    open_ones, steps = list(blocks.cleanups), list[ir.Statement]()
    outer, blocks.caught = blocks.caught, None
    while blocks.cleanups and blocks.cleanups[-1].loop_depth >= loop_depth:
        cleanup = blocks.cleanups.pop()
        steps += ir.Assign(cleanup.has_begun, constant(True)), *blocks.block(cleanup.block)
    blocks.cleanups[:], blocks.caught = open_ones, outer
    return tuple(steps)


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
