"""The named constants of a C++ file, which defaults and type lists refer to."""

import re
from collections import ChainMap
from collections.abc import Iterator, MutableMapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from gentask.ge.cpp_reading.expressions import (
    UNKNOWN,
    UnknownValue,
    construct,
    converted,
    evaluate,
    field,
    text_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_CONTAINERS = (
    "translation_unit",
    "namespace_definition",
    "declaration_list",
    "linkage_specification",
    "template_declaration",
    "ERROR",
)


def top_level(node: "Node") -> Iterator["Node"]:
    """What is declared outside any class or function, in all namespaces."""
    for child in node.named_children:
        if child.type in _CONTAINERS:
            yield from top_level(child)
        else:
            yield child


def file_scope(root: "Node") -> dict[str, Any]:
    """The value of each constant that a file declares outside its classes and functions."""
    scope: dict[str, Any] = {}
    for node in top_level(root):
        if node.type == "declaration" and re.match(rb"extern\b[^={(]*;", node.text or b""):
            continue  # its value comes with the definition
        declared: dict[str, Any] = {}
        declare(node, ChainMap(declared, scope))
        for name, value in declared.items():
            _add_unless_ambiguous(name, value, scope)
    return scope


def declare(node: "Node", scope: MutableMapping[str, Any]) -> None:
    """Add the variables or enumerators that `node` declares, if it declares any."""
    if node.type == "enum_specifier" and (body := node.child_by_field_name("body")):
        _declare_enumerators(body, scope)
    if node.type not in ("declaration", "field_declaration"):
        return
    type_name = text_of(node.child_by_field_name("type"))
    for declarator in node.children_by_field_name("declarator"):
        given = declarator.child_by_field_name("value") or node.child_by_field_name("default_value")
        value = UNKNOWN
        with suppress(UnknownValue):
            if given and given.type == "argument_list":
                value = construct(type_name, given, scope)
            elif given:
                value = converted(type_name, evaluate(given, scope))
        scope[declared_name(declarator)] = value


def declared_name(declarator: "Node") -> str:
    """The name inside `*name`, `&name`, `name[2]`, `name = 1` or `name(int)`."""
    while declarator.type.endswith("declarator") and declarator.named_children:
        declarator = declarator.child_by_field_name("declarator") or declarator.named_children[0]
    return "".join(text_of(declarator).split())


def _declare_enumerators(body: "Node", scope: MutableMapping[str, Any]) -> None:
    value: Any = -1
    for enumerator in body.named_children:
        try:
            given = enumerator.child_by_field_name("value")
            value = evaluate(given, scope) if given else value + 1
            name = text_of(field(enumerator, "name"))
        except (UnknownValue, TypeError):
            return
        _add_unless_ambiguous(name, value, scope)


def _add_unless_ambiguous(name: str, value: Any, scope: MutableMapping[str, Any]) -> None:
    """Namespaces and enums are not told apart, so a name that has two values is unknown."""
    scope[name] = UNKNOWN if name in scope and scope[name] != value else value
