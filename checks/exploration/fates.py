"""Telling a callback that rejects a value of our own making from one that is at fault."""

import enum
from collections.abc import Iterator

from gentask import ge
from gentask.checks.exploration.runs import Run, Runner
from gentask.checks.exploration.variables import (
    COMPILERS_CHOICES,
    SOC,
    Choices,
    Variable,
    compile_variables,
)
from gentask.checks.faults import Fault
from gentask.ge.api import Aspect, Read
from gentask.ge.compiler import ContractError

_SLIPS = (NameError, AttributeError)  # no callback means to reject a node with these


class Fate(enum.Enum):
    """How a run ended."""

    SUCCEEDS = enum.auto()
    REJECTS = enum.auto()
    CRASHES = enum.auto()
    BREAKS = enum.auto()  # a slip, C++ that faults, or a task list that GE cannot use
    FAILS_ON_EXAMPLE = enum.auto()
    FAILS_BY_COMPILER = enum.auto()
    FAILS_ON_DEFAULTS = enum.auto()
    NEVER_SUCCEEDS = enum.auto()

    @property
    def is_error(self) -> bool:
        return self not in (Fate.SUCCEEDS, Fate.REJECTS)

    @property
    def advice(self) -> str:
        """Why the failure is an error, where that is not plain."""
        return _ADVICE.get(self, "")


_ADVICE = {
    Fate.CRASHES: "to reject such a node, use `raise` or `assert`",
    Fate.FAILS_ON_EXAMPLE: "the node is an example of the operator",
    Fate.FAILS_BY_COMPILER: "it succeeds when GE compiles the same node in another way",
    Fate.FAILS_ON_DEFAULTS: "the operator declares this SoC and the default values",
    Fate.NEVER_SUCCEEDS: "no node was found that succeeds on this SoC; give one with `op.example`",
}


def fate_of(run: Run, runner: Runner) -> Fate:
    """For a node that the search made."""
    failure = run.trace.result.failure
    if failure is None:
        return Fate.SUCCEEDS
    error = failure.exception
    is_refusal = isinstance(error, ge.GenTaskError | AssertionError) or run.trace.was_raised
    if isinstance(error, (Fault, ContractError, *_SLIPS)) and not run.trace.was_raised:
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
    plain = {key: value for key, value in run.choices.items() if key not in COMPILERS_CHOICES}
    yield plain
    for variable in compile_variables(runner.op) if looks_at_tasks else ():
        if variable.key in COMPILERS_CHOICES:
            yield from (variable.set_in(plain, option) for option in variable.options[1:])


def _is_invented(variable: Variable, run: Run) -> bool:
    node = run.case.node
    if variable.key == SOC:  # the operator declares the family, but not each chip of it
        return node.soc != node.product.example_soc
    return variable.is_invented or (
        variable.key in run.choices and variable.key not in COMPILERS_CHOICES
    )
