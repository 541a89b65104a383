"""An operator: its IR, and the callbacks that GE calls for it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import attrs

from gentask.ge.decoding import Int64, Text, expect, known_keys
from gentask.ge.errors import InputError, Location, calling_line, did_you_mean
from gentask.ge.products import PRODUCTS, product_named

if TYPE_CHECKING:
    from gentask.ge.context import Context
    from gentask.ge.tasks import KernelLaunchInfo

CalcOpParam = Callable[["Context"], None]
GenerateTask = Callable[["Context", list["KernelLaunchInfo"]], None]

_Calc = TypeVar("_Calc", bound=CalcOpParam)
_Generate = TypeVar("_Generate", bound=GenerateTask)


@attrs.frozen
class AttrKind:
    """A type of attribute."""

    name: str  # as REG_OP spells it
    python: Any  # as `Attr` takes it
    checked: Any  # what a value must be
    placeholder: Any  # the value on a node that gives none


ATTR_KINDS = {
    kind.name: kind
    for kind in (
        AttrKind("Int", int, Int64, 1),
        AttrKind("Float", float, float, 1.0),
        AttrKind("Bool", bool, bool, False),
        AttrKind("String", str, Text, "value"),
        AttrKind("ListInt", list[int], tuple[Int64, ...], (1,)),
        AttrKind("ListFloat", list[float], tuple[float, ...], (1.0,)),
        AttrKind("ListBool", list[bool], tuple[bool, ...], (False,)),
        AttrKind("ListString", list[str], tuple[Text, ...], ("value",)),
        AttrKind("ListListInt", list[list[int]], tuple[tuple[Int64, ...], ...], ((1,),)),
        AttrKind("ListListFloat", list[list[float]], tuple[tuple[float, ...], ...], ((1.0,),)),
    )
}


def _identifier(name: str) -> str:
    if not isinstance(name, str) or not re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", name):
        raise InputError(f"{name!r} cannot be a name in GE: use ASCII letters, digits and '_'")
    return name


def _port_kind(kind: str) -> str:
    kinds = ("required", "optional", "dynamic")
    if kind not in kinds:
        raise InputError(f"unknown port kind {kind!r}; {did_you_mean(str(kind), kinds)}")
    return kind


def _attr_kind_name(type: Any) -> str:
    for kind in ATTR_KINDS.values():
        if type in (kind.name, kind.python):
            return kind.name
    raise InputError(f"unknown attribute type {type!r}; {did_you_mean(str(type), ATTR_KINDS)}")


@attrs.frozen
class Port:
    """An input or an output. A dynamic one holds any number of tensors."""

    name: str = attrs.field(converter=_identifier)
    kind: str = attrs.field(default="required", converter=_port_kind)


@attrs.frozen
class Input(Port):
    """An input of an operator."""


@attrs.frozen
class Output(Port):
    """An output of an operator."""


@attrs.frozen
class Attr:
    """An attribute of an operator. It is required unless it has a default."""

    name: str = attrs.field(converter=_identifier)
    type: str = attrs.field(converter=_attr_kind_name)
    default: Any = None

    def __attrs_post_init__(self) -> None:
        if self.default is not None:
            object.__setattr__(self, "default", self.check(self.default, "the default"))

    def check(self, value: object, what: str) -> Any:
        """`value`, if this attribute can hold it."""
        return expect(value, ATTR_KINDS[self.type].checked, f"{what} of attribute {self.name!r}")


class Operator:
    """An operator's IR, with decorators that attach its callbacks.

    `groups` names the attributes that hold HCCL groups; by default, the string attributes whose
    names start with `group`. `socs` holds short SoC names; by default, all.
    """

    def __init__(
        self,
        type: str,
        inputs: Iterable[Input] = (),
        outputs: Iterable[Output] = (),
        attrs: Iterable[Attr] = (),
        *,
        groups: Iterable[str] | None = None,
        socs: Iterable[str] | None = None,
    ) -> None:
        self.type = _identifier(type)
        self.inputs = _members(inputs, Input, f"{type}'s inputs")
        self.outputs = _members(outputs, Output, f"{type}'s outputs")
        self.attrs = _members(attrs, Attr, f"{type}'s attrs")
        self.groups = self._checked_groups(groups)
        names = [p.short_soc_version for p in PRODUCTS] if socs is None else _names(socs, "socs")
        self.socs = tuple(product_named(name).short_soc_version for name in names)
        self.calc_op_param_callback: CalcOpParam | None = None
        self.generate_task_callback: GenerateTask | None = None
        self.silenced: dict[str, str] = {}
        self.location: Location | None = calling_line()

    def calc_op_param(self, callback: _Calc) -> _Calc:
        """Register the callback that runs before streams and memory are assigned."""
        self._check_new(callback, self.calc_op_param_callback, "calc_op_param")
        self.calc_op_param_callback = callback
        return callback

    def generate_task(self, callback: _Generate) -> _Generate:
        """Register the callback that edits the node's tasks in place."""
        self._check_new(callback, self.generate_task_callback, "generate_task")
        self.generate_task_callback = callback
        return callback

    def silence(self, rule: str, *, reason: str) -> None:
        """Stop `check` from reporting this rule for this operator."""
        if not isinstance(reason, str) or not reason.strip():
            raise InputError(f"silencing {rule!r} needs a reason")
        self.silenced[rule] = reason

    def with_callbacks(self, calc: CalcOpParam | None, generate: GenerateTask | None) -> "Operator":
        """A copy with these callbacks in place of its own."""
        import copy

        twin = copy.copy(self)
        twin.calc_op_param_callback, twin.generate_task_callback = calc, generate
        return twin

    @classmethod
    def from_json(cls, value: object) -> "Operator":
        """The operator, without callbacks, whose IR a case holds."""
        keys = dict(known_keys(value, ("type", *_MEMBER_CLASSES, "groups", "socs"), "op"))
        for key, member_class in _MEMBER_CLASSES.items():
            members = expect(keys.get(key, []), list[Any], f"op.{key}")
            keys[key] = [_member(member_class, m, f"op.{key}[{i}]") for i, m in enumerate(members)]
        operator = cls(expect(keys.pop("type", None), str, "op.type"), **keys)
        operator.location = None
        return operator

    def to_json(self) -> dict[str, Any]:
        """The IR, as a case holds it."""
        members = {
            key: [attrs.asdict(m, filter=lambda _, v: v is not None) for m in getattr(self, key)]
            for key in _MEMBER_CLASSES
        }
        return {"type": self.type, **members, "groups": list(self.groups), "socs": list(self.socs)}

    def __repr__(self) -> str:
        return f"<Operator {self.type}>"

    def _checked_groups(self, groups: Iterable[str] | None) -> tuple[str, ...]:
        strings = [attr.name for attr in self.attrs if attr.type == "String"]
        if groups is None:
            return tuple(name for name in strings if name.startswith("group"))
        names = _names(groups, "groups")
        for name in names:
            if name not in strings:
                hint = did_you_mean(name, strings)
                raise InputError(f"group {name!r} is no string attribute of {self.type}; {hint}")
        return names

    def _check_new(self, callback: object, current: object, role: str) -> None:
        if not callable(callback):
            raise InputError(f"{role} takes a function, not {callback!r}")
        if current is not None:
            raise InputError(f"{self.type} has a {role} callback already")


_MEMBER_CLASSES: dict[str, Any] = {"inputs": Input, "outputs": Output, "attrs": Attr}
_Member = TypeVar("_Member", Input, Output, Attr)


def _members(given: Iterable[_Member], cls: type[_Member], what: str) -> tuple[_Member, ...]:
    members = tuple(given)
    for member in members:
        if not isinstance(member, cls):
            raise InputError(f"{what} must be ge.{cls.__name__} objects, not {member!r}")
    for name, count in Counter(member.name for member in members).items():
        if count > 1:
            raise InputError(f"{what} have the name {name!r} {count} times")
    return members


def _member(cls: Any, value: object, what: str) -> Any:
    fields = attrs.fields_dict(cls)
    keys = known_keys(value, fields, what)
    for name, field in fields.items():
        if field.default is attrs.NOTHING and name not in keys:
            raise InputError(f"{what} needs a {name!r}")
    return cls(**keys)


def _names(names: Iterable[str], what: str) -> tuple[str, ...]:
    return tuple(expect(names, list[str], what))
