"""The rule on callbacks that were never written, or never registered."""

import ast
import linecache
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

from gentask import ge
from gentask.checks.rules.subject import Problem, Subject, warning
from gentask.ge.errors import Location
from gentask.ge.user_code import is_ours
from gentask.ge.wording import listing

_OPERATOR_MAKERS = {ge.Operator.__name__, "load_prototype"}


@runtime_checkable
class _CompiledCallback(Protocol):
    """A callback of a C++ program."""

    @property
    def cpp_files(self) -> tuple[Path, ...]:
        """The program's hand-written sources."""


class _Unused(NamedTuple):
    """A function that has a callback's parameters, and that nothing mentions."""

    name: str
    location: Location
    takes_tasks: bool
    other_operators: tuple[range, ...]  # the lines of the operators that it does not belong to


def no_callback(subject: Subject) -> Iterator[Problem]:
    op = subject.op
    if subject.result.is_recorded:
        return
    if op.groups and op.location and not op.has_callbacks:
        yield warning(None, missing_callback(op))
    callback = op.generate_task_callback or op.calc_op_param_callback
    if isinstance(callback, _CompiledCallback):
        from gentask.checks.rules.cpp_callbacks import unused_cpp_functions  # it needs the parser

        for name, location, takes_tasks in unused_cpp_functions(callback.cpp_files, op.type):
            role = "GenerateTask" if takes_tasks else "CalcOpParam"
            yield _unregistered(name, location, f"add .{role}({name}) to the IMPL_OP")
    elif op.location:
        for name, location, takes_tasks, _ in _unused_functions(op, op.location):
            role = "generate_task" if takes_tasks else "calc_op_param"
            yield _unregistered(name, location, f"give it the operator's {role} decorator")


def missing_callback(op: ge.Operator) -> str:
    reason = f"{op.type} has HCCL groups ({listing(op.groups)}) but no callback"
    return f"{reason}, so nothing gives its kernel their contexts in a static graph"


def _unregistered(name: str, location: Location, advice: str) -> Problem:
    reason = f"{name} looks like a callback, but nothing registers or calls it"
    return Problem("warning", None, f"{reason}; {advice}, or delete it", location)


def _unused_functions(op: ge.Operator, home: Location) -> Iterator[_Unused]:
    """Those in the operator's file. In a callback's file, only those for a missing callback."""
    callbacks = op.calc_op_param_callback, op.generate_task_callback
    codes = [c.__code__ for c in callbacks if c and hasattr(c, "__code__") and not is_ours(c)]
    registered = {Location(code.co_filename, code.co_firstlineno) for code in codes}
    for file in dict.fromkeys([home.file, *(code.co_filename for code in codes)]):
        if not file.lower().endswith(".py"):
            continue
        for function in _unused_in(file, "".join(linecache.getlines(file))):
            if file == home.file:
                is_wanted = not any(home.line in lines for lines in function.other_operators)
            else:
                is_wanted = callbacks[function.takes_tasks] is None
            if is_wanted and function.location not in registered:
                yield function


@lru_cache(maxsize=64)
def _unused_in(file: str, source: str) -> list[_Unused]:
    try:
        module = ast.parse(source)
    except (SyntaxError, ValueError):  # it was edited after it ran
        return []
    functions = [node for node in module.body if isinstance(node, ast.FunctionDef)]
    if not (shaped := list(filter(_is_shaped_like_callback, functions))):
        return []
    mentioned = _names_in(module)
    operators = [
        range(statement.lineno, (statement.end_lineno or 0) + 1)
        for statement in module.body
        if any(
            isinstance(node, ast.Call) and _names_in(node.func) & _OPERATOR_MAKERS
            for node in ast.walk(statement)
        )
    ]
    unused = []
    for function in shaped:
        if function.name in mentioned or _is_imported(Path(file), function.name):
            continue
        own = max(sum(lines.start < function.lineno for lines in operators) - 1, 0)
        others = (*operators[:own], *operators[own + 1 :])
        location = Location(file, function.lineno)
        unused.append(_Unused(function.name, location, len(_required(function)) == 2, others))
    return unused


def _is_shaped_like_callback(function: ast.FunctionDef) -> bool:
    """It takes a context and perhaps the tasks, returns no value, and has no decorator."""
    parameters = _required(function)
    if function.decorator_list or len(parameters) not in (1, 2):
        return False
    context, *tasks = map(_name_and_annotation, parameters)
    return bool(
        context & {"context", "ctx", "Context"}
        and all(words & {"tasks", "Tasks", "KernelLaunchInfo"} for words in tasks)
        and (tasks or not any(map(_gives_value, ast.walk(function))))
    )


def _required(function: ast.FunctionDef) -> list[ast.arg]:
    parameters = [*function.args.posonlyargs, *function.args.args]
    return parameters[: len(parameters) - len(function.args.defaults)]


def _name_and_annotation(parameter: ast.arg) -> set[str]:
    annotation = _names_in(parameter.annotation) if parameter.annotation else set()
    return {parameter.arg.strip("_"), *annotation}


def _gives_value(node: ast.AST) -> bool:
    return isinstance(node, ast.Return | ast.Yield) and node.value is not None


def _names_in(tree: ast.AST) -> set[str]:
    """The variables and attributes that it uses, except decorators such as `op.generate_task`."""
    nodes = list(ast.walk(tree))
    decorators = {d for n in nodes if isinstance(n, ast.FunctionDef) for d in n.decorator_list}
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    return names | {n.attr for n in nodes if isinstance(n, ast.Attribute) and n not in decorators}


def _is_imported(file: Path, function: str) -> bool:
    """Whether another file of the same folder or package names both this module and function."""
    packages = [file.parent]
    while (packages[-1].parent / "__init__.py").exists() and packages[-1].name:
        packages.append(packages[-1].parent)
    is_package = (file.parent / "__init__.py").exists()
    others = packages[-1].rglob("*.py") if is_package else file.parent.glob("*.py")
    module = file.parent.name if file.stem == "__init__" else file.stem
    for other in others:
        with suppress(OSError, SyntaxError, ValueError):
            if other != file and other.is_file() and _uses(other.read_bytes(), module, function):
                return True
    return False


def _uses(source: bytes, module: str, function: str) -> bool:
    if module.encode() not in source or function.encode() not in source:
        return False
    tree = ast.parse(source)
    imported = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.alias):
            imported.update(node.name.split("."))
        elif isinstance(node, ast.ImportFrom) and node.module:
            imported.update(node.module.split("."))
    return module in imported and function in imported | _names_in(tree)
