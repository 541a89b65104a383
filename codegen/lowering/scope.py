"""The state of one pass over one function, and the helpers that all kinds of expression use."""

import ast
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from types import FunctionType
from typing import Protocol, get_args

import attrs

from gentask import ge
from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, FLOAT, INT, STR, OptionalType, Type
from gentask.codegen.lowering import conversions, enums, known, temporaries
from gentask.codegen.lowering.builders import negated
from gentask.codegen.lowering.environment import Environment
from gentask.codegen.lowering.source import FunctionSource, Refusal, an
from gentask.codegen.lowering.syntax import Lowered, attribute_node, call_node
from gentask.codegen.lowering.truths import truth
from gentask.codegen.lowering.variables import Findings, Flow, Proofs
from gentask.ge.api import LOADED_ALREADY, TASKS_ARE_OBJECTS, KernelLaunchInfo

MAX_NESTING = 60  # of expressions; compilers give up at about 256 brackets

_TASK = types.ApiType(KernelLaunchInfo)


class Program(Protocol):
    """What a scope needs of `program.Program`, which imports this module."""

    cann: str
    environment: Environment

    def source_of(self, function: FunctionType) -> FunctionSource: ...

    def instantiate(
        self, source: FunctionSource, parameters: Sequence[Type], *, guarded: bool
    ) -> ir.Function: ...

    def with_result(self, function: ir.Function, result: Type) -> ir.Function | None: ...

    def extern(self, function: FunctionType) -> ir.Function: ...


class Scope:
    """Lowers the expressions of one function in one pass. Each pass has a new scope."""

    def __init__(
        self,
        program: Program,
        source: FunctionSource,
        findings: Findings,
        lower: Callable[["Scope", ast.expr], Expr],
        *,
        guarded: bool,
    ) -> None:
        self.program = program
        self.source = source
        self.findings = findings
        self.flow = Flow()
        self.local_names = set(source.local_names)
        # The names that a comprehension now uses, with the function's variable that each hides.
        self.hidden: dict[str, ir.Variable | None] = {}
        self.starts_guarded = self.guarded = guarded  # a `try` may catch what fails here
        self.assigned: list[ir.Variable] = []  # so far in this pass
        self.copied: set[str] = set()  # the variables that this statement's closures have copied
        self.parameters: list[ir.Variable] = []
        self.calls_itself = False
        self.loop_depth = 0
        # For each open `try`, what is known at each point where its body may fail.
        self.failure_flows: list[list[Flow]] = []
        self.has_unions = False  # whether any expression so far had a union type
        self.node: ast.AST = source.node  # the innermost node that has a line number
        self.statement: ast.AST = source.node
        self._lower = lower
        self._depth = 0
        self._widening: list[Expr] = []
        self._made: Counter[Hashable] = Counter()

    @contextmanager
    def at(self, node: ast.AST | None) -> Iterator[None]:
        """Place each refusal that has no place yet at `node`."""
        outer = self.node
        self.node = node if node and hasattr(node, "lineno") else outer
        try:
            yield
        except Refusal as refusal:
            refusal.at(self.source.location(self.node))
            raise
        finally:
            self.node = outer

    def lower_any(self, node: ast.expr) -> Expr:
        """Like `lower`, but a call without a result stays a bare call, which cannot be stored."""
        self._depth += 1
        try:
            with self.at(node):
                if self._depth > MAX_NESTING:
                    reason = f"this expression is nested over {MAX_NESTING} deep"
                    raise Refusal(reason, hint="Put its parts in variables.")
                return self._lower(self, node)
        finally:
            self._depth -= 1

    def lower(self, node: ast.expr) -> Expr:
        """Lower `node` to an expression whose value can be stored."""
        value = self.lower_any(node)
        if value.type is types.NONE and not isinstance(value, ir.Literal | ir.Local):
            return ir.Let(types.NONE, (ir.Evaluate(value),), ir.Literal(types.NONE, None))
        return value

    def call(self, function: object, *arguments: Expr) -> Expr:
        """Call a live object, or the value of an expression."""
        callee = (
            function if isinstance(function, get_args(Expr)) else known.make(known.Live(function))
        )
        return self.lower(call_node(Lowered(callee), *arguments))

    def call_method(self, owner: Expr, name: str, *arguments: Expr) -> Expr:
        return self.lower(call_node(attribute_node(owner, name), *arguments))

    @contextmanager
    def assuming(self, proofs: Proofs) -> Iterator[None]:
        """Enter a part of an expression that runs only if a test has passed."""
        before = self.flow
        self.flow = before.copy(proofs)
        try:
            yield
        finally:
            self.flow = before.merged(self.flow)

    @contextmanager
    def nested(self, names: Sequence[str]) -> Iterator[None]:
        """Enter a comprehension. Its variables hide those of the function until it ends."""
        outer, outer_names, hidden = self.flow, self.local_names, self.hidden
        self.hidden = {name: outer.bound.get(name) for name in names} | hidden
        self.flow, self.local_names = outer.copy(), outer_names | set(names)
        for name in names:
            self.flow.bound.pop(name, None)
        try:
            yield
        finally:
            lost = outer.facts() - outer.merged(self.flow).facts()
            self.flow = outer.without(fact for fact in lost if fact[1] not in names)
            self.local_names, self.hidden = outer_names, hidden

    def note_possible_failure(self) -> None:
        """Tell each open `try` that its handlers may start from what is known now."""
        for flows in self.failure_flows:
            flows.append(attrs.evolve(self.flow.copy(), reachable=True))

    def bind(self, variable: ir.Variable) -> None:
        self.flow.bound[variable.name] = variable
        self.flow.forget(variable.name)

    def is_cell(self, name: str) -> bool:
        """A variable that a nested function assigns is kept in a list of one item."""
        return name in self.source.cells and name not in self.hidden

    def variable(self, node: ast.Name) -> ir.Local:
        """A local variable with its declared type. Refuse if it may have no value here."""
        name = node.id
        if name in self.flow.bound:
            return ir.local(self.findings.latest(self.flow.bound[name]))
        reason = f"{name} may be unassigned here"
        hint = f"Give {name} a value on every path to this line."
        if changed := self.findings.outdated.get(name):
            reason = f"{name} holds a function or generator that reads {changed}, which has changed"
            hint = f"Pass {changed} as an argument, or make a list where {name} is assigned."
        raise Refusal(reason, self.source.location(node), hint=hint)

    def read(self, node: ast.Name) -> Expr:
        """The value of a local variable, with the narrowest type that is certain here."""
        if checked := self._checked_read(node.id):
            return checked
        value: Expr = self.variable(node)
        if self.is_cell(node.id):
            return ir.Apply(types.parts(value.type)[0], Op.ITEM, (value, ir.Literal(INT, 0)))
        if node.id in self.flow.not_none and isinstance(value.type, OptionalType):
            value = ir.Apply(value.type.inner, Op.KNOWN_VALUE, (value,))
        if isinstance(value.type, types.KnownType) and types.is_constant(value.type):
            return known.pack(value.type, [])
        if node.id in self.flow.ints and value.type is FLOAT:
            value = ir.Apply(INT, Op.KNOWN_INT, (value,))
        if node.id in self.flow.changeable:
            value = attrs.evolve(value, type=as_changeable(value.type))
        return value

    def _checked_read(self, name: str) -> Expr | None:
        """Read a variable that only some paths assign, after testing a flag. None for others."""
        findings = self.findings
        if name not in self.flow.bound:
            findings.miss(name)
        variable = findings.only_variable(name)
        is_special = name in self.hidden or name in self.source.cells or name in self.source.deleted
        if name in self.flow.bound or name in findings.outdated or is_special or variable is None:
            return None
        if findings.changed and name not in findings.flags:  # a later pass may find it assigned
            return ir.local(variable)
        if name not in findings.flags:
            findings.flags[name], findings.changed = ir.Variable(f"has_{name}", BOOL), True
        error = UnboundLocalError if self.guarded else ge.GenTaskError
        failure = ir.Raise(ir.Literal(STR, f"{name} has no value yet"), error)
        check = ir.If(negated(ir.local(findings.flags[name])), (failure,))
        if types.is_constant(variable.type):  # it has no C++ variable
            return ir.Let(variable.type, (check,), ir.Apply(variable.type, Op.PLACEHOLDER, ()))
        return ir.Let(variable.type, (check,), ir.local(variable))

    def new_variable(self, name: str, type: Type) -> ir.Variable:
        """A variable for an object that is made here. Later uses may widen its type."""
        spot = [
            getattr(self.node, part, None) for part in ("lineno", "col_offset", "end_col_offset")
        ]
        self._made[place := (name, *spot)] += 1
        return self.findings.variable_for(name, type, place=(place, self._made[place]))

    def in_temporary(self, value: Expr, name: str) -> tuple[ir.Body, ir.Local]:
        """Like `temporaries.in_temporary`, but a later use can still widen the value's type."""
        parts = list(types.within(value.type))
        if not (
            types.UNKNOWN in parts
            or any(isinstance(p, types.RecordType) and p.mutable for p in parts)
        ):
            return temporaries.in_temporary(value, name)
        variable = self.new_variable(name, value.type)
        return (ir.Declare(variable, self.convert(value, variable.type)),), ir.local(variable)

    def widen(self, value: ir.Local | ir.Call, target: Type) -> Expr | None:
        """Let a variable, or the function that gives `value`, have a wider type."""
        if isinstance(value, ir.Call):
            callee = self.program.with_result(value.function, target)
            if callee is None:
                return None
            given = zip(value.arguments, callee.parameters, strict=True)
            arguments = tuple(self.convert(argument, wanted.type) for argument, wanted in given)
            return attrs.evolve(value, type=target, function=callee, arguments=arguments)
        origin = value.variable.origin
        if not self.findings.widen(value.variable, target) and origin:
            self._widen_origin(origin, ir.join(origin.type, target) or target)
        return attrs.evolve(value, type=target) if self.findings.changed else None

    def _widen_origin(self, origin: Expr, target: Type) -> None:
        """Converting `origin` may put it in a new variable, whose widening leads back here."""
        attempts = conversions.convert, conversions.at_its_origin
        if (earlier := self._widening.count(origin)) < len(attempts):
            self._widening.append(origin)
            try:
                attempts[earlier](origin, target, self.widen)
            finally:
                self._widening.pop()

    def try_convert(self, value: Expr, target: Type) -> Expr | None:
        return conversions.convert(value, target, self.widen)

    def convert(self, value: Expr, target: Type) -> Expr:
        """`value` as `target`, with its meaning unchanged."""
        converted = self.try_convert(value, target)
        if converted is None:
            raise mismatch(value.type, target)
        return converted

    def require(self, value: Expr, target: Type) -> Expr:
        """`value` as an operand of type `target`: None fails there, and a bool is 0 or 1."""
        if not isinstance(target, OptionalType):
            value = unwrapped(value)
        if target is BOOL:
            return self.truth(value)
        if value.type is FLOAT and target is INT and not _is_never_int(value):
            return ir.Apply(INT, Op.FLOAT_AS_INT, (value,))
        is_number = types.without_none(target) in (INT, FLOAT)
        if value.type is BOOL and is_number:
            value = ir.Apply(INT, Op.INT_OF_BOOL, (value,))
        base = enums.base_type(value.type)
        if (base is INT and is_number) or base is types.without_none(target) is STR:
            value = enums.as_base(value)
        return self.convert(value, target)

    def unwrapped_as(self, value: Expr, error: type[BaseException]) -> Expr:
        """Like `unwrapped`, for a use of None where Python raises `error` and not TypeError."""
        if not (self.guarded and isinstance(value.type, OptionalType)):
            return unwrapped(value)
        return ir.Apply(value.type.inner, Op.UNWRAP, (value, ir.Literal(types.ERROR_CLASS, error)))

    def truth(self, value: Expr) -> Expr:
        return truth(value, self.call_method)

    def in_order(self, operands: Sequence[Expr]) -> tuple[ir.Body, list[Expr]]:
        """Steps, and operands that C++ may then evaluate in any order with Python's result."""
        return temporaries.in_order(operands, self.in_temporary, guarded=self.guarded)

    def all_evaluated(self, operands: Sequence[Expr], name: str) -> tuple[ir.Body, list[Expr]]:
        """Like `in_order`, for a caller that runs steps of its own between their uses."""
        steps, values = self.in_order(operands)
        for index, value in enumerate(values if len(values) > 1 else ()):
            if ir.effect(value) is not ir.Effect.PURE:
                evaluation, values[index] = self.in_temporary(value, name)
                steps += evaluation
        return steps, values

    def apply(
        self,
        result: Type,
        operation: ir.Operation,
        operands: Sequence[Expr],
        targets: Sequence[Type | None] = (),
    ) -> Expr:
        """An operation on `operands`, each required to have its target type if it has one."""
        steps, ordered = self.in_order(operands)
        for index, target in enumerate(targets[: len(ordered)]):
            if target is not None:
                ordered[index] = self.require(ordered[index], target)
        return temporaries.with_steps(steps, ir.Apply(result, operation, tuple(ordered)))

    def context(self) -> Expr | None:
        """The callback's context, if some variable here holds it."""
        wanted = types.ApiType(ge.Context)
        return next((ir.local(v) for v in self.flow.bound.values() if v.type == wanted), None)


# Lowers a call of one library function. It gives None if it cannot take these arguments.
Handler = Callable[[Scope, ast.Call], Expr | None]


def unwrapped(value: Expr) -> Expr:
    """`value`, failing if it is None as Python would at its use."""
    if isinstance(value.type, OptionalType):
        return ir.Apply(value.type.inner, Op.UNWRAP, (value,))
    return value


def _is_never_int(value: Expr) -> bool:
    match value:
        case ir.Apply(_, Op.ADD | Op.SUBTRACT | Op.MULTIPLY | Op.FLOOR_DIV, operands):
            return any(map(_is_never_int, operands))
        case ir.Apply(operation=Op.DIVIDE) | ir.Literal():
            return True
    return False


def as_changeable(type: Type) -> Type:
    """The type of such a container when it is certainly not a constant."""
    if isinstance(type, types.ListType):
        return types.ListType(type.item)
    if isinstance(type, types.SetType | types.DictType):
        return attrs.evolve(type, mutable=True)
    return type


def mismatch(found: Type, wanted: Type) -> Refusal:
    """The refusal of a wrong type, with the hint that fits the most likely mistake."""
    hint = f"Make it {an(wanted)}."
    if not (types.is_settled(found) and types.is_settled(wanted)):
        hint = "Annotate the empty list with its item type, as in `sizes: list[int] = []`."
    elif types.BYTES in types.within(found) and _TASK in types.within(wanted):
        hint = f"Unlike in C++, {TASKS_ARE_OBJECTS}."
    elif found == _TASK and wanted is types.BYTES:
        hint = f"Unlike in C++, {LOADED_ALREADY}."
    elif FLOAT in types.within(found) and INT in types.within(wanted):
        hint = "Divide with //, or round with int(...) or math.ceil(...)."
    elif ir.join(found, wanted):
        hint = f"Annotate it with the type that it needs everywhere: {ir.join(found, wanted)}."
    return Refusal(f"this has type {found}, where {wanted} is needed", hint=hint)
