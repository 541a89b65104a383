"""The main loop of the search, which tries to get both answers to every question."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import attrs

from gentask.checks.exploration.climbing import Climb, Effort, OutOfRuns
from gentask.checks.exploration.corpus import Corpus, ValuesByKey
from gentask.checks.exploration.inference import is_of_tasks_alone
from gentask.checks.exploration.probing import Prober
from gentask.checks.exploration.proofs import is_contradicted, is_exhausted
from gentask.checks.exploration.runs import Goal, Run, is_branch, question_of
from gentask.checks.exploration.solving import Solver
from gentask.checks.exploration.traces import Importance, Role, Site, influences
from gentask.checks.exploration.variables import Choices

MOST_RUNS = 30_000  # for one operator; what is not reached by then is reported
_RUNS_FOR_A_GOAL = {Importance.HIGH: 4_000, Importance.LOW: 500, Importance.NONE: 50}
_RUNS_FOR_A_SECOND_TRY = 150
_RUNS_FOR_CPP = 150
# C++ often tests for incoming tasks that cannot occur, such as an empty list.
_RUNS_FOR_CPP_TASK_TEST = 20
_MOST_STARTS = 4  # for one goal
_MOST_RESCUE_STEPS = 4


@attrs.define
class GoalState:
    """What has been tried for one goal, and with which result."""

    # How many ways were known through the branches that choose the compared values. When more
    # become known, the goal is tried afresh.
    ways: int = 0
    starts: list[Run] = attrs.Factory(list)
    obstacles: set[Goal] = attrs.Factory(set)
    failing: Run | None = None  # a run that meets the goal, and then fails
    is_met: bool = False  # by a run that succeeds; by any run if the arm only fails
    has_tried_rescue: bool = False
    may_be_possible: bool = False  # an attempt failed, but did not show that no node can meet it

    @property
    def is_open(self) -> bool:
        """Whether a real node may meet the goal, though no run did."""
        return not (self.is_met or self.failing) and (self.may_be_possible or not self.starts)


class Search:
    """Tries to meet every goal of a corpus, and adds the runs that do to the corpus."""

    def __init__(self, corpus: Corpus) -> None:
        self.goals: dict[Goal, GoalState] = {}
        self._corpus = corpus
        self._runner = corpus.runner
        self._prober = Prober(corpus)
        self._decisive = ValuesByKey()  # the values that met some goal
        self._met_in_passing: dict[Goal, Choices] = {}
        # Nodes that took a branch which no kept run takes.
        self._new_branches: dict[object, Choices] = {}

    def run(self) -> None:
        """Go on until each goal is met or given up, and each variable that was read is probed."""
        while True:
            for question, holds in itertools.product(self._corpus.sources, (True, False)):
                self.goals.setdefault(Goal(question, holds), GoalState())
            # A goal whose values earlier branches chose comes after the direct ones, since it needs
            # the ways through those branches.
            direct = [goal for goal in self.goals if goal.question.constant is not None]
            if self._runner.count >= MOST_RUNS or not (
                _for_each(self._try_goal, direct)
                or self._prober.probe_new_runs()
                or _for_each(self._try_goal, self.goals)
                or _for_each(self._get_past_rejection, self.goals)
                or self._keep_new_branches()
            ):
                return

    def _try_goal(self, goal: Goal) -> bool:
        """Try to meet the goal from the best start that is left. Returns whether one was left."""
        if (state := self.goals[goal]).is_met:
            return False
        if state.ways != (ways := self._ways_to(goal)):
            state = self.goals[goal] = GoalState(ways)
        runs_asking = self._corpus.runs_asking(goal.question)
        if (start := _next_start(goal, state, runs_asking)) is None:
            return False
        state.starts.append(start)
        meeting = [run for run in runs_asking if run.meets(goal)]
        working = next((run for run in meeting if run.succeeds), None)
        # A direct goal is solved even if another variant happens to meet it. So its own variant
        # does not depend on the other goals.
        found = start if start in meeting else working if goal.question.constant is None else None
        if found is None and not self._is_contradicted(goal, start, runs_asking):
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

    def _is_contradicted(self, goal: Goal, start: Run, runs_asking: list[Run]) -> bool:
        """Whether earlier branches rule the goal out.

        Two values may be equal by chance, so a few more nodes must confirm it.
        """
        runs, source = list(runs_asking), self._corpus.sources[goal.question]
        if not is_contradicted(goal, start, runs, self._was_met):
            return False
        for trial in Climb.try_samples, Climb.descend:
            effort = self._effort(_RUNS_FOR_A_GOAL[Importance.NONE], runs.append)
            with suppress(OutOfRuns):
                trial(Climb(effort, goal, start, source))
        return not any(run.meets(goal) for run in runs) and is_contradicted(
            goal, start, runs, self._was_met
        )

    def _was_met(self, goal: Goal) -> bool:
        state = self.goals.get(goal)
        return bool(state and (state.is_met or state.failing))

    def _solve(self, goal: Goal, start: Run, *, is_thorough: bool) -> Run | None:
        state, source = self.goals[goal], self._corpus.sources[goal.question]
        if self._corpus.inference:
            runs = _RUNS_FOR_CPP_TASK_TEST if is_of_tasks_alone(source) else _RUNS_FOR_CPP
        else:
            runs = _RUNS_FOR_A_GOAL[self._corpus.importance(goal)]
        effort = self._effort(min(runs, _RUNS_FOR_A_SECOND_TRY) if state.may_be_possible else runs)

        def seems_impossible() -> bool:
            for earlier, comparison in effort.unflipped.items():
                if self._was_met(earlier):  # otherwise that goal is reported itself
                    effort.obstacles[earlier] = comparison
            return is_exhausted(effort, goal, start, source)

        solver = Solver(effort, goal, source, self._decisive, seems_impossible)
        found = solver.solve(start, is_thorough)
        state.may_be_possible |= is_thorough and not seems_impossible()
        state.obstacles.update(effort.obstacles)
        return found

    def _effort(self, runs: int, on_run: Callable[[Run], None] | None = None) -> Effort:
        return Effort(self._runner, min(self._runner.count + runs, MOST_RUNS), on_run or self._note)

    def _note(self, run: Run) -> None:
        """Remember what a run met by the way. It may be the only one to meet some other goal."""
        if not (run.is_unfinished or run.case.node.has_unknown_shape):
            for question, comparison in zip(run.questions, run.trace.comparisons, strict=True):
                if (goal := Goal(question, comparison.holds)) in self.goals:
                    self._met_in_passing.setdefault(goal, run.choices)
            if run.succeeds and self._corpus.is_new(run):
                self._new_branches.setdefault(run.trace.branches, run.choices)

    def _recall(self, goal: Goal) -> Run | None:
        choices = self._met_in_passing.get(goal)
        return None if choices is None else self._runner.attempt(choices)

    def _keep_new_branches(self) -> bool:
        """Give a variant to each branch that some run has taken. Returns whether there were any."""
        new_branches, self._new_branches = self._new_branches, {}
        for choices in new_branches.values():
            if (run := self._runner.attempt(choices)) and self._corpus.is_new(run):
                self._corpus.keep_solution(run)
        return bool(new_branches)

    def _accept(self, goal: Goal, run: Run, start: Run) -> None:
        run, state = self._simplified(run, goal, start), self.goals[goal]
        if run.succeeds or self._corpus.is_new(run):
            run = self._corpus.keep_solution(run, start)
        self._decisive.add(run.choices)
        only_fails = (
            isinstance(goal.question.site, Site)
            and self._corpus.importance(goal) is Importance.NONE
        )
        state.is_met, state.failing = run.succeeds or only_fails, None if run.succeeds else run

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

    def _get_past_rejection(self, goal: Goal) -> bool:
        """Look for a node that meets the goal and is not rejected later. Returns whether it did.

        A rejected node has no tasks, so the code behind the branch would not be judged.
        """
        state = self.goals[goal]
        if state.is_met or state.has_tried_rescue or (start := state.failing) is None:
            return False
        state.has_tried_rescue = True
        for run in self._rescue_attempts(goal, start):
            if run and run.succeeds and run.meets(goal):
                self._accept(goal, run, start)
                return True
        return False

    def _rescue_attempts(self, goal: Goal, run: Run) -> Iterator[Run | None]:
        """Borrow the values of runs that succeed, then flip the branches before the failure."""
        for working in self._corpus.solutions[:_MOST_RESCUE_STEPS]:
            yield self._runner.attempt({**working.choices, **run.choices})
        for _ in range(_MOST_RESCUE_STEPS):
            if (flipped := next(self._flipped_after(goal, run), None)) is None:
                return
            yield (run := flipped)

    def _flipped_after(self, goal: Goal, run: Run) -> Iterator[Run]:
        later = run.trace.comparisons[len(run.before(goal.question)) + 1 :]
        branches = [each for each in later if each.source and is_branch(each)]
        for branch in reversed(branches[-_MOST_RESCUE_STEPS:]):
            effort = attrs.evolve(self._effort(_RUNS_FOR_A_SECOND_TRY), required_goal=goal)
            other_way = Goal(question_of(branch), not branch.holds)
            solver = Solver(effort, other_way, branch.source, self._decisive, lambda: True)
            if (flipped := solver.solve(run, is_thorough=True)) and flipped is not run:
                yield flipped


def _next_start(goal: Goal, state: GoalState, runs_asking: Iterable[Run]) -> Run | None:
    """The next of these runs to solve from. None if no more of them can help."""
    has_good_start = any(start.succeeds for start in state.starts)
    for run in runs_asking:
        if not state.starts or (run.succeeds and (run.meets(goal) or not has_good_start)):
            return None if run in state.starts else run
        # Another start helps only if it gets to the question by another way.
        ways = ([start.meets(each) for each in state.obstacles] for start in state.starts)
        is_another_way = [run.meets(each) for each in state.obstacles] not in ways
        if is_another_way and len(state.starts) < _MOST_STARTS:
            return run
    return None


def _for_each(step: Callable[[Goal], bool], goals: Iterable[Goal]) -> bool:
    """Apply the step to every goal. Returns whether it had anything to do for any."""
    return sum(map(step, list(goals))) > 0
