import shutil
import subprocess
import sys

import pytest

from support import EXAMPLES

HEAD = """
import pytest
from gentask.checks.testing import each_variant, load_operator

op = load_operator("all_gather_matmul.py")
mistake = load_operator("vendor_formula.py")
"""


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "my project"
    folder.mkdir()
    shutil.copy(EXAMPLES / "all_gather_matmul.py", folder)
    shutil.copy(EXAMPLES / "mistakes" / "vendor_formula.py", folder)
    return folder


def run_pytest(folder, *arguments, text=None):
    if text is not None:
        (folder / "test_it.py").write_text(text)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8").stdout


def test_other_projects_load_nothing_but_the_plugin(project):
    text = """
import sys

def test_modules():
    ours = {name for name in sys.modules if name.startswith(("gentask.", "msgspec", "tabulate"))}
    assert ours == {"gentask.checks", "gentask.checks.pytest_plugin"}

def test_diff():
    assert [1] == [2]
"""
    output = run_pytest(project, text=text)
    assert "1 failed, 1 passed" in output
    assert "At index 0 diff" in output


def test_the_example_works_when_copied_and_under_xdist(project):
    shutil.copy(EXAMPLES / "test_all_gather_matmul.py", project)
    summary = run_pytest(project, "-n", "2", "-k", "not cpp").splitlines()[-1]
    assert " passed" in summary
    assert "failed" not in summary


def test_failures_show_the_words_and_the_cause(project):
    (project / "kernel.cpp").write_text("__global__ __aicore__ void k(GM_ADDR x) {}")
    tests = """
def test_contents(gentask):
    assert gentask.run(op).kernel.contents == ["hcom:0", "input:x2", "input:x1"]

def test_index(gentask):
    assert 99 == gentask.run(op).server.word("tiling").index

def test_callback(gentask):
    gentask.run(op, attached_streams=[]).kernel

def test_no_words(gentask):
    gentask.run(op).layout(0)

def test_error(gentask):
    gentask.assert_no_findings(mistake, allow_warnings=True)

def test_warning(gentask):
    gentask.assert_no_findings(op)

def test_kernel(gentask):
    gentask.assert_no_findings(op, kernel="kernel.cpp", allow_warnings=True)
"""
    output = " ".join(run_pytest(project, text=HEAD + tests).split())
    for phrase in (
        "E 1 input:x1 input:x2 differs",
        "tiling is word 8, not word 99",
        "Captured layouts call",
        "GE assigned no stream",
        "task 0 (hcom_wait) has no words",
        "error[tiling-offset]",
        "warning[repeated-slot]",
        "kernel expects",
        "7 failed",
    ):
        assert phrase in output


def test_snapshots_are_written_only_on_request_and_then_compared(project):
    tests = """
@pytest.mark.parametrize("name", ["a/b", "a:b"])
def test_it(gentask, name):
    gentask.assert_snapshot(gentask.run(op, name=name))
    gentask.assert_snapshot(gentask.run(op, workspaces=[]))
"""
    assert "there is no snapshot" in run_pytest(project, text=HEAD + tests)
    assert not (project / "snapshots").exists()
    assert "2 passed" in run_pytest(project, "--gentask-update")
    files = sorted((project / "snapshots" / "test_it").iterdir())
    assert len(files) == 4
    assert "2 passed" in run_pytest(project)

    files[0].write_text(files[0].read_text().replace("output y", "output z"))
    files[-1].write_text(files[-1].read_text().replace("format 1", "format 2"))
    output = run_pytest(project)
    for phrase in ("the layout has changed", "output z", "this gentask reads", "2 failed"):
        assert phrase in output
