"""The rule on tensor indices that ignore absent inputs and dynamic ports.

An index is constant if the same call still uses it when a port has another number of tensors. The
rule runs the callbacks on such nodes, so it works however the index is written, and also for C++.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from gentask import ge
from gentask.checks.rules.subject import Problem, Subject
from gentask.ge.api import Calls, Side, TensorLookup
from gentask.ge.definition import Port
from gentask.ge.wording import plural


class _Site(NamedTuple):
    """A place in the callbacks that asks for inputs, or for outputs."""

    is_output: bool
    calls: Calls


class _Uses(NamedTuple):
    """The tensors that one run asked for."""

    context: ge.Context
    by_site: dict[_Site, list[TensorLookup]]

    @classmethod
    def of(cls, context: ge.Context) -> "_Uses":
        by_site = defaultdict(list)
        for lookup in context.reads.lookups.tensors:
            by_site[_Site(lookup.is_output, lookup.calls)].append(lookup)
        return cls(context, by_site)

    def indices(self, site: _Site) -> list[int]:
        return sorted({lookup.position for lookup in self.by_site.get(site, ())})

    def was_told(self, site: _Site) -> bool:
        return all(lookup.was_told for lookup in self.by_site[site])

    def side(self, site: _Site) -> Side:
        info = self.context.compute_node_info
        return info.outputs if site.is_output else info.inputs

    def tensors_on(self, site: _Site, port: Port) -> int:
        node = self.context.node
        return (node.outputs if site.is_output else node.inputs)[port.name]

    def port_at(self, site: _Site, index: int) -> Port | None:
        side = self.side(site)
        return side.ports[side.tensors[index][0]] if index < len(side.tensors) else None


def packed_index(subject: Subject) -> Iterator[Problem]:
    here = _Uses.of(subject.context)

    @cache
    def with_count(is_output: bool, port: str, count: int) -> _Uses | None:
        node = subject.node
        key, counts = ("outputs", node.outputs) if is_output else ("inputs", node.inputs)
        try:
            changed = node.replace(**{key: {**counts, port: count}})
            return _Uses.of(ge.run(subject.op, changed, subject.context.env).context)
        except ge.InputError:  # there is no such node
            return None

    for site in here.by_site:
        indices = here.indices(site)
        if indices[0] < 0 or _is_loop(indices):
            continue
        reason = ""
        for port in _ports_that_move(here, site, indices[-1]):
            count = here.tensors_on(site, port)
            other = 2 if port.kind == "dynamic" and count == 1 else int(count != 1)
            there = with_count(site.is_output, port.name, other)
            if there is None or site not in there.by_site:
                continue
            if there.indices(site) != indices:
                reason = ""  # it is computed
                break
            if not (here.was_told(site) and there.was_told(site)):
                reason = reason or _difference(here, there, site, port)
        if reason:
            yield Problem("warning", None, reason, site.calls[0] if site.calls else None)


def _is_loop(indices: Sequence[int]) -> bool:
    return len(indices) > 1 and indices[-1] - indices[0] == len(indices) - 1


def _ports_that_move(uses: _Uses, site: _Site, index: int) -> Iterator[Port]:
    """The ports that can move a tensor to or from this index. An output is never absent."""
    last = uses.port_at(site, index)
    for port in uses.side(site).ports:
        if port.kind == "dynamic" or (port.kind == "optional" and not site.is_output):
            yield port
        if port is last:
            return


def _difference(here: _Uses, there: _Uses, site: _Site, changed: Port) -> str:
    """Which port an index means on each of the two nodes. It is empty if they do not differ."""
    role = "output" if site.is_output else "input"

    def describe(uses: _Uses, index: int) -> str:
        port, count = uses.port_at(site, index), uses.tensors_on(site, changed)
        if changed.kind == "optional":
            state = "is present" if count else "is absent"
        else:
            state = f"has {plural(count, 'tensor')}"
        return f"{port.name if port else 'nothing'} when {changed.name} {state}"

    for index in here.indices(site):
        ports = {here.port_at(site, index), there.port_at(site, index)}
        if len(ports) > 1 and ports != {changed, None}:
            more, fewer = sorted([here, there], key=lambda uses: -uses.tensors_on(site, changed))
            return (
                f"{role} index {index} names {describe(more, index)}, and "
                f"{describe(fewer, index)}; it counts the tensors that are present, so take it "
                "from the port's instance info"
            )
    return ""
