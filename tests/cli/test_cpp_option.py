"""`--cpp` on run, check, simulate and verify."""

import json

import pytest

from gentask.cli.parsing import repeat_cpp_option

from support import EXAMPLES, ROOT, VECTORS, assert_recorded, gentask, json_lines

PYTHON = EXAMPLES / "all_gather_matmul.py"
GATHER = ROOT / "tests/checks/cpp/gather.cpp"
MISDEEDS = GATHER.with_name("misdeeds.cpp")
PROTOTYPE = """
REG_OP(AllGatherMatmul)
    .INPUT(x1, TensorType::ALL())
    .OUTPUT(y, TensorType::ALL())
    .REQUIRED_ATTR(group, String)
    .OP_END_FACTORY_REG(AllGatherMatmul)
"""


def misdeed(name):
    return json.dumps({"id": name, "op": {"type": "Misdeeds"}, "node": {"name": name}}) + "\n"


@pytest.mark.parametrize(
    ("given", "repeated"),
    [
        ("run --cpp a.cpp b.cc c.cpp", "run --cpp a.cpp --cpp b.cc --cpp c.cpp"),
        ("run --cpp=a.cpp b.cpp op.py", "run --cpp=a.cpp --cpp b.cpp op.py"),
        ("run --cpp a.cpp --cpp b.cpp --json def.cpp", None),
        ("run def.cpp --cpp a.cpp -DX=y.cpp", None),
    ],
)
def test_a_list_of_files_becomes_the_repeated_option(given, repeated):
    assert repeat_cpp_option(given.split()) == (repeated or given).split()


def test_the_files_may_be_listed_as_a_glob_gives_them():
    assert gentask("run", PYTHON, "--cpp", MISDEEDS, GATHER).returncode == 0


def test_run_gives_the_recorded_results():
    done = gentask("run", PYTHON, "--cpp", GATHER, "--cases", VECTORS / "mc2.jsonl", "--json")
    assert len(json_lines(done)) > 10
    with (VECTORS / "mc2.jsonl").open() as lines:
        recorded = {case["id"]: case for case in map(json.loads, lines)}
    for line in json_lines(done):
        assert_recorded(line, recorded[line["id"]])


def test_the_ir_may_come_from_a_prototype(tmp_path):
    (tmp_path / "proto.h").write_text(PROTOTYPE)
    done = gentask("simulate", tmp_path / "proto.h", "--cpp", GATHER, "--json")
    assert [line["outcome"] for line in json_lines(done)] == ["completed"]


def test_the_ir_may_come_from_the_cases_and_a_crash_stops_no_other():
    cases = misdeed("crashes") + misdeed("prints")
    done = gentask("run", "--cpp", MISDEEDS, "--cpp", GATHER, "--cases", "-", "--json", input=cases)
    crashed, fine = json_lines(done)
    assert done.returncode == 1
    assert "SIGSEGV" in crashed["error"]
    assert fine["status"] == 0


def test_check_reports_a_use_after_free():
    cases = misdeed("keeps_serialized_text")
    done = gentask("check", "--cpp", MISDEEDS, "--cases", "-", input=cases)
    assert done.returncode == 1
    assert "use after free" in done.stdout


def test_verify_compares_a_port_on_every_variant():
    done = gentask("verify", PYTHON, "--cpp", GATHER, "--json")
    lines = json_lines(done)
    assert [line["difference"] for line in lines if not line["agrees"]] == []
    assert len({line["node"].get("soc") for line in lines}) > 1
    assert done.returncode == 0


def test_verify_finds_a_variable_that_only_the_cpp_reads(tmp_path):
    line = "  tasks.back() = core.Serialize();\n"
    source = tmp_path / "gather.cpp"
    source.write_text(GATHER.read_text().replace(line, line + 'if (getenv("NO_SERVER")) return 0;'))
    done = gentask("verify", PYTHON, "--cpp", source)
    assert done.returncode == 1
    assert "task 0: kind differs" in done.stdout
    assert '"env": {"NO_SERVER": ' in done.stdout


def test_includes_and_macros_reach_the_compiler(tmp_path):
    for name in "one", "t wo":
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name[0]}.h").touch()
    source = tmp_path / "needs.cpp"
    source.write_text('#include <o.h>\n#include <t.h>\nstatic_assert(A + B == 3, "");\n')
    flags = "-Ione", "-I", "t wo", "-D", "A", "-DB=2"
    given = "run", PYTHON, "--cpp", GATHER, "--cpp", source
    assert gentask(*given, *flags, cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("run", PYTHON, "--cpp", MISDEEDS), "registers no callback for AllGatherMatmul"),
        (("verify", PYTHON, "--cpp", MISDEEDS), "registers no callback for AllGatherMatmul"),
        (
            ("check", PYTHON, "--cpp", MISDEEDS, "--cases", VECTORS / "mc2.jsonl"),
            "registers no callback for AllGatherMatmul",
        ),
        (("run", "--cpp", GATHER), "ports and attributes"),
        (("run", PYTHON, "--cpp", "absent.cpp"), "absent.cpp: there is no such C++ file"),
        (("run", PYTHON, "--cpp", PYTHON), "must end in .cpp"),
        (("run", PYTHON, "--cpp", GATHER, "-I", "absent"), "absent: there is no such folder"),
        (("run", PYTHON, "-D", "X"), "--cpp"),
        (("verify", PYTHON, "--cpp", GATHER, "--cann", "7"), "unknown CANN release"),
        (("run", "--cases", VECTORS / "layout.jsonl"), "give the callbacks"),
    ],
)
def test_bad_input_is_one_error(arguments, message):
    done = gentask(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_check_and_verify_give_the_share_of_the_branches(tmp_path):
    line = "  tasks.back() = core.Serialize();\n"
    never = "  if (context->GetNodeType()[0] == 'X') return 0;\n"
    source = tmp_path / "gather.cpp"
    source.write_text(GATHER.read_text().replace(line, line + never))
    number = source.read_text().splitlines(keepends=True).index(never) + 1
    given = PYTHON, "--cpp", source, "--cases", "-"
    for command in "check", "verify":
        (line,) = json_lines(gentask(command, *given, "--json", input="{}"))
        share = line["cpp_branches"]
        assert 0 < share["ran"] < share["total"]
        assert {"file": str(source), "line": number} in share["missed"]
        text = gentask(command, *given, input="{}").stdout
        assert f"AllGatherMatmul: the C++ ran {share['ran']} of {share['total']} branches" in text
