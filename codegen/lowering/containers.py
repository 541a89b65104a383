"""Displays, subscripts, and the methods of lists and dicts."""

import ast

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import INT, NONE, STR, DictType, Kind, ListType, TupleType, Type
from gentask.codegen.lowering import comprehensions
from gentask.codegen.lowering.conditions import comparable, search_key
from gentask.codegen.lowering.constants import common_type
from gentask.codegen.lowering.conversions import (
    convert,
    evaluated_once,
    for_effects,
    new_container,
    with_steps,
)
from gentask.codegen.lowering.iteration import as_list, lower_items, tuple_members
from gentask.codegen.lowering.scope import Scope, mismatch, unwrapped
from gentask.codegen.lowering.source import Refusal
from gentask.ge.errors import did_you_mean

_SEARCHES = {"count": Op.COUNT, "index": Op.INDEX, "remove": Op.REMOVE}
_BOUND = types.OptionalType(INT)
_LIST_METHODS = "append clear copy count extend index insert pop remove reverse sort".split()  # noqa: SIM905


def lower_display(scope: Scope, node: ast.List | ast.Tuple) -> Expr:
    kind = Kind.LIST if isinstance(node, ast.List) else Kind.TUPLE
    if any(isinstance(item, ast.Starred) for item in node.elts):
        return _with_stars(scope, node.elts, kind)
    items = [scope.lower(item) for item in node.elts]
    if kind is Kind.TUPLE:
        steps, items = scope.in_order(items)
        return with_steps(
            steps, ir.Display(TupleType(tuple(item.type for item in items)), tuple(items))
        )
    return _list_of(scope, items)


def _list_of(scope: Scope, items: list[Expr]) -> Expr:
    item = common_type(items, "the items")  # C++ evaluates a braced list in order
    return ir.Display(ListType(item), tuple(scope.convert(value, item) for value in items))


def _with_stars(scope: Scope, nodes: list[ast.expr], kind: Kind) -> Expr:
    """`[a, *b, c]` starts as `[a]`, and is extended and appended to in that order."""
    values = [
        items_of(scope, n.value) if isinstance(n, ast.Starred) else scope.lower(n) for n in nodes
    ]
    starred = [isinstance(node, ast.Starred) for node in nodes]
    lists = [v if star else _list_of(scope, [v]) for v, star in zip(values, starred, strict=True)]
    joined = common_type(
        [attrs.evolve(part, type=types.parts(part.type)[0]) for part in lists], "the items"
    )
    result = new_container(ListType(joined, kind, mutable=kind is Kind.LIST))
    head = starred.index(True)
    first = tuple(scope.convert(value, joined) for value in values[:head])
    steps: list[ir.Statement] = [ir.Declare(result, ir.Display(result.type, first))]
    for value, star in zip(values[head:], starred[head:], strict=True):
        grow = Op.COLLECT_ALL if star else Op.COLLECT
        added = scope.convert(value, sequence_of(joined) if star else joined)
        steps.append(ir.Evaluate(ir.Apply(NONE, grow, (ir.local(result), added))))
    return with_steps(steps, ir.local(result))


def lower_dict(scope: Scope, node: ast.Dict) -> Expr:
    entries = []
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            raise Refusal("** in a dict cannot be translated", hint="List the entries.")
        entries += [scope.lower(key), scope.lower(value)]
    steps, entries = scope.in_order(entries)
    table = DictType(
        common_type(entries[::2], "the keys"), common_type(entries[1::2], "the values")
    )
    _check_key(table.key)
    targets = [table.key, table.value] * len(node.keys)
    return with_steps(steps, ir.Display(table, tuple(map(scope.convert, entries, targets))))


def lower_dict_comprehension(scope: Scope, node: ast.DictComp) -> Expr:
    pair = ast.copy_location(ast.Tuple([node.key, node.value], ast.Load()), node.key)
    pairs = comprehensions.lower_list(scope, ast.ListComp(pair, node.generators))
    key, value = types.parts(types.parts(pairs.type)[0])
    _check_key(key)
    return scope.apply(DictType(key, value), Op.TO_DICT, [pairs])


def lower_set(scope: Scope, node: ast.Set | ast.SetComp) -> Expr:
    if isinstance(node, ast.SetComp):
        return as_set(
            scope, comprehensions.lower_list(scope, ast.ListComp(node.elt, node.generators))
        )
    return as_set(scope, lower_display(scope, ast.List(node.elts, ast.Load())))


def as_set(scope: Scope, items: Expr) -> Expr:
    (item,) = types.parts(items.type)
    _check_key(item)
    return scope.apply(ListType(item, Kind.SET, mutable=False), Op.UNIQUE, [items])


def _check_key(type: Type) -> None:
    if any(types.kind_of(part) is Kind.LIST for part in types.within(comparable(type, type))):
        raise Refusal("a list cannot be a key, or be in a set", hint="Use a tuple.")


def sequence_of(item: Type) -> ListType:
    """What takes a list or a tuple of `item`, only to read it."""
    return ListType(item, Kind.SEQUENCE, mutable=False)


def items_of(scope: Scope, node: ast.expr, *, any_order: bool = False) -> Expr:
    """Everything that `node` yields, as a list that may be `node` itself."""
    with scope.at(node):
        if isinstance(node, ast.GeneratorExp):
            return comprehensions.lower_list(scope, node)
        return as_list(scope, lower_items(scope, node), any_order=any_order)[0]


def lower_subscript(scope: Scope, node: ast.Subscript) -> Expr:
    owner = scope.lower(node.value)
    type = types.without_none(owner.type)
    if _is_backwards(node.slice) and type is not STR:
        items = _indexable(scope, owner)
        backwards = ir.Apply(types.LazyType(types.parts(items.type)[0]), Op.REVERSED, (items,))
        return ir.Apply(type_of_copy(items.type), Op.TO_LIST, (backwards,))
    if isinstance(node.slice, ast.Slice):
        steps, (owner, *bounds) = scope.in_order([owner, *slice_bounds(scope, node.slice)])
        owner = unwrapped(owner) if type is STR else _indexable(scope, owner)
        sliced = type_of_copy(owner.type)
        return with_steps(
            steps, scope.apply(sliced, Op.SLICE, [owner, *bounds], [None, _BOUND, _BOUND])
        )
    steps, (owner, index) = scope.in_order([owner, scope.lower(node.slice)])
    owner = unwrapped(owner)
    if isinstance(type, DictType):
        key = search_key(scope, index, type.key)
        return with_steps(steps, ir.Apply(type.value, Op.LOOK_UP, (owner, key)))
    members = tuple_members(type)
    if (
        isinstance(index, ir.Literal)
        and isinstance(index.value, int)
        and -len(members) <= index.value < len(members)
    ):
        name, member = members[index.value]
        return with_steps(steps, ir.Member(member, owner, name))
    if type is not STR:
        owner = _indexable(scope, owner)
    item = owner.type.item if isinstance(owner.type, ListType) else STR
    return with_steps(steps, ir.Apply(item, Op.ITEM, (owner, scope.require(index, INT))))


def _is_backwards(node: ast.expr) -> bool:
    match node:
        case ast.Slice(None, None, ast.UnaryOp(ast.USub(), ast.Constant(1))):
            return True
    return False


def _indexable(scope: Scope, owner: Expr) -> Expr:
    type = types.without_none(owner.type)
    if types.kind_of(type) not in types.INDEXABLE:
        raise Refusal(f"a {type} has no positions", hint="Index a list, a tuple or a str.")
    return as_list(scope, owner)[0]


def type_of_copy(type: Type) -> Type:
    """The type of a new container made from this one: a copy of a constant list may change."""
    return (
        attrs.evolve(type, mutable=type.kind is Kind.LIST) if isinstance(type, ListType) else type
    )


def slice_bounds(scope: Scope, node: ast.Slice) -> list[Expr]:
    if node.step is not None:
        raise Refusal("a slice cannot have a step", hint="Use a comprehension over range(...).")
    return [
        scope.lower(bound) if bound else ir.Literal(NONE, None)
        for bound in (node.lower, node.upper)
    ]


def require_mutable_list(
    scope: Scope, owner: Expr, added: Type = types.UNKNOWN
) -> tuple[Expr, ListType]:
    """`owner` as a list that may change, and that can take an item of type `added`."""
    type = types.without_none(owner.type)
    if not isinstance(type, ListType) or type.kind is not Kind.LIST:
        hint = "Only a list can. Make one with list(...)."
        raise Refusal(f"a {type} cannot change in generated code", hint=hint)
    if not type.mutable:
        raise Refusal(
            "this list is, or may be, part of a constant or record, so it cannot change",
            hint="GE calls from many threads. Change a copy: list(...).",
        )
    item = types.join(type.item, added)
    if item is None:
        raise mismatch(added, type.item)
    if not (widened := convert(unwrapped(owner), ListType(item), scope.findings.widen)):
        if types.read_only(item) == types.read_only(type.item):
            reason = "this puts a constant list among lists that may change"
            raise Refusal(reason, hint="GE calls from many threads. Put in a copy: list(...).")
        raise mismatch(type, ListType(item))
    return widened, ListType(item)


def set_item(scope: Scope, owner: Expr, index: Expr, value: Expr) -> Expr:
    """The operands must be in order already."""
    owner, type = require_mutable_list(scope, owner, value.type)
    operands = owner, scope.require(index, INT), scope.convert(value, type.item)
    return ir.Apply(NONE, Op.SET_ITEM, operands)


def set_slice(scope: Scope, owner: Expr, bounds: list[Expr], values: Expr) -> Expr:
    values, item = as_list(scope, values)
    owner, type = require_mutable_list(scope, owner, item)
    start, stop = (scope.require(bound, _BOUND) for bound in bounds)
    operands = owner, start, stop, scope.convert(values, sequence_of(type.item))
    return ir.Apply(NONE, Op.SET_SLICE, operands)


def extend(scope: Scope, owner: Expr, node: ast.expr) -> Expr:
    if isinstance(node, ast.GeneratorExp):  # it may look at the list while the list grows
        steps, owner = evaluated_once(owner, "list")

        def append(element: ast.expr) -> ir.Body:
            return (ir.Evaluate(_add(scope, Op.APPEND, [owner, scope.lower(element)])),)

        return with_steps(
            (*steps, *comprehensions.loops(scope, node, append)), ir.Literal(NONE, None)
        )
    steps, (owner, values) = scope.in_order([owner, items_of(scope, node)])
    owner, type = require_mutable_list(scope, owner, types.parts(values.type)[0])
    operands = owner, scope.convert(values, sequence_of(type.item))
    return with_steps(steps, ir.Apply(NONE, Op.EXTEND, operands))


def _add(scope: Scope, operation: ir.Operation, operands: list[Expr]) -> Expr:
    steps, (owner, *index, value) = scope.in_order(operands)
    owner, type = require_mutable_list(scope, owner, value.type)
    position = [scope.require(part, INT) for part in index]
    return with_steps(
        steps, ir.Apply(NONE, operation, (owner, *position, scope.convert(value, type.item)))
    )


def call_list_method(scope: Scope, owner: Expr, name: str, arguments: list[ast.expr]) -> Expr:
    match name, arguments:
        case "append", [item]:
            return _add(scope, Op.APPEND, [owner, scope.lower(item)])
        case "insert", [index, item]:
            return _add(scope, Op.INSERT, [owner, scope.lower(index), scope.lower(item)])
        case "extend", [items]:
            return extend(scope, owner, items)
        case "pop", [] | [_]:
            owner, type = require_mutable_list(scope, owner)
            operands = [owner, *map(scope.lower, arguments)]
            return scope.apply(type.item, Op.POP, operands, [None, INT])
        case "clear" | "reverse", []:
            operation = Op.CLEAR if name == "clear" else Op.REVERSE
            return ir.Apply(NONE, operation, (require_mutable_list(scope, owner)[0],))
        case "copy", [] if types.kind_of(owner.type) is Kind.LIST:
            return ir.Apply(type_of_copy(owner.type), Op.COPY, (owner,))
        case "count" | "index" | "remove", [wanted]:
            owner = (
                require_mutable_list(scope, owner)[0]
                if name == "remove"
                else _indexable(scope, owner)
            )
            steps, (owner, value) = scope.in_order([owner, scope.lower(wanted)])
            search = owner, search_key(scope, value, types.parts(owner.type)[0])
            result = NONE if name == "remove" else INT
            return with_steps(steps, ir.Apply(result, _SEARCHES[name], search))
    raise unknown_method(owner.type, name, _LIST_METHODS)


def call_dict_method(scope: Scope, owner: Expr, name: str, arguments: list[ast.expr]) -> Expr:
    assert isinstance(owner.type, DictType)
    key, value = owner.type.key, owner.type.value
    match name, arguments:
        case "keys", []:
            return ir.Apply(ListType(key, Kind.VIEW, mutable=False), Op.KEYS, (owner,))
        case "values", []:
            return ir.Apply(ListType(value, Kind.VIEW, mutable=False), Op.VALUES, (owner,))
        case "items", []:
            steps, owner = evaluated_once(owner, "table")
            halves = tuple(call_dict_method(scope, owner, half, []) for half in ("keys", "values"))
            return with_steps(
                steps, ir.Apply(types.LazyType(TupleType((key, value))), Op.ZIP, halves)
            )
        case "get", [_] | [_, _]:
            operands = [owner, *map(scope.lower, arguments), ir.Literal(NONE, None)][:3]
            steps, (owner, wanted, default) = scope.in_order(operands)
            if key is types.UNKNOWN:  # an empty table
                return with_steps(steps + for_effects(owner) + for_effects(wanted), default)
            result = types.join(value, default.type)
            if result is None:
                raise mismatch(default.type, value)
            if types.without_none(result) != types.without_none(value):
                owner = scope.convert(owner, DictType(key, result))
            search = owner, search_key(scope, wanted, key), scope.convert(default, result)
            return with_steps(steps, ir.Apply(result, Op.GET, search))
    raise unknown_method(owner.type, name, ["get", "items", "keys", "values"])


def unknown_method(type: Type, name: str, known: list[str]) -> Refusal:
    if name in known:
        reason = f"{name} cannot be translated with these arguments"
        return Refusal(reason, hint="Pass only the required ones, by position.")
    close = did_you_mean(name, known)
    hint = f"What translates: {', '.join(known)}." if known else "Check the name and the type."
    return Refusal(
        f"{name} on a {type} cannot be translated" + (f"; {close}" if "?" in close else ""),
        hint=hint,
    )
