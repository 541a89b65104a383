"""One pass over one function, with the steps that all kinds of expression share."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import FunctionType
from typing import Protocol

import attrs

from gentask import ge
from gentask.codegen import api, ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, FLOAT, INT, STR, OptionalType, Type
from gentask.codegen.lowering import conversions, enums
from gentask.codegen.lowering.source import FunctionSource, Refusal
from gentask.codegen.lowering.variables import Findings, Flow

MAX_NESTING = 60  # of expressions; compilers give up at about 256 brackets


class Program(Protocol):
    cann: str

    def instantiate(self, function: FunctionType, parameters: Sequence[Type]) -> ir.Function: ...


class Scope:
    def __init__(
        self,
        program: Program,
        source: FunctionSource,
        findings: Findings,
        lower: Callable[["Scope", ast.expr], Expr],
    ) -> None:
        self.program = program
        self.source = source
        self.findings = findings
        self.flow = Flow()
        self.local_names = set(source.local_names)
        self._lower = lower
        self._depth = 0

    @contextmanager
    def at(self, node: ast.AST | None) -> Iterator[None]:
        """Place each refusal that has no place yet at `node`."""
        try:
            yield
        except Refusal as refusal:
            refusal.at(self.source.location(node) if node and hasattr(node, "lineno") else None)
            raise

    def lower_any(self, node: ast.expr) -> Expr:
        """As `lower`, but it may be a call without a result, or a lazy iterator."""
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
        """An expression whose value can be stored."""
        value = self.lower_any(node)
        with self.at(node):
            if isinstance(value.type, types.LazyType):
                raise Refusal("an iterator can only be looped over", hint="Wrap it in list(...).")
            if isinstance(value.type, types.FunctionType):
                raise Refusal("a function can only be called, or passed on", hint="Call it here.")
        if value.type is types.NONE and not isinstance(value, ir.Literal | ir.Local):
            return ir.Let(types.NONE, (ir.Evaluate(value),), ir.Literal(types.NONE, None))
        return value

    @contextmanager
    def assuming(self, not_none: frozenset[str]) -> Iterator[None]:
        """For the part of an expression that runs only if a test has passed."""
        before = self.flow.not_none
        self.flow.not_none = before | not_none
        try:
            yield
        finally:
            self.flow.not_none = before

    @contextmanager
    def nested(self) -> Iterator[None]:
        """For a comprehension or lambda, whose names vanish with it."""
        outer, names = self.flow, set(self.local_names)
        self.flow = outer.copy()
        try:
            yield
        finally:
            outer.owned &= self.flow.owned
            self.flow, self.local_names = outer, names

    def bind(self, variable: ir.Variable) -> None:
        self.local_names.add(variable.name)
        self.flow.bound[variable.name] = variable
        self.flow.forget(variable.name)

    def variable(self, node: ast.Name) -> ir.Local:
        """A local as it is declared, whatever is known about it here."""
        if node.id not in self.flow.bound:
            raise Refusal(
                f"{node.id} may be unassigned here, or have another type on each path",
                self.source.location(node),
                hint=f"Give {node.id} a value of one type before the `if` or the loop.",
            )
        return ir.local(self.flow.bound[node.id])

    def read(self, node: ast.Name) -> Expr:
        value: Expr = self.variable(node)
        if node.id in self.flow.not_none and isinstance(value.type, OptionalType):
            value = ir.Apply(value.type.inner, Op.KNOWN_VALUE, (value,))
        if node.id in self.flow.ints and value.type is FLOAT:
            value = ir.Apply(INT, Op.KNOWN_INT, (value,))
        if node.id in self.flow.changeable and isinstance(value.type, types.ListType):
            value = attrs.evolve(value, type=types.ListType(value.type.item))
        return value

    def convert(self, value: Expr, target: Type) -> Expr:
        """`value` as `target`, with its meaning unchanged."""
        converted = conversions.convert(value, target, self.findings.widen)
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
        if enums.base_type(value.type) is INT and is_number:
            value = enums.as_base(value)
        return self.convert(value, target)

    def truth(self, value: Expr) -> Expr:
        """What `bool(value)` gives."""
        inner = types.without_none(value.type)
        if value.type is BOOL:
            return value
        if isinstance(value, ir.Literal):
            return ir.Literal(BOOL, bool(value.value))
        if isinstance(inner, types.ListType | types.DictType) or inner in (INT, FLOAT, STR, BOOL):
            return ir.Apply(BOOL, Op.TRUTH, (value,))
        if inner is types.NONE or inner == types.TupleType(()):
            return conversions.with_steps(conversions.for_effects(value), ir.Literal(BOOL, False))
        if isinstance(inner, types.FunctionType):
            return ir.Literal(BOOL, True)
        if is_always_true(inner):
            return has_value(self.convert(value, types.optional(inner)))
        raise Refusal(f"a {inner} cannot serve as a condition", hint="Compare it with something.")

    def in_order(self, operands: Sequence[Expr]) -> tuple[ir.Body, list[Expr]]:
        """Steps, and operands that C++ may then evaluate in any order with Python's result."""
        return conversions.in_order(operands)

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
        return conversions.with_steps(steps, ir.Apply(result, operation, tuple(ordered)))

    def context(self) -> Expr | None:
        """The callback's context, if some variable here holds it."""
        wanted = types.ApiType(ge.Context)
        return next((ir.local(v) for v in self.flow.bound.values() if v.type == wanted), None)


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


def has_value(value: Expr) -> Expr:
    return ir.Apply(BOOL, Op.HAS_VALUE, (value,))


def negated(condition: Expr) -> Expr:
    match condition:
        case ir.Literal(value=value):
            return ir.Literal(BOOL, not value)
        case ir.Apply(operation=Op.NOT, operands=(inner,)):
            return inner
    return ir.Apply(BOOL, Op.NOT, (condition,))


def mismatch(found: Type, wanted: Type) -> Refusal:
    hint = f"Make it a {wanted}."
    if not (types.is_settled(found) and types.is_settled(wanted)):
        hint = "Annotate the empty list with its item type, as in `sizes: list[int] = []`."
    elif FLOAT in types.within(found) and INT in types.within(wanted):
        hint = "Divide with //, or round with int(...) or math.ceil(...)."
    elif types.join(found, wanted):
        hint = f"Annotate it with the type that it needs everywhere: {types.join(found, wanted)}."
    return Refusal(f"this has type {found}, where {wanted} is needed", hint=hint)


def is_always_true(type: Type) -> bool:
    if isinstance(type, types.EnumType):
        return all(map(bool, type.cls))
    if isinstance(type, types.RecordType):
        is_tuple = issubclass(type.cls, tuple)
        return not hasattr(type.cls, "__bool__") and (is_tuple or not hasattr(type.cls, "__len__"))
    return isinstance(type, types.TupleType) or getattr(type, "cls", None) in api.CLASSES
