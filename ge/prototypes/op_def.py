"""Reading `OpDef` classes."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from gentask.ge.cpp_reading import (
    declare,
    declared_name,
    file_scope,
    parse,
    require_text,
    text_of,
    top_level,
)
from gentask.ge.definition import ALL_SOCS, OP_DEF_KINDS, Attr, Input, Output, SocConfig
from gentask.ge.errors import InputError, Location
from gentask.ge.products import product_named
from gentask.ge.prototypes.constructor import Call, Constructor, Part
from gentask.ge.prototypes.op_def_settings import Option, option_of, read_configs, read_port
from gentask.ge.prototypes.prototype import Draft, Form, Prototype
from gentask.ge.wording import listing

if TYPE_CHECKING:
    from tree_sitter import Node


def read(path: str, tokens: list[str], includes: Sequence[Location]) -> Iterator[Prototype]:
    """Each `OpDef` in the preprocessed file. `includes` are the places of its `#include` lines."""
    text = "".join(tokens)
    root = parse(text)
    nodes = list(top_level(root))
    scope = file_scope(root) | dict(Option.__members__)
    functions = [node for node in nodes if _is_function(node)]
    aliases = {name: alias for alias, name in re.findall(r"\busing\s+(\w+)\s*=\s*(\w+)\s*;", text)}
    types = set()
    for node in nodes:
        bases = [child for child in node.named_children if child.type == "base_class_clause"]
        if bases and re.search(r"\bOpDef\b", text_of(bases[0])):
            name = text_of(node.child_by_field_name("name"))
            at = Location(path, node.start_point[0] + 1)
            draft = Draft(aliases.get(name, name), Form.OP_DEF, at)
            types |= {name, draft.type}
            members = list(top_level(node.named_children[-1]))
            callable_here = _functions_seen_from(name, members, functions)
            constructor = Constructor(draft, callable_here, ChainMap({}, scope), includes)
            yield _prototype(draft, _parts(constructor, name, members))
    for added in re.finditer(r"\bOP_ADD\s*\(\s*(\w+)", text):
        if added[1] not in types:
            place = Location(path, text.count("\n", 0, added.start()) + 1)
            raise InputError(f"cannot find or parse `class {added[1]} : public OpDef`", place)


def _is_function(node: "Node") -> bool:
    return node.type == "function_definition" and node.child_by_field_name("body") is not None


def _functions_seen_from(
    class_name: str, members: Sequence["Node"], functions: Sequence["Node"]
) -> dict[str, list["Node"]]:
    """The overloads of each function, by its bare name. The class's methods hide the others."""
    methods: dict[str, list[Node]] = {}
    others: dict[str, list[Node]] = {}
    for node in (*filter(_is_function, members), *functions):
        *owners, name = declared_name(node.child_by_field_name("declarator") or node).split("::")
        is_method = owners[-1:] == [class_name] or node in members
        (methods if is_method else others).setdefault(name, []).append(node)
    return others | methods


def _parts(
    constructor: Constructor, name: str, members: Sequence["Node"]
) -> Mapping[tuple[str, str], Part]:
    """Follow the constructor of the class `name`."""
    draft = constructor.draft
    with draft.reading(draft.location):
        for member in members:
            declare(member, constructor.globals)
        if name not in constructor.functions:
            raise InputError("its constructor is not in this file, or cannot be parsed")
        # OP_ADD passes one argument, the operator's name.
        constructor.follow(constructor.overload(name, 1, draft.location))
    for call in constructor.other_calls:
        draft.lose(f"this {call.method}", call.location)
    return constructor.parts


def _prototype(draft: Draft, parts: Mapping[tuple[str, str], Part]) -> Prototype:
    for (method, name), part in parts.items():
        with draft.reading(part.location):
            require_text(name, part.location)
            if method == "Attr":
                draft.add("attrs", _attr(draft, name, part), part.location)
            elif method in ("Input", "Output"):
                port = read_port(draft, Input if method == "Input" else Output, name, part)
                draft.add(f"{method.lower()}s", port, part.location)
    socs = _names(draft, parts.get(("AICore", "")), "AddConfig")
    configs = read_configs(draft, parts, socs or ALL_SOCS)
    _adopt_ports(draft, configs, socs)
    _loosen_unpaired_lists(draft)
    groups = _names(draft, parts.get(("MC2", "")), "HcclGroup")
    known = [soc for soc in socs if _is_known_soc(soc)]
    return draft.finish(
        groups=_declared_groups(draft, groups),
        socs=known if socs else None,
        other_socs=[soc for soc in socs if soc not in known],
        configs=configs,
    )


def _adopt_ports(draft: Draft, configs: Sequence[SocConfig], socs: Sequence[str]) -> None:
    """Add to the operator each port that only configs declare, if every SoC has that port."""
    for key in ("inputs", "outputs"):
        for port in (port for config in configs for port in getattr(config, key)):
            if (key, port.name) in draft.places:
                continue
            having = [c for c in configs if port.name in (each.name for each in getattr(c, key))]
            place = draft.config_places[key, port.name]
            if lacking := [soc for soc in socs if not any(each.covers(soc) for each in having)]:
                reason = f"{port.name!r} is not a port on {listing(lacking)}"
                draft.warn(f"{reason}, so only its configs have it", place)
            else:
                draft.add(key, port, place)


def _loosen_unpaired_lists(draft: Draft) -> None:
    """Read type lists as sets if their lengths differ, as they do in AI CPU operators."""
    sides = [draft.members.get(key, []) for key in ("inputs", "outputs")]
    lengths = {len(names) for side in sides for p in side for names in (p.dtypes, p.formats)}
    if len(lengths - {0, 1}) > 1:
        draft.warn("its type lists differ in length, so they are read as sets", draft.location)
        for side in sides:
            side[:] = [
                type(port)(
                    port.name,
                    port.kind,
                    any_dtype=port.dtypes + port.any_dtype,
                    any_format=port.formats + port.any_format,
                    settings=port.settings,
                )
                for port in side
            ]


def _attr(draft: Draft, name: str, part: Part) -> Attr:
    typed = [call for call in part.calls if call.method in OP_DEF_KINDS]
    if not typed:
        draft.warn(f"attribute {name!r} has no type, so GE makes it a Bool", part.location)
        typed = [Call("Bool", (), part.location)]
    for call in part.calls:
        if call.method not in (*OP_DEF_KINDS, "AttrType"):
            draft.lose(f"the {call.method} of {name!r}", call.location)
    attr = Attr(name, typed[-1].method)
    options = [option_of(call) for call in part.calls if call.method == "AttrType"]
    if Option.OPTIONAL not in options:
        return attr

    value = typed[-1].arguments[0] if typed[-1].arguments else []  # as `{}`: zero or empty
    require_text(value, typed[-1].location)
    return draft.with_default(attr, lambda: value, typed[-1].location)


def _names(draft: Draft, part: Part | None, method: str) -> list[str]:
    """The strings that are passed first to each call of `method`."""
    names: list[str] = []
    for call in part.calls if part else ():
        if call.method == method:
            first = call.arguments[0] if call.arguments else None
            with draft.reading(call.location):
                require_text(first, call.location)
            for name in first if isinstance(first, list) else [first]:
                if isinstance(name, str):
                    names.append(name)
                else:
                    draft.miss(f"cannot work out what {method} is given", call.location)
    return names


def _declared_groups(draft: Draft, groups: list[str]) -> list[str]:
    strings = {attr.name for attr in draft.members.get("attrs", ()) if attr.type == "String"}
    for name in groups:
        if name not in strings:
            draft.warn(f"left out the group {name!r}: it is not a string attribute", draft.location)
    return [name for name in groups if name in strings]


def _is_known_soc(name: str) -> bool:
    try:
        product_named(name)
    except InputError:
        return False
    return True
