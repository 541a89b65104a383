"""Writing the `OpDef` class."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import attrs

from gentask import ge, templates
from gentask.codegen.registration.literals import (
    checked_class_name,
    default_of,
    needs_limits,
    wrapped,
)
from gentask.codegen.text import braced, comment_lines, string_literal
from gentask.ge.definition import (
    DEFAULT_FLAGS,
    MULTI_KERNEL,
    OP_DEF_KINDS,
    PORT_SETTINGS,
    Constant,
    Port,
    expand_sets,
)
from gentask.ge.releases import current_release

_INDENT = 8
_MARGIN = " " * _INDENT
_SCOPES = {
    Constant.OPTION: "",
    Constant.DEPEND_SCOPE: "DependScope::",
    Constant.FOLLOW_TYPE: "FollowType::",
}


def op_def_source(op: ge.Operator) -> str:
    if op.subgraphs:
        raise ge.InputError(f"an OpDef cannot declare the subgraph {op.subgraphs[0].name!r}")
    combinations = _combinations([*op.inputs, *op.outputs])
    configs = _configs(op)
    paragraphs = [
        [_port(op, "this->Input", port, combinations) for port in op.inputs],
        [_port(op, "this->Output", port, combinations) for port in op.outputs],
        [_MARGIN + _attr(attr) for attr in op.attrs],
        *(list(_config(op, config, is_alone=len(configs) == 1)) for config in configs),
        [_MARGIN + line for line in _communication(op, configs)],
    ]
    return templates.render(
        "registration/def.cpp.j2",
        type=checked_class_name(op),
        doc=comment_lines(op.doc),
        body="\n\n".join("\n".join(lines) for lines in paragraphs if lines),
        needs_limits=needs_limits(op),
    )


def untyped_ports(op: ge.Operator) -> list[str]:
    """The ports whose `OpDef` lists no data type. It compiles, but no kernel can match it."""
    ports = (*op.inputs, *op.outputs)
    return [port.name for port in ports if not port.dtypes and not _any_dtype(op, port)]


def hccl_group_call(groups: Sequence[str]) -> str:
    """The statement with which an `OpDef` names the attributes that hold its HCCL groups."""
    names = list(map(string_literal, groups))
    return f"this->MC2().HcclGroup({braced(names) if len(names) > 1 else names[0]});"


def _configs(op: ge.Operator) -> list[ge.SocConfig]:
    """Configs that cover every SoC, with the names that this CANN release's build tools use."""
    names = {soc.lower(): current_release().build_name(soc) for soc in op.socs}
    names |= {soc.lower(): soc for soc in op.other_socs}
    plain = [soc for soc in names if not any(config.covers(soc) for config in op.configs)]
    configs = []
    for config in (ge.SocConfig(plain), *op.configs):
        settings = dict(config.settings)
        for key, value in MULTI_KERNEL.items() if op.groups else ():
            settings.setdefault(key, value)
        if socs := [name for soc in config.socs if (name := names[soc.lower()])]:
            configs.append(attrs.evolve(config, socs=socs, settings=settings))
    return configs


def _config(op: ge.Operator, config: ge.SocConfig, is_alone: bool) -> Iterator[str]:
    argument = ""
    if config.flags or config.settings or config.inputs or config.outputs:
        name = "config" if is_alone else f"config_{config.socs[0]}"
        argument = f", {name}"
        yield f"{_MARGIN}OpAICoreConfig {name};"
        ports = (*op.inputs, *op.outputs, *config.inputs, *config.outputs)
        combinations = _combinations({(type(p), p.name): p for p in ports}.values())
        yield from (_port(op, f"{name}.Input", port, combinations) for port in config.inputs)
        yield from (_port(op, f"{name}.Output", port, combinations) for port in config.outputs)
        flags = {**DEFAULT_FLAGS, **config.flags}
        calls = [f".{flag}({str(on).lower()})" for flag, on in flags.items() if on is not None]
        calls += [
            f".ExtendCfgInfo({string_literal(key)}, {string_literal(value)})"
            for key, value in config.settings.items()
        ]
        if calls:
            yield _MARGIN + name + f"\n{_MARGIN}    ".join(calls) + ";"
    for soc in config.socs:
        yield f"{_MARGIN}this->AICore().AddConfig({string_literal(soc)}{argument});"


def _communication(op: ge.Operator, configs: Iterable[ge.SocConfig]) -> Iterator[str]:
    if op.groups:
        yield hccl_group_call(op.groups)
    for config in configs:
        for soc in config.socs if config.server else ():
            arguments = f"HcclServerType::{config.server}, {string_literal(soc)}"
            yield f"this->MC2().HcclServerType({arguments});"


def _combinations(ports: Iterable[Port]) -> int:
    """How many combinations of dtypes and formats there are. Each port must list that many."""
    lengths = {
        len(names): f"{port.name!r} has {len(names)} {key}"
        for port in ports
        for key, names in (("dtypes", port.dtypes), ("formats", port.formats))
        if len(names) > 1 and "Follow" not in port.settings
    }
    if len(lengths) > 1:
        hint = "An OpDef pairs these lists by position. For a free choice, use any_dtype."
        raise ge.InputError(" but ".join(list(lengths.values())[:2]), hint=hint)
    return max(lengths, default=1)


def _port(op: ge.Operator, method: str, port: Port, combinations: int) -> str:
    lists = [f".ParamType({port.kind.upper()})", *_types(op, port, combinations)]
    lines = [wrapped(call, _INDENT + 4) for call in lists]
    settings = {"UnknownShapeFormat": (port.formats,), **port.settings}
    for name, arguments in settings.items():
        if arguments and isinstance(names := arguments[0], tuple):
            lines += [wrapped(_call(name, names, combinations), _INDENT + 4)] if names else []
        else:
            spelt = map(_argument, PORT_SETTINGS[name], arguments)
            lines.append(f"{_MARGIN}    .{name}({', '.join(spelt)})")
    return "\n".join([f"{_MARGIN}{method}({string_literal(port.name)})", *lines]) + ";"


def _argument(parameter: Any, value: object) -> str:
    if isinstance(parameter, Constant):
        return f"{_SCOPES[parameter]}{value}"
    return string_literal(value) if isinstance(value, str) else str(value)


def _types(op: ge.Operator, port: Port, combinations: int) -> Iterator[str]:
    """The calls that give a port its dtypes and formats, unless it follows another port."""
    leader = next((each for each in op.inputs if port.symbol and each.symbol == port.symbol), port)
    followed = (*port.settings["Follow"], "ALL")[1] if "Follow" in port.settings else None
    if followed not in ("ALL", "DTYPE"):
        if port.dtypes:
            yield _call("DataType", port.dtypes, combinations)
        elif leader is not port and not port.any_dtype and _any_dtype(op, leader):
            yield f".Follow({string_literal(leader.name)}, FollowType::DTYPE)"
        elif dtypes := _any_dtype(op, port):
            yield _call("DataTypeList", dtypes)
    if followed not in ("ALL", "FORMAT"):
        if port.formats:
            yield _call("Format", port.formats, combinations)
        elif port.any_format:
            yield _call("FormatList", port.any_format)


def _any_dtype(op: ge.Operator, port: Port) -> tuple[str, ...]:
    """The dtypes that the port may have. A promoted one may have those of its sources."""
    symbols = {symbol.name: symbol for symbol in op.symbols}
    if port.any_dtype or port.symbol not in symbols:
        return expand_sets(port.any_dtype)
    names = (port.symbol, *symbols[port.symbol].promote)
    return expand_sets(
        each for name in names if name in symbols for each in symbols[name].any_dtype
    )


def _call(method: str, names: tuple[str, ...], combinations: int = 1) -> str:
    """A call with a list of GE's constants. A single one is repeated for each combination."""
    listed = names * combinations if len(names) == 1 else names
    return f".{method}({braced(f'ge::{name}' for name in listed)})"


def _attr(attr: ge.Attr) -> str:
    kind = "String" if attr.type == "AscendString" else attr.type
    if kind not in OP_DEF_KINDS:
        hint = f"It has only these kinds: {', '.join(OP_DEF_KINDS)}."
        raise ge.InputError(
            f"an OpDef cannot declare the {kind} attribute {attr.name!r}", hint=hint
        )
    option, default = ("REQUIRED", "") if attr.default is None else ("OPTIONAL", default_of(attr))
    return f"this->Attr({string_literal(attr.name)}).AttrType({option}).{kind}({default});"
