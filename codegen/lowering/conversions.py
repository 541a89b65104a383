"""Changing an expression's type without changing its value, and fixing the order of effects."""

from collections.abc import Callable, Sequence

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Effect, Expr, Op, types
from gentask.codegen.ir.types import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    DictType,
    Kind,
    ListType,
    OptionalType,
    TupleType,
    Type,
)

Widen = Callable[[ir.Variable, Type], bool]


def convert(value: Expr, target: Type, widen: Widen | None = None) -> Expr | None:
    """`value` as `target`; None if that would be another value, or another list.

    `widen` may give a variable the target type, as `items = []` takes it from its first use.
    """
    if value.type == target:
        return value
    if types.join(value.type, target) != target:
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
    if types.without_none(value.type) is INT and types.without_none(target) is FLOAT:
        return unless_none(value, lambda number: ir.Apply(FLOAT, Op.INT_AS_FLOAT, (number,)))
    if _is_view(value.type, target):
        return attrs.evolve(value, type=target)
    match value:
        case ir.Literal(value=None):
            return ir.Literal(target, None)
        case ir.Global():
            inner = convert(value.value, target)
            return inner and attrs.evolve(value, type=target, value=inner)
        case ir.Display():
            items = _convert_all(value.items, _item_types(target, len(value.items)), widen)
            return None if items is None else ir.Display(target, items)
        case _ if isinstance(value.type, TupleType):
            steps, whole = evaluated_once(value, "items")
            items = tuple(ir.Member(t, whole, i) for i, t in enumerate(value.type.items))
            inner = convert(ir.Display(value.type, items), target)
            return inner and with_steps(steps, inner)
        case ir.Local() | ir.Apply(operation=Op.KNOWN_VALUE | Op.UNWRAP) if (
            widen and _widen_variable(value, target, widen)
        ):
            return attrs.evolve(value, type=target)  # this pass is discarded
    if isinstance(value.type, ListType) and isinstance(target, ListType):
        can_be_copied = target.kind is Kind.TUPLE or _is_new_list(value)
        return _converted_copy(value, target) if can_be_copied else None
    return None


def _widen_variable(value: Expr, target: Type, widen: Widen) -> bool:
    holder = value.operands[0] if isinstance(value, ir.Apply) else value
    if not isinstance(holder, ir.Local):
        return False
    wider = types.join(holder.variable.type, _keeping_kind(value.type, target))
    return wider is not None and widen(holder.variable, wider)


def _is_new_list(value: Expr) -> bool:
    """Whether nothing else can refer to this list, so that a copy would do as well."""
    if isinstance(value, ir.Local):
        return value.variable.role is ir.Role.NEW_CONTAINER
    return (
        isinstance(value, ir.Apply)
        and isinstance(value.operation, Op)
        and value.operation.makes_container
    )


def _converted_copy(value: Expr, target: ListType) -> Expr | None:
    item, copy = loop_item(types.parts(value.type)[0]), new_container(target)
    converted = convert(ir.local(item), target.item)
    if converted is None:
        return None
    append = ir.Evaluate(ir.Apply(NONE, Op.COLLECT, (ir.local(copy), converted)))
    steps = ir.Declare(copy, ir.Display(target, ())), ir.For(item, value, (append,))
    return ir.Let(target, steps, ir.local(copy))


def _keeping_kind(current: Type, target: Type) -> Type:
    if isinstance(current, ListType) and isinstance(target, ListType):
        return attrs.evolve(current, item=target.item)
    return target


def _convert_all(
    values: Sequence[Expr], targets: Sequence[Type], widen: Widen | None
) -> tuple[Expr, ...] | None:
    converted = [convert(v, target, widen) for v, target in zip(values, targets, strict=True)]
    return tuple(filter(None, converted)) if all(converted) else None


def _item_types(container: Type, count: int) -> Sequence[Type]:
    if isinstance(container, DictType):
        return [container.key, container.value] * (count // 2)
    return container.items if isinstance(container, TupleType) else types.parts(container) * count


def _is_view(a: Type, b: Type) -> bool:
    """Whether a C++ object of type `a` can serve as a `b` as it is."""
    if not isinstance(a, OptionalType | ListType | TupleType | DictType):
        return a == b
    if isinstance(b, ListType) and b.mutable:
        return a == b  # else a constant could be put in through one name, and changed through `a`
    return type(a) is type(b) and all(map(_is_view, types.parts(a), types.parts(b)))


def unless_none(value: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """`None if value is None else change(value)`."""
    if not isinstance(value.type, OptionalType):
        return change(value)
    inner = value.type.inner
    steps, value = evaluated_once(value, "value")
    changed = change(ir.Apply(inner, Op.KNOWN_VALUE, (value,)))
    type, test = OptionalType(changed.type), ir.Apply(BOOL, Op.HAS_VALUE, (value,))
    return with_steps(
        steps, ir.Conditional(type, test, ir.Some(type, changed), ir.Literal(type, None))
    )


def loop_item(type: Type) -> ir.Variable:
    return ir.Variable("item", type, ir.Role.LOOP_ITEM)


def new_container(type: Type) -> ir.Variable:
    return ir.Variable("items", type, ir.Role.NEW_CONTAINER)


def with_steps(steps: Sequence[ir.Statement], value: Expr) -> Expr:
    if isinstance(value, ir.Let):
        steps, value = (*steps, *value.steps), value.value
    return ir.Let(value.type, tuple(steps), value) if steps else value


def for_effects(value: Expr) -> ir.Body:
    """Steps that evaluate `value` for its effects alone."""
    return () if ir.effect(value) is Effect.PURE else (ir.Evaluate(value),)


def evaluated_once(value: Expr, name: str) -> tuple[ir.Body, Expr]:
    """Steps that evaluate `value` now, and an expression that can then be used many times."""
    if isinstance(value, ir.Literal | ir.Global | ir.Local):
        return (), value
    return in_temporary(value, name)


def in_temporary(value: Expr, name: str) -> tuple[ir.Body, ir.Local]:
    """As `evaluated_once`, but it also survives assignments to the variables in `value`."""
    steps, value = (value.steps, value.value) if isinstance(value, ir.Let) else ((), value)
    variable = ir.Variable(name, value.type, ir.Role.TEMPORARY)
    return (*steps, ir.Declare(variable, value)), ir.local(variable)


def in_order(operands: Sequence[Expr]) -> tuple[ir.Body, list[Expr]]:
    """Steps, and operands that C++ may then evaluate in any order with Python's result."""
    effects = [ir.effect(operand) for operand in operands]
    active = [index for index, effect in enumerate(effects) if effect is not Effect.PURE]
    # An optional operand counts as well, since unwrapping it may fail.
    watchful = {*active, *(i for i, o in enumerate(operands) if isinstance(o.type, OptionalType))}
    must_store = Effect.WRITES in effects and len(watchful) > 1
    steps: list[ir.Statement] = []
    ordered = list(operands)
    for index in active:
        operand = operands[index]
        if must_store and not isinstance(operand, ir.Lambda):
            evaluation, ordered[index] = in_temporary(operand, _name_for(operand))
            steps += evaluation
        elif isinstance(operand, ir.Let) and len(active) == 1:
            steps, ordered[index] = list(operand.steps), operand.value
    return tuple(steps), ordered


def _name_for(value: Expr) -> str:
    if isinstance(value, ir.Call) and isinstance(value.function, ir.Function):
        return f"{value.function.name}_result"
    return "operand"
