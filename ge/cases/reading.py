"""Reading a file of cases, and matching each with its operator."""

import difflib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from gentask.ge.api import Context, Operator
from gentask.ge.cases.case import Case
from gentask.ge.cases.json_values import json_values
from gentask.ge.cases.migration import format_of, migrated
from gentask.ge.cases.provenance import on_ports_of_model
from gentask.ge.cases.stray_keys import letters_of, refuse_stray_attrs, stray_keys
from gentask.ge.compiler import incoming_tasks
from gentask.ge.decoding import expect, expect_env, expect_list
from gentask.ge.definition import Node
from gentask.ge.errors import InputError, Location
from gentask.ge.wording import listing

# The parts of a name in which related operators differ: `AddV2`, `MatmulB`, `Conv3D`.
_VARIANT_MARKS = re.compile(r"[vV]?[0-9]+|[A-Z](?![a-z])")


@attrs.frozen
class CaseFile:
    """The cases of a file, and how many it has for each operator that was not asked for."""

    cases: tuple[Case, ...]
    skipped: Mapping[str, int]


def read_cases(
    path: Path | str, operators: Iterable[Operator] | None = None, *, only: Iterable[str] = ()
) -> CaseFile:
    """Read one JSON object, an array of them or JSON lines, and match each case with its operator.

    With `operators`, a case for any other is skipped, and one without `op` is for each of them.
    Without, a case must hold its IR, as `op` or `op_ir`. `only` narrows either to these types.
    """
    known = None if operators is None else {op.type: op for op in operators}
    wanted = set(expect_list(only, str, "only"))
    cases: list[Case] = []
    skipped: Counter[str] = Counter()
    for data, location in json_values(str(path)):
        try:
            if not isinstance(data, dict):
                raise InputError("a case is a JSON object")
            format_of(data)
            for name, op in _operators_for(data, known, wanted):
                if op and (not wanted or name in wanted):
                    cases.append(_case(op, data, location))
                    continue
                if known and not (op or skipped[name] or _has_ir(data)):
                    _refuse_misspelling(name, known)
                skipped[name] += 1
        except InputError as error:
            raise error.at(location) from None
    if not cases:
        raise InputError(_why_none(skipped, wanted or known or ()), Location(str(path)))
    return CaseFile(tuple(cases), skipped)


def _operators_for(
    data: Mapping[str, Any], known: Mapping[str, Operator] | None, wanted: Collection[str]
) -> Iterator[tuple[str, Operator | None]]:
    given = data.get("op")
    if known is None and isinstance(given, str):
        given = data.get("op_ir", given)
    if given is None:
        if known is None:
            raise InputError("the case has no `op`; give its IR, or the Python source")
        yield from ((name, op) for name, op in known.items() if not wanted or name in wanted)
    elif isinstance(given, str):
        yield given, (known or {}).get(given)
    elif isinstance(given, dict):
        ir = Operator.from_json(given)
        if known is None:
            yield ir.type, ir
        else:
            yield ir.type, known[ir.type].with_ports_of(ir) if ir.type in known else None
    else:
        raise InputError(f"op must be an operator's type name or its IR, not {given!r}")


def _has_ir(data: Mapping[str, Any]) -> bool:
    """Whether the line has the operator's IR. A command then printed it, so the name is right."""
    return isinstance(ir := data.get("op_ir"), dict) and ir.get("type") == data["op"]


def _refuse_misspelling(name: str, known: Iterable[str]) -> None:
    for candidate in known:
        if _is_near_miss(name, candidate):
            raise InputError(
                f"there is no operator {name!r}; did you mean {candidate!r}?",
                hint="If it is another operator, move its cases to another file.",
            )


def _is_near_miss(name: str, known: str) -> bool:
    """Whether `name` is probably a misspelling of `known`, and not a related operator.

    It is if they differ only in letter case and `_`, or by one or two typing mistakes.
    """
    one, other = letters_of(name), letters_of(known)
    if one == other:
        return True
    is_sibling = letters_of(_VARIANT_MARKS.sub("", name)) == letters_of(
        _VARIANT_MARKS.sub("", known)
    )
    if is_sibling or abs(len(one) - len(other)) > 2 or (len(other) < 5 and one[:1] != other[:1]):
        return False
    edits = difflib.SequenceMatcher(None, one, other).get_opcodes()
    typos = sum(max(i2 - i1, j2 - j1) for tag, i1, i2, j1, j2 in edits if tag != "equal")
    typos -= sorted(one) == sorted(other)  # two swapped letters are one mistake
    return typos <= (0 if len(other) < 4 else 1 if len(other) < 12 else 2)


def _why_none(skipped: Collection[str], operators: Collection[str]) -> str:
    if not skipped:
        return "there are no cases in it"
    found = f"its cases are for {listing(sorted(skipped), 3)}"
    if operators and set(operators).isdisjoint(skipped):
        return f"{found}; none is for {listing(sorted(operators), 3)}"
    return f"{found}; give the Python source, or the IR as each case's `op`"


def _case(op: Operator, written: dict[str, Any], location: Location) -> Case:
    data = migrated(written, op.definition)
    if "from_model" in data and "op_ir" in data:
        op = on_ports_of_model(op, Operator.from_json(data["op_ir"]))
    for key, fix in stray_keys(data, op.definition):
        raise InputError(fix, hint=f"If {key!r} is a key of your own, give it another name.")
    node = Node.of(op.definition, **expect(data.get("node", {}), dict[str, Any], "node"))
    refuse_stray_attrs(node, op.definition)
    if (
        op.has_callbacks
        and "tasks" in written
        and written.keys().isdisjoint(("node", "calc", "status"))
    ):
        raise InputError('incoming tasks belong to the node: {"node": {"tasks": ...}}')
    incoming_tasks(Context(op, node))  # so that a bad case is refused before any is printed
    env = expect_env(data.get("env", {}))
    return Case(op, node, env, {**data, "op": data.get("op") or op.type}, location)
