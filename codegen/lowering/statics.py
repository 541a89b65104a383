"""What a name or a dotted name refers to before any callback runs."""

import ast
from types import ModuleType

import attrs

from gentask import ge
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal
from gentask.ge.errors import did_you_mean


@attrs.frozen
class Static:
    value: object
    name: str
    owner: object = None


def resolve(scope: Scope, node: ast.expr) -> Static | None:
    """The module-level object that `node` names; None if it is a value of the callback's."""
    if isinstance(node, ast.Name) and node.id not in scope.local_names:
        try:
            return Static(scope.source.look_up(node.id), node.id)
        except LookupError:
            location = scope.source.location(node)
            raise Refusal(
                f"{node.id} is not defined", location, hint="Define or import it."
            ) from None
    if isinstance(node, ast.Attribute) and (owner := resolve(scope, node.value)):
        if not isinstance(owner.value, ModuleType | type | ge.Operator):
            return None
        if not hasattr(owner.value, node.attr):
            known = [name for name in dir(owner.value) if not name.startswith("_")]
            reason = f"{owner.name} has no {node.attr!r}; {did_you_mean(node.attr, known)}"
            raise Refusal(reason, scope.source.location(node))
        return Static(getattr(owner.value, node.attr), node.attr, owner.value)
    return None
