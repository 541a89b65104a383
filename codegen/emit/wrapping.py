"""Breaking long lines where a person would."""

import re
import textwrap

WIDTH = 120
_CONTINUATION = "    "
_TOKEN = re.compile(
    r'"(?:\\.|[^"\\])*"|/\*.*?\*/|//.*|, | (?:&&|\|\||[+|=]) | [?:] |[][(){}]|(?<=\w)<|(?<![ -])>'
)
_PREFERENCE = {", ": 0, " ? ": 1, " : ": 1, " || ": 2, " && ": 3}


def wrap(line: str) -> list[str]:
    """`line` as lines within WIDTH, broken at the outermost comma or operator that fits."""
    indent = line[: len(line) - len(line.lstrip())]
    if len(line) <= WIDTH:
        return [line]
    if line.lstrip().startswith("// "):
        parts = textwrap.wrap(line.lstrip()[3:], WIDTH - len(indent) - 3, break_long_words=False)
        # A piece that ends in a backslash would swallow the next line.
        return [line] if "\\" in line or "??/" in line else [f"{indent}// {part}" for part in parts]
    lines, start, prefix = [], 0, ""
    breaks = _breaks(line)
    while len(prefix) + len(line) - start > WIDTH:
        later = [point for point in breaks if start < point[2] < len(line) - 2]
        fitting = [point for point in later if len(prefix) + point[2] - start <= WIDTH]
        # A break early in the line would leave most of it to do.
        worthwhile = [point for point in fitting if len(prefix) + point[2] - start > WIDTH // 4]
        choices = worthwhile or fitting[-1:] or later[:1]
        if not choices:
            break
        _, _, end = min(choices, key=lambda point: (point[0], point[1], -point[2]))
        lines.append(prefix + line[start:end].rstrip())
        start, prefix = end, indent + _CONTINUATION
    return [*lines, prefix + line[start:]]


def _breaks(line: str) -> list[tuple[int, int, int]]:
    """Each place where the line could end: its bracket depth, its rank, and its offset."""
    depth, open_templates, breaks = 0, 0, []
    for token in _TOKEN.finditer(line):
        text = token[0]
        if text in "<>":
            open_templates = max(0, open_templates + (1 if text == "<" else -1))
        elif open_templates:
            continue
        elif text in "({[":
            depth += 1
            if line[token.end() : token.end() + 1] not in ")}]&":
                breaks.append((depth, 8, token.end()))
        elif text in ")}]":
            depth -= 1
        elif text == " = ":
            breaks.append((depth + 1, 7, token.end()))
        elif text[0] in ", ":
            offset = token.start() + 1 if text in (" ? ", " : ") else token.end()
            breaks.append((depth, _PREFERENCE.get(text, 4), offset))
    return breaks
