"""Calls of the user's own functions, and functions passed as arguments."""

import ast
import inspect
import sys
from collections.abc import Mapping, Sequence
from types import FunctionType

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Expr, types
from gentask.codegen.ir.types import Type
from gentask.codegen.lowering import conversions
from gentask.codegen.lowering.annotations import hints_of, type_of_hint
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Lowered, Refusal


@attrs.frozen
class Arguments:
    """The arguments of a call. Those that are syntax still have to be lowered."""

    positional: Sequence[ast.expr | Expr]
    keywords: Mapping[str, ast.expr | Expr] = attrs.Factory(dict)

    @classmethod
    def of(cls, node: ast.Call, *first: Expr) -> "Arguments":
        keywords = {keyword.arg: keyword.value for keyword in node.keywords if keyword.arg}
        if len(keywords) < len(node.keywords) or any(isinstance(a, ast.Starred) for a in node.args):
            raise Refusal("* and ** in a call cannot be translated", hint="List the arguments.")
        return cls([*first, *node.args], keywords)

    def bind(self, signature: inspect.Signature, callee: str) -> dict[str, ast.expr | Expr]:
        """The arguments by parameter name, in the order in which Python evaluates them."""
        try:
            signature.bind(*self.positional, **self.keywords)
        except TypeError as error:
            shown = ", ".join(signature.parameters)
            raise Refusal(f"{callee}: {error}", hint=f"Its parameters are ({shown}).") from None
        return dict(zip(signature.parameters, self.positional, strict=False), **self.keywords)


def call_function(scope: Scope, function: FunctionType, arguments: Arguments) -> Expr:
    """Annotations are hints, as in Python: a function is translated for the types it is given."""
    signature = signature_of(function)
    hints = {name: _parameter_type(hint) for name, hint in hints_of(function).items()}
    given = arguments.bind(signature, function.__name__)
    lowered = [_argument(scope, value, hints.get(name)) for name, value in given.items()]
    steps, ordered = scope.in_order(lowered)
    by_name = dict(zip(given, ordered, strict=True))
    values = []
    for name, parameter in signature.parameters.items():
        hint = hints.get(name, types.UNKNOWN)
        value = by_name.get(name) or _default(scope, parameter.default, hint)
        values.append(value if hasattr(function, "extern") else _as_hinted(scope, value, hint))
    callee = scope.program.instantiate(function, [value.type for value in values])
    if callee.extern:
        values = [scope.convert(v, p.type) for v, p in zip(values, callee.parameters, strict=True)]
    labelled = frozenset(range(len(arguments.positional), len(values)))
    return conversions.with_steps(steps, ir.Call(callee.result, callee, tuple(values), labelled))


def _parameter_type(hint: object) -> Type:
    """A call shows whether a function is given, so that parameter is never optional."""
    type = type_of_hint(hint)
    inner = types.without_none(type)
    return inner if isinstance(inner, types.FunctionType) else type


def signature_of(function: FunctionType) -> inspect.Signature:
    if str(function.__module__).partition(".")[0] in sys.stdlib_module_names and (
        function.__code__.co_filename.startswith(("<frozen", sys.base_prefix))
    ):
        raise Refusal(
            f"{function.__module__}.{function.__name__} cannot be translated",
            hint="Use context.getenv(name)."
            if function.__name__ == "getenv"
            else "Write it in the subset, or declare a C++ function with @ge.extern.",
        )
    signature = inspect.signature(function, follow_wrapped=hasattr(function, "extern"))
    for parameter in signature.parameters.values():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            reason = f"{function.__name__} takes {parameter}, which cannot be translated"
            raise Refusal(reason, hint="Name each parameter, and remove any wrapping decorator.")
    return signature


def call_parameter(scope: Scope, function: ir.Local, node: ast.Call) -> Expr:
    """Call a parameter that holds a function."""
    assert isinstance(function.type, types.FunctionType)
    arguments, parameters = Arguments.of(node), function.type.parameters
    if arguments.keywords or len(node.args) != len(parameters):
        hint = f"Pass {len(parameters)} arguments, by position."
        raise Refusal(f"this is a {function.type}", hint=hint)
    steps, ordered = scope.in_order([scope.lower(argument) for argument in node.args])
    values = tuple(map(scope.convert, ordered, parameters))
    return conversions.with_steps(steps, ir.Call(function.type.result, function, values))


def _as_hinted(scope: Scope, value: Expr, hint: Type) -> Expr:
    if isinstance(hint, types.FunctionType):
        return value
    joined = types.join(value.type, hint)
    return (joined and conversions.convert(value, joined, scope.findings.widen)) or value


def _default(scope: Scope, value: object, hint: Type) -> Expr:
    if isinstance(value, FunctionType) and isinstance(hint, types.FunctionType):
        return _function_value(scope, hint, value)
    return constant(value)


def _argument(scope: Scope, value: ast.expr | Expr, hint: Type | None) -> Expr:
    if not isinstance(value, ast.expr):
        return value
    if isinstance(value, ast.Name) and value.id in scope.flow.bound:
        passed_on = scope.variable(value)
        if isinstance(passed_on.type, types.FunctionType) or passed_on.type is types.NONE:
            return passed_on
    is_function = isinstance(hint, types.FunctionType) and types.is_settled(hint)
    if not is_function or isinstance(value, ast.Constant):
        return scope.lower(value)
    assert isinstance(hint, types.FunctionType)
    with scope.at(value):
        return _function_value(scope, hint, value)


def _function_value(scope: Scope, type: types.FunctionType, code: ast.expr | FunctionType) -> Expr:
    """A lambda, or a function by name, as a C++ lambda of the parameter's declared type."""
    names = [f"argument{index or ''}" for index in range(len(type.parameters))]
    if isinstance(code, ast.Lambda):
        names = [argument.arg for argument in code.args.args]
        if len(names) != len(type.parameters) or len(list(ast.walk(code.args))) != len(names) + 1:
            hint = f"Give it {len(type.parameters)} plain parameters."
            raise Refusal(f"this lambda is no {type}", hint=hint)
    parameters = tuple(map(ir.Variable, names, type.parameters))
    with scope.nested():
        if isinstance(code, FunctionType):
            result = call_function(scope, code, Arguments(list(map(ir.local, parameters))))
        elif isinstance(code, ast.Lambda):
            for parameter in parameters:
                scope.bind(parameter)
            result = scope.lower(code.body)
        else:
            holders: list[ast.expr] = [Lowered(ir.local(p)) for p in parameters]
            result = scope.lower(ast.copy_location(ast.Call(code, holders, []), code))
    result = scope.convert(result, type.result)
    ending = ir.Evaluate(result) if type.result is types.NONE else ir.Return(result)
    return ir.Lambda(type, parameters, (ending,))
