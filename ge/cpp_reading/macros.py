"""The macros that are defined at one point of a file, and their expansion."""

import re
from collections.abc import Sequence

import attrs

from gentask.ge.cpp_reading.tokens import joined, split_call, tokens_of
from gentask.ge.errors import InputError

MACRO_DEPTH = 64
EXPANDED_CHARACTERS = 2_000_000


@attrs.frozen
class _Macro:
    parameters: tuple[str, ...] | None
    body: tuple[str, ...]


@attrs.define
class Macros:
    """A table of macros. It limits the total size of all that it expands."""

    _table: dict[str, _Macro] = attrs.Factory(dict)
    _budget: int = EXPANDED_CHARACTERS

    def __contains__(self, name: str) -> bool:
        return name in self._table

    def define(self, operands: list[str]) -> None:
        """`operands` are the tokens after `#define`, from the name on."""
        call = split_call(operands, 1) if operands[1:2] == ["("] else None
        parameters = call and tuple("".join(each).strip() for each in call[0])
        self._table[operands[0]] = _Macro(
            parameters, _tightened(operands[call[1] if call else 1 :])
        )

    def undefine(self, name: str) -> None:
        self._table.pop(name, None)

    def expand(self, tokens: Sequence[str], out: list[str]) -> None:
        """Append the expanded tokens to `out`. After an error, `out` shows where it happened."""
        self._expand(tokens, frozenset(), 0, out)

    def _expand(
        self, tokens: Sequence[str], open_macros: frozenset[str], depth: int, out: list[str]
    ) -> None:
        if depth > MACRO_DEPTH:
            raise InputError(f"macros are nested more than {MACRO_DEPTH} deep")
        if self._table.keys().isdisjoint(tokens):
            out += tokens
            return
        index, left_over = 0, ""
        while left_over or index < len(tokens):
            name, index = (left_over, index) if left_over else (tokens[index], index + 1)
            left_over = ""
            macro = None if name in open_macros else self._table.get(name)
            call = split_call(tokens, index) if macro and macro.parameters else None
            if macro is None or (macro.parameters and call is None):
                out.append(name)
                continue
            arguments, end = call or ([], index)
            self._spend(end - index + 1)
            body = self._substituted(macro, arguments, open_macros, depth)
            out.append(" ")
            start = len(out)
            self._expand(body, open_macros | {name}, depth + 1, out)
            left_over = self._pop_uncalled_macro(out, start, name)
            out.append(" " + "\n" * "".join(tokens[index:end]).count("\n"))
            index = end

    def _pop_uncalled_macro(self, out: list[str], start: int, expanded: str) -> str:
        """Remove and return the name of a function-like macro, if one ends `out[start:]`.

        Its arguments may stand after the macro that was `expanded`, as in `CONCAT(a, b)(x)`.
        """
        last = next((at for at in reversed(range(start, len(out))) if out[at].strip()), None)
        if last is None or out[last] == expanded:
            return ""
        macro = self._table.get(out[last])
        return out.pop(last) if macro and macro.parameters else ""

    def _substituted(
        self, macro: _Macro, arguments: list[list[str]], open_macros: frozenset[str], depth: int
    ) -> list[str]:
        parameters = macro.parameters or ()
        values = dict(zip(parameters, arguments, strict=False))
        if parameters and parameters[-1].endswith("..."):
            rest = parameters[-1].removesuffix("...").strip() or "__VA_ARGS__"
            values[rest] = joined(arguments[len(parameters) - 1 :])
        pieces: list[str] = []
        padded = ("", *macro.body, "")
        for before, token, after in zip(padded, macro.body, padded[2:], strict=False):
            value = values.get(token, [] if token in ("#", "##") else [token])
            if token in values and before != "#" and "##" not in (before, after):
                value = []
                self._expand(values[token], open_macros, depth + 1, value)
            text = "".join(value).strip() if token in values else "".join(value)
            if before == "#":
                text = '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'
            self._spend(len(text) + 1)
            pieces.append(text)
        return tokens_of("".join(pieces))

    def _spend(self, characters: int) -> None:
        self._budget -= characters
        if self._budget < 0:
            raise InputError(f"macros expand to more than {EXPANDED_CHARACTERS} characters")


def _tightened(body: list[str]) -> tuple[str, ...]:
    """A macro's body on one line, with `#` and `##` right beside their operands."""
    tight: list[str] = []
    for token in body:
        if token == "##" and tight[-1:] == [" "]:
            tight.pop()
        if not token.isspace():
            tight.append(token)
        elif tight and tight[-1] not in (" ", "#", "##"):
            tight.append(" ")
    return tuple(tight)
