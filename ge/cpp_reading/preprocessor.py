"""The C++ preprocessor: conditions, includes and macros, none of which tree-sitter handles.

Every line keeps its number. The macros of an included file are used, but its code is read only on
request.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import attrs

from gentask.ge.cpp_flags import NO_FLAGS, Flags
from gentask.ge.cpp_reading.expressions import WORD_OPERATORS, UnknownValue, evaluate_text
from gentask.ge.cpp_reading.macros import Macros
from gentask.ge.cpp_reading.source import read_source, require_text
from gentask.ge.cpp_reading.tokens import logical_lines, tokens_of
from gentask.ge.errors import InputError, Location
from gentask.ge.files import UnreadableFile

INCLUDED_FILES = 64

_PREDEFINED = ("__cplusplus=201703L",)  # CANN builds with C++17
_KEYWORDS_IN_CONDITIONS = frozenset({"true", "false", *WORD_OPERATORS})
_DEFINED = re.compile(r"\bdefined (?:\( (\w+) \)|(\w+))")
_HAS_INCLUDE = re.compile(r"""\b__has_include \( ("[^"]*"|<[^>]*>) \)""")


class _Piece(NamedTuple):
    """One directive, or all the code between two."""

    line: int
    breaks: int  # the number of line breaks in it
    tokens: list[str]
    directive: str | None  # its name; None for code
    operands: list[str]


@attrs.define
class Branch:
    """One arm of an `#if`, `#elif` or `#else`. The code around the whole `#if` is compiled."""

    location: Location
    is_on: bool
    unknown: frozenset[str]  # the undefined macros that decided it, earlier arms included
    rival: Location | None  # the earlier arm that was taken in its place
    words: set[str] = attrs.Factory(set)  # of its code and its directives

    @property
    def assumptions(self) -> dict[Location, bool]:
        """What to give a `Preprocessor` as `assumed`, to turn this arm on."""
        return {self.location: True} | ({self.rival: False} if self.rival else {})


@attrs.define
class Preprocessor:
    """Preprocesses one file, as a compiler with these `flags` would.

    The macros in `kept` are never expanded, since the caller looks for them. `assumed` overrides
    the conditions at some places. With `expands_includes`, the code of each included file goes to
    `included_code`.
    """

    flags: Flags = NO_FLAGS
    kept: frozenset[str] = frozenset()
    assumed: Mapping[Location, bool] = attrs.Factory(dict)
    expands_includes: bool = False
    follows_includes: bool = True
    branches: list[Branch] = attrs.Factory(list)
    included_code: dict[Path, list[str]] = attrs.Factory(dict)
    files: set[Path] = attrs.Factory(set)  # that were looked for, whether they exist or not
    includes: list[Location] = attrs.Factory(list)  # the place of each `#include` that is compiled
    _macros: Macros = attrs.Factory(Macros)
    _included: set[Path] = attrs.Factory(set)

    def run(self, path: Path, text: str) -> list[str]:
        """The tokens of the code that is compiled. Comments have become white space."""
        for define in (*_PREDEFINED, *self.flags.defines):
            name, is_given, value = define.partition("=")
            self._macros.define(tokens_of(f"{name} {value if is_given else 1}"))
        self.files.add(path)
        self._included.add(path.resolve())
        done = self._code(path, text)
        if not text.isascii():
            _refuse_stray_bytes(path, done)
        return done

    def _code(self, path: Path, text: str) -> list[str]:
        done: list[str] = []
        for line, code in self._stretches(path, text):
            expanded: list[str] = []
            try:
                self._macros.expand(code, expanded)
            except InputError as error:
                raise error.at(Location(str(path), line + "".join(expanded).count("\n"))) from None
            done += expanded
        return done

    def _stretches(self, path: Path, text: str) -> Iterator[tuple[int, list[str]]]:
        """Obey the directives, and yield each run of code in which the macros stay the same."""
        arms: list[Branch | None] = []  # None inside an arm that is off
        code: list[str] = []
        first_line = 1
        for piece in _pieces(text):
            is_on = not arms or bool(arms[-1] and arms[-1].is_on)
            code += (
                piece.tokens if is_on and piece.directive is None else [" " + "\n" * piece.breaks]
            )
            name, here = piece.directive or "", Location(str(path), piece.line)
            if name in ("define", "undef", "include") and is_on and piece.operands:
                yield first_line, code
                code, first_line = [], piece.line + piece.breaks
            try:
                if name.startswith("if"):
                    arms.append(self._arm(piece, None, here) if is_on else None)
                elif name.startswith(("el", "endif")):
                    if not arms:
                        raise InputError(f"#{name} has no #if")
                    earlier = arms.pop()
                    if name != "endif":
                        arms.append(earlier and self._arm(piece, earlier, here))
                else:
                    for arm in filter(None, arms):
                        arm.words.update(piece.tokens)
                    if is_on and piece.operands:
                        self._obey(name, piece.operands, here)
            except InputError as error:
                raise error.at(here) from None
        # Real headers do lack an #endif. That does no harm unless it hides the rest of the file.
        for arm in filter(None, arms):
            if not arm.is_on:
                raise InputError("this branch has no #endif", arm.location)
        yield first_line, code

    def _arm(self, piece: _Piece, earlier: Branch | None, at: Location) -> Branch:
        words = [token for token in piece.operands if not token.isspace()]
        name, unknown = piece.directive or "", set(earlier.unknown if earlier else ())
        if name.endswith("ndef"):
            words = ["!", "defined", *words[:1]]
        elif name.endswith("def"):
            words = ["defined", *words[:1]]
        rival = (earlier.location if earlier.is_on else earlier.rival) if earlier else None
        holds = not rival and (name == "else" or self._holds(words, Path(at.file), unknown))
        arm = Branch(at, not rival and self.assumed.get(at, holds), frozenset(unknown), rival)
        self.branches.append(arm)
        return arm

    def _holds(self, words: list[str], path: Path, unknown: set[str]) -> bool:
        def defined(match: re.Match[str]) -> str:
            name = match[1] or match[2]
            is_defined = name in self._macros or name in self.kept
            unknown.update(() if is_defined else [name])
            return str(int(is_defined))

        text = _HAS_INCLUDE.sub(lambda m: str(int(bool(self._find(m[1], path)))), " ".join(words))
        expanded: list[str] = []
        self._macros.expand(tokens_of(_DEFINED.sub(defined, text)), expanded)
        undefined = {word for word in expanded if word.isidentifier()} - _KEYWORDS_IN_CONDITIONS
        unknown |= undefined
        return _is_true("".join("0" if word in undefined else word for word in expanded))

    def _obey(self, directive: str, operands: list[str], at: Location) -> None:
        name = operands[0]
        if directive == "include":
            self.includes.append(at)
            if self.follows_includes:
                self._include("".join(operands), Path(at.file))
        elif directive == "undef":
            self._macros.undefine(name)
        elif directive == "define" and name.isidentifier() and name not in self.kept:
            self._macros.define(operands)

    def _find(self, operand: str, includer: Path) -> Path | None:
        name = operand.strip()[1:-1].strip()
        for path in self.flags.places_of(name, includer, is_quoted=operand.startswith('"')):
            self.files.add(path)
            if path.is_file():
                return path
        return None

    def _include(self, operand: str, includer: Path) -> None:
        try:
            path = self._find(operand, includer)
            if not path or path.resolve() in self._included or len(self._included) > INCLUDED_FILES:
                return
            self._included.add(path.resolve())
            text = read_source(path)
            if self.expands_includes:
                self.included_code[path] = self._code(path, text)
            else:
                for _ in self._stretches(path, text):
                    pass
        except UnreadableFile:
            raise
        except (OSError, InputError):
            pass  # as with a header that is not found, the rest of its macros stay undefined


def written_includes(text: str) -> Iterator[tuple[str, bool]]:
    """The name in each `#include` of any branch, and whether it is in quotes."""
    for piece in _pieces(text):
        if piece.directive == "include" and piece.operands:
            yield "".join(piece.operands).strip()[1:-1], piece.operands[0].startswith('"')


@lru_cache(maxsize=1024)
def _is_true(condition: str) -> bool:
    try:
        return bool(evaluate_text(condition))
    except UnknownValue:
        return False


@lru_cache(maxsize=2 * INCLUDED_FILES)  # operators share headers
def _pieces(text: str) -> list[_Piece]:
    pieces: list[_Piece] = []
    code: list[str] = []
    start = number = 1
    for line in logical_lines(text):
        written = "".join(line)
        breaks = written.count("\n")
        if written.lstrip().startswith("#"):
            pieces.append(_Piece(start, number - start, code, None, []))
            at = [index for index, token in enumerate(line) if not token.isspace()]
            name, operands = line[at[1]] if at[1:] else "", line[at[2] :] if at[2:] else []
            pieces.append(_Piece(number, breaks, line, name, operands))
            code, start = [], number + breaks
        else:
            code += line
        number += breaks
    return [*pieces, _Piece(start, number - start, code, None, [])]


def _refuse_stray_bytes(path: Path, tokens: list[str]) -> None:
    """Refuse bytes that are not UTF-8 and stand outside any literal, as a compiler does."""
    line = 1
    for token in tokens:
        if len(token) == 1 and not token.isascii():  # each such byte is a token of its own
            require_text(token, Location(str(path), line))
        line += token.count("\n")
