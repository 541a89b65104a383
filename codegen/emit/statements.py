"""Statements as lines of C++. A line that holds a lambda may have line breaks in it."""

import textwrap
from collections.abc import Sequence

from typing_extensions import assert_never

from gentask.codegen import ir
from gentask.codegen.emit.expressions import Expressions
from gentask.codegen.emit.names import Names
from gentask.codegen.emit.operations import spelling_of
from gentask.codegen.emit.places import Places, can_fail
from gentask.codegen.emit.records import checked_field
from gentask.codegen.emit.spelling import (
    is_handle,
    is_scalar,
    spell_error_class,
    spell_type,
)
from gentask.codegen.ir import Op, types
from gentask.codegen.text import comment_lines
from gentask.ge.errors import GenTaskError, Location

INDENT = "  "


class Statements:
    """Writes the function bodies of one C++ file."""

    def __init__(self, names: Names, places: Places) -> None:
        self._names = names
        self._places = places
        self._place: Location | None = None  # of the statement that is being written
        self._yields = 0  # how many the current generator has had
        self._expressions = Expressions(names, self._called_lambda)

    def function(self, function: ir.Function) -> tuple[str, list[str]]:
        """The function's parameter list, and the lines between its braces."""
        self._place = None
        self._expressions.function_name = self._names[function]
        with self._names.block():
            body, read = function.body, ir.variables_read(*function.body)
            parameters = [self._parameter(each, each in read, body) for each in function.parameters]
            return ", ".join(parameters), self._block(body)

    def initializer(self, value: ir.Expr) -> str:
        """The value of a constant. A lambda outside a function cannot capture, so it gets `[]`."""
        self._place = None
        if not any(isinstance(node, ir.Block) for node in ir.walk(value)):
            return self._expressions.initializer(value)
        body = value.body if isinstance(value, ir.Block) else (ir.Return(value),)
        head = f"[]() -> {spell_type(value.type, self._names)} {{"
        return "\n".join([head, *self._block(body), "}()"])

    def _parameter(self, variable: ir.Variable, is_read: bool, body: ir.Body) -> str:
        type, name = spell_type(variable.type, self._names), self._names.declare_variable(variable)
        is_cheap = is_scalar(variable.type) or is_handle(variable.type)
        by_value = is_cheap or any(_changes(node, variable) for node in ir.walk(*body))
        shown = name if is_read else f"/*{name}*/"
        return f"{type} {shown}" if by_value else f"const {type} &{shown}"

    def _called_lambda(self, block: ir.Block) -> str:
        """C++ has no statements inside an expression, so they become a lambda that runs at once."""
        has_return = any(isinstance(node, ir.Return) for node in ir.walk(block))
        is_void = block.type is types.NONE and not has_return
        returns = "" if is_void else f" -> {spell_type(block.type, self._names)}"
        lines = [f"[&](){returns} {{", *self._block(block.body), "}()"]
        if len(lines) == 3 and "\n" not in lines[1]:
            return " ".join(line.strip() for line in lines)
        return "\n".join(lines)

    def _block(self, body: ir.Body) -> list[str]:
        lines: list[str] = []
        with self._names.block():
            for index, statement in enumerate(body):
                if isinstance(statement, ir.Source):
                    self._place = statement.location
                    lines += [""] * bool(statement.after_blank_line and lines and lines[-1])
                    lines += (line for text in statement.comments for line in comment_lines(text))
                else:
                    lines += self._statement(statement, body[index + 1 :])
        return [textwrap.indent(line, INDENT) for line in lines]

    def _value(self, value: ir.Expr) -> str:
        """The text of an expression, marked with its line in Python if it can fail."""
        return self._places.mark(self._place, self._expressions.loose(value), value)

    def _action(self, text: str, node: ir.Node) -> list[str]:
        """`text` as a statement, marked with its line in Python if `node` can fail."""
        return [f"{self._places.mark(self._place, text, node)};"]

    def _statement(self, node: ir.Statement, rest: ir.Body) -> list[str]:
        """`rest` are the statements after it in its block, which can use what it declares."""
        loose = self._expressions.loose
        match node:
            case ir.Declare():
                return [self._declare(node, rest)]
            case ir.Assign():
                return self._assign(node)
            case ir.SetField(owner, name, value):
                assert isinstance(owner.type, types.RecordType)
                field = self._expressions.field(owner, name)
                is_late = name in dict(owner.type.late_fields)
                text = (
                    self._expressions.exact(value)
                    if is_late
                    else checked_field(owner.type, name, loose(value))
                )
                return self._action(f"{field} = {text}", node)
            case ir.Evaluate(value):
                is_call = (
                    isinstance(value, ir.Call)
                    or (isinstance(value, ir.Apply) and value.operation.effect is ir.Effect.WRITES)
                    or (value.type is types.NONE and isinstance(value, ir.Apply))
                )
                text = loose(value)
                return self._action(text if is_call else f"static_cast<void>({text})", node)
            case ir.If():
                return self._if(node, "if")
            case ir.For():
                return self._for(node)
            case ir.While():
                return [f"while ({self._value(node.condition)}) {{", *self._block(node.body), "}"]
            case ir.Break():
                return ["break;"]
            case ir.Continue():
                return ["continue;"]
            case ir.Return(result):
                return [f"return {self._value(result)};" if result else "return;"]
            case ir.Raise(message, error, status):
                operands = [loose(part) for part in (message, status) if part]
                named = [] if error is GenTaskError else [spell_error_class(error)]
                return self._action(f"Fail({', '.join(named + operands)})", node)
            case ir.Try():
                return self._try(node)
            case ir.Reraise():
                return ["throw;"]
            case ir.Generate():
                return self._generate(node)
            case ir.Yield(value):
                self._yields += 1
                generator, item = self._names[ir.Generate], self._value(value)
                stop = f"return {generator}.Yield({item}, {self._yields});"
                return [stop, f"case {self._yields}:;"]
            case ir.Source():
                raise AssertionError(node)
        assert_never(node)

    def _declare(self, node: ir.Declare, scope: ir.Body) -> str:
        head = self._declaration(node.variable, scope, has_value=node.value is not None)
        if node.value is None:
            return f"{head}{{}};"
        if can_fail(node.value):
            return f"{head} = {self._value(node.value)};"
        if _is_empty_container(node.value):
            return f"{head};"
        value = self._expressions.initializer(node.value)
        if _is_construction(node.value):
            constructor = f"{spell_type(node.variable.type, self._names)}("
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
        name = self._names.declare_variable(variable)
        return f"{qualifiers}{type} {name}"

    def _assign(self, node: ir.Assign) -> list[str]:
        name = self._names[node.variable]
        match node.value:
            case ir.Apply(
                types.Basic.INT | types.Basic.STR,
                Op.ADD | Op.SUBTRACT | Op.CONCATENATE as operation,
                (ir.Local(variable=left), step),
            ):
                if left is node.variable and step != ir.local(left):  # clang warns of `x -= x`
                    sign = spelling_of(operation).text
                    return self._action(f"{name} {sign}= {self._expressions.loose(step)}", node)
        return [f"{name} = {self._value(node.value)};"]

    def _if(self, node: ir.If, keyword: str) -> list[str]:
        lines = [f"{keyword} ({self._value(node.condition)}) {{", *self._block(node.body)]
        match node.orelse:
            case ():
                return [*lines, "}"]
            case (ir.Source(comments=()) as source, ir.If() as inner):
                self._place = source.location
                return lines + self._if(inner, "} else if")
        return [*lines, "} else {", *self._block(node.orelse), "}"]

    def _try(self, node: ir.Try) -> list[str]:
        lines = ["try {", *self._block(node.body)]
        with self._names.block():
            name = self._names.declare_variable(node.error)
            head = f"}} catch (const Failure &{name}) {{"
            return [*lines, head, *self._block(node.handler), "}"]

    def _generate(self, node: ir.Generate) -> list[str]:
        item = spell_type(node.item, self._names)
        name = self._names.declare(ir.Generate, "generator")
        self._yields = 0
        cases = [f"{INDENT}case 0:;", *self._block(node.body)]
        switch = [f"switch ({name}.resume_at) {{", *cases, "}"]
        head = f"return Generate<{item}>([=](const GeneratorStep<{item}> &{name}) mutable {{"
        return [head, *(textwrap.indent(line, INDENT) for line in switch), "});"]

    def _for(self, node: ir.For) -> list[str]:
        variable, body = node.variable, node.body
        items = self._places.mark(
            self._place, self._expressions.exact(node.iterable), node.iterable
        )
        with self._names.block():
            head = f"for ({self._declaration(variable, body)} : {items}) {{"
            return [head, *self._block(body), "}"]


def _is_empty_container(value: ir.Expr) -> bool:
    is_empty = isinstance(value, ir.Display) and not value.items
    return is_empty and isinstance(value.type, types.ContainerType)


def _is_construction(value: ir.Expr) -> bool:
    """Whether it is `Type(a, b)`, and C++ would not read `Type name(a, b)` as a function."""
    is_unpacked = isinstance(value, ir.Apply) and value.operation is Op.UNPACK
    if is_unpacked or not ir.is_new_object(value):
        return False
    parts = ir.children(value)
    return any(isinstance(part, ir.Literal | ir.Local | ir.Global) for part in parts)


def _is_read(variable: ir.Variable, nodes: Sequence[ir.Node]) -> bool:
    """Whether a compiler counts it as used. Setting a field of a record does not count."""
    mentions = sum(isinstance(node, ir.Local) and node.variable is variable for node in nodes)
    writes = sum(isinstance(node, ir.SetField) and _changes(node, variable) for node in nodes)
    return mentions > writes


def _changes(node: ir.Node, variable: ir.Variable) -> bool:
    """Whether `node` itself assigns the variable, or a field that is stored in it."""
    match node:
        case ir.Assign(target) | ir.SetField(ir.Local(types.RecordType(is_shared=False), target)):
            return target is variable
        case ir.Apply(_, ir.ApiOp(access=ir.Access.SETTER), (ir.Local(variable=target), *_)):
            return target is variable
    return False
