"""The pytest plugin. It is loaded in every project, so it imports nothing until it is used."""

import sys
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from gentask.checks.testing.bench import Bench


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("gentask").addoption(
        "--gentask-update", action="store_true", help="Write layout snapshots, not compare them."
    )


@pytest.fixture
def gentask(request: pytest.FixtureRequest) -> "Bench":
    """Runs GenTask callbacks, and asserts on their layouts, findings and C++."""
    from gentask.checks.testing.bench import Bench

    return Bench(request)


def pytest_assertrepr_compare(op: str, left: object, right: object) -> list[str] | None:
    diffs = sys.modules.get("gentask.checks.testing.diffs")  # else neither side can be ours
    if diffs is None or op != "==":
        return None
    lines: list[str] | None = diffs.difference(left, right) or diffs.difference(right, left)
    return lines
