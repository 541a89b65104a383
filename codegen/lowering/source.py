"""The text of a live Python function, and what its names refer to."""

import ast
import builtins
import copy
import inspect
import linecache
import warnings
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property, lru_cache
from types import CodeType, FunctionType

import attrs

from gentask.codegen.lowering import syntax
from gentask.codegen.lowering.authors import is_gentasks
from gentask.ge.errors import InputError, Location


class Refusal(InputError):
    """Code that cannot be translated. `hint` says what to write instead."""

    # True once it has left the expression that raised it. See `unions.lower_for_each_type`.
    is_from_operand = False


def an(thing: object) -> str:
    """The name of a type with its article, for a message.

    >>> an("int"), an("str"), an("None")
    ('an int', 'a str', 'None')
    """
    name = str(thing)
    if name == "None":
        return name
    return f"an {name}" if name.lower().startswith(tuple("aeio")) else f"a {name}"


class FunctionSource:
    """A live function, or a `def` or lambda that is nested in it."""

    def __init__(
        self,
        function: FunctionType,
        node: syntax.Definition | None = None,
        name: str = "",
        free: Iterable[str] = (),
        cells: Iterable[str] = (),
    ) -> None:
        """The other arguments describe a nested function.

        `free` are the outer variables that it uses. `cells` are those of them that some nested
        function assigns.
        """
        self.function = function
        self.is_nested = node is not None
        self.is_ours = is_gentasks(function)
        self.file = function.__code__.co_filename
        self._lines = linecache.getlines(self.file, function.__globals__)
        self.node = node or _definition(function, "".join(self._lines))
        self.name = name or function.__code__.co_name.replace("<lambda>", "callback")
        self.doc = "" if isinstance(self.node, ast.Lambda) else ast.get_docstring(self.node) or ""
        self.body = syntax.body_of(self.node)
        self.free = sorted(free)
        self.parameters = [*self.free, *syntax.parameter_names(self.node)]
        own = syntax.local_names(self.node)
        self.local_names = own | set(self.free)
        self.assignments = Counter(syntax.assigned_names(*self.body))
        self.cells = set(cells) | (own & syntax.nonlocal_names(*ast.walk(self.node)))
        inside = list(syntax.own_nodes(*self.body))
        self.deleted = {
            n.id for n in inside if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Del)
        }
        self.deleted |= {n.name for n in inside if isinstance(n, ast.ExceptHandler) and n.name}
        self._derived: dict[Hashable, FunctionSource] = {}

    def nested(
        self,
        key: Hashable,
        node: syntax.Definition,
        name: str,
        free: set[str],
        cells: set[str],
    ) -> "FunctionSource":
        """A nested function. Each `key` always gives one object, so its type never changes."""
        key = key, *sorted(free)
        if key not in self._derived:
            self._derived[key] = FunctionSource(self.function, node, name, free, cells & free)
        return self._derived[key]

    def with_body(self, body: list[ast.stmt], name: str) -> "FunctionSource":
        """This live function with another body. The first body under each name is kept."""
        if name not in self._derived:
            node = copy.copy(self.node)
            assert isinstance(node, ast.FunctionDef)
            node.body = body
            self._derived[name] = source = FunctionSource(self.function, node, name)
            source.is_nested = False
        return self._derived[name]

    @cached_property
    def is_generator(self) -> bool:
        return any(isinstance(n, ast.Yield | ast.YieldFrom) for n in syntax.own_nodes(*self.body))

    @cached_property
    def signature(self) -> inspect.Signature:
        """The signature of the code itself, whatever `functools.wraps` has copied onto it.

        In a nested function's signature, each default is a syntax node.
        """
        if not self.is_nested:
            live = self.function
            bare = FunctionType(live.__code__, {}, None, live.__defaults__, live.__closure__)
            bare.__kwdefaults__ = live.__kwdefaults__
            return inspect.signature(bare)
        given, defaults, kinds = self.node.args, syntax.defaults_of(self.node), inspect.Parameter
        groups = (
            (given.posonlyargs, kinds.POSITIONAL_ONLY),
            (given.args, kinds.POSITIONAL_OR_KEYWORD),
            ([given.vararg], kinds.VAR_POSITIONAL),
            (given.kwonlyargs, kinds.KEYWORD_ONLY),
            ([given.kwarg], kinds.VAR_KEYWORD),
        )
        return inspect.Signature(
            [
                inspect.Parameter(one.arg, kind, default=defaults.get(one.arg, kinds.empty))
                for group, kind in groups
                for one in group
                if one
            ]
        )

    def location(self, node: ast.AST) -> Location:
        line, start = getattr(node, "lineno", self.node.lineno), getattr(node, "col_offset", 0)
        text = self._lines[line - 1].rstrip().encode()  # the offsets count bytes
        is_one_line = getattr(node, "end_lineno", 0) == line
        end = getattr(node, "end_col_offset", None) if is_one_line else None
        # Before Python 3.12, the offsets inside an f-string can point into a character.
        column, width = (
            len(part.decode(errors="ignore")) for part in (text[:start], text[start:end])
        )
        return Location(self.file, line, column, width)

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


@attrs.frozen
class ParsedFile:
    tree: ast.Module
    definitions: dict[tuple[str, int], list[syntax.Definition]]  # by name and first line
    code: dict[tuple[str, int], list[CodeType]]  # their compiled code, under the same keys


def _definition(function: FunctionType, text: str) -> syntax.Definition:
    """The syntax that compiles to the very code that the function runs."""
    code = function.__code__
    key = code.co_name, code.co_firstlineno
    place = Location(code.co_filename, code.co_firstlineno)
    if code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        raise Refusal("`async` cannot be translated", place, hint="Write a plain function.")
    if not text:
        reason = f"the source of {code.co_name} cannot be found"
        raise Refusal(reason, place, hint="Define it with `def`, in a file.")
    parsed = parse(text)
    nodes, compiled = parsed.definitions.get(key, []), parsed.code.get(key, [])
    if code not in compiled and _is_rewritten_by_pytest(function):
        compiled = [code for other in compiled if _outline(other) == _outline(code)]
    if code not in compiled:
        reason = f"{code.co_name} differs from the text that is now in its file"
        raise Refusal(reason, place, hint="The file has changed since its import. Load it again.")
    if len(nodes) > 1:
        nodes = [node for node in nodes if isinstance(node, ast.Lambda) and _is_code_of(code, node)]
    if len({ast.dump(node) for node in nodes}) != 1:
        reason = "this line has several lambdas, and it is not known which one is meant"
        raise Refusal(reason, place, hint="Give each a line of its own.")
    return nodes[0]


def _is_rewritten_by_pytest(function: FunctionType) -> bool:
    return "@pytest_ar" in function.__code__.co_names


def _outline(code: CodeType) -> object:
    """The parts that pytest does not change when it rewrites the `assert`s of a function."""
    return code.co_argcount, {name for name in code.co_varnames if name.isidentifier()}


def _is_code_of(code: CodeType, node: ast.Lambda) -> bool:
    """Whether `code` was compiled from this lambda. It needs the columns of Python 3.11."""
    body = node.body
    place = body.lineno, body.end_lineno, body.col_offset, body.end_col_offset
    positions = [one for one in getattr(code, "co_positions", list)() if one[3]]
    return place in positions and all(
        (one[0], one[2]) >= (node.lineno, node.col_offset) for one in positions
    )


@lru_cache(maxsize=64)
def parse(text: str) -> ParsedFile:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # importing the file has shown them already
            tree = ast.parse(text)
            module = compile(tree, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):  # it was edited after its import
        return ParsedFile(ast.Module([], []), {}, {})
    parsed = ParsedFile(tree, {}, {})
    for code in _code_in(module):
        parsed.code.setdefault((code.co_name, code.co_firstlineno), []).append(code)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            first_line = (node.decorator_list[0] if node.decorator_list else node).lineno
            parsed.definitions.setdefault((node.name, first_line), []).append(node)
        elif isinstance(node, ast.Lambda):
            parsed.definitions.setdefault(("<lambda>", node.lineno), []).append(node)
        elif isinstance(node, ast.ClassDef):
            syntax.mangle_private_names(ast.Module([node], []))
    return parsed


def _code_in(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _code_in(inner)
