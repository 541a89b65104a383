"""Each command once. `make test-oldest` runs these on the oldest dependencies that we allow."""

import io

import pytest

from gentask.cli.display import progress

from support import EXAMPLES, gentask, json_lines

SOURCE = EXAMPLES / "all_gather_matmul.py"
COMMANDS = ["run", "check", "explain", "simulate", "generate", "verify", "import", "new", "cases"]


def test_help_lists_the_commands():
    done = gentask("--help")
    assert done.returncode == 0
    assert set(COMMANDS) <= {line.split()[0] for line in done.stdout.splitlines() if line.strip()}
    assert "..." not in done.stdout.partition("Commands:")[2]  # no summary is cut short


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(command):
    done = gentask(command, "--help")
    assert (done.returncode, f"Usage: gentask {command}" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", SOURCE, "--unknown"], "No such option"),
        (["generate"], "give SRC and -o DIR"),
        (["import"], "Missing argument"),
        (["run", SOURCE, "--op"], "requires an argument"),
    ],
)
def test_bad_usage_is_status_2(arguments, message):
    done = gentask(*arguments)
    assert (done.returncode, message in done.stderr) == (2, True)


def test_run_shows_the_server():
    done = gentask("run", SOURCE)
    assert (done.returncode, "RunAicpuKfcSrvLaunch" in done.stdout) == (0, True)


def test_check_tells_a_good_callback_from_a_mistake():
    sources = SOURCE, EXAMPLES / "mistakes" / "vendor_formula.py"
    assert [gentask("check", source).returncode for source in sources] == [0, 1]


def test_generate_writes_the_registration(tmp_path):
    assert gentask("generate", SOURCE, "-o", tmp_path).returncode == 0
    (callback,) = tmp_path.rglob("*_gen_task.cpp")
    assert "IMPL_OP(AllGatherMatmul)" in callback.read_text(encoding="utf-8")


def test_verify_finds_that_the_cpp_agrees():
    done = gentask("verify", SOURCE, "--json")
    assert (done.returncode, {line["agrees"] for line in json_lines(done)}) == (0, {True})


def test_a_terminal_gets_a_progress_bar(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    assert list(progress([1, 2], "Counting")) == [1, 2]
    assert "Counting" in terminal.getvalue()
    assert list(progress([1], "Alone")) == [1]
    assert "Alone" not in terminal.getvalue()
