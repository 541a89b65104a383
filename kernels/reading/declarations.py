"""Finding the `__global__` functions in preprocessed Ascend C.

Only their declarations are parsed, since a C++ parser cannot read their bodies.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from gentask.ge.cpp_reading import parse, require_text, text_of
from gentask.ge.errors import InputError, Location
from gentask.kernels.signatures import Declaration, Parameter

if TYPE_CHECKING:
    from tree_sitter import Node

_MAX_CHARACTERS = 16_384
_MAX_KERNELS = 256
GLOBAL = "__global__"

# Ascend C's own keywords, which C++ has no grammar for.
_QUALIFIERS = re.compile(
    r"\b__(?:global|aicore|aicpu|gm|cube|vector|inline|forceinline)__\b"
    r"|\b__(?:mix|schedmode|launch_bounds)__\s*\([^()]*\)"
)
_ADDRESS_TYPES = ("GM_ADDR", "uint64_t", "uintptr_t")


class Head(NamedTuple):
    """The text from `__global__` up to the function's body."""

    text: str
    location: Location

    @property
    def lines(self) -> range:
        return range(self.location.line, self.location.line + self.text.count("\n") + 1)


def heads(tokens: list[str], path: str) -> Iterator[Head]:
    """The head of each kernel among the tokens of one file."""
    line, start = 1, 0
    for number in range(tokens.count(GLOBAL)):
        found = tokens.index(GLOBAL, start)
        line += "".join(tokens[start:found]).count("\n")
        start, place = found + 1, Location(path, line)
        if number == _MAX_KERNELS:
            raise InputError(f"there are more than {_MAX_KERNELS} kernels, the limit", place)
        near = tokens[found : found + _MAX_CHARACTERS]
        end = next((index for index, token in enumerate(near) if token in ("{", ";")), None)
        if end is None or len(text := "".join(near[:end])) > _MAX_CHARACTERS:
            reason = f"the declaration does not end within {_MAX_CHARACTERS} characters"
            raise InputError(reason, place)
        yield Head(text, place)


def declaration(head: Head) -> Declaration:
    text, place = head
    require_text(text, place)
    root = parse(_QUALIFIERS.sub(" ", text) + ";")
    function = None if root.has_error else root.children[0].child_by_field_name("declarator")
    name = function and function.child_by_field_name("declarator")
    listed = function and function.child_by_field_name("parameters")
    if name is None or listed is None:
        raise InputError(f"cannot read this as a function: {' '.join(text.split())[:200]}", place)
    nodes = [node for node in listed.children if node.type not in ("(", ",", ")")]
    if [_text(node) for node in nodes] == ["void"]:
        nodes = []
    bare_name = _text(name).partition("<")[0].rpartition("::")[2].strip()
    return Declaration(bare_name, tuple(_parameter(node, place) for node in nodes), place)


def _parameter(node: "Node", place: Location) -> Parameter:
    text = _text(node)
    is_address = _text(node.child_by_field_name("type")) in _ADDRESS_TYPES
    part = node.child_by_field_name("declarator")
    if part is None and not is_address:
        hint = "If it is a macro, name its header's folder with -I, or define it with -D."
        raise InputError(f"cannot tell which parameters {text!r} stands for", place, hint=hint)
    while part is not None and part.type != "identifier":
        is_address |= "pointer" in part.type or "array" in part.type
        part = part.child_by_field_name("declarator") or next(iter(part.named_children), None)
    at = Location(place.file, place.line + node.start_point[0])
    return Parameter(_text(part), text, is_address, at)


def _text(node: "Node | None") -> str:
    return " ".join(text_of(node).split())
