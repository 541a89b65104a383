"""Finding what the shell's environment decided while a module was imported.

Such a value would be fixed in the C++, though GE runs in another shell. The search reads the
module's text. If a statement uses the environment, or a name that depends on it, then every name
that the statement assigns or may change depends on the environment too.
"""

import ast
import copy
import linecache
import logging
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import FunctionType, ModuleType

import attrs

from gentask import ge
from gentask.codegen.lowering import syntax
from gentask.codegen.lowering.source import Refusal, parse
from gentask.ge.errors import Location

_READERS = {"environ", "environb", "getenv", "getenvb", "expandvars", "expanduser"}
_REGISTRATIONS = ("calc_op_param", "generate_task")
_UNCHANGING = (int, float, str, bytes, tuple, frozenset, FunctionType, type(None))
_COMPOUND = (
    ast.If
    | ast.For
    | ast.While
    | ast.With
    | ast.Try
    | ast.Match
    | ast.ExceptHandler
    | ast.match_case
)
_HINT = "Read the variable in the callback, with context.getenv(name)."


@attrs.define
class _Names:
    """How the names of one file depend on the environment. A location says from which line."""

    file: str
    modules: dict[str, "_Names | None"] = attrs.Factory(dict)  # None stands for `os`
    imported: set[str] = attrs.Factory(set)  # names of `os.getenv`, `os.environ` and so on
    # What the statements that depend on the environment do:
    decided: dict[str, Location] = attrs.Factory(dict)  # the names that they assign
    changed: dict[str, Location] = attrs.Factory(dict)  # those that they change, call or pass on
    registered: dict[str, Location] = attrs.Factory(dict)  # the operators that they give callbacks
    readers: set[str] = attrs.Factory(set)  # functions and classes that use it when they are called
    code: dict[str, ast.stmt] = attrs.Factory(dict)  # the statement that last assigned each name

    def take_over(self, module: "_Names", original: str, name: str) -> None:
        """Follow `from module import original as name`."""
        for ours, theirs in (self.decided, module.decided), (self.changed, module.changed):
            if original in theirs:
                ours[name] = theirs[original]
        if original in module.readers:
            self.readers.add(name)


class Environment:
    """Refuses the names that depend on the environment. It reads each file once."""

    def __init__(self) -> None:
        self._files: dict[str, _Names] = {}

    def check_name(self, function: FunctionType, name: str, value: object) -> None:
        """Check a name that `function` reads from its module or its closure."""
        names = self._of_file(function.__code__.co_filename)
        if name in function.__code__.co_freevars:
            names = self._inside(names, function.__code__.co_firstlineno)
        _check(names, name, value)

    def check_attribute(self, module: ModuleType, name: str, value: object) -> None:
        if module.__name__.partition(".")[0] not in ("gentask", *sys.stdlib_module_names):
            _check(self._of_file(getattr(module, "__file__", None) or ""), name, value)

    def check_operator(self, op: ge.Operator, callback_file: str) -> None:
        """Refuse callbacks that the environment chose, or gave their arguments."""
        home = op.location or Location("")
        for file in dict.fromkeys((home.file, callback_file)):
            names = self._inside(self._of_file(file), home.line if file == home.file else 0)
            for name, place in (names.changed | names.registered).items():
                made = names.code.get(name)
                is_made_here = made and file == home.file and _spans(made, home.line)
                if is_made_here or (made is None and name in names.registered):
                    reason = f"the callbacks of {op.type} depend on the environment of this shell"
                    raise Refusal(reason, place, hint=_HINT)

    def _of_file(self, file: str) -> _Names:
        if file not in self._files:
            self._files[file] = names = _Names(file)
            text = "".join(linecache.getlines(file))
            for _ in range(2):  # a function may use one that is defined after it
                self._run(names, parse(text).tree.body, is_decided=False)
        return self._files[file]

    def _inside(self, module: _Names, line: int) -> _Names:
        """The names as they are inside the functions that contain this line."""
        names = copy.copy(module)
        for field in attrs.fields(_Names):
            setattr(names, field.name, copy.copy(getattr(module, field.name)))
        for node in ast.walk(parse("".join(linecache.getlines(module.file))).tree):
            if isinstance(node, ast.FunctionDef) and node.lineno < line and _spans(node, line):
                if place := module.changed.get(node.name) or module.decided.get(node.name):
                    names.decided |= dict.fromkeys(syntax.parameter_names(node), place)
                self._run(names, node.body, is_decided=False)
        return names

    def _run(self, names: _Names, body: Iterable[ast.AST], *, is_decided: bool) -> None:
        """Follow the statements. With `is_decided`, the environment decides whether they run."""
        for node in body:
            match node:
                case ast.If(ast.Compare(ast.Name("__name__"))):
                    continue
                case ast.Import() | ast.ImportFrom() if not is_decided:
                    self._import(names, node)
                case _ if isinstance(node, _COMPOUND):
                    parts, head = list(ast.iter_child_nodes(node)), syntax.head_of(node)
                    inner = [part for part in parts if part not in head]
                    deciding = parts if isinstance(node, ast.Try) and node.handlers else head
                    if chosen := is_decided or _uses(names, _run_at_once(*deciding)):
                        _note(names, head, getattr(node, "lineno", 0))
                    self._run(names, inner, is_decided=chosen)
                case ast.stmt():
                    names.code |= dict.fromkeys(syntax.assigned_names(node), node)
                    if is_decided or _uses(names, _run_at_once(node)):
                        _note(names, [node], node.lineno)
                    if _uses(names, ast.walk(node)):
                        names.readers.update(syntax.assigned_names(node))

    def _import(self, names: _Names, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            name = alias.asname or alias.name
            if isinstance(node, ast.Import):
                if alias.name.partition(".")[0] == "os":
                    names.modules[alias.asname or "os"] = None
                elif found := self._find(names.file, alias.name, 0):
                    names.modules[name] = found
            elif node.module in ("os", "os.path"):
                names.modules |= {name: None} if alias.name == "path" else {}
                for reader in _READERS if name == "*" else _READERS & {alias.name}:
                    names.imported.add(alias.asname or reader)
            elif found := self._find(names.file, f"{node.module or ''}.{alias.name}", node.level):
                names.modules[name] = found
            elif found := self._find(names.file, node.module or "", node.level):
                everything = [*found.decided, *found.changed, *found.readers]
                for original in everything if name == "*" else [alias.name]:
                    names.take_over(found, original, alias.asname or original)

    def _find(self, importer: str, module: str, level: int) -> _Names | None:
        parts = [part for part in module.split(".") if part]
        if not level and parts[0] == "gentask":
            return None
        near = list(Path(importer).parents)
        far = [] if parts[:1] and parts[0] in sys.stdlib_module_names else map(Path, sys.path)
        for folder in near[level - 1 : level] if level else [*near, *far]:
            path = folder.joinpath(*parts)
            for file in (path / "__init__.py", path.with_name(f"{path.name}.py")):
                if "site-packages" not in file.parts and file.is_file():
                    return self._of_file(str(file))
        return None


def _check(names: _Names, name: str, value: object) -> None:
    place = names.decided.get(name)
    if not isinstance(value, (*_UNCHANGING, ge.Operator)):
        place = place or names.changed.get(name)
    if place and not isinstance(value, logging.Logger | ModuleType):
        raise Refusal(f"{name} depends on the environment of this shell, at {place}", hint=_HINT)


def _spans(node: ast.stmt, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or 0)


def _run_at_once(*nodes: ast.AST) -> Iterator[ast.AST]:
    """All nodes that run when these statements run. That leaves out the bodies of functions."""
    for node in nodes:
        yield node
        match node:
            case ast.FunctionDef() | ast.Lambda():
                decorators = getattr(node, "decorator_list", [])
                yield from _run_at_once(*syntax.defaults_of(node).values())
                yield from _run_at_once(*(ast.Call(each, [], []) for each in decorators))
            case ast.Call(ast.Attribute(attr=role), given) if role in _REGISTRATIONS:
                yield node.func
                yield from _run_at_once(*given)
            case _:
                yield from _run_at_once(*ast.iter_child_nodes(node))


def _uses(names: _Names, nodes: Iterable[ast.AST]) -> bool:
    """Whether any of the nodes reads the environment, or a name that depends on it."""
    packages = {module.partition(".")[0] for module in names.modules}
    for node in nodes:
        match node:
            case ast.Name(name, ast.Load()):
                is_data = isinstance(names.code.get(name), ast.Assign | ast.AnnAssign)
                if (
                    name in names.decided
                    or name in names.imported
                    or (name in names.changed and is_data)
                ):
                    return True
            case ast.Attribute(owner, name) if _root(owner) in packages:
                module = names.modules.get(ast.unparse(owner))
                if name in ([*module.decided, *module.readers] if module else _READERS):
                    return True
            case ast.Call(function, given) if getattr(function, "attr", "") not in _REGISTRATIONS:
                if names.readers & {_root(part) for part in (function, *given)}:
                    return True
    return False


def _root(node: ast.AST) -> str:
    """The name `a` in `a.b[c].d`; empty if the expression does not start with a name."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _note(names: _Names, statements: list[ast.AST], line: int) -> None:
    """These statements depend on the environment, and so does each function that they call."""
    place = Location(names.file, line)
    for name in syntax.assigned_names(*statements):
        names.decided.setdefault(name, place)
    pending, own = list(_run_at_once(*statements)), set[str]()
    while pending:
        match node := pending.pop():
            case ast.Global(assigned):
                names.decided |= dict.fromkeys(assigned, place)
            case ast.Attribute(owner, role) if role in _REGISTRATIONS:
                names.registered.setdefault(_root(owner), place)
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                names.changed.setdefault(_root(node), place)
            case ast.Call(function, given):
                for name in {_root(part) for part in (function, *given)} - own:
                    names.changed.setdefault(name, place)
                    own.add(name)
                    called = names.code.get(name)
                    if isinstance(called, ast.FunctionDef) and name == _root(function):
                        lines = [g for g in ast.walk(called) if isinstance(g, ast.Global)]
                        own |= syntax.local_names(called) - {n for g in lines for n in g.names}
                        pending += _run_at_once(*called.body)
