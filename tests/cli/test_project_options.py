"""gentask.toml, the baseline, and the options that a project's CI uses."""

import json

import pytest

from support import gentask, json_lines
from trees import GROUP, ON_A2, PORTS, kernel, op_def, operator, reg_op, write

PYTHON = """from gentask import ge
op = ge.Operator("{}", [ge.Input("x")], [ge.Output("y")])
@op.generate_task
def generate(context: ge.Context, tasks: list[ge.KernelLaunchInfo]) -> None:
    tasks[-1].set_block_dim(1)
""".format
BASELINE = "gentask-baseline.json"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_summary_says_what_was_checked_and_strict_fails_on_warnings(tmp_path):
    write(tmp_path, operator("A") | operator("B", body=PORTS + GROUP, clauses=None, ports=None))
    done = gentask("check", ".")
    assert done.returncode == 0
    assert done.stdout.splitlines()[-4:] == [
        "prototypes: compared for 1; 1 with only one declaration",
        "kernels: checked for 1; 1 with no kernel source",
        "callbacks: run for 0; 2 with no callback",
        "2 operators: 0 errors, 1 warning",
    ]
    done = gentask("check", ".", "--strict", "--json", "--op", "B")
    (line,) = json_lines(done)
    assert done.returncode == 1 and (line["op"], line["kernels"]) == ("B", "absent")
    assert "no operator 'C'" in gentask("check", ".", "--op", "C").stderr


def test_a_baseline_excuses_what_it_holds_and_no_more(tmp_path):
    renamed = PORTS.replace('"x"', '"self"') + ON_A2
    write(tmp_path, operator("A", body=renamed) | operator("B", ports="x"))
    assert gentask("check", ".", "--accept").returncode == 0
    stored = json.loads((tmp_path / BASELINE).read_text())
    assert stored["format"] == 1 and [each["op"] for each in stored["findings"]] == ["A", "B"]

    for file in tmp_path.glob("math/*/*/*"):
        file.write_text("// moved down\n" + file.read_text())
    done = gentask("check", ".", cwd=tmp_path / "math/a")
    assert done.returncode == 0 and "mended" not in done.stdout

    write(tmp_path, operator("B") | operator("C", ports="x"))
    done = gentask("check", ".")
    assert done.returncode == 1 and "mended: B [kernel-signature]" in done.stdout
    assert done.stdout.endswith("3 operators: 1 error, 0 warnings\n")

    gentask("check", "math/b", "math/c", "--accept")
    assert [e["op"] for e in json.loads((tmp_path / BASELINE).read_text())["findings"]] == [
        "A",
        "C",
    ]


def test_a_baseline_serves_named_files_too(tmp_path):
    write(tmp_path, {"a.py": PYTHON("A"), "a.cpp": kernel("a", "x")})
    assert gentask("check", "a.py", "--kernel", "a.cpp", "--accept").returncode == 0
    done = gentask("check", "a.py", "--kernel", "a.cpp", "--json")
    assert done.returncode == 0 and not any(line["findings"] for line in json_lines(done))


@pytest.mark.parametrize(
    ("text", "reason"), [('{"format": 2}', "format 2"), ("<<<", "not a baseline")]
)
def test_a_baseline_that_cannot_be_read_is_not_replaced(tmp_path, text, reason):
    write(tmp_path, operator("A") | {BASELINE: text})
    done = gentask("check", ".", "--accept")
    assert done.returncode == 2 and reason in done.stderr
    assert (tmp_path / BASELINE).read_text() == text


def test_the_config_gives_every_argument_and_flags_win(tmp_path):
    config = '\ufeffsrc = ["ops/*.py"]\r\nkernel = ["a.cpp", "b.cpp"]\r\n[generate]\r\no = "out"'
    files = {"ops/a.py": PYTHON("A"), "ops/b.py": PYTHON("B"), "gentask.toml": config}
    write(tmp_path, files | {"a.cpp": kernel("a"), "b.cpp": kernel("b", "x")})
    done = gentask("check", cwd=tmp_path / "ops")
    assert "b has 3 parameters" in done.stdout and "2 operators" in done.stdout
    assert gentask("check", "--kernel", "a.cpp").returncode == 0
    assert gentask("generate", cwd=tmp_path / "ops").returncode == 0
    assert len(list(tmp_path.glob("out/?_gen_task.cpp"))) == 2
    assert gentask("generate", "--check").returncode == 0


@pytest.mark.parametrize(
    ("config", "arguments", "reason"),
    [
        ("stict = true", [], "gentask.toml: 'stict' is no option; did you mean 'strict'?"),
        ("[generate]\nstrict = true", [], "no option of [generate]"),
        ("strict = 'yes'", [], "strict"),
        ("src = [", [], "not TOML"),
        ('src = "a\\u0000.py"', [], "src: text cannot hold a NUL"),
        ("src = 'none*.py'", [], "none*.py: cannot read it"),
        ("", ["--cann", "9.0.0", "--cann", "9.1.0"], "--cann is given 2 times"),
        ("", ["-D", "X"], "-I and -D are for C++"),
        ("", ["--baseline", "none.json"], "no such baseline"),
        ("", ["--kernel", "a.cpp", "--kernel", "other.cpp"], "named after none"),
    ],
)
def test_no_option_is_ignored(tmp_path, config, arguments, reason):
    files = {"a.py": PYTHON("A"), "b.py": PYTHON("B"), "gentask.toml": config}
    write(tmp_path, files | {"a.cpp": kernel("a"), "other.cpp": kernel("other")})
    done = gentask("check", *arguments)
    assert done.returncode == 2 and reason in done.stderr


@pytest.mark.parametrize("pattern", ["ops/**.py", "**/*.py", "{}/ops/*.py"])
def test_a_pattern_in_the_config_matches_as_in_a_shell(tmp_path, pattern):
    files = {"ops/a.py": PYTHON("A"), "ops/b.py": PYTHON("B"), ".hidden/c.py": PYTHON("C")}
    write(tmp_path, files | {"gentask.toml": f"src = '{pattern.format(tmp_path)}'"})
    assert {line["op"] for line in json_lines(gentask("check", "--json"))} == {"A", "B"}


@pytest.mark.parametrize(
    "arguments",
    [
        "check loop",
        "generate loop -o out",
        "check a.py --cpp loop",
        "check a.py --accept --baseline loop",
    ],
)
def test_a_link_that_leads_to_itself_is_one_error(tmp_path, arguments):
    write(tmp_path, {"a.py": PYTHON("A")})
    (tmp_path / "loop").symlink_to("loop")
    done = gentask(*arguments.split())
    assert done.returncode == 2 and done.stderr.startswith("error: loop: Too many levels")


def test_prototypes_that_are_named_together_are_compared(tmp_path):
    write(tmp_path, {"a.h": reg_op("A"), "a.cpp": op_def("A", PORTS.replace("FLOAT", "INT8"))})
    done = gentask("check", "a.h", "a.cpp")
    assert done.returncode == 1 and done.stdout.count("error[prototype-mismatch] a.h:") == 2


def test_version():
    assert gentask("--version").stdout.startswith("gentask 0.")


ORIGINAL = """#include "graph/arg_desc_info.h"
#include "graph/kernel_launch_info.h"
#include "register/op_impl_registry.h"
IMPL_OP(A).GenerateTask([](const gert::ExeResGenerationContext *context,
                           std::vector<std::vector<uint8_t>> &tasks) {
  auto core = ge::KernelLaunchInfo::LoadFromData(context, tasks.back());
  auto args = ge::ArgsFormatSerializer::Deserialize(core.GetArgsFormat());
  core.SetArgsFormat(ge::ArgsFormatSerializer::Serialize(args).GetString());
  core.SetBlockDim(1);
  tasks.back() = core.Serialize();
  return ge::GRAPH_SUCCESS;
});"""


def test_verify_groups_differences_by_cause_and_accepts_them(tmp_path):
    write(tmp_path, {"a.py": PYTHON("A"), "a.cpp": ORIGINAL})
    verify = "verify", "a.py", "--cpp", "a.cpp"
    done = gentask(*verify)
    assert done.returncode == 1
    assert done.stdout.count("spelling only") == done.stdout.count("changed behaviour") == 1
    assert "Only the C++ breaks repeated-slot" in done.stdout
    assert gentask(*verify, "--accept").returncode == 0

    write(tmp_path, {"a.py": PYTHON("A").replace("dim(1)", "dim(2)")})
    done = gentask(*verify)
    assert done.returncode == 1 and done.stdout.count(" differs") == 1
    assert "block_dim differs" in done.stdout


def test_a_repository_that_is_read_only_as_python_is_said_to_be_skipped(tmp_path):
    write(tmp_path, operator("Abs") | {"a.py": PYTHON("A"), "case.json": "{}"})
    done = gentask("check", ".", "--cases", "case.json")
    assert "skipped the C++ operators in ." in done.stderr and "1 operator" in done.stdout
