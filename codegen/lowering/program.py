"""Lowering whole functions, once for each set of argument types."""

import ast
import functools
import inspect
from collections.abc import Sequence
from types import FunctionType
from typing import Any

from gentask import ge
from gentask.codegen import ir
from gentask.codegen.ir import types
from gentask.codegen.ir.types import BOOL, INT, NONE, STR, UNKNOWN, Type
from gentask.codegen.lowering.annotations import hints_of, type_of_hint
from gentask.codegen.lowering.assignments import set_variable
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.expressions import lower_expression
from gentask.codegen.lowering.functions import signature_of
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import FunctionSource, Refusal, assigned_names
from gentask.codegen.lowering.statements import Statements, unsupported
from gentask.codegen.lowering.variables import Findings
from gentask.ge.errors import Location, is_ours

CONTEXT = types.ApiType(ge.Context)
TASK = types.ApiType(ge.KernelLaunchInfo)
TASKS = types.ListType(TASK)
_MAX_PASSES = 30
_NOT_PLAIN = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class Program:
    """The functions that callbacks reach."""

    def __init__(self, cann: str) -> None:
        self.cann = cann
        self._instances: dict[tuple[FunctionType, tuple[Type, ...]], ir.Function | Refusal] = {}
        self._active: list[FunctionType] = []

    def callback(self, function: Any, parameters: Sequence[Type]) -> ir.Call:
        """A call of a callback with these parameters, and constants for any further ones."""
        keywords = {}
        if type(function) is functools.partial and not function.args:
            function, keywords = function.func, function.keywords
        if not isinstance(function, FunctionType):
            raise Refusal(f"{function!r} cannot be translated", hint="Register a plain function.")
        place = _definition(function)
        try:
            arguments = _entry_arguments(function, parameters, keywords)
            callee = self.instantiate(function, [argument.type for argument in arguments])
        except Refusal as refusal:
            raise refusal.at(None if is_ours(function) else place) from None
        if [p.type for p in callee.parameters] != [argument.type for argument in arguments]:
            hint = "Call it from a callback that is written in Python."
            raise Refusal(f"GE cannot call {function.__name__}", place, hint=hint)
        if callee.result is not NONE:
            hint = "Change the arguments in place, and raise ge.GenTaskError to fail."
            raise Refusal(
                f"a callback returns nothing, but this returns {callee.result}", place, hint=hint
            )
        return ir.Call(NONE, callee, arguments, frozenset(range(len(parameters), len(arguments))))

    def instantiate(self, function: FunctionType, parameters: Sequence[Type]) -> ir.Function:
        if function in self._active:
            raise Refusal(f"{function.__name__} calls itself", hint="Use a loop.")
        key = function, () if hasattr(function, "extern") else tuple(parameters)
        if key not in self._instances:
            self._active.append(function)
            try:
                is_extern = hasattr(function, "extern")
                self._instances[key] = _extern(function) if is_extern else self._lower(*key)
            except Refusal as refusal:
                self._instances[key] = refusal
            finally:
                self._active.pop()
        instance = self._instances[key]
        if isinstance(instance, Refusal):
            # A line of our recipes tells the user nothing: the caller puts its own there.
            raise Refusal(
                instance.message,
                None if is_ours(function) else instance.location,
                hint=instance.hint,
            )
        return instance

    def _lower(self, function: FunctionType, parameter_types: tuple[Type, ...]) -> ir.Function:
        if function.__code__.co_flags & _NOT_PLAIN:
            hint = "Write a plain function that returns a list."
            raise Refusal(
                "`yield` and `async` cannot be translated", _definition(function), hint=hint
            )
        source = FunctionSource(function)
        for node in ast.walk(source.node):
            if isinstance(node, ast.Global | ast.Nonlocal):
                raise unsupported(node).at(source.location(node))
        parameters = tuple(map(ir.Variable, source.parameters, parameter_types))
        hinted = type_of_hint(hints_of(function).get("return", Any))
        try:
            body, result = self._infer(source, parameters, hinted)
        except Refusal:
            if hinted is UNKNOWN:
                raise
            body, result = self._infer(source, parameters, UNKNOWN)  # Python ignores a wrong hint
        name = "callback" if function.__name__ == "<lambda>" else function.__code__.co_name
        place, always_fails = source.location(source.node), result is UNKNOWN
        return ir.Function(
            name,
            source.module,
            source.doc,
            place,
            parameters,
            NONE if always_fails else result,
            body,
            always_fails=always_fails,
            effect=max(ir.effect(*body), ir.Effect.READS),
        )

    def _infer(
        self, source: FunctionSource, parameters: tuple[ir.Variable, ...], result: Type
    ) -> tuple[ir.Body, Type]:
        """The body and its result, which is UNKNOWN if no path returns."""
        findings = Findings(result=result)
        reassigned = set(assigned_names(*source.body))
        for _ in range(_MAX_PASSES):
            findings.changed = False
            scope = Scope(self, source, findings, lower_expression)
            statements = Statements(scope)
            body: ir.Body = ()
            for parameter in parameters:
                scope.bind(parameter)
                if parameter.name in reassigned:  # its type may widen, which a parameter's cannot
                    with scope.at(source.node):
                        body += set_variable(scope, parameter.name, ir.local(parameter))
            body += statements.block(source.body)
            if scope.flow.reachable:
                body += _fall_off_the_end(statements, source)
            if not findings.changed:
                if statements.refusals:
                    raise statements.refusals[0]
                is_void = findings.result in (NONE, UNKNOWN)
                if is_void and not statements.returns:
                    return body, UNKNOWN
                return body, NONE if is_void else findings.result
        reason = "the types in this function keep growing"
        raise Refusal(reason, source.location(source.node), hint="Do not put a list inside itself.")


def _entry_arguments(
    function: FunctionType, parameters: Sequence[Type], keywords: dict[str, object]
) -> tuple[ir.Expr, ...]:
    signature, names = signature_of(function), ("context", "tasks")[: len(parameters)]
    given = [ir.local(variable) for variable in map(ir.Variable, names, parameters)]
    try:
        bound = signature.bind(*given, **keywords)
    except TypeError:
        hint = f"Give it the parameters ({', '.join(names)})."
        raise Refusal(f"GE cannot call {function.__name__}", hint=hint) from None
    bound.apply_defaults()
    return *given, *map(constant, list(bound.arguments.values())[len(given) :])


def _fall_off_the_end(statements: Statements, source: FunctionSource) -> ir.Body:
    with statements.scope.at(source.node):
        ending = statements.leave(constant(None))
    return () if ending == (ir.Return(),) else ending


def _extern(function: Any) -> ir.Function:
    python = inspect.unwrap(function)
    hints, place = hints_of(python), _definition(python)
    declared = {
        name: type_of_hint(hints.get(name, Any)) for name in signature_of(function).parameters
    }
    result = type_of_hint(hints.get("return", Any))
    if not set(declared.values()) <= {INT, BOOL, STR, CONTEXT, TASK, TASKS} or result not in (
        INT,
        BOOL,
        STR,
        NONE,
    ):
        raise Refusal(
            f"the signature of {python.__name__} has no C++ form",
            place,
            hint="Annotate each parameter as int, bool, str, ge.Context, KernelLaunchInfo or a "
            "list of those tasks, and the result as int, bool, str or None.",
        )
    if TASKS in declared.values() and CONTEXT not in declared.values():
        raise Refusal("tasks cannot be loaded without the context", place, hint="Pass it too.")
    parameters = tuple(ir.Variable(name, type) for name, type in declared.items())
    return ir.Function(
        python.__name__,
        python.__module__,
        inspect.getdoc(python) or "",
        place,
        parameters,
        result,
        (),
        function.extern,
    )


def _definition(function: FunctionType) -> Location:
    code = inspect.unwrap(function).__code__
    return Location(code.co_filename, code.co_firstlineno, 0)
