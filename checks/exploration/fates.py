"""Deciding whether a failed run is a fair rejection of the node, or a mistake in a callback."""

import enum
from collections.abc import Iterator, Sequence

from gentask import ge
from gentask.checks.exploration.runs import Run, Runner
from gentask.checks.exploration.variables import (
    COMPILE_CHOICES,
    SOC,
    Choices,
    Variable,
    compile_variables,
)
from gentask.checks.faults import Fault
from gentask.ge.api import Aspect, Read
from gentask.ge.compiler import ContractError

# No callback raises these on purpose to reject a node.
_PROGRAMMING_ERRORS = (NameError, AttributeError)


class Fate(enum.Enum):
    """How a run ended."""

    SUCCEEDS = enum.auto()
    REJECTS = enum.auto()  # it refuses, on purpose, a value that the search invented
    CRASHES = enum.auto()  # it fails by accident, as with a KeyError
    BREAKS = enum.auto()  # a misspelt name, a fault in C++, or a task list that GE cannot use
    FAILS_ON_EXAMPLE = enum.auto()
    FAILS_BY_COMPILER = enum.auto()  # it fails only on some of the ways to compile the node
    FAILS_ON_DEFAULTS = enum.auto()  # it refuses values that the operator itself declares
    NEVER_SUCCEEDS = enum.auto()  # every node on this SoC is rejected

    @property
    def is_error(self) -> bool:
        return self not in (Fate.SUCCEEDS, Fate.REJECTS)

    @property
    def advice(self) -> str:
        """Why the failure counts as an error. It is empty where that is obvious."""
        return _ADVICE.get(self, "")


_ADVICE = {
    Fate.CRASHES: "to reject such a node, use `raise` or `assert`",
    Fate.FAILS_ON_EXAMPLE: "the node is an example of the operator",
    Fate.FAILS_BY_COMPILER: "it succeeds when GE compiles the same node in another way",
    Fate.FAILS_ON_DEFAULTS: "the operator declares this SoC and the default values",
    Fate.NEVER_SUCCEEDS: "no node was found that succeeds on this SoC; give one with `op.example`",
}


def fates_of(runs: Sequence[Run], examples: Sequence[Run], runner: Runner) -> list[Fate]:
    """The fate of each run. `examples` are those of the runs that the operator itself gives."""
    fates = [
        Fate.FAILS_ON_EXAMPLE if run in examples and not run.succeeds else _fate_of(run, runner)
        for run in runs
    ]
    products = [run.case.node.product for run in runs]
    # If a SoC has only rejections, nothing was checked on it. Its first run then becomes an error.
    judged = {each for each, fate in zip(products, fates, strict=True) if fate is not Fate.REJECTS}
    for product in set(products) - judged:
        fates[products.index(product)] = Fate.NEVER_SUCCEEDS
    return fates


def _fate_of(run: Run, runner: Runner) -> Fate:
    failure = run.trace.result.failure
    if failure is None:
        return Fate.SUCCEEDS
    error = failure.exception
    is_refusal = isinstance(error, ge.GenTaskError | AssertionError) or run.trace.was_raised
    if isinstance(error, (Fault, ContractError, *_PROGRAMMING_ERRORS)) and not run.trace.was_raised:
        return Fate.BREAKS
    if not is_refusal:
        return Fate.CRASHES
    reads = set(run.blamed_reads)
    others = map(runner.attempt, _compiled_otherwise(run, runner, Read(Aspect.TASKS) in reads))
    if not run.case.node.is_dynamic and any(other and other.succeeds for other in others):
        return Fate.FAILS_BY_COMPILER
    if run.trace.blame is None:  # C++ gets its tasks whether or not it looks at them
        reads -= {Read(Aspect.TASKS)}
    is_invented = any(_is_invented(variable, run) for variable in runner.variables(reads))
    return Fate.REJECTS if is_invented or run.case.node.is_dynamic else Fate.FAILS_ON_DEFAULTS


def _compiled_otherwise(run: Run, runner: Runner, looks_at_tasks: bool) -> Iterator[Choices]:
    """The choices for the same node when GE compiles it in other ways."""
    plain = {key: value for key, value in run.choices.items() if key not in COMPILE_CHOICES}
    yield plain
    for variable in compile_variables(runner.op) if looks_at_tasks else ():
        if variable.key in COMPILE_CHOICES:
            yield from (variable.set_in(plain, option) for option in variable.options[1:])


def _is_invented(variable: Variable, run: Run) -> bool:
    """Whether the search made up the variable's value in this run, so it may be unrealistic."""
    node = run.case.node
    if variable.key == SOC:  # the operator declares the family, but not each chip of it
        return node.soc != node.product.example_soc
    return variable.is_invented or (
        variable.key in run.choices and variable.key not in COMPILE_CHOICES
    )
