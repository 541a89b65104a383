"""Looping over values, and taking them apart."""

import ast
from collections.abc import Callable

import attrs

from gentask.codegen import ir, primitives, types
from gentask.codegen.ir import Expr
from gentask.codegen.lowering.conversions import snapshot
from gentask.codegen.lowering.scope import Scope, present
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.types import INT, STR, Type

Store = Callable[[ast.expr, Expr], ir.Body]


def as_list(scope: Scope, value: Expr, *, any_order: bool = False) -> tuple[Expr, Type]:
    """The items of a container as a C++ list, which may be the container itself, and their type."""
    value = present(value)
    match value.type:
        case types.ListType(item, kind):
            if kind == "set" and not any_order:
                hint = "Use a tuple, or sorted(...)."
                raise Refusal("the order of a set changes from run to run", hint=hint)
            is_indexable = kind in types.INDEXABLE
            return value if is_indexable else attrs.evolve(value, type=types.tuple_of(item)), item
        case types.TupleType(items) if joined := types.join(*items):
            return scope.convert(value, types.tuple_of(joined)), joined
        case types.DictType(key):
            return ir.Apply(types.tuple_of(key), primitives.KEYS, (value,)), key
        case types.Basic.STR:
            return ir.Apply(types.tuple_of(STR), primitives.CHARACTERS, (value,)), STR
        case types.LazyType(item):
            return ir.Apply(types.ListType(item), primitives.TO_LIST, (value,)), item
    hint = "Use a list, or a tuple whose items have one type."
    raise Refusal(f"a {value.type} cannot be looped over", hint=hint)


def iterable(scope: Scope, node: ast.expr) -> tuple[Expr, Type]:
    """What a C++ loop can run over, and the type of its items."""
    value = scope.lower_any(node)
    with scope.at(node):
        return (
            (value, value.type.item)
            if isinstance(value.type, types.LazyType)
            else as_list(scope, value)
        )


def unpack(scope: Scope, target: ast.expr, value: Expr, store: Store) -> ir.Body:
    """Assign `value` to `target`, which may be a nest of tuples. `store` takes each leaf."""
    if not isinstance(target, ast.Tuple | ast.List):
        with scope.at(target):
            return store(target, value)
    count, value = len(target.elts), present(value)
    steps: list[ir.Statement] = []
    parts: list[Expr]
    whole: Expr
    if isinstance(value, ir.Display) and isinstance(value.type, types.TupleType):
        parts = []
        for item in value.items:  # all are evaluated before any is assigned: `a, b = b, a`
            evaluation, part = (
                ((), item) if isinstance(item, ir.Literal) else snapshot(item, "value")
            )
            steps += evaluation
            parts.append(part)
    elif members := _members(value.type):
        is_own = isinstance(value, ir.Local) and value.variable.name == LOOP_ITEM
        evaluation, whole = ((), value) if is_own else snapshot(value, "values")
        steps += evaluation
        parts = [ir.Member(type, whole, key) for key, type in members]
    else:
        listed, item_type = as_list(scope, value)
        checked = ir.Apply(listed.type, primitives.OF_LENGTH, (listed, ir.Literal(INT, count)))
        evaluation, whole = snapshot(ir.Apply(listed.type, primitives.COPY, (checked,)), "values")
        steps += evaluation
        parts = [
            ir.Apply(item_type, primitives.ITEM, (whole, ir.Literal(INT, i))) for i in range(count)
        ]
    if len(parts) != count:
        reason = f"{len(parts)} values cannot be unpacked into {count} names"
        raise Refusal(reason, scope.source.location(target), hint="Write one name for each.")
    for leaf, part in zip(target.elts, parts, strict=True):
        steps += unpack(scope, leaf, part, store)
    return tuple(steps)


# The name of a loop's own variable. No Python name has a space, so nothing assigns to it.
LOOP_ITEM = "item "


def _members(type: Type) -> list[tuple[str | int, Type]]:
    if isinstance(type, types.RecordType) and issubclass(type.cls, tuple):
        return list(type.fields)
    return list(enumerate(type.items)) if isinstance(type, types.TupleType) else []
