import pytest

from gentask import ge
from gentask.checks.reports import check_case

HEAD = 'from gentask import ge\nop = ge.Operator("One", [ge.Input("x")], [ge.Output("y")])\n'
OTHER = 'other = ge.Operator("Two", [ge.Input("x")], [ge.Output("y")])\n'
LOOSE = "def generate_task(context, tasks): pass\n"


def found(folder, text, **others):
    """The operator, file and line of each finding."""
    for stem, source in {"ops": HEAD + text, **others}.items():
        (folder / f"{stem}.py").write_text(source)
    return [
        (op.type, finding.location.file.rpartition("/")[2], finding.location.line)
        for op in ge.load_operators(folder)
        for finding in check_case(ge.Case.of(op)).findings
    ]


@pytest.mark.parametrize(
    "text",
    [
        LOOSE,
        "def calc(ctx): ctx.set_workspace_bytes([])\n",
        "def f(c: ge.Context, t: list[ge.KernelLaunchInfo]) -> None: pass\n",
        LOOSE + "@op.generate_task\ndef real(context, tasks): pass\n",
    ],
)
def test_a_function_that_nothing_registers_is_named(tmp_path, text):
    assert found(tmp_path, text, unrelated=LOOSE) == [("One", "ops.py", 3)]


@pytest.mark.parametrize(
    "text",
    [
        LOOSE + "op.generate_task(generate_task)\n",
        LOOSE + "op.generate_task(globals()['generate_task'])\n",
        "def step(context, tasks): pass\n@op.generate_task\ndef g(c, t): step(c, t)\n",
        "def is_wide(context): return True\n",
        "def helper(context, name): pass\ndef main(arguments): pass\n",
    ],
)
def test_a_function_that_is_used_or_has_another_shape_is_not(tmp_path, text):
    assert found(tmp_path, text) == []


@pytest.mark.parametrize(
    "use",
    [
        "from ops import generate_task as g\nother.generate_task(g)",
        "import ops\nother.generate_task(ops.generate_task)",
    ],
)
def test_a_function_that_another_file_takes_is_used(tmp_path, use):
    assert found(tmp_path, LOOSE, more=f"from gentask import ge\n{OTHER}{use}") == []


def test_a_function_belongs_to_the_operator_above_it(tmp_path):
    assert found(tmp_path, OTHER + LOOSE) == [("Two", "ops.py", 4)]


def test_the_file_of_the_other_callback_is_searched_too(tmp_path):
    more = f"from ops import op\n{LOOSE}@op.calc_op_param\ndef calc(context): pass\n"
    assert found(tmp_path, "", more=more) == [("One", "more.py", 2)]


def test_groups_need_a_callback_unless_the_tasks_are_recorded():
    op = ge.Operator("One", [ge.Input("x")], [ge.Output("y")], [ge.Attr("group", str)])
    tasks = ge.run(op).to_json()["tasks"]

    def rules(case):
        return [finding.rule for finding in check_case(case).findings]

    assert rules(ge.Case.of(op)) == ["no-callback", "context-missing"]
    assert rules(ge.Case.of(op, tasks=tasks)) == ["context-missing"]


CPP = """
using Ctx = gert::ExeResGenerationContext *;
namespace ops {
static ge::Status Calc(Ctx context) { return 0; }  // Calc is not used here
ge::graphStatus Step(const gert::ExeResGenerationContext *c, std::vector<std::vector<uint8_t>> &t) {
  return 0;
}
uint32_t Generate(const gert::ExeResGenerationContext *c, Tasks &t) { return Step(c, t); }
static bool IsWide(Ctx context) { return true; }
}
"""


@pytest.mark.parametrize(
    ("registration", "other_file", "is_found"),
    [
        ("IMPL_OP(One).GenerateTask(ops::Generate);", "", True),
        ("IMPL_OP(One).CalcOpParam(ops::Calc).GenerateTask(ops::Generate);", "", False),
        ("#define BOTH CalcOpParam(Calc).GenerateTask(Generate)\nIMPL_OP(One).BOTH;", "", False),
        ("", "IMPL_OP(One).GenerateTask(ops::Generate);", False),
    ],
)
def test_a_cpp_function_that_nothing_registers_is_named(
    tmp_path, registration, other_file, is_found
):
    def callback(context, tasks):
        pass

    callback.cpp_files = (tmp_path / "one.cpp", tmp_path / "other.cpp")
    for file, text in zip(callback.cpp_files, (CPP + registration, other_file), strict=True):
        file.write_text(text)
    op = ge.Operator("One", [ge.Input("x")], [ge.Output("y")]).with_callbacks(None, callback)
    findings = check_case(ge.Case.of(op)).findings
    assert [(f.location.line, ".CalcOpParam(Calc)" in f.reason) for f in findings] == [
        (4, True)
    ] * is_found
