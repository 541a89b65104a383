"""The support code: one header and one source, which hold only what the generated code uses."""

import re
from collections.abc import Iterable
from functools import cache

from gentask import templates
from gentask.codegen.emit.pieces import words
from gentask.codegen.emit.pruning import Library
from gentask.codegen.emit.wrapping import wrapped
from gentask.ge import limits, raw
from gentask.ge.api import KIND_OF_TYPE

# The headers in templates/support. Each defines its functions inline, and may use those before it.
_PARTS = (
    "place",
    "failure",
    "integer",
    "list",
    "lazy",
    "record",
    "text",
    "float",
    "dict",
    "args",
    "node_info",
    "attrs",
    "context",
    "tasks",
    "case_log",
    "entry",
)
_ALWAYS = "PlaceScope"  # the macros of the header use it


def support_files(users: Iterable[str]) -> dict[str, str]:
    """The support header and source for the C++ texts in `users`, by file name.

    Like a linker, it keeps only what those texts use, directly or not. A function of several lines
    moves to the source, unless it is a template. So does everything that only such functions use.
    """
    library, roots = _library(), frozenset({_ALWAYS}).union(*map(words, users))
    needed = library.needed_by(roots)
    public = library.declared_for(roots, needed)
    header, source = [], []
    for piece in filter(needed.__contains__, library.pieces):
        members = [member for member in piece.members if member in needed]
        if piece in public:
            header += [*(each.declaration or each.text for each in (piece, *members)), piece.end]
            source += [each.definition for each in (piece, *members)]
        else:
            source += [*(each.text for each in (piece, *members)), piece.end]
    parts = {templates.SUPPORT_HEADER: header, templates.SUPPORT_SOURCE: source}
    return {
        name: templates.render(f"support/{name}.j2", code=_laid_out("".join(texts)))
        for name, texts in parts.items()
    }


@cache
def support_names() -> frozenset[str]:
    """The names that the support code declares in its namespace, which no other code may hide."""
    heads = re.findall(r"^(?:  friend )?[\w\[][^({=\n]*(?:\{\};)?", _code(), re.MULTILINE)
    return frozenset(re.findall(r"\bk?[A-Z]\w\w+", " ".join(heads)))


def _laid_out(code: str) -> str:
    """Remove the blank lines after a label, and each `private:` that has no members left."""
    return wrapped(re.sub(r"(?<=:\n)\n+|\n private:\n+(?=};)", "", code.strip("\n")))


@cache
def _library() -> Library:
    return Library(_code())


@cache
def _code() -> str:
    """All the support code, without the title line of each part."""
    facts = templates.render(
        "support/facts.h.j2",
        max_format_characters=limits.FORMAT_CHARACTERS,
        task_kinds=[(int(type), kind.value) for type, kind in KIND_OF_TYPE.items()],
        field=raw.field_number,
        kfc_kernel_type=int(raw.KernelType.AI_CPU_KFC),
    )
    folder = templates.FOLDER / "support"
    texts = [(folder / f"{part}.h").read_text(encoding="utf-8") for part in _PARTS]
    return re.sub(r"(?m)^// ---- .*\n", "", "".join([facts, *texts]))
