"""Changing an expression's type without changing its value."""

from collections.abc import Callable, Sequence
from typing import cast

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import (
    NONE,
    STR,
    DictType,
    Kind,
    KnownType,
    ListType,
    OptionalType,
    RecordType,
    TupleType,
    Type,
)
from gentask.codegen.lowering import known
from gentask.codegen.lowering.builders import cases_of, has_value
from gentask.codegen.lowering.temporaries import (
    evaluated_for_unpack,
    evaluated_once,
    for_effects,
    loop_item,
    new_container,
    with_steps,
)

# Gives a variable or a call the wider type, as `items = []` takes its type from its first use.
Widen = Callable[[ir.Local | ir.Call, Type], Expr | None]
_TAKE_A_PART = (Op.ITEM, Op.POP, Op.LOOK_UP, Op.POP_KEY, Op.GET)


def convert(value: Expr, target: Type, widen: Widen | None = None) -> Expr | None:
    """`value` with the type `target`; None if that would change it or copy a shared container."""
    if value.type == target:
        return value
    if ir.join(value.type, target) != target:
        return None
    match value:
        case ir.Let():
            inner = convert(value.value, target, widen)
            return inner and ir.Let(target, value.steps, inner)
        case ir.Conditional():
            branches = _convert_all((value.if_true, value.if_false), (target, target), widen)
            return ir.Conditional(target, value.condition, *branches) if branches else None
        case ir.Some():
            return convert(value.value, target, widen)
    if isinstance(target, OptionalType) and not isinstance(value.type, OptionalType):
        if value.type is NONE:
            return with_steps(for_effects(value), ir.Literal(target, None))
        inner = convert(value, target.inner, widen)
        return inner and ir.Some(target, inner)
    if value.type is types.INT and target is types.FLOAT:
        return ir.Apply(target, Op.INT_AS_FLOAT, (value,))
    if isinstance(target, types.UnionType) and not _is_view(value.type, target):
        return _as_member_of(value, target, widen)
    if _is_view(value.type, target):
        return attrs.evolve(value, type=target)
    match value:
        case ir.Literal(value=None):
            return ir.Literal(target, None)
        case ir.Global():
            inner = convert(value.value, target)
            return inner and attrs.evolve(value, type=target, value=inner)
        case _ if isinstance(value.type, KnownType) and isinstance(target, KnownType):
            return _as_choice_of(value, target, widen)
        case ir.Display():
            items = _convert_all(value.items, _item_types(target, len(value.items)), widen)
            return None if items is None else ir.Display(target, items)
        case _ if (members := _members(value.type)) or value.type == TupleType(()):
            if _holds_open_container(value.type, target):
                return at_its_origin(value, target, widen)
            steps, whole = evaluated_once(value, "items")
            items = tuple(ir.Member(type, whole, key) for key, type in members)
            inner = convert(ir.Display(value.type, items), target, widen)
            return inner and with_steps(steps, inner)
    return _converted_copy(value, target, widen) or at_its_origin(value, target, widen)


def _holds_open_container(current: Type, target: Type) -> bool:
    """Whether a part must change its type, and no copy of that part would do."""
    return current.__class__ is target.__class__ and any(
        (types.is_mutable(a) and types.stored_as(a) != types.stored_as(types.without_none(b)))
        or _holds_open_container(a, b)
        for a, b in zip(types.parts(current), types.parts(target), strict=False)
    )


def _members(type: Type) -> Sequence[tuple[str | int, Type]]:
    """The members of a tuple or of a record that is not shared, which are both safe to copy."""
    if isinstance(type, RecordType) and not type.is_shared:
        return type.fields
    return list(enumerate(type.items)) if isinstance(type, TupleType) else ()


def at_its_origin(value: Expr, target: Type, widen: Widen | None) -> Expr | None:
    """Widen the variable or call that `value` comes from, since `value` may not be copied."""
    match value:
        case ir.Local() | ir.Call():
            own = _keeping_kind(value.type, target)
            wider = widen(value, own) if widen and own != value.type else None
            if wider and _is_view(wider.type, target):
                return attrs.evolve(wider, type=target)
        case ir.Member(_, owner, key):
            # `convert` would take a tuple apart, and come back here for this member.
            is_copied = _members(owner.type) and not isinstance(owner, ir.Display | ir.Global)
            whole = (at_its_origin if is_copied else convert)(
                owner, _with_part(owner.type, key, _keeping_kind(value.type, target)), widen
            )
            return whole and ir.Member(target, whole, key)
        case ir.Apply(_, operation, (owner, *rest)):
            part = _keeping_kind(value.type, target)
            if operation in (Op.KNOWN_VALUE, Op.UNWRAP):
                whole = at_its_origin(owner, types.optional(part), widen)
            elif (operation is Op.RETYPE and isinstance(owner.type, KnownType)) or (
                operation in _TAKE_A_PART and isinstance(owner.type, ListType | DictType)
            ):
                whole = convert(owner, _with_part(owner.type, 0, part), widen)
            else:
                return None
            if operation is Op.GET:
                rest[1:] = [convert(rest[1], target, widen) or rest[1]]
            return whole and ir.Apply(target, operation, (whole, *rest))
    return None


def _with_part(whole: Type, key: str | int, part: Type) -> Type:
    match whole:
        case RecordType():
            return whole.with_field(str(key), part)
        case TupleType(items):
            return TupleType(
                tuple(part if index == key else item for index, item in enumerate(items))
            )
        case types.UnionType(members):
            return types.UnionType(
                tuple(part if i == key else one for i, one in enumerate(members, 1))
            )
        case KnownType(choices, captured):
            slots = enumerate(captured, int(len(choices) > 1))
            return KnownType(
                choices, tuple((name, part if i == key else old) for i, (name, old) in slots)
            )
        case DictType():
            return attrs.evolve(whole, value=part)
        case ListType():
            return attrs.evolve(whole, item=part)
    return whole


def _as_choice_of(value: Expr, target: KnownType, widen: Widen | None) -> Expr | None:
    """A known value, in a type that has more choices or wider captured values."""
    assert isinstance(value.type, KnownType)
    is_packed_here = isinstance(value, ir.Display) or (
        isinstance(value, ir.Apply)
        and value.operation is Op.RETYPE
        and (value.operands[0].type,) == value.type.slots
    )
    can_change = any(map(types.is_mutable, types.within(target)))
    if (
        can_change
        and not is_packed_here
        and (value.type.choices, len(value.type.slots)) == (target.choices, len(target.slots))
    ):
        return at_its_origin(value, target, widen)  # what it captured must stay the same object
    steps, whole = ((), value) if is_packed_here else evaluated_for_unpack(value)
    (tag, captured), names = known.unpack(whole), known.tags(target)
    if choice := known.only_choice(value.type):
        tag = ir.Literal(STR, names[choice])
    elif not known.tags(value.type).items() <= names.items():
        return at_its_origin(value, target, widen)
    given = [
        captured.get(name) or ir.Apply(type, Op.PLACEHOLDER, ()) for name, type in target.captured
    ]
    slots = _convert_all([tag] * (len(names) > 1) + given, target.slots, widen)
    return None if slots is None else with_steps(steps, known.pack(target, list(slots)))


def _as_member_of(value: Expr, target: types.UnionType, widen: Widen | None) -> Expr | None:
    """`value` in a union that has its type, or all of its types."""
    if isinstance(value, ir.Global):
        inner = convert(value.value, target)
        return inner and attrs.evolve(value, type=target, value=inner)
    if not isinstance(value.type, types.UnionType):
        places = (i for i, one in enumerate(target.members, 1) if ir.join(value.type, one) == one)
        number = next(places, 0)
        held = convert(value, target.slots[number], widen) if number else None
        slots: list[Expr] = [ir.Apply(type, Op.PLACEHOLDER, ()) for type in target.slots]
        slots[0], slots[number] = ir.Literal(types.INT, number), held or value
        return held and ir.Display(target, tuple(slots))
    if isinstance(value, ir.Display) and isinstance(value.items[0], ir.Literal):
        return convert(value.items[cast(int, value.items[0].value)], target, widen)
    if len(value.type.members) == len(target.members) and _holds_open_container(value.type, target):
        return at_its_origin(value, target, widen)
    steps, whole = evaluated_once(value, "value")
    chain: Expr | None = None
    for test, member in cases_of(whole):
        if (branch := convert(member, target, widen)) is None:
            return None
        chain = ir.Conditional(target, test, branch, chain) if chain else branch
    return chain and with_steps(steps, chain)


def _converted_copy(value: Expr, target: Type, widen: Widen | None) -> Expr | None:
    """Convert by copying. That is safe for a tuple, and for a list that nothing else refers to."""
    if isinstance(value.type, OptionalType) and isinstance(target, OptionalType):
        steps, whole = evaluated_once(value, "value")
        inner = convert(ir.Apply(value.type.inner, Op.KNOWN_VALUE, (whole,)), target, widen)
        test = has_value(whole)
        return inner and with_steps(
            steps, ir.Conditional(target, test, inner, ir.Literal(target, None))
        )
    if not (isinstance(value.type, ListType) and isinstance(target, ListType)):
        return None
    is_new = (
        isinstance(value, ir.Apply)
        and isinstance(value.operation, Op)
        and value.operation.makes_container
    )
    is_new |= isinstance(value, ir.Local) and value.variable.role is ir.Role.NEW_CONTAINER
    if not (is_new or value.type.kind is Kind.TUPLE):
        return None
    item, copy = loop_item(value.type.item, value), new_container(target)
    if value.type.item is types.UNKNOWN:  # it has no items
        return with_steps(for_effects(value), ir.Display(target, ()))
    converted = convert(ir.local(item), target.item, widen)
    if converted is None:
        return None
    append = ir.Evaluate(ir.Apply(NONE, Op.COLLECT, (ir.local(copy), converted)))
    steps = ir.Declare(copy, ir.Display(target, ())), ir.For(item, value, (append,))
    return ir.Let(target, steps, ir.local(copy))


def _keeping_kind(current: Type, target: Type) -> Type:
    """The same kind of container as `current`, with the item types of `target`."""
    match current, target:
        case OptionalType(inner), OptionalType(wider):
            return OptionalType(_keeping_kind(inner, wider))
        case ListType() as own, ListType(item):
            return attrs.evolve(own, item=item)
        case types.SetType() as members, types.SetType(item):
            return attrs.evolve(members, item=item)
        case DictType() as table, DictType(key, value):
            return attrs.evolve(table, key=key, value=value)
    return target


def _convert_all(
    values: Sequence[Expr], targets: Sequence[Type], widen: Widen | None
) -> tuple[Expr, ...] | None:
    converted = [convert(v, target, widen) for v, target in zip(values, targets, strict=True)]
    return tuple(filter(None, converted)) if all(converted) else None


def _item_types(container: Type, count: int) -> Sequence[Type]:
    if isinstance(container, DictType):
        return [container.key, container.value] * (count // 2)
    if isinstance(container, TupleType | RecordType):
        return types.parts(container)[:count]
    return types.parts(container) * count


def _is_view(a: Type, b: Type) -> bool:
    """Whether an object that is stored as an `a` can serve as a `b` as it is."""
    if types.is_mutable(b):
        return a == b  # else a constant could be put in through one name, and changed through `a`
    is_same_in_cpp = types.stored_as(a) == types.stored_as(b)
    return is_same_in_cpp and all(map(_is_view, types.parts(a), types.parts(b)))
