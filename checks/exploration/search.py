"""The search: it keeps runs, and goes after each answer that none of them has given."""

import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, TypeVar

import attrs

from gentask.checks.exploration.climbing import Effort
from gentask.checks.exploration.inference import Inference, is_of_tasks_alone
from gentask.checks.exploration.nodes import oddness
from gentask.checks.exploration.proofs import is_contradicted, is_exhausted
from gentask.checks.exploration.runs import Goal, Question, Run, Runner, is_branch, question_of
from gentask.checks.exploration.solving import Solver
from gentask.checks.exploration.traces import CONSTANT, Role, Site, Source, Weight, influences
from gentask.checks.exploration.variables import Choices, Key
from gentask.checks.rules import judge
from gentask.ge.api import Read

MOST_RUNS = 30_000  # of one operator's callbacks; what is not reached by then is reported
_RUNS_FOR_A_GOAL = {Weight.FULL: 4_000, Weight.LIGHT: 1_000, Weight.NONE: 150}
_RUNS_FOR_A_GUARD = 20  # C++ often tests for incoming tasks that cannot come, such as none
_MOST_QUESTIONS = 256  # of one site
_MOST_STARTS = 4  # for one goal
_MOST_HEALING = 4
_MOST_KNOWN = 16  # values of one variable

_T = TypeVar("_T")


@attrs.define
class Pursuit:
    """How the search stands with one goal."""

    choices: int = 0  # see `_choices_behind`; the pursuit begins again when there are more
    starts: list[Run] = attrs.Factory(list)
    obstacles: set[Goal] = attrs.Factory(set)
    failing: Run | None = None  # one that meets the goal, and then fails
    is_met: bool = False  # by a run that succeeds, unless the arm only fails
    is_healed: bool = False
    is_impossible: bool = True  # as far as the starts so far show


class Search:
    """Keeps a run for each answer of each comparison, and one for each way to fail."""

    def __init__(self, runner: Runner, inference: Inference | None) -> None:
        self.kept: list[Run] = []
        self.pursuits: dict[Goal, Pursuit] = {}
        self.sources: dict[Question, Source] = {}
        self.known: dict[Key, list[Any]] = {}  # the values on which the callbacks succeeded
        self._decisive: dict[Key, list[Any]] = {}  # those that met a goal
        self.solutions: list[Run] = []  # the successful runs that were kept for a branch
        self._runner = runner
        self._inference = inference
        self._contents: dict[str, Run] = {}
        self._askers: dict[Question, list[Run]] = {}
        self._questions_at: Counter[Hashable] = Counter()
        self._met_somewhere: dict[Goal, Choices] = {}
        self._seen: set[object] = set()
        self._probed = 0  # how many of the kept runs

    def keep(self, run: Run, start: Run | None = None) -> Run:
        """Make it a variant, and a place to search from."""
        content = repr(run.case.data)
        if content not in self._contents:
            if self._inference:
                run = self._inference.scouted(self._runner, run, start)
            self._contents[content] = run
            self.kept.append(run)
            self._take_in(run)
        return self._contents[content]

    def probe(self, choices: Choices, start: Run | None = None) -> Run | None:
        """Try a node, and keep it only if it shows something that no variant does."""
        run = self._runner.attempt(choices)
        if run is None or run.is_unfinished:
            return None
        is_same = start is not None and run.outcome == start.outcome
        if self._is_new(run) or (run.succeeds and not is_same and self._has_new_finding(run)):
            self.keep(run, start)
        return run

    def settle(self) -> None:
        """Go on until each goal is met or given up, and each variable that was read is probed."""
        while self._runner.count < MOST_RUNS:
            # A value that earlier branches chose comes last, when the ways through those are known.
            direct = [goal for goal in self.pursuits if goal.question.constant is not None]
            if not (
                _do_each(self._pursue, direct)
                or _do_each(self._probe_reads, self.kept[self._probed :])
                or _do_each(self._pursue, list(self.pursuits))
                or _do_each(self._heal, list(self.pursuits))
            ):
                return
        for pursuit in self.pursuits.values():
            pursuit.is_impossible &= bool(pursuit.starts)

    def askers(self, question: Question) -> list[Run]:
        """The kept runs that ask it: those that succeed first, and then the simplest."""
        askers = (run for run in self._askers.get(question, ()) if run.asks(question))
        return sorted(
            askers,
            key=lambda run: (not run.succeeds, run.case.node.is_dynamic, oddness(run.choices)),
        )

    # Taking runs in

    def _take_in(self, run: Run) -> None:
        self._seen.update(self._features(run))
        if run.succeeds:
            _remember(self.known, run.choices.items())
        for question, comparison in zip(run.questions, run.trace.comparisons, strict=True):
            if question not in self._askers:
                if self._questions_at[question.site] == _MOST_QUESTIONS:
                    continue
                self._questions_at[question.site] += 1
            askers = self._askers.setdefault(question, [])
            askers += [run] * (not askers or askers[-1] is not run)
            self.sources[question] = self.sources.get(question, CONSTANT) | comparison.source
            for holds in (True, False) if self.sources[question] else ():
                self.pursuits.setdefault(Goal(question, holds), Pursuit())

    def _features(self, run: Run) -> Iterator[object]:
        failure, family = run.trace.result.failure, run.case.node.product
        yield from ((read, run.succeeds) for read in run.trace.reads if read.instance < 2)
        yield from ((branch, run.succeeds) for branch in run.trace.branches)
        if failure:
            yield failure.location, type(failure.exception), family, run.trace.blame
        else:
            yield family

    def _is_new(self, run: Run) -> bool:
        return not self._seen.issuperset(self._features(run))

    def _has_new_finding(self, run: Run) -> bool:
        found = {finding.identity for finding in judge(run.trace.result)}
        for kept in self.kept if not found <= self._seen else ():
            if kept.succeeds and kept not in self._seen and not found <= self._seen:
                self._seen |= {kept, *(finding.identity for finding in judge(kept.trace.result))}
        return not found <= self._seen

    # Probing

    def _probe_reads(self, run: Run) -> bool:
        """Try ordinary values for what the run read, since a value can matter without a branch."""
        self._probed += 1
        if not run.succeeds:
            self._get_past_failure(run)
            return True
        for variable in self._runner.variables(run.trace.reads):
            if variable.probes and ("probed", variable.key) not in self._seen:
                self._seen.add(("probed", variable.key))
                tried = (
                    self.probe(variable.set_in(run.choices, value), run)
                    for value in variable.probes
                )
                working = [other for other in tried if other and other.succeeds]
                for other in working:
                    _remember(self.known, other.choices.items())
                # One node on which the value shows lets `verify` see a port that copies another.
                if shown := next(
                    (other for other in working if other.outcome != run.outcome), None
                ):
                    self.keep(shown, run)
        return True

    def _get_past_failure(self, run: Run) -> None:
        """Our API and Python's own operations fail with no comparison that could be turned."""
        failure, blame = run.trace.result.failure, run.trace.blame
        assert failure
        reads: Iterable[Read] = (
            run.trace.reads if blame is None else {each.read for each in influences(blame)}
        )
        mark = "failed", failure.location, frozenset(reads), run.case.node.product
        if run.trace.was_raised or mark in self._seen:
            return
        self._seen.add(mark)
        for variable in self._runner.variables(reads):
            for value in variable.samples[:_MOST_KNOWN]:
                other = self.probe(variable.set_in(run.choices, value), run)
                if other and other.succeeds:
                    self.solutions.append(self.keep(other, run))
                    return

    # Pursuing goals

    def _pursue(self, goal: Goal) -> bool:
        """Try to meet it from the best start that is left. Says whether there was one."""
        pursuit = self.pursuits[goal]
        if not pursuit.is_met and pursuit.choices != (choices := self._choices_behind(goal)):
            pursuit = self.pursuits[goal] = Pursuit(choices)
        if pursuit.is_met or (start := self._next_start(goal, pursuit)) is None:
            return False
        pursuit.starts.append(start)
        askers = self.askers(goal.question)
        # A question about nothing but earlier branches is answered by the runs kept for those.
        ready = askers if goal.question.constant is None else [start]
        found = next(
            (run for run in ready if run.meets(goal) and run.succeeds >= start.succeeds), None
        )
        found = found or self._solve(goal, start, pursuit, is_thorough=False)
        found = found or next((run for run in askers if run.meets(goal) and run.succeeds), None)
        if found is None and goal in self._met_somewhere:
            found = self._runner.attempt(self._met_somewhere[goal])
        found = found or self._solve(goal, start, pursuit, is_thorough=True)
        found = found or next((run for run in askers if run.meets(goal)), None)
        if found and not found.is_unfinished:
            self._accept(goal, self._simplified(found, goal, start), start)
        return True

    def _choices_behind(self, goal: Goal) -> int:
        """How many ways are known through the branches that choose what the question is about."""
        source = self.sources[goal.question]
        reads = (read for read, role in influences(source) if role is Role.DECISION)
        return sum(
            1 + len(self._decisive.get(each.key, ())) for each in self._runner.variables(reads)
        )

    def _next_start(self, goal: Goal, pursuit: Pursuit) -> Run | None:
        if len(pursuit.starts) == _MOST_STARTS:
            return None
        has_good_start = any(start.succeeds for start in pursuit.starts)
        for run in self.askers(goal.question):
            if not pursuit.starts or (run.succeeds and (not has_good_start or run.meets(goal))):
                return None if run in pursuit.starts else run
            # Another start helps only if it gets to the question by another way.
            if pursuit.obstacles and all(
                _differs(run, start, pursuit.obstacles) for start in pursuit.starts
            ):
                return run
        return None

    def _solve(self, goal: Goal, start: Run, pursuit: Pursuit, *, is_thorough: bool) -> Run | None:
        source, comparison = self.sources[goal.question], start.answers(goal.question)[-1]
        runs = _RUNS_FOR_A_GOAL[weight_of(goal)]
        if self._inference and is_of_tasks_alone(source):
            runs = _RUNS_FOR_A_GUARD
        effort = Effort(self._runner, min(self._runner.count + runs, MOST_RUNS), self._notice)
        if is_thorough and is_contradicted(goal, start, self.askers(goal.question)):
            return None

        def seems_impossible() -> bool:
            return is_exhausted(effort, comparison, source)

        solver = Solver(effort, goal, source, self._decisive, seems_impossible)
        found = solver.solve(start, is_thorough)
        pursuit.is_impossible &= not is_thorough or seems_impossible()
        pursuit.obstacles |= set(effort.obstacles)
        return found

    def _notice(self, run: Run) -> None:
        """A run that was made for one goal may be the only one to meet another."""
        for question, comparison in zip(run.questions, run.trace.comparisons, strict=True):
            goal = Goal(question, comparison.holds)
            if (
                goal in self.pursuits
                and not run.is_unfinished
                and not run.case.node.has_unknown_shape
            ):
                self._met_somewhere.setdefault(goal, run.choices)

    def _simplified(self, run: Run, goal: Goal, start: Run) -> Run:
        """Take back each change that the goal does not need."""
        changed = [key for key, value in run.choices.items() if start.choices.get(key) != value]
        for key in changed if len(changed) > 1 and run not in self.kept else ():
            choices = {other: value for other, value in run.choices.items() if other != key}
            simpler = self._runner.attempt(
                choices | {k: v for k, v in start.choices.items() if k == key}
            )
            if simpler and simpler.meets(goal) and simpler.succeeds >= run.succeeds:
                run = simpler
        return run

    def _accept(self, goal: Goal, run: Run, start: Run) -> None:
        pursuit = self.pursuits[goal]
        if run.succeeds or self._is_new(run):
            run = self.keep(run, start)
        if run.succeeds and run not in self.solutions:
            self.solutions.append(run)
        _remember(self._decisive, run.choices.items())
        pursuit.failing = None if run.succeeds else run
        pursuit.is_met = run.succeeds or (
            isinstance(goal.question.site, Site) and weight_of(goal) is Weight.NONE
        )

    def _heal(self, goal: Goal) -> bool:
        """What stands behind a branch is judged only on a node that is not rejected later."""
        pursuit = self.pursuits[goal]
        if pursuit.is_met or pursuit.is_healed or (start := pursuit.failing) is None:
            return False
        pursuit.is_healed = True
        for run in self._healing(goal, start):
            if run.succeeds and run.meets(goal):
                self._accept(goal, self._simplified(run, goal, start), start)
                return True
        return False

    def _healing(self, goal: Goal, run: Run) -> Iterator[Run]:
        for working in self.solutions[:_MOST_HEALING]:
            yield from filter(None, [self._runner.attempt({**working.choices, **run.choices})])
        for _ in range(_MOST_HEALING):
            branches = (
                each for each in reversed(run.trace.comparisons) if each.source and is_branch(each)
            )
            for last in itertools.islice(branches, _MOST_HEALING):
                effort = Effort(
                    self._runner, self._runner.count + _RUNS_FOR_A_GOAL[Weight.NONE], self._notice
                )
                turned = Goal(question_of(last), not last.holds)
                if turned.question == goal.question:
                    return
                effort.keeping = goal
                other = Solver(effort, turned, last.source, self._decisive, lambda: True).solve(
                    run, True
                )
                if other and other is not run:
                    yield (run := other)
                    break
            else:
                return


def weight_of(goal: Goal) -> Weight:
    site = goal.question.site
    return site.arm(goal.holds).weight if isinstance(site, Site) else Weight.NONE


def _do_each(step: Callable[[_T], bool], items: list[_T]) -> bool:
    """Whether there was anything to do."""
    return sum(map(step, items)) > 0


def _remember(values: dict[Key, list[Any]], choices: Iterable[tuple[Key, Any]]) -> None:
    for key, value in choices:
        known = values.setdefault(key, [])
        if value not in known and len(known) < _MOST_KNOWN:
            known.append(value)


def _differs(run: Run, other: Run, obstacles: Iterable[Goal]) -> bool:
    return any(run.meets(obstacle) != other.meets(obstacle) for obstacle in obstacles)
