"""The search: it goes after each answer to each question that a kept run asks."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import attrs

from gentask.checks.exploration.climbing import Climb, Effort, OutOfRuns
from gentask.checks.exploration.corpus import Corpus, Values
from gentask.checks.exploration.inference import is_of_tasks_alone
from gentask.checks.exploration.probing import Prober
from gentask.checks.exploration.proofs import is_contradicted, is_exhausted
from gentask.checks.exploration.runs import Goal, Run, is_branch, question_of
from gentask.checks.exploration.solving import Solver
from gentask.checks.exploration.traces import Role, Site, Weight, influences
from gentask.checks.exploration.variables import Choices

MOST_RUNS = 30_000  # of one operator's callbacks; what is not reached by then is reported
_RUNS_FOR_A_GOAL = {Weight.FULL: 4_000, Weight.LIGHT: 500, Weight.NONE: 50}
_RUNS_FOR_A_SECOND_TRY = 150
_RUNS_FOR_CPP = 150
_RUNS_FOR_A_GUARD = 20  # C++ often tests for incoming tasks that cannot come, such as none
_MOST_STARTS = 4  # for one goal
_MOST_HEALING = 4


@attrs.define
class Pursuit:
    """How the search stands with one goal."""

    ways: int = 0  # through the branches that choose its values; with more, it begins again
    starts: list[Run] = attrs.Factory(list)
    obstacles: set[Goal] = attrs.Factory(set)
    failing: Run | None = None  # one that meets the goal, and then fails
    is_met: bool = False  # by a run that succeeds, unless the arm only fails
    is_healed: bool = False
    may_be_possible: bool = False  # a start has failed without showing that no node meets it

    @property
    def is_open(self) -> bool:
        """Whether a real node may meet the goal, though no run did."""
        return not (self.is_met or self.failing) and (self.may_be_possible or not self.starts)


class Search:
    def __init__(self, corpus: Corpus) -> None:
        self.pursuits: dict[Goal, Pursuit] = {}
        self._corpus = corpus
        self._runner = corpus.runner
        self._prober = Prober(corpus)
        self._decisive = Values()  # those that met a goal
        self._met_in_passing: dict[Goal, Choices] = {}
        self._sightings: dict[object, Choices] = {}  # of branches that no kept run took

    def settle(self) -> None:
        """Go on until each goal is met or given up, and each variable that was read is probed."""
        while True:
            for question, holds in itertools.product(self._corpus.sources, (True, False)):
                self.pursuits.setdefault(Goal(question, holds), Pursuit())
            # A value that earlier branches chose comes last, when the ways through those are known.
            direct = [goal for goal in self.pursuits if goal.question.constant is not None]
            if self._runner.count >= MOST_RUNS or not (
                _for_each(self._pursue, direct)
                or self._prober.probe_new_runs()
                or _for_each(self._pursue, self.pursuits)
                or _for_each(self._heal, self.pursuits)
                or self._keep_sightings()
            ):
                return

    def _pursue(self, goal: Goal) -> bool:
        """Try to meet it from the best start that is left. Says whether there was one."""
        if (pursuit := self.pursuits[goal]).is_met:
            return False
        if pursuit.ways != (ways := self._ways_to(goal)):
            pursuit = self.pursuits[goal] = Pursuit(ways)
        askers = self._corpus.askers(goal.question)
        if (start := _next_start(goal, pursuit, askers)) is None:
            return False
        pursuit.starts.append(start)
        meeting = [run for run in askers if run.meets(goal)]
        working = next((run for run in meeting if run.succeeds), None)
        # Any other goal is solved on its own, so that its variant does not depend on the rest.
        found = start if start in meeting else working if goal.question.constant is None else None
        if found is None and not self._is_contradicted(goal, start, askers):
            found = self._solve(goal, start, is_thorough=False) or working
            found = found or self._recall(goal) or self._solve(goal, start, is_thorough=True)
        if found := found or next(iter(meeting), None):
            self._accept(goal, found, start)
        return True

    def _ways_to(self, goal: Goal) -> int:
        source = self._corpus.sources[goal.question]
        reads = (read for read, role in influences(source) if role is Role.DECISION)
        keys = (variable.key for variable in self._runner.variables(reads))
        return sum(1 + len(self._decisive.get(key, ())) for key in keys)

    def _is_contradicted(self, goal: Goal, start: Run, askers: list[Run]) -> bool:
        """Two values may be equal by chance, so a few other nodes must show the same."""
        runs, source = list(askers), self._corpus.sources[goal.question]
        if not is_contradicted(goal, start, runs, self._was_met):
            return False
        for trial in Climb.try_samples, Climb.descend:
            effort = self._effort(_RUNS_FOR_A_GOAL[Weight.NONE], runs.append)
            with suppress(OutOfRuns):
                trial(Climb(effort, goal, start, source))
        return not any(run.meets(goal) for run in runs) and is_contradicted(
            goal, start, runs, self._was_met
        )

    def _was_met(self, goal: Goal) -> bool:
        pursuit = self.pursuits.get(goal)
        return bool(pursuit and (pursuit.is_met or pursuit.failing))

    def _solve(self, goal: Goal, start: Run, *, is_thorough: bool) -> Run | None:
        pursuit, source = self.pursuits[goal], self._corpus.sources[goal.question]
        if self._corpus.inference:
            runs = _RUNS_FOR_A_GUARD if is_of_tasks_alone(source) else _RUNS_FOR_CPP
        else:
            runs = _RUNS_FOR_A_GOAL[self._corpus.weight(goal)]
        effort = self._effort(
            min(runs, _RUNS_FOR_A_SECOND_TRY) if pursuit.may_be_possible else runs
        )

        def seems_impossible() -> bool:
            for earlier, comparison in effort.unturned.items():
                if self._was_met(earlier):  # else it gets a verdict of its own
                    effort.obstacles[earlier] = comparison
            return is_exhausted(effort, goal, start, source)

        solver = Solver(effort, goal, source, self._decisive, seems_impossible)
        found = solver.solve(start, is_thorough)
        pursuit.may_be_possible |= is_thorough and not seems_impossible()
        pursuit.obstacles.update(effort.obstacles)
        return found

    def _effort(self, runs: int, on_run: Callable[[Run], None] | None = None) -> Effort:
        return Effort(self._runner, min(self._runner.count + runs, MOST_RUNS), on_run or self._note)

    def _note(self, run: Run) -> None:
        """A run that was made for one goal may be the only one to meet another."""
        if not (run.is_unfinished or run.case.node.has_unknown_shape):
            for question, comparison in zip(run.questions, run.trace.comparisons, strict=True):
                if (goal := Goal(question, comparison.holds)) in self.pursuits:
                    self._met_in_passing.setdefault(goal, run.choices)
            if run.succeeds and self._corpus.is_new(run):
                self._sightings.setdefault(run.trace.branches, run.choices)

    def _recall(self, goal: Goal) -> Run | None:
        choices = self._met_in_passing.get(goal)
        return None if choices is None else self._runner.attempt(choices)

    def _keep_sightings(self) -> bool:
        """Whatever the goals were, a branch that some run has taken must have a variant."""
        sightings, self._sightings = self._sightings, {}
        for choices in sightings.values():
            if (run := self._runner.attempt(choices)) and self._corpus.is_new(run):
                self._corpus.keep_solution(run)
        return bool(sightings)

    def _accept(self, goal: Goal, run: Run, start: Run) -> None:
        run, pursuit = self._simplified(run, goal, start), self.pursuits[goal]
        if run.succeeds or self._corpus.is_new(run):
            run = self._corpus.keep_solution(run, start)
        self._decisive.add(run.choices)
        only_fails = (
            isinstance(goal.question.site, Site) and self._corpus.weight(goal) is Weight.NONE
        )
        pursuit.is_met, pursuit.failing = run.succeeds or only_fails, None if run.succeeds else run

    def _simplified(self, run: Run, goal: Goal, start: Run) -> Run:
        """Take back each change that the goal does not need."""
        changed = [key for key, value in run.choices.items() if start.choices.get(key) != value]
        for key in changed if len(changed) > 1 and run not in self._corpus.kept else ():
            others = {other: value for other, value in run.choices.items() if other != key}
            original = {key: start.choices[key]} if key in start.choices else {}
            simpler = self._runner.attempt(others | original)
            if simpler and simpler.meets(goal) and simpler.succeeds >= run.succeeds:
                run = simpler
        return run

    def _heal(self, goal: Goal) -> bool:
        """What stands behind a branch is judged only on a node that is not rejected later."""
        pursuit = self.pursuits[goal]
        if pursuit.is_met or pursuit.is_healed or (start := pursuit.failing) is None:
            return False
        pursuit.is_healed = True
        for run in self._healing(goal, start):
            if run and run.succeeds and run.meets(goal):
                self._accept(goal, run, start)
                return True
        return False

    def _healing(self, goal: Goal, run: Run) -> Iterator[Run | None]:
        """Borrow the values of runs that succeed; then turn the branches that led to failing."""
        for working in self._corpus.solutions[:_MOST_HEALING]:
            yield self._runner.attempt({**working.choices, **run.choices})
        for _ in range(_MOST_HEALING):
            if (turned := next(self._turned_after(goal, run), None)) is None:
                return
            yield (run := turned)

    def _turned_after(self, goal: Goal, run: Run) -> Iterator[Run]:
        later = run.trace.comparisons[len(run.before(goal.question)) + 1 :]
        branches = [each for each in later if each.source and is_branch(each)]
        for branch in reversed(branches[-_MOST_HEALING:]):
            effort = attrs.evolve(self._effort(_RUNS_FOR_A_SECOND_TRY), keeping=goal)
            other_way = Goal(question_of(branch), not branch.holds)
            solver = Solver(effort, other_way, branch.source, self._decisive, lambda: True)
            if (turned := solver.solve(run, is_thorough=True)) and turned is not run:
                yield turned


def _next_start(goal: Goal, pursuit: Pursuit, askers: Iterable[Run]) -> Run | None:
    has_good_start = any(start.succeeds for start in pursuit.starts)
    for run in askers:
        if not pursuit.starts or (run.succeeds and (run.meets(goal) or not has_good_start)):
            return None if run in pursuit.starts else run
        # Another start helps only if it gets to the question by another way.
        ways = ([start.meets(each) for each in pursuit.obstacles] for start in pursuit.starts)
        is_another_way = [run.meets(each) for each in pursuit.obstacles] not in ways
        if is_another_way and len(pursuit.starts) < _MOST_STARTS:
            return run
    return None


def _for_each(step: Callable[[Goal], bool], goals: Iterable[Goal]) -> bool:
    """Whether there was anything to do."""
    return sum(map(step, list(goals))) > 0
