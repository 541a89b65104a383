"""What users stored with a released version still opens, and means what it meant."""

import json
import shutil
import subprocess
import sys

import pytest

from support import ROOT, gentask, json_lines

RELEASED = ROOT / "tests" / "released" / "8e7fd98"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "released")


def stored(name):
    return [json.loads(line) for line in (RELEASED / name).read_text().splitlines()]


def results(lines, *keys):
    return [[line.get(key) for key in ("id", *keys)] for line in lines]


def rules(lines):
    return [[(found["rule"], found["severity"]) for found in line["findings"]] for line in lines]


def added_since(line):
    """Where Ring makes a CCU task, it still requests the AI CPU server's stream."""
    node = line.get("node", {})
    fuses = node.get("soc") == "Ascend950PR_957b" and node.get("attrs", {}).get("mode") == "ccu"
    return [("stream-kind", "warning")] * fuses


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        ("run", ["calc", "status", "tasks", "error", "op_ir"]),
        ("explain", ["layouts"]),
        ("simulate", ["outcome", "problems"]),
    ],
)
def test_stored_cases_give_their_stored_results(folder, command, keys):
    first = gentask(command, "ops.py", "--cases", f"{command}.jsonl", "--json", cwd=folder)
    assert results(json_lines(first), *keys) == results(stored(f"{command}.jsonl"), *keys)
    assert {line["format"] for line in json_lines(first)} == {2}
    again = gentask(command, "ops.py", "--cases", "-", "--json", cwd=folder, input=first.stdout)
    assert again.stdout == first.stdout


@pytest.mark.parametrize("name", ["check.jsonl", "variants.jsonl"])
def test_stored_cases_get_their_stored_findings(folder, name):
    done = gentask("check", "ops.py", "--cases", name, "--json", cwd=folder)
    lines = stored(name)
    ran = json_lines(gentask("run", "ops.py", "--cases", name, "--json", cwd=folder))
    # These lines do not record that the callback rejects their node, so that is an error now.
    assert rules(json_lines(done)) == [
        [("callback-fails", "error")] if "error" in result else found + added_since(line)
        for line, found, result in zip(lines, rules(lines), ran, strict=True)
    ]


@pytest.mark.parametrize("name", ["check.jsonl", "variants.jsonl"])
def test_stored_cases_record_their_rejections_after_the_upgrade_step(folder, name):
    upgraded = gentask("run", "ops.py", "--cases", name, "--json", cwd=folder).stdout
    done = gentask("check", "ops.py", "--cases", "-", "--json", cwd=folder, input=upgraded)
    assert "callback-fails" not in {rule for found in rules(json_lines(done)) for rule, _ in found}


def test_stored_results_are_judged_without_their_source(folder):
    done = gentask("simulate", "--cases", "run.jsonl", "--json", cwd=folder)
    assert results(json_lines(done), "outcome") == results(stored("simulate.jsonl"), "outcome")


def test_the_users_own_keys_survive(folder):
    lines = json_lines(gentask("run", "ops.py", "--cases", "run.jsonl", "--json", cwd=folder))
    by_id = {line["id"]: line for line in lines}
    assert by_id["two workspaces"]["note"] == "mine"
    assert by_id["own keys"]["own_keys"] == {"shapes": "of run 7", "mode": "nightly"}


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-q", "layouts.py", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_snapshots_of_explicit_tasks_compare(folder):
    assert "3 passed" in run_pytest(folder, "-k", "explicit")


def test_a_snapshot_of_the_old_default_node_shows_its_diff_until_it_is_updated(folder):
    output = run_pytest(folder)
    assert "1 failed, 3 passed" in output and "--gentask-update" in output
    assert "-   4      32  {ws*}        workspace 0" in output
    assert "+   4      32  {ws0*}       workspace 0" in output
    run_pytest(folder, "--gentask-update")
    assert "4 passed" in run_pytest(folder)


def test_generated_files_regenerate_without_force(folder):
    arguments = "generate", "ops.py", "-o", "generated", "--emit", "all"
    done = gentask(*arguments, cwd=folder)
    assert (done.returncode, done.stderr) == (0, "")
    assert gentask(*arguments, "--check", cwd=folder).returncode == 0


def test_one_operator_brings_the_files_that_share_its_support_header_along(folder):
    assert (
        gentask("generate", "ops.py", "-o", "generated", "--op", "Ring", cwd=folder).returncode == 0
    )
    assert gentask("generate", "ops.py", "-o", "generated", "--check", cwd=folder).returncode == 0


def test_an_old_support_header_beside_a_source_is_removed(folder):
    old = folder / "mc2" / "ring" / "op_graph"
    old.mkdir(parents=True)
    for name in ("ring_gen_task.cpp", "gentask_support.h"):
        shutil.copy(folder / "generated" / name, old)
    done = gentask("generate", "ops.py", "-o", "mc2", "--layout", "ops-transformer", cwd=folder)
    assert done.returncode == 0 and [path.name for path in old.iterdir()] == ["ring_gen_task.cpp"]
