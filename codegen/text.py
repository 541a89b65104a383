"""The basics of C++ text that every writer needs: names, literals and comments."""

import re
from collections.abc import Iterable

LINE_WIDTH = 120
KEYWORDS = frozenset(
    """alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue decltype default delete do double dynamic_cast else enum explicit export
    extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq
    nullptr operator or or_eq private protected public register reinterpret_cast requires restrict
    return short signed sizeof static static_assert static_cast struct switch template this
    thread_local throw true try typedef typeid typename typeof union unsigned using virtual void
    volatile wchar_t while xor xor_eq""".split()  # noqa: SIM905
)

_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}


def snake_case(name: str) -> str:
    """
    >>> snake_case("AllGatherMatmulV2"), snake_case("FFNToAttention")
    ('all_gather_matmul_v2', 'ffn_to_attention')
    """
    return re.sub("(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def camel_case(name: str) -> str:
    """
    >>> camel_case("set_ir_index"), camel_case("IR_INPUT")
    ('SetIrIndex', 'IrInput')
    """
    words = name.split("_")
    return "".join(w.capitalize() if w.isupper() else w[:1].upper() + w[1:] for w in words)


def braced(items: Iterable[str]) -> str:
    return "{" + ", ".join(items) + "}"


def string_literal(text: str) -> str:
    """A literal with the UTF-8 bytes of `text`. It is ASCII, so any compiler reads it the same."""
    # Octal escapes end after three digits; hexadecimal ones would swallow the next character.
    body = "".join(
        _ESCAPES.get(chr(byte), chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}")
        for byte in text.encode(errors="surrogateescape")  # a file's name may have any bytes
    )
    return '"' + re.sub(r"(?<=\?)\?", r"\\?", body) + '"'  # `??/` is a trigraph before C++17


def comment_lines(text: str) -> list[str]:
    """`text` as `//` lines. None ends in a backslash, which would comment out the next line."""
    lines = []
    for line in text.splitlines():
        line = "".join(c if c.isprintable() else " " for c in line).rstrip()
        end = "." if line.endswith(("\\", "??/")) else ""
        lines.append(f"// {line}{end}".rstrip())
    return lines
