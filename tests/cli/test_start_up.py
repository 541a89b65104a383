"""A command imports only the code that it uses, since imports are most of a short run."""

import subprocess
import sys

import pytest

from support import EXAMPLES

SOURCE = EXAMPLES / "all_gather_matmul.py"
LIST_MODULES = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from gentask.cli.main import main
main()
"""
NOT_FOR_A_PYTHON_FILE = {
    "gentask.checks.cpp",
    "gentask.checks.models",
    "gentask.checks.project",
    "gentask.codegen",
    "gentask.ge.cpp_reading",
    "gentask.ge.models",
    "gentask.ge.prototypes",
    "gentask.kernels.ranks",
    "gentask.kernels.reading",
    "gentask.kernels.runtime",
    "jinja2",
    "numpy",
    "rich",
    "tree_sitter",
}


def modules_of(*arguments):
    command = [sys.executable, "-c", LIST_MODULES, *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    return set(done.stderr.split())


def test_check_of_a_python_file_loads_the_rules_and_the_dry_run_alone():
    modules = modules_of("check", SOURCE)
    assert {"gentask.checks.rules", "gentask.kernels.dry_run"} <= modules
    assert modules & {*NOT_FOR_A_PYTHON_FILE, "tabulate"} == set()


@pytest.mark.parametrize("command", ["run", "explain", "simulate"])
def test_a_command_that_shows_one_node_does_not_load_the_search(command):
    modules = modules_of(command, SOURCE)
    assert f"gentask.cli.commands.{command}" in modules
    assert modules & {*NOT_FOR_A_PYTHON_FILE, "gentask.checks.exploration"} == set()
