"""`check`, `explain`, `simulate` and `cases` on a compiled model."""

import pytest

from gentask import ge
from gentask.cli.app import run_command

import model_files as om
from support import EXAMPLES, VECTORS, gentask, json_lines

MODELS = VECTORS / "models"
KERNEL = "__global__ void {}(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {{}}"


@pytest.fixture
def run(capsys):
    """The status and the output of a command, without the cost of a process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            run_command(list(map(str, arguments)))
        return stop.value.code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def lossy(tmp_path):
    """Three Scale nodes that lost their output and have their workspace twice, and a Relu."""
    scale, relu = (ge.Operator(t, [ge.Input("x")], [ge.Output("y")]) for t in ("Scale", "Relu"))
    ops = [om.op_def_of(scale, ge.Node(name=f"scale{id}", id=id)) for id in range(3)]
    tasks = [om.task(id, args_format="{i0*}{ws*}{ws*}{t}") for id in range(3)]
    ops.append(om.op_def_of(relu, ge.Node(name="relu", id=3)))
    tasks.append(om.task(3, args_format="{i0*}{o0*}{ws*}{t}"))
    return om.save_model(tmp_path / "LOSSY.OM", ops, tasks, soc=None)


def test_like_findings_are_grouped_and_no_soc_is_asked_for(run, lossy):
    status, out = run("check", lossy)
    assert status == 1 and out.count("error[repeated-slot]") == 1
    assert "Scale, 3 nodes, such as scale0" in out and "only --kernel can show" in out
    assert out.endswith("2 operators, 4 nodes: 1 error, 0 warnings\n") and "--soc" not in out
    assert run("check", lossy, "--op", "Relu")[0] == run("check", lossy, "--node", "relu")[0] == 0


def test_a_kernel_is_for_the_operator_that_it_is_named_after(run, lossy, tmp_path):
    kernel, soc = tmp_path / "kernel.cpp", ("--soc", "ascend910b")
    kernel.write_text(KERNEL.format("scale"))
    status, out = run("check", lossy, "--kernel", kernel, *soc)
    assert status == 1 and "kernel takes output:y" in out and "kernel arguments of Relu" in out
    kernel.write_text(KERNEL.format("entry"))
    assert "Choose one with --op" in run("check", lossy, "--kernel", kernel, *soc)[1]
    status, out = run("check", lossy, "--kernel", kernel, "--op", "Relu", *soc)
    assert status == 0 and "kernel expects" in out and "--kernel" not in out


def test_a_rule_that_needs_the_soc_asks_for_it(run):
    status, out = run("check", MODELS / "online_cache.om")
    assert status == 2 and "error[tiling-offset]" in out and "error[server-library]" not in out
    assert "server-library cannot do without it\nName it with --soc" in out
    assert run("check", MODELS / "online_cache.om", "--soc", "Ascend910B1")[0] == 1


def test_the_release_decides_which_server_is_right(run):
    check = "check", MODELS / "tiling_offset.om", "--node", "two_workspaces_right"
    assert run(*check)[0] == 0
    assert "server-library" in run(*check, "--cann", "9.0.0")[1]


def test_json_has_a_case_for_each_node_and_the_rest_goes_to_stderr():
    done = gentask("check", MODELS / "submodels.om", "--json")
    rules = {line["node"]["name"]: line["findings"] for line in json_lines(done)}
    assert list(rules) == ["reduce", "gather_aclnn", "add_dynamic", "bad_descriptor"]
    assert done.returncode == 1 and rules["bad_descriptor"][0]["rule"] == "descriptor"
    assert "gather_aclnn (AllGatherMatmul): on the aclnn route" in done.stderr


def test_python_is_run_on_the_cases_of_a_model(run, tmp_path):
    cases, source = tmp_path / "nodes.jsonl", EXAMPLES / "mc2" / "matmul_reduce_scatter.py"
    cases.write_text(gentask("cases", MODELS / "tiling_offset.om").stdout)
    assert run("check", "--cases", cases)[0] == 1
    status, out = run("check", source, "--cases", cases)
    assert status == 0 and "differs from the model's" in out and "breaks tiling-offset" in out
    for command in "run", "explain", "simulate":
        assert "those recorded in 1 case" in run(command, source, "--cases", cases)[1]


def test_simulate_groups_like_runs_and_finds_a_hang(run, lossy):
    status, out = run("simulate", lossy)
    assert status == 0 and "the same for 2 more nodes" in out and "Ascend" not in out
    status, out = run("simulate", MODELS / "online_cache.om", "--node", "no_record")
    assert status == 1 and "no task records it" in out and "deadlock" in out
    status, out = run("simulate", MODELS / "submodels.om", "--node", "gather_aclnn")
    assert status == 0 and "not simulated" in out


def test_explain_shows_the_tasks_of_a_node(run):
    status, out = run("explain", MODELS / "bundle.om", "--node", "gather")
    assert status == 0 and "gather, task 1: aicpu_kfc" in out and "context_last" not in out


def test_logged_words_are_marked(run, tmp_path):
    node = "explain", MODELS / "right.om", "--node", "gather"
    assert run(*node, "--words", "1 2 3 4 5 6 7 8")[0] == 0
    log = tmp_path / "plog.log"
    log.write_bytes(b"\xd6\xd0 [AIC_INFO] args(0 to 7) after execute:1, 0, 3, 4, 5, 6, 7, 8.\r\n")
    status, out = run(*node, "--words", log)
    assert status == 1 and "HCCL context of group  <-- null" in out
    status, out = run(*node, "--task", "aicpu_kfc", "--words", "3601 2 3 4 5 6 7 8 9")
    assert status == 1 and "is_dyn=0  <-- differs" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("check right.om --node gathr", "did you mean 'gather'?"),
        ("check right.om --op Mul", "no Mul node"),
        ("check right.om --node add --op AllGatherMatmul", "no AllGatherMatmul node 'add'"),
        ("check right.om --op Data", "no task here that gentask can judge"),
        ("check right.om --soc Ascend950", "compiled for Ascend910B1"),
        ("check right.om --cases expected.jsonl", "--cases cannot go with a model"),
        ("check --cases right.om", "give the output of `gentask cases`"),
        ("check --cases expected.jsonl --node add", "--node is for a compiled model"),
        ("explain right.om --words 1", "Name a model's node with --node"),
        ("explain submodels.om --node gather_aclnn --words 1", "aclnn"),
        ("explain lost.om", "lost.om: cannot read it"),
        ("run right.om", "this is a compiled model"),
    ],
)
def test_a_wrong_choice_is_refused(run, monkeypatch, arguments, message):
    monkeypatch.chdir(MODELS)
    status, out = run(*arguments.split())
    assert status == 2 and message in out


@pytest.mark.parametrize("command", ["check", "explain", "simulate", "cases"])
@pytest.mark.parametrize(
    ("name", "data", "what"),
    [
        ("m.om2", b"PK\x03\x04\x14\0", "`.om2`"),
        ("m.om", bytes(range(7, 250)), "encrypted"),
        ("m.om", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("ge_proto_00042_Build.txt", b'graph {\r\n  name: "g"\r\n  op {\r\n', "graph dump"),
        ("ge_onnx_00042_Build.pbtxt", b'ir_version: 7\nproducer_name: "ge"\n', "graph dump"),
        ("m.json", b'{\n  "attr": [\n    {\n      "key": "a"', "JSON that ATC makes"),
        ("plog-7.log", b"ATC start\n[INFO] GE(7,atc):2026-01-02 [a.cc:1] x\n", "log of CANN's own"),
    ],
)
def test_another_file_of_a_build_is_named(run, tmp_path, command, name, data, what):
    (tmp_path / name).write_bytes(data)
    status, out = run(command, tmp_path / name)
    assert status == 2 and what in out
    assert ("git lfs pull" if what == "Git LFS" else "`.om` file") in out


def test_a_kernel_of_the_config_does_not_make_use_of_a_typed_macro(run, lossy, tmp_path):
    (tmp_path / "gentask.toml").write_text("kernel = 'kernel.cpp'")
    status, out = run("check", lossy, "-D", "X")
    assert status == 2 and "-D cannot go with a model" in out
