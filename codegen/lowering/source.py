"""The text of a live Python function, and what its names refer to."""

import ast
import builtins
import linecache
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import FunctionType

from gentask.codegen import ir
from gentask.ge.errors import InputError, Location

_OWN_SCOPES = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.Lambda)


class Refusal(InputError):
    """Code that cannot be translated. `hint` says what to write instead."""


class Lowered(ast.expr):
    """A value that has been lowered already, in a place where syntax is expected."""

    def __init__(self, value: ir.Expr) -> None:
        super().__init__()
        self.value = value


class FunctionSource:
    def __init__(self, function: FunctionType) -> None:
        self.function = function
        self.module = str(function.__globals__.get("__name__", ""))
        self.file = function.__code__.co_filename
        self._lines = linecache.getlines(self.file, function.__globals__)
        first_line = function.__code__.co_firstlineno
        found = _definitions("".join(self._lines)).get((function.__code__.co_name, first_line), [])
        if len(found) != 1:
            raise Refusal(
                f"the source of {function.__name__} cannot be found, or told from its neighbour's",
                Location(self.file, first_line),
                hint="Define it with `def`, in a file.",
            )
        self.node = found[0]
        if isinstance(self.node, ast.Lambda):
            self.doc = ""
            self.body: list[ast.stmt] = [ast.copy_location(ast.Return(self.node.body), self.node)]
        else:
            self.doc = ast.get_docstring(self.node) or ""
            self.body = self.node.body
        arguments = self.node.args
        named = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]
        self.parameters = [argument.arg for argument in named]
        self.local_names = {*self.parameters, *assigned_names(*self.body)}

    def location(self, node: ast.AST) -> Location:
        line, start = getattr(node, "lineno", self.node.lineno), getattr(node, "col_offset", 0)
        text = self._lines[line - 1].rstrip().encode()  # the offsets count bytes
        end = (
            getattr(node, "end_col_offset", None)
            if getattr(node, "end_lineno", 0) == line
            else None
        )
        return Location(self.file, line, len(text[:start].decode()), len(text[start:end].decode()))

    def look_up(self, name: str) -> object:
        """The value of a name that is not local. Raises LookupError."""
        code, cells = self.function.__code__, self.function.__closure__ or ()
        if name in code.co_freevars:
            try:
                return cells[code.co_freevars.index(name)].cell_contents
            except ValueError:
                raise LookupError(name) from None
        namespace = self.function.__globals__
        return namespace[name] if name in namespace else vars(builtins)[name]

    def remarks(self, node: ast.stmt, previous: ast.stmt | None) -> tuple[tuple[str, ...], bool]:
        """The comments above and beside a statement, and whether a blank line is above those."""
        if self._lines[node.lineno - 1].encode()[: node.col_offset].strip():
            return (), False  # it shares its line with an earlier statement
        floor = (previous.end_lineno or 0) if previous else self.node.lineno
        above = [line.strip() for line in self._lines[floor : node.lineno - 1]]
        comments: list[str] = []
        while above and above[-1].startswith("#"):
            comments.insert(0, above.pop())
        is_compound = hasattr(node, "body") or isinstance(node, ast.Match)
        if not is_compound and node.end_lineno:
            beside = self._lines[node.end_lineno - 1].encode()[node.end_col_offset :].strip()
            if beside.startswith(b"#") and not beside.startswith((b"# noqa", b"# type:")):
                comments.append(beside.decode())
        return tuple(line[1:].strip() for line in comments), above[-1:] == [""]


def assigned_names(*nodes: ast.AST) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif isinstance(node, ast.MatchAs | ast.FunctionDef | ast.ClassDef) and node.name:
            yield node.name
        if not isinstance(node, _OWN_SCOPES):
            yield from assigned_names(*ast.iter_child_nodes(node))


@lru_cache(maxsize=64)
def _definitions(text: str) -> dict[tuple[str, int], list[ast.FunctionDef | ast.Lambda]]:
    """A file's functions, by the name and first line that their code objects have."""
    found: dict[tuple[str, int], list[ast.FunctionDef | ast.Lambda]] = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # importing the file has shown them already
        tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            first_line = (node.decorator_list[0] if node.decorator_list else node).lineno
            found.setdefault((node.name, first_line), []).append(node)
        elif isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
    return found
