"""Writing operators as Python, laid out as a formatter would leave it."""

import builtins
import keyword
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, get_args

import attrs

from gentask import ge, templates
from gentask.codegen.text import snake_case
from gentask.ge.definition import ALL_SOCS, ATTR_KINDS

_LINE_WIDTH = 100
# The arguments of `ge.Operator` that are lists of objects, each with the class of its objects.
_CLASSES = {"inputs": "Input", "outputs": "Output", "attrs": "Attr"}
_CLASSES |= {"symbols": "TypeSymbol", "subgraphs": "Subgraph"}


@attrs.frozen
class _Brackets:
    """A call or a list: on one line if that fits, else with one item on each line."""

    opening: str
    items: Sequence["_Brackets | str"]
    closing: str

    def __str__(self) -> str:
        return self.opening + ", ".join(map(str, self.items)) + self.closing

    def lines(self, indent: str = "", end: str = "") -> Iterator[str]:
        if len(line := f"{indent}{self}{end}") <= _LINE_WIDTH or not self.items:
            yield line
            return
        yield indent + self.opening
        for item in self.items:
            inner = indent + "    "
            yield from [f"{inner}{item},"] if isinstance(item, str) else item.lines(inner, ",")
        yield indent + self.closing + end


def python_module(operators: Iterable[ge.Operator]) -> str:
    """A module that defines these operators, each in a variable that is named after it."""
    taken = {"ge", *keyword.kwlist, *vars(builtins)}
    definitions = []
    for op in operators:
        name = snake_case(op.type)
        while name in taken or name.startswith("__"):
            name = f"op{name}" if name.startswith("__") else f"{name}_op"
        taken.add(name)
        definitions.append(python_definition(name, op))
    return templates.render("registration/operators.py.j2", definitions=definitions)


def python_definition(variable: str, op: ge.Operator) -> str:
    """The statement `variable = ge.Operator(...)`, without the arguments that have defaults."""
    arguments = [_value(op.type)]
    for key, cls in _CLASSES.items():
        if members := getattr(op, key):
            arguments.append(_members(key, cls, members))
    defaults = {"groups": op.definition.default_groups, "socs": ALL_SOCS, "other_socs": ()}
    for key, default in defaults.items():
        if getattr(op, key) != default:
            arguments.append(_value(getattr(op, key), f"{key}="))
    if op.configs:
        arguments.append(_members("configs", "SocConfig", op.configs))
    return "\n".join(_Brackets(f"{variable} = ge.Operator(", arguments, ")").lines())


def _members(key: str, cls: str, members: Iterable[Any]) -> _Brackets:
    return _Brackets(f"{key}=[", [_member(cls, each) for each in members], "]")


def _member(cls: str, member: Any) -> _Brackets:
    first, *others = attrs.fields(type(member))
    arguments = [_value(getattr(member, first.name))]
    for field in others:
        value = getattr(member, field.name)
        if field.name == "type":
            python = ATTR_KINDS[value].python
            arguments.append(_string(value) if python is None else _annotation(python))
        elif value != field.default:
            is_ports = field.name in _CLASSES
            arguments.append(
                _members(field.name, _CLASSES[field.name], value)
                if is_ports
                else _value(value, f"{field.name}=")
            )
    return _Brackets(f"ge.{cls}(", arguments, ")")


def _annotation(python: Any) -> str:
    if items := get_args(python):
        return f"list[{_annotation(items[0])}]"
    return "ge.DataType" if python is ge.DataType else str(python.__name__)


def _value(value: object, prefix: str = "") -> _Brackets | str:
    if isinstance(value, dict):
        entries = [_value(item, f"{_string(key)}: ") for key, item in value.items()]
        return _Brackets(f"{prefix}{{", entries, "}")
    if isinstance(value, list | tuple):
        return _Brackets(f"{prefix}[", [_value(item) for item in value], "]")
    if isinstance(value, float) and not math.isfinite(value):
        return f'{prefix}float("{value}")'
    return prefix + (_string(value) if isinstance(value, str) else repr(value).replace("e+", "e"))


def _string(text: str) -> str:
    return repr(text) if '"' in text else f'"{repr(text)[1:-1]}"'
