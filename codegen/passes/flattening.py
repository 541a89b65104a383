"""Making a function read as a person would write it.

If a statement starts by evaluating a `Let`, its steps become statements of their own. Any other
`Let` becomes a `Block`. A variable that only passes its value to another is merged with that one.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import types

# The field that a statement evaluates first, and only once. For all others, it is `value`.
_LEADING_FIELDS = {ir.If: "condition", ir.For: "iterable", ir.Raise: "message"}


def flatten(function: ir.Function) -> ir.Function:
    merged: dict[ir.Variable, ir.Variable] = {}
    body = _block(function.body, merged)
    for parameter in function.parameters:
        body = _without_copy_of(parameter, body, merged)
    if body[-1:] == (ir.Return(),):
        body = body[:-1]
    return attrs.evolve(function, body=_renamed(body, merged))


def _block(body: ir.Body, merged: dict[ir.Variable, ir.Variable]) -> ir.Body:
    def visit(node: ir.Node) -> Any:
        if isinstance(node, ir.Let):
            node = ir.Block(node.type, (*node.steps, ir.Return(node.value)))
        return _named_loop(ir.rebuild(node, visit, lambda inner: _block(inner, merged)))

    return tuple(map(visit, _hoisted(body, merged)))


def _hoisted(body: ir.Body, merged: dict[ir.Variable, ir.Variable]) -> Iterator[ir.Statement]:
    """The statements of `body`, each after the steps of the `Let` that it starts with."""
    for statement in body:
        field = _LEADING_FIELDS.get(type(statement), "value")
        value = getattr(statement, field, None)
        if not isinstance(value, ir.Let):
            if not (isinstance(statement, ir.Evaluate) and isinstance(value, ir.Literal)):
                yield statement
        elif (
            isinstance(statement, ir.Declare)
            and (built := _container_built_by(value))
            and built.type == statement.variable.type
        ):
            merged[built] = statement.variable
            yield from _hoisted(value.steps, merged)
        else:
            simpler: dict[str, Any] = {field: value.value}
            yield from _hoisted((*value.steps, attrs.evolve(statement, **simpler)), merged)


def _container_built_by(value: ir.Let) -> ir.Variable | None:
    """The container that `value` fills and returns. It can have its final name from the start."""
    match value.steps:
        case ir.Declare(variable), _, *_ if value.value == ir.local(variable):
            return variable if types.is_mutable(variable.type) else None
    return None


def _named_loop(node: ir.Node) -> ir.Node:
    """A loop whose first statement only copies its item can give the item that name directly."""
    match node:
        case ir.For(item, items, (ir.Declare(named, ir.Local(variable=source)), *rest)) if (
            source is item and named.type == item.type
        ):
            return ir.For(named, items, tuple(rest))
    return node


def _without_copy_of(
    parameter: ir.Variable, body: ir.Body, merged: dict[ir.Variable, ir.Variable]
) -> ir.Body:
    """Lowering copies a parameter that is assigned. That is needed only if the type gets wider."""
    for statement in body:
        match statement:
            case ir.Declare(copy, ir.Local(variable=source)) if source is parameter:
                if (copy.name, copy.type) != (source.name, source.type):
                    break
                if copy in ir.variables_read(*body):
                    merged[copy] = parameter
                    return tuple(other for other in body if other is not statement)
    return body


def _renamed(body: ir.Body, merged: Mapping[ir.Variable, ir.Variable]) -> ir.Body:
    def rename(node: ir.Node) -> ir.Node:
        while isinstance(node, ir.Local | ir.Declare | ir.Assign) and node.variable in merged:
            node = attrs.evolve(node, variable=merged[node.variable])
        return node

    return ir.rewrite(body, rename) if merged else body
