"""The variants of an operator: where the search starts, and what is tried besides its runs."""

from collections.abc import Hashable, Sequence

import attrs

from gentask import ge
from gentask.checks.exploration.corpus import Corpus
from gentask.checks.exploration.crossing import Crossing
from gentask.checks.exploration.fates import Fate, fate_of
from gentask.checks.exploration.inference import Inference
from gentask.checks.exploration.nodes import choices_of, named
from gentask.checks.exploration.python import PythonWatcher
from gentask.checks.exploration.runs import Run, Runner
from gentask.checks.exploration.search import Search
from gentask.checks.exploration.traces import Watcher
from gentask.checks.exploration.unreached import Unreached, unreached_branches, without_source
from gentask.checks.exploration.variables import SOC, Choices, family_socs
from gentask.ge.compiler import EndlessError


@attrs.frozen
class Variant:
    """A node worth trying, and what the callbacks did on it. Its case records a rejection."""

    choices: Choices
    case: ge.Case
    result: ge.Result
    fate: Fate


@attrs.frozen
class Exploration:
    """An operator's variants, the branches that they took, and those of Python that none did."""

    variants: tuple[Variant, ...]
    branches: frozenset[Hashable]
    unreached: tuple[Unreached, ...]


def variants(op: ge.Operator) -> list[ge.Case]:
    """The nodes that matter to `op`, the default one first. Finding them runs its callbacks."""
    return [variant.case for variant in explore(op).variants]


def explore(op: ge.Operator, watch: Watcher | None = None) -> Exploration:
    """The variants of `op`, in a fixed order. `watch` is for callbacks that are not Python."""
    if watch:
        inference = Inference(watch)
        return _explore(Runner(op, inference), inference)
    with PythonWatcher() as watcher:
        found = _explore(Runner(op, watcher), None)
    return attrs.evolve(found, unreached=(*found.unreached, *without_source(watcher.unwatched)))


def _explore(runner: Runner, inference: Inference | None) -> Exploration:
    op, corpus = runner.op, Corpus(runner, inference)
    search = Search(corpus)
    families: list[Choices] = [{}, *({SOC: soc} for soc in family_socs(op)[1:])]
    for family in families:
        corpus.keep(_finished(runner.run(family)))
    examples = [corpus.keep(_finished(runner.run(choices_of(op, each)))) for each in op.examples]
    search.settle()
    crossing = Crossing(corpus, families)
    crossing.cross_compilers_choices()
    crossing.cross_settings()
    search.settle()  # some questions are asked only on nodes other than the default
    while crossing.spread_solutions():
        search.settle()
    fates = _fates(corpus.kept, examples, runner)
    return Exploration(
        tuple(map(_variant, corpus.kept, fates)),
        frozenset().union(*(run.trace.branches for run in corpus.kept)),
        tuple(unreached_branches(corpus, search)),
    )


def _finished(run: Run) -> Run:
    if run.is_unfinished and (failure := run.trace.result.failure):
        raise run.naming_case(EndlessError(str(failure.exception), failure.location))
    return run


def _fates(runs: Sequence[Run], examples: Sequence[Run], runner: Runner) -> list[Fate]:
    working = {run.case.node.product for run in runs if run.succeeds}
    fates = [
        Fate.FAILS_ON_EXAMPLE if run in examples and not run.succeeds else fate_of(run, runner)
        for run in runs
    ]
    working |= {
        run.case.node.product for run, fate in zip(runs, fates, strict=True) if fate.is_error
    }
    for index, run in enumerate(runs):
        if run.case.node.product not in working:
            working.add(run.case.node.product)
            fates[index] = Fate.NEVER_SUCCEEDS
    return fates


def _variant(run: Run, fate: Fate) -> Variant:
    case, result = named(run.case), run.trace.result
    recorded = case.with_failure(result) if fate is Fate.REJECTS else case
    return Variant(run.choices, recorded, result, fate)
