"""Small changes to the value of one variable."""

import enum
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from gentask.checks.exploration.replacements import Number, Replacement, is_number
from gentask.checks.exploration.traces import Opaque
from gentask.checks.exploration.variables import LONGEST, Variable

_DIGITS = re.compile(r"-?\d{1,18}", re.ASCII)
_WORD = re.compile(r"[^\W_]+")
_MOST_PLACES = 24  # the places in one text at which a word is tried
_LENGTH = -1  # ends the position of a length


Position = tuple[int, ...]  # the indices that lead to a number inside a value


class NumberPart(NamedTuple):
    """A number in a value: the value itself, a member, the digits in a text, or a length."""

    position: Position
    number: Number
    with_number: Callable[[Any], Any]  # gives the whole value with another number there


class Edit(NamedTuple):
    """A new value for a variable.

    `position` says which part a repair must keep: one number, all of it for `()`, or none for None.
    """

    value: Any
    position: Position | None = None


def is_length(position: Position | None) -> bool:
    return position is not None and position[-1:] == (_LENGTH,)


def number_parts(value: Any, filler: Any) -> Iterator[NumberPart]:
    """Each number in the value. `filler` is the item with which a list gets longer."""
    if isinstance(value, tuple):
        for index, member in enumerate(value):
            for part in number_parts(member, 1):
                yield NumberPart(
                    (index, *part.position), part.number, _in_place(value, index, part.with_number)
                )
        yield NumberPart((_LENGTH,), len(value), lambda length: _resized(value, length, (filler,)))
    elif isinstance(value, str):
        for index, digits in enumerate(_DIGITS.finditer(value)):
            yield NumberPart((index,), int(digits[0]), _spliced(value, digits))
        yield NumberPart((_LENGTH,), len(value), lambda length: _resized(value, length, "x"))
    elif is_number(value):
        yield NumberPart((), value, lambda number: _like(value, number))


def number_at(value: Any, position: Position) -> Number | None:
    return next((part.number for part in number_parts(value, 1) if part.position == position), None)


def _like(value: Number, number: Number) -> Any:
    """`number` in the type of `value`, which may be a bool or a data type."""
    if isinstance(value, float):
        return float(min(max(number, -1e300), 1e300))
    members = list(type(value)) if isinstance(value, enum.IntEnum) else [False, True]
    if type(value) is int:
        return round(number)
    return next((member for member in members if member == number), Opaque.OBJECT)


def _in_place(members: tuple[Any, ...], index: int, with_number: Callable[[Any], Any]) -> Any:
    return lambda number: (*members[:index], with_number(number), *members[index + 1 :])


def _spliced(text: str, digits: re.Match[str]) -> Callable[[Any], str]:
    return lambda number: f"{text[: digits.start()]}{round(number)}{text[digits.end() :]}"


def _resized(value: Any, length: Number, filler: Any) -> Any:
    """For an impossible length, this gives a value that no variable accepts."""
    count = round(length)
    return (value + filler * count)[:count] if 0 <= count <= LONGEST else Opaque.OBJECT


def aimed_edits(
    variable: Variable, value: Any, replacement: Replacement, words: Sequence[str]
) -> Iterator[Edit]:
    """Edits that guess where the seen value is inside `value`, and put the wanted one there.

    `words` are the texts that the callback split by or looked for.
    """
    seen, wanted = replacement
    if value is None or wanted is None or (type(value) is type(seen) and value == seen):
        yield Edit(_filled(wanted, value if is_number(value) else variable.filler), ())
    if isinstance(seen, tuple) and isinstance(wanted, tuple):
        yield from _for_members(variable, value, seen, wanted, words)
    elif is_number(wanted) and isinstance(wanted, bool) == isinstance(variable.filler, bool):
        yield from _for_number(variable, value, seen, wanted)
    if isinstance(value, str) or (value is None and variable.accepts("")):
        yield from map(Edit, _for_text(value or "", replacement, words))


def _filled(wanted: Any, filler: Any) -> Any:
    """`wanted` with `filler` for each wildcard, and with its numbers in the type of `filler`."""
    if isinstance(wanted, tuple):
        return tuple(_filled(member, filler) for member in wanted)
    if is_number(wanted) and is_number(filler):
        return _like(filler, wanted)
    return filler if wanted is Opaque.ANYTHING else wanted


def _for_members(
    variable: Variable,
    value: Any,
    seen: tuple[Any, ...],
    wanted: tuple[Any, ...],
    words: Sequence[str],
) -> Iterator[Edit]:
    if isinstance(value, tuple):
        whole = _filled(wanted, variable.filler)
        yield from map(Edit, (value + whole[len(seen) :], whole, whole + value))
    if len(seen) != len(wanted):
        yield from aimed_edits(variable, value, Replacement(len(seen), len(wanted)), words)
    for pair in itertools.zip_longest(seen, wanted, fillvalue=""):
        if pair[0] != pair[1] and pair[1] is not Opaque.ANYTHING:
            yield from aimed_edits(variable, value, Replacement(*pair), words)


def _for_number(variable: Variable, value: Any, seen: Any, wanted: Number) -> Iterator[Edit]:
    matching = [part for part in number_parts(value, variable.filler) if part.number == seen]
    yield from (Edit(part.with_number(wanted), part.position) for part in matching)
    if isinstance(value, tuple):
        yield Edit(
            tuple(
                _like(each, wanted) if is_number(each) and each == seen else each for each in value
            )
        )
        yield Edit((*value, _filled(wanted, variable.filler)))


def _for_text(text: str, replacement: Replacement, words: Sequence[str]) -> Iterator[str]:
    seen, wanted = replacement
    if isinstance(wanted, str):
        pieces = [wanted, wanted.lower(), wanted.upper(), wanted[::-1]]
    elif is_number(wanted) and not isinstance(wanted, bool):
        pieces = [str(round(wanted)), *words]
    else:  # all that is known is that some test on the text went the wrong way
        pieces = [*words, "1", "a", "A"]
    for piece in dict.fromkeys(pieces):
        yield from _with_piece(text, str(seen), piece, words)


def _with_piece(text: str, old: str, new: str, separators: Sequence[str]) -> Iterator[str]:
    """The text with `new` in place of `old`, and then with `new` at other likely places."""
    if old:
        found = itertools.islice(re.finditer(re.escape(old), text, re.IGNORECASE), _MOST_PLACES)
        yield from (text[: match.start()] + new + text[match.end() :] for match in found)
    yield from (text + new, new + text, new)
    for separator in separators:
        yield from (text + separator + new, new + separator + text)
    yield from (
        word + joint + new
        for word, joint in itertools.permutations(separators, 2)
        if word.isalnum() and not joint.isalnum()
    )
    for word in itertools.islice(_WORD.finditer(text), _MOST_PLACES):
        yield text[: word.start()] + new + text[word.end() :]
    for place in range(1, min(len(text), _MOST_PLACES)):
        yield text[:place] + new + text[place:]
