"""The basic blocks of a function that calls the coverage hooks, and the edges between them."""

import re
from collections.abc import Iterator, Mapping

import attrs

from gentask.checks.cpp.machine_code import Function, Step, StepKind

BLOCK_HOOK = "__sanitizer_cov_trace_pc"
COMPARISON_HOOK = re.compile(r"__sanitizer_cov_trace_((const_)?cmp.|switch)")

_SANITIZER_REPORT = re.compile(r"__ubsan_handle_|__asan_report_")
_NO_RETURN = re.compile(
    r"(__cxa_(re)?throw\w*|_Unwind_Resume|__assert_fail|__stack_chk_fail|abort|_?exit"
    r"|_ZSt9terminatev|_ZSt\d+__throw_\w+|_ZSt21__glibcxx_assert_fail\w+)$"
)
_ERROR_LOG = "_ZN15gentask_standin11LogsAnErrorEv"


@attrs.define
class Block:
    """The code from one call of the block hook to the next. Its id is where that call returns."""

    calls: list[Step] = attrs.Factory(list)
    successors: set[int] = attrs.Factory(set)
    fork: Step | None = None  # the last jump on a condition
    returns: bool = False

    @property
    def report(self) -> Step | None:
        """The call with which a sanitizer stops the program, if this block only does that."""
        is_last = not self.successors and not self.returns
        reports = (call for call in self.calls if _SANITIZER_REPORT.match(call.symbol))
        return next(reports, None) if is_last else None

    @property
    def logs_error(self) -> bool:
        return any(call.symbol == _ERROR_LOG for call in self.calls)


def blocks_of(function: Function) -> dict[int, Block]:
    """The function's blocks by id. The first one is where the function starts."""
    steps = function.steps
    return {
        step.after: _block(function, index)
        for index, step in enumerate(steps)
        if step.symbol == BLOCK_HOOK
    }


def live_edges(blocks: Mapping[int, Block]) -> dict[int, set[int]]:
    """The successors of each block on the ways through the function that do not fail.

    A way fails if it throws, aborts or logs an error. Nothing here leads to a `catch`, or to the
    clean-up after an exception.
    """
    entry = next(iter(blocks))
    failing = _failing(blocks, {at for at, block in blocks.items() if block.logs_error})
    if entry in failing:  # every way logs an error, so logging one cannot mean failure
        failing = _failing(blocks, set())
    edges: dict[int, set[int]] = {}
    waiting = [entry]
    while waiting:
        if (at := waiting.pop()) not in edges:
            edges[at] = blocks[at].successors - failing
            waiting += edges[at]
    return edges


def comparison_calls(block: Block) -> Iterator[Step]:
    return (call for call in block.calls if COMPARISON_HOOK.fullmatch(call.symbol))


def _failing(blocks: Mapping[int, Block], known: set[int]) -> set[int]:
    """The `known` failing blocks, and all blocks from which every way fails."""
    failing, count = set(known), -1
    while len(failing) > count:
        count = len(failing)
        for at, block in reversed(list(blocks.items())):
            if not block.returns and block.successors <= failing:
                failing.add(at)
    return failing


def _block(function: Function, start: int) -> Block:
    block, seen = Block(), set()
    waiting = function.following(start)
    while waiting:
        if (index := waiting.pop()) in seen:
            continue
        seen.add(index)
        step = function.steps[index]
        if step.symbol == BLOCK_HOOK:
            block.successors.add(step.after)
            continue
        if step.kind is StepKind.FORK:
            block.fork = step
        elif step.kind is StepKind.END:
            block.returns = True
        elif step.kind is not StepKind.JUMP:
            block.calls.append(step)
        if not (_NO_RETURN.match(step.symbol) or _SANITIZER_REPORT.match(step.symbol)):
            waiting += function.following(index)
    block.calls.sort()
    return block
