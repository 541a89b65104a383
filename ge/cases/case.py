"""A case: the one data format that commands read and print."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import attrs

from gentask.ge.api import Operator
from gentask.ge.cases.provenance import Provenance
from gentask.ge.cases.recorded import recorded_result
from gentask.ge.compiler import Result, run
from gentask.ge.decoding import expect
from gentask.ge.definition import Node
from gentask.ge.errors import InputError, Location

FORMAT_VERSION = 2
# Some keys are printed only at times. They are removed when the key that they go with is printed
# again.
_OUTDATED_BY = {
    "status": ("error", "node_changes"),
    "words": ("reason", "findings"),
    "findings": ("needs_soc",),
}


@attrs.frozen(repr=False)
class Case:
    """An operator `op` on a `node`, with the variables `env` of the process that compiles it.

    `data` is the case as it was written, the user's own keys included. `location` is its place in a
    file.
    """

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
        """A case that comes from no file. Without a node, it is on the operator's default one."""
        node = node or Node.of(op.definition)
        soc = {} if node.soc == op.definition.default_soc else {"soc": node.soc}
        data = {**keys, "op": op.type, "node": node.to_json() | soc}
        return cls(op, node, env or {}, data | ({"env": env} if env else {}))

    @property
    def name(self) -> str:
        """What messages call the case: its `id`, or else its place, or else its operator."""
        return str(self.data.get("id") or self.location or self.op.type)

    @property
    def provenance(self) -> Provenance | None:
        """Where the node is in a compiled model; None if it does not come from a model."""
        given = self.data.get("from_model")
        with self.placing_errors():
            return None if given is None else expect(given, Provenance, "from_model")

    @property
    def lacks_soc(self) -> bool:
        """Whether it is from a model that does not name its SoC, so that `node.soc` is a guess."""
        return bool(self.provenance) and "soc" not in self.data.get("node", {})

    @property
    def why_no_callback(self) -> str:
        """Why callbacks cannot be run on this node of a model; empty if they can."""
        return provenance.why_no_callback if (provenance := self.provenance) else ""

    def run(self) -> Result:
        """Call the operator's callbacks on the node."""
        with self.placing_errors():
            result = run(self.op, self.node, self.env)
            return self._without_repeated_workspaces(result) if self.provenance else result

    def _without_repeated_workspaces(self, result: Result) -> Result:
        """Run again without the workspaces that CalcOpParam adds, if the node has them already.

        A model stores a node as CalcOpParam left it, so they would otherwise be added twice.
        """
        final = self.node.workspaces
        added = len(result.calc.changes.workspaces or ()) - len(final)
        if 0 < added <= len(final):
            earlier = run(self.op, self.node.replace(workspaces=final[:-added]), self.env)
            if earlier.calc.changes.workspaces == final:
                return earlier
        return result

    def result(self) -> Result:
        """The result of the callbacks. If none can run, the results that the case holds."""
        if "tasks" not in self.data or (self.op.has_callbacks and not self.why_no_callback):
            return self.run()
        return self.recorded()

    def recorded(self) -> Result:
        """The results that the case holds, which must have `tasks`."""
        with self.placing_errors():
            return recorded_result(self.op, self.node, self.env, self.data)

    def with_failure(self, result: Result) -> "Case":
        """A copy of this case that records the failure in `result`."""
        recorded = {key: result.to_json()[key] for key in ("calc", "status", "error")}
        return attrs.evolve(self, data={**self.data, **recorded})

    def records(self, result: Result) -> bool:
        """Whether the case records the failure in `result`.

        The same callback must fail. If the case gives a reason, that must be the same too.
        """
        calc = self.data.get("calc")
        fails_early = bool(isinstance(calc, Mapping) and calc.get("status"))
        fails = fails_early or bool(self.data.get("status")) or self.data.get("tasks", ()) is None
        if not (result.failure and fails and fails_early == (result.status is None)):
            return False
        recorded = str(self.data.get("error") or result.failure)
        if isinstance(result.failure.exception, AssertionError):  # pytest rewrites its message
            return AssertionError.__name__ in recorded
        return recorded.endswith(result.failure.reason)

    def require_tasks(self) -> None:
        """Refuse a case that has no callbacks and no tasks, since there is nothing to check."""
        if not (self.op.has_callbacks or self.op.location or "tasks" in self.data):
            raise InputError(
                "the case has no `tasks`; add them, or give the Python source",
                self.location,
                hint="A case with `text` is for `gentask explain`." if "text" in self.data else "",
            )

    def to_line(self, results: Mapping[str, Any]) -> str:
        """The case plus `results` as one line of JSON, valid as input again."""
        stale = {key for result in results for key in _OUTDATED_BY.get(result, ())}
        kept = {key: value for key, value in self.data.items() if key not in stale}
        if "tasks" in results and isinstance(kept.get("op"), str):
            kept["op_ir"] = self.op.to_json()  # so that the tasks can be judged without the source
        return json.dumps({"format": FORMAT_VERSION, **kept, **results})

    def __repr__(self) -> str:
        return f"<Case {self.name} on {self.node.soc}>"

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        """Give this case's place to each `InputError` that has none."""
        try:
            yield
        except InputError as error:
            raise error.at(self.location) from None
