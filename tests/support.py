"""What many tests need: the recorded vectors, the examples and the command line."""

import json
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
VECTORS = ROOT / "tests" / "vectors"
EXAMPLES = ROOT / "examples"
MORE_WARNINGS = ("-Wshadow", "-Wconversion")  # that projects have, and `verify` does not ask for


@cache
def vectors(name):
    text = (VECTORS / f"{name}.jsonl").read_text(encoding="utf-8")
    return [json.loads(line) for line in text.splitlines()]


def each_vector(name):
    """Run the test once for each `case` of a vector file."""
    return pytest.mark.parametrize("case", vectors(name), ids=lambda case: case["id"])


def gentask(*arguments, **options):
    """Run the command as a user would. No run may end in a traceback."""
    command = [sys.executable, "-m", "gentask.cli", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    return done


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def assert_recorded(results, case):
    """`results` are those that an mc2 vector records: `right` where it has one."""
    expected = case.get("right", case)
    assert results["calc"] == case["calc"], case["id"]
    assert results["tasks"] == expected["tasks"], case["id"]
    status = 0xFFFFFFFF if expected["status"] == "failure" else expected["status"]
    assert results["status"] == status, case["id"]


def available(compiler):
    """This compiler if the machine has it; else None, which stands for the default one."""
    return shutil.which(compiler)


def clang_format(style, *files):
    command = [Path(sys.executable).with_name("clang-format"), "-i", f"--style={style}", *files]
    subprocess.run(command, check=True)
