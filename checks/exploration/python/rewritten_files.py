"""The functions of a source file, each as Python compiled it and as rewritten for watching."""

import ast
import linecache
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from types import CodeType
from typing import Any

from gentask.checks.exploration.python.statements import FileRewriter

_PYTEST_NAME = "@pytest_ar"  # a name in each function whose asserts pytest has rewritten


class RewrittenFile:
    """The functions of one file. It has none if its text is missing or no longer compiles."""

    def __init__(self, file: str, lines: list[str], names: Mapping[str, object]) -> None:
        self.lines = lines
        self._plain: dict[object, list[CodeType]] = {}
        self._watched: dict[object, list[CodeType]] = {}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the import has shown them
            try:
                tree = ast.parse("".join(lines), file)
                plain = compile(tree, file, "exec", dont_inherit=True)
                rewriter = FileRewriter(file, lines, names)
                rewriter.rewrite_functions(tree)
                watched = compile(tree, file, "exec", dont_inherit=True)
            except (SyntaxError, RecursionError):
                return
        self._plain = _by_key(plain)
        self._watched = _by_key(_filled(watched, rewriter.constants))

    @property
    def rewritten(self) -> list[CodeType]:
        return [code for codes in self._watched.values() for code in codes]

    def of(self, code: CodeType) -> CodeType | None:
        """The rewritten form of `code`. None if the file lacks it, as after an edit."""
        key = _key(code)
        pairs = zip(self._plain.get(key, ()), self._watched.get(key, ()), strict=False)
        fitting = (watched for plain, watched in pairs if _is_same(code, plain))
        return next(
            (watched for watched in fitting if watched.co_freevars == code.co_freevars),
            None,
        )


_BY_PATH: dict[str, RewrittenFile] = {}


def rewritten_file(file: str, names: dict[str, Any]) -> RewrittenFile:
    """The file as rewritten, cached while its text stays. `names` are its module's globals."""
    linecache.checkcache(file)
    lines = linecache.getlines(file, names)
    if file not in _BY_PATH or _BY_PATH[file].lines != lines:
        _BY_PATH[file] = RewrittenFile(file, lines, names)
    return _BY_PATH[file]


def _is_same(code: CodeType, plain: CodeType) -> bool:
    return _spelling(code) == _spelling(plain) or any(
        _PYTEST_NAME in c.co_names for c in _nested(code)
    )


def _spelling(code: CodeType) -> object:
    constants = [_spelling(c) if isinstance(c, CodeType) else c for c in code.co_consts]
    return code.co_code, code.co_names, code.co_varnames, constants


def _filled(value: Any, constants: Mapping[object, object]) -> Any:
    """The code, with each placeholder replaced by the object that it stands for."""
    if isinstance(value, CodeType):
        return value.replace(co_consts=tuple(_filled(each, constants) for each in value.co_consts))
    return constants.get(value, value) if isinstance(value, str) else value


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _key(code: CodeType) -> object:
    return code.co_name, code.co_firstlineno


def _by_key(module: CodeType) -> dict[object, list[CodeType]]:
    """The code objects by name and line. Only lambdas and comprehensions can share a key."""
    codes = defaultdict(list)
    for code in _nested(module):
        codes[_key(code)].append(code)
    return codes
