"""A compiled model, as cases."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import attrs

from gentask.ge.api import Operator
from gentask.ge.cases import ACLNN_REASON, Case, OtherTask, on_ports_of_model
from gentask.ge.decoding import expect_list
from gentask.ge.errors import InputError, Location
from gentask.ge.file_kinds import HEAD_BYTES, MAGIC, FileKind, kind_of_file
from gentask.ge.files import opened
from gentask.ge.models.container import models_in
from gentask.ge.models.node_cases import case_of
from gentask.ge.models.spans import DamagedModel, Span
from gentask.ge.models.stored_nodes import StoredNode, stored_nodes
from gentask.ge.products import AMBIGUOUS_SOC, OLDER_910B, product_of, soc_named
from gentask.ge.wording import listing, nearest, plural


@attrs.frozen(repr=False)
class Model:
    """The nodes of an `.om` file that have tasks for the rules, or are on the aclnn route.

    `location` is the file. `not_judged` has a phrase for each kind of node or task that no rule
    sees.
    """

    location: Location
    not_judged: tuple[str, ...]
    _nodes: dict[str, StoredNode]  # by the id of each case
    _socs: dict[str, str | None]  # by the file's spelling; None for an unknown SoC

    def __repr__(self) -> str:
        return f"<Model {self.location}>"

    def __len__(self) -> int:
        return len(self._nodes)

    @property
    def op_types(self) -> list[str]:
        """The operator types of its cases."""
        return list(dict.fromkeys(node.type for node in self._nodes.values()))

    @property
    def why_no_soc(self) -> str:
        """Why the SoC of some node is not known; empty if all are known."""
        for spelt, soc in self._socs.items():
            if soc is None and spelt:
                return f"the model is for {spelt!r}, which gentask does not know"
            if soc is None:
                return "the model does not name its SoC"
        return ""

    def cases(self, *operators: Operator) -> Iterator[Case]:
        """A case for each node, with its real tasks.

        With `operators`, only for their nodes, and with their callbacks: `Case.result` then runs
        those, and `Case.recorded` has the model's tasks.
        """
        known = {op.type: op for op in operators}
        for type in known:
            if type not in self.op_types:
                raise self._not_found(f"no {type} node has tasks", type, self.op_types)
        for case_id, node in self._nodes.items():
            if not known or node.type in known:
                yield self._case(case_id, known.get(node.type))

    def case(self, name: str, op: Operator | None = None) -> Case:
        """The case of the node with this name; with `op`, for that operator's callbacks."""
        ids = [key for key, node in self._nodes.items() if name in (key, node.name)]
        if not ids:
            raise self._not_found(f"no node {name!r} has tasks", name, self._nodes)
        if ids[1:]:
            raise InputError(f"{name!r} may be any of {listing(ids)}", self.location)
        if op and op.type != (type := self._nodes[ids[0]].type):
            raise InputError(f"{name!r} is a {type} node, not a {op.type} node", self.location)
        return self._case(ids[0], op)

    def _not_found(self, what: str, name: str, known: Iterable[str]) -> InputError:
        return InputError(f"{what}; {_suggestion(name, list(known))}", self.location)

    def _case(self, case_id: str, op: Operator | None) -> Case:
        node = self._nodes[case_id]
        try:
            case = case_of(node, case_id, self._socs[node.graph.soc], self.location)
        except DamagedModel as error:
            raise error.at(self.location) from None
        except InputError as error:
            raise self.refusal(case_id, error) from None
        return attrs.evolve(case, op=on_ports_of_model(op, case.op)) if op else case

    def refusal(self, case_id: str, error: InputError) -> InputError:
        """`error`, with the name and the place of the node that is damaged or past a limit."""
        node = self._nodes[case_id]
        reason = f"the node {node.name!r}, at offset {node.offset}: {error.message}"
        hint = "Leave it out, by naming the others with --op or --node."
        return InputError(reason, self.location, hint=hint)


def read_model(
    path: Path | str,
    *,
    soc: str | None = None,
    nodes: Collection[str] = (),
    ops: Collection[str] = (),
) -> Model:
    """Read an `.om` file, but not its weights. `nodes` and `ops` narrow it to names and types.

    `soc` is for a model that names none, or one that gentask does not know.
    """
    location, given_soc = Location(str(path)), soc_named(soc) if soc is not None else None
    nodes, ops = expect_list(nodes, str, "nodes"), expect_list(ops, str, "ops")
    notes: list[str] = []
    ownerless: Counter[OtherTask] = Counter()
    try:
        stored = _with_ids(_read_nodes(Path(path), notes, ownerless))
        chosen = _chosen(stored, nodes, ops)
        cases = {key: node for key, node in chosen.items() if node.is_case}
        socs = {spelt: _soc(spelt, given_soc) for spelt in {n.graph.soc for n in cases.values()}}
    except InputError as error:
        raise error.at(location) from None
    if nodes or ops:
        ownerless.clear()
    phrases = (*_not_judged(chosen.values(), ownerless), *dict.fromkeys(notes))
    return Model(location, phrases, cases, dict(sorted(socs.items())))


def _read_nodes(path: Path, notes: list[str], ownerless: Counter[OtherTask]) -> list[StoredNode]:
    if path.exists() and not path.is_file():
        raise InputError("a model must be a plain file, since its weights are skipped by seeking")
    with opened(path) as file:
        _require_model(file.read(HEAD_BYTES), path)
        whole = Span(file, 0, file.seek(0, os.SEEK_END), "the file")
        models = models_in(whole, notes)
        return [node for tables in models for node in stored_nodes(tables, ownerless)]


def _require_model(head: bytes, path: Path) -> None:
    kind = kind_of_file(head)
    if kind and kind is not FileKind.MODEL:
        raise kind.refusal(path)
    if not head:
        raise DamagedModel(0, "the file is empty")
    if not (kind or MAGIC.startswith(head)):
        raise InputError(
            f"at offset 0 a model has {MAGIC.decode()}, and this file has {head[:4].hex(' ')}: "
            "it is encrypted, damaged, or not a model",
            hint="Give the `.om` file as ATC wrote it, before any encryption.",
        )


def _with_ids(nodes: Sequence[StoredNode]) -> dict[str, StoredNode]:
    """The nodes by a unique id.

    The id is the node's name. If nodes share that, it is `graph/name`, with a number if necessary.
    """
    counts = Counter(node.name for node in nodes)
    by_id: dict[str, StoredNode] = {}
    for number, node in enumerate(nodes):
        key = node.name if counts[node.name] == 1 else f"{node.graph.name}/{node.name}"
        while key in by_id or not key:
            key = f"{key}#{number}"
        by_id[key] = node
    return by_id


def _chosen(
    stored: dict[str, StoredNode], names: Collection[str], types: Collection[str]
) -> dict[str, StoredNode]:
    for type in types:
        if type not in (known := dict.fromkeys(node.type for node in stored.values())):
            raise InputError(f"the model has no {type} node; {_suggestion(type, list(known))}")
    of_types = {key: node for key, node in stored.items() if not types or node.type in types}
    chosen = {
        key: node
        for key, node in of_types.items()
        if not names or key in names or node.name in names
    }
    found = {*chosen, *(node.name for node in chosen.values())}
    for name in names:
        if name not in found:
            known_ids = [key for key, node in of_types.items() if node.is_case]
            what = f"{listing(types)} node" if types else "node"
            raise InputError(f"the model has no {what} {name!r}; {_suggestion(name, known_ids)}")
    return chosen


def _suggestion(name: str, known: Sequence[str]) -> str:
    if close := nearest(name, known):
        return f"did you mean {close!r}?"
    return f"it has {listing(known) or 'none'}"


def _soc(spelt: str, given: str | None) -> str | None:
    """The SoC that the model names, or the `given` one if that name is unknown."""
    try:
        own = OLDER_910B if spelt == AMBIGUOUS_SOC else soc_named(spelt)
    except InputError:
        return given
    if given and product_of(given) is not product_of(own):
        raise InputError(f"the model was compiled for {spelt}, not for {given}; leave out --soc")
    return own


def _not_judged(nodes: Collection[StoredNode], ownerless: Counter[OtherTask]) -> Iterator[str]:
    """A phrase for each kind of node or task that the rules do not see."""
    owners: defaultdict[OtherTask, list[StoredNode]] = defaultdict(list)
    for node in nodes:
        for other in dict.fromkeys(node.other_tasks):
            owners[other].append(node)
    if aclnn := [node for node in nodes if node.is_aclnn]:
        yield f"{_described(aclnn)}: {ACLNN_REASON}"
    for other in OtherTask:
        if owners[other]:
            yield f"{_described(owners[other])}: {other.reason}"
        if count := ownerless[other]:
            yield f"{plural(count, 'task')}: {other.reason}"
    if idle := [node for node in nodes if not (node.is_case or node.other_tasks)]:
        yield f"{_described(idle)}: no kernel to run"


def _described(nodes: Sequence[StoredNode]) -> str:
    first, types = nodes[0], listing(dict.fromkeys(node.type for node in nodes), 4)
    if len(nodes) == 1:
        return f"the node {first.name} ({types})"
    return f"{len(nodes)} nodes, such as {first.name} ({types})"
