"""Taking cases out of a CANN log, where generated code writes its nodes at debug level."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gentask.ge.cases import FORMAT_VERSION
from gentask.ge.errors import InputError, Location

_PART = re.compile(rb"gentask case (-?\d{1,20}) bytes (\d{1,9})-(\d{1,9}) of (\d{1,9}) \|(.*)\|")


def cases_in_log(path: Path) -> list[dict[str, Any]]:
    """One case for each node that a callback was called on."""
    cases: dict[tuple[str, str], dict[str, Any]] = {}
    before_calc: dict[tuple[str, str], dict[str, Any]] = {}
    for logged in _logged_nodes(path):
        node = logged["node"]
        key = logged["op"], node["name"]
        if "tasks" not in node:
            before_calc[key] = {name: node[name] for name in ("attrs", "workspaces")}
        # A replay runs CalcOpParam again, so it must start from what CalcOpParam was given.
        node |= before_calc.get(key, {})
        cases[key] = {"format": FORMAT_VERSION, "id": node["name"], **logged}
    if not cases:
        hint = "Compile the graph with ASCEND_GLOBAL_LOG_LEVEL=0, and give that run's log."
        raise InputError("no node is logged here", Location(str(path)), hint=hint)
    return list(cases.values())


def _logged_nodes(path: Path) -> Iterator[dict[str, Any]]:
    """Read as bytes, line by line: a debug log is huge, and other modules write any encoding."""
    pending: dict[bytes, bytearray] = {}
    with path.open("rb") as log:
        for number, line in enumerate(log, 1):
            if b"gentask case" not in line or not (part := _PART.search(line)):
                continue
            start, end, size = map(int, part.group(2, 3, 4))
            if start == 0:
                pending[part[1]] = bytearray()
            text = pending.setdefault(part[1], bytearray())
            text += part[5]
            if len(text) != end:
                reason = "a line of this node is missing or cut short"
                raise InputError(reason, Location(str(path), number), hint="Give the whole log.")
            if end == size:
                yield _decoded(pending.pop(part[1]), Location(str(path), number))
    if pending:
        raise InputError("the log ends in the middle of a node", Location(str(path)))


def _decoded(text: bytearray, location: Location) -> dict[str, Any]:
    try:
        logged = json.loads(text)
    except (ValueError, RecursionError):
        logged = None
    match logged:
        case {"op": str(), "node": {"name": str(), "attrs": _, "workspaces": _}}:
            return dict(logged)
    raise InputError("this is not a node as gentask logs it", location)
