"""Looping over values, and taking them apart."""

import ast
import enum
from collections.abc import Callable, Sequence
from typing import Any

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import INT, STR, Part, Type
from gentask.codegen.lowering.builders import make_tuple, tuple_items, tuple_members
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.known import Live
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.source import Refusal, an
from gentask.codegen.lowering.statics import resolve
from gentask.codegen.lowering.syntax import Lowered, placed_at
from gentask.codegen.lowering.temporaries import (
    evaluated_once,
    for_effects,
    in_temporary,
    with_steps,
)
from gentask.codegen.lowering.truths import defines
from gentask.codegen.prelude.containers import at_least, first_items

Store = Callable[[ast.expr, Expr], ir.Body]


def order_refusal() -> Refusal:
    return Refusal(
        "this depends on the order of a set, which changes from run to run",
        hint="Use a tuple, or sorted(...).",
    )


def as_list(scope: Scope, value: Expr, *, any_order: bool = False) -> tuple[Expr, Type]:
    """The items of a container as a C++ list, which may be the container itself, and their type."""
    items, item = _loopable(scope, unwrapped(value), any_order)
    if isinstance(items.type, types.ListType):
        return items, item
    return ir.Apply(types.ListType(item), Op.TO_LIST, (items,)), item


def _loopable(scope: Scope, value: Expr, any_order: bool) -> tuple[Expr, Type]:
    match value.type:
        case types.ListType(item) | types.LazyType(item):
            return value, item
        case types.RangeType():
            return value, INT
        case types.TupleType(items):
            joined = _item_of(items)
            uniform = scope.convert(value, types.TupleType((joined,) * len(items)))
            return scope.convert(uniform, types.tuple_of(joined)), joined
        case types.RecordType() if tuple_members(value.type):
            steps, whole = evaluated_once(value, "record")
            listed, item = _loopable(scope, make_tuple(tuple_items(whole)), any_order)
            return with_steps(steps, listed), item
        case types.SetType(item):
            if not any_order:
                raise order_refusal()
            members = ir.Apply(types.LazyType(item), Op.KEYS, (value,))
            return ir.Apply(types.ListType(item), Op.TO_LIST, (members,)), item
        case types.DictType(key) | types.ViewType(types.DictType(key), Part.KEYS):
            return ir.Apply(types.LazyType(key), Op.KEYS, (value,)), key
        case types.ViewType(table, part):
            item = table.value if part is Part.VALUES else types.TupleType(types.parts(table))
            operation = Op.VALUES if part is Part.VALUES else Op.ENTRIES
            return ir.Apply(types.LazyType(item), operation, (value,)), item
        case types.Basic.STR:
            return ir.Apply(types.tuple_of(STR), Op.CHARACTERS, (value,)), STR
        case types.KnownType([Live(enum.EnumMeta() as cls)]):
            listed, item = _loopable(scope, _members_of(cls), any_order)
            return with_steps(for_effects(value), listed), item
        case _ if defines(value.type, "__iter__"):
            own = scope.call_method(value, "__iter__")
            if isinstance(own.type, types.LazyType):
                return own, own.type.item
    hint = "Use a list, or a tuple whose items have one type."
    raise Refusal(f"{an(value.type)} cannot be looped over", hint=hint)


def _item_of(items: Sequence[Type]) -> Type:
    """One type for all items of a tuple. Rows of one length stay tuples, for unpacking."""
    rows = [item.items for item in items if isinstance(item, types.TupleType)]
    if ir.join(*items) or len(rows) < len(items) or len(set(map(len, rows))) != 1:
        return ir.unite(*items)
    return types.TupleType(tuple(map(_item_of, zip(*rows, strict=True))))


def _members_of(cls: Any) -> Expr:
    return constant(tuple(cls), f"{cls.__name__}_members")


def lower_items(scope: Scope, node: ast.expr) -> Expr:
    """Like `scope.lower`, but an enum class gives the tuple of its members."""
    static = resolve(scope, node)
    if static and isinstance(static.value, enum.EnumMeta):
        return _members_of(static.value)
    return scope.lower(node)


def iterable(scope: Scope, node: ast.expr, *, any_order: bool = False) -> tuple[Expr, Type]:
    """What a C++ loop can run over, and the type of its items."""
    value = lower_items(scope, node)
    with scope.at(node):
        return _loopable(scope, unwrapped(value), any_order)


def is_always_empty(items: Expr) -> bool:
    """Whether nothing is ever put in. The items then have no type, so a loop's body is skipped."""
    match items:
        case ir.Apply(
            _,
            Op.KEYS | Op.VALUES | Op.ENTRIES | Op.ENUMERATE | Op.REVERSED | Op.TO_LIST,
            (inner, *_),
        ):
            return is_always_empty(inner)
    type = items.type.table if isinstance(items.type, types.ViewType) else items.type
    is_container = isinstance(type, types.ListType | types.SetType | types.DictType)
    return is_container and types.parts(type)[0] is types.UNKNOWN


def iterator(scope: Scope, node: ast.expr) -> Expr:
    items, item = iterable(scope, node)
    is_one = isinstance(items.type, types.LazyType)
    return items if is_one else ir.Apply(types.LazyType(item), Op.ITERATOR, (items,))


def unpack(scope: Scope, target: ast.expr, value: Expr, store: Store) -> ir.Body:
    """Assign `value` to `target`, which may be nested tuples. `store` assigns each part."""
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
            evaluation, part = ((), item) if is_fixed else scope.in_temporary(item, "value")
            steps += evaluation
            parts.append(part)
    elif tuple_members(value.type):
        is_own = isinstance(value, ir.Local) and value.variable.role is not ir.Role.NAMED
        evaluation, whole = ((), value) if is_own else scope.in_temporary(value, "values")
        steps += evaluation
        parts = tuple_items(whole)
    else:
        listed, item_type = as_list(scope, _at_most(scope, value, count + 1), any_order=count == 1)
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


def _at_most(scope: Scope, value: Expr, count: int) -> Expr:
    """The first `count` items. Python takes no more, since an iterator may be endless."""
    if isinstance(value.type, types.LazyType | types.RangeType):
        return scope.call(first_items, value, constant(count))
    return value


def _unpack_with_rest(scope: Scope, leaves: list[ast.expr], value: Expr, store: Store) -> ir.Body:
    """`first, *rest = value` pops the named items off a copy, which is then the rest."""
    star = [isinstance(leaf, ast.Starred) for leaf in leaves].index(True)
    members, after = tuple_members(value.type), len(leaves) - star - 1
    if len(members) >= len(leaves) - 1 and not ir.join(*(type for _, type in members)):
        evaluation, whole = in_temporary(value, "values")
        given: list[ast.expr] = list(map(Lowered, tuple_items(whole)))
        given[star : len(given) - after] = [ast.List(given[star : len(given) - after], ast.Load())]
        targets = [leaf.value if isinstance(leaf, ast.Starred) else leaf for leaf in leaves]
        target = placed_at(leaves[0], ast.Tuple(targets, ast.Store()))
        return evaluation + unpack(scope, target, scope.lower(ast.Tuple(given, ast.Load())), store)
    listed, item_type = as_list(scope, value)
    if scope.guarded:  # to pop too many would raise IndexError
        listed = scope.call(at_least, listed, constant(len(leaves) - 1))
    steps, rest = in_temporary(ir.Apply(types.ListType(item_type), Op.COPY, (listed,)), "rest")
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
