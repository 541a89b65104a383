"""Builds with a stand-in toolkit: the stand-in headers, and empty libraries of CANN's names."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gentask import templates

from support import gentask

BIN = Path(sys.executable).parent
LIBRARIES = "graph graph_base exe_graph register platform runtime unified_dlog c_sec rt2_registry"
OPS = """\
from gentask import ge

op = ge.Operator("First", [ge.Input("x")], attrs=[ge.Attr("a", str, "${X};")])


@ge.extern("Blocks", header="blocks.h", source="blocks.cpp")
def blocks() -> int:
    return 4


@op.generate_task
def widen(context: ge.Context, tasks: list[ge.KernelLaunchInfo]) -> None:
    tasks[-1].set_block_dim(blocks())
"""
PROJECT = """\
cmake_minimum_required(VERSION 3.16)
project(test CXX)
add_compile_options(-fno-exceptions)
include(out/gentask.cmake)
"""


def cmake(*arguments, cwd, path=os.environ["PATH"]):
    env = os.environ | {"ASCEND_HOME_PATH": str(cwd.parent / "toolkit"), "PATH": path}
    done = subprocess.run([BIN / "cmake", *arguments], cwd=cwd, env=env, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    return done.stdout.decode()


@pytest.fixture
def project(tmp_path):
    shutil.copytree(templates.FOLDER / "standin" / "include", tmp_path / "toolkit" / "include")
    (tmp_path / "toolkit" / "lib64").mkdir()
    for name in LIBRARIES.split():
        (tmp_path / "toolkit" / "lib64" / f"lib{name}.a").write_text("!<arch>\n")
    python = tmp_path / "project" / "my (python) é"
    python.mkdir(parents=True)
    (python / "ops.py").write_text(OPS)
    (python / "blocks.h").write_text("#include <cstdint>\nint64_t Blocks();\n")
    (python / "blocks.cpp").write_text('#include "blocks.h"\nint64_t Blocks() { return 4; }\n')
    done = gentask("generate", python / "ops.py", "-o", python.parent / "out", "--emit", "all")
    assert done.returncode == 0, done.stderr
    return python.parent.rename(tmp_path / "moved project")


def test_a_library_builds_without_the_python(project):
    next(project.glob("*/ops.py")).unlink()
    (project / "CMakeLists.txt").write_text(PROJECT + "gentask_add_library(ops)\n")
    cmake("-S", ".", "-B", "build", cwd=project)
    log = cmake("--build", "build", "--verbose", cwd=project)
    assert (project / "build" / "libops.so").exists()
    for part in (
        "-D_GLIBCXX_USE_CXX11_ABI=0",
        "blocks.cpp",
        "first_proto",
        "-lgraph ",
        "-lplatform",
    ):
        assert part in log


def test_an_object_library_hands_its_libraries_to_the_final_link(project):
    targets = """
        set(CMAKE_POSITION_INDEPENDENT_CODE ON)
        add_library(proto OBJECT)
        add_library(package SHARED $<TARGET_OBJECTS:proto>)
        target_link_libraries(package PRIVATE proto)
        gentask_add_callbacks(proto)
    """
    (project / "CMakeLists.txt").write_text(PROJECT + targets)
    cmake("-S", ".", "-B", "build", "-G", "Unix Makefiles", cwd=project)
    link = (project / "build" / "CMakeFiles" / "package.dir" / "link.txt").read_text()
    assert "-lgraph " in link and "-lunified_dlog" in link and "toolkit/lib64" in link


def test_a_build_regenerates_when_the_python_changes(project):
    target = "add_library(own SHARED)\ntarget_link_libraries(own m)\ngentask_add_callbacks(own)\n"
    (project / "CMakeLists.txt").write_text(PROJECT + target)
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    cmake("-S", ".", "-B", "build", "-DGENTASK_REGENERATE=ON", cwd=project, path=path)
    source = next(project.glob("*/ops.py"))
    source.write_text(OPS.replace('"First"', '"Second"'))
    log = cmake("--build", "build", cwd=project)
    assert "second_gen_task.cpp.o" in log
    assert "first_gen_task.cpp.o" not in log


def test_a_path_stays_text_or_is_refused(tmp_path):
    def generate(name):
        (tmp_path / name).write_text('from gentask import ge\nop = ge.Operator("A")\n')
        return gentask("generate", name, "-o", ".", "--emit", "cmake", cwd=tmp_path)

    assert "CMake cannot use a path with ';'" in generate("a;b.py").stderr
    generate('${X} "#.py')
    echo = shutil.which("echo")
    script = ["-DGENTASK_REGENERATE=ON", f"-DGENTASK_EXECUTABLE={echo}", "-P", "gentask.cmake"]
    text = (tmp_path / "gentask.cmake").read_text()
    (tmp_path / "gentask.cmake").write_text(text.replace(" CONFIGURE_DEPENDS", ""))  # no build
    assert f'generate {tmp_path}/${{X}} "#.py -o' in cmake(*script, cwd=tmp_path)
