import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support import EXAMPLES, VECTORS, assert_recorded, gentask, json_lines, vectors

EXAMPLE = EXAMPLES / "all_gather_matmul.py"
CASE = '{"id": "é", "op": "AllGatherMatmul", "node": {"workspaces": [1, 2]}, "mine": [1]}'


def test_the_table_shows_each_task():
    done = gentask("run", EXAMPLE)
    assert done.returncode == 0
    assert "{#4113}{hi.hcom0*}{i0*}{i0*}{i0*}{o0*}{o1*}{ws*}{t}" in done.stdout


def test_the_example_without_recipes_gives_the_recorded_bytes():
    done = gentask("run", EXAMPLE, "--cases", VECTORS / "mc2.jsonl", "--json")
    recorded = [case for case in vectors("mc2") if case["op"] == "AllGatherMatmul"]
    for line, case in zip(json_lines(done), recorded, strict=True):
        assert_recorded(line, case)
    assert done.returncode == 1  # one of them has a malformed format
    assert "skipped 585 cases" in done.stderr


def test_output_is_valid_input_and_keeps_the_users_keys():
    first = gentask("run", EXAMPLE, "--cases", "-", "--json", input=CASE)
    second = gentask("run", EXAMPLE, "--cases", "-", "--json", input=first.stdout)
    assert first.stdout == second.stdout
    assert json_lines(first)[0].items() >= {"format": 2, "id": "é", "mine": [1]}.items()


def test_each_operator_runs_on_a_soc_that_it_declares():
    assert gentask("run", EXAMPLES / "mc2").returncode == 0


@pytest.mark.parametrize(
    "text", ["\ufeff" + CASE, f"\r\n\r\n{CASE}\r\n\r\n", json.dumps(json.loads(CASE), indent=2)]
)
def test_a_case_file_as_people_save_it(tmp_path, text):
    file = tmp_path / "my cases.json"
    file.write_bytes(text.encode())
    clean = gentask("run", EXAMPLE, "--cases", "-", "--json", input=CASE)
    assert gentask("run", EXAMPLE, "--cases", file, "--json").stdout == clean.stdout != ""


def test_a_source_as_people_save_it(tmp_path):
    file = tmp_path / "my ops" / "ge.py"
    file.parent.mkdir()
    text = "\ufeff# 算子\nprint('loading')\n" + EXAMPLE.read_text()
    file.write_bytes(text.replace("\n", "\r\n").encode())
    assert gentask("run", file.parent, "--json").stdout == gentask("run", EXAMPLE, "--json").stdout
    assert gentask("generate", file, "-o", tmp_path / "out").returncode == 0


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ('{"node": {"workspace": [1]}}', "no key 'workspace'; did you mean 'workspaces'?"),
        ('{"node": {"inputs": {"bais": 0}}}', "no port 'bais'; did you mean 'bias'?"),
        ('{"node": {"inputs": {"x1": 0}}}', "that port is required"),
        ('{"node": {"inputs": {"x1": 1000000000}}}', "<= 4096"),
        ('{"node": {"attrs": {"rank_sise": 2}}}', "did you mean 'rank_size'?"),
        ('{"node": {"attrs": {"group": 2}}}', "expected `str`, got `int`"),
        ('{"node": {"soc": "Ascend910B11"}}', "did you mean 'Ascend910B1'?"),
        ('{"node": {"name": "a\\u0000"}}', "NUL"),
        ('{"node": {"tasks": [{"kind": "aicor"}]}}', "did you mean 'aicore'?"),
        ('{"node": {"tasks": [{"hex": "5002", "stream_id": 3}]}}', "its hex says 2"),
        ('{"node": {"id": 1, "id": 2}}', "'id' is repeated"),
        ('{"Node": {}}', "write the key 'Node' as 'node'"),
        ('{"env": {"A": 1}}', "env: expected `str`"),
        ('{"format": 3}', "this gentask reads 1 to 2"),
        ('{"node": {,}}', "invalid JSON at column 11"),
        ("[[{}]]", "a case is a JSON object"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_case_is_named_with_its_line(tmp_path, case, reason):
    (tmp_path / "cases.jsonl").write_text(f"{{}}\n\n{case}\n")
    done = gentask("run", EXAMPLE, "--cases", "cases.jsonl", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("error: cases.jsonl:3: ") and reason in done.stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"x = (\n", "op.py:1: '(' was never closed"),
        (b"\nimport missing_module\n", "op.py:2: ModuleNotFoundError"),
        (b"from gentask import ge\nge.Input('x', kind='opt')\n", "op.py:2: unknown port kind"),
        (b"x = 1\n", "op.py: no ge.Operator is defined here"),
        ("\n# 算子\n".encode("gbk"), "op.py:2: byte 0xcb is not UTF-8"),
        ("x = 1".encode("utf-16"), "another encoding"),
    ],
)
def test_a_bad_source_is_named_with_its_line(tmp_path, source, message):
    (tmp_path / "op.py").write_bytes(source)
    done = gentask("run", "op.py", cwd=tmp_path)
    assert done.returncode == 2 and message in done.stderr


def test_a_missing_file_and_an_unknown_operator():
    assert "nowhere.py: cannot read it" in gentask("run", "nowhere.py").stderr
    assert "did you mean 'AllGatherMatmul'" in gentask("run", EXAMPLE, "--op", "allgather").stderr


NO_PLACE = '"file": null, "line": null'


def test_results_can_be_judged_without_the_source():
    results = gentask("run", EXAMPLE, "--cases", "-", "--json", input=CASE).stdout
    for command in "simulate", "explain", "check":
        alone = gentask(command, "--cases", "-", "--json", input=results)
        with_source = gentask(command, EXAMPLE, "--cases", "-", "--json", input=results)
        assert alone.returncode == 0
        unplaced = re.sub(r'[^"]*all_gather_matmul.py:\d+: ', "", with_source.stdout)
        assert alone.stdout == re.sub(r'"file": "[^"]*", "line": \d+', NO_PLACE, unplaced)


SETTERS = """
from gentask import ge
op = ge.Operator("Sets", [ge.Input("x")], [ge.Output("y")], [ge.Attr("group", str)])

@op.calc_op_param
def calc(context):
    context.set_workspace_bytes([*context.workspace_bytes, 512])
    context.set_attached_stream_infos([ge.StreamInfo("side")])
    context.set_sync_res_infos([ge.SyncResInfo(ge.SyncResType.SYNC_RES_EVENT, "done", "key")])
    context.set_str_attr_val("group_a", "ranks")

@op.generate_task
def generate(context, tasks):
    context.set_workspace_bytes([*context.workspace_bytes, 8])
    context.set_list_str("_names", ["a", "b"])
    tasks[-1].set_args_format("{hi.hcom0*}{hi.hcom1*}" + tasks[-1].args_format + "{ws2*}")
"""


def test_what_the_callbacks_set_is_shown(tmp_path):
    (tmp_path / "op.py").write_text(SETTERS)
    assert gentask("run", tmp_path / "op.py").stdout.splitlines()[1:7] == [
        "requests the stream 'side' (reuse key '')",
        "requests the event 'done' (reuse key 'key')",
        "sets the workspaces to [16777216, 512] bytes",
        "sets the attribute 'group_a' to \"ranks\"",
        "generate_task sets the workspaces to [16777216, 512, 8] bytes",
        'generate_task sets the attribute \'_names\' to ["a", "b"]',
    ]


def test_what_the_callbacks_set_is_kept_for_judging_without_the_source(tmp_path):
    (tmp_path / "op.py").write_text(SETTERS)
    results = gentask("run", tmp_path / "op.py", "--json").stdout
    (line,) = json_lines(gentask("explain", "--cases", "-", "--json", input=results))
    workspaces = ["workspace:0", "workspace:1", "tiling", "workspace:2"]
    assert line["layouts"][0]["words"] == ["hcom:0", "hcom:1", "input:x", "output:y", *workspaces]
    assert gentask("check", "--cases", "-", input=results).returncode == 0


def test_an_error_in_a_pipe_does_not_open_it_again(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen("""echo '{"node": {"bogus": 1}}' > pipe""", shell=True, cwd=tmp_path):
        done = gentask("check", EXAMPLE, "--cases", "pipe", cwd=tmp_path, timeout=60)
    assert done.returncode == 2 and "pipe:1: node has no key 'bogus'" in done.stderr


def test_a_name_that_the_terminal_cannot_show_is_escaped():
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = gentask("run", EXAMPLE, "--cases", "-", input=CASE, env=env)
    assert done.returncode == 0 and done.stdout.startswith(r"\xe9 on Ascend910B1")


def run_into(stdout, unbuffered=""):
    command = [sys.executable, "-m", "gentask.cli", "run", EXAMPLE]
    env = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=env, text=True)
    return done.returncode, done.stderr


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_is_quiet_and_no_bad_answer(unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        assert run_into(pipe, unbuffered) == (141, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_to_a_full_disk_is_one_error():
    with Path("/dev/full").open("w") as full:
        assert run_into(full) == (2, "error: No space left on device\n")


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_lets_the_command_clean_up(tmp_path, name):
    lines = ["import signal", "try:", f"    signal.raise_signal(signal.{name})", "finally:"]
    (tmp_path / "op.py").write_text("\n".join([*lines, "    print('cleaned up')"]))

    def as_in_a_terminal():
        signal.signal(signal.Signals[name], signal.SIG_DFL)

    done = gentask("run", tmp_path / "op.py", preexec_fn=as_in_a_terminal)
    assert done.returncode != 0 and done.stderr.startswith("cleaned up")
