"""An operator's attributes, and the kinds that they come in."""

from typing import Annotated, Any

import attrs
from msgspec import Meta

from gentask.ge.decoding import Int64, Text, expect
from gentask.ge.definition.members import identifier
from gentask.ge.definition.ports import dtype_name
from gentask.ge.definition.tensor_types import DataType
from gentask.ge.errors import InputError
from gentask.ge.wording import did_you_mean

_Byte = Annotated[int, Meta(ge=0, le=255)]
_Empty = tuple[()]  # for `Tensor()` and `NamedAttrs()`, which prototypes leave empty


@attrs.frozen
class AttrKind:
    """A type of attribute."""

    name: str  # as REG_OP spells it
    python: Any  # the Python type that `Attr` takes for it; None if there is none
    checked: Any  # the type that values are checked against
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
        AttrKind("AscendString", None, Text, "value"),
        AttrKind("ListAscendString", None, tuple[Text, ...], ("value",)),
        AttrKind("Type", DataType, Any, "DT_FLOAT"),
        AttrKind("ListType", list[DataType], tuple[Any, ...], ("DT_FLOAT",)),
        AttrKind("Bytes", bytes, tuple[_Byte, ...], (1,)),
        AttrKind("Tensor", None, _Empty, ()),
        AttrKind("ListTensor", None, tuple[_Empty, ...], ()),
        AttrKind("NamedAttrs", None, _Empty, ()),
        AttrKind("ListNamedAttrs", None, tuple[_Empty, ...], ()),
    )
}
# For each kind that is a list, the kind of its items.
ITEM_KINDS = {f"List{item}": item for item in ATTR_KINDS if f"List{item}" in ATTR_KINDS}
ITEM_KINDS["Bytes"] = "Int"
_STORED_AS = {"AscendString": "String", "ListAscendString": "ListString"}
# The kinds that an OpDef has methods for.
OP_DEF_KINDS = ("Int", "Float", "Bool", "String", "ListInt", "ListFloat", "ListBool", "ListListInt")


def _kind_name(type: Any) -> str:
    for kind in ATTR_KINDS.values():
        if type is not None and type in (kind.name, kind.python):
            return kind.name
    raise InputError(f"unknown attribute type {type!r}; {did_you_mean(str(type), ATTR_KINDS)}")


@attrs.frozen
class Attr:
    """An attribute of an operator (`.ATTR`), with its `name` and `type`.

    Without a `default`, it is required (`.REQUIRED_ATTR`).
    """

    name: str = attrs.field(converter=identifier)
    type: str = attrs.field(converter=_kind_name)
    default: Any = None

    def __attrs_post_init__(self) -> None:
        if self.default is not None:
            object.__setattr__(self, "default", self.check(self.default, "the default"))

    @property
    def stored_type(self) -> str:
        """The type that a node stores its value as. An AscendString is stored as a String."""
        return _STORED_AS.get(self.type, self.type)

    def check(self, value: object, what: str) -> Any:
        """`value`, converted to this attribute's type. A data type becomes GE's name for it."""
        if isinstance(value, bytes) and self.type == "Bytes":
            value = tuple(value)
        held = expect(value, ATTR_KINDS[self.type].checked, f"{what} of attribute {self.name!r}")
        if self.type == "Type":
            return _type_name(held)
        return tuple(map(_type_name, held)) if self.type == "ListType" else held


def _type_name(given: object) -> str:
    """GE's name for a data type. It also takes GE's number, which a build's log has."""
    is_number = type(given) is int and given in list(DataType)
    return dtype_name(DataType(given) if is_number else given)  # type: ignore[arg-type]
