"""Lowering whole functions, once for each set of argument types."""

import inspect
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import attrs

from gentask import ge
from gentask.codegen import ir
from gentask.codegen.ir import types
from gentask.codegen.ir.types import BOOL, INT, NONE, STR, UNKNOWN, Type
from gentask.codegen.lowering import known
from gentask.codegen.lowering.annotations import hints_of, result_hint, type_of_hint
from gentask.codegen.lowering.authors import is_users
from gentask.codegen.lowering.environment import Environment
from gentask.codegen.lowering.expressions import lower_expression
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import FunctionSource, Refusal
from gentask.codegen.lowering.statements import Statements
from gentask.codegen.lowering.variables import Findings
from gentask.codegen.prelude import entries
from gentask.ge.api import RETURNS_NOTHING
from gentask.ge.errors import Location

CONTEXT = types.ApiType(ge.Context)
TASK = types.ApiType(ge.KernelLaunchInfo)
TASKS = types.ListType(TASK)
_EXTERN_PARAMETERS = {INT, BOOL, STR, CONTEXT, TASK, TASKS}
_MAX_PASSES = 30
_MAX_TYPE_PARTS = 2000
_MAX_SELF_CALLS = 8  # each with other types, as when `map` is given a `map`


@attrs.frozen
class _Request:
    """All that decides the translation of a function."""

    source: FunctionSource
    parameters: tuple[Type, ...]
    guarded: bool
    result: Type = UNKNOWN  # the result's type must be able to hold this one


class Program:
    """Lowers callbacks and the functions that they call, and keeps each translation for reuse."""

    def __init__(self, cann: str) -> None:
        self.cann = cann
        self.environment = Environment()
        self._sources: dict[FunctionType, FunctionSource] = {}
        self._externs: dict[FunctionType, ir.Function] = {}
        self._instances: dict[_Request, ir.Function | Refusal] = {}
        self._requests: dict[ir.Function, _Request] = {}
        self._active: list[_Request] = []

    def callback(
        self, op: ge.Operator, function: Callable[..., object], parameters: Sequence[Type]
    ) -> ir.Call:
        """A call of a callback with these parameters, and constants for any further ones."""
        name, place = known.Live(function).name, _place_of(function)
        entry: Any = entries.generate_task if parameters[1:] else entries.calc_op_param
        given = [*parameters, known.make(known.Live(function)).type]
        try:
            caller = self.instantiate(self.source_of(entry), given, guarded=False)
        except Refusal as refusal:
            if refusal.location is None and not _accepts(function, parameters):
                names = ", ".join(("context", "tasks")[: len(parameters)])
                raise Refusal(
                    f"GE cannot call {name}", place, hint=f"Give it the parameters ({names})."
                ) from None
            raise refusal.at(place) from None
        self.environment.check_operator(op, place.file if place else "")
        if [parameter.type for parameter in caller.parameters] != list(parameters):
            raise Refusal(
                f"{name} puts something other than a task in its list",
                place,
                hint="Put only tasks there.",
            )
        if caller.result is not NONE:
            hint = f"Unlike in C++, {RETURNS_NOTHING}."
            raise Refusal(
                f"a callback returns nothing, but this returns {caller.result}", place, hint=hint
            )
        passed = tuple(map(ir.local, caller.parameters))
        match [step for step in caller.body if not isinstance(step, ir.Source | ir.Return)]:
            case [ir.Evaluate(ir.Call() as call)] if call.arguments[: len(passed)] == passed:
                if not ir.variables_read(*call.arguments[len(passed) :]):
                    return attrs.evolve(
                        call, labelled=frozenset(range(len(passed), len(call.arguments)))
                    )
        return ir.Call(NONE, caller, passed)

    def source_of(self, function: FunctionType) -> FunctionSource:
        if function not in self._sources:
            self._sources[function] = FunctionSource(function)
        return self._sources[function]

    def extern(self, function: FunctionType) -> ir.Function:
        if function not in self._externs:
            self._externs[function] = _extern(function)
        return self._externs[function]

    def instantiate(
        self, source: FunctionSource, parameters: Sequence[Type], *, guarded: bool
    ) -> ir.Function:
        # A generator runs wherever its items are asked for, and that may be inside a `try`.
        return self._instance(_Request(source, tuple(parameters), guarded or source.is_generator))

    def with_result(self, function: ir.Function, result: Type) -> ir.Function | None:
        """The same function with a wider result, as when it returns a list that starts empty."""
        if function not in self._requests:
            return None
        try:
            wider = self._instance(attrs.evolve(self._requests[function], result=result))
        except Refusal:
            return None
        return wider if wider.result == result else None

    def _instance(self, request: _Request) -> ir.Function:
        source = request.source
        if request not in self._instances:
            if (
                request in self._active
                or sum(r.source is source for r in self._active) > _MAX_SELF_CALLS
            ):
                raise Refusal(
                    f"{source.name} calls itself in a way that cannot be translated",
                    hint="Let it call itself directly, with the same types; or use a loop.",
                )
            self._active.append(request)
            try:
                self._instances[request] = self._lower(request)
            except Refusal as refusal:
                self._instances[request] = refusal
            finally:
                self._active.pop()
        instance = self._instances[request]
        if isinstance(instance, Refusal):
            # A line in gentask would not help the user. Without a place, the caller's line is used.
            place = instance.location
            is_ours = source.is_ours and place is not None and place.file == source.file
            raise Refusal(instance.message, None if is_ours else place, hint=instance.hint)
        return instance

    def _lower(self, request: _Request) -> ir.Function:
        hinted = ir.join(request.result, result_hint(request.source)) or request.result
        try:
            function = self._infer(request, hinted)
        except Refusal:
            if hinted == request.result:
                raise
            function = self._infer(request, request.result)  # Python ignores a wrong hint
        # A caller that widens its arguments asks again, and must get this same function.
        found = {parameter.name: parameter.type for parameter in function.parameters}
        given = zip(request.source.parameters, request.parameters, strict=True)
        settled = attrs.evolve(
            request, parameters=tuple(found.get(name, type) for name, type in given)
        )
        earlier = self._instances.setdefault(settled, function)
        function = earlier if isinstance(earlier, ir.Function) else function
        self._requests[function] = settled
        return function

    def _infer(self, request: _Request, result: Type) -> ir.Function:
        """Lower the function again and again, until a pass widens no type."""
        source = request.source
        findings = Findings(result=result)
        if source.is_generator:
            findings = Findings(
                yielded=result.item if isinstance(result, types.LazyType) else UNKNOWN
            )
        parameters = [
            findings.variable_for(name, type, place=source)
            if any(map(types.is_mutable, types.within(type)))
            else ir.Variable(name, type)
            for name, type in zip(source.parameters, request.parameters, strict=True)
        ]
        for _ in range(_MAX_PASSES):
            findings.changed, result = False, findings.result
            parameters = list(map(findings.latest, parameters))
            statements = Statements(
                Scope(self, source, findings, lower_expression, guarded=request.guarded)
            )
            body = statements.function_body(parameters)
            if statements.scope.calls_itself:
                findings.changed |= findings.result != result
                if findings.result is UNKNOWN and not findings.changed and not statements.refusals:
                    reason = f"{source.name} calls itself on every path"
                    raise Refusal(
                        reason, source.location(source.node), hint="Give it a way to end."
                    )
            if not findings.changed:
                if statements.refusals:
                    raise statements.refusals[0]
                return _function(statements, parameters, body)
            if any(_is_huge(variable.type) for variable in statements.scope.assigned):
                break
        reason = "the types in this function keep growing"
        raise Refusal(reason, source.location(source.node), hint="Do not put a list inside itself.")


def _is_huge(type: Type) -> bool:
    return any(count > _MAX_TYPE_PARTS for count, _ in enumerate(types.within(type)))


def _function(statements: Statements, parameters: list[ir.Variable], body: ir.Body) -> ir.Function:
    source, findings = statements.scope.source, statements.scope.findings
    result, effect = findings.result, max(ir.effect(*body), ir.Effect.READS)
    always_fails = not (statements.returns or source.is_generator)
    if source.is_generator:
        body = (ir.Generate(findings.yielded, body),)
        result, effect = types.LazyType(findings.yielded), ir.Effect.READS
    return ir.Function(
        source.name,
        source.doc,
        source.location(source.node),
        tuple(parameter for parameter in parameters if not types.is_constant(parameter.type)),
        NONE if always_fails else result,
        body,
        always_fails=always_fails,
        effect=effect,
    )


def _accepts(function: Any, parameters: Sequence[Type]) -> bool:
    try:
        bound = inspect.signature(function).bind(*parameters)
    except (TypeError, ValueError):
        return False
    hints = hints_of(function) if hasattr(function, "extern") else {}
    return all(
        type_of_hint(hints[name]) == bound.arguments[name]
        for name in bound.arguments.keys() & hints
    )


def _place_of(callback: Any) -> Location | None:
    function = getattr(callback, "func", callback)
    function = inspect.unwrap(function if inspect.isroutine(function) else type(function).__call__)
    function = getattr(function, "__func__", function)
    return _definition(function) if is_users(function) else None


def _extern(function: Any) -> ir.Function:
    python = inspect.unwrap(function)
    hints, place = hints_of(python), _definition(python)
    declared = {
        name: type_of_hint(hints.get(name, Any)) for name in inspect.signature(function).parameters
    }
    result = type_of_hint(hints.get("return", Any))
    if not set(declared.values()) <= _EXTERN_PARAMETERS or result not in (INT, BOOL, STR, NONE):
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
