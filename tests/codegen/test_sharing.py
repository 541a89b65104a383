"""One body for many operators, and hand-written C++ in the middle of a translated callback."""

import pytest

from gentask import ge

from support import gentask, json_lines

SOURCE = """
from gentask import ge
from .helpers import BLOCKS

@ge.extern("legacy::AddWait", header="legacy.h", source="legacy.cpp")
def add_wait(context: ge.Context, tasks: list[ge.KernelLaunchInfo], group: str) -> None:
    if not group:
        raise ge.GenTaskError("no group", 5)
    tasks.insert(0, ge.KernelLaunchInfo.create_hcom_wait_task(context, group))

@ge.extern(header="legacy.h")
def Scale(task: ge.KernelLaunchInfo, factor: int) -> int:
    task.set_block_dim(task.block_dim * factor)
    return task.block_dim

def define(name, group):
    op = ge.Operator(name)

    @op.generate_task
    def callback(context, tasks, factor=BLOCKS[name]):
        before = tasks[-1]
        add_wait(context, tasks, group)
        before.set_block_dim(99)  # no longer in the list, on either side
        tasks[-1].set_args_format(f"{op.type} {Scale(tasks[-1], factor)}")

    return op

OPERATORS = [define("First", "group"), define("Second", "")]
"""
HEADER = """
#include "graph/kernel_launch_info.h"
namespace legacy {
ge::graphStatus AddWait(const gert::ExeResGenerationContext *context,
                        std::vector<std::vector<uint8_t>> &tasks, const std::string &group);
}
inline uint32_t Scale(ge::KernelLaunchInfo &task, int64_t factor) {
  task.SetBlockDim(task.GetBlockDim() * factor);
  return task.GetBlockDim();
}
"""
IMPLEMENTATION = """
#include "legacy.h"
ge::graphStatus legacy::AddWait(const gert::ExeResGenerationContext *context,
    std::vector<std::vector<uint8_t>> &tasks, const std::string &group) {
  if (group.empty()) return 5;
  auto wait = ge::KernelLaunchInfo::CreateHcomWaitTask(context, group.c_str());
  tasks.insert(tasks.begin(), wait.Serialize());
  return ge::GRAPH_SUCCESS;
}
"""


def test_closures_and_externs_agree_until_the_cpp_drifts(tmp_path):
    package = tmp_path / "my_ops"
    package.mkdir()
    files = {
        "__init__.py": "",
        "helpers.py": "BLOCKS = {'First': 2, 'Second': 3}",
        "ops.py": SOURCE,
    }
    for name, text in (files | {"legacy.h": HEADER, "legacy.cpp": IMPLEMENTATION}).items():
        (package / name).write_text(text)
    verify = "verify", package, "--cases", "-", "--json"

    first, second = json_lines(gentask(*verify, input="{}"))
    assert first["agrees"] and first["tasks"][1]["args_format"] == "First 16"
    assert second["agrees"] and second["status"] == 5

    (package / "legacy.cpp").write_text(IMPLEMENTATION.replace("tasks.begin()", "tasks.end()"))
    assert gentask(*verify, input="{}").returncode == 1


@pytest.mark.parametrize(("name", "header"), [("f(); g", "a.h"), ("f", 'a.h"\n#define X')])
def test_an_externs_names_stay_names(name, header):
    with pytest.raises(ge.InputError):
        ge.extern(name, header=header)(lambda: None)
