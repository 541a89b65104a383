"""What GE does before, between and after the two callbacks."""

import json

import pytest

from gentask import ge
from gentask.ge import KernelLaunchInfo, recipes

from support import VECTORS, vectors

FAILED = 4294967295
KERNEL = {"kind": "aicore", "args_format": "{t}"}
WAIT = {"kind": "hcom_wait"}


def operator(calc=None, generate=None):
    op = ge.Operator("Sample", [ge.Input("x")], [ge.Output("y")], [ge.Attr("group", str)])
    return op.with_callbacks(calc, generate)


def add_wait_on_stream_9(context, tasks):
    tasks.insert(0, KernelLaunchInfo.create_hcom_wait_task(context))
    tasks[0].set_stream_id(9)


def test_incoming_tasks_have_the_recorded_bytes():
    irs = json.loads((VECTORS / "mc2_ops.json").read_text())
    for case in vectors("mc2"):
        tasks = ge.run(ge.Operator.from_json(irs[case["op"]]), ge.Node(**case["node"])).incoming
        assert [task.serialize().hex() for task in tasks] == case["tasks_in"]


def test_the_default_node():
    result = ge.run(operator())
    (task,) = result.tasks
    assert (task.kind, task.args_format) == ("aicore_with_handle", "{i0*}{o0*}{ws0*}{t}")
    assert result.context.get_int_attr_val("tvm_blockdim") == task.block_dim
    assert (result.context.soc_version, len(result.context.workspace_bytes)) == ("Ascend910B1", 1)


@pytest.mark.parametrize(("given", "ids"), [(None, [4]), ([7], [7]), ([], [-1])])
def test_streams_get_their_ids_between_the_callbacks(given, ids):
    seen = []

    def look(context, tasks=None):
        seen.append([info.stream_id for info in context.attached_stream_infos])

    def request(context):
        recipes.request_kfc_stream(context)
        look(context)

    ge.run(operator(request, look), ge.Node(stream=3, attached_streams=given))
    assert seen == [[-1], ids]


@pytest.mark.parametrize(
    ("calc", "streams"), [(recipes.request_kfc_stream, [9, 2]), (None, [2, 2])]
)
def test_without_an_attached_stream_every_task_is_on_the_main_one(calc, streams):
    result = ge.run(operator(calc, add_wait_on_stream_9), ge.Node(stream=2))
    assert [task.stream_id for task in result.tasks] == streams


def test_the_result_replaces_the_span_of_the_kernel_tasks():
    seen = []
    node = ge.Node(tasks=[WAIT, KERNEL, WAIT, KERNEL, WAIT])
    result = ge.run(operator(generate=lambda _, tasks: seen.extend(tasks)), node)
    assert [task.kind for task in seen] == ["aicore"] * 2
    assert [task.kind for task in result.tasks] == ["hcom_wait", "aicore", "aicore", "hcom_wait"]


def test_a_failed_calc_op_param_stops_the_run():
    result = ge.run(operator(lambda context: context.set_attached_stream_infos([]), pytest.fail))
    assert (result.calc.status, result.status, result.tasks) == (FAILED, None, None)


@pytest.mark.parametrize(
    ("callback", "status", "reason"),
    [
        (lambda _, tasks: tasks.clear(), FAILED, "the task list is empty"),
        (lambda _, tasks: tasks.append(3), FAILED, "holds 3, which is not a task"),
        (lambda _, tasks: tasks, FAILED, "in place"),
        (lambda _, tasks: tasks[5], FAILED, "IndexError"),
        (lambda _, tasks: tasks[0].set_args_format(None), 1343225857, "cannot take the format"),
    ],
)
def test_a_failure_has_its_status_and_line(callback, status, reason):
    result = ge.run(operator(generate=callback))
    assert (result.status, result.tasks) == (status, None)
    assert f"test_runner.py:{callback.__code__.co_firstlineno}: " in str(result.failure)
    assert reason in str(result.failure)


def test_a_dynamic_graph_assigns_no_stream_before_generate_task():
    seen = []

    def look(context, tasks):
        seen.extend((info.is_valid, info.stream_id) for info in context.attached_stream_infos)

    node = ge.Node(dynamic_graph=True, attached_streams=[1])
    assert ge.run(operator(recipes.request_kfc_stream, look), node).status == 0
    assert seen == [(False, -1)]


@pytest.mark.parametrize("shapes", [{"x": [[-1, 8]]}, {"y": [[-2]]}])
def test_an_unknown_shape_skips_calc_op_param_and_is_in_a_dynamic_graph(shapes):
    result = ge.run(operator(pytest.fail), ge.Node(shapes=shapes))
    assert (result.status, result.context.execute_mode) == (0, ge.ExecuteMode.DYNAMIC_EXECUTE)


def test_the_shape_of_a_tensor_that_is_not_there_does_not_count():
    node = ge.Node(shapes={"x": [[8], [-1]]})
    assert ge.run(operator(recipes.request_kfc_stream), node).calc.attached_streams


def test_a_tiling_sink_node_skips_both_callbacks():
    assert ge.run(operator(pytest.fail, pytest.fail), ge.Node(tiling_sink=True)).status == 0


def test_the_shells_environment_does_not_leak_in(monkeypatch):
    monkeypatch.setenv("FROM_SHELL", "1")
    context = ge.Context(operator(), env={"FROM_CASE": "2"})
    assert (context.getenv("FROM_SHELL"), context.getenv("FROM_CASE")) == (None, "2")


@pytest.mark.parametrize(
    ("soc", "short", "arch"),
    [
        ("Ascend910B", "Ascend910", "1001"),
        ("Ascend910B4-1", "Ascend910B", "2201"),
        ("Ascend910_9391", "Ascend910_93", "2201"),
        ("Ascend310P3", "Ascend310P", "2002"),
        ("Ascend950DT_9591", "Ascend950", "3510"),
        ("Ascend350_355e", "Ascend350", "3510"),
    ],
)
def test_soc_queries(soc, short, arch):
    context = ge.Context(operator(), ge.Node(soc=soc))
    assert (context.soc_version, context.short_soc_version, context.npu_arch) == (soc, short, arch)


@pytest.mark.parametrize(
    ("kind", "setter", "value", "is_of_its_type"),
    [
        (float, "set_int_attr_val", 3, False),
        (bool, "set_int_attr_val", 1, False),
        (ge.DataType, "set_int_attr_val", 1, False),
        (list[int], "set_list_str", ["1"], False),
        (list[str], "set_str_attr_val", "ab", False),
        (int, "set_int_attr_val", 3, True),
        ("AscendString", "set_str_attr_val", "ab", True),
        (list[str], "set_list_str", ["1"], True),
    ],
)
def test_a_declared_attribute_keeps_its_type(kind, setter, value, is_of_its_type):
    op = ge.Operator("Sample", attrs=[ge.Attr("a", kind)])
    op.calc_op_param(lambda context: getattr(context, setter)("a", value))
    failure = ge.run(op).failure
    assert failure is None if is_of_its_type else "attribute 'a' is of type" in failure.reason
