"""What a test module needs at import time. The rest is on the `gentask` fixture."""

from pathlib import Path

import pytest

from gentask import ge
from gentask.checks.exploration import variants
from gentask.checks.testing.bench import Bench, Run
from gentask.checks.testing.snapshot_updates import SnapshotUpdates
from gentask.ge.errors import Location

__all__ = ["Bench", "Run", "SnapshotUpdates", "each_node", "each_variant", "load_operator"]


def load_operator(source: Path | str, type: str | None = None) -> ge.Operator:
    """The operator that a Python file or folder defines. Give `type` if there are several."""
    op, *others = ge.load_operators(source, only=[type] if type else ())
    if others:
        names = ", ".join(found.type for found in (op, *others))
        raise ge.InputError(f"name one of its operators: {names}", Location(str(source)))
    return op


def each_variant(*operators: ge.Operator) -> pytest.MarkDecorator:
    """Run the test once for each variant of these operators, as its argument `case`."""
    cases = [case for op in operators for case in variants(op)]
    return pytest.mark.parametrize("case", cases, ids=lambda case: f"{case.name}-{case.node.soc}")


def each_node(
    model: Path | str, *operators: ge.Operator, soc: str | None = None
) -> pytest.MarkDecorator:
    """Run the test once for each node of an `.om` file, as its argument `case`.

    With `operators`, only for their nodes, and with their callbacks.
    """
    read = ge.read_model(model, soc=soc)
    cases = list(read.cases(*operators))
    if not cases:  # pytest would skip the test, and pass
        raise ge.InputError("there is no task here that gentask can judge", read.location)
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name)
