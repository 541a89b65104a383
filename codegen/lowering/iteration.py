"""Looping over values, and taking them apart."""

import ast
import enum
from collections.abc import Callable

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import INT, STR, Kind, Type
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.conversions import in_temporary
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.statics import resolve

Store = Callable[[ast.expr, Expr], ir.Body]


def as_list(scope: Scope, value: Expr, *, any_order: bool = False) -> tuple[Expr, Type]:
    """The items of a container as a C++ list, which may be the container itself, and their type."""
    value = unwrapped(value)
    match value.type:
        case types.ListType(item, kind):
            if kind is Kind.SET and not any_order:
                hint = "Use a tuple, or sorted(...)."
                raise Refusal("the order of a set changes from run to run", hint=hint)
            is_indexable = kind in types.INDEXABLE
            return value if is_indexable else attrs.evolve(value, type=types.tuple_of(item)), item
        case types.TupleType(items) if joined := types.join(*items):
            return scope.convert(value, types.tuple_of(joined)), joined
        case types.DictType(key):
            return ir.Apply(types.tuple_of(key), Op.KEYS, (value,)), key
        case types.Basic.STR:
            return ir.Apply(types.tuple_of(STR), Op.CHARACTERS, (value,)), STR
        case types.LazyType(item):
            return ir.Apply(types.ListType(item), Op.TO_LIST, (value,)), item
    hint = "Use a list, or a tuple whose items have one type."
    raise Refusal(f"a {value.type} cannot be looped over", hint=hint)


def lower_items(scope: Scope, node: ast.expr) -> Expr:
    """As `lower_any`, but an enum class stands for its members."""
    static = resolve(scope, node)
    if static and isinstance(static.value, enum.EnumMeta):
        return constant(tuple(static.value), f"{static.name}_members")
    return scope.lower_any(node)


def iterable(scope: Scope, node: ast.expr) -> tuple[Expr, Type]:
    """What a C++ loop can run over, and the type of its items."""
    value = lower_items(scope, node)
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
    if any(isinstance(leaf, ast.Starred) for leaf in target.elts):
        return _unpack_with_rest(scope, target.elts, value, store)
    count, value = len(target.elts), unwrapped(value)
    steps: list[ir.Statement] = []
    parts: list[Expr]
    whole: Expr
    if isinstance(value, ir.Display) and isinstance(value.type, types.TupleType):
        parts = []
        for item in value.items:  # all are evaluated before any is assigned: `a, b = b, a`
            is_fixed = not ir.variables_read(item) and ir.effect(item) is ir.Effect.PURE
            evaluation, part = ((), item) if is_fixed else in_temporary(item, "value")
            steps += evaluation
            parts.append(part)
    elif members := tuple_members(value.type):
        is_own = isinstance(value, ir.Local) and value.variable.role is not ir.Role.NAMED
        evaluation, whole = ((), value) if is_own else in_temporary(value, "values")
        steps += evaluation
        parts = [ir.Member(type, whole, key) for key, type in members]
    else:
        listed, item_type = as_list(scope, value)
        checked = ir.Apply(listed.type, Op.OF_LENGTH, (listed, ir.Literal(INT, count)))
        evaluation, whole = in_temporary(ir.Apply(listed.type, Op.COPY, (checked,)), "values")
        steps += evaluation
        parts = [ir.Apply(item_type, Op.ITEM, (whole, ir.Literal(INT, i))) for i in range(count)]
    if len(parts) != count:
        reason = f"{len(parts)} values cannot be unpacked into {count} names"
        raise Refusal(reason, scope.source.location(target), hint="Write one name for each.")
    for leaf, part in zip(target.elts, parts, strict=True):
        steps += unpack(scope, leaf, part, store)
    return tuple(steps)


def _unpack_with_rest(scope: Scope, leaves: list[ast.expr], value: Expr, store: Store) -> ir.Body:
    """`first, *rest = value` pops the named items off a copy, which is then the rest."""
    listed, item_type = as_list(scope, value)
    steps, rest = in_temporary(ir.Apply(types.ListType(item_type), Op.COPY, (listed,)), "rest")
    star = [isinstance(leaf, ast.Starred) for leaf in leaves].index(True)
    parts: list[tuple[ast.expr, Expr]] = []
    for index, leaf in enumerate(leaves):
        if isinstance(leaf, ast.Starred):
            parts.append((leaf.value, rest))
            continue
        position = 0 if index < star else index - len(leaves)
        taken = ir.Apply(item_type, Op.POP, (rest, ir.Literal(INT, position)))
        evaluation, item = in_temporary(taken, "value")
        steps += evaluation
        parts.append((leaf, item))
    return steps + tuple(s for leaf, part in parts for s in unpack(scope, leaf, part, store))


def tuple_members(type: Type) -> list[tuple[str | int, Type]]:
    if isinstance(type, types.RecordType) and issubclass(type.cls, tuple):
        return list(type.fields)
    return list(enumerate(type.items)) if isinstance(type, types.TupleType) else []
