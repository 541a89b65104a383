"""Names and attributes: locals, constants, fields and properties."""

import ast
import enum
import inspect
from types import FunctionType, ModuleType

from gentask.codegen import api, ir
from gentask.codegen.ir import Expr, types
from gentask.codegen.lowering import enums
from gentask.codegen.lowering.annotations import declared_type, hints_of, type_of_annotation
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.conversions import convert, for_effects, with_steps
from gentask.codegen.lowering.functions import Arguments, call_function
from gentask.codegen.lowering.origins import origin_of
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.statics import Static, resolve
from gentask.ge.errors import did_you_mean


def lower_name(scope: Scope, node: ast.Name) -> Expr:
    if static := resolve(scope, node):
        value = _static_value(scope, static)
        return value if types.is_settled(value.type) else _as_annotated(scope, value, node.id)
    scope.flow.owned.discard(node.id)  # whoever gets the record may keep it
    return scope.read(node)


def lower_attribute(scope: Scope, node: ast.Attribute) -> Expr:
    if static := resolve(scope, node):
        return _static_value(scope, static)
    owner, name = lower_owner(scope, node.value), node.attr
    match owner.type:
        case types.ApiType(cls):
            member = api_member(cls, name)
            if member.signature is not None:
                raise Refusal(f"{name} is a method", hint=f"Call it: {name}(...).")
            return scope.apply(declared_type(member.hints["return"]), member.operation, [owner])
        case types.RecordType(fields=fields) if name in dict(fields):
            return ir.Member(dict(fields)[name], owner, name)
        case types.EnumType() if name in ("name", "value"):
            return enums.attribute(owner, name)
        case types.RecordType(cls) | types.EnumType(cls):
            found = inspect.getattr_static(cls, name, None)
            if isinstance(found, property) and isinstance(found.fget, FunctionType):
                mark_shared(scope, node.value)
                return call_function(scope, found.fget, Arguments([owner]))
            if isinstance(owner.type, types.RecordType):
                if name in hints_of(cls) and hasattr(cls, name):  # a ClassVar
                    return with_steps(
                        for_effects(owner), _static_value(scope, Static(found, name, cls))
                    )
                close = did_you_mean(name, dict(owner.type.fields))
                raise Refusal(f"{owner.type} has no field {name!r}; {close}")
    raise Refusal(f"a {owner.type} has no attribute {name!r}", hint="Check the name and the type.")


def lower_owner(scope: Scope, node: ast.expr) -> Expr:
    """The object before a dot. Looking into a record does not share it."""
    is_local = isinstance(node, ast.Name) and node.id in scope.local_names
    return unwrapped(
        scope.read(node) if is_local and isinstance(node, ast.Name) else scope.lower(node)
    )


def mark_shared(scope: Scope, node: ast.expr) -> None:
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


def _static_value(scope: Scope, static: Static) -> Expr:
    if isinstance(static.value, enum.EnumMeta):
        raise Refusal(f"{static.name} can only be called, or looped over", hint="Name a member.")
    if callable(static.value) or isinstance(static.value, ModuleType):
        raise Refusal(
            f"{static.name} cannot be used as a value here",
            hint="Call it, or pass it straight to a parameter that is annotated as a Callable.",
        )
    if isinstance(static.owner, enum.EnumMeta):
        return constant(static.value)
    return constant(static.value, *origin_of(static, scope.source.function))


def _as_annotated(scope: Scope, empty: Expr, name: str) -> Expr:
    """Only its annotation can tell what an empty module constant would hold."""
    namespace = scope.source.function.__globals__
    hint = type_of_annotation(namespace.get("__annotations__", {}).get(name), namespace)
    typed = convert(empty, types.read_only(hint)) if types.is_settled(hint) else None
    return ir.Global(typed.type, name, typed, scope.source.file) if typed else empty
