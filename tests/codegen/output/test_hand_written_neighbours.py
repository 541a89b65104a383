"""What `generate` learns from the rest of a project."""

import pytest

GROUP = 'ge.Attr("group", str)'
OP_DEF = """\
class Ring : public OpDef {{
public:
    explicit Ring(const char *name) : OpDef(name)
    {{
        this->Input("{input}");
        this->Output("y");
        this->Attr("group").String();
        {more}
    }}
}};
OP_ADD(Ring);
"""
WITH_GROUP = 'this->MC2().HcclGroup("group");'


@pytest.mark.parametrize(
    "text",
    [
        "IMPL_OP(OpA).GenerateTask(Old);",
        "#ifdef OPEN\nIMPL_OP ( OpA )\n  .Tiling(T) // GBK: \udcb2\n  .GenerateTask(Old);\n#endif",
        "#if 0\n#if A\n#endif\n#else\nIMPL_OP_CT(OpA).GenerateTask(Old);\n#endif",
        "#define REGISTER(op) IMPL_OP(op).GenerateTask(Old)\nREGISTER(OpA);",
    ],
)
def test_a_second_registration_is_refused(project, text):
    project.operator("a.py", "OpA")
    project.write("out/op_a/training.cpp", "")
    (project.folder / "out/op_a/training.cpp").write_text(text, errors="surrogateescape")
    status, message = project.generate("a.py", "--force")
    assert (status, list(project.files())) == (2, ["op_a/training.cpp"])
    assert "training.cpp:" in message and "OpA's GenerateTask" in message


@pytest.mark.parametrize(
    "text",
    [
        "IMPL_OP(OpA).InferShape(Shapes).CalcOpParam(Calc);\nIMPL_OP(OpAb).GenerateTask(Other);",
        '// IMPL_OP(OpA).GenerateTask(Old);\nauto text = "IMPL_OP(OpA).GenerateTask(Old);";',
        "#if 0\n#ifdef A\n#else\nIMPL_OP(OpA).GenerateTask(Old);\n#endif\n#endif",
    ],
)
def test_other_registrations_are_normal(project, text):
    project.operator("a.py", "OpA")
    project.write("out/other.cpp", text)
    status, output = project.generate("a.py")
    assert (status, "warning" in output) == (0, False)


@pytest.mark.parametrize("suffix", [".h", ".hpp", ".hh", ".hxx", ".cc"])
def test_a_registration_is_found_in_any_cpp_file(project, suffix):
    project.operator("a.py", "OpA")
    project.write(f"out/old{suffix}", "IMPL_OP(OpA).GenerateTask(Old);")
    assert project.generate("a.py")[0] == 2


def test_the_file_that_is_replaced_is_no_second_registration(project):
    project.operator("a.py", "OpA")
    project.write("out/op_a_gen_task.cpp", "IMPL_OP(OpA).GenerateTask(Old);")
    assert project.generate("a.py", "--force")[0] == 0


def test_the_old_macro_is_a_warning(project):
    project.operator("a.py", "OpA")
    project.write("out/other.cpp", "IMPL_OP_CT(OpA).CheckSupport(Check);")
    assert "FFTS+" in project.generate("a.py")[1]


@pytest.mark.parametrize(
    ("input", "more", "status", "words"),
    [
        ("x", "", 2, f"put `{WITH_GROUP}` in its constructor"),
        ("x", WITH_GROUP + 'this->Input("z");', 2, "this OpDef has 2 inputs"),
        ("z", WITH_GROUP, 0, "but called 'z' in the OpDef"),
        ("x", WITH_GROUP, 0, '"multi_kernel")'),
        ("x", f"if (Has()) {WITH_GROUP}", 0, "cannot tell which groups"),
    ],
)
def test_the_op_def_of_the_project_must_give_the_kernel_its_words(
    project, input, more, status, words
):
    project.operator("ring.py", "Ring", attrs=GROUP)
    project.write("out/op_host/ring.cpp", OP_DEF.format(input=input, more=more))
    found, output = project.generate("ring.py", "--layout", "msopgen")
    assert found == status and words in output
    assert (len(project.files()) == 1) == (status == 2)


def test_replacing_an_op_def_says_what_is_lost(project):
    project.operator("ring.py", "Ring", attrs=GROUP)
    project.write("out/ring_def.cpp", OP_DEF.format(input="x", more="this->SetInferShape(Infer);"))
    status, output = project.generate("ring.py", "--emit", "impl,opdef", "--force")
    assert status == 0 and "will lack this SetInferShape" in output


def test_what_ops_transformers_cmake_would_skip_is_said(project):
    project.operator("a.py", "OpA")
    options = "--layout", "ops-transformer", "--emit", "impl,regop"
    project.write("out/op_a/op_host/CMakeLists.txt", "add_modules_sources() # OP_MC2_ENABLE ON")
    output = project.generate("a.py", *options)[1]
    assert "passes OP_MC2_ENABLE ON" in output and "add_graph_plugin_sources()" in output
    project.write("out/op_a/op_host/CMakeLists.txt", "add_modules_sources(OP_MC2_ENABLE\n ON)")
    project.write("out/op_a/op_graph/CMakeLists.txt", "add_graph_plugin_sources()")
    project.write("out/common/CMakeLists.txt", "include(op_graph/gentask_shared.cmake)")
    assert "the build skips" not in project.generate("a.py", *options)[1]
