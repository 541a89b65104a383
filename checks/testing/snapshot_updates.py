"""What `--gentask-update` does once the tests have run: it removes the snapshots that none used.

Under pytest-xdist the tests of one file run in several processes. So each test's last report
carries what it used, and the process that gets all the reports decides.
"""

from collections import Counter, defaultdict
from collections.abc import Generator
from pathlib import Path
from typing import Any, TypedDict

import attrs
import pytest

from gentask.checks.testing.snapshots import USED_SNAPSHOTS, remove_unused_snapshots
from gentask.ge.errors import Location

_PARTIAL_RUN_OPTIONS = ("keyword", "lf", "maxfail", "stepwise")


class _Usage(TypedDict):
    """What one test used. It holds only types that pytest-xdist can send."""

    file: str
    tests_in_file: int  # 0 if some may not have been collected
    snapshots: list[str]


@attrs.define
class _TestFile:
    size: int = 0
    tests: set[str] = attrs.Factory(set)
    snapshots: set[Path] = attrs.Factory(set)


class SnapshotUpdates:
    """The pytest plugin that is registered for `--gentask-update`."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._collected: Counter[Path] = Counter()
        self._incomplete = {
            (config.invocation_params.dir / argument.partition("::")[0]).resolve()
            for argument in config.args
            if "::" in argument
        }
        self._files: dict[Path, _TestFile] = defaultdict(_TestFile)
        self._passed: set[str] = set()
        self._not_passed: set[str] = set()
        self._messages: list[str] = []

    # Where the tests are collected and run

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        if not (yield).get_result().passed:
            self._incomplete.add(collector.path.resolve())

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._collected[item.path] += 1  # before any is deselected

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        # A text file of doctests may share its stem, and so its folder, with a test module.
        if report.when == "teardown" and item.path.suffix == ".py":
            is_whole = item.path.resolve() not in self._incomplete
            report.gentask_usage = _Usage(
                file=str(item.path),
                tests_in_file=self._collected[item.path] * is_whole,
                snapshots=[str(path) for path in item.stash.get(USED_SNAPSHOTS, [])],
            )

    # Where the reports arrive

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not report.passed:
            self._not_passed.add(report.nodeid)
        elif report.when == "call":
            self._passed.add(report.nodeid)
        usage: _Usage | None = getattr(report, "gentask_usage", None)
        if usage:
            file = self._files[Path(usage["file"])]
            file.size = usage["tests_in_file"]
            file.tests.add(report.nodeid)
            file.snapshots.update(map(Path, usage["snapshots"]))

    def pytest_sessionfinish(self) -> None:
        config = self._config
        is_partial = any(config.getoption(name, None) for name in _PARTIAL_RUN_OPTIONS)
        # With --pyargs, a node id starts with a module, so its file is not known.
        names_tests = config.getoption("pyargs") and any("::" in name for name in config.args)
        if is_partial or names_tests or hasattr(config, "workerinput"):
            return
        passed = self._passed - self._not_passed
        for path, file in sorted(self._files.items()):
            if len(file.tests) == file.size and file.tests <= passed:
                self._messages += [
                    f"removed the unused snapshot {Location(str(snapshot))}"
                    for snapshot in remove_unused_snapshots(path, file.snapshots)
                ]

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for message in self._messages:
            terminalreporter.write_line(message)
