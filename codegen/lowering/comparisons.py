"""The operators `==`, `is`, `<` and the others of their kind."""

import ast

from gentask.codegen import api, ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    STR,
    OptionalType,
    Type,
)
from gentask.codegen.lowering import enums
from gentask.codegen.lowering.builders import all_of, has_value, negated
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.keys import has_equality, is_compared_by_identity
from gentask.codegen.lowering.known import Live
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.sequence_order import compare_items
from gentask.codegen.lowering.source import Refusal, an
from gentask.codegen.lowering.statics import resolve
from gentask.codegen.lowering.temporaries import evaluated_once, for_effects, with_steps
from gentask.codegen.lowering.truths import defines
from gentask.codegen.prelude.containers import is_subset
from gentask.ge import TaskKind

_ORDERINGS: dict[type[ast.cmpop], Op] = {
    ast.Lt: Op.LESS,
    ast.LtE: Op.LESS_EQUAL,
    ast.Gt: Op.GREATER,
    ast.GtE: Op.GREATER_EQUAL,
}
_SWAPPED: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Lt: ast.Gt,
    ast.LtE: ast.GtE,
    ast.Gt: ast.Lt,
    ast.GtE: ast.LtE,
}
_METHODS: dict[type[ast.cmpop], str] = {
    ast.Eq: "__eq__",
    ast.NotEq: "__ne__",
    ast.Lt: "__lt__",
    ast.LtE: "__le__",
    ast.Gt: "__gt__",
    ast.GtE: "__ge__",
}
_ON_INTS = {kind: getattr(int, method) for kind, method in _METHODS.items()}


def lower_comparison(scope: Scope, node: ast.Compare) -> Expr:
    left = scope.lower(node.left)
    match node:
        # A task's kind is text in C++, so `is` on it compares the text.
        case ast.Compare(_, [ast.Is() | ast.IsNot() as op], [ast.Attribute() as right]):
            static = resolve(scope, right)
            if static and isinstance(static.value, TaskKind) and enums.is_task_kind(left):
                equality = ast.Eq() if isinstance(op, ast.Is) else ast.NotEq()
                return compare(scope, left, equality, constant(static.value))
    return _chain(scope, left, node.ops, node.comparators)


def _chain(scope: Scope, left: Expr, operators: list[ast.cmpop], operands: list[ast.expr]) -> Expr:
    """In `a < b < c`, b is evaluated once, and c only if `a < b`."""
    right = scope.lower(operands[0])
    if len(operators) == 1:
        return _folded(left, operators[0], right) or compare(scope, left, operators[0], right)
    steps: ir.Body = ()
    if not isinstance(right, ir.Literal | ir.Global | ir.Local):
        before, left = evaluated_once(left, "left")
        after, right = evaluated_once(right, "middle")
        steps = before + after
    tests = (
        compare(scope, left, operators[0], right),
        _chain(scope, right, operators[1:], operands[1:]),
    )
    return with_steps(steps, ir.Apply(BOOL, Op.AND, tests))


def compare(scope: Scope, left: Expr, operator: ast.cmpop, right: Expr) -> Expr:
    if special := _compare_objects(scope, left, operator, right):
        return special
    if isinstance(operator, ast.In | ast.NotIn):
        raise Refusal("`in` cannot be chained with a comparison", hint="Join the two with `and`.")
    if isinstance(operator, ast.Eq | ast.NotEq):
        _check_no_own_equality(left.type, right.type)
    if isinstance(operator, ast.Is | ast.IsNot | ast.Eq | ast.NotEq):
        if NONE in (left.type, right.type):
            test = _both_none(scope, left, right)
            return test if isinstance(operator, ast.Is | ast.Eq) else negated(test)
        if isinstance(operator, ast.Is | ast.IsNot):
            _check_identity(left.type, right.type)
        elif isinstance(left.type, types.RecordType) and left.type.bits and left.type == right.type:
            test = _equal_records(scope, left, right, left.type)
            return test if isinstance(operator, ast.Eq) else negated(test)
        left, right = _as_base_to_match(left, right.type), _as_base_to_match(right, left.type)
        shared = comparable(left.type, right.type)
        operation = Op.EQUAL if isinstance(operator, ast.Is | ast.Eq) else Op.NOT_EQUAL
    elif ordered := compare_items(scope, left, operator, right, compare):
        return ordered
    else:
        left, right = enums.as_base(left), enums.as_base(right)
        kinds = {types.without_none(left.type), types.without_none(right.type)}
        if not (kinds <= {INT, BOOL, FLOAT} or kinds == {STR}):
            raise Refusal(
                f"{left.type} and {right.type} have no order, so < and > cannot compare them",
                hint="Compare a number or text that each has. To sort them, use key=.",
            )
        shared = next((kind for kind in (STR, FLOAT) if kind in kinds), INT)
        operation = _ORDERINGS[type(operator)]
    return scope.apply(BOOL, operation, [left, right], [shared, shared])


def _check_no_own_equality(*operands: Type) -> None:
    """A user's `__eq__` is called only for a left operand that cannot be None."""
    for operand in map(types.without_none, operands):
        if defines(operand, "__eq__") or defines(operand, "__ne__"):
            hint = "Test for None with `is None`, and put the object on the left of ==."
            raise Refusal(f"{operand} defines its own ==, which cannot be called here", hint=hint)


def _equal_records(scope: Scope, left: Expr, right: Expr, record: types.RecordType) -> Expr:
    if not record.compares_fields:
        raise Refusal(
            f"== on {record} does not compare all of its fields", hint="Compare its fields."
        )
    (first, a), (second, b) = evaluated_once(left, "left"), evaluated_once(right, "right")
    tests = (
        compare(scope, ir.Member(type, a, name), ast.Eq(), ir.Member(type, b, name))
        for name, type in record.fields
    )
    return with_steps(first + second, all_of(tests))


def _as_base_to_match(value: Expr, other: Type) -> Expr:
    """A member of an `IntEnum` equals its int, and one of a `StrEnum` its text."""
    is_base = enums.base_type(value.type) == types.without_none(other)
    return enums.as_base(value) if is_base else value


def _both_none(scope: Scope, left: Expr, right: Expr) -> Expr:
    steps, operands = scope.in_order([left, right])
    other, none = operands if right.type is NONE else reversed(operands)
    steps += for_effects(none)
    if isinstance(other.type, OptionalType):
        return with_steps(steps, negated(has_value(other)))
    return with_steps(steps + for_effects(other), ir.Literal(BOOL, other.type is NONE))


def _check_identity(left: Type, right: Type) -> None:
    shared = types.without_none(ir.join(left, right) or types.UNKNOWN)
    has_identity = isinstance(shared, types.ApiType) and shared.cls in api.COMPARED_BY_IDENTITY
    if not (
        has_identity
        or shared is BOOL
        or isinstance(shared, types.EnumType | types.FlagType | types.KnownType)
    ):
        is_error_class = types.ERROR_CLASS in (left, right)  # the first argument of `__exit__`
        hint = "Test the exception itself with isinstance." if is_error_class else "Use == instead."
        raise Refusal(f"`is` cannot compare {left} with {right}", hint=hint)


def comparable(left: Type, right: Type) -> Type:
    """The type in which `==` between these two gives Python's answer."""
    present = {types.without_none(left), types.without_none(right)}
    if present == {INT, BOOL} and BOOL in (left, right):
        return right if left is BOOL else left
    shared = ir.join(left, right)
    if shared is None:
        quotes = " Text needs quotes." if STR in (left, right) else ""
        hint = f"Compare values of one type.{quotes}"
        raise Refusal(f"{an(left)} is compared with {an(right)}", hint=hint)
    if not has_equality(shared):
        if {types.kind_of(left), types.kind_of(right)} == {types.Kind.LIST, types.Kind.TUPLE}:
            hint = "Convert one of them, with list(...) or tuple(...)."
            raise Refusal(
                f"{left} and {right} cannot be compared: no list equals a tuple", hint=hint
            )
        raise Refusal(f"{left} and {right} cannot be compared", hint="Compare their parts.")
    if any(isinstance(part, types.RecordType) and part.is_shared for part in types.within(shared)):
        return shared
    return types.read_only(shared)


def _folded(left: Expr, operator: ast.cmpop, right: Expr) -> Expr | None:
    """The answer for two literal ints, as in `len(pair) == 3`.

    The branch that cannot run is then skipped. That matters, since it may not translate.
    """
    if (
        isinstance(left, ir.Literal)
        and isinstance(right, ir.Literal)
        and left.type is right.type is INT
    ):
        test = _ON_INTS.get(type(operator))
        return test and ir.Literal(BOOL, test(left.value, right.value))
    return None


def _call_own_method(scope: Scope, left: Expr, kind: type[ast.cmpop], right: Expr) -> Expr | None:
    """The call of the user's `__eq__`, `__lt__` and so on. None if there is no such method."""

    def method_of(owner: Expr, kind: type[ast.cmpop]) -> str:
        name = _METHODS.get(kind, "")
        name = "__eq__" if kind is ast.NotEq and not defines(owner.type, name) else name
        return (
            name if defines(owner.type, name) and not isinstance(owner.type, OptionalType) else ""
        )

    steps: ir.Body = ()
    if _is_subclass(right.type, left.type) and method_of(right, _SWAPPED.get(kind, kind)):
        # Python asks the object of the subclass first.
        steps, (right, left) = scope.in_order([left, right])
        kind = _SWAPPED.get(kind, kind)
    if not (method := method_of(left, kind)):
        return None
    test = scope.call_method(left, method, right)
    is_inverse = kind is ast.NotEq and method == "__eq__"
    return with_steps(steps, negated(scope.truth(test)) if is_inverse else test)


def _is_subclass(type: Type, base: Type) -> bool:
    match type, base:
        case types.RecordType(cls), types.RecordType(other):
            return cls is not other and issubclass(cls, other)
    return False


def _compare_objects(scope: Scope, left: Expr, operator: ast.cmpop, right: Expr) -> Expr | None:
    """Compare sets, known objects, or objects of the user's classes. None for other operands."""
    a, b, kind = types.without_none(left.type), types.without_none(right.type), type(operator)
    is_same = kind in (ast.Is, ast.IsNot)
    if special := _call_own_method(scope, left, kind, right):
        return special
    test: Expr
    if kind in _ORDERINGS and isinstance(a, types.SetType) and isinstance(b, types.SetType):
        steps, operands = scope.in_order([left, right])
        smaller, larger = map(unwrapped, operands if kind in (ast.Lt, ast.LtE) else operands[::-1])
        return with_steps(
            steps,
            scope.call(is_subset, smaller, larger, ir.Literal(BOOL, kind in (ast.Lt, ast.Gt))),
        )
    if not (is_same or kind in (ast.Eq, ast.NotEq)):
        return None
    steps, (left, right) = scope.in_order([left, right])
    if isinstance(a, types.KnownType) and isinstance(b, types.KnownType):
        if not all(
            isinstance(one, Live) if is_same else is_compared_by_identity(one)
            for one in a.choices + b.choices
        ):
            raise Refusal(
                f"{a} and {b} cannot be compared", hint="Compare names or numbers instead."
            )
        if not (types.is_constant(left.type) and types.is_constant(right.type)):
            return None
        test = with_steps(for_effects(left) + for_effects(right), ir.Literal(BOOL, a == b))
    elif is_same and isinstance(a, types.RecordType) and a.mutable and left.type == right.type:
        if a != left.type:
            return None
        test = ir.Apply(BOOL, Op.SAME, (left, right))
    else:
        return None
    return with_steps(steps, test if kind in (ast.Is, ast.Eq) else negated(test))


def search_key(scope: Scope, value: Expr, item: Type) -> Expr:
    """`value` in a form that C++ can compare with each item of a container."""
    if item is types.UNKNOWN:
        raise Refusal(
            "nothing is ever put in this container", hint="Annotate it with its item type."
        )
    value = _as_base_to_match(value, item)
    shared = comparable(item, value.type)
    if types.stored_as(types.without_none(shared)) != types.stored_as(types.without_none(item)):
        raise Refusal(
            f"this looks for {an(value.type)} among items of type {item}",
            hint="Give them one type.",
        )
    if value.type is BOOL and shared is INT:
        return scope.require(value, shared)
    return scope.convert(value, shared)
