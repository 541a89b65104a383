"""Running the steps of the search in order, and collecting the variants that it finds."""

import attrs

from gentask import ge
from gentask.checks.exploration.combining import Combiner
from gentask.checks.exploration.corpus import Corpus
from gentask.checks.exploration.fates import Fate, fates_of
from gentask.checks.exploration.inference import Inference
from gentask.checks.exploration.nodes import choices_of, with_id
from gentask.checks.exploration.python import PythonWatcher
from gentask.checks.exploration.runs import Run, Runner
from gentask.checks.exploration.search import Search
from gentask.checks.exploration.traces import Watcher
from gentask.checks.exploration.unreached import Unreached, unreached_branches, without_source
from gentask.checks.exploration.variables import SOC, Choices, family_socs
from gentask.ge.compiler import EndlessError


@attrs.frozen
class Variant:
    """A node that is worth trying, and what the callbacks did on it.

    If they rejected the node, the case records that failure as expected.
    """

    choices: Choices
    case: ge.Case
    result: ge.Result
    fate: Fate


@attrs.frozen
class Exploration:
    """An operator's variants, and the places in its Python that no variant reached."""

    variants: tuple[Variant, ...]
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
    search.run()
    combiner = Combiner(corpus, families)
    combiner.combine_compile_choices()
    combiner.combine_accepted_values()
    search.run()  # some questions are asked only on nodes other than the default
    while combiner.vary_solutions():
        search.run()
    fates = fates_of(corpus.kept, examples, runner)
    return Exploration(
        tuple(map(_variant, corpus.kept, fates)),
        tuple(unreached_branches(corpus, search)),
    )


def _finished(run: Run) -> Run:
    """The default node and the examples must finish, so a run that was stopped is an error."""
    if run.is_unfinished and (failure := run.trace.result.failure):
        raise run.naming_case(EndlessError(str(failure.exception), failure.location))
    return run


def _variant(run: Run, fate: Fate) -> Variant:
    case, result = with_id(run.case), run.trace.result
    recorded = case.with_failure(result) if fate is Fate.REJECTS else case
    return Variant(run.choices, recorded, result, fate)
