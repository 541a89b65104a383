"""The pytest plugin. It is loaded in every project, so it imports nothing until it is used."""

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from gentask.checks.testing import Bench


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("gentask").addoption(
        "--gentask-update",
        action="store_true",
        help="Write the layout snapshots that changed, and remove unused ones.",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("gentask_update"):
        from gentask.checks.testing import SnapshotUpdates

        config.pluginmanager.register(SnapshotUpdates(config))


@pytest.fixture
def gentask(request: pytest.FixtureRequest) -> "Bench":
    """Runs GenTask callbacks, and asserts on their layouts, findings and C++."""
    from gentask.checks.testing import Bench

    return Bench(request)


def pytest_assertrepr_compare(op: str, left: object, right: object) -> list[str] | None:
    # The parts of a layout explain their own difference, so that nothing need be imported here.
    for actual, expected in (left, right), (right, left):
        if op == "==" and (explain := getattr(type(actual), "gentask_difference", None)):
            lines: list[str] | None = explain(actual, expected)
            return lines
    return None
