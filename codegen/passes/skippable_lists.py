"""Working around a bug of g++ 12 with a braced list inside `&&`, `||` or `?:`.

If an item of such a list throws, g++ 12 destroys the other items after their scope has ended. So
each such container becomes a statement of its own, which declares a variable.
"""

from typing import Any

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Op, types


def name_skippable_lists(function: ir.Function) -> ir.Function:
    return attrs.evolve(function, body=tuple(map(_always_run, function.body)))


def _always_run(node: ir.Node) -> Any:
    is_logic = isinstance(node, ir.Apply) and node.operation in (Op.AND, Op.OR)
    return ir.rebuild(
        node, _skippable if is_logic or isinstance(node, ir.Conditional) else _always_run
    )


def _skippable(node: ir.Node) -> Any:
    if isinstance(node, ir.Let | ir.Block):  # its statements have their own scope
        return _always_run(node)
    node = ir.rebuild(node, _skippable)
    if (
        isinstance(node, ir.Display)
        and isinstance(node.type, types.ContainerType)
        and ir.effect(*node.items) is not ir.Effect.PURE
    ):
        items = ir.Variable("items", node.type, ir.Role.TEMPORARY)
        return ir.Let(node.type, (ir.Declare(items, node),), ir.local(items))
    return node
