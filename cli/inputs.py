"""From the shared options to operators and cases."""

import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from gentask import ge
from gentask.cli.display import plural
from gentask.ge.products import product_named


def load(source: Path, ops: Sequence[str] | None) -> list[ge.Operator]:
    """The operators of SRC that `--op` selects."""
    with user_output():
        return ge.load_operators(source, only=ops or ())


def _default_case(op: ge.Operator) -> ge.Case:
    """The default node, on the operator's first SoC if it does not declare the default one."""
    if not op.socs or ge.Node().product.short_soc_version in op.socs:
        return ge.Case.of(op)
    return ge.Case.of(op, ge.Node(soc=product_named(op.socs[0]).example_soc))


def select_cases(
    operators: Sequence[ge.Operator] | None,
    cases: Path | None,
    ops: Sequence[str] | None,
) -> list[ge.Case]:
    """The cases of `--cases`, or else the default one of each operator."""
    if cases is None:
        if operators is None:
            raise ge.InputError("give SRC, or --cases FILE")
        return [_default_case(op) for op in operators]
    file = ge.read_cases(cases, operators, only=ops or ())
    if skipped := sum(file.skipped.values()):
        print(f"skipped {plural(skipped, 'case')} for other operators", file=sys.stderr)
    return list(file.cases)


@contextmanager
def user_output() -> Iterator[None]:
    """Send what the user's code prints to stderr, so that stdout holds results alone."""
    quiet = logging.NullHandler()  # else Python would print each warning once for every variant
    logging.root.addHandler(quiet)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        logging.root.removeHandler(quiet)
