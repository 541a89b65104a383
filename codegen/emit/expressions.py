"""Expressions as C++.

An expression has two spellings. The `loose` one is for a place with a declared type, where C++
converts by itself: `3` can stand for an Int there, and `x` for an Optional. The `exact` one has
exactly the expression's type, which templates and overloads need: `Int(3)`.
"""

from collections.abc import Callable, Sequence

from typing_extensions import assert_never

from gentask.codegen import ir
from gentask.codegen.emit.api_names import ENUMS
from gentask.codegen.emit.names import Names
from gentask.codegen.emit.operations import Form, spelling_of
from gentask.codegen.emit.spelling import field_names, is_scalar, spell_literal, spell_type
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.text import braced
from gentask.ge.formats import INT32

_COMPARISONS = (Op.EQUAL, Op.NOT_EQUAL, Op.LESS, Op.LESS_EQUAL, Op.GREATER, Op.GREATER_EQUAL)
_PLAIN_INTS = INT32[1:]  # C++ reads -2147483648 as the negation of a `long`
_SUMS = (Op.ADD, Op.SUBTRACT, Op.CONCATENATE)


class Expressions:
    """Writes expressions. `write_block` writes the statements that an expression may hold."""

    def __init__(self, names: Names, write_block: Callable[[ir.Block], str]) -> None:
        self._names = names
        self._write_block = write_block
        self.function_name = ""  # of the function that is being written

    def exact(self, node: Expr) -> str:
        text = self.loose(node)
        return f"{spell_type(node.type, self._names)}({text})" if _is_inexact(node) else text

    def loose(self, node: Expr) -> str:
        match node:
            case ir.Literal():
                return spell_literal(node.value, self._names)
            case ir.Global():
                return self._names[node]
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
                raise AssertionError("flattening leaves no Let")
            case ir.Block():
                return self._write_block(node)
        assert_never(node)

    def initializer(self, node: Expr) -> str:
        """The text after `Type name =`, where a container need not repeat its type."""
        if isinstance(node, ir.Display) and isinstance(node.type, types.ContainerType):
            return self._braces(node)
        return self.loose(node)

    def _list(self, nodes: Sequence[Expr], *, exact: bool = False) -> str:
        return ", ".join(map(self.exact if exact else self.loose, nodes))

    def _braces(self, node: ir.Display) -> str:
        if isinstance(node.type, types.DictType):
            pairs = zip(node.items[::2], node.items[1::2], strict=True)
            return braced(braced(map(self.loose, pair)) for pair in pairs)
        return braced(map(self.loose, node.items))

    def _display(self, node: ir.Display) -> str:
        type = spell_type(node.type, self._names)
        match node.type:
            case types.RecordType(is_shared=is_shared):
                labels = list(field_names(node.type).values())[: len(node.items)]
                struct = self._names[types.stored_as(node.type)]
                made = f"{struct}({self._labelled(node.items, labels)})"
                return f"{type}({made})" if is_shared else made
            case types.TupleType() | types.KnownType() | types.UnionType() if node.items:
                return f"std::make_tuple({self._list(node.items, exact=True)})"
            case _:
                return type + (self._braces(node) if node.items else "()")

    def _labelled(self, nodes: Sequence[Expr], labels: Sequence[str | None]) -> str:
        """An argument list, in which a comment gives the parameter's name before each literal."""
        return ", ".join(
            f"/*{label}=*/{self.loose(node)}" if label and _needs_label(node) else self.loose(node)
            for node, label in zip(nodes, labels, strict=True)
        )

    def _member(self, node: ir.Member) -> str:
        if isinstance(node.key, int):
            return f"Item<{node.key}>({self.exact(node.owner)})"
        assert isinstance(node.owner.type, types.RecordType)
        field = self.field(node.owner, node.key)
        if node.owner.type.is_shared:
            # `Read` copies the field, and fails if it is a late one that was never set.
            is_plain = is_scalar(node.type) and node.key in dict(node.owner.type.fields)
            return field if is_plain else f"Read({field})"
        return f"Int({field})" if node.owner.type.bits else field

    def field(self, owner: Expr, name: str) -> str:
        """The field itself, which can also be assigned."""
        assert isinstance(owner.type, types.RecordType)
        access = f"{self._object(owner)}->" if owner.type.is_shared else self._dot(owner)
        return access + field_names(owner.type)[name]

    def _dot(self, owner: Expr) -> str:
        """`owner` and the `.` or `->` that leads to its members."""
        if isinstance(owner, ir.Apply) and owner.operation is Op.KNOWN_VALUE:
            return f"{self.exact(owner.operands[0])}->"
        return f"{self._object(owner)}."

    def _object(self, node: Expr) -> str:
        """The text of `node`, fit to stand before a `.` or a `[`."""
        return _grouped(self.exact(node), _is_operation(node))

    def _apply(self, node: ir.Apply) -> str:
        spelling, operands = spelling_of(node.operation), node.operands
        match spelling.form:
            case Form.FUNCTION | Form.TEMPLATE:
                name = spelling.text
                if spelling.form is Form.TEMPLATE:
                    name += f"<{spell_type(node.type, self._names)}>"
                return f"{name}({self._list(operands, exact=spelling.deduces)})"
            case Form.METHOD:
                rest = self._list(operands[1:], exact=spelling.deduces)
                return f"{self._dot(operands[0])}{spelling.text}({rest})"
            case Form.INDEX:
                index = self.loose(operands[1])  # `[[` would start an attribute
                return f"{self._object(operands[0])}[{_grouped(index, index.startswith('['))}]"
            case Form.BRACES:
                return f"{spelling.text}({braced(map(self.loose, operands))})"
            case Form.FIELD:
                assert isinstance(operands[0], ir.Member)
                return f"{self.field(operands[0].owner, str(operands[0].key))}.{spelling.text}"
            case Form.SELF:
                call = f"({self.function_name})({self._list(operands)})"
                return f"{spelling.text}([&] {{ return {call}; }})"
            case Form.OPERAND:
                return self._object(operands[0])
            case Form.TYPE:
                return f"{spell_type(node.type, self._names)}()"
            case Form.PREFIX:
                return spelling.text + self._object(operands[0])
            case Form.INFIX:
                return self._infix(node.operation, operands)

    def _infix(self, operator: ir.Operation, operands: Sequence[Expr]) -> str:
        # One exact operand is enough to pick our operator over the built-in one.
        has_exact = not all(map(_is_inexact, operands))
        texts = []
        for index, operand in enumerate(operands):
            is_exact = index == 0 and not has_exact
            shown = operand.value if isinstance(operand, ir.Some) and not is_exact else operand
            text = self.exact(operand) if is_exact else self.loose(operand)
            is_wrapped = _is_inexact(shown) and (is_exact or shown is not operand)
            texts.append(_grouped(text, not is_wrapped and _needs_group(shown, operator, index)))
        return f" {spelling_of(operator).text} ".join(texts)

    def _call(self, node: ir.Call) -> str:
        name, parameters = self._names[node.function], node.function.parameters
        # C++ also looks for the function in the namespaces of its arguments, and could choose one
        # there. Parentheses prevent that. GE's functions start with a capital, and std's do not.
        has_rival = _is_from_ge if name[0].isupper() else _is_from_std
        given = [part for value in node.arguments for part in types.within(value.type)]
        is_qualified = self._names.is_imported(node.function)  # then C++ looks nowhere else
        if not is_qualified and any(has_rival(part) or self._is_foreign(part) for part in given):
            name = f"({name})"
        labels = [
            parameter.name if index in node.labelled and parameter.name.isascii() else None
            for index, parameter in enumerate(parameters)
        ]
        return f"{name}({self._labelled(node.arguments, labels)})"

    def _is_foreign(self, type: types.Type) -> bool:
        """Whether it is a user's class in the namespace of another module."""
        is_users = isinstance(type, types.RecordType | types.EnumType) and type.cls not in ENUMS
        return is_users and self._names.is_imported(types.stored_as(type))


def _is_from_ge(type: types.Type) -> bool:
    return isinstance(type, types.EnumType) and type.cls in ENUMS


def _is_from_std(type: types.Type) -> bool:
    return type is types.BYTES or isinstance(
        type, types.TupleType | types.KnownType | types.UnionType
    )


def _grouped(text: str, needed: bool) -> str:
    return f"({text})" if needed else text


def _needs_label(node: Expr) -> bool:
    """Whether it is a literal that does not show what it means. An enum's member does."""
    inner = node.value if isinstance(node, ir.Some) else node
    return isinstance(inner, ir.Literal) and not isinstance(inner.type, types.EnumType)


def _has_plain_branches(node: ir.Conditional) -> bool:
    """Whether both branches are literals that C++ gives one type without help."""
    return all(
        isinstance(branch, ir.Literal)
        and (branch.type is types.STR or (branch.type is types.INT and branch.value in _PLAIN_INTS))
        for branch in (node.if_true, node.if_false)
    )


def _is_inexact(node: Expr) -> bool:
    """Whether its loose spelling has a different C++ type from its exact one."""
    match node:
        case ir.Literal(type):
            return type in (types.INT, types.STR) or isinstance(type, types.OptionalType)
        case ir.Conditional():
            return _has_plain_branches(node)
        case _:
            return isinstance(node, ir.Some)


def _is_operation(node: Expr) -> bool:
    """Whether its exact spelling has an operator outside all brackets."""
    if isinstance(node, ir.Apply):
        return spelling_of(node.operation).form in (Form.INFIX, Form.PREFIX)
    return isinstance(node, ir.Conditional) and not _is_inexact(node)


def _needs_group(operand: Expr, operator: ir.Operation, position: int) -> bool:
    """Parentheses go wherever a reader, or -Wparentheses, could doubt the grouping."""
    if not isinstance(operand, ir.Apply):
        return isinstance(operand, ir.Conditional)
    inner, is_logic = operand.operation, operator in (Op.AND, Op.OR)
    if spelling_of(inner).form is not Form.INFIX:
        return inner is Op.NOT and not is_logic
    if is_logic:
        return inner not in _COMPARISONS and inner != operator
    if operator in _COMPARISONS:
        return inner not in (*_SUMS, Op.MULTIPLY)
    if operator in _SUMS:
        return inner is not Op.MULTIPLY and not (position == 0 and inner in _SUMS)
    is_chain = position == 0 and inner == operator
    return not (is_chain and operator in (Op.MULTIPLY, Op.BIT_OR, Op.BIT_AND))
