"""Reading a signature from Ascend C source, or from the compiler's JSON."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from gentask.ge.cpp_reading import read_source, require_text
from gentask.ge.definition import CoreType
from gentask.ge.errors import InputError, Location
from gentask.kernels.compiler_json import KERNEL_FILE_BYTES, read_compiler_json
from gentask.kernels.signatures.signature import Declaration, Parameter, Signature

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

DECLARATION_CHARACTERS = 16_384
DECLARATIONS = 256

# Comments, literals and macro definitions. Each takes the rest of its line or file if it is left
# open, so that no text is scanned twice. Repeated groups are bounded, as `re` keeps a state for
# each turn.
_NOT_CODE = re.compile(
    r"""(?://|\#[ \t]*define\b).*(?:(?<=\\)\n.*){0,9999}
    | /\*(?s:.*?)(?:\*/|\Z)
    | R"(?P<fence>[^\s()\\]{0,16})\((?s:.*?)(?:\)(?P=fence)"|\Z)
    | "[^"\\\n]*(?:\\[\s\S][^"\\\n]*){0,9999}"?
    | '(?:\\.[0-9a-fA-F]{0,8}|[^'\\\n])'
    """,
    re.VERBOSE,
)
_GLOBAL = re.compile(r"\b__global__\b")
_HEAD_END = re.compile("[{;]")
# Ascend C's own keywords, which C++ has no grammar for.
_QUALIFIERS = re.compile(
    r"\b__(?:global|aicore|aicpu|gm|cube|vector|inline|forceinline)__\b"
    r"|\b__(?:mix|schedmode|launch_bounds)__\s*\([^()]*\)"
)
_KERNEL_TYPE = re.compile(r"\bKERNEL_TYPE_(\w+)")
_ADDRESS_TYPES = ("GM_ADDR", "uint64_t", "uintptr_t")


def read_signature(path: Path | str) -> Signature:
    """The signature in a `.json` file from the compiler, or else in a kernel's source."""
    if Path(path).suffix.lower() != ".json":
        return _from_source(read_source(path, limit=KERNEL_FILE_BYTES), str(path))
    compiled = read_compiler_json(path)
    return Signature(
        path=str(path),
        syncs_cores=compiled.syncs_cores,
        input_placeholders=compiled.optional_input_mode == "gen_placeholder",
        output_placeholders=compiled.optional_output_mode == "gen_placeholder",
        folded_lists=compiled.dynamic_param_mode == "folded_with_desc",
        split_core_type=_splitting([compiled.core_type]),
    )


def _from_source(text: str, path: str) -> Signature:
    code = _NOT_CODE.sub(lambda found: " " + "\n" * found[0].count("\n"), text)
    declarations = tuple(_declaration(head, place) for head, place in _heads(code, path))
    if not declarations:
        hint = (
            "Give the file that defines the kernel, or the compiler's .json. Macros are not read."
        )
        raise InputError("there is no __global__ function in it", Location(path), hint=hint)
    # Without a mixed type the compiler may still find a hardware sync in the body.
    types = set(_KERNEL_TYPE.findall(code))
    is_mixed = bool(types) and all(name.startswith("MIX_") for name in types)
    return Signature(
        path=path,
        declarations=declarations,
        syncs_cores=is_mixed or None,
        folded_lists=True,
        split_core_type=_splitting(types),
    )


def _splitting(names: Collection[str]) -> CoreType | None:
    return next((type for type in CoreType if type.can_split and type.value in names), None)


def _heads(code: str, path: str) -> Iterator[tuple[str, Location]]:
    """From each `__global__` to the function's body. The bodies would defeat a C++ parser."""
    line, counted = 1, 0
    for number, found in enumerate(_GLOBAL.finditer(code)):
        line += code.count("\n", counted, found.start())
        counted, place = found.start(), Location(path, line)
        if number == DECLARATIONS:
            raise InputError(f"there are more than {DECLARATIONS} kernels, the limit", place)
        end = _HEAD_END.search(code, counted, counted + DECLARATION_CHARACTERS)
        if end is None:
            reason = f"the declaration does not end within {DECLARATION_CHARACTERS} characters"
            raise InputError(reason, place)
        yield code[counted : end.start()], place


def _declaration(head: str, place: Location) -> Declaration:
    require_text(head, place)
    if "#" in head:
        hint = "Preprocess the file first, or give the compiler's .json."
        raise InputError("the kernel's declaration has a directive inside it", place, hint=hint)
    plain = _QUALIFIERS.sub(" ", head).replace("\\\n", " ")
    root = _parser().parse(f"{plain};".encode()).root_node
    function = None if root.has_error else root.children[0].child_by_field_name("declarator")
    name = function and function.child_by_field_name("declarator")
    listed = function and function.child_by_field_name("parameters")
    if name is None or listed is None:
        raise InputError(f"cannot read this as a function: {' '.join(head.split())[:200]}", place)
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
        hint = "Macros are not read: preprocess the file first, or give the compiler's .json."
        raise InputError(f"cannot tell which parameters {text!r} stands for", place, hint=hint)
    while part is not None and part.type != "identifier":
        is_address |= "pointer" in part.type or "array" in part.type
        part = part.child_by_field_name("declarator") or next(iter(part.named_children), None)
    return Parameter(_text(part), text, is_address)


def _text(node: "Node | None") -> str:
    return " ".join(node.text.decode(errors="replace").split()) if node and node.text else ""


@cache
def _parser() -> "Parser":
    import tree_sitter
    import tree_sitter_cpp

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_cpp.language()))
