"""`verify` on generated C++, as it is and after someone has altered it."""

import os
import re
import shutil

import pytest

from gentask import codegen, ge
from gentask.checks.cpp import build, compare, verify
from gentask.checks.cpp.compiler import STANDIN
from gentask.checks.testing import Bench

from support import EXAMPLES, VECTORS, assert_recorded, gentask, json_lines, vectors

PYTHON = EXAMPLES / "all_gather_matmul.py"


def altered(text, pattern, replacement):
    changed = re.sub(pattern, replacement, text)
    assert changed != text, pattern
    return changed


def test_json_holds_the_results_of_the_cpp():
    done = gentask("verify", PYTHON, "--cases", VECTORS / "mc2.jsonl", "--json")
    recorded = {case["id"]: case for case in vectors("mc2") if case["op"] == "AllGatherMatmul"}
    assert [line["id"] for line in json_lines(done)] == list(recorded)
    for line in json_lines(done):
        assert line["agrees"] is True
        assert_recorded(line, recorded[line["id"]])
    assert done.returncode == 0


def test_a_toolkit_is_tried_too(tmp_path):
    shutil.copytree(STANDIN / "include", tmp_path / "include")
    (tmp_path / "include/graph/arg_desc_info.h").write_text("#error an older header\n")
    done = gentask("verify", PYTHON, env=os.environ | {"ASCEND_HOME_PATH": str(tmp_path)})
    assert done.returncode == 2
    assert "an older header" in done.stderr


def test_a_file_altered_after_generate_is_caught(tmp_path):
    gentask("generate", PYTHON, "-o", tmp_path)
    (source,) = tmp_path.glob("*_gen_task.cpp")
    source.write_text(altered(source.read_text(), "libmc2_server", "libmc3_server"))
    done = gentask("verify", PYTHON, "--cpp", source)
    assert done.returncode == 1
    assert "task 1: so_name differs\n  Python: 'libmc2_server.so'\n  C++:    'libmc3" in done.stdout


@pytest.mark.parametrize(
    ("pattern", "replacement", "difference"),
    [
        (r"(kWordsBeforeTensors = )2", r"\g<1>3", "task 1: args_format differs"),
        (r"Insert\(2, record", "Insert(0, record", "task 0: kind differs"),
        (r"kfc_stream", "own_stream", "stream 0: reuse_key differs"),
        (
            r'so_name = "libccl_kernel.so";',
            'so_name = ""; const char *kept = ge::AscendString("x").GetString(); so_name = kept;',
            "use after free",
        ),
    ],
)
def test_each_alteration_is_named(pattern, replacement, difference):
    (op,) = ge.load_operators(PYTHON)
    translation = codegen.translate(op)
    name = translation.source_name
    texts = translation.files | {name: altered(translation.files[name], pattern, replacement)}
    with build(texts) as program:
        assert difference in compare(program, ge.Case.of(op)).difference


def test_an_operator_without_python_callbacks_is_refused():
    with pytest.raises(ge.InputError, match="no Python callback"):
        verify([ge.Case.of(ge.Operator("Bare"))])


def test_operators_with_and_without_extern_cpp_share_a_program(tmp_path):
    (tmp_path / "dims.h").write_text("#include <cstdint>\nint64_t Dims();\n")
    (tmp_path / "dims.cpp").write_text('#include "dims.h"\nint64_t Dims() { return 5; }\n')
    (tmp_path / "ops.py").write_text(
        """
from gentask import ge

bare, op = ge.Operator("Bare"), ge.Operator("Calls")

@ge.extern("Dims", header="dims.h", source="dims.cpp")
def dims() -> int:
    return 4

@op.generate_task
def set_dims(context: ge.Context, tasks: list[ge.KernelLaunchInfo]) -> None:
    tasks[-1].set_block_dim(dims())
"""
    )
    shutil.copy(PYTHON, tmp_path)
    done = gentask("verify", tmp_path, "--cases", "-", "--json", input="{}")
    assert "skipped 1 operator with no callbacks" in done.stderr
    assert {(line["op"], line["difference"]) for line in json_lines(done)} == {
        ("AllGatherMatmul", None),
        ("Calls", "task 0: block_dim differs\n  Python: 4\n  C++:    5"),
    }


NEVER = """
from gentask import ge

op = ge.Operator("Never", attrs=[ge.Attr("ranks", int, 2)])

@op.generate_task
def refuse(context: ge.Context, tasks: list[ge.KernelLaunchInfo]) -> None:
    raise ge.GenTaskError("no")
"""


def test_variants_that_give_no_task_are_an_error(tmp_path, request):
    (tmp_path / "never.py").write_text(NEVER)
    done = gentask("verify", tmp_path / "never.py", "--json")
    assert done.returncode == 1
    assert "no task of Never was compared" in done.stderr
    assert all(line["agrees"] and line["verify_error"] for line in json_lines(done))
    (op,) = ge.load_operators(tmp_path / "never.py")
    with pytest.raises(AssertionError, match="no task of Never was compared"):
        Bench(request).assert_cpp_agrees(op)


def test_unreached_python_is_listed_and_fails_nothing(tmp_path):
    body = """ranks = (context.get_int_attr_val("ranks") or 0) % 1000003
    if (ranks * ranks % 1000003) * ranks % 999983 == 123457 and ranks * ranks % 999979 == 77:
        tasks[-1].set_block_dim(3)"""
    (tmp_path / "rare.py").write_text(NEVER.replace('raise ge.GenTaskError("no")', body))
    done = gentask("verify", tmp_path / "rare.py")
    assert done.returncode == 0
    assert re.search(r"No variant reached .*\n.*rare.py:\d+", done.stdout)
