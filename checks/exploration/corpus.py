"""The runs that the search has kept, and the questions that they ask."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

from gentask.checks.exploration.inference import Inference
from gentask.checks.exploration.nodes import oddness
from gentask.checks.exploration.runs import Goal, Question, Run, Runner
from gentask.checks.exploration.traces import CONSTANT, Arm, Importance, Mark, Site, Source
from gentask.checks.exploration.variables import Choices, Key
from gentask.checks.rules import judge

_MOST_QUESTIONS = 256  # at one site
_MOST_VALUES = 16  # of one variable


class ValuesByKey(dict[Key, list[Any]]):
    """For each variable, a few values other than its default."""

    def add(self, choices: Choices) -> None:
        for key, value in choices.items():
            known = self.setdefault(key, [])
            if value not in known and len(known) < _MOST_VALUES:
                known.append(value)


class Corpus:
    """The kept runs. Each one becomes a variant, and the solver may start from it."""

    def __init__(self, runner: Runner, inference: Inference | None) -> None:
        self.runner = runner
        self.inference = inference
        self.kept: list[Run] = []
        self.solutions: list[Run] = []  # the successful runs that were kept for a branch
        self.sources: dict[Question, Source] = {}  # all that each was seen to depend on
        self.accepted = ValuesByKey()  # the values on which the callbacks succeeded
        self._by_content: dict[str, Run] = {}
        self._runs_asking: dict[Question, list[Run]] = {}
        self._questions_at: Counter[Hashable] = Counter()
        self._taken: dict[Arm, set[Question]] = {}
        self._features: set[object] = set()
        self._findings: set[object] = set()
        self._outcomes: set[object] = set()  # those that were judged, or will be
        self._judged = 0  # how many of the kept runs have their findings in `_findings`

    def keep(self, run: Run, start: Run | None = None) -> Run:
        """Keep the run, unless its node is kept already. Returns the kept run of that node.

        `start` is the run that this one was made from.
        """
        content = repr(run.case.data)
        if content not in self._by_content:
            run = self.inference.with_sources(self.runner, run, start) if self.inference else run
            self._by_content[content] = run
            self.kept.append(run)
            self._record(run)
        return self._by_content[content]

    def keep_solution(self, run: Run, start: Run | None = None) -> Run:
        """Keep a run that was made to reach a branch."""
        run = self.keep(run, start)
        if run.succeeds and run not in self.solutions:
            self.solutions.append(run)
        return run

    def probe(self, choices: Choices, start: Run | None = None) -> Run | None:
        """Try a node, and keep it only if it shows something that no kept run shows."""
        run = self.runner.attempt(choices)
        if run is None or run.is_unfinished:
            return None
        if self.is_new(run) or (run.succeeds and self._has_new_finding(run)):
            self.keep(run, start)
        return run

    def is_new(self, run: Run) -> bool:
        """Whether the run has a read, a branch or a failure that no kept run has."""
        return not self._features.issuperset(_features(run))

    def runs_asking(self, question: Question) -> list[Run]:
        """The kept runs that ask the question: those that succeed first, and then the simplest."""
        runs_asking = (run for run in self._runs_asking.get(question, ()) if run.asks(question))
        return sorted(runs_asking, key=_rank_as_start)

    def importance(self, goal: Goal) -> Importance:
        """How much it would matter to miss this goal, given the arms that are taken already."""
        site, about, _ = goal.question
        if (
            not isinstance(site, Site)
            or (arm := site.arm(goal.holds)).importance is Importance.NONE
        ):
            return Importance.NONE
        if {Mark.IRREGULAR, Mark.OUTSIDE} & self.sources[goal.question]:
            return Importance.HIGH
        # The goal matters little if another operand of an `and` has led to its arm, or if the same
        # variables have. If only other variables have, the site is in a helper, and one of the
        # helper's callers has not reached the arm yet.
        here = [other.about for other in self._taken.get(arm, ()) if other.site is site]
        is_covered = arm in self._taken and (not here or any(about & other for other in here))
        return Importance.LOW if is_covered else arm.importance

    def _record(self, run: Run) -> None:
        self._features.update(_features(run))
        self._outcomes.add((run.case.node.product, run.outcome))
        if run.succeeds:
            self.accepted.add(run.choices)
        for question, comparison in zip(run.questions, run.trace.comparisons, strict=True):
            if isinstance(comparison.site, Site):
                self._taken.setdefault(comparison.site.arm(comparison.holds), set()).add(question)
            if question not in self._runs_asking:
                if self._questions_at[question.site] == _MOST_QUESTIONS:
                    continue
                self._questions_at[question.site] += 1
            for each in question, Question(question.site):
                runs_asking = self._runs_asking.setdefault(each, [])
                if run not in runs_asking[-1:]:
                    runs_asking.append(run)
            if source := self.sources.get(question, CONSTANT) | comparison.source:
                self.sources[question] = source

    def _has_new_finding(self, run: Run) -> bool:
        """Judging is slow, so the kept runs are judged only until they have all these findings."""
        if (outcome := (run.case.node.product, run.outcome)) in self._outcomes:
            return False
        self._outcomes.add(outcome)
        found = _identities(run)
        while not found <= self._findings and self._judged < len(self.kept):
            self._findings |= _identities(self.kept[self._judged])
            self._judged += 1
        return not found <= self._findings


def _identities(run: Run) -> set[object]:
    return {finding.identity for finding in judge(run.trace.result)}


def _features(run: Run) -> Iterator[object]:
    """What can make a run new. A branch or a read counts again on a run that succeeds."""
    failure, family = run.trace.result.failure, run.case.node.product
    yield from ((read, run.succeeds) for read in run.trace.reads if read.instance < 2)
    yield from ((branch, run.succeeds) for branch in run.trace.branches)
    yield family, failure and (failure.location, type(failure.exception), run.trace.blame)


def _rank_as_start(run: Run) -> tuple[bool, bool, tuple[bool, int]]:
    return not run.succeeds, run.case.node.is_dynamic, oddness(run.choices)
