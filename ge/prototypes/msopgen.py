"""Reading the JSON that msopgen makes a project from."""

import json
import re
from collections.abc import Iterator
from typing import Any

from gentask.ge.cpp_reading import SCALAR_KINDS, evaluate_text
from gentask.ge.decoding import expect
from gentask.ge.definition import (
    ATTR_KINDS,
    DTYPES,
    ITEM_KINDS,
    Attr,
    DataType,
    Input,
    Output,
    Port,
    format_name,
)
from gentask.ge.errors import InputError, Location
from gentask.ge.prototypes.prototype import Draft, Form, Prototype, meant_dtype
from gentask.ge.wording import did_you_mean

_SIDES = {"input_desc": ("inputs", Input), "output_desc": ("outputs", Output)}
_KINDS = {name.lower(): name for name in ATTR_KINDS} | {"str": "String", "liststr": "ListString"}
_SETS = {"all": "ALL", "quantizedtype": "QuantifiedType"} | {
    name.lower(): name for name in ("NumberType", "RealNumberType", "BasicType", "IndexNumberType")
}
# MindSpore writes a dtype and a format as one word, such as `F16_NCHW`.
_MINDSPORE = re.compile(r"(BOOL|[IUF]\d+)_(\w+)")
_MINDSPORE_DTYPES = {"B": "B", "I": "int", "U": "uint", "F": "float"}
_MINDSPORE_FORMATS = {"None": "ND", "Default": "ND", "5HD": "NC1HWC0", "FracZ": "FRACTAL_Z"}
_MINDSPORE_FORMATS |= {"FracNZ": "FRACTAL_NZ", "FracZNLSTM": "FRACTAL_ZN_LSTM"}
_EMPTY = re.compile(r"\s*(\{\s*\}\s*)?")  # an empty value in C++; JSON would read `{}` as an object


def read(path: str, text: str) -> Iterator[Prototype]:
    whole = Location(path)
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        reason = f"invalid JSON at column {error.colno}: {error.msg}"
        raise InputError(reason, Location(path, error.lineno)) from None
    except ValueError:
        raise InputError("an integer in it has too many digits", whole) from None
    entries = document if isinstance(document, list) else [document]
    if lookalike := _lookalike(entries):
        hint = 'A prototype has "op", "input_desc" and "output_desc", and no shapes.'
        raise InputError(f"this is {lookalike}, not an msopgen prototype", whole, hint=hint)
    last = {entry["op"]: entry for entry in entries}  # as in msopgen, a repeat replaces
    for name, entry in last.items():
        draft = Draft(name, Form.MSOPGEN, whole)
        start = _start_of(text, name)
        with draft.reading(whole):
            for key, (side, cls) in _SIDES.items():
                for index, given in enumerate(_objects(entry, key)):
                    port = _port(draft, cls, given, f"{key}[{index}]")
                    draft.add(side, port, place_in_json(path, text, key, port.name, start))
            for index, given in enumerate(_objects(entry, "attr")):
                attr = _attr(draft, given, f"attr[{index}]")
                draft.add("attrs", attr, place_in_json(path, text, "attr", attr.name, start))
        yield draft.finish()


def _start_of(text: str, op_type: str) -> int:
    found = re.finditer(rf'"op"\s*:\s*"{re.escape(op_type)}"', text)
    return max((each.start() for each in found), default=0)


def place_in_json(path: str, text: str, key: str, name: str, start: int = 0) -> Location:
    """The line of the member `name` in the list `key`, or else the line of that key.

    It is found by a text search from `start` on, since the JSON parser keeps no places.
    """
    listed = max(text.find(f'"{key}"', start), 0)
    found = re.compile(rf'"name"\s*:\s*"{re.escape(name)}"').search(text, listed)
    return Location(path, text.count("\n", 0, found.start() if found else listed) + 1)


def _lookalike(entries: list[Any]) -> str | None:
    """What the file is, if it is not a prototype; None if it is one."""
    objects = [entry for entry in entries if isinstance(entry, dict)]
    sides = [entry.get(key) for entry in objects for key in _SIDES]
    ports = [port for side in sides if type(side) is list for port in side if type(port) is dict]
    keys = {key for each in (*objects, *ports) for key in each}
    if keys & {"case_name", "st_mode", "value_range", "data_distribute", "calc_expect_func_file"}:
        return "a list of test cases"
    if keys & {"graph", "node", "op_list"} or any(type(e.get("op")) is list for e in objects):
        return "a graph dump"
    if any("shape" in port and "param_type" not in port for port in ports):
        return "a list of single-operator cases with shapes"
    is_prototype = [
        isinstance(entry.get("op"), str) and entry.keys() & {*_SIDES, "attr"} for entry in objects
    ]
    return None if objects == entries and entries and all(is_prototype) else "some other JSON"


def _objects(entry: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return expect(entry.get(key), list[dict[str, Any]] | None, key) or []


def _words(port: dict[str, Any], key: str, what: str) -> list[str]:
    given = expect(port.get(key), str | list[str] | None, f"{what}.{key}") or []
    return [word.strip() for word in (given.split(",") if isinstance(given, str) else given)]


def _param_type(draft: Draft, member: dict[str, Any], *kinds: str) -> str:
    kind = member.get("param_type", "required")
    if kind not in ("required", *kinds):
        reason = f"{member['name']!r} has the param_type {kind!r}, which msopgen reads as required"
        draft.warn(reason, draft.location)
    return str(kind) if kind in kinds else "required"


def _port(draft: Draft, cls: type[Port], port: dict[str, Any], what: str) -> Port:
    name = expect(port.get("name"), str, f"{what}.name").strip()
    kind = _param_type(draft, port, "optional", "dynamic")
    types, formats = _words(port, "type", what), _words(port, "format", what)
    words = [word for word in map(_MINDSPORE.fullmatch, types) if word]
    if words and len(words) == len(types):
        types = [_MINDSPORE_DTYPES[word[1][0]] + word[1][1:] for word in words]
        formats = [_MINDSPORE_FORMATS.get(word[2], word[2]) for word in words]
    if len(types) > 1 and len(formats) > 1 and len(types) != len(formats):
        raise InputError(f"{name!r} has {len(types)} types but {len(formats)} formats")
    dtypes = [
        _SETS.get(word.lower()) or draft.known(meant_dtype, word, draft.location) for word in types
    ]
    known_formats = [draft.known(format_name, word, draft.location) for word in formats]
    # A set cannot be listed by position, and leaving out an unknown name would move the others.
    is_loose = None in (*dtypes, *known_formats) or not {*dtypes}.isdisjoint(_SETS.values())
    keys = ("any_dtype", "any_format") if is_loose else ("dtypes", "formats")
    lists: dict[str, Any] = {
        key: list(filter(None, names))
        for key, names in zip(keys, (dtypes, known_formats), strict=True)
    }
    return cls(name, kind, **lists)


def _attr(draft: Draft, given: dict[str, Any], what: str) -> Attr:
    name = expect(given.get("name"), str, f"{what}.name").strip()
    spelt = expect(given.get("type"), str, f"{what}.type")
    kind = _KINDS.get(re.sub(r"[\s_]", "", spelt).lower())
    if kind is None:  # msopgen drops it, which moves every later attribute
        hint = did_you_mean(spelt, [re.sub(r"(?<=List)", "_", kind).lower() for kind in ATTR_KINDS])
        raise InputError(f"attribute {name!r} has the unknown type {spelt!r}; {hint}")
    if _param_type(draft, given, "optional") == "required":
        return Attr(name, kind)
    value = given.get("default_value")
    return draft.with_default(Attr(name, kind), lambda: _default(kind, value), draft.location)


def _default(kind: str, value: Any) -> Any:
    """A default is a JSON value, or the text of one."""
    scalar = SCALAR_KINDS.get(kind)
    if value is None or (scalar is not str and isinstance(value, str) and _EMPTY.fullmatch(value)):
        return []
    if isinstance(value, list):
        return [_default(ITEM_KINDS.get(kind, kind), item) for item in value]
    if not isinstance(value, str) or scalar is str:
        return value
    if scalar is DataType:
        return DTYPES[meant_dtype(value.strip().removeprefix("ge::"))]
    try:
        return _default(kind, parsed) if type(parsed := json.loads(value)) is not str else parsed
    except ValueError:
        text = value.lower() if SCALAR_KINDS.get(ITEM_KINDS.get(kind, kind)) is bool else value
        return evaluate_text(text.replace("[", "{").replace("]", "}"))
