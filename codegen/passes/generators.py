"""Rewriting a generator so that it can stop at a `Yield`, and continue from there later.

Each variable that must survive a `Yield` is declared before the `Generate`. That includes the
iterator of each loop.
"""

from collections.abc import Iterator

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Op, types


def make_resumable(function: ir.Function) -> ir.Function:
    match function.body:
        case (*before, ir.Generate(item, body)):
            kept: list[ir.Variable] = []
            body = tuple(_resumable(body, kept))
            state = [ir.Declare(variable, None) for variable in dict.fromkeys(kept)]
            return attrs.evolve(function, body=(*before, *state, ir.Generate(item, body)))
    return function


def _yields(*nodes: ir.Node) -> bool:
    return any(isinstance(node, ir.Yield) for node in ir.walk(*nodes))


def _resumable(body: ir.Body, kept: list[ir.Variable]) -> Iterator[ir.Statement]:
    """`body` without the declarations before its last `Yield`. Those variables go into `kept`."""

    def within(block: ir.Body) -> ir.Body:
        return tuple(_resumable(block, kept))

    last = max((index for index, statement in enumerate(body) if _yields(statement)), default=-1)
    for statement in body[: last + 1]:
        match statement:
            case ir.Declare(variable, value):
                kept.append(variable)
                yield from [ir.Assign(variable, value)] if value else []
            case ir.For(item, items, inner) if _yields(statement):
                rest = ir.Variable("remaining", types.LazyType(item.type), ir.Role.TEMPORARY)
                kept += rest, item
                yield ir.Assign(rest, ir.Apply(rest.type, Op.ITERATOR, (items,)))
                advance = ir.Apply(types.BOOL, Op.ADVANCE, (ir.local(rest), ir.local(item)))
                yield ir.While(advance, within(inner))
            case _:
                yield ir.rebuild(statement, lambda part: part, within)
    yield from body[last + 1 :]
