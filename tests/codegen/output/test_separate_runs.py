"""Several sources and several runs in one tree."""

import shutil
import sys

import pytest

from support import gentask

CMAKE = "--emit", "impl,cmake"


@pytest.fixture
def two(project):
    project.operator("ops/a.py", "OpA")
    project.operator("ops/b.py", "OpB")
    return project


def test_one_operator_leaves_the_whole_tree_as_it_was(two):
    two.generate("ops", *CMAKE)
    before = two.files()
    for arguments in (["ops", "--op", "OpA"], ["ops/b.py"]):
        assert two.generate(*arguments, *CMAKE)[0] == 0
        assert two.files() == before


@pytest.mark.parametrize(
    "runs",
    [
        [["ops/a.py"], ["ops/b.py"]],
        [["ops", "--op", "OpB"], ["ops", "--op", "OpA"]],
    ],
)
def test_each_run_adds_to_the_cmake(two, runs):
    for arguments in runs:
        two.generate(*arguments, *CMAKE)
    text = two.read("out/gentask.cmake")
    assert "op_a_gen_task.cpp" in text and "op_b_gen_task.cpp" in text
    repeated = "".join(line for line in text.splitlines() if "_gentask(generate" in line)
    assert all(arguments[-1] in repeated for arguments in runs)
    assert [two.generate(*arguments, *CMAKE, "--check")[0] for arguments in runs] == [0, 0]


def test_the_cmake_keeps_the_hand_written_sources_of_another_run(two):
    extern = '\n@ge.extern("N", header="n.h", source="n.cpp")\ndef n() -> int:\n    return 1\n'
    two.operator("ops/a.py", "OpA", "tasks[-1].set_block_dim(n())\n" + extern)
    two.write("ops/n.cpp", "")
    two.generate("ops/a.py", *CMAKE)
    two.generate("ops/b.py", *CMAKE)
    assert "ops/n.cpp" in two.read("out/gentask.cmake")
    two.write("ops/a.py", "broken(")
    assert two.generate("ops/b.py", *CMAKE, "--check")[0] == 0


def test_sources_of_one_name_do_not_call_each_others_files_left_over(project):
    options = "--layout", "ops-transformer"
    for name in ("a", "b"):
        project.operator(f"op_{name}/op_graph/gen_task.py", f"Op{name.upper()}")
        project.generate(f"op_{name}/op_graph/gen_task.py", *options, folder=".")
    assert project.generate("op_a/op_graph/gen_task.py", *options, "--check", folder=".")[0] == 0


@pytest.mark.parametrize("is_broken", [False, True])
def test_a_copy_does_not_replace_the_originals_file(two, is_broken):
    two.generate("ops/a.py")
    two.operator("copy.py", "OpA", "tasks[-1].set_block_dim(7)")
    if is_broken:
        two.write("ops/a.py", "broken(")
    before = two.files()
    status, message = two.generate("copy.py")
    assert (status, two.files()) == (2, before)
    assert "comes from ops/a.py" in message
    assert two.generate("copy.py", "--force")[0] == 0


def test_a_file_that_imports_the_operator_is_no_rival(two):
    two.write("ops/both.py", "from a import op\n")
    two.generate("ops/a.py")
    assert two.generate("ops/both.py", "--check")[0] == two.generate("ops/both.py")[0] == 0


def test_a_source_that_moved_takes_its_file_along(two):
    two.generate("ops/a.py")
    shutil.move(two.folder / "ops", two.folder / "python")
    assert two.generate("python/a.py", "--check")[0] == two.generate("python/a.py")[0] == 0
    assert "from ../python/a.py" in two.read("out/op_a_gen_task.cpp")


@pytest.mark.parametrize("source", ["ops", "ops/a.py"])
def test_the_files_of_a_renamed_operator_are_removed(two, source):
    two.generate("ops", "--emit", "all")
    two.operator("ops/a.py", "OpC")
    assert "op_a_gen_task.cpp is left over" in two.generate(source, "--check")[1]
    assert "removed out/op_a_gen_task.cpp: OpA is gone" in two.generate(source)[1]
    assert not [name for name in two.files() if name.startswith("op_a")]
    assert "op_a" not in two.read("out/gentask.cmake")


def test_the_source_of_an_operator_without_callbacks_is_removed(two):
    two.generate("ops")
    two.write("ops/a.py", two.read("ops/a.py").replace("@op.generate_task", ""))
    assert "removed out/op_a_gen_task.cpp: OpA has no callbacks" in two.generate("ops")[1]


@pytest.mark.parametrize("doubt", ["--op", "edited", "deleted"])
def test_in_doubt_a_file_is_only_called_left_over(two, doubt):
    two.generate("ops")
    two.operator("ops/a.py", "OpC")
    if doubt == "edited":
        two.write("out/op_a_gen_task.cpp", "// mine\n" + two.read("out/op_a_gen_task.cpp"))
    if doubt == "deleted":
        (two.folder / "ops/a.py").unlink()
    options = ["--op", "OpB"] * (doubt == "--op")
    status, output = two.generate("ops", *options)
    assert (status, "op_a_gen_task.cpp" in two.files()) == (0, True)
    assert "warning: out/op_a_gen_task.cpp is left over: OpA is gone" in output
    assert two.generate("ops", *options, "--check")[0] == 1


@pytest.mark.parametrize("text", ["broken(", "nothing = None"])
def test_another_sources_file_is_for_its_own_run(two, text):
    two.generate("ops")
    two.write("ops/a.py", text)
    before = two.files()
    status, output = two.generate("ops/b.py")
    assert (status, two.files(), "left over" in output) == (0, before, False)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_the_path_of_a_source_need_not_be_utf8(project):
    source = "\udcb2\udce2/\udcb2\udce2.py"  # in GBK
    project.operator(source, "OpA")
    assert project.generate(source, *CMAKE)[0] == 0
    assert project.generate(source, *CMAKE, "--check")[0] == 0
    assert r'"\262\342.py"' in project.read("out/op_a_gen_task.cpp")
    assert b"/../\xb2\xe2/\xb2\xe2.py" in project.files()["gentask.cmake"]


FACTORY = """\
from gentask import ge

def define(number):
    op = ge.Operator("OpA", [ge.Input("x")], [], [ge.Attr("n", int, number)])
    op.generate_task(lambda context, tasks: tasks[-1].set_block_dim(number))
    return op
"""


@pytest.mark.parametrize("emit", ["impl", "regop", "opdef"])
def test_operators_from_one_factory_are_rivals_if_they_differ(project, emit):
    project.write("factory.py", FACTORY)
    for name, number in (("first", 1), ("same", 1), ("other", 2)):
        project.write(f"{name}.py", f"import factory\nop = factory.define({number})\n")
    assert project.generate("first.py", "--emit", emit)[0] == 0
    before = project.files()
    assert project.generate("same.py", "--emit", emit)[0] == 0
    status, message = project.generate("other.py", "--emit", emit)
    assert (status, project.files()) == (2, before)
    assert "comes from first.py" in message


def test_an_edited_cmake_that_lacks_a_new_source_is_a_warning(two):
    two.generate("ops/a.py", *CMAKE)
    two.write("out/gentask.cmake", "# mine\n" + two.read("out/gentask.cmake"))
    assert "warning" not in two.generate("ops/a.py")[1]
    status, output = two.generate("ops/b.py")
    assert status == 0 and "edited by hand, and does not list op_b_gen_task.cpp" in output


@pytest.mark.parametrize("name", ["op_a_gen_task.cpp", "op_a_proto.h", "gentask_support.h"])
def test_a_loop_of_links_is_an_error(two, name):
    (two.folder / "out").mkdir()
    (two.folder / "out" / name).symlink_to(name)
    done = gentask("generate", "ops/a.py", "-o", "out", "--emit", "all", "--force")
    assert (done.returncode, name in done.stderr, "Traceback" in done.stderr) == (2, True, False)
