"""Turning a regular expression into the list of steps that the prelude's matcher runs."""

import re
import string
from functools import cache

import attrs

from gentask.codegen.lowering.source import Refusal
from gentask.codegen.prelude.patterns import Action, Pattern, PatternOfGroups, Step

_MOST_STEPS = 500
_FLAGS = re.IGNORECASE | re.DOTALL | re.ASCII | re.UNICODE
_ASCII = "".join(map(chr, range(1, 128)))
_ESCAPE = r"\\(?:[dDsSwWafnrtv]|x[0-7][0-9a-fA-F]|[^0-9a-zA-Z])"
_CHARACTER = re.compile(rf"{_ESCAPE}|\[\^?\]?(?:{_ESCAPE}|[^\]\\])*\]|[^\\()\[|*+?]", re.DOTALL)
_GROUP = re.compile(r"\((\?:|\?P<\w+>|(?!\?))")
_REPEAT = re.compile(r"(?:([*+?])|\{(?!\})([0-9]*)(,?)([0-9]*)\})(\??)")
_ANCHORS: dict[str, Step] = {
    "^": (Action.AT_START, "", 0),
    r"\A": (Action.AT_START, "", 0),
    "$": (Action.AT_LAST_LINE_END, "", 0),
    r"\Z": (Action.AT_END, "", 0),
    r"\b": (Action.AT_WORD_EDGE, string.ascii_letters + string.digits + "_", 0),
}


@attrs.frozen
class _Part:
    steps: tuple[Step, ...] = ()
    may_be_empty: bool = True


@cache
def as_record(compiled: re.Pattern[str]) -> Pattern:
    if not isinstance(compiled.pattern, str) or compiled.flags & ~_FLAGS:
        hint = "Use a str, and no flags but IGNORECASE, DOTALL and ASCII."
        raise Refusal(f"the pattern {compiled.pattern!r} cannot be translated", hint=hint)
    steps = _Reader(compiled).alternatives().steps
    names = {number: name for name, number in compiled.groupindex.items()}
    follows_tables = compiled.flags & re.IGNORECASE or re.search(r"\\[dDsSwWb]", compiled.pattern)
    return (Pattern if compiled.groups < 2 else PatternOfGroups)(
        compiled.pattern,
        steps,
        tuple(names.get(number, "") for number in range(compiled.groups + 1)),
        bool(follows_tables and not compiled.flags & re.ASCII),
    )


class _Reader:
    """Parses a pattern that `re` has accepted, and asks `re` what each character class matches."""

    def __init__(self, compiled: re.Pattern[str]) -> None:
        self._text, self._flags = compiled.pattern, compiled.flags
        self._position = self._groups = 0

    def alternatives(self) -> _Part:
        first = _Part()
        while self._position < len(self._text) and self._text[self._position] not in "|)":
            part = self._repeated(self._atom())
            first = _Part(first.steps + part.steps, first.may_be_empty and part.may_be_empty)
        if not self._text.startswith("|", self._position):
            return first
        self._position += 1
        rest = self.alternatives()
        choose, leave = (
            (Action.TRY_NEXT, "", len(first.steps) + 1),
            (Action.JUMP, "", len(rest.steps)),
        )
        return _Part(
            (choose, *first.steps, leave, *rest.steps), first.may_be_empty or rest.may_be_empty
        )

    def _take(self, token: re.Pattern[str]) -> re.Match[str] | None:
        if found := token.match(self._text, self._position):
            self._position = found.end()
        return found

    def _atom(self) -> _Part:
        for anchor, step in _ANCHORS.items():
            if self._text.startswith(anchor, self._position):
                self._position += len(anchor)
                return _Part((step,))
        if opening := self._take(_GROUP):
            return self._group(is_kept=opening[1] != "?:")
        ahead, character = self._text[self._position :], self._take(_CHARACTER)
        if character is None or (ahead[0] == "[" and not character[0].isascii()):
            raise self._refusal(f"what starts at {ahead[:4]!r}")
        test = re.compile(character[0], self._flags)
        candidates = _ASCII + "".join(c for c in character[0] if not c.isascii())
        takes_others = bool(test.fullmatch("\U0010fffd"))
        listed = "".join(c for c in candidates if bool(test.fullmatch(c)) != takes_others)
        return _Part(((Action.NONE_OF if takes_others else Action.ONE_OF, listed, 0),), False)

    def _group(self, *, is_kept: bool) -> _Part:
        self._groups += is_kept
        mark = 2 * self._groups
        inner = self.alternatives()
        self._position += 1
        steps = (Action.MARK, "", mark), *inner.steps, (Action.MARK, "", mark + 1)
        return _Part(steps, inner.may_be_empty) if is_kept else inner

    def _repeated(self, part: _Part) -> _Part:
        if not (repeat := self._take(_REPEAT)):
            return part
        sign, low, comma, high, lazy = repeat.groups("")
        least = int(sign == "+" if sign else low or 0)
        most = {"?": 1, "": int(high) if high else None if comma else least}.get(sign)
        if part.may_be_empty and most != 1:
            raise self._refusal("a repeat of something that may be empty")
        if len(part.steps) * (most or least) > _MOST_STEPS:
            raise self._refusal("so many repeats")
        choose, rest = Action.TRY_JUMP if lazy else Action.TRY_NEXT, tuple[Step, ...]()
        if most is None:
            back = Action.JUMP, "", -len(part.steps) - 2
            rest = (choose, "", len(part.steps) + 1), *part.steps, back
        for _ in range(least, most or 0):
            rest = (choose, "", len(part.steps) + len(rest)), *part.steps, *rest
        return _Part(part.steps * least + rest, part.may_be_empty or not least)

    def _refusal(self, what: str) -> Refusal:
        return Refusal(
            f"in the pattern {self._text!r}, {what} cannot be translated",
            hint="Use ASCII classes, groups, |, repeats, ^, $ and \\b, or the methods of str.",
        )
