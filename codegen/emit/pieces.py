"""The support code as pieces, each of which can be left out or moved to the source file."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import attrs

from gentask.ge.cpp_reading import parse, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_NOT_CODE = re.compile(r"""//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")
_WORD = re.compile(r"[A-Za-z_]\w*|<<|(?<=\s)>>|[-+]=|[~^|/%]")
_QUALIFIED = re.compile(r"(?<![\w:])[A-Z]\w*::\w+")
# Names of GE and of std, and the members of GE's objects, which the support code always holds in
# variables with these names. They are no uses of the support code, even if it has the same name.
_OF_GE = re.compile(
    r"\b(?:(?:ge|gert|fe|std)(?:::\w+)+|(?:raw\w*|context_|viewed_|info_)(?:\.|->)\w+(?:\(\)\.\w+)?)"
)
_CLASSES = ("class_specifier", "struct_specifier")
# A range-based `for` calls these without naming them.
_UNNAMED = ("begin", "end")


def words(code: str) -> frozenset[str]:
    """What `code` may use of the support code: each name, `Class::name` and overloadable operator.

    An operator that also has another meaning, such as `*` or `<`, is not among them.
    """
    plain = re.sub(r"::\s+", "::", _NOT_CODE.sub(" ", code))  # a formatter may break the line
    return frozenset(_WORD.findall(plain) + _QUALIFIED.findall(plain))


@attrs.frozen(eq=False, kw_only=True)
class Piece:
    """A declaration and the comments above it. A class has its members between `text` and `end`."""

    text: str
    name: str | None = None  # None if it is always needed, or always when its class is
    parameters: frozenset[str] = frozenset()  # the words of a function's parameters
    is_class: bool = False
    members: tuple["Piece", ...] = ()
    end: str = ""
    # A function that moves to the source has these two: one for the header, and one for the source.
    declaration: str = ""
    definition: str = ""
    mentions: frozenset[str] = attrs.field()  # the words of `text`

    @mentions.default
    def _mentions(self) -> frozenset[str]:
        return words(_OF_GE.sub(" ", self.text))


def pieces_of(code: str) -> list[Piece]:
    """The pieces at the top level of `code`. No two declarations may share a line."""
    root = parse(code)
    assert not root.has_error, "the support code must be plain enough for tree-sitter"
    return list(_pieces(code.encode(), 0, root.children, owner=None, is_template=False))


def _pieces(
    code: bytes, start: int, nodes: Sequence["Node"], owner: str | None, is_template: bool
) -> Iterator[Piece]:
    for node in nodes:
        if not node.is_named or node.type == "comment":
            continue
        end = code.index(b"\n", node.end_byte - 1) + 1
        inner = node.named_children[-1] if node.type == "template_declaration" else node
        in_template = is_template or inner is not node
        text = code[start:end].decode()
        if owner is None and inner.type in _CLASSES and (body := inner.child_by_field_name("body")):
            yield _class(code, start, end, inner, body, in_template)
        elif inner.type == "function_definition" and not in_template:
            yield _function(code, start, end, inner, owner)
        else:
            yield Piece(text=text, name=_name(inner, owner), parameters=_parameters(inner))
        start = end


def _class(
    code: bytes, start: int, end: int, node: "Node", body: "Node", is_template: bool
) -> Piece:
    name = text_of(node.child_by_field_name("name"))
    if body.start_point[0] == body.end_point[0]:
        return Piece(text=code[start:end].decode(), name=name, is_class=True)
    first, last = code.index(b"\n", body.start_byte) + 1, code.rindex(b"\n", 0, end - 1) + 1
    # A template may call its static functions through a parameter, as in `Kind::Read`.
    is_trait = is_template or node.type == "struct_specifier"
    members = tuple(_pieces(code, first, body.children, name, is_template))
    return Piece(
        text=code[start:first].decode(),
        name=name,
        is_class=True,
        members=members if is_trait else _with_qualified_statics(members, name),
        end=code[last:end].decode(),
    )


def _with_qualified_statics(members: Sequence[Piece], owner: str) -> tuple[Piece, ...]:
    """Name each static function `Class::name`, as its callers outside the class do.

    This keeps it apart from other functions of the same name.
    """
    statics = {m.name for m in members if m.name and re.search(r"(?m)^  static ", m.text)}
    return tuple(
        attrs.evolve(
            member,
            name=f"{owner}::{member.name}" if member.name in statics else member.name,
            mentions=member.mentions | {f"{owner}::{n}" for n in member.mentions & statics},
        )
        for member in members
    )


def _function(code: bytes, start: int, end: int, node: "Node", owner: str | None) -> Piece:
    """A function that is no template. If it has several lines, it is split for the two files."""
    piece = Piece(
        text=code[start:end].decode(), name=_name(node, owner), parameters=_parameters(node)
    )
    body, declarator = node.child_by_field_name("body"), _function_declarator(node)
    if body is None or declarator is None or body.start_point[0] == body.end_point[0]:
        return piece
    line_start = code.rindex(b"\n", 0, node.start_byte) + 1
    before = code[line_start : declarator.start_byte].decode()
    if re.search(r"\b(constexpr|friend)\b", before):
        return piece
    declaration = code[start : declarator.end_byte].decode().replace("inline ", "", 1) + ";\n"
    signature = text_of(declarator)
    for parameter in _parameter_nodes(node):
        if default := parameter.child_by_field_name("default_value"):
            signature = signature.replace(f" = {text_of(default)}", "", 1)
    before = re.sub(r"\b(inline|static|explicit) |\[\[noreturn]] ", "", before)
    rest = code[declarator.end_byte : end].decode()
    definition = textwrap.dedent(f"{before}{owner + '::' if owner else ''}{signature}{rest}")
    return attrs.evolve(piece, declaration=declaration, definition=f"\n{definition}")


def _name(node: "Node", owner: str | None) -> str | None:
    """The word by which other code uses this declaration; None if no word shows a use."""
    if node.type == "friend_declaration":
        node = node.named_children[-1]
    if function := _function_declarator(node):
        name = text_of(function.child_by_field_name("declarator"))
        if name.startswith("operator"):
            symbol = name.removeprefix("operator")
            return symbol if _WORD.match(f"{symbol} ") else None
        return None if name in (owner, f"~{owner}", *_UNNAMED) else name
    if owner is not None:
        return None
    while inner := node.child_by_field_name("name") or node.child_by_field_name("declarator"):
        node = inner
    return text_of(node) if node.type.endswith("identifier") else None


def _function_declarator(node: "Node") -> "Node | None":
    inner = node.child_by_field_name("declarator")
    while inner and inner.type in ("pointer_declarator", "reference_declarator"):
        inner = inner.named_children[-1]
    return inner if inner and inner.type == "function_declarator" else None


def _parameter_nodes(node: "Node") -> list["Node"]:
    function = _function_declarator(node)
    parameters = function and function.child_by_field_name("parameters")
    return parameters.named_children if parameters else []


def _parameters(node: "Node") -> frozenset[str]:
    return words(" ".join(map(text_of, _parameter_nodes(node))))
