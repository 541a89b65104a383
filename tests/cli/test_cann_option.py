"""`--cann` decides the server's library, the SoCs and the calls."""

import pytest

from support import gentask, json_lines

OPS = """\
from gentask import ge
from gentask.ge import recipes

socs = ["Ascend910B", "Ascend950"]
op = ge.Operator("Ring", [ge.Input("x")], [ge.Output("y")], [ge.Attr("group", str)], socs=socs)
op.calc_op_param(recipes.request_kfc_stream)


@op.generate_task
def generate(context, tasks):
    recipes.add_kfc_server(context, tasks)
"""


@pytest.fixture
def run(tmp_path):
    def run(command, *options, text=OPS):
        (tmp_path / "ops.py").write_text(text)
        return gentask(command, "ops.py", *options, cwd=tmp_path)

    return run


@pytest.mark.parametrize(("release", "has_it"), [("9.0.0", False), ("9.1.0", True)])
def test_the_new_server_library_came_with_9_1(run, tmp_path, release, has_it):
    run("generate", "-o", "out", "--cann", release)
    code = "".join(path.read_text() for path in (tmp_path / "out").iterdir())
    assert ("libmc2_server.so" in code) == has_it
    assert run("check", "--cann", release).returncode == 0
    by_hand = """    if context.npu_arch == "3510":
        names = "libmc2_server.so", "Mc2ServerKernel"
        server = ge.KernelLaunchInfo.create_aicpu_kfc_task(context, *names)
        server.set_args_format(tasks[1].args_format)
        server.set_stream_id(tasks[1].stream_id)
        tasks[1] = server\n"""
    assert (
        "server-library" in run("check", "--cann", release, text=OPS + by_hand).stdout
    ) != has_it


def test_socs_that_the_release_lacks_are_skipped_aloud(run):
    done = run("check", "--cann", "8.5.0", "--json")
    assert done.returncode == 0 and "skipped Ring on Ascend950" in done.stderr
    assert json_lines(done) and "Ascend950" not in done.stdout
    done = run("check", "--cann", "8.5.0", text=OPS.replace('"Ascend910B", ', ""))
    assert done.returncode == 2 and "has none of the SoCs of Ring" in done.stderr


def test_check_refuses_a_call_that_the_release_lacks(run):
    done = run("check", "--cann", "8.5.0", text=OPS.replace("add_kfc_server", "fuse_with_ccu"))
    assert done.returncode == 2 and "ops.py:11: CANN 8.5.0 has no create_ccu_task" in done.stderr
