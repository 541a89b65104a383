"""The files of a unit: an operator's source, or a shared module's header and source."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from gentask import ge, templates
from gentask.codegen import ir
from gentask.codegen.emit.arrangement import Arrangement, Callbacks, Entity, Unit
from gentask.codegen.emit.definitions import Thing, Writer, is_defined_in_header
from gentask.codegen.emit.names import Names
from gentask.codegen.emit.wrapping import WIDTH, wrap
from gentask.codegen.text import camel_case, comment_lines, string_literal

SHARED_PREFIX = "gentask_"  # starts the name of each shared file

_Paragraph = Sequence[str]


def header_name(unit: Unit) -> str:
    return f"{SHARED_PREFIX}{unit.name}.h"


def operator_source(arrangement: Arrangement, callbacks: Callbacks, shared_folder: str) -> str:
    """`shared_folder` leads from the operator's source to the shared files."""
    unit = arrangement.operators[callbacks]
    names = _names(arrangement, unit)
    writer = Writer(names, unit.python_file)
    paragraphs = list(_definitions(unit.entities, writer))
    registration = [f"IMPL_OP({callbacks.op.type})"]
    for role, function in callbacks.functions.items():
        callback = names[function]
        if forwarder := callbacks.forwarders.get(role):
            callback = names.declare(forwarder, role)
            paragraphs.append(writer.definition(forwarder))
        registration.append(f".{camel_case(role)}({camel_case(role)}<&kDefinition, {callback}>)")
    needed = [arrangement.unit_of[entity] for entity in arrangement.callees(callbacks)]
    headers = _headers([*unit.needs, *(each for each in needed if each is not unit)])
    return templates.render(
        "unit.cpp.j2",
        title=f"The GenTask callbacks of {callbacks.op.type}",
        includes=[*(shared_folder + name for name in headers), *_extern_headers(unit)],
        namespace="",
        code=_code(
            writer.places.declarations() + _logged_names(unit),
            *paragraphs,
            _definition(callbacks.op),
            [_on_one_line_if_it_fits(registration, ";")],
        ),
    )


def shared_files(arrangement: Arrangement, unit: Unit) -> dict[str, str]:
    public = _public(arrangement, unit)
    writer = Writer(_names(arrangement, unit), unit.python_file)
    in_header = [each for each in public if is_defined_in_header(each.thing)]
    declarations = [
        line
        for each in _in_python_order(public)
        if each not in in_header and isinstance(each.thing, ir.Function | ir.Global)
        for line in writer.declaration(each.thing)
    ]
    rest = [each for each in unit.entities if each not in in_header]
    paragraphs = list(_definitions(rest, writer, public))
    header = header_name(unit)
    values = {
        "title": comment_lines(f"The shared code of {unit.name}")[0][3:],
        "namespace": unit.name,
    }
    return {
        header: templates.render(
            "unit.cpp.j2",
            guard=header.upper().replace(".", "_"),
            includes=_headers(unit.needs),
            code=_code(*_definitions(in_header, writer), declarations),
            **values,
        ),
        header.removesuffix(".h") + ".cpp": templates.render(
            "unit.cpp.j2",
            includes=[header, *_extern_headers(unit)],
            code=_code(writer.places.declarations() + _logged_names(unit), *paragraphs),
            **values,
        ),
    }


def _names(arrangement: Arrangement, unit: Unit) -> Names:
    def qualified(thing: Thing) -> str:
        entity = arrangement.entity_of[thing]
        home = arrangement.unit_of[entity]
        return entity.name if home is unit else f"{home.name}::{entity.name}"

    return Names(qualified, taken=[entity.name for entity in unit.entities])


def _public(arrangement: Arrangement, unit: Unit) -> list[Entity]:
    """What other files use, and every type, since a declaration may name it."""
    used = {
        needed
        for entity, home in arrangement.unit_of.items()
        if home is not unit
        for needed in entity.needs
    }
    for callbacks in arrangement.operators:
        used.update(arrangement.callees(callbacks))
    return [
        e for e in unit.entities if e in used or not isinstance(e.thing, ir.Function | ir.Global)
    ]


def _definitions(
    entities: Iterable[Entity], writer: Writer, public: Sequence[Entity] | None = None
) -> Iterator[_Paragraph]:
    """Types, then constants, then functions. `public` are those that a header has declared."""

    def rank(entity: Entity) -> int:
        return isinstance(entity.thing, ir.Global) + 2 * isinstance(entity.thing, ir.Function)

    for _, alike in itertools.groupby(_in_python_order(sorted(entities, key=rank)), rank):
        group = list(alike)
        texts = [
            writer.definition(
                each.thing,
                is_static=public is not None and each not in public,
                has_doc=each not in (public or ()),
            )
            for each in group
        ]
        is_constants = isinstance(group[0].thing, ir.Global)
        yield from [[line for text in texts for line in text]] if is_constants else texts


def _in_python_order(entities: Sequence[Entity]) -> list[Entity]:
    """But each function after those that it calls."""
    functions = {each: each.thing for each in entities if isinstance(each.thing, ir.Function)}
    ordered = dict.fromkeys(each for each in entities if each not in functions)

    def add(entity: Entity) -> None:
        if entity in functions and entity not in ordered:
            for needed in entity.needs:
                add(needed)
            ordered[entity] = None

    for entity in sorted(functions, key=lambda each: functions[each].location.line):
        add(entity)
    return list(ordered)


def _headers(units: Iterable[Unit]) -> list[str]:
    return sorted({header_name(unit) for unit in units}) or [templates.SUPPORT_HEADER]


def _extern_headers(unit: Unit) -> Iterable[str]:
    things = (entity.thing for entity in unit.entities)
    return dict.fromkeys(t.extern.header for t in things if isinstance(t, ir.Function) and t.extern)


def _logged_names(unit: Unit) -> list[str]:
    """Declares the environment variables and the undeclared attributes that this file names.

    GE cannot list them, and the debug log of a node needs their values.
    """
    attributes: set[str] = set()
    variables: set[str] = set()
    things = [(entity.thing, entity.operators) for entity in unit.entities]
    if unit.operator:
        things += ((each, [unit.operator]) for each in unit.operator.forwarders.values())
    for thing, users in things:
        if isinstance(thing, ir.Function | ir.Global):
            nodes = ir.walk(*thing.body) if isinstance(thing, ir.Function) else ir.walk(thing.value)
            texts = {node.value for node in nodes if isinstance(node, ir.Literal)}
            for user in users:
                declared = {attr.name for attr in user.op.attrs}
                attributes |= {name for name in user.reach.attr_names if name in texts} - declared
                variables |= {name for name in user.reach.variable_names if name in texts}
    lists = f"/*attrs=*/{_texts(sorted(attributes))}, /*variables=*/{_texts(sorted(variables))}"
    return [f"const LoggedNames kLoggedNames({lists});"] if attributes or variables else []


def _definition(op: ge.Operator) -> _Paragraph:
    pairs = (map(string_literal, (attr.name, attr.stored_type)) for attr in op.attrs)
    attrs = ", ".join(f"Attr({name}, {type})" for name, type in pairs)
    fields = {
        "inputs": _texts(port.name for port in op.inputs),
        "outputs": _texts(port.name for port in op.outputs),
        "attrs": f"{{{attrs}}}",
        "groups": _texts(op.groups),
    }
    items = [f"/*{name}=*/{value}" for name, value in fields.items()]
    head = "const Definition kDefinition = {"
    if len(line := f"{head}{', '.join(items)}}};") <= WIDTH:
        return [line]
    return [head, f"    {items[0]}, {items[1]},", f"    {items[2]}, {items[3]}}};"]


def _on_one_line_if_it_fits(parts: Sequence[str], end: str) -> str:
    return ("" if len("".join(parts) + end) <= WIDTH else "\n    ").join(parts) + end


def _texts(values: Iterable[str]) -> str:
    return f"{{{', '.join(map(string_literal, values))}}}"


def _code(*paragraphs: _Paragraph) -> str:
    return "\n\n".join(
        "\n".join(part for text in lines for line in text.split("\n") for part in wrap(line))
        for lines in paragraphs
        if lines
    )
