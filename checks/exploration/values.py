"""The values to try for an attribute or an environment variable."""

import math
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from gentask import ge
from gentask.checks.exploration.comparisons import Constant
from gentask.checks.exploration.nodes import BLOCK_DIM, Key
from gentask.ge.cpp_reading import read_source
from gentask.ge.definition import ITEM_KINDS
from gentask.ge.formats import INT64, is_c_text

UNKNOWN = "unknown"  # stands for each string that the callback does not know
_LONGEST_TEXT = 80
_LONGEST_LIST = 16
_MOST_CPP_CONSTANTS = 128
_CPP_CONSTANT = re.compile(r'"([\w.-]{1,32})"|(?:[=!<>]=|\s[<>]\s|\bcase\b)\s*(\d{1,9})[uUlL]*\b')


def trial_values(op: ge.Operator, key: Key, constants: Collection[Constant]) -> list[list[Any]]:
    """Series of values for one setting. A value matters if its neighbour behaves otherwise."""
    group, name = key
    texts = sorted(c for c in constants if isinstance(c, str) and _could_be_value(c, name))
    numbers = sorted(c for c in constants if not isinstance(c, str) and math.isfinite(c))
    around = [[n for n in (int(c) - 1, int(c), int(c) + 1) if n in INT64] for c in numbers]
    against_unknown = [[UNKNOWN, text] for text in texts]
    if group == "env":
        return against_unknown + [[str(number) for number in series] for series in around]

    match _type_of(op, key):
        case None:  # outside the IR, so of either type
            return against_unknown + around
        case "String":
            return [] if name in op.groups else against_unknown
        case "Int":
            return around
        case "Float":
            return [[number - 1.0, float(number), number + 1.0] for number in numbers]
        case "ListInt":
            return [[(number,) for number in series] for series in around] + _lengths(1, around)
        case "ListFloat":
            return _lengths(1.0, around)
        case _:
            return []


def first_values(op: ge.Operator, key: Key) -> list[Any]:
    """The values that matter if they behave otherwise than the present one, compared or not."""
    group, name = key
    type = _type_of(op, key)
    if group == "env":
        return ["1", "0", "", UNKNOWN]
    if type is None:
        return [1, 0, UNKNOWN]
    if name in op.groups:  # an optional one may be empty by default
        is_required = any(attr.name == name and attr.default is None for attr in op.attrs)
        return [] if is_required else [f"some_{name}"]
    by_type: dict[str, list[Any]] = {
        "Bool": [False, True],
        "Int": [0, 1],
        "Float": [0.0, 1.0],
        "String": ["", UNKNOWN],
    }
    return by_type.get(type, [()] if type in ITEM_KINDS else [])


def constants_in_cpp(files: Iterable[Path]) -> list[Constant]:
    """One-word strings, and numbers that follow a comparison: guesses, since C++ is not traced."""
    found = (match for file in files for match in _CPP_CONSTANT.finditer(read_source(file)))
    constants: dict[Constant, None] = {match[1] or int(match[2]): None for match in found}
    return list(constants)[:_MOST_CPP_CONSTANTS]


def _type_of(op: ge.Operator, key: Key) -> str | None:
    declared = {attr.name: attr.type for attr in op.attrs}
    return declared.get(key[1], "Int" if key == BLOCK_DIM else None)


def _could_be_value(text: str, name: str) -> bool:
    return text != name and len(text) <= _LONGEST_TEXT and "{" not in text and is_c_text(text)


def _lengths(member: object, around: Iterable[list[int]]) -> list[list[Any]]:
    return [[(member,) * n for n in series if 0 <= n <= _LONGEST_LIST] for series in around]
