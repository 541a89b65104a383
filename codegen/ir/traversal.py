"""Looking through a program, and making a changed copy of it."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar, get_args

import attrs

from gentask.codegen.ir import nodes
from gentask.codegen.ir.nodes import Body, Expr, Node, Statement
from gentask.codegen.ir.operations import Access, ApiOp, Effect, Op
from gentask.codegen.ir.types import RecordType

_Node = TypeVar("_Node", bound=Node)
_FIELDS = {cls: tuple(field.name for field in attrs.fields(cls)) for cls in get_args(Node)}


def _holds_nodes(part: object) -> bool:
    return type(part) is tuple and bool(part) and type(part[0]) in _FIELDS


def children(node: Node) -> list[Node]:
    """The expressions and statements directly in `node`. A called function is not among them."""
    found: list[Node] = []
    for name in _FIELDS[type(node)]:
        part = getattr(node, name)
        if type(part) in _FIELDS:
            found.append(part)
        elif _holds_nodes(part):
            found += part
    return found


def blocks(node: Node) -> dict[str, Body]:
    """The lists of statements directly in `node`, by the name of their field."""
    return {name: getattr(node, name) for name in _FIELDS[type(node)] if name in nodes.BLOCK_FIELDS}


def walk(*roots: Node) -> Iterator[Node]:
    """Each of `roots` and everything in it, in source order."""
    pending = list(reversed(roots))
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(children(node))


def rebuild(
    node: _Node, change: Callable[[Any], Node], change_block: Callable[[Body], Body] | None = None
) -> _Node:
    """`node` with `change` applied to each child, or `change_block` to its lists of statements."""
    changed: dict[str, Any] = {}
    for name in _FIELDS[type(node)]:
        part = getattr(node, name)
        if change_block and name in nodes.BLOCK_FIELDS:
            changed[name] = change_block(part)
        elif _holds_nodes(part):
            changed[name] = tuple(map(change, part))
        elif type(part) in _FIELDS:
            changed[name] = change(part)
    return attrs.evolve(node, **changed) if changed else node


def rewrite(body: Body, change: Callable[[Node], Node]) -> Body:
    """`body` with `change` applied to every node, the innermost first."""

    def visit(node: Node) -> Any:
        return change(rebuild(node, visit))

    statements: list[Statement] = list(map(visit, body))
    return tuple(statements)


def effect(*roots: Node) -> Effect:
    """The strongest effect of anything in `roots`."""
    return max(map(_own_effect, walk(*roots)), default=Effect.PURE)


def _own_effect(node: Node) -> Effect:
    match node:
        case nodes.Apply():
            return node.operation.effect
        case nodes.Call(function=nodes.Function() as function):
            return function.effect
        case nodes.Call() | nodes.Raise():
            return Effect.WRITES
        case nodes.For() | nodes.SetField():
            return Effect.READS
        case nodes.Display(RecordType(bits=bits)) if bits:
            return Effect.READS  # a value may not fit its field
        case _:
            return Effect.PURE


def is_new_object(value: Expr) -> bool:
    """Whether `value` is the construction of a record, or of an object of GE's API."""
    match value:
        case nodes.Display(RecordType()) | nodes.Apply(_, ApiOp(access=Access.CONSTRUCTOR)):
            return True
    return isinstance(value, nodes.Apply) and value.operation is Op.UNPACK


def never_returns(value: Expr) -> bool:
    call = value.value if isinstance(value, nodes.Let) else value
    return (
        isinstance(call, nodes.Call)
        and isinstance(call.function, nodes.Function)
        and call.function.always_fails
    )


def variables_read(*roots: Node) -> set[nodes.Variable]:
    return {node.variable for node in walk(*roots) if isinstance(node, nodes.Local)}
