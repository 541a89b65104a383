"""Writing the `OpDef` class."""

from collections.abc import Iterable, Iterator

from gentask import ge, templates
from gentask.codegen.registration.literals import braced, class_name, default_of, wrapped
from gentask.codegen.text import comment_lines, string_literal
from gentask.ge.definition import OP_DEF_KINDS, Port, expand_sets

_INDENT = 8


def op_def_source(op: ge.Operator) -> str:
    if op.subgraphs:
        raise ge.InputError(f"an OpDef cannot declare the subgraph {op.subgraphs[0].name!r}")
    combinations = _combinations(op)
    attrs = [_attr(attr) for attr in op.attrs]
    socs = [*map(str.lower, op.socs), *op.other_socs]
    settings = [f"this->AICore().AddConfig({string_literal(soc)});" for soc in socs]
    if groups := list(map(string_literal, op.groups)):
        settings.append(f"this->MC2().HcclGroup({braced(groups) if groups[1:] else groups[0]});")
    paragraphs = [
        [_port(op, port, "Input", combinations) for port in op.inputs],
        [_port(op, port, "Output", combinations) for port in op.outputs],
        [" " * _INDENT + line for line in attrs],
        [" " * _INDENT + line for line in settings],
    ]
    return templates.render(
        "registration/def.cpp.j2",
        type=class_name(op),
        doc=comment_lines(op.doc),
        body="\n\n".join("\n".join(lines) for lines in paragraphs if lines),
        needs_limits=any("std::numeric_limits" in line for line in attrs),
    )


def untyped_ports(op: ge.Operator) -> list[str]:
    """The ports whose `OpDef` lists no data type. It compiles, but no kernel can match it."""
    ports = (*op.inputs, *op.outputs)
    return [port.name for port in ports if not port.dtypes and not _any_dtype(op, port)]


def _combinations(op: ge.Operator) -> int:
    """How long the lists are that go by position."""
    lengths = {
        len(names): f"{port.name!r} has {len(names)} {key}"
        for port in (*op.inputs, *op.outputs)
        for key, names in (("dtypes", port.dtypes), ("formats", port.formats))
        if len(names) > 1
    }
    if len(lengths) > 1:
        hint = "An OpDef pairs these lists by position. For a free choice, use any_dtype."
        raise ge.InputError(" but ".join(list(lengths.values())[:2]), hint=hint)
    return max(lengths, default=1)


def _port(op: ge.Operator, port: Port, method: str, combinations: int) -> str:
    calls = [f".ParamType({port.kind.upper()})", *_types(op, port, combinations)]
    head = wrapped(f"this->{method}({string_literal(port.name)})", _INDENT)
    return "\n".join([head, *(wrapped(call, _INDENT + 4) for call in calls)]) + ";"


def _types(op: ge.Operator, port: Port, combinations: int) -> Iterator[str]:
    leader = next((each for each in op.inputs if port.symbol and each.symbol == port.symbol), port)
    if port.dtypes:
        yield _call("DataType", port.dtypes * (combinations // len(port.dtypes)))
    elif leader is not port and not port.any_dtype and _any_dtype(op, leader):
        yield f".Follow({string_literal(leader.name)}, FollowType::DTYPE)"
    elif dtypes := _any_dtype(op, port):
        yield _call("DataTypeList", dtypes)
    if port.formats:
        formats = port.formats * (combinations // len(port.formats))
        yield _call("Format", formats)
        yield _call("UnknownShapeFormat", formats)
    elif port.any_format:
        yield _call("FormatList", port.any_format)


def _any_dtype(op: ge.Operator, port: Port) -> tuple[str, ...]:
    """A promoted type is taken to be one of those that it is promoted from."""
    symbols = {symbol.name: symbol for symbol in op.symbols}
    if port.any_dtype or port.symbol not in symbols:
        return expand_sets(port.any_dtype)
    names = (port.symbol, *symbols[port.symbol].promote)
    return expand_sets(
        each for name in names if name in symbols for each in symbols[name].any_dtype
    )


def _call(method: str, names: Iterable[str]) -> str:
    return f".{method}({braced(f'ge::{name}' for name in names)})"


def _attr(attr: ge.Attr) -> str:
    kind = "String" if attr.type == "AscendString" else attr.type
    if kind not in OP_DEF_KINDS:
        hint = f"It has only these kinds: {', '.join(OP_DEF_KINDS)}."
        raise ge.InputError(
            f"an OpDef cannot declare the {kind} attribute {attr.name!r}", hint=hint
        )
    option, default = ("REQUIRED", "") if attr.default is None else ("OPTIONAL", default_of(attr))
    return f"this->Attr({string_literal(attr.name)}).AttrType({option}).{kind}({default});"
