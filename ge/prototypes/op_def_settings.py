"""Reading an `OpDef`'s ports and its settings for each SoC, from the calls of its constructor."""

import enum
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import attrs

from gentask.ge.cpp_reading import require_text
from gentask.ge.definition import (
    DEFAULT_FLAGS,
    PORT_SETTINGS,
    SERVER_TYPES,
    DataType,
    Format,
    Input,
    Output,
    Port,
    SocConfig,
)
from gentask.ge.errors import InputError, Location
from gentask.ge.prototypes.constructor import Call, Config, Part
from gentask.ge.prototypes.prototype import Draft

# The named constants that an OpDef's methods take.
Option = enum.Enum(
    "Option", "REQUIRED OPTIONAL DYNAMIC VIRTUAL ALL DTYPE FORMAT SHAPE TILING AICPU AICORE CCU"
)
_LISTS = {
    "DataType": ("dtypes", DataType),
    "DataTypeList": ("any_dtype", DataType),
    "Format": ("formats", Format),
    "FormatList": ("any_format", Format),
}
_FOLLOWED = {
    Option.ALL: ("dtypes", "any_dtype", "formats", "any_format"),
    Option.DTYPE: ("dtypes", "any_dtype"),
    Option.FORMAT: ("formats", "any_format"),
}
_Port = TypeVar("_Port", bound=Port)


def option_of(call: Call) -> Option:
    match call.arguments:
        case [Option() as option]:
            return option
    raise InputError(f"{call.method} takes REQUIRED, OPTIONAL or DYNAMIC", call.location)


def read_port(draft: Draft, cls: type[_Port], name: str, part: Part) -> _Port:
    keys: dict[str, Any] = {}
    settings: dict[str, Any] = {}
    for call in part.calls:
        if call.method == "ParamType":
            option = option_of(call)
            if option == Option.VIRTUAL:
                draft.warn(f"the virtual port {name!r} became optional", call.location)
                option = Option.OPTIONAL
            keys["kind"] = option.name.lower()
        elif call.method in _LISTS:
            key, member = _LISTS[call.method]
            match call.arguments:
                case [[list(items)]] | [list(items)] if all(type(i) is member for i in items):
                    keys[key] = items
                case _:
                    reason = f"cannot work out the {call.method} of {name!r}, so it is left out"
                    (draft.miss if member is DataType else draft.warn)(reason, call.location)
        elif setting := _setting(call):
            settings |= setting
        else:
            draft.lose(f"the {call.method} of {name!r}", call.location)
        if call.method == "Follow":
            leader, scope = [*call.arguments, Option.ALL, Option.ALL][:2]
            require_text(leader, call.location)
            followed = _FOLLOWED.get(scope, ()) if isinstance(scope, Option) else ()
            for other in draft.members.get("inputs", ()):
                if other.name == leader:
                    keys |= {key: getattr(other, key) for key in followed}
    port = cls(name, **keys)
    side = "inputs" if cls is Input else "outputs"
    for dtype in {*port.dtypes, *port.any_dtype}:
        draft.dtype_places.setdefault((side, name, dtype), part.location)
    # By default, a generated OpDef repeats the port's formats for unknown shapes.
    if settings.setdefault("UnknownShapeFormat", ((),)) == (port.formats,):
        del settings["UnknownShapeFormat"]
    return attrs.evolve(port, settings=settings)


def _setting(call: Call) -> Mapping[str, Any]:
    """The call as an entry of a port's `settings`; empty if they cannot hold it."""
    if call.method not in PORT_SETTINGS:
        return {}
    arguments = [each.name if isinstance(each, Option) else each for each in call.arguments]
    match arguments:
        case [[list(items)]]:
            arguments = [items]
    try:
        return Port("any", settings={call.method: arguments}).settings
    except InputError:
        return {}


def read_configs(
    draft: Draft, parts: Mapping[tuple[str, str], Part], socs: Iterable[str]
) -> list[SocConfig]:
    """One config for each group of SoCs with the same settings, unless those are the defaults."""
    keys: dict[str, dict[str, Any]] = {soc.lower(): {} for soc in socs}
    for call in (c for name in ("AICore", "MC2") for c in _calls_on(parts, name)):
        match call.method, call.arguments:
            case "AddConfig", [str(soc), Config() as config]:
                with draft.reading(call.location):
                    keys[soc.lower()] = _config_keys(draft, config)
            case "AddConfig", [str(soc), _]:
                draft.lose(f"the settings of {soc}", call.location)
            case ("AddConfig" | "HcclGroup", _):
                pass
            case "HcclServerType", [Option(name=server), str(soc)] if soc.lower() in keys:
                keys[soc.lower()]["server"] = server
            case "HcclServerType", [Option(name=server)] if server in SERVER_TYPES:
                for each in keys.values():
                    each.setdefault("server", server)
            case _:
                draft.lose(f"this {call.method}", call.location)
    socs_by_settings: dict[str, list[str]] = {}
    for soc, each in keys.items():
        if any(each.values()):
            ports = (*each.get("inputs", ()), *each.get("outputs", ()))
            socs_by_settings.setdefault(repr([each, [port.settings for port in ports]]), []).append(
                soc
            )
    with draft.reading(draft.location):
        return [SocConfig(names, **keys[names[0]]) for names in socs_by_settings.values()]


def _calls_on(parts: Mapping[tuple[str, str], Part], method: str) -> list[Call]:
    return parts.get((method, ""), Part(Location(""))).calls


def _config_keys(draft: Draft, config: Config) -> dict[str, Any]:
    flags = {name: value if config.has_defaults else None for name, value in DEFAULT_FLAGS.items()}
    settings = {}
    for call in config.calls:
        match call.arguments:
            case [int(value)] if call.method in flags:
                flags[call.method] = bool(value)
            case [str(key), str(text)] if call.method == "ExtendCfgInfo":
                require_text([key, text], call.location)
                settings[key] = text
            case _:
                draft.lose(f"what this {call.method} sets", call.location)
    for (method, name), part in config.ports.items():
        draft.config_places.setdefault((f"{method.lower()}s", name), part.location)
    inputs, outputs = (
        [read_port(draft, cls, name, part) for (on, name), part in config.ports.items() if on == by]
        for by, cls in (("Input", Input), ("Output", Output))
    )
    changed = {name: value for name, value in flags.items() if value != DEFAULT_FLAGS[name]}
    return {"flags": changed, "settings": settings, "inputs": inputs, "outputs": outputs}
