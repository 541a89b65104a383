"""Comparing the args that the runtime logs after a device fault with the task's layout."""

import enum
import re
from collections.abc import Iterator, Mapping

import attrs

from gentask.ge import limits
from gentask.ge.errors import InputError
from gentask.ge.layout import Layout, Leftover, Word, meaning_at

_NUMBER = r"(?:0[xX][0-9a-fA-F]+|[0-9a-fA-F]+|\(nil\))(?![\w-])"
_LOGGED = re.compile(
    r"(?:_INFO\] args|\bargs(?= ?\(\d| after execute)) ?"
    r"(?:\((?P<first>\d{1,9}) to \d+\))? ?(?P<when>after execute|before execute)?:"
    rf"[ \t]*(?P<numbers>{_NUMBER}(?:[, \t]+{_NUMBER})*)"
)
_HINT = "Give the `[AIC_INFO] args(0 to ...)` lines of the log, or only the numbers in them."


class Mark(enum.Enum):
    """What is wrong with a word. Each value is the name in JSON."""

    NULL = "null"
    DIFFERS = "differs"
    NOT_LOGGED = "not logged"


@attrs.frozen
class LoggedWord:
    """One word, as the device had it and as the task loads it."""

    index: int
    number: int | None
    meaning: str
    mark: Mark | None

    def to_json(self) -> dict[str, int | str | None]:
        mark = self.mark.value if self.mark else None
        return {"word": self.index, "logged": self.number, "meaning": self.meaning, "mark": mark}


def logged_numbers(text: str) -> dict[int, int]:
    """The logged words of one fault by their index, from log lines or a plain list of numbers.

    >>> logged_numbers("[AIC_INFO] args(20 to 21) after execute:0x12c0, 0.")
    {20: 4800, 21: 0}
    """
    lines = list(_LOGGED.finditer(text))
    lines = [line for line in lines if line["when"] != "before execute"] or lines
    runs = [(line["first"], line["numbers"]) for line in lines] or [(None, text)]
    numbers: dict[int, int] = {}
    for first, run in runs:
        for index, number in enumerate(_numbers(run), int(first or 0)):
            if index >= limits.WORDS:
                raise InputError(f"there are more than {limits.WORDS} words, which is the limit")
            if numbers.setdefault(index, number) != number:
                reason = f"word {index} is logged twice, as {numbers[index]:#x} and as {number:#x}"
                raise InputError(reason, hint="Give the lines of one fault only.")
    if not numbers:
        raise InputError("there are no numbers among the words", hint=_HINT)
    return numbers


def _numbers(run: str) -> Iterator[int]:
    """Releases print decimal or hexadecimal, and a null pointer in either of two ways."""
    texts = re.findall(r"[^\s,;]+", run.strip().strip("[].\"'").replace("(nil)", "0"))
    is_bare_hex = any(re.fullmatch("[0-9]*[a-f][0-9a-f]*", text.lower()) for text in texts)
    for text in texts:
        try:
            number = int(text, 16 if is_bare_hex or text[:2].lower() == "0x" else 10)
        except ValueError:
            raise InputError(f"{text[:40]!r} among the words is not a number", hint=_HINT) from None
        if not -(2**63) <= number < 2**64:
            raise InputError(f"{text[:40]} does not fit in a word of 64 bits", hint=_HINT)
        yield number % 2**64


def beside_layout(numbers: Mapping[int, int], layout: Layout) -> list[LoggedWord]:
    """A row for each word that is loaded or logged. Words past the layout's end get no mark."""
    rows = []
    for index in sorted({*numbers, *range(len(layout.words))}):
        number = numbers.get(index)
        mark = _mark(layout.words[index], number) if index < len(layout.words) else None
        rows.append(LoggedWord(index, number, meaning_at(layout, index), mark))
    return rows


def _mark(word: Word, number: int | None) -> Mark | None:
    if isinstance(word, Leftover):  # the runtime may put words of its own there
        return None
    if number is None:
        return Mark.NOT_LOGGED
    if word.value is None:
        return None if number else Mark.NULL
    return None if number == word.value else Mark.DIFFERS
