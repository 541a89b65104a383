"""Making objects of the user's classes, and setting their fields."""

import ast
import dataclasses
import inspect
import types as python_types
from typing import Any

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import INT, RecordType
from gentask.codegen.lowering import classes, known
from gentask.codegen.lowering.annotations import type_of_class
from gentask.codegen.lowering.arguments import Argument, Arguments, lowered
from gentask.codegen.lowering.builders import negated
from gentask.codegen.lowering.classes import MISSING, class_attribute
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.functions import as_hinted, call_function
from gentask.codegen.lowering.scope import Scope, mismatch
from gentask.codegen.lowering.source import Refusal, an
from gentask.codegen.lowering.syntax import attribute_node
from gentask.codegen.lowering.temporaries import (
    evaluated_once,
    for_effects,
    in_temporary,
    with_steps,
)
from gentask.codegen.prelude.native import BeyondCpp
from gentask.codegen.text import snake_case
from gentask.ge.formats import UINT64


def construct(scope: Scope, record: RecordType, arguments: Arguments) -> Expr:
    cls: Any = record.cls
    if inspect.isabstract(cls):
        raise Refusal(f"{record} is abstract", hint="Make one of its subclasses.")
    if not classes.has_own_method(cls, "__init__"):
        return _by_fields(scope, record, arguments)
    if not record.is_shared:
        raise Refusal(
            f"{record} is frozen, and defines __init__", hint="Make it in a classmethod instead."
        )
    steps, made = _named(scope, ir.Display(record, ()))
    given = Arguments([made, *arguments.positional], arguments.keywords)
    setup = call_function(scope, class_attribute(cls, "__init__"), given)
    if setup.type is not types.NONE:
        raise Refusal(f"{record}.__init__ returns a value", hint="Return nothing.")
    return with_steps((*steps, ir.Evaluate(setup)), made)


def _named(scope: Scope, made: Expr) -> tuple[ir.Body, Expr]:
    """A variable for a new object. What is put in it later decides the types of its fields."""
    assert isinstance(made.type, RecordType)
    name = snake_case(made.type.cls.__name__)
    if not made.type.is_shared:
        return in_temporary(made, name)
    variable = scope.new_variable(name, made.type)
    steps: ir.Body = (ir.Declare(variable, scope.convert(made, variable.type)),)
    assert isinstance(variable.type, RecordType)
    for field, _ in variable.type.late_fields:  # it starts as the class attribute, if any
        shared = class_attribute(made.type.cls, field)
        if shared is not MISSING and not hasattr(shared, "__get__"):
            steps += store_field(scope, ir.local(variable), field, constant(shared))
    return steps, ir.local(variable)


def _by_fields(scope: Scope, record: RecordType, arguments: Arguments) -> Expr:
    """Do the work of a constructor that `dataclasses`, `attrs` or `namedtuple` generated."""
    cls: Any = record.cls
    maker = cls.__new__ if issubclass(cls, tuple) else cls.__init__
    parameters = (
        list(inspect.signature(maker).parameters.values())[1:] if inspect.isfunction(maker) else []
    )
    signature = inspect.Signature(parameters)
    steps, arguments = arguments.spread_over(scope, signature)
    given = arguments.bind(signature, str(record))
    values = {name: lowered(scope, value) for name, value in given.items()}
    names = _parameter_names(cls)
    expected = {*(names[field] for field, _ in record.fields), *_init_variables(cls)}
    if not expected.issuperset(signature.parameters):
        raise Refusal(
            f"the parameters of {record}(...) do not match its fields",
            hint="Give the class and its bases the same decorator.",
        )
    for field, _ in record.fields:
        if names[field] not in values:
            values[names[field]] = _default(scope, cls, field)
    ordering, ordered = scope.in_order(list(values.values()))
    values = dict(zip(values, ordered, strict=True))
    items = []
    for field, hint in record.fields:
        node = given.get(names[field])
        with scope.at(node if isinstance(node, ast.expr) else None):
            items.append(_field_value(scope, record, field, values[names[field]], hint))
        record = record.with_field(field, items[-1].type)
    converting, items = scope.in_order(items) if attrs.has(cls) and not record.bits else ((), items)
    extra = [
        values.get(name) or constant(signature.parameters[name].default)
        for name in _init_variables(cls)
    ]
    return with_steps(
        steps + ordering + converting, after_init(scope, ir.Display(record, tuple(items)), extra)
    )


def _parameter_names(cls: Any) -> dict[str, str]:
    if attrs.has(cls):
        return {field.name: field.alias or field.name for field in attrs.fields(cls)}
    return {name: name for name in classes.field_names(cls)}


def _init_variables(cls: Any) -> list[str]:
    declared = getattr(cls, "__dataclass_fields__", {}).keys() - set(classes.field_names(cls))
    return [name for name in inspect.signature(cls.__init__).parameters if name in declared]


def _default(scope: Scope, cls: Any, name: str) -> Expr:
    if issubclass(cls, tuple):
        return constant(inspect.signature(cls.__new__).parameters[name].default)
    if attrs.has(cls):
        default: Any = attrs.fields_dict(cls)[name].default
        if not isinstance(default, attrs.Factory):  # type: ignore[arg-type]
            return constant(default)
        if default.takes_self:
            raise Refusal(
                f"the default of {name} uses takes_self, which cannot be translated",
                hint="Set it in __attrs_post_init__.",
            )
        return scope.call(default.factory)
    field = cls.__dataclass_fields__[name]
    if field.default_factory is dataclasses.MISSING:
        return constant(field.default)
    return scope.call(field.default_factory)


def _field_value(
    scope: Scope, record: RecordType, name: str, value: Expr, hint: types.Type
) -> Expr:
    if record.bits:
        return scope.require(scope.unwrapped_as(value, BeyondCpp), INT)
    if attrs.has(record.cls) and (converter := attrs.fields_dict(record.cls)[name].converter):
        value = scope.call(converter, value)
    return as_hinted(scope, value, hint)


def after_init(scope: Scope, made: Expr, init_variables: list[Expr]) -> Expr:
    """`made`, after the code that its class runs on each new object."""
    assert isinstance(made.type, RecordType)
    cls: Any = made.type.cls
    called = getattr(cls.__init__, "__code__", None)
    hooks = [
        hook
        for hook in ("__post_init__", "__attrs_post_init__")
        if called and hook in called.co_names
    ]
    validated = [
        field for field in (attrs.fields(cls) if attrs.has(cls) else ()) if field.validator
    ]
    if not (hooks or validated or made.type.is_shared):
        return with_steps([step for value in init_variables for step in for_effects(value)], made)
    steps, made = _named(scope, made)
    for field in validated:
        value = scope.lower(attribute_node(made, field.name))
        steps += (
            ir.Evaluate(scope.call(field.validator, made, known.make(known.Live(field)), value)),
        )
    for hook in hooks:
        steps += (ir.Evaluate(scope.call_method(made, hook, *init_variables)),)
    return with_steps(steps, made)


def replace(scope: Scope, original: Expr, changes: Arguments) -> Expr:
    """A copy of `original` in which some fields have new values."""
    record = original.type
    assert isinstance(record, RecordType)
    if changes.positional:
        raise Refusal("the fields to replace must be named", hint="Write field=value.")
    steps, original = evaluated_once(original, "original")
    names, cls = _parameter_names(record.cls), record.cls
    accepted = inspect.signature(cls).parameters
    fields: dict[str, Argument] = dict(changes.keywords)  # first, as Python reads the others later
    for name, type in record.fields:
        if names[name] in accepted:
            fields.setdefault(names[name], ir.Member(type, original, name))
    declared = type_of_class(cls)
    assert isinstance(declared, RecordType)
    return with_steps(steps, construct(scope, declared, Arguments([], fields)))


def pack(scope: Scope, record: Expr) -> Expr:
    assert isinstance(record.type, RecordType)
    mask = offset = 0  # the bits that are no padding
    for field in record.type.bits:
        mask |= 0 if field.is_padding else ((1 << field.width) - 1) << offset
        offset += field.width
    return scope.apply(INT, Op.PACK, [record, *([] if mask == UINT64[-1] else [constant(mask)])])


def set_field(scope: Scope, owner: Expr, name: str, value: Expr) -> ir.Body:
    """`owner.name = value` for a shared record. The operands must be in order already."""
    record = owner.type
    assert isinstance(record, RecordType)
    if record.stands_for and not scope.source.is_ours:
        raise Refusal(
            f"no attribute of {an(record)} can be assigned", hint="Keep the value in a variable."
        )
    found = class_attribute(record.cls, name)
    if isinstance(found, property) and found.fset:
        return (ir.Evaluate(scope.call(found.fset, owner, value)),)
    if not record.mutable:
        raise Refusal(
            f"this {record} is, or may be, a constant, so it cannot change",
            hint="GE calls from many threads. Make a new one in the callback.",
        )
    has_hooks = (
        attrs.has(record.cls)
        and class_attribute(record.cls, "__setattr__") is not object.__setattr__
    )
    is_slot = isinstance(found, python_types.MemberDescriptorType)
    has_room = is_slot or (
        class_attribute(record.cls, "__dict__") is not MISSING and not hasattr(found, "__get__")
    )
    if has_hooks or not has_room or classes.is_frozen(record.cls):
        raise Refusal(f"{record}.{name} cannot be assigned", hint=f"Make a new {record} instead.")
    return store_field(scope, owner, name, value)


def store_field(scope: Scope, owner: Expr, name: str, value: Expr) -> ir.Body:
    """Set a field with no check and no setter, and widen its type as needed."""
    record = owner.type
    assert isinstance(record, RecordType)
    current = record.field_type(name) or types.UNKNOWN
    field = ir.join(current, value.type)
    if field is None:
        raise mismatch(value.type, current)
    owner = scope.convert(owner, record.with_field(name, field))
    return (ir.SetField(owner, name, scope.convert(value, field)),)


def force_field(scope: Scope, node: ast.Call) -> Expr | None:
    """`object.__setattr__(record, "name", value)`, which can set a field of a frozen record."""
    match node:
        case ast.Call(_, [target, ast.Constant(str(name)), given], []):
            steps, (owner, value) = scope.in_order([scope.lower(target), scope.lower(given)])
            record = owner.type
            if (
                isinstance(record, RecordType)
                and record.mutable
                and name in classes.field_names(record.cls)
            ):
                return with_steps(steps + store_field(scope, owner, name, value), constant(None))
    return None


def cached_field(scope: Scope, owner: Expr, name: str, function: object) -> Expr:
    """A `cached_property` of a shared record is a field that its first use sets."""
    steps, owner = evaluated_once(owner, "owner")
    evaluation, value = scope.in_temporary(scope.call(function, owner), name)
    (setting,) = store_field(scope, owner, name, value)
    assert isinstance(setting, ir.SetField)
    field = ir.Member(setting.value.type, setting.owner, name)
    is_missing = negated(ir.Apply(types.BOOL, Op.IS_SET, (field,)))
    return with_steps((*steps, ir.If(is_missing, (*evaluation, setting))), field)
