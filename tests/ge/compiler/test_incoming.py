"""The tasks that the compiler makes for a callback."""

import pytest

from gentask import ge
from gentask.ge.compiler import NotCompiledError

from support import each_vector

OP = ge.Operator("Sample", [ge.Input("x")], [ge.Output("y")])


def incoming(op=OP, **node):
    return ge.run(op, ge.Node(**node)).incoming


@each_vector("incoming")
def test_the_format_is_real_ges(case):
    op = ge.Operator.from_json(case["op"])
    if case["incoming"] is None:
        with pytest.raises(NotCompiledError, match="folded_with_desc needs the IR form"):
            incoming(op, **case["node"])
    else:
        assert [task.args_format for task in incoming(op, **case["node"])] == [case["incoming"]]


@pytest.mark.parametrize(
    ("sizes", "tail"), [([], "{t}"), ([1], "{ws0*}{t}"), ([1, 0, 3], "{ws0*}{ws1*}{ws2*}{t}")]
)
def test_the_format_follows_the_workspaces_that_calc_op_param_leaves(sizes, tail):
    op = OP.with_callbacks(lambda context: context.set_workspace_bytes(sizes), None)
    assert incoming(op, workspaces=[8, 8])[0].args_format == "{i0*}{o0*}" + tail


def test_the_task_follows_the_attributes_that_calc_op_param_sets():
    def calc(context):
        context.set_int_attr_val("tvm_blockdim", 3)
        context.set_int_attr_val("globalworkspace_type", 0)

    (task,) = incoming(OP.with_callbacks(calc, None))
    assert (task.block_dim, task.args_format) == (3, "{i0*}{o0*}{ws0*}{t}{overflow_addr}")


def test_a_memset_comes_first_and_has_no_format():
    assert [task.args_format for task in incoming(memset=True)] == ["", "{i0*}{o0*}{ws0*}{t}"]


@pytest.mark.parametrize(
    ("core_type", "node", "blocks"),
    [
        ("MIX_VECTOR_CORE", {}, [8, 7]),
        ("MIX_VECTOR_CORE", {"attrs": {"tvm_blockdim": 10}}, [6, 4]),
        ("MIX_AICORE", {"attrs": {"tvm_blockdim": 10}}, [10, 7]),
        ("MIX_VECTOR_CORE", {"attrs": {"tvm_blockdim": 8}}, [8]),
        ("MIX_VECTOR_CORE", {"attrs": {"tvm_blockdim": 15}, "dynamic_graph": True}, [15]),
        ("AiCore", {"attrs": {"tvm_blockdim": 15}}, [15]),
    ],
)
def test_a_kernel_is_split_if_it_has_more_blocks_than_ai_cores(core_type, node, blocks):
    tasks = incoming(soc="Ascend310P3", compile={"coreType": core_type}, **node)
    assert [task.block_dim for task in tasks] == blocks
    assert len({task.args_format for task in tasks}) == 1


@pytest.mark.parametrize(
    ("node", "reason"),
    [
        ({"compile": {"optional_input_mode": "gen_placeholder"}}, "mean 'optionalInputMode'"),
        ({"compile": {"optionalInputMode": "placeholder"}}, "did you mean '(gen|no)_placeholder'"),
        ({"compile": {"coreType": "mix"}}, "did you mean 'MIX'"),
        ({"compile": {"compileInfo": False}}, "compileInfo: expected `object"),
        ({"memset": True, "tasks": []}, "cannot go with node.tasks"),
    ],
)
def test_a_setting_is_never_ignored(node, reason):
    with pytest.raises(ge.InputError, match=reason):
        ge.Node(**node)
