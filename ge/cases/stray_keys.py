"""Telling a user's own keys in a case from keys that are misspelt or in the wrong place.

A case may hold any key, so one that was meant for gentask would otherwise be ignored in silence.
"""

import difflib
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any

from gentask.ge.definition import NODE_KEYS, Definition

_INPUT_KEYS = ("op", "node", "env", "tasks", "text", "task", "args_size", "format")
_RESULT_KEYS = (
    *("calc", "status", "error", "node_changes", "op_ir", "findings", "outcome", "problems"),
    *("words", "allocated", "reason", "layouts", "assumed", "agrees", "difference"),
)
# A case has an `id` and `tasks` of its own, and users give it a `name`.
_ONLY_IN_A_NODE = tuple(key for key in NODE_KEYS if key not in ("id", "name", "tasks"))
_OTHER_WORDS = {
    "op": ("ops", "op_type", "optype", "op_name", "operator"),
    "env": ("envs", "environ", "environment", "env_vars"),
}


def stray_keys(data: Mapping[str, Any], op: Definition) -> Iterator[tuple[str, str]]:
    """Each key of the case that looks meant for gentask, with the way to mend it."""
    for key, value in data.items():
        if key not in (*_INPUT_KEYS, *_RESULT_KEYS, "id") and (fix := _fix(key, value, data, op)):
            yield key, fix


def _fix(key: str, value: object, data: Mapping[str, Any], op: Definition) -> str:
    plain = key.strip().lower()
    node: dict[str, Any] = data["node"] if isinstance(data.get("node"), dict) else {}
    if plain in _INPUT_KEYS:
        return f"write the key {key!r} as {plain!r}"
    for meant, others in _OTHER_WORDS.items():
        if meant not in data and plain in others:
            return f"write the key {key!r} as {meant!r}"
    if (meant := _nearest(plain, _ONLY_IN_A_NODE)) and node.get(meant) != value:
        return f'{key!r} belongs to the node: {{"node": {{"{meant}": ...}}}}'
    for group, members in ("attrs", op.attrs), ("inputs", op.inputs), ("outputs", op.outputs):
        given = node.get(group)
        if any(member.name == key for member in members) and not _has(given, key):
            return f'{key!r} belongs to the node: {{"node": {{"{group}": {{"{key}": ...}}}}}}'
    if not isinstance(value, dict | list):
        return ""
    if _nearest(plain, ("node",)) and (not node or _holds_a_node(value)):
        return f"write the key {key!r} as 'node', with one node in each case"
    if not node and _holds_a_node(value):
        return f'{key!r} holds keys of a node or a case; write each case as {{"node": {{...}}}}'
    return ""


def _has(value: object, key: str) -> bool:
    return isinstance(value, dict) and key in value


@lru_cache(maxsize=256)  # the lines of a file have the same keys
def _nearest(key: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(key, known, n=1, cutoff=0.84)
    return next(iter(close or [name for name in known if sorted(name) == sorted(key)]), "")


def _holds_a_node(value: object) -> bool:
    pending = [value]
    while pending:
        match pending.pop():
            case dict() as keys if any(key == "node" or key in _ONLY_IN_A_NODE for key in keys):
                return True
            case dict() as keys:
                pending += keys.values()
            case list() as items:
                pending += items
    return False
