"""Trying ordinary values for what the callbacks read, since a value can matter without a branch."""

from gentask.checks.exploration.corpus import Corpus
from gentask.checks.exploration.runs import Run
from gentask.checks.exploration.variables import Variable

_MOST_SAMPLES = 16


class Prober:
    """Probes each variable once, on the first kept run that reads it and succeeds."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._probed_runs = 0
        self._done: set[object] = set()

    def probe_new_runs(self) -> bool:
        """Probe from the runs kept since the last call. Returns whether there were any."""
        runs = self._corpus.kept[self._probed_runs :]
        self._probed_runs += len(runs)
        for run in runs:
            if not run.succeeds:
                self._get_past_failure(run)
            for variable in self._corpus.runner.variables(run.trace.reads) if run.succeeds else ():
                if variable.probes and self._is_first(variable.key):
                    self._probe(run, variable)
        return bool(runs)

    def _probe(self, run: Run, variable: Variable) -> None:
        corpus = self._corpus
        nodes = [variable.set_in(run.choices, each) for each in variable.probes]
        tried = [corpus.probe(each, run) for each in nodes if corpus.runner.attempt_ordinary(each)]
        working = [other for other in tried if other and other.succeeds]
        for other in working:
            corpus.accepted.add(other.choices)
        # Keep one node on which the value changes the outcome. With it, `verify` notices C++ that
        # copies a different value.
        for other in [other for other in working if other.outcome != run.outcome][:1]:
            corpus.keep(other, run)

    def _get_past_failure(self, run: Run) -> None:
        """Try samples to avoid a failure that has no comparison to flip, such as one in our API."""
        failure, corpus = run.trace.result.failure, self._corpus
        place = failure and failure.location, frozenset(run.blamed_reads), run.case.node.product
        if run.trace.was_raised or not self._is_first(place):
            return
        for variable in corpus.runner.variables(run.blamed_reads):
            for value in variable.samples[:_MOST_SAMPLES]:
                other = corpus.probe(variable.set_in(run.choices, value), run)
                if other and other.succeeds:
                    corpus.keep_solution(other, run)
                    return

    def _is_first(self, event: object) -> bool:
        is_first = event not in self._done
        self._done.add(event)
        return is_first
