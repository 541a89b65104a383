"""What a Python file imports, and from which folders, read without running it."""

import ast
import os
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

from gentask.ge import limits

_DEFINING_NAMES = {"Operator", "load_prototype", "calc_op_param", "generate_task"}
_FILE_RUNNERS = {"spec_from_file_location", "SourceFileLoader", "run_path", "run_module"}
_PATH_EDITS = ("path.insert", "path.append", "path.extend", "addsitedir")
_COMMENT_OR_TEXT = re.compile(r"""#[^\n]*|"{3}.*?"{3}|'{3}.*?'{3}|"[^"\n]*"|'[^'\n]*'""", re.DOTALL)
_STATEMENT = re.compile(
    r"(?:^|[;:])[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import\b[ \t(]*([\w., \t]*)", re.MULTILINE
)
_PATH_FUNCTIONS: dict[str, Callable[..., object]] = {
    **dict.fromkeys(("Path", "PurePath", "joinpath"), Path),
    **dict.fromkeys(("str", "fspath", "as_posix"), str),
    **dict.fromkeys(("abspath", "absolute"), os.path.abspath),
    **dict.fromkeys(("realpath", "resolve"), os.path.realpath),
    **dict.fromkeys(("cwd", "getcwd"), os.getcwd),
    "dirname": os.path.dirname,
    "expanduser": os.path.expanduser,
    "getenv": os.getenv,
    "join": os.path.join,
    "normpath": os.path.normpath,
    "with_name": lambda path, name: Path(path).with_name(name),
}


@attrs.frozen
class Import:
    """`from module import names`, or `import module` if there are none. `level` counts dots."""

    module: str
    names: tuple[str, ...] = ()
    level: int = 0


@attrs.define
class Imports:
    """What one file imports, and the signs that it defines an operator."""

    statements: list[Import] = attrs.Factory(list)
    folders: list[Path] = attrs.Factory(list)  # that the file adds to sys.path
    unknown_folder_line: int = 0  # where it adds a folder that is known only at run time
    unknown_module_line: int = 0  # where it imports a module that is known only at run time
    uses_defining_names: bool = False  # such as `Operator`, which any library may have
    has_definition: bool = False  # `ge.Operator` or a callback's decorator, which only gentask has


def read_imports(file: Path) -> Imports:
    """The imports of a file. It need not be valid Python. Raises OSError if it cannot be read."""
    with file.open("rb") as stream:
        data = stream.read(limits.FILE_BYTES)
    if len(data) <= limits.PYTHON_FILE_BYTES:
        unparsable = suppress(SyntaxError, ValueError, RecursionError, MemoryError)
        with unparsable, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _from_tree(ast.parse(data), file)
    # In UTF-16, the ASCII of an import has NULs between its letters.
    return _from_text(data.replace(b"\0", b"").decode("ascii", "ignore").replace("\r", "\n"))


def _from_text(text: str) -> Imports:
    """Find the import statements with a pattern, in a file that cannot be parsed."""
    found = Imports()
    for dots, module, listed in _STATEMENT.findall(_COMMENT_OR_TEXT.sub("", text)):
        names = tuple(part.split()[0] for part in listed.split(",") if part.strip())
        if dots or module:
            found.statements.append(Import(module, names, len(dots)))
        else:
            found.statements += map(Import, names)
    return found


def _from_tree(tree: ast.Module, file: Path) -> Imports:
    found, edits, calls = Imports(), [], []
    variables: dict[str, ast.expr] = {"__file__": ast.Constant(str(file))}
    for node in ast.walk(tree):
        match node:
            case ast.Import():
                found.statements += (Import(alias.name) for alias in node.names)
            case ast.ImportFrom():
                names = tuple(alias.name for alias in node.names)
                found.statements.append(Import(node.module or "", names, node.level))
            case ast.Attribute(value=ast.Name(id="ge"), attr=name) if name in _DEFINING_NAMES:
                found.has_definition = True
            case ast.FunctionDef(decorator_list=[ast.Attribute(attr=name), *_]) if (
                name in _DEFINING_NAMES
            ):
                found.has_definition = True
            case ast.Name(id=name) | ast.Attribute(attr=name) if name in _DEFINING_NAMES:
                found.uses_defining_names = True
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
                if name in ("import_module", "__import__"):
                    calls.append(node)
                elif name in _FILE_RUNNERS:
                    found.unknown_module_line = node.lineno
                elif node.args and _dotted(node.func).endswith(_PATH_EDITS):
                    edits.append(node.args[-1])
            case ast.Assign(targets=[to, *_]) | ast.AugAssign(target=to) | ast.AnnAssign(target=to):
                if node.value and _dotted(to) == "sys.path":
                    edits.append(node.value)
                elif node.value and isinstance(to, ast.Name):
                    # A name that is set twice has no one value.
                    variables[to.id] = ast.Tuple([]) if to.id in variables else node.value
    for edit in edits:
        try:
            value = _value(edit, variables)
            found.folders += (
                Path(v).resolve() for v in (value if type(value) is list else [value])
            )
        except Exception:
            found.unknown_folder_line = edit.lineno
    for call in calls:
        try:
            dotted = _value(call.args[0], variables)
            module = dotted.lstrip(".")
            found.statements.append(Import(module, (), len(dotted) - len(module)))
        except Exception:
            found.unknown_module_line = call.lineno
            if call.args and re.match(r"f?'gentask\.", ast.unparse(call.args[0])):
                found.statements.append(Import("gentask"))
    return found


def _dotted(node: ast.expr) -> str:
    match node:
        case ast.Name():
            return node.id
        case ast.Attribute():
            return f"{_dotted(node.value)}.{node.attr}"
        case ast.Subscript():
            return _dotted(node.value)
    return ""


def _value(node: ast.expr, variables: dict[str, ast.expr]) -> Any:
    """Evaluate the usual ways to spell a folder or a name. Raises for anything else."""

    def of(part: ast.expr) -> Any:
        return _value(part, variables)

    match node:
        case ast.Constant():
            return node.value
        case ast.Name():
            return of(variables[node.id])
        case ast.List():
            return [of(item) for item in node.elts]
        case ast.JoinedStr():
            return "".join(str(of(part)) for part in node.values)
        case ast.FormattedValue():
            return of(node.value)
        case ast.BinOp(op=ast.Div()):
            return Path(of(node.left), of(node.right))
        case ast.BinOp(op=ast.Add()):
            return of(node.left) + of(node.right)
        case ast.Subscript():
            return of(node.value)[of(node.slice)]
        case ast.Attribute(attr="parent" | "parents"):
            return getattr(Path(of(node.value)), node.attr)
        case ast.Attribute(value=ast.Name(id="os"), attr="environ" | "pardir" | "sep"):
            return getattr(os, node.attr)
        case ast.Attribute(value=ast.Name(id="sys"), attr="path"):
            return []
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), keywords=[]):
            arguments = node.args
            is_function = _dotted(node.func).removesuffix(name) in ("os.", "os.path.", "pathlib.")
            if isinstance(node.func, ast.Attribute) and not is_function:
                arguments = [node.func.value, *arguments]
            return _PATH_FUNCTIONS[name](*map(of, arguments))
    raise LookupError(node)
