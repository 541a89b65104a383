"""Small IR expressions that many modules build or look into."""

from collections.abc import Iterable, Iterator

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, INT, NONE, Type


def failure_variable() -> ir.Variable:
    """A new variable for the exception that an `ir.Try` catches."""
    return ir.Variable("failure", types.ErrorType(Exception), ir.Role.TEMPORARY)


def has_value(value: Expr) -> Expr:
    """`value is not None`."""
    return ir.Apply(BOOL, Op.HAS_VALUE, (value,))


def negated(condition: Expr) -> Expr:
    match condition:
        case ir.Literal(value=value):
            return ir.Literal(BOOL, not value)
        case ir.Apply(operation=Op.NOT, operands=(inner,)):
            return inner
    return ir.Apply(BOOL, Op.NOT, (condition,))


def all_of(tests: Iterable[Expr]) -> Expr:
    return _joined(Op.AND, tuple(tests))


def any_of(tests: Iterable[Expr]) -> Expr:
    return _joined(Op.OR, tuple(tests))


def _joined(operation: Op, tests: tuple[Expr, ...]) -> Expr:
    if not tests:
        return ir.Literal(BOOL, operation is Op.AND)
    return ir.Apply(BOOL, operation, tests) if len(tests) > 1 else tests[0]


def make_tuple(items: Iterable[Expr]) -> Expr:
    values = tuple(items)
    return ir.Display(types.TupleType(tuple(value.type for value in values)), values)


def tuple_members(type: Type) -> list[tuple[str | int, Type]]:
    """The key and type of each item of a tuple or named tuple of known length; else nothing."""
    if isinstance(type, types.RecordType) and issubclass(type.cls, tuple):
        return list(type.fields)
    return list(enumerate(type.items)) if isinstance(type, types.TupleType) else []


def tuple_items(whole: Expr) -> list[Expr]:
    """An expression for each of the `tuple_members`. Each evaluates `whole` again."""
    return [ir.Member(type, whole, key) for key, type in tuple_members(whole.type)]


def cases_of(value: Expr) -> Iterator[tuple[Expr, Expr]]:
    """For each type of a union: a test, and the value if that test is the first to hold."""
    type = types.without_none(value.type)
    assert isinstance(type, types.UnionType)
    if type is not value.type:
        yield negated(has_value(value)), ir.Literal(NONE, None)
        value = ir.Apply(type, Op.KNOWN_VALUE, (value,))
    for number, member in enumerate(type.members, 1):
        test = ir.Apply(BOOL, Op.EQUAL, (ir.Member(INT, value, 0), ir.Literal(INT, number)))
        yield test, ir.Member(member, value, number)


def inlined(value: Expr) -> Expr:
    """The definition of a module constant. Any other expression stays as it is."""
    return value.value if isinstance(value, ir.Global) else value


def known_value(value: Expr) -> object:
    """The value of a literal, or of a module constant that is one; None for anything else."""
    value = inlined(value)
    return value.value if isinstance(value, ir.Literal) else None


def split_steps(value: Expr) -> tuple[ir.Body, Expr]:
    """The steps that `value` runs first, if it has any, and the rest of it."""
    return (value.steps, value.value) if isinstance(value, ir.Let) else ((), value)
