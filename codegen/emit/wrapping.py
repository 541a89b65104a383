"""Breaking long lines of C++ where a person would."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from gentask.codegen.text import LINE_WIDTH

_CONTINUATION = "    "
_TOKEN = re.compile(
    r'"(?:\\.|[^"\\])*"|/\*.*?\*/|//.*|, | (?:&&|\|\||[+|=]) | [?:] |[][(){}]|(?<=\w)<|(?<![ -])>'
)
# How unwelcome a break is at each token. Any other operator has `_OPERATOR_COST`.
_COSTS = {", ": 0, " ? ": 1, " : ": 1, " || ": 2, " && ": 3}
_OPERATOR_COST, _ASSIGNMENT_COST, _BRACKET_COST = 4, 5, 6


class _Break(NamedTuple):
    """A place where a line could end."""

    depth: int  # how many brackets are open there
    cost: int
    offset: int


def wrapped(code: str) -> str:
    """`code` with each long line broken, at the outermost comma or operator that fits."""
    return "\n".join(part for line in code.split("\n") for part in _wrap(line))


def _wrap(line: str) -> list[str]:
    if len(line) <= LINE_WIDTH:
        return [line]
    indent = line[: len(line) - len(line.lstrip())]
    if line.startswith(margin := f"{indent}// "):
        if "\\" in line or "??/" in line:  # at the end of a line, it would comment out the next
            return [line]
        width = LINE_WIDTH - len(margin)
        parts = textwrap.wrap(line.removeprefix(margin), width, break_long_words=False)
        return [margin + part for part in parts]
    lines, start, prefix = [], 0, ""
    breaks = list(_breaks(line))
    while len(prefix) + len(line) - start > LINE_WIDTH:
        column_0 = start - len(prefix)
        later = [each for each in breaks if start < each.offset < len(line) - 2]
        fitting = [each for each in later if each.offset - column_0 <= LINE_WIDTH]
        # A break early in the line would gain little.
        worthwhile = [each for each in fitting if each.offset - column_0 > LINE_WIDTH // 4]
        choices = worthwhile or fitting[-1:] or later[:1]
        if not choices:
            break
        end = min(choices, key=lambda each: (each.depth, each.cost, -each.offset)).offset
        lines.append(prefix + line[start:end].rstrip())
        start, prefix = end, indent + _CONTINUATION
    return [*lines, prefix + line[start:]]


def _breaks(line: str) -> Iterator[_Break]:
    """There are none inside a literal, a comment, or the arguments of a template."""
    depth, open_templates = 0, 0
    for token in _TOKEN.finditer(line):
        text = token[0]
        if text in "<>":
            open_templates = max(0, open_templates + (1 if text == "<" else -1))
        elif open_templates:
            continue
        elif text in "({[":
            depth += 1
            if line[token.end() : token.end() + 1] not in ")}]&":
                yield _Break(depth, _BRACKET_COST, token.end())
        elif text in ")}]":
            depth -= 1
        elif text == " = ":
            yield _Break(depth + 1, _ASSIGNMENT_COST, token.end())
        elif text[0] in ", ":
            offset = token.start() + 1 if text in (" ? ", " : ") else token.end()
            yield _Break(depth, _COSTS.get(text, _OPERATOR_COST), offset)
