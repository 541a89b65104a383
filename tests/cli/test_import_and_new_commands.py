import subprocess
import sys

import pytest

from support import ROOT, gentask, json_lines

DATA = ROOT / "tests" / "ge" / "prototypes" / "data"
PROTO = DATA / "shuffle_proto.h"


@pytest.mark.parametrize(
    ("files", "emit"),
    [([PROTO], "regop"), ([DATA / "shuffle_def.cpp"], "opdef")],
    ids=["regop", "opdef"],
)
def test_import_generate_import_gives_the_same_ir(tmp_path, files, emit):
    first = json_lines(gentask("import", *files, "--json"))
    gentask("import", *files, "-o", tmp_path / "ops.py")
    gentask("generate", tmp_path / "ops.py", "-o", tmp_path / "out", "--emit", emit)
    second = json_lines(gentask("import", *(tmp_path / "out").iterdir(), "--json"))
    assert first
    assert sorted(second, key=str) == sorted(first, key=str)


def test_the_python_is_tidy():
    done = gentask("import", PROTO, "--op", "Nothing", "--op", "Shuffle")
    assert (
        '    inputs=[\n        ge.Input("x", any_dtype=["DT_FLOAT16", "DT_BF16"]),\n' in done.stdout
    )
    assert done.stdout.endswith('\n\nnothing = ge.Operator("Nothing")\n')


def test_a_users_file_is_replaced_only_by_force(tmp_path):
    target = tmp_path / "ops.py"
    target.write_text("mine")
    assert (gentask("import", PROTO, "-o", target).returncode, target.read_text()) == (2, "mine")
    assert gentask("import", PROTO, "-o", target, "--force").returncode == 0
    assert "ge.Operator(" in target.read_text()


def test_a_disagreement_gives_status_1_and_the_reg_ops_ir(tmp_path):
    drifted = tmp_path / "def.cpp"
    drifted.write_text((DATA / "shuffle_def.cpp").read_text().replace("1 << 4", "8"))
    done = gentask("import", drifted, PROTO, "--json", "--op", "Shuffle")
    assert done.returncode == 1
    assert "attribute 'rounds' is Int with default 16 in the REG_OP" in done.stderr
    assert json_lines(done)[0]["attrs"][1]["default"] == 16


def test_a_file_without_operators_is_an_error(tmp_path):
    (tmp_path / "a.h").write_text("// REG_OP(A)\n")
    done = gentask("import", tmp_path / "a.h")
    assert (done.returncode, done.stdout) == (2, "")
    assert "a.h: there is no REG_OP or OpDef in it" in done.stderr


@pytest.mark.parametrize(
    "options", [[], ["--from", PROTO, "--op", "Loop"]], ids=["blank", "prototype"]
)
def test_a_new_project_passes_its_own_tests(tmp_path, options):
    project = tmp_path / "my op"
    assert gentask("new", project, *options).returncode == 0
    quick = ["-k", "not cpp"] if options else []  # one compilation is enough
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *quick], cwd=project, capture_output=True
    )
    assert done.returncode == 0, done.stdout.decode()
    readme = (project / "README.md").read_text().splitlines()
    (command,) = [line.split()[1:] for line in readme if line.startswith("gentask generate")]
    assert gentask(*command, "--check", cwd=project).returncode == 0


def test_new_keeps_what_is_there(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert gentask("new", tmp_path).returncode == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_new_asks_which_operator(tmp_path):
    done = gentask("new", tmp_path / "p", "--from", PROTO)
    assert "choose one with --op: Shuffle, Loop, Nothing" in done.stderr
