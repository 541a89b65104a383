"""A shared module is written once, and serves every run that writes into the tree."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from gentask import ge
from gentask.checks import cpp
from gentask.codegen import translate

from support import clang_format

COMMON = """\
from collections.abc import Callable
from dataclasses import dataclass

BLOCKS = 4


@dataclass(frozen=True)
class Size:
    blocks: int


def half(number):
    return number // 2


def pick(items, index):
    return items[index]


def area(size):
    return size.blocks * BLOCKS


def twice(function: Callable[[int], int], number):
    return function(function(number))
"""
OPS_TRANSFORMER = "--layout", "ops-transformer"


@pytest.fixture
def tree(project):
    def operator(name, value, more=""):
        body = f"tasks[-1].set_block_dim({value})\n\n\nimport common\n{more}"
        project.operator(f"ops/{name}.py", f"Op{name.upper()}", body)

    project.write("ops/common.py", COMMON)
    project.define = operator
    operator("a", "common.half(8) + BLOCKS", "from common import BLOCKS")
    operator("b", "common.area(common.Size(common.pick([2, 3], 1)))")
    return project


def built(project, folder="out"):
    return cpp.build(files=sorted((project.folder / folder).rglob("*.cpp")))


def changed(project, before):
    return {name for name, data in project.files().items() if before.get(name) != data}


@pytest.mark.parametrize("edit", [("BLOCKS = 4", "BLOCKS = 5"), ("number // 2", "number // 3")])
def test_editing_a_module_changes_its_unit_alone(tree, edit):
    tree.generate("ops")
    before = tree.files()
    tree.write("ops/common.py", "# One more line.\n" + COMMON.replace(*edit))
    tree.generate("ops")
    assert (
        {"gentask_common.cpp"}
        <= changed(tree, before)
        <= {"gentask_common.cpp", "gentask_common.h"}
    )


def test_separate_runs_give_the_files_of_one_run(tree):
    tree.generate("ops", *OPS_TRANSFORMER, folder="one")
    for name in "ba":
        tree.generate(f"ops/{name}.py", *OPS_TRANSFORMER)
    assert tree.files() == tree.files("one")
    assert [tree.generate(f"ops/{name}.py", *OPS_TRANSFORMER, "--check")[0] for name in "ab"] == [
        0,
        0,
    ]


def test_a_tree_of_awkward_neighbours_builds_and_agrees_after_a_formatter(tree):
    # One helper for other types, a module of the same name, and a name that the module has too.
    tree.define(
        "c",
        'len(common.pick(["ab", "c"], 0)) + area(common.Size(1))',
        "def area(size):\n    return 7",
    )
    tree.define(
        "d",
        "common.twice(common.half, 40) + common.twice(more, 0)",
        "def more(n):\n    return n + 1",
    )
    tree.define("e", "common.pick([2, 3], context.op_id + 5)")
    tree.write("other/common.py", "def half(number):\n    return number // 2 + 100\n")
    tree.write("other/f.py", tree.read("ops/b.py").replace("OpB", "OpF").replace("area", "half", 1))
    tree.write("other/f.py", re.sub(r"common.Size.*", "6))", tree.read("other/f.py")))
    sources = ["ops/e.py", "ops/c.py", "other/f.py", "ops/d.py", "ops/b.py", "ops/a.py"]
    for source in sources:
        status, output = tree.generate(source)
        assert status == 0, output
    style = "{BasedOnStyle: LLVM, ColumnLimit: 30}"
    clang_format(style, *tree.folder.glob("out/*.cpp"), *tree.folder.glob("out/*.h"))
    assert [tree.generate(source, "--check")[0] for source in sources] == [0] * 6
    assert "gentask_other_common.cpp" in tree.files()
    with built(tree) as program:
        cases = [ge.Case.of(ge.load_operators(source)[0]) for source in sources]
        failing, *others = (cpp.compare(program, case) for case in cases)
    assert [each.cpp.tasks[-1].block_dim for each in others] == [9, 103, 12, 12, 8]
    assert "common.py:17: index" in str(failing.cpp.failure)


def test_the_support_code_holds_only_what_is_used(tree):
    tree.generate("ops/b.py")
    before = tree.read("out/gentask_support.cpp")
    assert (
        "FloorDiv" not in before
        and "CreateFusionTask" not in before
        and "class Float" not in before
    )
    tree.generate("ops/a.py")
    assert "FloorDiv" in tree.read("out/gentask_support.cpp")


def test_a_licence_and_a_formatter_do_not_change_what_another_run_needs(tree):
    tree.write("licence.txt", "/*\n * Don't Round this Float.\n */")
    tree.define("a", "len(ge.ArgsFormatSerializer.deserialize('{t}')) >> len([[1]])")
    tree.generate("ops", "--header", "licence.txt")
    clang_format("{BasedOnStyle: Google, ColumnLimit: 20}", *tree.folder.glob("out/op_a*"))
    assert tree.generate("ops/b.py", "--header", "licence.txt", "--check")[0] == 0
    assert "class Float" not in tree.read("out/gentask_support.h")


def test_a_function_that_is_renamed_is_renamed_for_every_run(tree):
    tree.define("b", "common.half(2)")
    tree.generate("ops")
    for name in ("common", "a", "b"):
        tree.write(f"ops/{name}.py", tree.read(f"ops/{name}.py").replace("half", "halve"))
    assert "wrote out/op_b_gen_task.cpp" in tree.generate("ops/a.py")[1]


def test_a_unit_that_nothing_needs_is_removed(tree):
    tree.generate("ops", "--emit", "impl,cmake")
    tree.define("a", "1")
    tree.generate("ops/a.py")
    assert "gentask_common.cpp" in tree.files()
    tree.define("b", "2")
    assert "removed out/gentask_common.cpp" in tree.generate("ops/b.py")[1]
    assert "common" not in tree.read("out/gentask.cmake")


@pytest.mark.parametrize("header", [[], ["--header", "licence.txt"]])
def test_what_a_broken_source_needs_stays(tree, header):
    tree.write("licence.txt", "/* Ours. */")
    tree.generate("ops", *header)
    clang_format("Google", *tree.folder.glob("out/gentask_common.*"))
    before = tree.files()
    tree.write("ops/a.py", "broken(")
    assert (tree.generate("ops/b.py", *header)[0], tree.files()) == (0, before)
    tree.write("ops/common.py", COMMON.replace("* BLOCKS", "+ BLOCKS"))
    status, message = tree.generate("ops/b.py", *header)
    assert (status, tree.files()) == (2, before)
    assert "would lose half, which out/op_a_gen_task.cpp needs" in message


def test_ops_transformer_needs_one_line(tree):
    lists = "out/common/CMakeLists.txt"
    tree.write(lists, "# include(op_graph/gentask_shared.cmake)\n")
    status, output = tree.generate("ops", *OPS_TRANSFORMER)
    (line,) = re.findall(r"(?m)^include\(.*", output)
    assert (status, tree.generate("ops", *OPS_TRANSFORMER, "--check")[0]) == (0, 1)
    tree.write(lists, line)
    assert tree.generate("ops", *OPS_TRANSFORMER, "--check")[0] == 0
    tree.write(
        "out/CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.16)
        project(test CXX)
        set(BUILD_OPEN_PROJECT ON)
        set(OPGRAPH_NAME graph)
        function(add_gentask_modules)
            add_library(graph_gentask_obj OBJECT)
        endfunction()
        add_subdirectory(common)""",
    )
    cmake = Path(sys.executable).with_name("cmake")
    arguments = "-S", "out", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
    subprocess.run([cmake, *arguments], check=True, capture_output=True)
    commands = tree.read("build/compile_commands.json")
    assert "gentask_support.cpp" in commands and "gentask_common.cpp" in commands


def test_a_run_without_impl_lists_the_shared_files_that_are_there(tree):
    tree.generate("ops", "--emit", "impl,cmake")
    for name in ("a", "b"):
        tree.write(f"ops/{name}.py", tree.read(f"ops/{name}.py").replace("common", "helpers"))
    tree.write("ops/helpers.py", COMMON)
    assert tree.generate("ops", "--emit", "regop")[0] == 0
    listed = set(re.findall(r'/(\w+\.cpp)"', tree.read("out/gentask.cmake")))
    assert listed == {name for name in tree.files() if name.endswith(".cpp")}


@pytest.mark.parametrize(
    ("module", "emit", "name"),
    [
        ("y_gen_task", "impl", "gentask_y_gen_task.cpp"),
        ("y_proto", "regop", "gentask_y_proto.h"),
        ("y_def", "opdef", "gentask_y_def.cpp"),
    ],
)
@pytest.mark.parametrize("earlier", [None, "user.py", "named.py"])
def test_an_operator_and_a_module_cannot_share_a_file(project, module, emit, name, earlier):
    project.write(f"ops/{module}.py", COMMON)
    project.operator("ops/user.py", "User", f"{module}.half(8)\n\n\nimport {module}")
    project.operator("ops/named.py", "GentaskY")
    options = "--emit", f"impl,{emit}"
    if earlier:
        assert project.generate(f"ops/{earlier}", *options)[0] == 0
    before = project.files()
    later = {None: "ops", "user.py": "ops/named.py", "named.py": "ops/user.py"}[earlier]
    status, output = project.generate(later, *options, "--force")
    assert status == 2 and project.files() == before
    assert f"GentaskY and the module {module}.py would share the file {name}" in output


def test_translate_refuses_an_operator_with_the_file_name_of_its_module(project):
    project.write("y_gen_task.py", COMMON)
    project.operator("op.py", "GentaskY", "y_gen_task.half(8)\n\n\nimport y_gen_task")
    with pytest.raises(ge.InputError, match=r"would share the file gentask_y_gen_task\.cpp"):
        translate(ge.load_operators("op.py")[0])
