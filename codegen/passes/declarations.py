"""Declaring each variable in the innermost C++ block that can hold it.

Python's names outlive an `if` or a loop, so some have to be declared ahead of it.
"""

import enum
from collections.abc import Iterable
from typing import Any

import attrs

from gentask.codegen import ir


class _Use(enum.Enum):
    """What a block does first with a variable."""

    READ = enum.auto()  # some path reads it before any assignment
    ASSIGNED = enum.auto()  # every path assigns it, or leaves the block early
    NEITHER = enum.auto()


def declare_variables(function: ir.Function) -> ir.Function:
    nodes = list(ir.walk(*function.body))
    declared = {node.variable for node in nodes if isinstance(node, ir.Declare)}
    assigned = dict.fromkeys(node.variable for node in nodes if isinstance(node, ir.Assign))
    missing = [variable for variable in assigned if variable not in declared]
    return attrs.evolve(function, body=_declare(function.body, missing))


def _declare(body: ir.Body, variables: Iterable[ir.Variable]) -> ir.Body:
    """`body` with a `Declare` for each of `variables` that it uses."""
    mentions = [_mentions(statement) for statement in body]
    # By the index of a statement: the variables to declare before it, and those to declare in it.
    ahead: dict[int, list[ir.Variable]] = {}
    inner: dict[int, list[ir.Variable]] = {}
    for variable in variables:
        users = [index for index, mentioned in enumerate(mentions) if variable in mentioned]
        if all(_stays_inside(body[index], variable) for index in users):
            for index in users:
                inner.setdefault(index, []).append(variable)
        else:
            ahead.setdefault(users[0], []).append(variable)

    result: list[ir.Statement] = []
    for index, statement in enumerate(body):
        for variable in ahead.get(index, ()):
            if (
                isinstance(statement, ir.Assign)
                and statement.variable is variable
                and not _head_reads(statement, variable)
            ):
                statement = ir.Declare(variable, statement.value)
            else:
                result.append(ir.Declare(variable, None))
        if index in inner:
            blocks: dict[str, Any] = {
                name: _declare(block, inner[index]) for name, block in ir.blocks(statement).items()
            }
            statement = attrs.evolve(statement, **blocks)
        result.append(statement)
    return tuple(result)


def _mentions(statement: ir.Node) -> set[ir.Variable]:
    return {node.variable for node in ir.walk(statement) if isinstance(node, ir.Local | ir.Assign)}


def _head_reads(statement: ir.Statement, variable: ir.Variable) -> bool:
    """Whether the statement reads the variable outside its own blocks.

    An assignment inside an expression counts too, since it needs an earlier declaration.
    """
    inner = {id(part) for block in ir.blocks(statement).values() for part in block}
    return any(
        variable in _mentions(part) for part in ir.children(statement) if id(part) not in inner
    )


def _stays_inside(statement: ir.Statement, variable: ir.Variable) -> bool:
    """Whether only the statement's blocks use the variable, and each assigns it before a read."""
    blocks = ir.blocks(statement).values()
    if not blocks or _head_reads(statement, variable):
        return False
    return all(_first_use(block, variable) is not _Use.READ for block in blocks)


def _first_use(body: ir.Body, variable: ir.Variable) -> _Use:
    for statement in body:
        uses = [_first_use(block, variable) for block in ir.blocks(statement).values()]
        if _head_reads(statement, variable) or _Use.READ in uses:
            return _Use.READ
        assigns = isinstance(statement, ir.Assign) and statement.variable is variable
        leaves = isinstance(statement, ir.Return | ir.Raise | ir.Reraise | ir.Break | ir.Continue)
        if assigns or leaves or uses == [_Use.ASSIGNED, _Use.ASSIGNED]:
            return _Use.ASSIGNED
    return _Use.NEITHER
