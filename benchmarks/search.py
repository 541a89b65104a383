"""What the search costs: against the first release, and as a callback compares more."""

import compileall
import io
import subprocess
import tarfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
FIRST_RELEASE = "8e7fd98"
FOLDERS = ("ge", "kernels", "codegen", "templates", "checks", "cli")

COMPARING = """
from gentask import ge
from gentask.ge import recipes

NAMES = [f"setting_{{number}}" for number in range({count})]
attributes = [ge.Attr("group", str), *(ge.Attr(name, int, default=0) for name in NAMES)]
op = ge.Operator("Comparing", [ge.Input("x")], [ge.Output("y")], attributes)
op.calc_op_param(recipes.request_kfc_stream)


@op.generate_task
def generate(context, tasks):
    flags = 0
{tests}
    recipes.insert_contexts(context, tasks)
    tasks[-1].set_args_format(f"{{tasks[-1].args_format}}{{{{#{{flags}}}}}}")
"""
TEST = """
    if context.get_int_attr_val("setting_{number}") == {number} + 2:
        flags |= 1 << {number}"""


def first_release(scratch: Path) -> Path:
    """A folder for $PYTHONPATH that has gentask as it was first released, out of git's history."""
    command = ["git", "archive", "--prefix=gentask/", FIRST_RELEASE, *FOLDERS]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(scratch / "release", filter="data")
    compileall.compile_dir(scratch / "release", quiet=1)
    return scratch / "release"


def comparing(scratch: Path, count: int) -> Path:
    """An operator whose callback compares this many attributes, each in a branch of its own."""
    file = scratch / f"comparing_{count}.py"
    tests = "".join(TEST.format(number=number) for number in range(count))
    file.write_text(COMPARING.format(count=count, tests=tests))
    return file
