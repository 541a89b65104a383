"""Telling a user's own keys in a case from keys that are misspelt or in the wrong place.

A case may hold any key, so one that was meant for gentask would otherwise be ignored in silence.
"""

import difflib
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from gentask.ge.definition import BLOCK_DIM_ATTR, COMPILE_KEYS, NODE_KEYS, Definition, Node
from gentask.ge.errors import InputError

_INPUT_KEYS = ("op", "node", "env", "tasks", "text", "task", "args_size", "format", "from_model")
_RESULT_KEYS = (
    *("calc", "status", "error", "node_changes", "op_ir", "findings", "outcome", "problems"),
    *("words", "allocated", "reason", "layouts", "assumed", "agrees", "difference"),
    *("cpp_branches", "unreached", "verify_error", "needs_soc", "logged_words"),
)
# A case has an `id` and `tasks` of its own, and users give it a `name`.
_ONLY_IN_A_NODE = tuple(key for key in NODE_KEYS if key not in ("id", "name", "tasks"))
# What users may call a key, often after the context's getter.
_OTHER_NAMES = {
    "op": ("op_type", "op_name", "operator"),
    "env": ("environ", "environment", "env_vars"),
    "soc": ("soc_version", "short_soc_version", "chip"),
    "attrs": ("attributes",),
    "shapes": ("input_shapes", "output_shapes"),
    "dtypes": ("input_dtypes", "output_dtypes", "data_types"),
    "workspaces": ("workspace_bytes", "workspace_sizes"),
    "stream": ("stream_id",),
    "dynamic_graph": ("dynamic",),
}
_CASE_KEY_TYPES: dict[str, Any] = {"op": str, "env": dict, "node": dict | list, "format": int}
_KNOWN_KEYS = (*_CASE_KEY_TYPES, *_ONLY_IN_A_NODE)


def stray_keys(data: Mapping[str, Any], op: Definition) -> Iterator[tuple[str, str]]:
    """Each key of the case that seems to be meant for gentask, with advice on how to fix it."""
    for key in data:
        if key not in (*_INPUT_KEYS, *_RESULT_KEYS, "id") and (fix := _fix(key, data, op)):
            yield key, fix


def refuse_stray_attrs(node: Node, op: Definition) -> None:
    """Refuse an attribute outside the IR that is really a key of the node, or a port."""
    declared = {attr.name for attr in op.attrs}
    for name, value in node.attrs.items():
        if name in declared or value is None:
            continue
        if name in _ONLY_IN_A_NODE and (name == "soc" or type(value) not in (int, str)):
            raise InputError(f"{name!r} is not an attribute; it belongs to the node itself")
        if value == 0 and any(port.name == name and port.kind != "required" for port in op.inputs):
            raise InputError(f"{name!r} is not an attribute; it belongs in node.inputs")


def _fix(key: str, data: Mapping[str, Any], op: Definition) -> str:
    value, node = data[key], _dict(data.get("node"))
    if (lowered := key.strip().lower()) in _INPUT_KEYS:
        return f"write the key {key!r} as {lowered!r}"
    meant = _nearest(key, _KNOWN_KEYS)
    if meant in _CASE_KEY_TYPES:
        is_missing = not data.get(meant) or (meant == "node" and _holds_a_node(value))
        if is_missing and isinstance(value, _CASE_KEY_TYPES[meant]):
            return f"write the key {key!r} as {meant!r}"
    elif meant and node.get(meant) != value:
        is_plausible = _fits(meant, value) or not (node or isinstance(value, str))
        if lowered == meant or is_plausible:
            return f'{key!r} belongs to the node: {{"node": {{"{meant}": ...}}}}'
    for group, names in _members(op).items():
        name = _nearest(key, names)
        if name and name not in _dict(node.get(group)) and (name == key or not node):
            return f'{key!r} belongs to the node: {{"node": {{"{group}": {{"{name}": ...}}}}}}'
    if not node and _holds_a_node(value):
        return f'{key!r} holds keys of a node or a case; write each case as {{"node": {{...}}}}'
    return ""


def _members(op: Definition) -> dict[str, tuple[str, ...]]:
    """The names that go one level deeper, under each key of the node."""
    return {
        "attrs": (*(attr.name for attr in op.attrs), BLOCK_DIM_ATTR),
        "inputs": tuple(port.name for port in op.inputs),
        "outputs": tuple(port.name for port in op.outputs),
        "compile": COMPILE_KEYS,
    }


def _dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _fits(node_key: str, value: object) -> bool:
    try:
        Node(**{node_key: value})
    except InputError:
        return False
    return True


@lru_cache(maxsize=1024)  # the lines of a file have the same keys
def _nearest(key: str, known: tuple[str, ...]) -> str:
    """The known name that `key` is another spelling or a misspelling of; else empty."""
    names = {
        letters_of(other): name for name in known for other in (*_OTHER_NAMES.get(name, ()), name)
    }
    letters = letters_of(re.sub(r"(?i)^node[._]", "", key))
    candidates = [name for name in names if name[:1] == letters[:1]]
    swapped = [name for name in candidates if sorted(name) == sorted(letters)]
    close = difflib.get_close_matches(letters, candidates, n=1, cutoff=0.8) or swapped
    return names[close[0]] if close else ""


def letters_of(name: str) -> str:
    """The name in lower case and without punctuation, so that its spellings compare equal."""
    return re.sub(r"[\W_]", "", name).lower()


def _holds_a_node(value: object) -> bool:
    """Whether a JSON value has the keys of a node or a case, at any depth."""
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
