"""What a name or a dotted name refers to before any callback runs."""

import ast
from types import ModuleType

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Op, types
from gentask.codegen.lowering import classes, known
from gentask.codegen.lowering.authors import is_standard_class
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.syntax import Lowered
from gentask.ge.api import advice_on_global, advice_on_member
from gentask.ge.user_code import is_ours
from gentask.ge.wording import did_you_mean


@attrs.frozen
class Static:
    """A live object, the name that led to it, and the module or class that has this name."""

    value: object
    name: str
    owner: object = None


def resolve(scope: Scope, node: ast.expr) -> Static | None:
    """The live object that `node` names; None if its value is only known at run time."""
    match node:
        case ast.Name(name) if name not in scope.local_names:
            try:
                value = scope.source.look_up(name)
            except LookupError:
                place = scope.source.location(node)
                if advice := advice_on_global(name):
                    raise Refusal(f"{name} is not defined; {advice}", place) from None
                raise Refusal(
                    f"{name} is not defined", place, hint="Define or import it."
                ) from None
            with scope.at(node):
                if not scope.source.is_ours:
                    scope.program.environment.check_name(scope.source.function, name, value)
            return Static(value, name)
        case ast.Name(name) if name in scope.flow.bound and not scope.is_cell(name):
            return _static_of(scope.variable(node).type)
        case Lowered(value=ir.Apply(operation=Op.PLACEHOLDER) as known_object):
            return _static_of(known_object.type)
        case ast.Attribute(inner, name) if owner := resolve(scope, inner):
            if isinstance(owner.value, ModuleType | type):
                with scope.at(node):
                    return attribute_of(scope, owner, name)
    return None


def _static_of(type: types.Type) -> Static | None:
    choice = known.only_choice(type)
    return Static(choice.value, choice.name) if isinstance(choice, known.Live) else None


def attribute_of(scope: Scope, owner: Static, name: str) -> Static:
    """An attribute of a module or a class."""
    if isinstance(owner.value, ModuleType):
        scope.program.environment.check_attribute(owner.value, name, vars(owner.value).get(name))
    elif isinstance(owner.value, type) and not (
        is_standard_class(owner.value) or is_ours(owner.value)
    ):
        classes.check_class(owner.value)
    if not hasattr(owner.value, name):
        names = [other for other in dir(owner.value) if not other.startswith("_")]
        advice = advice_on_member(owner.value, name) or did_you_mean(name, names)
        raise Refusal(f"{owner.name} has no {name!r}; {advice}")
    return Static(getattr(owner.value, name), name, owner.value)
