"""Giving names their first values: a function's parameters, and imports inside it."""

import ast
import importlib
import sys

from gentask.codegen import ir
from gentask.codegen.ir import types
from gentask.codegen.lowering import assignments, known, syntax
from gentask.codegen.lowering.arguments import by_name
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal

_REFUSED = {
    "TryStar": ("`except*`", "Use a plain `except`."),
    "ClassDef": ("a nested class", "Move it to module level."),
    "Import": ("this import inside a function", "Move it to the top of the file."),
    "ImportFrom": ("this import inside a function", "Move it to the top of the file."),
    "Global": ("`global`", "GE calls from many threads. Pass the value in and return it."),
}


def unsupported(node: ast.stmt) -> Refusal:
    what, hint = _REFUSED.get(type(node).__name__, ("this statement", "Leave it out."))
    return Refusal(f"{what} cannot be translated", hint=hint)


def bind_parameters(scope: Scope, parameters: list[ir.Variable]) -> ir.Body:
    source, scope.parameters = scope.source, parameters
    body: ir.Body = tuple(
        ir.Assign(flag, constant(False)) for flag in scope.findings.flags.values()
    )
    with scope.at(source.node):
        for parameter in parameters:
            name = parameter.name
            scope.bind(parameter)
            # An assignment may widen the type. A parameter's type is fixed, so it is copied.
            if name not in source.free and (source.assignments[name] or scope.is_cell(name)):
                del scope.flow.bound[name]
                value: ir.Expr = ir.local(parameter)
                if isinstance(value.type, types.KnownType) and types.is_constant(value.type):
                    value = known.pack(value.type, [])
                body += assignments.set_variable(scope, name, value)
        body += _keywords_as_dict(scope)
    return body


def _keywords_as_dict(scope: Scope) -> ir.Body:
    """`**kwargs` becomes a dict if the function does more than pass it on."""
    rest = scope.source.node.args.kwarg
    nodes = [node for line in scope.source.body for node in ast.walk(line)] if rest else []
    passed = {node.value for node in nodes if isinstance(node, ast.keyword) and not node.arg}
    if not rest or all(n in passed for n in nodes if isinstance(n, ast.Name) and n.id == rest.arg):
        return ()
    steps, named = by_name(scope.read(ast.Name(rest.arg, ast.Load())))
    table = ast.Dict([*map(ast.Constant, named)], [*map(syntax.Lowered, named.values())])
    del scope.flow.bound[rest.arg]
    return steps + assignments.set_variable(scope, rest.arg, scope.lower(table))


def lower_import(scope: Scope, node: ast.Import | ast.ImportFrom) -> ir.Body:
    """Only loaded modules of Python and gentask translate, since they run no code of the user's."""
    steps: ir.Body = ()
    for alias in node.names:
        module = (node.module or "") if isinstance(node, ast.ImportFrom) else alias.name
        package = module.partition(".")[0]
        is_allowed = package == "gentask" or package in sys.stdlib_module_names
        if getattr(node, "level", 0) or not is_allowed or package not in sys.modules:
            raise unsupported(node)
        try:
            value = importlib.import_module(module if alias.asname else package)
            if isinstance(node, ast.ImportFrom):
                value = getattr(importlib.__import__(module, fromlist=[alias.name]), alias.name)
        except (ImportError, AttributeError):
            raise unsupported(node) from None
        if not types.is_constant(constant(value).type):
            raise unsupported(node)
        steps += assignments.set_variable(
            scope, next(syntax.assigned_names(alias)), constant(value)
        )
    return steps
