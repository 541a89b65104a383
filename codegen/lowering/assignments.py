"""Assignments to variables, items and fields."""

import ast

from gentask.codegen import api, ir
from gentask.codegen.ir import Expr, types
from gentask.codegen.ir.types import INT, NONE, Kind, OptionalType, Type
from gentask.codegen.lowering import (
    closures,
    containers,
    dicts,
    names,
    records,
    sets,
    subscripts,
    syntax,
)
from gentask.codegen.lowering.annotations import type_of_annotation
from gentask.codegen.lowering.api_calls import api_operand, parameter_type
from gentask.codegen.lowering.builders import split_steps
from gentask.codegen.lowering.conversions import convert
from gentask.codegen.lowering.iteration import unpack
from gentask.codegen.lowering.operators import binary
from gentask.codegen.lowering.scope import Scope, as_changeable, unwrapped
from gentask.codegen.lowering.source import Refusal, an
from gentask.codegen.lowering.syntax import Lowered, placed_at
from gentask.codegen.lowering.temporaries import (
    evaluated_once,
    for_effects,
    in_temporary,
    with_steps,
)


def assign(scope: Scope, target: ast.expr, value: Expr) -> ir.Body:
    if isinstance(value, ir.Let) and not isinstance(target, ast.Name):
        return value.steps + assign(scope, target, value.value)
    return unpack(scope, target, value, lambda leaf, part: _store(scope, leaf, part))


def lower_assign(scope: Scope, node: ast.Assign) -> ir.Body:
    match node:
        case ast.Assign([ast.Name(name)], ast.Lambda() as function):
            return set_variable(scope, name, closures.lower_definition(scope, name, function))
        case ast.Assign([target]):
            return assign(scope, target, scope.lower(node.value))
    value = scope.lower(node.value)
    if types.is_mutable(value.type):  # a later use of any target may widen its type
        variable = scope.new_variable("value", value.type)
        steps: ir.Body = (ir.Declare(variable, scope.convert(value, variable.type)),)
        value = ir.local(variable)
    elif isinstance(value, ir.Literal):
        steps = ()
    else:
        steps, value = in_temporary(value, "value")
    return steps + tuple(s for target in node.targets for s in assign(scope, target, value))


def lower_annotated(scope: Scope, node: ast.AnnAssign) -> ir.Body:
    if node.value is None:
        return ()
    value = scope.lower(node.value)
    joined = ir.join(
        value.type, type_of_annotation(node.annotation, scope.source.function.__globals__)
    )
    hinted = joined and convert(value, joined)
    if isinstance(node.target, ast.Name) and hinted:
        return set_variable(scope, node.target.id, value, joined)
    return assign(scope, node.target, hinted or value)


def lower_walrus(scope: Scope, node: ast.NamedExpr) -> Expr:
    name = node.target.id
    if name in scope.flow.bound and name in _read_before(scope, node):
        reason = f"{name} is read earlier in the expression that assigns it"
        raise Refusal(reason, hint="Assign it on a line of its own.")
    steps = set_variable(scope, name, scope.lower(node.value))
    return with_steps(steps, names.lower_name(scope, placed_at(node, ast.Name(name, ast.Load()))))


def _read_before(scope: Scope, walrus: ast.NamedExpr) -> set[str]:
    """The variables that the statement may read before `:=` runs, also through a closure.

    The C++ could read them after the assignment instead.
    """
    start = walrus.lineno, walrus.col_offset
    nodes = [scope.statement, *syntax.own_nodes(*syntax.head_of(scope.statement))]
    read = {n.id for n in nodes if isinstance(n, ast.Name) and (n.lineno, n.col_offset) < start}
    for node in nodes:  # In these two, Python evaluates the right part first.
        match node:
            case ast.Assign(targets, value) if any(walrus in ast.walk(one) for one in targets):
                read |= syntax.names_in(value)
            case ast.Call(_, [ast.GeneratorExp() as items, *others], keywords):
                if walrus in ast.walk(items):
                    read |= syntax.names_in(*others, *keywords)
    return read.union(scope.copied, *(scope.findings.copies.get(name, ()) for name in read))


def set_variable(scope: Scope, name: str, value: Expr, at_least: Type | None = None) -> ir.Body:
    """Assign to a variable, and note what is now known about it. `at_least` is its annotation."""
    if not scope.hidden:  # inside a comprehension, the function's variables are not all visible
        scope.note_possible_failure()
    if scope.is_cell(name):
        if name in scope.flow.bound:
            cell = scope.variable(ast.Name(name, ast.Load()))
            return (ir.Evaluate(containers.set_item(scope, cell, ir.Literal(INT, 0), value)),)
        value, at_least = ir.Display(types.ListType(value.type), (value,)), None
    was_assigned = name in scope.source.parameters or any(v.name == name for v in scope.assigned)
    variable = scope.findings.variable_for(name, at_least or value.type, scope.flow.bound.get(name))
    scope.bind(variable)
    scope.assigned.append(variable)
    if was_assigned or scope.loop_depth:
        closures.outdate_copies(scope, name)
    if value.type is not NONE and not isinstance(value.type, OptionalType):
        scope.flow.not_none.add(name)
    if value.type is INT:
        scope.flow.ints.add(name)
    if ir.is_new_object(split_steps(value)[1]):
        scope.flow.owned.add(name)
    if _is_own_container(value.type, types.without_none(variable.type)):
        scope.flow.changeable.add(name)
    value = scope.convert(value, variable.type)
    flag = scope.findings.flags.get(name)
    noting = (ir.Assign(flag, ir.Literal(types.BOOL, True)),) if flag else ()
    if types.is_constant(variable.type):
        return for_effects(value) + noting
    return noting if value == ir.local(variable) else (ir.Assign(variable, value), *noting)


def _is_own_container(given: Type, declared: Type) -> bool:
    """Whether a variable that may hold a constant gets a container that can change.

    An example is `items = list(items)`.
    """
    changeable = as_changeable(declared)
    has_same_items = all(
        a in (b, types.UNKNOWN)
        for a, b in zip(types.parts(given), types.parts(declared), strict=False)
    )
    return types.is_mutable(given) and changeable != declared and has_same_items


def _store(scope: Scope, target: ast.expr, value: Expr) -> ir.Body:
    match target:
        case ast.Name(name):
            return set_variable(scope, name, value)
        case ast.Subscript(_, ast.Slice()):
            return subscripts.set_slice(scope, target, value)
        case ast.Subscript(owner, index):
            steps, (value, items, position) = scope.in_order(
                [value, scope.lower(owner), scope.lower(index)]
            )
            return (*steps, ir.Evaluate(subscripts.set_item(scope, items, position, value)))
        case ast.Attribute():
            return _set_field(scope, target, value)
    raise AssertionError(target)


def _set_field(scope: Scope, target: ast.Attribute, value: Expr) -> ir.Body:
    owner, name = names.lower_owner(scope, target.value), target.attr
    if isinstance(owner.type, types.RecordType) and owner.type.is_shared:
        # The value first, since C++ could otherwise find the field before the value moves it.
        steps, (value, owner) = scope.in_order([value, owner])
        return steps + records.set_field(scope, owner, name, value)
    setter = api.setter(owner.type.cls, name) if isinstance(owner.type, types.ApiType) else None
    is_bit_field = (
        isinstance(owner.type, types.RecordType) and owner.type.bits and owner.type.field_type(name)
    )
    if isinstance(owner.type, types.KnownType):
        raise Refusal(
            f"{name} belongs to a module-level object, so a callback cannot change it",
            hint="GE calls from many threads. Keep the value in a local variable.",
        )
    if not (setter or is_bit_field):
        has_method = hasattr(getattr(owner.type, "cls", None), f"set_{name}")
        hint = f"Call set_{name}(...)." if has_method else f"Make a new {owner.type} instead."
        raise Refusal(f"{owner.type}.{name} cannot be assigned", hint=hint)
    is_owned = isinstance(target.value, ast.Name) and target.value.id in scope.flow.owned
    if not (is_owned and isinstance(owner, ir.Local)):
        raise Refusal(
            f"this {owner.type} may be in use elsewhere, and in C++ that copy would not change",
            hint="Set its fields where it is made, before it is stored or passed on.",
        )
    if setter is None:
        return (ir.SetField(owner, name, api_operand(scope, value, INT)),)
    wanted = parameter_type(names.api_member(setter.owner, name).hints["return"])
    return (ir.Evaluate(ir.Apply(NONE, setter, (owner, api_operand(scope, value, wanted)))),)


def lower_augmented(scope: Scope, node: ast.AugAssign) -> ir.Body:
    """`x op= y` evaluates the parts of x once, and changes a container in place."""
    steps, target = _with_parts_evaluated(scope, node.target)
    current = scope.lower(target)
    type = types.without_none(current.type)
    is_frozen = types.kind_of(type) is Kind.TUPLE or getattr(type, "cls", None) is frozenset
    if is_frozen or not isinstance(type, types.ListType | types.SetType | types.DictType):
        return steps + assign(
            scope, target, binary(scope, current, node.op, scope.lower(node.value))
        )
    if isinstance(target, ast.Attribute | ast.Subscript):  # Python then stores it there again
        assign(scope, target, current)
        is_computed = isinstance(split_steps(current)[1], ir.Call | ir.Block)
        if is_computed or isinstance(getattr(target, "slice", None), ast.Slice):
            raise Refusal(
                "a slice or a property cannot be changed in place", hint="Write x = x + y."
            )
    return (*steps, ir.Evaluate(_change_in_place(scope, current, node)))


def _change_in_place(scope: Scope, current: Expr, node: ast.AugAssign) -> Expr:
    type = types.without_none(current.type)
    if isinstance(type, types.ListType) and isinstance(node.op, ast.Add):
        return containers.extend(scope, current, node.value)
    steps, (current, other) = scope.in_order([current, scope.lower(node.value)])
    first, current = evaluated_once(unwrapped(current), "items")
    if isinstance(type, types.ListType) and isinstance(node.op, ast.Mult):
        repeated = binary(scope, current, node.op, other)
        change = containers.set_slice(scope, current, [ir.Literal(NONE, None)] * 2, repeated)
    elif (
        isinstance(type, types.SetType)
        and sets.is_set_like(other.type)
        and node.op.__class__ in sets.IN_PLACE
    ):
        change = sets.combine(scope, current, sets.IN_PLACE[node.op.__class__], other)
    elif isinstance(type, types.DictType) and type.cls is dict and isinstance(node.op, ast.BitOr):
        change = dicts.update(scope, current, other)
    else:
        raise Refusal(
            f"this operator does not take {an(type)} and {an(other.type)}",
            hint="Call one of its methods.",
        )
    return with_steps(steps + first, change)


def _with_parts_evaluated(scope: Scope, target: ast.expr) -> tuple[ir.Body, ast.expr]:
    steps: list[ir.Statement] = []

    def once(node: ast.expr, name: str) -> ast.expr:
        if isinstance(node, ast.Name):
            return node
        evaluation, value = evaluated_once(scope.lower(node), name)
        steps.extend(evaluation)
        return placed_at(node, Lowered(value))

    match target:
        case ast.Subscript(owner, ast.Slice() as span):
            items = once(owner, "items")
            bounds = [part and once(part, "bound") for part in (span.lower, span.upper, span.step)]
            target = placed_at(target, ast.Subscript(items, ast.Slice(*bounds), ast.Load()))
        case ast.Subscript(owner, index):
            target = placed_at(
                target, ast.Subscript(once(owner, "items"), once(index, "index"), ast.Load())
            )
        case ast.Attribute(owner, name):
            target = placed_at(target, ast.Attribute(once(owner, "owner"), name, ast.Load()))
    return tuple(steps), target


def lower_delete(scope: Scope, node: ast.Delete) -> ir.Body:
    steps: ir.Body = ()
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            steps += subscripts.delete(scope, target)
        elif isinstance(target, ast.Name) and not scope.is_cell(target.id):
            scope.variable(target)
            del scope.flow.bound[target.id]
            closures.outdate_copies(scope, target.id)
        else:
            raise Refusal("only a variable or an item can be deleted", hint="Remove this line.")
    return steps
