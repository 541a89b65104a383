"""Lists and tuples: expressions such as `[a, *b]` that make them, and their methods."""

import ast
from itertools import compress

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import (
    INT,
    NONE,
    Kind,
    ListType,
    TupleType,
    Type,
    sequence_of,
)
from gentask.codegen.lowering import comprehensions
from gentask.codegen.lowering.builders import make_tuple, tuple_items, tuple_members
from gentask.codegen.lowering.comparisons import search_key
from gentask.codegen.lowering.constants import common_type, item_type
from gentask.codegen.lowering.iteration import as_list, lower_items
from gentask.codegen.lowering.scope import Scope, mismatch, unwrapped
from gentask.codegen.lowering.source import Refusal, an
from gentask.codegen.lowering.temporaries import evaluated_once, new_container, with_steps
from gentask.codegen.prelude.containers import append_all, index_within
from gentask.ge.api import advice_on_member
from gentask.ge.wording import did_you_mean, nearest

_SEARCHES = {"count": Op.COUNT, "index": Op.INDEX, "remove": Op.REMOVE}
_BOUND = types.OptionalType(INT)
_LIST_METHODS = "append clear copy count extend index insert pop remove reverse sort".split()  # noqa: SIM905


def lower_display(scope: Scope, node: ast.List | ast.Tuple, *, any_order: bool = False) -> Expr:
    kind = Kind.LIST if isinstance(node, ast.List) else Kind.TUPLE
    if any(isinstance(item, ast.Starred) for item in node.elts):
        return _with_stars(scope, node.elts, kind, any_order)
    items = [scope.lower(item) for item in node.elts]
    if kind is Kind.TUPLE:
        steps, items = scope.in_order(items)
        return with_steps(steps, make_tuple(items))
    return _list_of(scope, items)


def _list_of(scope: Scope, items: list[Expr]) -> Expr:
    item = common_type([value.type for value in items], "the items")
    # This needs no `in_order`, since C++ evaluates a braced list from left to right.
    return ir.Display(ListType(item), tuple(scope.convert(value, item) for value in items))


def _with_stars(scope: Scope, nodes: list[ast.expr], kind: Kind, any_order: bool) -> Expr:
    """`[a, *b, c]` starts as `[a]`, and is extended and appended to in that order."""
    given = [
        lower_items(scope, n.value) if isinstance(n, ast.Starred) else scope.lower(n) for n in nodes
    ]
    starred = [isinstance(node, ast.Starred) for node in nodes]
    if kind is Kind.TUPLE and all(isinstance(v.type, TupleType) for v in compress(given, starred)):
        return _joined_tuples(nodes, given)
    values = [
        as_list(scope, value, any_order=any_order)[0] if star else value
        for value, star in zip(given, starred, strict=True)
    ]
    item_types = [
        types.parts(value.type)[0] if star else value.type
        for value, star in zip(values, starred, strict=True)
    ]
    joined = common_type(item_types, "the items")
    result = new_container(ListType(joined, kind, mutable=kind is Kind.LIST))
    head = starred.index(True)
    first = tuple(scope.convert(value, joined) for value in values[:head])
    steps: list[ir.Statement] = [ir.Declare(result, ir.Display(result.type, first))]
    for value, star in zip(values[head:], starred[head:], strict=True):
        grow = Op.COLLECT_ALL if star else Op.COLLECT
        added = scope.convert(value, sequence_of(joined) if star else joined)
        steps.append(ir.Evaluate(ir.Apply(NONE, grow, (ir.local(result), added))))
    return with_steps(steps, ir.local(result))


def _joined_tuples(nodes: list[ast.expr], values: list[Expr]) -> Expr:
    """`(a, *b)` where each starred tuple has a known length. The items may differ in type."""
    steps: ir.Body = ()
    items: list[Expr] = []
    for node, value in zip(nodes, values, strict=True):
        evaluation, value = evaluated_once(value, "items")
        steps += evaluation
        items += tuple_items(value) if isinstance(node, ast.Starred) else [value]
    return with_steps(steps, make_tuple(items))


def items_of(scope: Scope, node: ast.expr, *, any_order: bool = False) -> Expr:
    """Everything that `node` yields, as a list that may be `node` itself."""
    with scope.at(node):
        if isinstance(node, ast.GeneratorExp):
            return comprehensions.lower_list(scope, node, any_order=any_order)
        return as_list(scope, lower_items(scope, node), any_order=any_order)[0]


def indexable(scope: Scope, owner: Expr) -> Expr:
    type = types.without_none(owner.type)
    if not (types.kind_of(type) or tuple_members(type)):
        raise Refusal(f"{an(type)} cannot be indexed", hint="Index a list, a tuple or a str.")
    return as_list(scope, owner)[0]


def type_of_copy(type: Type) -> Type:
    """The type of a new container made from this one: a copy of a constant list may change."""
    if isinstance(type, ListType):
        return attrs.evolve(type, mutable=type.kind is Kind.LIST)
    return type


def require_mutable(owner: Expr) -> Expr:
    if not types.is_mutable(owner.type):
        name = getattr(owner.type, "cls", list).__name__.lower().removeprefix("frozen")
        raise Refusal(
            f"this {name} is, or may be, part of a constant, so it cannot change",
            hint=f"GE calls from many threads. Change a copy: {name}(...).",
        )
    return owner


def require_mutable_list(
    scope: Scope, owner: Expr, added: Type = types.UNKNOWN
) -> tuple[Expr, ListType]:
    """`owner` as a list that may change, and that can take an item of type `added`."""
    type = types.without_none(owner.type)
    if not isinstance(type, ListType) or type.kind is not Kind.LIST:
        hint = "Make a list of it with list(...), and change that."
        raise Refusal(f"{an(type)} cannot be changed in generated code", hint=hint)
    require_mutable(unwrapped(owner))
    item = item_type(type.item, added)
    if item is None:
        raise mismatch(added, type.item)
    if not (widened := scope.try_convert(unwrapped(owner), ListType(item))):
        if types.read_only(item) == types.read_only(type.item):
            reason = "this puts a constant list among lists that may change"
            raise Refusal(reason, hint="GE calls from many threads. Put in a copy: list(...).")
        raise mismatch(type, ListType(item))
    return widened, ListType(item)


def set_item(scope: Scope, owner: Expr, index: Expr, value: Expr) -> Expr:
    """`owner[index] = value`. The operands must be in order already."""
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

        def append() -> ir.Body:
            return (ir.Evaluate(_add(scope, Op.APPEND, [owner, scope.lower(node.elt)])),)

        return with_steps(
            (*steps, *comprehensions.loops(scope, node, append)), ir.Literal(NONE, None)
        )
    steps, (owner, values) = scope.in_order([owner, lower_items(scope, node)])
    if isinstance(values.type, types.LazyType):
        return with_steps(steps, scope.call(append_all, unwrapped(owner), values))
    values = as_list(scope, values)[0]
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
        case "index", [_, _] | [_, _, _]:
            steps, values = scope.in_order([indexable(scope, owner), *map(scope.lower, arguments)])
            return with_steps(steps, scope.call(index_within, *values))
        case "count" | "index" | "remove", [wanted]:
            owner = (
                require_mutable_list(scope, owner)[0]
                if name == "remove"
                else indexable(scope, owner)
            )
            steps, (owner, value) = scope.in_order([owner, scope.lower(wanted)])
            search = owner, search_key(scope, value, types.parts(owner.type)[0])
            result = NONE if name == "remove" else INT
            return with_steps(steps, ir.Apply(result, _SEARCHES[name], search))
    raise unknown_method(owner.type, name, _LIST_METHODS)


def unknown_method(type: Type, name: str, known: list[str]) -> Refusal:
    if name in known:
        reason = f"{name} cannot be translated with these arguments"
        return Refusal(reason, hint="Pass only the required arguments, by position.")
    if types.kind_of(type) and (advice := advice_on_member(list, name)):
        return Refusal(f"{an(type)} has no method {name!r}; {advice}")
    reason = f"{name} on {an(type)} cannot be translated"
    if nearest(name, known):
        reason += f"; {did_you_mean(name, known)}"
    hint = f"What translates: {', '.join(known)}." if known else "Check the name and the type."
    return Refusal(reason, hint=hint)
