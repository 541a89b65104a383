"""Reading `IMPL_OP`, which gives GE an operator's functions."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import attrs

from gentask.ge.cpp_flags import NO_FLAGS, Flags
from gentask.ge.cpp_reading import Preprocessor, read_source, written_tokens
from gentask.ge.errors import InputError, Location

CALLBACKS = ("CalcOpParam", "GenerateTask")

_MACROS = frozenset({"IMPL_OP", "IMPL_OP_CT", "IMPL_OP_INFERSHAPE", "IMPL_OP_OPTILING"})


@attrs.frozen
class Registration:
    """One `IMPL_OP` statement, or one of its relatives."""

    macro: str
    op_type: str
    callbacks: frozenset[str]  # those of CALLBACKS that it registers
    location: Location
    is_compiled: bool  # false in a branch that these flags turn off


def read_registrations(
    path: Path, flags: Flags = NO_FLAGS, text: str | None = None
) -> list[Registration]:
    """The registrations in every branch of a file, and those that its macros expand to.

    `text` is the file's text, if the caller has read it already.
    """
    text = read_source(path) if text is None else text
    compiled = []
    with suppress(InputError):  # the compiler will say what is wrong
        expanded = "".join(Preprocessor(flags, _MACROS).run(path, text))
        compiled = list(_registrations(path, written_tokens(expanded), is_compiled=True))
    places = {each.location for each in compiled}
    written = _registrations(path, written_tokens(text), is_compiled=False)
    return [*compiled, *(each for each in written if each.location not in places)]


def _registrations(
    path: Path, tokens: Iterable[tuple[str, int]], *, is_compiled: bool
) -> Iterator[Registration]:
    listed = list(tokens)
    words = [word for word, _ in listed]
    for index, (word, line) in enumerate(listed):
        if word in _MACROS and words[index + 1 : index + 4 : 2] == ["(", ")"]:
            statement = itertools.takewhile(";".__ne__, words[index:])
            methods = frozenset(b for a, b in itertools.pairwise(statement) if a == ".")
            at = Location(str(path), line)
            yield Registration(word, words[index + 2], methods & {*CALLBACKS}, at, is_compiled)
