"""The files of a unit: an operator's source, or a shared module's header and source."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from gentask import ge, templates
from gentask.codegen import ir
from gentask.codegen.emit.arrangement import Arrangement, Callbacks, Entity, Unit
from gentask.codegen.emit.definitions import TopLevel, Writer, is_defined_in_header
from gentask.codegen.emit.names import Names
from gentask.codegen.emit.wrapping import wrapped
from gentask.codegen.text import LINE_WIDTH, braced, camel_case, string_literal

SHARED_PREFIX = "gentask_"  # starts the name of each shared file

_Paragraph = Sequence[str]


def _header_name(unit: Unit) -> str:
    return f"{SHARED_PREFIX}{unit.name}.h"


def operator_source(arrangement: Arrangement, callbacks: Callbacks, shared_folder: str) -> str:
    """The text of an operator's source. `shared_folder` is the path from it to the shared files."""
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
            _operator_definition(callbacks.op),
            [_on_one_line_if_it_fits(registration, ";")],
        ),
    )


def shared_files(arrangement: Arrangement, unit: Unit) -> dict[str, str]:
    """The header and the source of a shared unit, by file name."""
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
    header = _header_name(unit)
    values = {"title": f"The shared code of {unit.name}", "namespace": unit.name}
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
    def is_imported(thing: TopLevel) -> bool:
        return arrangement.unit_of[arrangement.entity_of[thing]] is not unit

    def qualified(thing: TopLevel) -> str:
        entity = arrangement.entity_of[thing]
        home = arrangement.unit_of[entity]
        return entity.name if home is unit else f"{home.name}::{entity.name}"

    return Names(qualified, [entity.name for entity in unit.entities], is_imported)


def _public(arrangement: Arrangement, unit: Unit) -> list[Entity]:
    """What goes in the header: all that other files use, and every type."""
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

    for _, same_rank in itertools.groupby(_in_python_order(sorted(entities, key=rank)), rank):
        group = list(same_rank)
        texts = [
            writer.definition(
                each.thing,
                is_static=public is not None and each not in public,
                has_doc=each not in (public or ()),
            )
            for each in group
        ]
        if isinstance(group[0].thing, ir.Global):  # the constants form one paragraph
            yield [line for text in texts for line in text]
        else:
            yield from texts


def _in_python_order(entities: Sequence[Entity]) -> list[Entity]:
    """The functions come last, by file and line, but each after those that it calls."""
    functions = {
        each: (Path(each.thing.location.file).name, each.thing.location.line)
        for each in entities
        if isinstance(each.thing, ir.Function)
    }
    ordered = dict.fromkeys(each for each in entities if each not in functions)

    def add(entity: Entity) -> None:
        if entity in functions and entity not in ordered:
            for needed in entity.needs:
                add(needed)
            ordered[entity] = None

    for entity in sorted(functions, key=functions.__getitem__):
        add(entity)
    return list(ordered)


def _headers(units: Iterable[Unit]) -> list[str]:
    return sorted({_header_name(unit) for unit in units}) or [templates.SUPPORT_HEADER]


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


def _operator_definition(op: ge.Operator) -> _Paragraph:
    """The names and types that the support code needs, and that GE's context does not give."""
    pairs = (map(string_literal, (attr.name, attr.stored_type)) for attr in op.attrs)
    fields = {
        "inputs": _texts(port.name for port in op.inputs),
        "outputs": _texts(port.name for port in op.outputs),
        "attrs": braced(f"Attr({name}, {type})" for name, type in pairs),
        "groups": _texts(op.groups),
    }
    items = [f"/*{name}=*/{value}" for name, value in fields.items()]
    head = "const Definition kDefinition = {"
    if len(line := f"{head}{', '.join(items)}}};") <= LINE_WIDTH:
        return [line]
    return [head, f"    {items[0]}, {items[1]},", f"    {items[2]}, {items[3]}}};"]


def _on_one_line_if_it_fits(parts: Sequence[str], end: str) -> str:
    return ("" if len("".join(parts) + end) <= LINE_WIDTH else "\n    ").join(parts) + end


def _texts(values: Iterable[str]) -> str:
    return braced(map(string_literal, values))


def _code(*paragraphs: _Paragraph) -> str:
    return wrapped("\n\n".join("\n".join(lines) for lines in paragraphs if lines))
