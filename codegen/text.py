"""Turning the user's text into C++ text that stays text."""

import re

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


def string_literal(text: str) -> str:
    """A literal of `text` in UTF-8, whatever the compiler takes the source's encoding to be."""
    # Octal escapes end after three digits; hexadecimal ones would swallow the next character.
    body = "".join(
        _ESCAPES.get(chr(byte), chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}")
        for byte in text.encode(errors="surrogateescape")  # a file's name may have any bytes
    )
    return '"' + re.sub(r"(?<=\?)\?", r"\\?", body) + '"'  # `??/` is a trigraph before C++17


def comment_lines(text: str) -> list[str]:
    """`text` as `//` lines, none of which can run on into the next."""
    lines = []
    for line in text.splitlines():
        line = "".join(c if c.isprintable() else " " for c in line).rstrip()
        lines.append(f"// {line}{'.' if line.endswith((chr(92), '??/')) else ''}".rstrip())
    return lines
