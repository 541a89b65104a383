"""Finding hand-written C++ functions that have a callback's signature, and that nothing uses."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gentask.ge.cpp_reading import declared_name, parse, read_source, text_of
from gentask.ge.errors import Location

if TYPE_CHECKING:
    from tree_sitter import Node

_CONTEXT = "ExeResGenerationContext"
_STATUSES = {"Status", "graphStatus", "UINT32", "uint32_t"}
_ALIASES = ("alias_declaration", "type_definition")
_MACRO_BODY = "preproc_arg"


class UnusedFunction(NamedTuple):
    name: str
    location: Location
    takes_tasks: bool


class _Source(NamedTuple):
    names: Counter[str]
    shaped: list[UnusedFunction]  # all functions with the signature, used or not


def unused_cpp_functions(files: tuple[Path, ...], op_type: str) -> Iterator[UnusedFunction]:
    """Look only in files that name the operator, since a shared file may have other users."""
    sources = [_read(str(file), read_source(file)) for file in files]
    for source in sources:
        if op_type in source.names:
            yield from (f for f in source.shaped if sum(s.names[f.name] for s in sources) == 1)


@lru_cache(maxsize=256)
def _read(file: str, text: str) -> _Source:
    root = parse(text)
    nodes = list(_walk(root))
    contexts = {_CONTEXT}
    for node in nodes:
        if node.type in _ALIASES and contexts & set(_names(node)):
            name = node.child_by_field_name("name") or node.child_by_field_name("declarator")
            contexts.add(declared_name(name) if name else _CONTEXT)
    shaped = []
    for function in (node for node in nodes if node.type == "function_definition"):
        declarator = function.child_by_field_name("declarator")
        if not (declarator and _STATUSES & set(_names(function.child_by_field_name("type")))):
            continue
        listed = declarator.child_by_field_name("parameters")
        parameters = [p for p in listed.named_children if not p.is_extra] if listed else []
        if len(parameters) not in (1, 2) or not contexts & set(_names(parameters[0])):
            continue
        if all({"uint8_t", "Tasks", "tasks"} & set(_names(tasks)) for tasks in parameters[1:]):
            name_in_class = declared_name(declarator).rpartition("::")[2]
            location = Location(file, declarator.start_point[0] + 1)
            shaped.append(UnusedFunction(name_in_class, location, len(parameters) == 2))
    return _Source(Counter(_names(root)), shaped)


def _names(tree: "Node | None") -> Iterator[str]:
    """Each identifier and built-in type, those in the bodies of macros included."""
    for node in _walk(tree) if tree else ():
        if node.type == _MACRO_BODY:
            yield from re.findall(r"\w+", text_of(node))
        elif node.type.endswith(("identifier", "primitive_type")) and not node.child_count:
            yield text_of(node)


def _walk(root: "Node") -> Iterator["Node"]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)
