import json
import os

import pytest

from support import EXAMPLES, VECTORS, gentask, json_lines, vectors

MISTAKE = EXAMPLES / "mistakes" / "vendor_formula.py"
PLAIN = """
from gentask import ge

op = ge.Operator(
    "Scale",
    inputs=[ge.Input("x"), ge.Input("bias", kind="optional")],
    outputs=[ge.Output("y")],
    attrs=[ge.Attr("mode", str, default="")],
    socs=["Ascend910B", "Ascend310P"],
)
"""
KERNEL = "__global__ __aicore__ void scale(GM_ADDR x, %sGM_ADDR y, GM_ADDR ws, GM_ADDR t) {}"
CPP = """
#include <cstring>
#include "exe_graph/runtime/exe_res_generation_context.h"
#include "graph/kernel_launch_info.h"
#include "register/op_impl_registry.h"
#include "mistake.h"

static ge::graphStatus Generate(const gert::ExeResGenerationContext *context,
                                std::vector<std::vector<uint8_t>> &tasks) {
    const char *mode = context->GetAttrs()->GetStr(0);
    if (std::strcmp(mode, "crash") == 0) {
        return tasks.data()[tasks.capacity()].size();
    }
    if (std::strcmp(mode, "lose") == 0) {
        auto task = ge::KernelLaunchInfo::LoadFromData(context, tasks.back());
        task.SetArgsFormat(PREFIX FORMAT);
        tasks.back() = task.Serialize();
    }
    return 0;
}
IMPL_OP(Scale).GenerateTask(Generate);
"""


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "my ops" / "scale.py"
    path.parent.mkdir()
    path.write_text(PLAIN)
    return path


def rules(line):
    return {finding["rule"] for finding in line["findings"]}


def test_the_vendors_formula_is_reported_once_with_a_case_that_shows_it_again():
    done = gentask("check", MISTAKE)
    assert (done.returncode, done.stdout.count("error[tiling-offset]")) == (1, 1)
    case = done.stdout.partition("case: ")[2].splitlines()[0]
    assert len(json.loads(case)["node"]["workspaces"]) == 2
    again = gentask("check", MISTAKE, "--cases", "-", input=case)
    assert done.stdout.splitlines()[0] in again.stdout


def test_the_examples_get_no_error_on_any_variant():
    done = gentask("check", EXAMPLES / "mc2", "--json")
    lines = json_lines(done)
    assert (done.returncode, len({line["op"] for line in lines})) == (0, 26)
    assert set().union(*map(rules, lines)) == {"repeated-slot"}


def test_json_lines_are_valid_input_and_do_not_depend_on_the_hash_seed():
    command = "check", EXAMPLES / "mc2", "--op", "MoeDistributeDispatchV2", "--json"
    first, second = (
        gentask(*command, env=os.environ | {"PYTHONHASHSEED": seed}).stdout for seed in "12"
    )
    assert '"comm_alg": "fullmesh_v2"' in first
    assert first == second == gentask(*command, "--cases", "-", input=first).stdout


def test_on_the_recorded_nodes_the_examples_fail_only_where_upstream_loses_a_format():
    cases = [case for case in vectors("mc2") if case["node"]["attached_streams"]]
    given = "\n".join(map(json.dumps, cases))
    lines = json_lines(gentask("check", EXAMPLES / "mc2", "--cases", "-", "--json", input=given))
    for line in lines:
        errors = {found["rule"] for found in line["findings"] if found["severity"] == "error"}
        is_lost = line["status"] == 0 and line.get("right", {}).get("status") == "failure"
        assert errors == ({"callback-fails"} if is_lost else set()), line["id"]


def test_a_warning_does_not_fail():
    done = gentask("check", EXAMPLES / "all_gather_matmul.py")
    assert (done.returncode, done.stdout.count("warning[repeated-slot]")) == (0, 1)


HASHED = """
import zlib

@op.generate_task
def generate(context, tasks):
    if zlib.crc32(context.get_str_attr_val("mode").encode()) == 0x8FDCF576:
        tasks[-1].set_block_dim(1)
"""


def test_unreached_code_is_an_error_until_an_example_reaches_it(source):
    source.write_text(PLAIN + HASHED)
    text, lines = gentask("check", source), json_lines(gentask("check", source, "--json"))
    assert (text.returncode, "error[unreached-code]" in text.stdout) == (1, True)
    assert "it depends on the attribute mode" in text.stdout
    [found] = [finding for line in lines for finding in line["findings"]]
    assert (found["rule"], found["line"]) == ("unreached-code", 16)
    source.write_text(PLAIN + HASHED + 'op.example(attrs={"mode": "ring"})')
    assert gentask("check", source).returncode == 0


def test_without_source_the_cases_own_tasks_are_judged():
    done = gentask("check", "--cases", VECTORS / "faults.jsonl", "--json")
    assert [rules(line) for line in json_lines(done)] == [
        set(c["finds"]) for c in vectors("faults")
    ]
    assert done.returncode == 1


def test_a_case_with_nothing_to_judge_is_refused():
    done = gentask("check", "--cases", VECTORS / "layout.jsonl")
    assert done.returncode == 2
    assert "layout.jsonl:1: the case has no `tasks`" in done.stderr


def test_a_silenced_rule_passes_and_its_reason_is_shown(tmp_path):
    source = tmp_path / "op.py"
    source.write_text(MISTAKE.read_text() + 'op.silence("tiling-offset", reason="One workspace.")')
    done = gentask("check", source)
    assert (done.returncode, "silences tiling-offset: One workspace." in done.stdout) == (0, True)


def test_a_kernel_is_checked_for_an_operator_without_callbacks(source):
    kernel = source.with_name("scale.cpp")
    kernel.write_text(KERNEL % "GM_ADDR bias, ")
    done = gentask("check", source, "--kernel", kernel)
    assert (done.returncode, "kernel expects" in done.stdout) == (0, True)
    kernel.write_text(KERNEL % "")
    done = gentask("check", source, "--kernel", kernel)
    assert (done.returncode, done.stdout.count("error[kernel-signature]")) == (1, 1)
    assert "(not declared)" in done.stdout


def test_cpp_callbacks_are_judged_and_a_sanitizer_report_is_an_error(source):
    cpp = source.with_name("scale.cpp")
    cpp.write_text(CPP)
    headers = source.parent / "headers"
    headers.mkdir()
    (headers / "mistake.h").write_text('#define FORMAT "{i0*}"\n')
    done = gentask("check", source, "--cpp", cpp, "-I", headers, "-D", 'PREFIX=""', "--json")
    by_mode = {}
    for line in json_lines(done):
        by_mode.setdefault(line["node"].get("attrs", {}).get("mode"), set()).update(rules(line))
    assert by_mode[None] == set()
    assert by_mode["lose"] == {"missing-slot"}
    assert by_mode["crash"] == {"callback-fails"}
    assert done.returncode == 1
    assert "AddressSanitizer" in done.stdout


def test_a_prototype_is_enough_for_a_kernels_signature(tmp_path):
    ports = ".INPUT(x, TensorType::ALL()).OUTPUT(y, TensorType::ALL())"
    (tmp_path / "neg.h").write_text(f"REG_OP(Neg){ports}.OP_END_FACTORY_REG(Neg)")
    for parameters, status in ("x y work tiling", 0), ("x y tiling", 1):
        listed = ", ".join(f"GM_ADDR {name}" for name in parameters.split())
        (tmp_path / "neg.cpp").write_text(f"__global__ __aicore__ void neg({listed}) {{}}")
        assert gentask("check", "neg.h", "--kernel", "neg.cpp", cwd=tmp_path).returncode == status
