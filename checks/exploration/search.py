"""The search for variants: first the settings that change what runs, then pairs of choices."""

import itertools
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import attrs

from gentask import ge
from gentask.checks.exploration.comparisons import Constant
from gentask.checks.exploration.coverage import Coverage
from gentask.checks.exploration.nodes import (
    BLOCK_DIM,
    SOC,
    Choices,
    Key,
    case_for,
    declared_socs,
    node_factors,
)
from gentask.checks.exploration.pairs import covering_rows
from gentask.checks.exploration.tracing import Trace, settings_read, trace
from gentask.checks.exploration.values import first_values, trial_values
from gentask.ge.compiler import EndlessError

MOST_RUNS = 20_000  # of one operator's callbacks, in the search for its variants


@attrs.frozen
class Variant:
    """A node worth trying, and what the callbacks did on it."""

    choices: Choices
    case: ge.Case
    result: ge.Result


@attrs.frozen
class Exploration:
    """An operator's variants, and the instructions that they ran between them."""

    variants: tuple[Variant, ...]
    coverage: Coverage


def variants(op: ge.Operator) -> list[ge.Case]:
    """The nodes that matter to `op`, the simplest first. Finding them runs its callbacks."""
    return [variant.case for variant in explore(op).variants]


def explore(op: ge.Operator, hints: Collection[Constant] = ()) -> Exploration:
    """The variants of `op`, in a fixed order. `hints` are values to try in callbacks of C++."""
    search = _Search(op, hints)
    for soc in declared_socs(op):
        search.keep(soc)
    search.vary_settings()
    settings = search.settings()
    for choices in search.setting_pairs():
        search.keep(choices)
    factors = node_factors(op)
    if settings:
        for setting, *levels in covering_rows([len(settings), *map(len, factors.values())]):
            search.keep({**settings[setting], **_chosen(factors, levels)})
    search.vary_settings()  # some are read only on nodes other than the default
    return search.finish()


def _chosen(factors: Mapping[Key, Sequence[Any]], levels: Iterable[int]) -> Choices:
    pairs = zip(factors.items(), levels, strict=True)
    return {key: values[level] for (key, values), level in pairs if level}


@attrs.define(eq=False)
class _Run:
    choices: Choices
    case: ge.Case
    trace: Trace
    path: object
    outcome: object


class _Search:
    def __init__(self, op: ge.Operator, hints: Collection[Constant]) -> None:
        self._op = op
        self._hints = hints
        self._runs: dict[str, _Run] = {}
        self._kept: dict[str, _Run] = {}
        self._unvaried: deque[_Run] = deque()
        self._tried: set[object] = set()

    def keep(self, choices: Choices) -> None:
        run = self._run(choices)
        name = repr(run.case.data)
        if name not in self._kept:
            self._kept[name] = run
            self._unvaried.append(run)

    def vary_settings(self) -> None:
        """Try other values for what each kept run read, and keep those that make a difference."""
        while self._unvaried:
            run = self._unvaried.popleft()
            for key in settings_read(run.trace.result.context):
                for choices in self._alternatives(run, key):
                    self.keep(choices)

    def settings(self) -> list[Choices]:
        """The simplest choices for each thing that the callbacks do on each SoC without failing."""
        distinct: dict[object, Choices] = {}
        for run in self._kept.values():
            if run.trace.result.failure is None and BLOCK_DIM not in run.choices:
                distinct.setdefault((run.choices.get(SOC), run.path, run.outcome), run.choices)
        return list(distinct.values())

    def setting_pairs(self) -> Iterator[Choices]:
        """For each SoC, rows in which every two accepted values of different settings meet."""
        accepted: dict[object, dict[Key, list[Any]]] = {}
        for choices in self.settings():
            factors = accepted.setdefault(choices.get(SOC), {})
            for key, value in choices.items():
                if key != SOC and value not in factors.setdefault(key, [None]):
                    factors[key].append(value)
        for soc, factors in accepted.items():
            for levels in covering_rows([len(values) for values in factors.values()]):
                yield {**({SOC: soc} if soc else {}), **_chosen(factors, levels)}

    def finish(self) -> Exploration:
        found = []
        for number, run in enumerate(self._kept.values()):
            named = {"id": f"{self._op.type}-{number:02}", **run.case.data}
            case = attrs.evolve(run.case, data=named)
            found.append(Variant(run.choices, case, run.trace.result))
        traces = (run.trace for run in self._kept.values())
        offsets = (pair for traced in traces for pair in traced.users_offsets())
        return Exploration(tuple(found), Coverage.of(offsets))

    def _alternatives(self, run: _Run, key: Key) -> Iterator[Choices]:
        """`run` with each untried value of `key` that changes what the callbacks do."""
        soc = run.choices.get(SOC)
        constants: set[Constant] = set()
        table_keys: set[object] = set()
        for (site, tested), values in run.trace.compared.items():
            if tested == key:
                constants.update(v for v in values if self._is_new((soc, key, site, v)))
                table_keys.update(values if site.looks_up else ())

        def trials(values: Iterable[object]) -> Iterator[_Run]:
            for value in values:
                # A constant from another test may be far too large for a count.
                with suppress(EndlessError):
                    yield self._run({**run.choices, key: value})

        def differ(one: _Run, other: _Run) -> bool:
            # A value that is only copied into a task is no branch, but one that picks from a
            # table is. Callbacks in C++ show nothing but their outcome.
            picks = not table_keys.isdisjoint(each.choices.get(key) for each in (one, other))
            by_outcome = picks or not one.trace.offsets
            return one.path != other.path or (by_outcome and one.outcome != other.outcome)

        if self._is_new((soc, key)):
            constants.update(self._hints)
            seen = [run]
            for candidate in trials(first_values(self._op, key)):
                if all(differ(candidate, other) for other in seen):
                    seen.append(candidate)
                    yield candidate.choices
        present = run.trace.result.context.node.attrs.get(key[1]) if key[0] == "attrs" else None
        for series in trial_values(self._op, key, constants):
            for pair in itertools.pairwise(trials(series)):
                if differ(*pair):
                    yield from (each.choices for each in pair if each.choices[key] != present)

    def _is_new(self, trial: object) -> bool:
        is_new = trial not in self._tried
        self._tried.add(trial)
        return is_new

    def _run(self, choices: Choices) -> _Run:
        name = repr(sorted(choices.items(), key=lambda item: item[0]))
        if name not in self._runs:
            if len(self._runs) == MOST_RUNS:
                reason = f"{self._op.type} needs over {MOST_RUNS} runs to find its variants"
                raise ge.InputError(reason, self._op.location, hint="List nodes with --cases.")
            case = case_for(self._op, choices)
            traced = trace(case)
            result = traced.result
            tasks = tuple(task.serialize() for task in result.tasks or ())
            outcome = repr(result.calc.to_json()), tasks
            self._runs[name] = _Run(choices, case, traced, traced.path, outcome)
        return self._runs[name]
