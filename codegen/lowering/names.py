"""Names and attributes: locals, constants, fields and properties."""

import ast
import enum
import inspect
from types import FunctionType, ModuleType

import attrs

from gentask import ge
from gentask.codegen import api, ir, primitives, types
from gentask.codegen.ir import Expr
from gentask.codegen.lowering.annotations import type_of_hint
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.functions import Arguments, call_function
from gentask.codegen.lowering.scope import Scope, present
from gentask.codegen.lowering.source import Refusal
from gentask.ge.errors import did_you_mean


@attrs.frozen
class Static:
    """What a name refers to before any callback runs."""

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


def lower_name(scope: Scope, node: ast.Name) -> Expr:
    if static := resolve(scope, node):
        return _static_value(static)
    scope.flow.owned.discard(node.id)  # whoever gets the record may keep it
    return scope.read(node)


def lower_attribute(scope: Scope, node: ast.Attribute) -> Expr:
    if static := resolve(scope, node):
        return _static_value(static)
    owner, name = lower_owner(scope, node.value), node.attr
    match owner.type:
        case types.ApiType(cls):
            member = api_member(cls, name)
            if member.signature is not None:
                raise Refusal(f"{name} is a method", hint=f"Call it: {name}(...).")
            return scope.apply(type_of_hint(member.hints["return"]), member.primitive, [owner])
        case types.RecordType(cls, fields):
            if name in dict(fields):
                return ir.Member(dict(fields)[name], owner, name)
            getter = getattr(inspect.getattr_static(cls, name, None), "fget", None)
            if isinstance(getter, FunctionType):
                give_away(scope, node.value)
                return call_function(scope, getter, Arguments([owner]))
            raise Refusal(f"{owner.type} has no field {name!r}; {did_you_mean(name, dict(fields))}")
        case types.EnumType(cls) if name in ("name", "value"):
            table = constant({member: getattr(member, name) for member in cls})
            assert isinstance(table.type, types.DictType)
            named = ir.Global(table.type, f"{cls.__name__}_{name}s", table)
            return scope.apply(table.type.value, primitives.LOOK_UP, [named, owner])
    raise Refusal(f"a {owner.type} has no attribute {name!r}", hint="Check the name and the type.")


def lower_owner(scope: Scope, node: ast.expr) -> Expr:
    """The object before a dot. Looking into a record does not share it."""
    is_local = isinstance(node, ast.Name) and node.id in scope.local_names
    return present(
        scope.read(node) if is_local and isinstance(node, ast.Name) else scope.lower(node)
    )


def give_away(scope: Scope, node: ast.expr) -> None:
    if isinstance(node, ast.Name):
        scope.flow.owned.discard(node.id)


def api_member(cls: type, name: str) -> api.ApiMember:
    if member := api.member(cls, name):
        return member
    known = [known for known in api.member_names(cls) if known != api.CONSTRUCTOR]
    if name == api.CONSTRUCTOR:
        raise Refusal(f"a callback cannot construct a {cls.__name__}", hint="Get it from GE's API.")
    if hasattr(cls, name):
        hint = f"What translates: {', '.join(known)}."
        raise Refusal(f"{cls.__name__}.{name} works in tests, but has no C++ form", hint=hint)
    raise Refusal(f"{cls.__name__} has no {name!r}; {did_you_mean(name, known)}")


def _static_value(static: Static) -> Expr:
    if callable(static.value) or isinstance(static.value, ModuleType):
        raise Refusal(
            f"{static.name} cannot be used as a value here",
            hint="Call it, or pass it straight to a parameter that is annotated as a Callable.",
        )
    is_member = isinstance(static.owner, enum.EnumMeta)
    return constant(static.value, None if is_member else static.name)
