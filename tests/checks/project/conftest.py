import pytest

from gentask.checks.project import Project, check_project
from gentask.ge.cpp_flags import Flags

from trees import write


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Write these files, and give the reports by operator type."""
    monkeypatch.chdir(tmp_path)

    def check(files, where=".", defines=()):
        project = Project.at(write(tmp_path, files) / where, Flags(defines))
        return {r.type: r for r in check_project(project, (), lambda items, *_: items)}

    return check


@pytest.fixture
def found():
    return lambda report: [f"{f.severity}[{f.rule}] {f.location}" for f in report.findings]
