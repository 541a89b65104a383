"""Writing the `REG_OP` header."""

from collections.abc import Iterator, Sequence

from gentask import ge, templates
from gentask.codegen.registration.literals import (
    checked_class_name,
    default_of,
    needs_limits,
    wrapped,
)
from gentask.codegen.text import braced, comment_lines, snake_case, string_literal
from gentask.ge.definition import TYPE_SETS, Port

_INDENT = 4
_PREFIXES = {"required": "", "optional": "OPTIONAL_", "dynamic": "DYNAMIC_"}


def reg_op_header(op: ge.Operator) -> str:
    return templates.render(
        "registration/proto.h.j2",
        type=checked_class_name(op),
        guard=f"{snake_case(op.type).upper()}_PROTO_H_",
        definition_guard=f"OPS_PROTO_DEF_{op.type.upper()}",
        doc=comment_lines(op.doc),
        clauses=list(_clauses(op)),
        needs_limits=needs_limits(op),
    )


def _clauses(op: ge.Operator) -> Iterator[str]:
    for port in op.inputs:
        yield wrapped(f".{_PREFIXES[port.kind]}INPUT({port.name}, {_port_type(port)})", _INDENT)
    for output in op.outputs:
        prefix = "DYNAMIC_" * (output.kind == "dynamic")  # there is no OPTIONAL_OUTPUT
        yield wrapped(f".{prefix}OUTPUT({output.name}, {_port_type(output)})", _INDENT)
    for subgraph in op.subgraphs:
        yield wrapped(f".{_PREFIXES[subgraph.kind]}GRAPH({subgraph.name})", _INDENT)
    for attr in op.attrs:
        yield " " * _INDENT + _attr(attr)
    for symbol in op.symbols:
        yield wrapped(f".DATATYPE({symbol.name}, {_symbol_type(symbol)})", _INDENT)


def _attr(attr: ge.Attr) -> str:
    if attr.type == "ListListFloat":
        raise ge.InputError(f"a REG_OP cannot declare the ListListFloat attribute {attr.name!r}")
    if attr.default is None:
        return f".REQUIRED_ATTR({attr.name}, {attr.type})"
    return f".ATTR({attr.name}, {attr.type}, {default_of(attr)})"


def _port_type(port: Port) -> str:
    if port.symbol:
        return string_literal(port.symbol)
    return _tensor_type(port.dtypes or port.any_dtype or ["ALL"])


def _symbol_type(symbol: ge.TypeSymbol) -> str:
    if symbol.promote:
        return f"Promote({braced(map(string_literal, symbol.promote))})"
    allowed = _tensor_type(symbol.any_dtype)
    return f"ListTensorType({allowed})" if symbol.is_list else allowed


def _tensor_type(dtypes: Sequence[str]) -> str:
    if dtypes[0] in TYPE_SETS:
        return f"TensorType::{dtypes[0]}()"
    return f"TensorType({braced(dict.fromkeys(dtypes))})"
