"""One operator's source file: its types, constants, functions and registration."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from gentask import ge, templates
from gentask.codegen import ir
from gentask.codegen.emit.api_names import ENUMS
from gentask.codegen.emit.externs import define_extern
from gentask.codegen.emit.names import Names, constant_name, type_name
from gentask.codegen.emit.records import define_type
from gentask.codegen.emit.spelling import is_scalar, spell_type
from gentask.codegen.emit.statements import Line, Statements
from gentask.codegen.emit.wrapping import WIDTH, wrap
from gentask.codegen.ir import types
from gentask.codegen.passes import Reach
from gentask.codegen.text import comment_lines, string_literal
from gentask.ge.errors import Location


def write_source(op: ge.Operator, callbacks: Mapping[str, ir.Call], reach: Reach) -> str:
    names = Names()
    statements = Statements(names)
    user_types = [type for type in reach.types if type.cls not in ENUMS]
    for type in user_types:
        names.declare(type, type_name(type.cls.__name__))
    for constant in reach.constants:
        names.declare((constant.name, constant.value), constant_name(constant.name))
    first_files: dict[str, str] = {}
    for function in reversed(reach.functions):  # where two modules use a name, the caller keeps it
        file = function.location.file
        is_taken = first_files.setdefault(function.name, file) != file
        module = re.sub(r"\W", "_", Path(file).stem)
        names.declare_function(function, f"{module}_{function.name}" if is_taken else function.name)

    paragraphs = [[Line(line) for line in define_type(type, names)] for type in user_types]
    paragraphs.append([_constant(constant, statements, names) for constant in reach.constants])
    paragraphs += (_function(function, statements, names) for function in reach.functions)
    lines = [line for paragraph in paragraphs if paragraph for line in (*paragraph, Line(""))]
    body = [
        (part, line.origin)
        for line in lines
        for text in line.text.split("\n")
        for part in wrap(text)
    ]

    def render(marks: Iterable[str]) -> str:
        return templates.render(
            "callbacks.cpp.j2",
            type=op.type,
            headers=dict.fromkeys(extern.header for extern in reach.externs),
            body="\n".join(text for text, _ in body),
            definition=_definition(op, reach, marks),
            **{
                role: role in callbacks and _entry(callbacks[role], statements, names)
                for role in ("calc_op_param", "generate_task")
            },
        )

    first_line = render(()).partition("namespace {\n\n")[0].count("\n") + 3
    return render(_marks([origin for _, origin in body], first_line))


def _marks(origins: Sequence[Location | None], first_line: int) -> list[str]:
    """For each Python file, the C++ lines at which one of its lines begins."""
    marks: dict[str, list[str]] = {}
    last = None
    for number, origin in enumerate(origins, first_line):
        if origin and (origin.file, origin.line) != last:
            last = origin.file, origin.line
            marks.setdefault(Path(origin.file).name, []).append(f"{{{number}, {origin.line}}}")
    return [f"{{{string_literal(file)}, {{{', '.join(pairs)}}}}}" for file, pairs in marks.items()]


def _constant(constant: ir.Global, statements: Statements, names: Names) -> Line:
    type = constant.value.type
    head = f"{'constexpr' if is_scalar(type) else 'const'} {spell_type(type, names)}"
    value = statements.expressions.initializer(constant.value)
    name = names[constant.name, constant.value]
    text, comment = f"{head} {name} = {value};", comment_lines(constant.name)[0]
    return Line(f"{text}  {comment}" if len(text + comment) < WIDTH - 1 else f"{comment}\n{text}")


def _function(function: ir.Function, statements: Statements, names: Names) -> list[Line]:
    result = "void" if function.result is types.NONE else spell_type(function.result, names)
    head = f"{'[[noreturn]] ' if function.always_fails else ''}{result} {names[function]}({{}})"
    doc = [Line(line) for line in comment_lines(function.doc)]
    if function.extern:
        return doc + define_extern(function, head, names)
    return doc + statements.function(head, function.parameters, function.body)


def _entry(call: ir.Call, statements: Statements, names: Names) -> str:
    """The callback as a function pointer. One with further parameters gets their defaults."""
    assert isinstance(call.function, ir.Function)
    if not call.labelled:
        return names[call.function]
    given = [argument.variable for argument in call.arguments if isinstance(argument, ir.Local)]
    lines = statements.function("[]({})", given, (ir.Evaluate(call),))
    return " ".join(line.text.strip() for line in lines)


def _definition(op: ge.Operator, reach: Reach, marks: Iterable[str]) -> str:
    def texts(values: Iterable[str]) -> Sequence[str]:
        return [string_literal(value) for value in values]

    in_ir = {attr.name for attr in op.attrs}
    fields = {
        "inputs": texts(port.name for port in op.inputs),
        "outputs": texts(port.name for port in op.outputs),
        "attrs": [f"{{{', '.join(texts((attr.name, attr.stored_type)))}}}" for attr in op.attrs],
        "groups": texts(op.groups),
        "other_attrs": texts(name for name in reach.attr_names if name not in in_ir),
        "variables": texts(reach.variable_names),
        "lines": marks,
    }
    lines = [
        part
        for field, items in fields.items()
        for part in wrap(f"    /*{field}=*/{{{', '.join(items)}}},")
    ]
    return "\n".join(["const Definition kDefinition = {", *lines, "};"])
