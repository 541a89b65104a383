"""Function bodies as C++ lines."""

from collections.abc import Iterator, Sequence
from typing import Any

import attrs
from typing_extensions import assert_never

from gentask.codegen import ir, types
from gentask.codegen.emit.expressions import Expressions
from gentask.codegen.emit.names import Names
from gentask.codegen.emit.records import checked_field
from gentask.codegen.emit.spelling import field_names, is_handle, is_scalar, spell_type
from gentask.codegen.text import comment_lines
from gentask.ge.errors import GRAPH_FAILED, Location

INDENT = "  "
_LEADING_FIELDS = {ir.If: "condition", ir.For: "iterable", ir.Raise: "message"}


@attrs.frozen
class Line:
    """A line of C++, or several if it holds a lambda. One that can fail has its Python place."""

    text: str
    origin: Location | None = None

    def indented(self) -> "Line":
        text = "\n".join(line and INDENT + line for line in self.text.split("\n"))
        return Line(text, self.origin)


class Statements:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._place: Location | None = None
        self._built_for: dict[ir.Variable, ir.Variable] = {}  # a list in the making, and its name
        self.expressions = Expressions(names, self._lambda)

    def function(self, head: str, parameters: Sequence[ir.Variable], body: ir.Body) -> list[Line]:
        """`head` holds `{}` where the parameters go."""
        if body[-1:] == (ir.Return(),):
            body = body[:-1]
        with self._names.block():
            read = ir.variables_read(*body)
            declared = [
                self._parameter(parameter, parameter in read, body) for parameter in parameters
            ]
            lines = self._block(_without_copies(body, parameters, self._names))
        return [Line(head.replace("{}", ", ".join(declared), 1) + " {"), *lines, Line("}")]

    def _parameter(self, variable: ir.Variable, is_read: bool, body: ir.Body) -> str:
        type, name = spell_type(variable.type, self._names), self._names.declare_variable(variable)
        is_cheap = is_scalar(variable.type) or is_handle(variable.type)
        by_value = is_cheap or _copy_of(variable, body) is not None
        shown = name if is_read else f"/*{name}*/"
        return f"{type} {shown}" if by_value else f"const {type} &{shown}"

    def _lambda(self, parameters: Sequence[ir.Variable], result: types.Type, body: ir.Body) -> str:
        is_void = result is types.NONE and not (body and isinstance(body[-1], ir.Return))
        returns = "" if is_void else f" -> {spell_type(result, self._names)}"
        lines = self.function("[&]({})" + returns, parameters, body)
        if len(lines) == 3 and "\n" not in lines[1].text:
            return " ".join(line.text.strip() for line in lines)
        return "\n".join(line.text for line in lines)

    def _block(self, body: ir.Body) -> list[Line]:
        lines: list[Line] = []
        body = tuple(self._flattened(body))
        with self._names.block():
            for index, statement in enumerate(body):
                if isinstance(statement, ir.Source):
                    self._place = statement.location
                    lines += [Line("")] * bool(
                        statement.after_blank_line and lines and lines[-1].text
                    )
                    lines += (
                        Line(line) for text in statement.comments for line in comment_lines(text)
                    )
                else:
                    lines += self._statement(statement, body[index + 1 :])
        return [line.indented() for line in lines]

    def _line(self, text: str, *parts: ir.Node) -> Line:
        return Line(text, self._place if ir.effect(*parts) is not ir.Effect.PURE else None)

    def _statement(self, node: ir.Statement, rest: ir.Body) -> list[Line]:
        loose = self.expressions.loose
        match node:
            case ir.Declare():
                return [self._line(self._declare(node, rest), node)]
            case ir.Assign():
                return [self._line(self._assign(node), node)]
            case ir.SetField(ir.Local(types.RecordType() as record), name, value):
                field = f"{loose(node.owner)}.{field_names(record)[name]}"
                return [self._line(f"{field} = {checked_field(record, name, loose(value))};", node)]
            case ir.Evaluate(value):
                is_call = (
                    isinstance(value, ir.Call)
                    or (isinstance(value, ir.Apply) and value.primitive.effect is ir.Effect.WRITES)
                    or (value.type is types.NONE and isinstance(value, ir.Apply))
                )
                return [
                    self._line(
                        f"{loose(value)};" if is_call else f"static_cast<void>({loose(value)});",
                        node,
                    )
                ]
            case ir.If():
                return self._if(node, "if")
            case ir.For():
                return self._for(node)
            case ir.While():
                head_line = self._line(f"while ({loose(node.condition)}) {{", node.condition)
                return [head_line, *self._block(node.body), Line("}")]
            case ir.Break():
                return [Line("break;")]
            case ir.Continue():
                return [Line("continue;")]
            case ir.Return(result):
                return [self._line(f"return {loose(result)};" if result else "return;", node)]
            case ir.Raise(message, status):
                extra = "" if status == GRAPH_FAILED else f", {status}U"
                return [self._line(f"Fail({loose(message)}{extra});", node)]
            case ir.Source() | ir.SetField():
                raise AssertionError(node)
        assert_never(node)

    def _declare(self, node: ir.Declare, scope: ir.Body) -> str:
        head = self._declaration(node.variable, scope, has_value=node.value is not None)
        if node.value is None:
            return f"{head}{{}};"
        value = self.expressions.initializer(node.value)
        constructor = f"{spell_type(node.variable.type, self._names)}("
        if value == "{}":
            return f"{head};"
        if _is_construction(node.value):
            return f"{head}({value.removeprefix(constructor)};"
        return f"{head} = {value};"

    def _declaration(self, variable: ir.Variable, scope: ir.Body, *, has_value: bool = True) -> str:
        nodes = list(ir.walk(*scope))
        is_const = (
            has_value
            and not is_handle(variable.type)
            and not any(_changes(node, variable) for node in nodes)
        )
        qualifiers = ("" if _is_read(variable, nodes) else "GENTASK_UNUSED ") + "const " * is_const
        type = spell_type(variable.type, self._names)
        final = self._built_for.get(variable, variable)
        name = self._names.declare_variable(final)
        self._names.share(variable, final)
        return f"{qualifiers}{type} {name}"

    def _assign(self, node: ir.Assign) -> str:
        name = self._names[node.variable]
        match node.value:
            case ir.Apply(
                types.Basic.INT | types.Basic.STR,
                ir.Primitive("+" | "-" as sign),
                (ir.Local(variable=left), step),
            ):
                if left is node.variable and step != ir.local(left):  # clang warns of `x -= x`
                    return f"{name} {sign}= {self.expressions.loose(step)};"
        return f"{name} = {self.expressions.loose(node.value)};"

    def _flattened(self, body: ir.Body) -> Iterator[ir.Statement]:
        """The statements, with the steps of a leading `Let` run ahead instead of in a lambda."""
        for statement in body:
            field = _LEADING_FIELDS.get(type(statement), "value")
            value = getattr(statement, field, None)
            if not isinstance(value, ir.Let):
                if not (isinstance(statement, ir.Evaluate) and isinstance(value, ir.Literal)):
                    yield statement
            elif isinstance(statement, ir.Declare) and _builds_list(value, statement.variable):
                assert isinstance(value.value, ir.Local)
                self._built_for[value.value.variable] = statement.variable
                yield from self._flattened(value.steps)
            else:
                simpler: dict[str, Any] = {field: value.value}
                yield from self._flattened((*value.steps, attrs.evolve(statement, **simpler)))

    def _if(self, node: ir.If, keyword: str) -> list[Line]:
        test = self.expressions.loose(node.condition)
        lines = [self._line(f"{keyword} ({test}) {{", node.condition), *self._block(node.body)]
        match node.orelse:
            case ():
                return [*lines, Line("}")]
            case (ir.Source(comments=()) as source, ir.If() as inner):
                self._place = source.location
                return lines + self._if(inner, "} else if")
        return [*lines, Line("} else {"), *self._block(node.orelse), Line("}")]

    def _for(self, node: ir.For) -> list[Line]:
        variable, body = node.variable, node.body
        items = self.expressions.exact(node.iterable)
        match body:
            case (ir.Declare(named, ir.Local(variable=item)), *rest) if (
                item is variable and named.type == item.type
            ):
                variable, body = named, tuple(rest)
        with self._names.block():
            head = self._line(
                f"for ({self._declaration(variable, body)} : {items}) {{",
                ir.For(variable, node.iterable, ()),
            )
            return [head, *self._block(body), Line("}")]


def _is_construction(value: ir.Expr) -> bool:
    """Whether it is `Type(a, b)` in a form that `Type name(a, b)` cannot mistake for a function."""
    if not ir.is_new_object(value):
        return False
    parts = ir.children(value)
    return any(isinstance(part, ir.Literal | ir.Local | ir.Global) for part in parts)


def _is_read(variable: ir.Variable, nodes: Sequence[ir.Node]) -> bool:
    """As a compiler sees it: to set a field is not to use the record."""
    mentions = sum(isinstance(node, ir.Local) and node.variable is variable for node in nodes)
    writes = sum(isinstance(node, ir.SetField) and _changes(node, variable) for node in nodes)
    return mentions > writes


def _changes(node: ir.Node, variable: ir.Variable) -> bool:
    match node:
        case ir.Assign(target) | ir.SetField(ir.Local(variable=target)):
            return target is variable
        case ir.Apply(
            primitive=ir.Primitive(effect=ir.Effect.WRITES, form=ir.Form.METHOD),
            operands=(ir.Local(variable=target), *_),
        ):
            return target is variable
    return False


def _builds_list(value: ir.Let, target: ir.Variable) -> bool:
    """Whether `value` fills a new list, which can then have the name of `target` from the start."""
    first = value.steps[0]
    is_own = isinstance(first, ir.Declare) and value.value == ir.local(first.variable)
    return is_own and is_handle(target.type) and len(value.steps) > 1


def _copy_of(parameter: ir.Variable, body: ir.Body) -> ir.Variable | None:
    """The variable that stands in for a parameter which the body assigns, if it has its type."""
    for statement in body:
        match statement:
            case ir.Declare(copy, ir.Local(variable=source)) if source is parameter:
                return copy if (copy.name, copy.type) == (source.name, source.type) else None
    return None


def _without_copies(body: ir.Body, parameters: Sequence[ir.Variable], names: Names) -> ir.Body:
    for parameter in parameters:
        copy = _copy_of(parameter, body)
        if copy is not None and _is_read(copy, list(ir.walk(*body))):
            names.share(copy, parameter)
            body = tuple(s for s in body if not (isinstance(s, ir.Declare) and s.variable is copy))
    return body
