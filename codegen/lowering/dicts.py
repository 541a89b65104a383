"""Dicts, with `OrderedDict`, `Counter` and `defaultdict`."""

import ast
import collections
import re
from collections.abc import Iterable

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import INT, NONE, UNKNOWN, DictType, Part, Type
from gentask.codegen.lowering import comprehensions, known, namespaces
from gentask.codegen.lowering.comparisons import search_key
from gentask.codegen.lowering.conditions import conditional
from gentask.codegen.lowering.constants import common_type, constant, item_type
from gentask.codegen.lowering.containers import require_mutable, unknown_method
from gentask.codegen.lowering.iteration import iterable
from gentask.codegen.lowering.keys import check_key
from gentask.codegen.lowering.scope import Handler, Scope, mismatch, unwrapped
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.syntax import Lowered
from gentask.codegen.lowering.temporaries import evaluated_once, for_effects, with_steps
from gentask.codegen.prelude import containers as prelude
from gentask.ge.wording import did_you_mean

_METHODS = ["clear", "copy", "get", "items", "keys", "pop", "setdefault", "update", "values"]


def lower_dict(scope: Scope, node: ast.Dict) -> Expr:
    if None in node.keys:
        parts = [
            ast.Dict([key], [value]) if key else value
            for key, value in zip(node.keys, node.values, strict=True)
        ]
        return filled(scope, DictType(UNKNOWN, UNKNOWN), (_mapping(scope, part) for part in parts))
    entries = [
        scope.lower(part)
        for pair in zip(node.keys, node.values, strict=True)
        for part in pair
        if part
    ]
    steps, entries = scope.in_order(entries)
    if record := namespaces.mixed_dict_of(scope, entries[::2], entries[1::2]):
        return with_steps(steps, record)
    given = [entry.type for entry in entries]
    table = DictType(common_type(given[::2], "the keys"), common_type(given[1::2], "the values"))
    check_key(table.key)
    targets = [table.key, table.value] * len(node.keys)
    return with_steps(steps, ir.Display(table, tuple(map(scope.convert, entries, targets))))


def _mapping(scope: Scope, node: ast.expr) -> Expr:
    value = scope.lower(node)
    if not isinstance(types.without_none(value.type), DictType):
        reason = "`**` in a dict needs a dict whose values have one type"
        raise Refusal(reason, hint="Use dict(...) for pairs, or write out each entry.")
    return value


def lower_comprehension(scope: Scope, node: ast.DictComp) -> Expr:
    tables: list[ir.Variable] = []

    def put() -> ir.Body:
        steps, (key, value) = scope.in_order([scope.lower(node.key), scope.lower(node.value)])
        check_key(key.type)
        tables.append(scope.new_variable("table", DictType(key.type, value.type)))
        operands = map(scope.convert, (key, value), types.parts(tables[0].type))
        return (
            *steps,
            ir.Evaluate(ir.Apply(NONE, Op.COLLECT_ENTRY, (ir.local(tables[0]), *operands))),
        )

    body = comprehensions.loops(scope, node, put)
    if not tables:
        return with_steps(body, ir.Display(DictType(UNKNOWN, UNKNOWN), ()))
    return with_steps(
        (ir.Declare(tables[0], ir.Display(tables[0].type, ())), *body), ir.local(tables[0])
    )


def filled(scope: Scope, type: DictType, sources: Iterable[Expr]) -> Expr:
    """A new dict, updated from each of `sources` in turn."""
    table = scope.new_variable("table", type)
    steps = [ir.Evaluate(update(scope, ir.local(table), source)) for source in sources]
    return with_steps((ir.Declare(table, ir.Display(table.type, ())), *steps), ir.local(table))


def constructor(cls: type) -> Handler:
    def construct(scope: Scope, node: ast.Call) -> Expr | None:
        type = DictType(UNKNOWN, INT if cls is collections.Counter else UNKNOWN, cls=cls)
        sources = list(node.args)
        if cls is collections.defaultdict:
            factory = scope.lower(sources.pop(0)) if sources else None
            if not (
                factory
                and isinstance(factory.type, types.KnownType)
                and types.is_constant(factory.type)
            ):
                raise Refusal(
                    "the factory of a defaultdict must be a function that reads no local variable",
                    hint="Use a dict and setdefault.",
                )
            type = attrs.evolve(type, value=scope.call(factory).type, factory=factory.type)
        if len(sources) > 1:
            return None
        steps, values = _sources(scope, sources, node.keywords)
        if not values:
            return ir.Display(type, ())
        if cls is dict and not node.args:
            return values[0]
        return with_steps(steps, filled(scope, type, values))

    return construct


def _sources(
    scope: Scope, positional: list[ast.expr], keywords: list[ast.keyword]
) -> tuple[ir.Body, list[Expr]]:
    """What `dict(...)` or `update(...)` takes entries from. The keywords make one more dict."""
    named = ast.Dict([ast.Constant(k.arg) for k in keywords], [k.value for k in keywords])
    values = list(map(scope.lower, [*positional, named] if keywords else positional))
    return scope.all_evaluated(values, "entries") if values[1:] else ((), values)


def update(scope: Scope, owner: Expr, source: Expr) -> Expr:
    """`owner.update(source)`. The operands must be in order already."""
    is_counter = getattr(require_mutable(owner).type, "cls", None) is collections.Counter
    if is_counter and isinstance(source.type, types.OptionalType):  # Python takes None as empty
        raise Refusal("what this Counter counts may be None", hint="Test it for None first.")
    source = unwrapped(source)
    if isinstance(source.type, DictType):
        if is_counter:
            return scope.call(prelude.add_counts, owner, source)
        source = view(source, Part.ITEMS)
    items = iterable(scope, Lowered(source))[0]
    return scope.call(prelude.count_all if is_counter else prelude.put_all, owner, items)


def view(owner: Expr, part: Part) -> Expr:
    assert isinstance(owner.type, DictType)
    return ir.Apply(types.ViewType(owner.type, part), Op.RETYPE, (owner,))


def look_up(scope: Scope, owner: Expr, key: Expr) -> Expr:
    """`owner[key]`. The operands must be in order already."""
    type = owner.type
    assert isinstance(type, DictType)
    if type.cls is collections.Counter:
        return _get(scope, owner, key, constant(0))
    if type.factory:
        return _after_filling(scope, prelude.make_missing, owner, key, known.pack(type.factory, []))
    if type.key is UNKNOWN:
        owner = scope.convert(owner, type := attrs.evolve(type, key=key.type))
    return ir.Apply(type.value, Op.LOOK_UP, (owner, search_key(scope, key, type.key)))


def _after_filling(scope: Scope, fill: object, owner: Expr, key: Expr, default: Expr) -> Expr:
    """`owner[key]`, after the prelude's function `fill` has given a missing key its value."""
    first, owner = evaluated_once(require_mutable(owner), "table")
    second, key = evaluated_once(key, "key")
    filling = ir.Evaluate(scope.call(fill, owner, key, default))
    key_type, value = types.parts(owner.type)
    wanted = key if key_type is UNKNOWN else search_key(scope, key, key_type)
    return with_steps((*first, *second, filling), ir.Apply(value, Op.LOOK_UP, (owner, wanted)))


def put(scope: Scope, owner: Expr, key: Expr, value: Expr) -> Expr:
    """`owner[key] = value`. The operands must be in order already."""
    type = require_mutable(owner).type
    assert isinstance(type, DictType)
    type = attrs.evolve(type, key=_widened(type.key, key), value=_widened(type.value, value))
    check_key(type.key)
    operands = (
        scope.convert(owner, type),
        scope.convert(key, type.key),
        scope.convert(value, type.value),
    )
    return ir.Apply(NONE, Op.PUT, operands)


def _widened(part: Type, value: Expr) -> Type:
    if (joined := item_type(part, value.type)) is None:
        raise mismatch(value.type, part)
    return joined


def pop(scope: Scope, owner: Expr, key: Expr) -> Expr:
    key_type, value = types.parts(require_mutable(owner).type)
    return ir.Apply(value, Op.POP_KEY, (owner, search_key(scope, key, key_type)))


def _get(scope: Scope, owner: Expr, key: Expr, default: Expr) -> Expr:
    assert isinstance(owner.type, DictType)
    table, (key_type, value) = owner.type, types.parts(owner.type)
    if key_type is UNKNOWN:  # an empty table
        return with_steps(for_effects(owner) + for_effects(key), default)
    result = ir.join(value, default.type)
    if result is None:
        (first, owner), (second, key) = evaluated_once(owner, "table"), evaluated_once(key, "key")
        third, default = evaluated_once(default, "default")
        operands = owner, search_key(scope, key, key_type)
        found = ir.Apply(value, Op.LOOK_UP, operands)
        test = ir.Apply(types.BOOL, Op.CONTAINS, operands)
        return with_steps(first + second + third, conditional(scope, test, found, default))
    if types.stored_as(types.without_none(result)) != types.stored_as(types.without_none(value)):
        owner = scope.convert(owner, attrs.evolve(table, value=result))
    return ir.Apply(
        result, Op.GET, (owner, search_key(scope, key, key_type), scope.convert(default, result))
    )


def call_method(scope: Scope, owner: Expr, name: str, node: ast.Call) -> Expr:
    assert isinstance(owner.type, DictType)
    type = owner.type
    if name == "update" and len(node.args) < 2:
        steps, owner = evaluated_once(owner, "table")
        ordering, sources = _sources(scope, node.args, node.keywords)
        updates = [ir.Evaluate(update(scope, owner, source)) for source in sources]
        return with_steps((*steps, *ordering, *updates), ir.Literal(NONE, None))
    if node.keywords:
        raise unknown_method(type, name, _METHODS)
    steps, (owner, *given) = scope.in_order([owner, *map(scope.lower, node.args)])
    result: Expr
    match name, given:
        case "keys" | "values" | "items", []:
            result = view(owner, Part(name))
        case "get", [key, *default] if len(default) < 2:
            result = _get(scope, owner, key, default[0] if default else constant(None))
        case "setdefault", [key, *default] if len(default) < 2:
            result = _after_filling(
                scope, prelude.set_default, owner, key, default[0] if default else constant(None)
            )
        case "pop", [key]:
            result = pop(scope, owner, key)
        case "pop", [_, _]:
            result = scope.call(prelude.pop_or, owner, *given)
        case "clear", []:
            result = ir.Apply(NONE, Op.CLEAR, (require_mutable(owner),))
        case "copy", []:
            result = ir.Apply(attrs.evolve(type, mutable=True), Op.COPY, (owner,))
        case "most_common" | "total", _ if type.cls is collections.Counter:
            result = scope.call(getattr(prelude, name), owner, *given)
        case _:
            raise unknown_method(type, name, _METHODS)
    return with_steps(steps, result)


def setting(scope: Scope, owner: Expr, key: Expr, default: Expr | None = None) -> Expr:
    """An entry of a constant dict whose values have several types."""
    choice = known.only_choice(owner.type)
    assert isinstance(choice, known.Live)
    name = namespaces.constant_key(key)
    if name in choice.value:
        value = constant(choice.value[name], re.sub(r"\W", "_", str(name)), scope.source.file)
        return with_steps(for_effects(owner) + (for_effects(default) if default else ()), value)
    if default is None:
        raise Refusal(f"this dict has no key {name!r}; {did_you_mean(str(name), choice.value)}")
    return with_steps(for_effects(owner), default)


def call_settings_method(scope: Scope, owner: Expr, name: str, node: ast.Call) -> Expr:
    namespaces.check_is_get(name, node)
    key, default = [*map(scope.lower, node.args), constant(None)][:2]
    return setting(scope, owner, key, default)
