"""C++ text as tokens. A comment becomes white space, and every line keeps its number."""

import re
from collections.abc import Iterator, Sequence

from gentask.ge.errors import InputError

_CONTINUED_LINE = re.compile(r"^(?:.*\\[ \t]*\n)+.*", re.MULTILINE)
_TOKEN = re.compile(
    r"""( [^\S\n]+
        | (?:u8|[uUL])?R"([^\s()\\"]{0,16})\(.*?(?:\)\2"|\Z)  # a raw string
        | \.?\d(?:[eEpP][+-]|'\w|[\w.])*
        | \w+
        | //[^\n]* | /\*.*?(?:\*/|\Z)
        | "(?:\\[^\n]|[^"\\\n])*"? | '(?:\\[^\n]|[^'\\\n])*'?
        | \#\# | :: | && | \|\| | << | >> | [<>=!]= | . )""",
    re.VERBOSE | re.DOTALL,
)


def tokens_of(text: str) -> list[str]:
    return [
        " " + "\n" * token.count("\n") if token.startswith(("//", "/*")) else token
        for token, _ in _TOKEN.findall(text)
    ]


def logical_lines(text: str) -> Iterator[list[str]]:
    """The tokens of each logical line. A comment or a backslash can join several lines."""
    text = _CONTINUED_LINE.sub(
        lambda line: re.sub(r"\\[ \t]*\n", "", line[0]) + "\n" * line[0].count("\n"), text
    )
    tokens = tokens_of(text + "\n")
    start = 0
    for index, token in enumerate(tokens, 1):
        if token == "\n" or index == len(tokens):
            yield tokens[start:index]
            start = index


def split_call(tokens: Sequence[str], start: int) -> tuple[list[list[str]], int] | None:
    """The arguments of a macro call, and the index after its `)`.

    It is None unless the first token from `start` on, apart from white space, is `(`.
    """
    while start < len(tokens) and tokens[start].isspace():
        start += 1
    if start == len(tokens) or tokens[start] != "(":
        return None
    arguments: list[list[str]] = [[]]
    depth = 0
    for index in range(start + 1, len(tokens)):
        token = tokens[index]
        if token == ")" and depth == 0:
            return arguments, index + 1
        depth += (token == "(") - (token == ")")
        if token == "," and depth == 0:
            arguments.append([])
        else:
            arguments[-1].append(" " if token.isspace() else token)
    raise InputError("a '(' is never closed")


def written_tokens(text: str) -> Iterator[tuple[str, int]]:
    """Each token as it is written, with its line. Comments and `#if 0` blocks are left out."""
    number, depth_when_off, depth = 1, 0, 0
    for line in logical_lines(text):
        words = [token for token in line if not token.isspace()]
        directive = words[1] if words[1:] and words[0] == "#" else ""
        if depth == depth_when_off and directive.startswith(("el", "endif")):
            depth_when_off = 0
        depth += directive.startswith("if") - (directive == "endif")
        if words[1:] == ["if", "0"] and not depth_when_off:
            depth_when_off = depth
        if not directive and not depth_when_off:
            yield from ((word, number) for word in words)
        number += "".join(line).count("\n")


def joined(arguments: Sequence[Sequence[str]]) -> list[str]:
    """The tokens of the arguments with commas between them, as in `__VA_ARGS__`."""
    return [token for argument in arguments for token in (",", *argument)][1:]
