"""Reading `REG_OP` chains. They are macro calls, so they are read as tokens and not parsed."""

import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial

from gentask.ge.cpp_reading import (
    Scope,
    UnknownValue,
    evaluate_text,
    file_scope,
    joined,
    parse,
    require_text,
    split_call,
)
from gentask.ge.definition import TYPE_SETS, Attr, Input, Output, Subgraph, TypeSymbol
from gentask.ge.errors import InputError, Location
from gentask.ge.prototypes.prototype import Draft, Form, Prototype, meant_dtype
from gentask.ge.wording import did_you_mean

_END = "OP_END_FACTORY_REG"
_PORTS = {
    "INPUT": ("inputs", Input, "required"),
    "OPTIONAL_INPUT": ("inputs", Input, "optional"),
    "DYNAMIC_INPUT": ("inputs", Input, "dynamic"),
    "OUTPUT": ("outputs", Output, "required"),
    "DYNAMIC_OUTPUT": ("outputs", Output, "dynamic"),
}
_SUBGRAPHS = {"GRAPH": "required", "DYNAMIC_GRAPH": "dynamic"}
_ARGUMENT_COUNTS = dict.fromkeys(_SUBGRAPHS, 1) | {"ATTR": 3}
_ARGUMENT_COUNTS |= dict.fromkeys((*_PORTS, "REQUIRED_ATTR", "DATATYPE"), 2)
_FLOAT_SET = ("DT_FLOAT", "DT_FLOAT16", "DT_BF16")  # `TensorType::FLOAT()`
_LIST = r"\{[\w:,]+\}"
_TENSOR_TYPE = rf"(ge::)?TensorType(\({_LIST}\)|{_LIST}|\((ge::)?DT_\w+\)|::\w+\(\))"
_VALID_TYPE = re.compile(rf"{_TENSOR_TYPE}|(ge::)?ListTensorType\({_TENSOR_TYPE}\)")


def read(path: str, tokens: list[str]) -> Iterator[Prototype]:
    numbers = itertools.accumulate((token.count("\n") for token in tokens), initial=1)
    lines = [line for line, token in zip(numbers, tokens, strict=False) if not token.isspace()]
    words = [token for token in tokens if not token.isspace()]
    constants = cache(partial(_constants, words))
    for index, word in enumerate(words):
        if word == "REG_OP" and words[index + 1 : index + 2] == ["("]:
            yield _chain(words, index, lambda at: Location(path, lines[at]), constants)


def _constants(words: list[str]) -> Scope:
    """The file's constants. The chains are taken out first, as they are not C++ declarations."""
    kept: list[str] = []
    is_in_chain = False
    for index, word in enumerate(words):
        is_in_chain |= word == "REG_OP"
        if not is_in_chain:
            kept.append(word)
        is_in_chain &= index < 3 or words[index - 3] != _END
    return file_scope(parse(" ".join(kept)))


def _chain(
    words: list[str], index: int, place: Callable[[int], Location], constants: Callable[[], Scope]
) -> Prototype:
    draft = Draft("".join(words[index + 2 : index + 3]), Form.REG_OP, place(index))
    with draft.reading(draft.location):
        if words[index + 3 : index + 4] != [")"]:
            raise InputError("REG_OP takes one name")
    index += 4
    while words[index : index + 1] == ["."] and index + 1 < len(words):
        clause, location = words[index + 1], place(index + 1)
        with draft.reading(location):
            call = split_call(words, index + 2)
            if call is None:
                raise InputError(f"expected '(' after {clause!r}")
            for each in range(index, call[1]):
                require_text(words[each], place(each))
            arguments, index = call
            if clause != _END:
                _add_clause(draft, clause, arguments, location, constants)
                continue
            if arguments != [[draft.type]]:
                raise InputError(f"the chain ends with the name {' '.join(joined(arguments))!r}")
        return draft.finish()
    last = place(min(index, len(words) - 1))
    raise InputError(f"{draft.type}: expected another clause, or .{_END}({draft.type})", last)


def _add_clause(
    draft: Draft,
    clause: str,
    arguments: list[list[str]],
    at: Location,
    constants: Callable[[], Scope],
) -> None:
    if clause not in _ARGUMENT_COUNTS:
        raise InputError(f"unknown clause {clause!r}; {did_you_mean(clause, _ARGUMENT_COUNTS)}")
    count = _ARGUMENT_COUNTS[clause]
    if len(arguments) < count or (len(arguments) > count and clause in _SUBGRAPHS):
        raise InputError(f"{clause} takes {count} arguments, not {len(arguments)}")
    name, rest = " ".join(arguments[0]), joined(arguments[1:])
    if clause in _PORTS:
        key, port, kind = _PORTS[clause]
        if symbol := _symbol(rest):
            draft.add(key, port(name, kind, symbol=symbol), at)
        else:
            draft.add(key, port(name, kind, any_dtype=_dtypes(draft, rest, at)), at)
    elif clause in _SUBGRAPHS:
        draft.add("subgraphs", Subgraph(name, _SUBGRAPHS[clause]), at)
    elif clause == "REQUIRED_ATTR":
        draft.add("attrs", Attr(name, " ".join(rest)), at)
    elif clause == "ATTR":
        attr, default = Attr(name, " ".join(arguments[1])), " ".join(joined(arguments[2:]))
        value = cache(partial(_value, default, constants))
        with suppress(UnknownValue):
            require_text(value(), at)
        draft.add("attrs", draft.with_default(attr, value, at), at)
    elif "Promote" in rest:
        sources = [word.strip('"') for word in rest if word.startswith('"')]
        draft.add("symbols", TypeSymbol(name, promote=sources), at)
    else:
        dtypes = _dtypes(draft, rest, at)
        draft.add("symbols", TypeSymbol(name, dtypes, is_list="ListTensorType" in rest), at)


def _value(text: str, constants: Callable[[], Scope]) -> object:
    try:
        return evaluate_text(text)
    except UnknownValue:  # few headers have constants, so they are not parsed until now
        return evaluate_text(text, constants())


def _symbol(words: list[str]) -> str | None:
    """The type symbol that a port names, if it does. GE accepts one with or without quotes."""
    name = words[0].strip('"') if len(words) == 1 else ""
    is_type = words[:1] == [name] and (name in TYPE_SETS or name.startswith("DT_"))
    return name if name.isidentifier() and name.isascii() and not is_type else None


def _dtypes(draft: Draft, words: list[str], at: Location) -> list[str]:
    """The types that a list names. GE never compiles a port's list, so it may be malformed."""
    dtypes: list[str] = []
    for word in words:
        if word in TYPE_SETS:
            dtypes.append(word)
        elif word == "FLOAT":
            dtypes += _FLOAT_SET
        elif word not in ("ge", "TensorType", "ListTensorType") and word not in "::,(){}":
            if meant := draft.known(meant_dtype, word, at):
                dtypes.append(meant)
            if meant and meant != word:
                draft.warn(f"GE has no {word}; took it for {meant}", at)
    text = "".join(words)
    if not _VALID_TYPE.fullmatch(text) or ("{" in text and TYPE_SETS.keys() & words):
        draft.warn(f"the type list {text:.200} is not valid C++; took the names in it", at)
    return dtypes or ["ALL"]
