import os

import pytest

from support import EXAMPLES, gentask

SUPPORT = "gentask_support.h", "gentask_support.cpp"
OPS = """\
from gentask import ge

first = ge.Operator("FirstOp", [ge.Input("x", dtypes="int8")], attrs=[ge.Attr("n", int, 1)])
bare = ge.Operator("Bare")


@first.generate_task
def widen(context: ge.Context, tasks: list[ge.KernelLaunchInfo]) -> None:
    tasks[-1].set_block_dim(4)
"""


@pytest.fixture
def generate(tmp_path):
    (tmp_path / "ops.py").write_text(OPS)
    return lambda *options, source="ops.py": gentask(
        "generate", source, "-o", "out dir", *options, cwd=tmp_path
    )


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_only_operators_with_callbacks_get_a_source(generate, tmp_path):
    assert generate().returncode == 0
    assert set(tree(tmp_path / "out dir")) == {"first_op_gen_task.cpp", *SUPPORT}
    assert "wrote" not in generate().stdout


@pytest.mark.parametrize(
    ("layout", "graph", "others"),
    [
        ("flat", "", {"first_op_def.cpp", "gentask.cmake", *SUPPORT}),
        (
            "msopgen",
            "op_graph/",
            {"op_host/first_op.cpp", *(f"op_graph/{n}" for n in ("gentask.cmake", *SUPPORT))},
        ),
        (
            "ops-transformer",
            "first_op/op_graph/",
            {"first_op/op_host/first_op_def.cpp", "gentask.cmake"}
            | {f"common/op_graph/{name}" for name in ("gentask_shared.cmake", *SUPPORT)},
        ),
    ],
)
def test_layouts(generate, tmp_path, layout, graph, others):
    generate("--emit", "all", "--layout", layout, "--op", "FirstOp")
    names = ("first_op_gen_task.cpp", "first_op_proto.h")
    assert set(tree(tmp_path / "out dir")) == {graph + name for name in names} | others


def test_output_depends_on_neither_the_folder_nor_the_hash_seed(tmp_path):
    for seed in ("1", "2"):
        (tmp_path / seed).mkdir()
        source = tmp_path / seed / "ops.py"
        source.write_bytes((EXAMPLES / "all_gather_matmul.py").read_bytes())
        env = os.environ | {"PYTHONHASHSEED": seed}
        gentask("generate", source, "-o", tmp_path / seed / "out", "--emit", "all", env=env)
    assert len(tree(tmp_path / "1" / "out")) == 8
    assert tree(tmp_path / "1") == tree(tmp_path / "2")


def test_check_reports_each_problem_and_writes_nothing(generate, tmp_path):
    out = tmp_path / "out dir"
    assert (generate("--check").returncode, out.exists()) == (1, False)
    generate("--emit", "impl,regop")
    assert generate("--emit", "impl", "--emit", "regop", "--check").returncode == 0
    (tmp_path / "ops.py").write_text(OPS.replace("(4)", "(5)").replace('"Bare"', '"Plain"'))
    (out / "first_op_proto.h").write_text("// mine\n" + (out / "first_op_proto.h").read_text())
    before = tree(out)
    done = generate("--emit", "impl,regop", "--check")
    assert (done.returncode, tree(out)) == (1, before)
    assert done.stdout.splitlines() == [
        "out dir/first_op_gen_task.cpp is stale",
        "out dir/first_op_proto.h was edited by hand",
        "out dir/plain_proto.h is missing",
        "out dir/bare_proto.h is left over: Bare is gone; delete the file",
    ]


def test_a_users_file_is_replaced_only_by_force(generate, tmp_path):
    (tmp_path / "out dir").mkdir()
    (tmp_path / "out dir" / "first_op_gen_task.cpp").write_text("mine")
    done = generate()
    assert (done.returncode, "--force" in done.stderr) == (2, True)
    assert tree(tmp_path / "out dir") == {"first_op_gen_task.cpp": b"mine"}
    assert generate("--force").returncode == generate("--check").returncode == 0


@pytest.mark.parametrize(
    ("options", "more", "message"),
    [
        (["--emit", "opdfe"], "", "did you mean 'opdef'"),
        (["--layout", "transformer"], "", "did you mean 'ops-transformer'"),
        (["--cann", "7"], "", "expected one of: 8.5.0"),
        (["--op", "First"], "", "did you mean 'FirstOp'"),
        ([], 'twin = ge.Operator("first_op")', "ops.py:10: FirstOp and first_op would share"),
        (
            ["--emit", "all"],
            'a = ge.Operator("A", attrs=[ge.Attr("t", "Tensor")])',
            "ops.py:10: A: an OpDef cannot declare",
        ),
    ],
)
def test_bad_input_writes_nothing(generate, tmp_path, options, more, message):
    (tmp_path / "ops.py").write_text(OPS + more)
    done = generate(*options)
    assert (done.returncode, (tmp_path / "out dir").exists()) == (2, False)
    assert message in done.stderr


def test_what_a_toolkit_would_reject_is_a_warning(generate, tmp_path):
    more = 'a = ge.Operator("A", [ge.Input("x")])\n'
    more += 'b = ge.Operator("B", attrs=[ge.Attr("n", "NamedAttrs")])\n'
    (tmp_path / "ops.py").write_text(OPS + more)
    assert "A's OpDef needs dtypes for x" in generate("--emit", "opdef", "--op", "A").stderr
    assert "ops.py:11: B's REG_OP needs GE's private" in generate("--emit", "regop").stderr


def test_an_edited_file_of_the_second_source_stops_the_first_too(generate, tmp_path):
    (tmp_path / "more.py").write_text(OPS.replace("FirstOp", "Second").replace("Bare", "Plain"))
    assert generate("more.py").returncode == 0
    (tmp_path / "ops.py").write_text(OPS.replace("(4)", "(5)"))
    (tmp_path / "out dir" / "second_gen_task.cpp").write_text("mine")
    before = tree(tmp_path / "out dir")
    done = generate("more.py")
    assert (done.returncode, "Nothing was written" in done.stderr) == (2, True)
    assert tree(tmp_path / "out dir") == before


def test_force_lets_the_second_source_take_an_operator_over(generate, tmp_path):
    for name in "old.py", "new.py":
        (tmp_path / name).write_text(OPS.replace("FirstOp", "Second").replace("Bare", "Plain"))
    assert generate(source="old.py").returncode == 0
    assert "comes from old.py" in generate("new.py").stderr
    assert generate("new.py", "--force").returncode == 0
    assert generate("new.py", "--check").returncode == 0


def test_a_refusal_in_the_second_source_stops_the_first_even_with_force(generate, tmp_path):
    second = OPS.replace("FirstOp", "Second").replace("Bare", "Plain")
    (tmp_path / "more.py").write_text(second.replace("(4)", "(id(tasks))"))
    done = generate("more.py", "--force")
    assert (done.returncode, "more.py:" in done.stderr) == (2, True)
    assert not (tmp_path / "out dir").exists()
