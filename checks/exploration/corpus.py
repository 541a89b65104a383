"""The runs that the search has kept, and the questions that they ask."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

from gentask.checks.exploration.inference import Inference
from gentask.checks.exploration.nodes import oddness
from gentask.checks.exploration.runs import Goal, Question, Run, Runner
from gentask.checks.exploration.traces import CONSTANT, Arm, Mark, Site, Source, Weight
from gentask.checks.exploration.variables import Choices, Key
from gentask.checks.rules import judge

_MOST_QUESTIONS = 256  # of one site
_MOST_VALUES = 16  # of one variable


class Values(dict[Key, list[Any]]):
    """For each variable, some values besides its default."""

    def add(self, choices: Choices) -> None:
        for key, value in choices.items():
            known = self.setdefault(key, [])
            if value not in known and len(known) < _MOST_VALUES:
                known.append(value)


class Corpus:
    """Each kept run is a variant, and a place to search from."""

    def __init__(self, runner: Runner, inference: Inference | None) -> None:
        self.runner = runner
        self.inference = inference
        self.kept: list[Run] = []
        self.solutions: list[Run] = []  # the successful runs that were kept for a branch
        self.sources: dict[Question, Source] = {}  # all that each was seen to turn on
        self.accepted = Values()  # on which the callbacks succeeded
        self._by_content: dict[str, Run] = {}
        self._askers: dict[Question, list[Run]] = {}
        self._questions_at: Counter[Hashable] = Counter()
        self._taken: dict[Arm, set[Question]] = {}
        self._features: set[object] = set()
        self._findings: set[object] = set()
        self._outcomes: set[object] = set()  # that were judged, or will be
        self._judged = 0  # how many of the kept runs

    def keep(self, run: Run, start: Run | None = None) -> Run:
        """Gives the kept run of that node. `start` is the run that it was made from."""
        content = repr(run.case.data)
        if content not in self._by_content:
            run = self.inference.scouted(self.runner, run, start) if self.inference else run
            self._by_content[content] = run
            self.kept.append(run)
            self._take_in(run)
        return self._by_content[content]

    def keep_solution(self, run: Run, start: Run | None = None) -> Run:
        run = self.keep(run, start)
        if run.succeeds and run not in self.solutions:
            self.solutions.append(run)
        return run

    def probe(self, choices: Choices, start: Run | None = None) -> Run | None:
        """Try a node, and keep it only if it shows something that no variant does."""
        run = self.runner.attempt(choices)
        if run is None or run.is_unfinished:
            return None
        if self.is_new(run) or (run.succeeds and self._has_new_finding(run)):
            self.keep(run, start)
        return run

    def is_new(self, run: Run) -> bool:
        return not self._features.issuperset(_features(run))

    def askers(self, question: Question) -> list[Run]:
        """The kept runs that ask it: those that succeed first, and then the simplest."""
        askers = (run for run in self._askers.get(question, ()) if run.asks(question))
        return sorted(askers, key=_unfitness)

    def weight(self, goal: Goal) -> Weight:
        """What it would mean to miss this goal, given the arms that are taken already."""
        site, about, _ = goal.question
        if not isinstance(site, Site) or (arm := site.arm(goal.holds)).weight is Weight.NONE:
            return Weight.NONE
        if {Mark.ROUGH, Mark.OUTSIDE} & self.sources[goal.question]:
            return Weight.FULL
        # Another operand of an `and` has led there, or the same variables have. If other variables
        # have, this is a helper that one of its callers has not got through.
        here = [other.about for other in self._taken.get(arm, ()) if other.site is site]
        is_spare = arm in self._taken and (not here or any(about & other for other in here))
        return Weight.LIGHT if is_spare else arm.weight

    def _take_in(self, run: Run) -> None:
        self._features.update(_features(run))
        self._outcomes.add((run.case.node.product, run.outcome))
        if run.succeeds:
            self.accepted.add(run.choices)
        for question, comparison in zip(run.questions, run.trace.comparisons, strict=True):
            if isinstance(comparison.site, Site):
                self._taken.setdefault(comparison.site.arm(comparison.holds), set()).add(question)
            if question not in self._askers:
                if self._questions_at[question.site] == _MOST_QUESTIONS:
                    continue
                self._questions_at[question.site] += 1
            for each in question, Question(question.site):
                askers = self._askers.setdefault(each, [])
                if run not in askers[-1:]:
                    askers.append(run)
            if source := self.sources.get(question, CONSTANT) | comparison.source:
                self.sources[question] = source

    def _has_new_finding(self, run: Run) -> bool:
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
    """A branch or a read counts anew once it is on a run that succeeds."""
    failure, family = run.trace.result.failure, run.case.node.product
    yield from ((read, run.succeeds) for read in run.trace.reads if read.instance < 2)
    yield from ((branch, run.succeeds) for branch in run.trace.branches)
    yield family, failure and (failure.location, type(failure.exception), run.trace.blame)


def _unfitness(run: Run) -> tuple[bool, bool, tuple[bool, int]]:
    return not run.succeeds, run.case.node.is_dynamic, oddness(run.choices)
