"""Callbacks in a tree: C++ with the project's own headers and helpers, and Python."""

import pytest

from gentask.checks.project import Coverage, Part

from support import gentask
from trees import GROUP, ON_A2, PORTS, operator, write

pytestmark = pytest.mark.xdist_group("project-callbacks")

SHARED = {
    "CMakeLists.txt": "",
    "mc2/CMakeLists.txt": "",
    "mc2/common/utils/own_log.h": '#include "log/log.h"\n#include "tiling/tiling_api.h"\n',
    "mc2/common/inc/helper.h": """#include "register/op_impl_registry.h"
        struct Helper { static ge::graphStatus Add(const gert::ExeResGenerationContext *,
                                                   std::vector<std::vector<uint8_t>> &); };""",
    "mc2/common/src/a_stub.cpp": """#include "helper.h"
        ge::graphStatus Helper::Add(const gert::ExeResGenerationContext *,
                                    std::vector<std::vector<uint8_t>> &) { return 1; }""",
    "mc2/common/src/contexts.cpp": """#include "helper.h"
        #include "graph/kernel_launch_info.h"
        #include "own_log.h"
        ge::graphStatus Helper::Add(const gert::ExeResGenerationContext *context,
                                    std::vector<std::vector<uint8_t>> &tasks) {
          auto core = ge::KernelLaunchInfo::LoadFromData(context, tasks.back());
          OP_LOGD(context, "adding %d context", 1);
          const char *format = (std::string(core.GetArgsFormat()) + "{hi.hcom0*}").c_str();
          core.SetArgsFormat(format);
          return ge::GRAPH_SUCCESS;
        }""",
}
CALLBACK = """#include "helper.h"
    #include "register/tilingdata_base.h"
    #include "tiling/platform/platform_ascendc.h"
    BEGIN_TILING_DATA_DEF(Data) TILING_DATA_FIELD_DEF(uint32_t, cores); END_TILING_DATA_DEF;
    static ge::graphStatus Tile(gert::TilingContext *c) {
      Data data;
      data.set_cores(platform_ascendc::PlatformAscendC(c->GetPlatformInfo()).GetCoreNum());
      return c->SetBlockDim(c->GetInputShape(0)->GetStorageShape().GetDim(0));
    }
    #ifdef BUILD_OPEN_PROJECT
    IMPL_OP(Share).Tiling(Tile).InputsDataDependency({0}).GenerateTask(Helper::Add);
    #else
    IMPL_OP_CT(Share).GenerateTask(Closed);
    #endif"""
FILE = "mc2/share/op_graph/share_gen_task.cpp"
SHARE = operator("Share", "mc2", PORTS + GROUP + ON_A2, clauses=None)
PYTHON = """from gentask import ge
from gentask.ge import recipes
op = ge.load_prototype("op_host/share_def.cpp", "Share")
op.calc_op_param(recipes.request_kfc_stream)
op.generate_task(recipes.add_kfc_server)
"""


def test_a_callback_is_built_with_its_helpers_and_a_broken_one_stops_no_other(check, found):
    broken = {"mc2/bad/op_graph/bad_gen_task.cpp": "int x = y;\nIMPL_OP(Bad).GenerateTask(f);"}
    reports = check(SHARED | SHARE | {FILE: CALLBACK} | operator("Bad", "mc2") | broken)
    (finding,) = reports["Share"].findings
    assert "use after free" in finding.reason
    assert str(finding.location) == "mc2/common/src/contexts.cpp:9"
    assert found(reports["Bad"]) == [f"error[not-checked] {next(iter(broken))}:1"]
    assert "does not compile" in next(iter(reports["Bad"].findings)).reason
    # A file that is named gets the same help.
    done = gentask("run", "mc2/share/op_host/share_def.cpp", "--cpp", FILE)
    assert "use after free" in done.stdout


def test_a_bad_log_line_hides_no_other_finding(check):
    helper = "mc2/common/src/contexts.cpp"
    text = SHARED[helper].replace('%d context", 1', '%s", std::string()')
    text = text.replace("core.SetArgsFormat(format);", "")
    findings = check(SHARED | SHARE | {FILE: CALLBACK, helper: text})["Share"].findings
    assert {"callback-fails", "context-missing"} <= {finding.rule for finding in findings}


def test_two_registrations_of_one_callback(check, found):
    other = {"plugins/more.cpp": "\nIMPL_OP(Share).InferShape(f).GenerateTask(g);"}
    report = check(SHARED | SHARE | {FILE: CALLBACK} | other)["Share"]
    (finding,) = report.findings
    assert finding.rule == "registered-twice" and report.coverage[Part.CALLBACKS] is Coverage.FAILED
    assert "plugins/more.cpp:2" in finding.message and f"{FILE}:11" in finding.message


def test_python_is_held_to_the_op_def_and_a_bad_file_stops_no_other(check, found, tmp_path):
    files = SHARE | {"mc2/share/share.py": PYTHON, "tools/build.py": "open('ran', 'w')"}
    report = check(files)["Share"]
    assert not report.findings and report.nodes > 1 and not (tmp_path / "ran").exists()

    files = {"mc2/bad.py": "import gentask\n1 / 0"}
    files["mc2/share/share.py"] = PYTHON.replace('"Share")', '"Share", groups=[])')
    reports = check(files)
    assert found(reports["bad.py"]) == ["error[not-checked] mc2/bad.py:2"]
    assert "error[prototype-mismatch] mc2/share/op_host/share_def.cpp:1" in found(reports["Share"])


def test_generated_cpp_beside_its_python_is_no_second_registration(check, tmp_path):
    write(tmp_path, SHARE | {"mc2/share/share.py": PYTHON})
    done = gentask("generate", "mc2/share/share.py", "-o", "mc2", "--layout", "ops-transformer")
    assert done.returncode == 0 and not check({})["Share"].findings


@pytest.mark.parametrize(
    ("file", "old", "new", "rule"),
    [
        (FILE, "recipes::add_kfc_server", "recipes::no_such_function", "not-checked"),
        (
            "mc2/common/op_graph/gentask_recipes.cpp",
            "libccl_kernel.so",
            "libmc2_server.so",
            "server-library",
        ),
    ],
)
def test_generated_cpp_that_was_edited_is_run(check, tmp_path, file, old, new, rule):
    write(tmp_path, SHARE | {"CMakeLists.txt": "", "mc2/share/share.py": PYTHON})
    gentask("generate", "mc2/share/share.py", "-o", "mc2", "--layout", "ops-transformer")
    text = (tmp_path / file).read_text()
    assert old in text
    findings = check({file: text.replace(old, new)})["Share"].findings
    assert [finding.rule for finding in findings] == [rule]


def test_an_operator_of_python_alone_meets_its_generated_cpp_anywhere(check, tmp_path):
    python = PYTHON.replace(
        'load_prototype("op_host/share_def.cpp", "Share")',
        'Operator("Share", [ge.Input("x")], [ge.Output("y")], [ge.Attr("group", str)])',
    )
    write(tmp_path, operator("Abs") | {"python/share.py": python})
    assert gentask("generate", "python", "-o", "generated").returncode == 0
    done = gentask("check", ".")
    assert done.stdout.endswith("2 operators: 0 errors, 0 warnings\n"), done.stdout

    assert gentask("generate", "python", "-o", "second_copy").returncode == 0
    assert [finding.rule for finding in check({})["Share"].findings] == ["registered-twice"]


def test_a_missing_header_comes_with_advice(check):
    source = '#include "graph/nowhere.h"\nIMPL_OP(Share).GenerateTask(f);'
    (finding,) = check(SHARE | {FILE: source})["Share"].findings
    assert finding.rule == "not-checked" and "folder with -I" in finding.reason
