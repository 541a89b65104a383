"""Names and attributes: locals, constants, fields and properties."""

import ast
import enum
import functools
import inspect
import types as python_types
from types import FunctionType, ModuleType
from typing import Any

import attrs

from gentask import ge
from gentask.codegen import api, ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.lowering import classes, closures, dispatch, enums, known
from gentask.codegen.lowering.annotations import declared_type, type_of_annotation
from gentask.codegen.lowering.authors import is_generated, is_gentasks, is_standard_class
from gentask.codegen.lowering.classes import MISSING, class_attribute
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.conversions import convert
from gentask.codegen.lowering.enums import is_task_kind
from gentask.codegen.lowering.namespaces import is_mixed_dict
from gentask.codegen.lowering.origins import origin_of
from gentask.codegen.lowering.python_classes import python_classes
from gentask.codegen.lowering.records import cached_field
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal, an
from gentask.codegen.lowering.statics import Static, attribute_of, resolve
from gentask.codegen.lowering.temporaries import evaluated_once, for_effects, with_steps
from gentask.ge.api import advice_on_member
from gentask.ge.user_code import is_ours
from gentask.ge.wording import did_you_mean


def lower_name(scope: Scope, node: ast.Name) -> Expr:
    if node.id not in scope.local_names and (static := resolve(scope, node)):
        value = _static_value(scope, static)
        return value if types.is_settled(value.type) else _as_annotated(scope, value, node.id)
    scope.flow.owned.discard(node.id)  # whoever gets the record may keep it
    return closures.mention(scope, scope.read(node))


def lower_attribute(scope: Scope, node: ast.Attribute) -> Expr:
    if static := resolve(scope, node):
        return _static_value(scope, static)
    owner = lower_owner(scope, node.value)
    is_field = isinstance(owner.type, types.RecordType) and owner.type.field_type(node.attr)
    if not (is_field or isinstance(owner.type, types.ApiType)):
        mark_shared(scope, node.value)
    return attribute(scope, owner, node.attr)


def attribute(scope: Scope, owner: Expr, name: str) -> Expr:
    _check_is_visible(scope, owner.type, name)
    match owner.type:
        case types.ApiType(cls):
            member = api_member(cls, name)
            if member.signature is not None:
                return _bound_method(owner, name)
            return scope.apply(declared_type(member.hints["return"]), member.operation, [owner])
        case types.RecordType(cls, mutable=True) if (
            isinstance(cached := class_attribute(cls, name), functools.cached_property)
            and class_attribute(cls, "__dict__") is not MISSING
        ):
            return cached_field(scope, owner, name, cached.func)
        case types.RecordType(cls) if isinstance(
            class_attribute(cls, name), functools.cached_property
        ):
            return _class_member(scope, owner, cls, name)
        case types.RecordType() as record if (
            field := record.field_type(name)
        ) and not is_mixed_dict(record):
            return ir.Member(field, owner, name)
        case types.RecordType(cls):
            return _class_member(scope, owner, cls, name)
        case types.EnumType(cls) if enums.is_data(cls, name):
            return enums.attribute(owner, name)
        case types.FlagType(cls) if name == "value" and enums.is_data(cls, name):
            return ir.Apply(types.INT, Op.RETYPE, (owner,))
        case types.EnumType(cls) | types.FlagType(cls):
            return _class_member(scope, owner, cls, name)
        case types.KnownType():
            return dispatch.for_each_choice(
                scope, owner, lambda one: _known_attribute(scope, one, name), name
            )
        case types.Basic.STR if is_task_kind(owner) and name not in dir(str):
            return _kind_attribute(scope, owner, name)
        case types.ErrorType(cls) if name == "status" and issubclass(cls, ge.GenTaskError):
            return ir.Apply(types.INT, Op.ERROR_STATUS, (owner,))
    if any(inspect.isroutine(getattr(cls, name, None)) for cls in python_classes(owner.type)):
        return _bound_method(owner, name)
    raise Refusal(
        f"{an(owner.type)} has no attribute {name!r}", hint="Check the name and the type."
    )


def _check_is_visible(scope: Scope, type: types.Type, name: str) -> None:
    """Of our replacement for a library's class, the user may use only what both classes have."""
    if not (isinstance(type, types.RecordType) and type.stands_for) or scope.source.is_ours:
        return
    methods = [each for each, _ in inspect.getmembers(type.cls, inspect.isfunction)]
    fields = () if is_mixed_dict(type) else dict(type.fields + type.late_fields)
    visible = sorted({*methods, *fields, "__class__"} & set(dir(type.stands_for)))
    if name not in visible:
        public = ", ".join(each for each in visible if not each.startswith("_"))
        hint = f"What translates: {public}." if public else "Read each value by its key."
        raise Refusal(f"{name} on {an(type)} cannot be translated", hint=hint)


def _kind_attribute(scope: Scope, kind: Expr, name: str) -> Expr:
    if name == "value":
        return kind
    if name != "name" and not isinstance(class_attribute(ge.TaskKind, name), property):
        raise Refusal(f"a TaskKind has no attribute {name!r}", hint="Check the name.")
    steps, kind = evaluated_once(kind, "kind")
    table = constant({each.value: getattr(each, name) for each in ge.TaskKind}, f"kind_{name}")
    other = scope.call_method(kind, "upper") if name == "name" else constant(False)
    return with_steps(steps, scope.call_method(table, "get", kind, other))


def _bound_method(owner: Expr, name: str) -> Expr:
    if isinstance(owner.type, types.ApiType) and api.CLASSES[owner.type.cls].settable:
        raise Refusal(f"{name} is a method", hint=f"Call it: {name}(...).")
    return known.make(known.Method(name), {"self": owner})


def _class_member(scope: Scope, owner: Expr, cls: type, name: str) -> Expr:
    """An attribute that an object gets from its class, such as a method or a property."""
    found = class_attribute(cls, name)
    if name == "__class__":
        (real_class,) = python_classes(owner.type)  # `cls` may only stand in for deque or dict
        return with_steps(for_effects(owner), constant(real_class))
    if isinstance(found, property | python_types.DynamicClassAttribute) and found.fget:
        return scope.call(found.fget, owner)
    if isinstance(found, functools.cached_property):
        return _cached(scope, found.func, owner)
    if isinstance(found, FunctionType):
        return _bound_method(owner, name)
    if inspect.ismethoddescriptor(found) and hasattr(found, "__objclass__"):  # of int, str or tuple
        base = enums.as_base(owner) if isinstance(owner.type, types.EnumType) else owner
        if base.type not in (types.INT, types.STR):
            hint = f"Call it on {found.__objclass__.__name__}(...) of this value."
            raise Refusal(f"{cls.__name__}.{name} cannot be translated", hint=hint)
        return _bound_method(base, name)
    if found is MISSING or inspect.isdatadescriptor(found):
        fields = (
            dict(owner.type.fields + owner.type.late_fields)
            if isinstance(owner.type, types.RecordType)
            else {}
        )
        names = [*fields, *(other for other in dir(cls) if not other.startswith("_"))]
        advice = advice_on_member(cls, name) or did_you_mean(name, names)
        raise Refusal(f"{cls.__name__} has no field {name!r}; {advice}")
    return with_steps(
        for_effects(owner), _static_value(scope, Static(getattr(cls, name), name, cls))
    )


def _cached(scope: Scope, function: Any, owner: Expr) -> Expr:
    """A `cached_property` that C++ computes at each use. So nothing in it may change."""
    value = scope.call(function, owner)
    is_changeable = any(
        map(types.is_mutable, (*types.within(owner.type), *types.within(value.type)))
    )
    if (
        is_changeable
        or ir.effect(value) is ir.Effect.WRITES
        or any(isinstance(p, types.ApiType) for p in types.within(owner.type))
    ):
        raise Refusal(
            f"{function.__name__} is a cached_property of something that can change",
            hint="Use @property.",
        )
    return value


def _known_attribute(scope: Scope, owner: Expr, name: str) -> Expr:
    """An attribute of a known object. It is read from the live object, in Python's own order."""
    choice = known.only_choice(owner.type)
    assert choice is not None
    if not isinstance(choice, known.Live):
        if name == "__name__" and isinstance(choice, known.Closure):
            return constant(getattr(choice.source.node, "name", "<lambda>"))
        raise Refusal(f"{choice.name} has no attribute {name!r}", hint="Check the name.")
    value, cls = choice.value, type(choice.value)
    if isinstance(value, ModuleType | type):
        return _static_value(scope, attribute_of(scope, Static(value, choice.name), name))
    found, own = class_attribute(cls, name), getattr(value, "__dict__", {})
    is_library = is_ours(cls) or is_standard_class(cls)
    if is_library and hasattr(value, name):
        if isinstance(value, dict):
            return _bound_method(owner, name)
        is_fixed = (
            is_ours(cls)
            or name in ("__name__", "__qualname__", "size")
            or cls is python_types.SimpleNamespace
        )
        if not (is_fixed or callable(getattr(value, name))):
            raise Refusal(
                f"{cls.__name__}.{name} cannot be translated",
                hint="Put its value in a module constant.",
            )
        return constant(getattr(value, name), name, scope.source.file)
    is_slot = isinstance(found, python_types.MemberDescriptorType | classes.TUPLE_FIELD)
    if (is_slot and hasattr(value, name)) or (name in own and not inspect.isdatadescriptor(found)):
        return constant(getattr(value, name), name, scope.source.file)
    return _class_member(scope, owner, cls, name)


def lower_owner(scope: Scope, node: ast.expr) -> Expr:
    """The object before a dot. A record stays in `Flow.owned` when only a field is read."""
    is_owned = isinstance(node, ast.Name) and node.id in scope.flow.owned
    owner = scope.read(node) if is_owned and isinstance(node, ast.Name) else scope.lower(node)
    return scope.unwrapped_as(owner, AttributeError)


def mark_shared(scope: Scope, node: ast.expr) -> None:
    """Note that other code may keep this record, so that its fields can no longer be set."""
    if isinstance(node, ast.Name):
        scope.flow.owned.discard(node.id)


def api_member(cls: type, name: str) -> api.ApiMember:
    _check_unpatched(cls)
    if member := api.member(cls, name):
        return member
    names = [other for other in api.member_names(cls) if other != api.CONSTRUCTOR]
    if name == api.CONSTRUCTOR:
        raise Refusal(
            f"a callback cannot construct {an(cls.__name__)}", hint="Get it from GE's API."
        )
    if hasattr(cls, name):
        hint = f"What translates: {', '.join(names)}."
        raise Refusal(f"{cls.__name__}.{name} works in tests, but has no C++ form", hint=hint)
    advice = advice_on_member(cls, name) or did_you_mean(name, names)
    raise Refusal(f"{cls.__name__} has no {name!r}; {advice}")


def _check_unpatched(cls: type) -> None:
    """Refuse a patched class of `ge`, since the C++ would still do what the original does."""
    members = set(api.member_names(cls))
    for name, value in vars(cls).items():
        holder = next((part for part in ("__func__", "fget", "func") if hasattr(value, part)), "")
        code = getattr(value, holder, value)
        if isinstance(code, FunctionType):
            is_renamed = name in members and code.__code__.co_name != name
            is_own = not is_renamed and (
                is_gentasks(code) or (attrs.has(cls) and is_generated(code))
            )
        else:
            is_own = (
                name not in members
                or isinstance(value, python_types.MemberDescriptorType)
                or (attrs.has(cls) and name in attrs.fields_dict(cls))
            )
        if not is_own:
            raise Refusal(
                f"{cls.__name__}.{name} has been replaced in Python, but C++ calls the original",
                hint="Call a function of your own instead.",
            )


def _static_value(scope: Scope, static: Static) -> Expr:
    if isinstance(static.owner, enum.EnumMeta) and not isinstance(static.value, enum.Flag):
        return constant(static.value)
    value = constant(static.value, static.name)
    if isinstance(value, ir.Global):
        name, file = origin_of(static, scope.source.function)
        return attrs.evolve(value, name=name, file=file)
    return value


def _as_annotated(scope: Scope, empty: Expr, name: str) -> Expr:
    """Only its annotation can tell what an empty module constant would hold."""
    namespace = scope.source.function.__globals__
    hint = type_of_annotation(namespace.get("__annotations__", {}).get(name), namespace)
    typed = convert(empty, types.read_only(hint)) if types.is_settled(hint) else None
    return ir.Global(typed.type, name, typed, scope.source.file) if typed else empty
