"""Temporaries and steps, which fix how often and in what order expressions are evaluated."""

from collections.abc import Callable, Sequence

from gentask import ge
from gentask.codegen import ir
from gentask.codegen.ir import Effect, Expr, Op, types
from gentask.codegen.ir.types import (
    DictType,
    KnownType,
    ListType,
    OptionalType,
    Type,
)
from gentask.codegen.lowering import known
from gentask.codegen.lowering.builders import has_value, split_steps
from gentask.codegen.text import snake_case

_NOUNS = {types.INT: "number", types.FLOAT: "number", types.STR: "text", types.BOOL: "flag"}


def evaluated_for_unpack(value: Expr) -> tuple[ir.Body, Expr]:
    """Like `evaluated_once`, for a value that `known.unpack` will take apart."""
    if ir.effect(value) is Effect.PURE and not isinstance(value, ir.Let):
        return (), value
    assert isinstance(value.type, KnownType)
    if not value.type.slots:
        return for_effects(value), known.pack(value.type, [])
    return in_temporary(value, "function")


def unless_none(value: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """`None if value is None else change(value)`."""
    if not isinstance(value.type, OptionalType):
        return change(value)
    inner = value.type.inner
    steps, value = evaluated_once(value, "value")
    changed = change(ir.Apply(inner, Op.KNOWN_VALUE, (value,)))
    type, test = OptionalType(changed.type), has_value(value)
    return with_steps(
        steps, ir.Conditional(type, test, ir.Some(type, changed), ir.Literal(type, None))
    )


def loop_item(type: Type, items: Expr | None = None) -> ir.Variable:
    """The variable of a loop. If `items` is a list, widening the variable widens that list."""
    is_listed = items is not None and isinstance(items.type, ListType)
    origin = ir.Apply(type, Op.ITEM, (items,)) if items and is_listed else None
    return ir.Variable("item", type, ir.Role.LOOP_ITEM, origin=origin)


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
    if isinstance(value.type, KnownType):
        return evaluated_for_unpack(value)
    return in_temporary(value, name)


def in_temporary(value: Expr, name: str) -> tuple[ir.Body, ir.Local]:
    """Like `evaluated_once`, but the result stays the same if a variable in `value` is assigned."""
    steps, value = split_steps(value)
    variable = ir.Variable(name, value.type, ir.Role.TEMPORARY, origin=value)
    return (*steps, ir.Declare(variable, value)), ir.local(variable)


def in_order(
    operands: Sequence[Expr],
    keep: Callable[[Expr, str], tuple[ir.Body, ir.Local]],
    *,
    guarded: bool,
) -> tuple[ir.Body, list[Expr]]:
    """Steps, and operands that C++ may then evaluate in any order with Python's result.

    `guarded` code may run inside a `try`, where it matters which of two failures comes first.
    """
    effects = [ir.effect(operand) for operand in operands]
    active = [index for index, effect in enumerate(effects) if effect is not Effect.PURE]
    # An optional operand counts as well, since unwrapping it may fail.
    optional = {index for index, operand in enumerate(operands) if _may_be_none(operand)}
    assigns = len(operands) > 1 and any(isinstance(n, ir.Assign) for n in ir.walk(*operands))
    must_store = assigns or (
        (guarded or Effect.WRITES in effects) and len({*active, *optional}) > 1
    )
    # Once the others are stored, nothing can come between the last one and its use.
    in_place = active[-1] if active and not assigns and optional <= {active[-1]} else None
    steps: list[ir.Statement] = []
    ordered = list(operands)
    for index in active:
        operand = operands[index]
        if must_store and index != in_place:
            evaluation, ordered[index] = keep(operand, _name_for(operand))
            steps += evaluation
        elif isinstance(operand, ir.Let) and (must_store or len(active) == 1):
            steps += operand.steps
            ordered[index] = operand.value
    return tuple(steps), ordered


def _may_be_none(value: Expr) -> bool:
    return isinstance(value.type, OptionalType) and not isinstance(value, ir.Some)


def _name_for(value: Expr) -> str:
    """A name for a temporary that tells the reader of the C++ what it holds."""
    match value:
        case ir.Let(value=inner) | ir.Some(value=inner):
            return _name_for(inner)
        case ir.Call():
            return f"{value.function.name}_result"
        case ir.Member(key=str(field)):
            return field
        case ir.Apply(_, ir.ApiOp(name=name, access=ir.Access.GETTER | ir.Access.METHOD)):
            return name.removeprefix("get_")
    match type := types.without_none(value.type):
        case types.ClassType(cls):
            return "task" if cls is ge.KernelLaunchInfo else snake_case(cls.__name__)
        case types.Basic():
            return _NOUNS.get(type, "value")
    return "table" if isinstance(type, DictType) else "items"
