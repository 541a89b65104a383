"""Running the callbacks on sets of choices, and the goals that a run may meet."""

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
    Comparison,
    Role,
    Site,
    Source,
    Trace,
    UnfinishedError,
    Watcher,
    Weight,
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
    """A site with what it was asked about, since a helper or a loop asks many things in one place.

    With a site alone, it stands for whatever is asked there.
    """

    site: Hashable
    about: frozenset[Read] = frozenset()
    constant: object = None

    def covers(self, other: "Question") -> bool:
        """Of two at one site. A value may have more sources on one node than on another."""
        # A tensor that is absent has its count as its only source.
        is_count = any(all(read.aspect in COUNTS for read in q.about) for q in (self, other))
        is_related = is_count or not self.about.isdisjoint(other.about)
        return self.constant is None or (self.constant == other.constant and is_related)


class Goal(NamedTuple):
    """An answer to a question."""

    question: Question
    holds: bool


def question_of(comparison: Comparison) -> Question:
    left, right = map(_subject, comparison.sources or (frozenset(), frozenset()))
    if left is None and right is None:
        return Question(comparison.site)
    constant = comparison.left if left is None else comparison.right if right is None else None
    # What the search infers about C++ may grow, and the question must stay the same.
    about = (
        (left or frozenset()) | (right or frozenset())
        if isinstance(comparison.site, Site)
        else frozenset()
    )
    return Question(comparison.site, about, (constant,))


@lru_cache(maxsize=4096)
def _subject(source: Source) -> frozenset[Read] | None:
    """None if the value is a constant or was only chosen. Counts come with every tensor."""
    reads = [read for read, role in influences(source) if role is not Role.DECISION]
    alike = (read._replace(instance=min(read.instance, 1)) for read in reads)
    return (
        frozenset(read for read in alike if read.aspect not in COUNTS) or frozenset(reads) or None
    )


def _steers(comparison: Comparison) -> bool:
    """Which member of `x in (a, b)` it was makes no difference to the course."""
    site = comparison.site
    is_member = (
        isinstance(site, Site) and not site.is_branch and site.if_holds.weight is Weight.NONE
    )
    return bool(comparison.source) and not is_member


def is_branch(comparison: Comparison) -> bool:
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
        error.hint += f"\ncase: {self.case.to_line({})}"
        return error

    @cached_property
    def outcome(self) -> Hashable:
        """Equal for runs that did the same to their nodes."""
        result = self.trace.result
        tasks = tuple(task.serialize() for task in result.tasks or ())
        return repr(result.calc.changes), repr(result.late_changes), tasks

    @property
    def course(self) -> Hashable:
        """Equal for runs that went the same way, as far as their nodes decided it."""
        if not any(isinstance(each.site, Site) for each in self.trace.comparisons[:1]):
            return self.trace.branches
        answers = zip(self.questions, self.trace.comparisons, strict=True)
        return frozenset((question, each.holds) for question, each in answers if _steers(each))

    @cached_property
    def questions(self) -> list[Question]:
        """One for each comparison."""
        return list(map(question_of, self.trace.comparisons))

    @cached_property
    def blamed_reads(self) -> Sequence[Read]:
        """What its failure turned on."""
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

    def answers(self, question: Question) -> list[Comparison]:
        return [self.trace.comparisons[place] for place in self._places(question)]

    def asks(self, question: Question) -> bool:
        return bool(self._places(question))

    def meets(self, goal: Goal) -> bool:
        return any(answer.holds == goal.holds for answer in self.answers(goal.question))

    def before(self, question: Question) -> Sequence[Comparison]:
        """The comparisons ahead of the first one that asks this."""
        return self.trace.comparisons[: self._places(question)[0]]


class Runner:
    """Runs one operator, and remembers the latest runs."""

    def __init__(self, op: ge.Operator, watch: Watcher) -> None:
        self.op = op
        self.count = 0.0  # of runs, by their cost
        self._watch = watch
        self._runs: dict[str, Run | None] = {}
        self._variables: dict[Read, list[Variable]] = {}

    def variables(self, reads: Iterable[Read]) -> list[Variable]:
        """Those behind these reads. The counts come last, as they are seldom what is meant."""
        found: dict[object, Variable] = {}
        if _CHIP in self._variables:  # then one chip no longer stands for its family
            self._variables[_FAMILY] = self._variables[_CHIP]
        for read in sorted(reads, key=lambda read: (read.aspect in COUNTS, read)):
            if read not in self._variables:
                self._variables[read] = variables_of(self.op, read)
            for variable in self._variables[read]:
                if len(variable.options) >= len(found.get(variable.key, variable).options):
                    found[variable.key] = variable
        return list(found.values())

    def run(self, choices: Choices) -> Run:
        """For a node that must work: any error in it is the user's to see."""
        case = case_for(self.op, choices)
        self.count += 1
        with case.placing_errors():
            run = Run(choices, case, self._watch(case))
        self.count += run.trace.steps // _STEPS_PER_RUN
        return run

    def attempt(self, choices: Choices) -> Run | None:
        """None if there is no such node, or it is too much for the callbacks."""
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
        """For a node with no large value, on which a callback that hangs is at fault."""
        run = self.attempt(choices)
        if run and run.is_unfinished:
            try:
                with _quiet():
                    run.case.run()  # it may only be long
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
    """What a callback prints or logs on each of thousands of nodes helps nobody."""
    level = logging.root.manager.disable
    logging.disable()
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(level)
