"""Expressions as C++.

`loose` text is for a place that has a declared type, where `3` can stand for an Int and `x` for
an Optional. `exact` text has exactly the expression's type.
"""

from collections.abc import Callable, Sequence

from typing_extensions import assert_never

from gentask.codegen import ir, primitives, types
from gentask.codegen.emit.names import Names
from gentask.codegen.emit.spelling import field_names, spell_literal, spell_type
from gentask.codegen.ir import Expr, Form
from gentask.ge.formats import INT32

_COMPARISONS = frozenset(primitives.COMPARISONS.values())

# Gives the braces and statements of a lambda that takes these parameters.
LambdaWriter = Callable[[Sequence[ir.Variable], types.Type, ir.Body], str]


class Expressions:
    def __init__(self, names: Names, write_lambda: LambdaWriter) -> None:
        self._names = names
        self._write_lambda = write_lambda
        self._may_be_skipped = False  # inside `?:`, `&&` or `||`

    def exact(self, node: Expr) -> str:
        text = self.loose(node)
        return f"{spell_type(node.type, self._names)}({text})" if _is_inexact(node) else text

    def loose(self, node: Expr) -> str:
        before = self._may_be_skipped
        self._may_be_skipped |= _short_circuits(node)
        try:
            return self._spell(node)
        finally:
            self._may_be_skipped = before

    def _spell(self, node: Expr) -> str:
        match node:
            case ir.Literal():
                return spell_literal(node.value, self._names)
            case ir.Global():
                return self._names[node.name, node.value]
            case ir.Local():
                return self._names[node.variable]
            case ir.Some(value=value):
                return self.loose(value) if isinstance(value, ir.Literal) else self.exact(value)
            case ir.Display():
                return self._display(node)
            case ir.Member():
                return self._member(node)
            case ir.Apply():
                return self._apply(node)
            case ir.Call():
                return self._call(node)
            case ir.Conditional():
                spell = self.loose if _has_plain_branches(node) else self.exact
                if_true, if_false = (
                    _grouped(spell(b), isinstance(b, ir.Conditional))
                    for b in (node.if_true, node.if_false)
                )
                test = _grouped(
                    self.exact(node.condition), isinstance(node.condition, ir.Conditional)
                )
                return f"{test} ? {if_true} : {if_false}"
            case ir.Let():
                return (
                    self._write_lambda((), node.type, (*node.steps, ir.Return(node.value))) + "()"
                )
            case ir.Block():
                return self._write_lambda((), node.type, node.body) + "()"
            case ir.Lambda():
                assert isinstance(node.type, types.FunctionType)
                return self._write_lambda(node.parameters, node.type.result, node.body)
        assert_never(node)

    def initializer(self, node: Expr) -> str:
        """For after `Type name =`, where a list need not repeat its type."""
        if isinstance(node, ir.Display) and isinstance(node.type, types.ListType | types.DictType):
            return self._braces(node)
        return self.loose(node)

    def _list(self, nodes: Sequence[Expr], *, exact: bool = False) -> str:
        return ", ".join(map(self.exact if exact else self.loose, nodes))

    def _braces(self, node: ir.Display) -> str:
        if isinstance(node.type, types.DictType):
            pairs = zip(node.items[::2], node.items[1::2], strict=True)
            return "{" + ", ".join(f"{{{self._list(pair)}}}" for pair in pairs) + "}"
        return f"{{{self._list(node.items)}}}"

    def _display(self, node: ir.Display) -> str:
        type = spell_type(node.type, self._names)
        match node.type:
            case types.RecordType():
                return (
                    f"{type}({self._labelled(node.items, list(field_names(node.type).values()))})"
                )
            case types.TupleType():
                return f"std::make_tuple({self._list(node.items, exact=True)})"
            case _ if self._may_be_skipped and ir.effect(*node.items) is not ir.Effect.PURE:
                # If an item throws there, g++ 12 destroys the others after their scope has ended.
                items = ir.Variable("items", node.type)
                return self.loose(ir.Let(node.type, (ir.Declare(items, node),), ir.local(items)))
            case _:
                return type + (self._braces(node) if node.items else "()")

    def _labelled(self, nodes: Sequence[Expr], labels: Sequence[str | None]) -> str:
        """Arguments, with each bare literal behind its parameter's name."""
        return ", ".join(
            f"/*{label}=*/{self.loose(node)}" if label and _is_bare(node) else self.loose(node)
            for node, label in zip(nodes, labels, strict=True)
        )

    def _member(self, node: ir.Member) -> str:
        if isinstance(node.key, int):
            return f"Item<{node.key}>({self.exact(node.owner)})"
        assert isinstance(node.owner.type, types.RecordType)
        field = f"{self._dot(node.owner)}{field_names(node.owner.type)[node.key]}"
        return f"Int({field})" if node.owner.type.bits else field

    def _dot(self, owner: Expr) -> str:
        if isinstance(owner, ir.Apply) and owner.primitive is primitives.KNOWN_VALUE:
            return f"{self.exact(owner.operands[0])}->"
        return f"{self._object(owner)}."

    def _object(self, node: Expr) -> str:
        """For before a `.` or `[`."""
        return _grouped(self.exact(node), _is_operation(node))

    def _apply(self, node: ir.Apply) -> str:
        primitive, operands = node.primitive, node.operands
        match primitive.form:
            case Form.FUNCTION | Form.CONSTRUCTOR:
                name = primitive.cpp.format(type=spell_type(node.type, self._names))
                return f"{name}({self._list(operands, exact=primitive.deduces)})"
            case Form.METHOD:
                rest = self._list(operands[1:], exact=primitive.deduces)
                return f"{self._dot(operands[0])}{primitive.cpp}({rest})"
            case Form.INDEX:
                index = self.loose(operands[1])  # `[[` would start an attribute
                return f"{self._object(operands[0])}[{_grouped(index, index.startswith('['))}]"
            case Form.PREFIX:
                return primitive.cpp + self._object(operands[0])
            case Form.INFIX:
                return self._infix(primitive.cpp, operands)

    def _infix(self, operator: str, operands: Sequence[Expr]) -> str:
        # One exact operand is enough to pick our operator over the built-in one.
        has_exact = not all(map(_is_inexact, operands))
        texts = []
        for index, operand in enumerate(operands):
            is_exact = index == 0 and not has_exact
            shown = operand.value if isinstance(operand, ir.Some) and not is_exact else operand
            text = self.exact(operand) if is_exact else self.loose(operand)
            is_wrapped = _is_inexact(shown) and (is_exact or shown is not operand)
            texts.append(_grouped(text, not is_wrapped and _needs_group(shown, operator, index)))
        return f" {operator} ".join(texts)

    def _call(self, node: ir.Call) -> str:
        if isinstance(node.function, ir.Local):
            return f"{self.loose(node.function)}({self._list(node.arguments, exact=True)})"
        name, parameters = self._names[node.function], node.function.parameters
        # A function of this name in an argument's namespace could win. GE's start with a capital.
        rivals = ("ge::", "gert::") if name[0].isupper() else ("std::", "TaskBytes")
        spelled = " ".join(spell_type(argument.type, self._names) for argument in node.arguments)
        if any(rival in spelled for rival in rivals):
            name = f"({name})"
        labels = [
            parameter.name if index in node.labelled and parameter.name.isascii() else None
            for index, parameter in enumerate(parameters)
        ]
        return f"{name}({self._labelled(node.arguments, labels)})"


def _grouped(text: str, needed: bool) -> str:
    return f"({text})" if needed else text


def _short_circuits(node: Expr) -> bool:
    is_logic = isinstance(node, ir.Apply) and node.primitive in (primitives.AND, primitives.OR)
    return is_logic or isinstance(node, ir.Conditional)


def _is_bare(node: Expr) -> bool:
    inner = node.value if isinstance(node, ir.Some) else node
    return isinstance(inner, ir.Literal) and not isinstance(inner.type, types.EnumType)


def _has_plain_branches(node: ir.Conditional) -> bool:
    return all(
        isinstance(branch, ir.Literal)
        and (branch.type is types.STR or (branch.type is types.INT and branch.value in INT32))
        for branch in (node.if_true, node.if_false)
    )


def _is_inexact(node: Expr) -> bool:
    """Whether its loose text has another C++ type than its own."""
    match node:
        case ir.Literal(type):
            return type in (types.INT, types.STR) or isinstance(type, types.OptionalType)
        case ir.Conditional():
            return _has_plain_branches(node)
        case _:
            return isinstance(node, ir.Some | ir.Lambda)


def _is_operation(node: Expr) -> bool:
    if isinstance(node, ir.Apply):
        return node.primitive.form in (Form.INFIX, Form.PREFIX)
    return isinstance(node, ir.Conditional) and not _is_inexact(node)


def _needs_group(operand: Expr, operator: str, position: int) -> bool:
    """Parentheses go wherever a reader, or -Wparentheses, could doubt the grouping."""
    if not isinstance(operand, ir.Apply):
        return isinstance(operand, ir.Conditional)
    inner, form = operand.primitive.cpp, operand.primitive.form
    is_logic = operator in ("&&", "||")
    if form is not Form.INFIX:
        return form is Form.PREFIX and inner == "!" and not is_logic
    if is_logic:
        return inner not in _COMPARISONS and inner != operator
    if operator in _COMPARISONS:
        return inner not in ("+", "-", "*")
    if operator in ("+", "-"):
        return inner != "*" and not (position == 0 and inner in ("+", "-"))
    return not (position == 0 and inner == operator and operator in ("*", "|", "&"))
