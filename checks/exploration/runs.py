"""Runs of the callbacks, the questions that a run asks, and the goals that it meets."""

import io
import logging
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cached_property, lru_cache
from typing import NamedTuple

import attrs

from gentask import ge
from gentask.checks.exploration.nodes import case_for
from gentask.checks.exploration.traces import (
    Importance,
    Role,
    Site,
    Source,
    Trace,
    TracedComparison,
    UnfinishedError,
    Watcher,
    influences,
)
from gentask.checks.exploration.variables import COUNTS, Choices, Variable, variables_of
from gentask.ge.api import Aspect, Read
from gentask.ge.compiler import EndlessError

_CHIP, _FAMILY = Read(Aspect.SOC), Read(Aspect.FAMILY)
_REMEMBERED_RUNS = 1024
_COST_OF_RECALL = 0.125  # looking at a remembered run again takes time too
_STEPS_PER_RUN = 200  # a long run counts as several, so that a limit on runs bounds the time


class Question(NamedTuple):
    """A site together with the reads and the constant that were compared there.

    A helper or a loop compares many things at one site, and each of them is a question of its own.
    A question that has only a site stands for everything that is asked there.
    """

    site: Hashable
    about: frozenset[Read] = frozenset()
    constant: object = None

    def covers(self, other: "Question") -> bool:
        """Whether `other`, which has the same site, counts as this question.

        One shared read is enough, since a value may come from more reads on one node than on
        another.
        """
        # A tensor that is absent has its count as its only source.
        is_count = any(all(read.aspect in COUNTS for read in q.about) for q in (self, other))
        is_related = is_count or not self.about.isdisjoint(other.about)
        return self.constant is None or (self.constant == other.constant and is_related)


class Goal(NamedTuple):
    """One answer to a question, which the search wants some run to give."""

    question: Question
    holds: bool


def question_of(comparison: TracedComparison) -> Question:
    left, right = map(_subject, comparison.sources or (frozenset(), frozenset()))
    if left is None and right is None:
        return Question(comparison.site)
    constant = comparison.left if left is None else comparison.right if right is None else None
    # For C++ the known reads grow during the search. They are left out, so that the question stays
    # the same.
    about = (
        (left or frozenset()) | (right or frozenset())
        if isinstance(comparison.site, Site)
        else frozenset()
    )
    return Question(comparison.site, about, (constant,))


@lru_cache(maxsize=4096)
def _subject(source: Source) -> frozenset[Read] | None:
    """The reads that a side is about. None if it is a constant, or was only chosen by a branch.

    Reading a tensor also reads its port's count, so counts are kept only if there is nothing else.
    All tensors of a port after the first count as one.
    """
    reads = [read for read, role in influences(source) if role is not Role.DECISION]
    merged = (read._replace(instance=min(read.instance, 1)) for read in reads)
    return (
        frozenset(read for read in merged if read.aspect not in COUNTS) or frozenset(reads) or None
    )


def _steers(comparison: TracedComparison) -> bool:
    """Whether it is part of the run's path. Which member of `x in (a, b)` matched is not."""
    site = comparison.site
    is_member = (
        isinstance(site, Site)
        and not site.is_branch
        and site.if_holds.importance is Importance.NONE
    )
    return bool(comparison.source) and not is_member


def is_branch(comparison: TracedComparison) -> bool:
    return not isinstance(comparison.site, Site) or comparison.site.is_branch


@attrs.define(eq=False, slots=False)
class Run:
    """What the callbacks did on the node of these choices."""

    choices: Choices
    case: ge.Case
    trace: Trace
    _found: dict[Question, list[int]] = attrs.field(factory=dict, init=False)

    @property
    def succeeds(self) -> bool:
        return self.trace.result.failure is None

    @property
    def is_unfinished(self) -> bool:
        failure = self.trace.result.failure
        return failure is not None and isinstance(failure.exception, UnfinishedError)

    def naming_case(self, error: EndlessError) -> EndlessError:
        """Add this run's case to the error, so that the user can repeat it."""
        error.hint += f"\ncase: {self.case.to_line({})}"
        return error

    @cached_property
    def outcome(self) -> Hashable:
        """A key that is equal for runs that made the same changes and the same tasks."""
        result = self.trace.result
        tasks = tuple(task.serialize() for task in result.tasks or ())
        return repr(result.calc.changes), repr(result.late_changes), tasks

    @property
    def path(self) -> Hashable:
        """A key that is equal for runs that took the same node-dependent branches."""
        if not any(isinstance(each.site, Site) for each in self.trace.comparisons[:1]):
            return self.trace.branches
        answers = zip(self.questions, self.trace.comparisons, strict=True)
        return frozenset((question, each.holds) for question, each in answers if _steers(each))

    @cached_property
    def questions(self) -> list[Question]:
        """The question of each comparison."""
        return list(map(question_of, self.trace.comparisons))

    @cached_property
    def blamed_reads(self) -> Sequence[Read]:
        """The reads that its failure depends on."""
        blame = self.trace.blame
        return self.trace.reads if blame is None else [each.read for each in influences(blame)]

    @cached_property
    def _visits(self) -> dict[Hashable, list[int]]:
        visits: dict[Hashable, list[int]] = {}
        for place, comparison in enumerate(self.trace.comparisons):
            visits.setdefault(comparison.site, []).append(place)
        return visits

    def _places(self, question: Question) -> list[int]:
        if question not in self._found:
            visits = self._visits.get(question.site, ())
            self._found[question] = [n for n in visits if question.covers(self.questions[n])]
        return self._found[question]

    def answers(self, question: Question) -> list[TracedComparison]:
        """The comparisons that ask this question, in order."""
        return [self.trace.comparisons[place] for place in self._places(question)]

    def asks(self, question: Question) -> bool:
        return bool(self._places(question))

    def meets(self, goal: Goal) -> bool:
        return any(answer.holds == goal.holds for answer in self.answers(goal.question))

    def before(self, question: Question) -> Sequence[TracedComparison]:
        """The comparisons that come before the first one that asks this question."""
        return self.trace.comparisons[: self._places(question)[0]]


class Runner:
    """Runs one operator, and remembers the latest runs."""

    def __init__(self, op: ge.Operator, watch: Watcher) -> None:
        self.op = op
        self.count = 0.0  # the runs so far; a long one counts as several
        self._watch = watch
        self._runs: dict[str, Run | None] = {}
        self._variables: dict[Read, list[Variable]] = {}

    def variables(self, reads: Iterable[Read]) -> list[Variable]:
        """The variables behind these reads. Tensor counts come last, as they seldom matter."""
        found: dict[object, Variable] = {}
        # The callback tells chips apart, so one chip no longer stands for its whole family.
        if _CHIP in self._variables:
            self._variables[_FAMILY] = self._variables[_CHIP]
        for read in sorted(reads, key=lambda read: (read.aspect in COUNTS, read)):
            if read not in self._variables:
                self._variables[read] = variables_of(self.op, read)
            for variable in self._variables[read]:
                if len(variable.options) >= len(found.get(variable.key, variable).options):
                    found[variable.key] = variable
        return list(found.values())

    def run(self, choices: Choices) -> Run:
        """Run a node that must be valid. An input error is raised, for the user to see."""
        case = case_for(self.op, choices)
        self.count += 1
        with case.placing_errors():
            run = Run(choices, case, self._watch(case))
        self.count += run.trace.steps // _STEPS_PER_RUN
        return run

    def attempt(self, choices: Choices) -> Run | None:
        """Run a node that the search made. None if the node is invalid."""
        name = repr(sorted(choices.items(), key=lambda item: item[0]))
        if name in self._runs:
            run = self._runs.pop(name)
            self.count += _COST_OF_RECALL * (1 + (run.trace.steps // _STEPS_PER_RUN if run else 0))
        else:
            run = self._try(choices)
        self._runs[name] = run
        if len(self._runs) > _REMEMBERED_RUNS:
            del self._runs[next(iter(self._runs))]
        return run

    def attempt_ordinary(self, choices: Choices) -> Run | None:
        """Like `attempt`, for a node with no large value, on which a hang is an error."""
        run = self.attempt(choices)
        if run and run.is_unfinished:
            try:
                with _quiet():
                    run.case.run()  # without the limit on steps, since it may only be slow
            except EndlessError as error:
                raise run.naming_case(error) from None
            return None
        return run

    def forget(self) -> None:
        self._runs.clear()

    def _try(self, choices: Choices) -> Run | None:
        try:
            with _quiet():
                return self.run(choices)
        except ge.InputError:
            return None


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide what the callbacks print or log, since they run on thousands of nodes."""
    level = logging.root.manager.disable
    logging.disable()
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(level)
