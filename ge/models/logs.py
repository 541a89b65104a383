"""Taking cases out of a CANN log, where generated code writes its nodes at debug level."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import attrs

from gentask.ge.cases import FORMAT_VERSION
from gentask.ge.models.log_records import Process, Record, records_in_log

# CalcOpParam may change these. A case has the earlier values, since a replay runs it again.
_CHANGED_BY_CALC = ("attrs", "workspaces")
# GE sets these between the callbacks. It numbers the nodes again when it sorts the graph.
_SET_BY_GE = ("id", "stream", "attached_streams", "tasks")
_OPEN_CALCS = 64  # the most graphs with the same node that one process compiles at once


@attrs.define
class _Calc:
    """One call of CalcOpParam: the node's state `before` it, and `after` it in GenerateTask."""

    digest: str
    node_id: object
    before: dict[str, Any]
    after: dict[str, Any] | None = None


def cases_in_log(path: Path) -> list[dict[str, Any]]:
    """One case for each distinct node that a callback was called on."""
    cases = _distinct_cases(records_in_log(path))
    counts = Counter(case["node"]["name"] for case in cases.values())
    named = []
    for digest, case in cases.items():
        name = case["node"]["name"]
        # A digest, unlike a number, does not depend on which rank was first.
        case_id = name if counts[name] == 1 else f"{name}#{digest[:12]}"
        named.append({"format": FORMAT_VERSION, "id": case_id, **case})
    return named


def _distinct_cases(records: Iterable[Record]) -> dict[str, dict[str, Any]]:
    """The cases by their digest.

    A CalcOpParam that no GenerateTask followed gives a case too, since it may have failed.
    """
    cases: dict[str, dict[str, Any]] = {}
    followed: set[str] = set()
    calcs: defaultdict[tuple[Process, str], list[_Calc]] = defaultdict(list)
    for record in records:
        case, node = record.case, record.case["node"]
        lasting = {key: node[key] for key in node.keys() - {*_CHANGED_BY_CALC, *_SET_BY_GE}}
        candidates = calcs[record.process, _digest({**case, "node": lasting})]
        state = {key: node[key] for key in _CHANGED_BY_CALC}
        if "tasks" not in node:
            _remember(_Calc(_digest(case), node.get("id"), state), candidates)
        elif calc := _calc_of(node.get("id"), state, candidates):
            calc.after = state
            followed.add(calc.digest)
            node |= calc.before
        cases.setdefault(_digest(case), case)
    return {digest: case for digest, case in cases.items() if digest not in followed}


def _remember(new: _Calc, candidates: list[_Calc]) -> None:
    """Put `new` first in the list, and drop the older record of a node that is compiled again."""
    kept = [
        calc
        for calc in candidates
        if calc.digest != new.digest and (calc.after is None or calc.node_id != new.node_id)
    ]
    candidates[:] = [new, *kept][:_OPEN_CALCS]


def _calc_of(node_id: object, state: dict[str, Any], candidates: list[_Calc]) -> _Calc | None:
    """The CalcOpParam that most likely came before this GenerateTask; in a tie, the latest.

    One that was matched already can match again only with the same state.
    """

    def likeness(calc: _Calc) -> tuple[bool, int]:
        given = calc.before["attrs"].items()
        return calc.node_id == node_id, sum(item in given for item in state["attrs"].items())

    return max(
        (calc for calc in candidates if calc.after in (None, state)), key=likeness, default=None
    )


def _digest(case: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(case, sort_keys=True).encode()).hexdigest()
