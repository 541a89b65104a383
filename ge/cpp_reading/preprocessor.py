"""C++ up to its syntax: tokens, comments, conditions and macros, which tree-sitter leaves alone.

Every line keeps its number. An included file gives its macros and nothing else.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from gentask.ge.cpp_reading.expressions import UnknownValue, evaluate_text
from gentask.ge.cpp_reading.source import read_source, require_text
from gentask.ge.errors import InputError, Location
from gentask.ge.files import UnreadableFile

MACRO_DEPTH = 64
EXPANDED_CHARACTERS = 2_000_000
INCLUDED_FILES = 64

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
# The readers look for these, so GE's own definitions of them must not be expanded.
_GE_MACROS = frozenset(
    {
        "REG_OP",
        "OP_END_FACTORY_REG",
        "OP_ADD",
        "ATTR",
        "REQUIRED_ATTR",
        "DATATYPE",
        "OPTIONAL_INPUT",
    }
    | {prefix + name for prefix in ("", "DYNAMIC_") for name in ("INPUT", "OUTPUT", "GRAPH")}
)
_DECLARING = _GE_MACROS | {"Input", "Output", "Attr", "AddConfig", "HcclGroup"}


def split_call(tokens: Sequence[str], start: int) -> tuple[list[list[str]], int] | None:
    """The arguments of a macro whose `(` is next from `start` on, and where they end."""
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
    """Each token with its line, whatever the macros are. Comments and `#if 0` are left out."""
    number, depth_when_off, depth = 1, 0, 0
    for line in _lines(text):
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
    """Arguments with their commas back, as `__VA_ARGS__` has them."""
    return [token for argument in arguments for token in (",", *argument)][1:]


@attrs.frozen
class _Macro:
    parameters: tuple[str, ...] | None
    body: tuple[str, ...]


@attrs.define
class _Branch:
    location: Location
    is_active: bool
    is_settled: bool  # an earlier branch was taken, or the whole `#if` is skipped
    is_quiet: bool  # skipping it needs no warning


@attrs.define
class Preprocessor:
    """Sees a file as a compiler would that is given no `-D` and no `-I`."""

    warnings: list[str] = attrs.Factory(list)
    _macros: dict[str, _Macro] = attrs.Factory(dict)
    _included: set[Path] = attrs.Factory(set)
    _budget: int = EXPANDED_CHARACTERS

    def run(self, path: Path, text: str) -> list[str]:
        """The tokens of the code that is compiled. Comments have become white space."""
        self._included.add(path.resolve())
        done: list[str] = []
        for line, code in self._stretches(path, text):
            expanded: list[str] = []
            try:
                self._expand(code, frozenset(), 0, expanded)
            except InputError as error:
                raise error.at(Location(str(path), line + "".join(expanded).count("\n"))) from None
            done += expanded
        _refuse_stray_bytes(path, done)
        return done

    def _stretches(self, path: Path, text: str) -> Iterator[tuple[int, list[str]]]:
        """Obey the directives, and yield each run of code in which the macros stay the same."""
        branches: list[_Branch] = []
        code: list[str] = []
        first_line = number = 1
        for line in _lines(text):
            written = "".join(line)
            breaks, is_directive = written.count("\n"), written.lstrip().startswith("#")
            is_active = not branches or branches[-1].is_active
            words = [token for token in line if not token.isspace()] if is_directive else []
            if is_active and not is_directive:
                code += line
            else:
                code.append(" " + "\n" * breaks)
            if is_directive and len(words) > 1:
                here = Location(str(path), number)
                try:
                    if words[1].startswith(("if", "el", "endif")):
                        self._branch(words[1], words[2:], branches, here)
                    elif is_active and words[1] in ("define", "undef", "include") and words[2:]:
                        yield first_line, code
                        code, first_line = [], number + breaks
                        self._obey(words[1], line[line.index(words[2], 2) :], path)
                except InputError as error:
                    raise error.at(here) from None
            elif not is_active and not branches[-1].is_quiet and _DECLARING.intersection(line):
                branches[-1].is_quiet = True
                reason = "skipped declarations: this branch is off when no macro is predefined"
                self.warnings.append(f"{branches[-1].location}: {reason}")
            number += breaks
        yield first_line, code

    def _branch(self, name: str, words: list[str], branches: list[_Branch], at: Location) -> None:
        if name.startswith("if"):
            outer = branches[-1] if branches and not branches[-1].is_active else None
            branches.append(_Branch(at, False, bool(outer), bool(outer and outer.is_quiet)))
        elif not branches:
            raise InputError(f"#{name} has no #if")
        if name == "endif":
            branches.pop()
            return
        branch = branches[-1]
        if branch.is_settled or name == "else":
            branch.is_active = not branch.is_settled
        elif name.endswith("def"):
            branch.is_active = ("".join(words[:1]) in self._macros) != name.endswith("ndef")
        else:
            branch.is_active = self._holds(words)
        branch.is_settled |= branch.is_active
        branch.is_quiet |= words in (["0"], ["1"])
        branch.location = at

    def _holds(self, words: list[str]) -> bool:
        text = re.sub(
            r"\bdefined (?:\( (\w+) \)|(\w+))",
            lambda match: str(int((match[1] or match[2]) in self._macros)),
            " ".join(words),
        )
        expanded: list[str] = []
        self._expand(_tokens(text), frozenset(), 0, expanded)
        known = ("0" if word.isidentifier() and word != "true" else word for word in expanded)
        try:
            return bool(evaluate_text("".join(known)))
        except UnknownValue:
            return False

    def _obey(self, directive: str, operands: list[str], path: Path) -> None:
        name = operands[0]
        if directive == "include":
            if name.startswith('"'):
                self._include(path.parent / name.strip('"'))
        elif directive == "undef":
            self._macros.pop(name, None)
        elif name.isidentifier() and name not in _GE_MACROS:
            call = split_call(operands, 1) if operands[1:2] == ["("] else None
            parameters = call and tuple("".join(each).strip() for each in call[0])
            self._macros[name] = _Macro(parameters, _tightened(operands[call[1] if call else 1 :]))

    def _include(self, path: Path) -> None:
        try:
            if path.is_file() and path.resolve() not in self._included:
                self._included.add(path.resolve())
                if len(self._included) <= INCLUDED_FILES:
                    own_warnings = len(self.warnings)
                    for _ in self._stretches(path, read_source(path)):
                        pass
                    del self.warnings[own_warnings:]
        except UnreadableFile:
            raise
        except (OSError, InputError):
            pass  # like a header that is elsewhere: the rest of its macros stay unknown

    def _expand(
        self, tokens: Sequence[str], open_macros: frozenset[str], depth: int, out: list[str]
    ) -> None:
        if depth > MACRO_DEPTH:
            raise InputError(f"macros are nested more than {MACRO_DEPTH} deep")
        if self._macros.keys().isdisjoint(tokens):
            out += tokens
            return
        index = 0
        while index < len(tokens):
            name, index = tokens[index], index + 1
            macro = None if name in open_macros else self._macros.get(name)
            call = split_call(tokens, index) if macro and macro.parameters else None
            if macro is None or (macro.parameters and call is None):
                out.append(name)
                continue
            arguments, end = call or ([], index)
            self._spend(end - index + 1)
            body = self._substituted(macro, arguments, open_macros, depth)
            out.append(" ")
            self._expand(body, open_macros | {name}, depth + 1, out)
            out.append(" " + "\n" * "".join(tokens[index:end]).count("\n"))
            index = end

    def _substituted(
        self, macro: _Macro, arguments: list[list[str]], open_macros: frozenset[str], depth: int
    ) -> list[str]:
        parameters = macro.parameters or ()
        values = dict(zip(parameters, arguments, strict=False))
        if "..." in parameters:
            values["__VA_ARGS__"] = joined(arguments[len(parameters) - 1 :])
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
        return _tokens("".join(pieces))

    def _spend(self, characters: int) -> None:
        self._budget -= characters
        if self._budget < 0:
            raise InputError(f"macros expand to more than {EXPANDED_CHARACTERS} characters")


def _refuse_stray_bytes(path: Path, tokens: list[str]) -> None:
    """Outside a literal, a compiler refuses them too. Each is a token of its own."""
    line = 1
    for token in tokens:
        if len(token) == 1 and not token.isascii():
            require_text(token, Location(str(path), line))
        line += token.count("\n")


def _tokens(text: str) -> list[str]:
    return [
        " " + "\n" * token.count("\n") if token.startswith(("//", "/*")) else token
        for token, _ in _TOKEN.findall(text)
    ]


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


def _lines(text: str) -> Iterator[list[str]]:
    """The tokens of each logical line: a comment or a backslash may carry one over a break."""
    text = _CONTINUED_LINE.sub(
        lambda line: re.sub(r"\\[ \t]*\n", "", line[0]) + "\n" * line[0].count("\n"), text
    )
    tokens = _tokens(text + "\n")
    start = 0
    for index, token in enumerate(tokens, 1):
        if token == "\n" or index == len(tokens):
            yield tokens[start:index]
            start = index
