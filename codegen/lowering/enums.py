"""Enums: their names and values, and those that are ints or text as well."""

import enum
import inspect

from gentask import ge
from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import INT, STR, EnumType, Type
from gentask.codegen.lowering.authors import is_users
from gentask.codegen.lowering.classes import class_attribute
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.temporaries import unless_none


def attribute(member: Expr, name: str) -> Expr:
    """`member.name`, `member.value`, or any other data that each member holds."""
    assert isinstance(member.type, EnumType)
    if isinstance(member, ir.Literal):
        return constant(getattr(member.value, name))
    table = _table(member.type.cls, name)
    return ir.Apply(types.parts(table.type)[1], Op.LOOK_UP, (table, member))


def is_data(cls: type[enum.Enum], name: str) -> bool:
    """Whether each member holds a value under this name, which no code of the user's computes."""
    found = class_attribute(cls, name)
    if name in ("name", "value"):
        return not is_users(getattr(found, "fget", None))
    return not inspect.isdatadescriptor(found) and all(name in vars(member) for member in cls)


def label(member: Expr) -> Expr:
    """The member's name, for a message. A member that only a later GE has is shown as `?`."""
    assert isinstance(member.type, EnumType)
    if isinstance(member, ir.Literal):
        return attribute(member, "name")
    return ir.Apply(STR, Op.GET, (_table(member.type.cls, "name"), member, constant("?")))


def by_value(cls: type[enum.Enum]) -> Expr:
    """A dict from each value to its member."""
    if not all(isinstance(member._value_, int | str) for member in cls):
        reason = f"{cls.__name__} has values other than ints and text"
        raise Refusal(reason, hint="Loop over its members to find one.")
    return constant({member._value_: member for member in cls}, f"{cls.__name__}_by_value")


def _table(cls: type[enum.Enum], name: str) -> Expr:
    return constant(
        {member: getattr(member, name) for member in cls}, f"{cls.__name__}_{name.strip('_')}s"
    )


def base_type(type: Type) -> Type:
    """INT for an `IntEnum`, STR for a `StrEnum`, and else the type itself. None is left out."""
    type = types.without_none(type)
    if isinstance(type, types.FlagType) and issubclass(type.cls, int):
        return INT
    if isinstance(type, EnumType):
        for base, basic in ((int, INT), (str, STR)):
            if issubclass(type.cls, base) and all(
                m._value_.__class__ is base and base.__eq__(m, m._value_) for m in type.cls
            ):
                return basic
    return type


def as_base(value: Expr) -> Expr:
    """`value` with its `base_type`. None stays None."""
    if base_type(value.type) == types.without_none(value.type):
        return value
    if isinstance(types.without_none(value.type), types.FlagType):
        return unless_none(value, lambda flag: ir.Apply(INT, Op.RETYPE, (flag,)))
    return unless_none(value, lambda member: attribute(member, "_value_"))


def is_task_kind(text: Expr) -> bool:
    """Whether this is `task.kind` itself. Its type is STR, so only the expression can tell."""
    match text:
        case ir.Apply(_, ir.ApiOp(ge.KernelLaunchInfo, "kind")):
            return True
    return False
