"""The attributes of nodes and tensors, whose names and strings may be compressed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import attrs

from gentask.ge import limits
from gentask.ge.definition import DataType
from gentask.ge.errors import InputError
from gentask.ge.models.schema import text_of
from gentask.ge.models.spans import DamagedModel

NAMES, STRINGS, HOLDS_STRINGS = "attr_name_enum", "attr_value_enum", "attrs_use_string_value"
_BASE = 127  # of the digits in a compressed name
# The field and the kind of a list, by the number of its item type. Only an empty list needs that
# number.
_LISTS = {
    1: ("s", "ListString"),
    2: ("i", "ListInt"),
    3: ("f", "ListFloat"),
    4: ("b", "ListBool"),
    9: ("named", "ListNamedAttrs"),
    10: ("dt", "ListType"),
}
_DTYPE_NAMES = {member.value: f"DT_{member.name}" for member in DataType}


class Value(NamedTuple):
    """An attribute's kind, as REG_OP spells it, and its value as a case holds it."""

    kind: str
    value: Any


@attrs.frozen
class Dictionary:
    """The tables that turn a model's compressed attributes back into names and strings."""

    names: Sequence[bytes] = ()
    strings: Sequence[bytes] = ()
    holds_strings: Sequence[bool] = ()
    outer: "Dictionary | None" = None  # the root's, since some releases compress a sub-model twice
    _keys: dict[bytes, tuple[str, Sequence[bytes] | None]] = attrs.field(factory=dict, init=False)

    @classmethod
    def of(cls, model: Mapping[str, Any], root: "Dictionary | None") -> "Dictionary":
        """From a model's own attributes, by name. A sub-model that has none uses its root's."""
        if NAMES not in model or STRINGS not in model or HOLDS_STRINGS not in model:
            return root or cls()
        return cls(model[NAMES].list.s, model[STRINGS].list.s, model[HOLDS_STRINGS].list.b, root)

    def meaning(self, key: bytes, offset: int) -> tuple[str, Sequence[bytes] | None]:
        """The name that a key stands for, and the table of strings if its values are indices."""
        if key not in self._keys:
            self._keys[key] = self._look_up(key, offset)
        return self._keys[key]

    def _look_up(self, key: bytes, offset: int) -> tuple[str, Sequence[bytes] | None]:
        if not key.startswith(b"\0"):
            return text_of(key), None
        index = sum((digit - 1) * _BASE**place for place, digit in enumerate(key[1:10]))
        if not 0 <= index < min(len(self.names), len(self.holds_strings)):
            cause = f"a node's attribute is number {index} of a list of {len(self.names)} names"
            raise DamagedModel(offset, cause)
        name = self.names[index]
        if self.outer and name.startswith(b"\0"):
            return self.outer.meaning(name, offset)
        return text_of(name), self.strings if self.holds_strings[index] else None


class Attributes:
    """One map of attributes. A value is decoded when it is asked for."""

    def __init__(self, entries: Iterable[Any], dictionary: Dictionary, offset: int) -> None:
        self._offset = offset
        self._expanded = 0  # bytes of strings; one number in the file may stand for megabytes
        self._entries = {}
        for entry in entries:
            name, strings = dictionary.meaning(entry.key, offset)
            self._entries[name] = entry, strings

    @property
    def names(self) -> Iterable[str]:
        return self._entries.keys()

    def get(self, name: str, kind: str, default: Any = None) -> Any:
        """The value, if there is one of this kind."""
        found = self.find(name)
        return found.value if found and found.kind == kind else default

    def records(self, name: str) -> "list[Attributes] | None":
        """The items of a list of named attributes, which are never compressed."""
        if name not in self._entries:
            return None
        items = self._entries[name][0].value.list.named
        return [Attributes(item.attr, Dictionary(), self._offset) for item in items]

    def find(self, name: str) -> Value | None:
        if name not in self._entries:
            return None
        entry, strings = self._entries[name]
        value = entry.value
        match value.WhichOneof("choice"):
            case "i" if strings is not None:
                return Value("String", self._string(name, value.i, strings))
            case "i":
                return Value("Int", value.i)
            case "s":
                return Value("String", text_of(value.s))
            case "f":
                return Value("Float", value.f)
            case "b":
                return Value("Bool", value.b)
            case "bt":
                return Value("Bytes", list(value.bt))
            case "dt":
                return Value("Type", _dtype_name(value.dt))
            case "named":
                return Value("NamedAttrs", [])
            case "int_lists":
                return Value("ListListInt", [list(one.items) for one in value.int_lists.lists])
            case "float_lists":
                return Value("ListListFloat", [list(one.items) for one in value.float_lists.lists])
            case "list" if strings is not None:
                return Value("ListString", [self._string(name, i, strings) for i in value.list.i])
            case "list":
                return _list(value.list)
        return Value("Tensor", [])  # or a graph: nothing that a case can hold

    def _string(self, name: str, index: int, strings: Sequence[bytes]) -> str:
        if not 0 <= index < len(strings):
            cause = f"the attribute {name!r} is number {index} of a list of {len(strings)} strings"
            raise DamagedModel(self._offset, cause)
        string = strings[index]
        self._expanded += len(string)
        if self._expanded > limits.FILE_BYTES:
            most = limits.FILE_BYTES >> 20
            raise InputError(f"its attributes come to more than {most} MiB, which is the limit")
        return text_of(string)


def _list(message: Any) -> Value:
    filled = (pair for pair in _LISTS.values() if getattr(message, pair[0]))
    if not (found := next(filled, _LISTS.get(message.item_type))):
        return Value("ListTensor", [])
    field, kind = found
    items = getattr(message, field)
    if field == "named":
        return Value(kind, [[] for _ in items])
    convert: Any = {"s": text_of, "dt": _dtype_name}.get(field)
    return Value(kind, list(map(convert, items) if convert else items))


def _dtype_name(number: int) -> str:
    """The name of a `ge::DataType`. Attributes use its numbers, but tensors have their own."""
    return _DTYPE_NAMES.get(number, "DT_UNDEFINED")
