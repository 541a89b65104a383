"""Whether a value is true, and which special methods its class has."""

from collections.abc import Callable

from gentask.codegen import api, ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, FLOAT, INT, STR, Type
from gentask.codegen.lowering import classes, enums, known, temporaries
from gentask.codegen.lowering.builders import all_of, any_of, cases_of, has_value
from gentask.codegen.lowering.source import Refusal, an

_SIZED = types.ListType | types.DictType | types.SetType | types.ViewType | types.RangeType
_TESTED_IN_CPP = INT, FLOAT, STR, BOOL, types.UNKNOWN


def classes_of(type: Type) -> list[type]:
    """The user's classes of which a value of this type may be an instance."""
    if isinstance(type, types.KnownType):
        return [one.value.__class__ for one in type.choices if isinstance(one, known.Live)]
    if isinstance(type, types.RecordType | types.EnumType | types.FlagType):
        return [type.cls]
    return []


def defines(type: Type, method: str) -> bool:
    """Whether the user has written this special method for values of the type."""
    return any(classes.has_own_method(cls, method) for cls in classes_of(types.without_none(type)))


def is_always_true(type: Type) -> bool:
    if type == types.TupleType(()):
        return False
    if isinstance(type, types.EnumType):
        return all(map(bool, type.cls))
    if isinstance(type, types.RecordType | types.KnownType):
        return not any(
            hasattr(cls, name)
            for cls in classes_of(type)
            for name in ("__bool__", "__len__")
            if not getattr(cls, "_fields", None)  # a named tuple is true unless it is empty
        )
    is_plain = isinstance(
        type, types.TupleType | types.LazyType | types.ErrorType | types.ErrorClassType
    )
    return is_plain or (isinstance(type, types.ApiType) and type.cls in api.CLASSES)


def truth(value: Expr, call_method: Callable[[Expr, str], Expr]) -> Expr:
    """What `bool(value)` gives."""

    def truth_of(part: Expr) -> Expr:
        return truth(part, call_method)

    inner = types.without_none(value.type)
    if value.type is BOOL:
        return value
    if isinstance(value, ir.Literal):
        return ir.Literal(BOOL, bool(value.value))
    if isinstance(inner, _SIZED | types.FlagType) or inner in _TESTED_IN_CPP:
        return ir.Apply(BOOL, Op.TRUTH, (value,))
    if inner is types.NONE or inner == types.TupleType(()):
        return temporaries.with_steps(temporaries.for_effects(value), ir.Literal(BOOL, False))
    if is_always_true(inner):
        if inner is value.type:
            return temporaries.with_steps(temporaries.for_effects(value), ir.Literal(BOOL, True))
        return has_value(value)
    if inner is not value.type:
        steps, value = temporaries.evaluated_once(value, "value")
        tests = has_value(value), truth_of(ir.Apply(inner, Op.KNOWN_VALUE, (value,)))
        return temporaries.with_steps(steps, ir.Apply(BOOL, Op.AND, tests))
    if isinstance(inner, types.UnionType):
        steps, value = temporaries.evaluated_once(value, "value")
        cases = (all_of([test, truth_of(member)]) for test, member in cases_of(value))
        return temporaries.with_steps(steps, any_of(cases))
    for method in ("__bool__", "__len__"):
        if defines(inner, method):
            return truth_of(call_method(value, method))
    if enums.base_type(inner) != inner:
        return truth_of(enums.as_base(value))
    raise Refusal(f"{an(inner)} cannot serve as a condition", hint="Compare it with something.")
