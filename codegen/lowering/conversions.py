"""Changing an expression's type without changing its value, and fixing the order of effects."""

from collections.abc import Callable, Sequence

import attrs

from gentask.codegen import ir, primitives, types
from gentask.codegen.ir import Effect, Expr
from gentask.codegen.types import NONE, DictType, ListType, OptionalType, TupleType, Type

Widen = Callable[[ir.Variable, Type], bool]

# The name of a list that an expression builds. No Python name has a space.
NEW_LIST = "items "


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
            return let(discarded(value), ir.Literal(target, None))
        inner = convert(value, target.inner, widen)
        return inner and ir.Some(target, inner)
    if _is_view(value.type, target):
        return attrs.evolve(value, type=target)
    match value:
        case ir.Literal(value=None):
            return ir.Literal(target, None)
        case ir.Global():
            inner = convert(value.value, target)
            return inner and ir.Global(target, value.name, inner)
        case ir.Display():
            items = _convert_all(value.items, _item_types(target, len(value.items)), widen)
            return None if items is None else ir.Display(target, items)
        case _ if isinstance(value.type, TupleType):
            steps, whole = stored(value, "items")
            items = tuple(ir.Member(t, whole, i) for i, t in enumerate(value.type.items))
            inner = convert(ir.Display(value.type, items), target)
            return inner and let(steps, inner)
        case ir.Local() | ir.Apply(primitive=primitives.KNOWN_VALUE | primitives.VALUE) if (
            widen and _widen_variable(value, target, widen)
        ):
            return attrs.evolve(value, type=target)  # this pass is discarded
    if isinstance(value.type, ListType) and isinstance(target, ListType):
        can_be_copied = target.kind == "tuple" or _is_new_list(value)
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
        return value.variable.name == NEW_LIST
    return isinstance(value, ir.Apply) and value.primitive in primitives.NEW_LISTS


def _converted_copy(value: Expr, target: ListType) -> Expr | None:
    item, copy = ir.Variable("item", types.parts(value.type)[0]), ir.Variable(NEW_LIST, target)
    converted = convert(ir.local(item), target.item)
    if converted is None:
        return None
    append = ir.Evaluate(ir.Apply(NONE, primitives.COLLECT, (ir.local(copy), converted)))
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


def let(steps: Sequence[ir.Statement], value: Expr) -> Expr:
    if isinstance(value, ir.Let):
        steps, value = (*steps, *value.steps), value.value
    return ir.Let(value.type, tuple(steps), value) if steps else value


def discarded(value: Expr) -> ir.Body:
    """Steps that evaluate `value` for its effects alone."""
    return () if ir.effect(value) is Effect.PURE else (ir.Evaluate(value),)


def stored(value: Expr, name: str) -> tuple[ir.Body, Expr]:
    """Steps that evaluate `value` now, and an expression that can then be used many times."""
    if isinstance(value, ir.Literal | ir.Global | ir.Local):
        return (), value
    return snapshot(value, name)


def snapshot(value: Expr, name: str) -> tuple[ir.Body, ir.Local]:
    """As `stored`, but it also survives assignments to the variables in `value`."""
    steps, value = (value.steps, value.value) if isinstance(value, ir.Let) else ((), value)
    variable = ir.Variable(name, value.type)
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
            evaluation, ordered[index] = snapshot(operand, _name_for(operand))
            steps += evaluation
        elif isinstance(operand, ir.Let) and len(active) == 1:
            steps, ordered[index] = list(operand.steps), operand.value
    return tuple(steps), ordered


def _name_for(value: Expr) -> str:
    if isinstance(value, ir.Call) and isinstance(value.function, ir.Function):
        return f"{value.function.name}_result"
    return "operand"
