"""Looking through a program, and making a changed copy of it."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar, get_args

import attrs

from gentask.codegen.ir import nodes
from gentask.codegen.ir.nodes import Body, Expr, Node, Statement
from gentask.codegen.ir.operations import CANNOT_FAIL, Access, ApiOp, Effect, Op
from gentask.codegen.ir.types import (
    BOOL,
    INT,
    NONE,
    STR,
    LazyType,
    RecordType,
    is_mutable,
    without_none,
)

_Node = TypeVar("_Node", bound=Node)
_NEW_ITERATORS = (Op.ITERATOR, Op.ENUMERATE, Op.ZIP, Op.REVERSED, Op.KEYS, Op.VALUES, Op.ENTRIES)
_VALUES = (INT, BOOL, STR, NONE)  # values of these types never change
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
        case nodes.Apply(_, Op.TO_LIST, (items,)) | nodes.For(iterable=items):
            return Effect.WRITES if _may_be_shared_iterator(items) else Effect.READS
        case nodes.Apply(_, operation, operands):
            on_values = all(without_none(operand.type) in _VALUES for operand in operands)
            return Effect.PURE if on_values and operation in CANNOT_FAIL else operation.effect
        case nodes.Call():
            return node.function.effect
        case nodes.Raise() | nodes.Reraise() | nodes.Yield():
            return Effect.WRITES
        case nodes.SetField(owner):
            return Effect.WRITES if is_mutable(owner.type) else Effect.READS
        case nodes.Member(owner=owner):
            is_shared = isinstance(owner.type, RecordType) and owner.type.is_shared
            return Effect.READS if is_shared else Effect.PURE
        case nodes.Assign():
            return Effect.READS
        case nodes.Display(RecordType(bits=bits)) if bits:
            return Effect.READS  # a value may not fit its field
        case _:
            return Effect.PURE


def _may_be_shared_iterator(items: Expr) -> bool:
    """Whether taking its items may run the user's code, or use up items that other code wants."""
    if not isinstance(items.type, LazyType):
        return False
    if isinstance(items, nodes.Apply) and items.operation in _NEW_ITERATORS:
        return any(map(_may_be_shared_iterator, items.operands))
    return True


def is_new_object(value: Expr) -> bool:
    """Whether `value` constructs a record that is not shared, or an object of GE's API."""
    match value:
        case nodes.Display(RecordType(is_shared=False)):
            return True
        case nodes.Apply(_, ApiOp(access=Access.CONSTRUCTOR) | Op.UNPACK):
            return True
    return False


def never_returns(value: Expr) -> bool:
    """Whether `value` ends in a call of a function that always fails."""
    match value:
        case nodes.Let(_, (*_, nodes.Evaluate(last)), nodes.Literal()) | nodes.Let(value=last):
            return never_returns(last)
    return isinstance(value, nodes.Call) and value.function.always_fails


def variables_read(*roots: Node) -> set[nodes.Variable]:
    return {node.variable for node in walk(*roots) if isinstance(node, nodes.Local)}
