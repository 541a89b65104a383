"""Cases: the one data format that commands read and print."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import attrs

from gentask.ge.cases.recorded import recorded_result
from gentask.ge.compiler import Result, incoming_tasks, run
from gentask.ge.decoding import Text, expect
from gentask.ge.definition import Node, Operator
from gentask.ge.errors import InputError, Location
from gentask.ge.files import read_text

FORMAT_VERSION = 1
_INPUT_KEYS = ("op", "node", "env", "tasks", "text", "task")
# A result that is only there after a failure goes when its command runs again.
_OUTDATED_BY = {"status": ("error",), "words": ("reason",)}
_NEXT_VALUE = re.compile(r"\S")


@attrs.frozen
class Case:
    """An operator on a node. `data` is the case as it was written, the user's own keys included."""

    op: Operator
    node: Node
    env: Mapping[str, str]
    data: Mapping[str, Any]
    location: Location | None = None

    @classmethod
    def of(
        cls,
        op: Operator,
        node: Node | None = None,
        env: Mapping[str, str] | None = None,
        **keys: Any,
    ) -> "Case":
        """A case that comes from no file."""
        node = node or Node()
        data = {**keys, "op": op.type, "node": node.to_json()} | ({"env": env} if env else {})
        return cls(op, node, env or {}, data)

    @property
    def name(self) -> str:
        return str(self.data.get("id") or self.location or self.op.type)

    def run(self) -> Result:
        with self.placing_errors():
            return run(self.op, self.node, self.env)

    def result(self) -> Result:
        """What the callbacks give; for an operator without any, the results that the case holds."""
        if self.op.has_callbacks or "tasks" not in self.data:
            return self.run()
        with self.placing_errors():
            return recorded_result(self.op, self.node, self.env, self.data)

    def require_tasks(self) -> None:
        """Refuse a case that has only an IR: a verdict on it would be about nothing."""
        if not (self.op.has_callbacks or self.op.location or "tasks" in self.data):
            raise InputError(
                "the case has no `tasks`; add them, or give the Python source",
                self.location,
                hint="A case with `text` is for `gentask explain`." * ("text" in self.data),
            )

    def to_line(self, results: Mapping[str, Any]) -> str:
        """The case plus `results` as one line of JSON, valid as input again."""
        stale = {key for result in results for key in _OUTDATED_BY.get(result, ())}
        kept = {key: value for key, value in self.data.items() if key not in stale}
        if "tasks" in results and isinstance(kept.get("op"), str):
            kept["op_ir"] = self.op.to_json()  # so that the tasks can be judged without the source
        return json.dumps({"format": FORMAT_VERSION, **kept, **results})

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        """Give this case's place to each `InputError` that has none."""
        try:
            yield
        except InputError as error:
            raise error.at(self.location) from None


@attrs.frozen
class CaseFile:
    """The cases of a file, and how many it has for each operator that was not asked for."""

    cases: tuple[Case, ...]
    skipped: Mapping[str, int]


def read_cases(
    path: Path | str, operators: Iterable[Operator] | None = None, *, only: Iterable[str] = ()
) -> CaseFile:
    """Read one JSON object, or JSON lines, and match each case with its operator.

    With `operators`, a case for any other is skipped, and one without `op` is for each of them.
    Without, a case must hold its IR, as `op` or `op_ir`. `only` narrows either to these types.
    """
    known = None if operators is None else {op.type: op for op in operators}
    wanted = set(only)
    cases: list[Case] = []
    skipped: Counter[str] = Counter()
    for value, location in _json_values(str(path)):
        try:
            data = _checked_keys(value)
            given = data.get("op")
            if known is None and isinstance(given, str):
                given = data.get("op_ir", given)
            for name, op in _operators_for(given, known):
                if op is None or (wanted and name not in wanted):
                    skipped[name] += 1
                else:
                    cases.append(_case(op, data, location))
        except InputError as error:
            raise error.at(location) from None
    if not cases:
        raise InputError(_why_none(skipped, wanted or known or ()), Location(str(path)))
    return CaseFile(tuple(cases), skipped)


def _why_none(skipped: Collection[str], operators: Collection[str]) -> str:
    if not skipped:
        return "there are no cases in it"
    found = f"its cases are for {_some(skipped)}"
    if operators and set(operators).isdisjoint(skipped):
        return f"{found}; none is for {_some(operators)}"
    return f"{found}; give the Python source, or the IR as each case's `op`"


def _some(names: Collection[str]) -> str:
    return ", ".join(sorted(names)[:3]) + (" and others" if len(names) > 3 else "")


def _json_values(path: str) -> Iterator[tuple[object, Location]]:
    text = read_text(path)
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    line, counted, end = 1, 0, 0
    while found := _NEXT_VALUE.search(text, end):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        try:
            value, end = decoder.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            start = f" (the case starts on line {line})" if error.lineno != line else ""
            reason = f"invalid JSON at column {error.colno}: {error.msg}{start}"
            raise InputError(reason, Location(path, error.lineno)) from None
        except RecursionError:
            raise InputError("the JSON is nested too deeply", Location(path, line)) from None
        except ValueError as error:
            raise InputError(str(error).partition(";")[0], Location(path, line)) from None
        yield value, Location(path, line)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = dict(pairs)
    if len(keys) < len(pairs):
        raise ValueError(
            f"the key {Counter(k for k, _ in pairs).most_common(1)[0][0]!r} is repeated"
        )
    return keys


def _checked_keys(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError("a case is a JSON object; write several one to a line, not in a list")
    if value.get("format", FORMAT_VERSION) != FORMAT_VERSION:
        raise InputError(f"format is {value['format']!r}; this gentask reads {FORMAT_VERSION}")
    for key in value:  # other keys are the user's own, but these would be ignored by mistake
        if key not in _INPUT_KEYS and (meant := key.strip().lower()) in _INPUT_KEYS:
            raise InputError(f"write the key {key!r} as {meant!r}")
        if "node" not in value and key in ("soc", "inputs", "attrs", "workspaces"):
            raise InputError(f'{key!r} belongs to the node: {{"node": {{"{key}": ...}}}}')
    return value


def _operators_for(
    given: object, known: Mapping[str, Operator] | None
) -> Iterator[tuple[str, Operator | None]]:
    if given is None:
        if known is None:
            raise InputError("the case has no `op`; give its IR, or the Python source")
        yield from known.items()
    elif isinstance(given, str):
        yield given, (known or {}).get(given)
    elif isinstance(given, dict):
        ir = Operator.from_json(given)
        if known is None or ir.type not in known:
            yield ir.type, ir if known is None else None
            return
        source = known[ir.type]
        op = source.with_callbacks(source.calc_op_param_callback, source.generate_task_callback)
        op.inputs, op.outputs, op.attrs = ir.inputs, ir.outputs, ir.attrs
        yield ir.type, op
    else:
        raise InputError(f"op must be an operator's type name or its IR, not {given!r}")


def _case(op: Operator, data: dict[str, Any], location: Location) -> Case:
    node = Node(**expect(data.get("node", {}), dict[str, Any], "node"))
    incoming_tasks(node.resolve(op))  # so that a bad case is refused before any is printed
    env = expect(data.get("env", {}), dict[Text, Text], "env")
    for name in env:
        if not name or "=" in name:
            raise InputError(f"env: {name!r} cannot be the name of a variable")
    return Case(op, node, env, {**data, "op": data.get("op") or op.type}, location)
