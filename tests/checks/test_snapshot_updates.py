import os
import subprocess
import sys

import pytest

from gentask.checks.testing.snapshots import HEADER

TESTS = """
import pytest
from gentask import ge

op = ge.Operator("Sample", [ge.Input("x")], [ge.Output("y")])

@pytest.mark.xdist_group("one")
def test_one(gentask):
    gentask.assert_snapshot(gentask.run(op))
    gentask.assert_snapshot(gentask.run(op, stream=2))

class TestMore:
    @pytest.mark.parametrize("name", ["a", "b"])
    def test_two(self, gentask, name):
        gentask.assert_snapshot(gentask.run(op, name=name))
"""
USED = {"test_one.txt", "test_one+2.txt", "TestMore.test_two[a].txt", "TestMore.test_two[b].txt"}
SPOILERS = {
    "fails": "def test_bad(): assert False",
    "skips": "def test_bad(): pytest.skip()",
    "xfails": "def test_bad(): pytest.xfail()",
    "breaks": "raise ValueError",
    "half": "class TestBad:\n @pytest.mark.parametrize('no', [1])\n def test_bad(self): pass",
    "teardown": "@pytest.fixture\ndef bad():\n yield\n 1 / 0\ndef test_bad(bad): pass",
    "deselected": "def test_bad(): pass",
}


def add_tests(folder, stem, text=TESTS):
    """A test file, and a snapshot of it that no test uses."""
    (folder / f"{stem}.py").write_text(text)
    stale = folder / "snapshots" / stem / "test_gone.txt"
    stale.parent.mkdir(parents=True)
    stale.write_text(f"{HEADER}\nold\n")
    return stale


def update(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", *arguments]
    done = subprocess.run([*command, "--gentask-update"], cwd=folder, capture_output=True)
    return done.stdout.decode()


@pytest.mark.parametrize("options", [[], ["-n", "2", "--dist", "loadgroup"]])
def test_an_update_cleans_up_just_the_files_whose_tests_all_passed(tmp_path, options):
    folder = add_tests(tmp_path, "test_it").parent
    (folder / "notes.txt").write_text("mine")
    (folder / "binary.txt").write_bytes(b"\0\xff")
    (folder / "windows.txt").write_bytes(f"\ufeff{HEADER}\r\nold\r\n".encode())
    emptied = add_tests(tmp_path, "test_plain", "def test_nothing(): pass").parent
    kept = [add_tests(tmp_path, f"test_{name}", TESTS + text) for name, text in SPOILERS.items()]
    deselect = "--deselect=test_deselected.py::test_bad"
    output = update(tmp_path, "--continue-on-collection-errors", deselect, *options)
    assert {path.name for path in folder.iterdir()} == USED | {"notes.txt", "binary.txt"}
    assert "removed the unused snapshot snapshots/test_it/test_gone.txt" in output
    assert output.count("removed the unused") == 3
    assert not emptied.exists()
    assert [path for path in kept if not path.exists()] == []


@pytest.mark.parametrize(
    "options",
    [["-k", "one"], ["test_it.py::test_one"], ["--lf"], ["-x"], ["--setup-only"]],
    ids=" ".join,
)
def test_a_run_that_may_leave_tests_out_removes_nothing(tmp_path, options):
    stale = add_tests(tmp_path, "test_it")
    assert "error" not in update(tmp_path, *options)
    assert stale.exists()


def test_an_update_rewrites_only_what_changed(tmp_path):
    folder = add_tests(tmp_path, "test_it").parent
    update(tmp_path)
    right = {path: path.read_text() for path in folder.iterdir()}
    (folder / "test_one.txt").write_text(f"{HEADER}\nold\n")
    (folder / "TestMore.test_two[a].txt").write_bytes(b"\xff")
    for path in right:
        os.utime(path, (0, 0))
    update(tmp_path)
    assert {path: path.read_text() for path in folder.iterdir()} == right
    rewritten = {path.name for path in right if path.stat().st_mtime}
    assert rewritten == {"test_one.txt", "TestMore.test_two[a].txt"}
