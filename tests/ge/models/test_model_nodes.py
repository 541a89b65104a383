"""Models of our own making, for what the recorded ones lack."""

import json
import tracemalloc

import pytest

from gentask import ge
from gentask.checks.reports import check_case
from gentask.ge.compiler import task_from_json

import model_files as om
from model_files import ABSENT, field, op_def, task, tensor
from support import EXAMPLES, VECTORS

PLAIN = "{i_instance0*}{o_instance0*}"
GROUP = {"group": "g", "_attached_stream_id": 1}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.om"


def relu(name="relu", id=1, **keys):
    return op_def(name, "Relu", id, [tensor()], [tensor()], **keys)


def only_case(path, op, *tasks, **keys):
    tasks = tasks or [task(1, args_format=PLAIN)]
    (case,) = ge.read_model(om.save_model(path, [op], tasks, **keys)).cases()
    return case


def rules(case):
    return [finding.rule for finding in check_case(case).findings]


def names(path, **keys):
    return [case.name for case in ge.read_model(path, **keys).cases()]


def test_real_callbacks_give_on_a_model_what_they_put_there(path):
    """Each operator and kind of task, through a file and back."""
    operators, seen = ge.load_operators(EXAMPLES / "mc2"), set()
    for case in ge.read_cases(VECTORS / "mc2.jsonl", operators).cases[::2]:
        result = case.run()
        shape = case.op.type, *(one.kind for one in result.tasks or ())
        if result.failure or case.env or shape in seen or "ccu-unavailable" in rules(case):
            continue
        seen.add(shape)
        streams = [stream.stream_id for stream in result.context.raw.streams if stream.is_valid]
        stored = om.op_def_of(case.op, case.node.replace(attached_streams=streams))
        tasks, more = [one.serialize() for one in result.tasks], [(12, [om.tiling([case.node.id])])]
        model = ge.read_model(om.save_model(path, [stored], tasks, soc=case.node.soc, more=more))
        expected = [rule for rule in rules(case) if rule != "recorded-tasks"]
        assert rules(model.case(case.node.name, case.op)) == expected, case.name
        assert rules(model.case(case.node.name)) == expected, case.name
    assert len({shape[0] for shape in seen}) == len(operators)


def ir(role, ports, numbers):
    return {
        f"_ir_{role}s_key": list(ports),
        f"_ir_{role}s_value": list(ports.values()),
        f"_{role}_name_key": list(numbers),
        f"_{role}_name_value": list(numbers.values()),
    }


@pytest.mark.parametrize(
    ("ports", "numbers", "tensors", "counts"),
    [
        ({"x": 2, "w": 0}, {"x0": 0, "x1": 1, "w": 2}, "+++", {"x": 2, "w": 1}),
        ({"x": 2, "w": 0}, {"w": 0, "x0": 1}, "++", {"x": 1, "w": 1}),
        ({"x": 2, "x1": 0}, {"x0": 0, "x1": 1}, "++", {"x": 1, "x1": 1}),
        ({"x": 0, "a": 1, "b": 1}, {"x": 0, "a": 1, "b": 2}, "+-+", {"x": 1, "a": 0, "b": 1}),
        ({"x": 0, "a": 1, "b": 1}, {"x": 0, "b": 1}, "++", {"x": 1, "a": 0, "b": 1}),
        ({"x": 0}, {"renamed": 0}, "+", {"x": 1}),
        ({"x": 0, "y": 0}, {"x": 0}, "+", {"x": 1, "y": 0}),
        ({"x": 0}, {"x": 0}, "+-+", {"input0": 1, "input1": 1}),  # fused
        ({"a.b": 0}, {"a.b": 0}, "+", {"input0": 1}),
        ({}, {}, "+", {"input0": 1}),
    ],
)
def test_tensors_find_their_ports(path, ports, numbers, tensors, counts):
    inputs = [tensor() if mark == "+" else ABSENT for mark in tensors]
    case = only_case(path, op_def("n", "Op", 1, inputs, [tensor()], ir("input", ports, numbers)))
    assert case.node.inputs == counts and rules(case) == []


def test_a_tensor_has_its_type_format_and_marks(path):
    inputs = [tensor([4], 27, "FRACTAL_NZ:2"), tensor([], 39, "C1HWNCoC0"), tensor(dtype=7)]
    outputs = [tensor(attrs={"_memory_size_calc_type": 1}, dtype=99, layout="NEW")]
    node = only_case(path, op_def("n", "Op", 1, inputs, outputs) + om.each(32, [0, 1, 0])).node
    assert [node.data_type(f"input{k}").name for k in range(3)] == ["BF16", "FLOAT4_E2M1", "INT32"]
    assert [node.format(f"input{k}").name for k in range(2)] == ["FRACTAL_NZ", "C1HWNCoC0"]
    assert node.dims("input0", 0) == (4,) and node.data_type("output0").name == "UNDEFINED"
    assert (node.const_inputs, node.empty_outputs) == (("input1",), ("output0",))


def test_attributes_keep_their_order_and_types(path):
    values = {
        "s": "text",
        "f": 0.5,
        "empty": [],
        "flags": [True],
        "type": field(15, 27),
        "grid": field(14, field(1, om.each(1, [1, -2]))),
        "weights": field(12, b""),
    }
    others = {"_note": 7, "_json": "x" * 999, "tiling": 1, "group_mode": "fast"}
    case = only_case(path, relu(attrs=values | others | {"_ir_attr_names": [*values, "lost"]}))
    kinds = ["String", "Float", "ListInt", "ListBool", "Type", "ListListInt", "Tensor", "Int"]
    assert [attr.type for attr in case.op.attrs] == [*kinds, "String"]
    read = ["text", 0.5, [], [True], "DT_BF16", [[1, -2]], [], None, "fast", 7]
    assert list(case.node.attrs.values()) == read
    assert case.op.groups == () and rules(case) == []


def test_a_group_without_a_context_is_found(path):
    assert rules(only_case(path, relu(attrs={"group": "g"}))) == ["context-missing"]


def dictionary(keys, strings):
    flags = list(keys.values())
    return {
        "attr_name_enum": list(keys),
        "attr_value_enum": strings,
        "attrs_use_string_value": flags,
    }


def test_a_compressed_name_has_several_digits(path):
    keys = {f"unused{k}": False for k in range(130)} | {"mode": True, "_ir_attr_names": True}
    op = relu(attrs={"\0\x04\x02": 1, "\0\x05\x02": [0]})
    case = only_case(path, op, attrs=dictionary(keys, ["mode", "fast"]))
    assert case.node.attrs == {"mode": "fast"} and case.op.attrs[0].name == "mode"


def test_a_sub_model_may_be_compressed_twice(path):
    root = om.table([om.graph("root", [])], attrs=dictionary({"a": False, "mode": True}, ["fast"]))
    graphs, tasks = [om.graph("sub", [relu(attrs={"\0\x01": 0})])], [task(1, args_format=PLAIN)]
    sub = om.table(graphs, tasks, soc=None, attrs=dictionary({"\0\x02": False}, []))
    case = ge.read_model(om.save(path, om.container(root, sub))).case("relu")
    assert case.node.attrs == {"mode": "fast"} and not case.lacks_soc


def test_a_static_model_has_nodes_in_its_subgraphs(path):
    graphs = [om.graph("main", [relu("a", 1)]), om.graph("body", [relu("b", 2)])]
    om.save(path, om.container(om.table(graphs, [task(2), task(1)]), is_narrow=True))
    assert names(path) == ["a", "b"]


def test_nodes_of_one_name_are_told_apart(path):
    inner = [om.container(om.table([om.graph(name, [relu()])], [task(1)])) for name in "abb"]
    om.save(path, om.container([(om.BUNDLED, parts) for parts in inner], model_type=5))
    assert names(path) == names(path, nodes=["relu"]) == ["a/relu", "b/relu", "b/relu#2"]
    assert names(path, nodes=["b/relu"]) == ["b/relu"]
    with pytest.raises(ge.InputError, match="may be any of a/relu"):
        ge.read_model(path).case("relu")


@pytest.mark.parametrize(
    ("graph_attrs", "attrs", "dims", "is_dynamic"),
    [
        ({"_graph_unknown_flag": True}, {}, [2], True),
        ({"_graph_unknown_flag": False}, {}, [-1], False),
        ({}, {"OwnerGraphIsUnknown": True}, [2], True),
        ({}, {}, [-2], True),
        ({}, {}, [2], False),
    ],
)
def test_a_dynamic_graph_is_known_by_its_first_sign(path, graph_attrs, attrs, dims, is_dynamic):
    op = op_def("n", "Op", 1, [tensor(dims)], [tensor()], attrs)
    om.save(path, om.container(om.table([om.graph("g", [op], graph_attrs)], [task(1)])))
    assert ge.read_model(path).case("n").node.is_dynamic is is_dynamic


@pytest.mark.parametrize(
    ("partition", "ids", "has_data"),
    [
        (om.tiling([5]), [5], True),
        (om.tiling([5], data=b""), [5], False),
        (om.tiling([1 << 56]), [1 << 56], False),  # the MemSet's
        (om.tiling([1], version=1), [], True),
        (om.tiling([1]), [], False),
    ],
)
def test_tiling_data_is_found_by_its_id(path, partition, ids, has_data):
    case = only_case(path, relu(attrs={"_op_tiling_ids": ids}), more=[(om.TILING, [partition])])
    assert case.node.tiling is has_data


def test_a_memset_with_short_args_loads(path):
    op = relu(workspaces=[64, 64])
    case = only_case(path, op, task(1, bytes(8), kind="aicore"), task(1, args_format=PLAIN))
    assert [one["args_format"] for one in case.node.tasks] == ["", PLAIN] and rules(case) == []
    assert rules(only_case(path, op, task(1, bytes(8), kind="aicore"))) == ["load-fails"]


@pytest.mark.parametrize(
    ("text", "incoming", "found"),
    [
        ("{hi.hcom0*}{i0*}{}{}{o0*}{ws*}", "{i0*}{}{}{o0*}{ws*}", []),
        ("{hi.hcom0*}{i0*}{o0*}{ws*}{ws*}", "{i0*}{o0*}{ws0*}{ws1*}", ["repeated-slot"]),
        ("{hi.hcom0*}{i0*}{i_instance0*}{o0*}", "{i0*}{o0*}", ["repeated-slot"]),
        ("{hi.hcom0*}{i*}{i0*}{o0*}", "{i*}{o0*}", ["repeated-slot"]),
        ("{hi.hcom0*}{#7}{i0*}{o0*}", "{i0*}{o0*}", ["slot-order"]),
        ("{hi.hcom0*}{i0*}{o0*", "{hi.hcom0*}{i0*}{o0*", ["format-syntax"]),
    ],
)
def test_the_incoming_format_is_worked_out(path, text, incoming, found):
    case = only_case(path, relu(attrs=GROUP, workspaces=[8, 8]), task(1, args_format=text))
    assert case.node.tasks[0]["args_format"] == incoming and rules(case) == found


def test_a_kernel_that_the_callback_dropped_is_missed(path):
    tasks = task(1, kind="hcom_wait", stream_id=1), task(1, kind="hcom_record")
    assert "missing-slot" in rules(only_case(path, relu(attrs=GROUP), *tasks))


def test_a_server_beside_an_ffts_plus_kernel_is_judged_alone(path):
    server = {"so_name": "libccl_kernel.so", "kernel_name": "RunAicpuKfcSrvLaunch"}
    text = "{#1553}{hi.hcom0*}{t}"
    tasks = task(1, kind="aicpu_kfc", stream_id=1, args_format=text, **server)
    memset, ffts_plus = task(1, bytes(8), kind="aicore"), field(2, 29) + field(42, field(1, 1))
    case = only_case(path, relu(attrs=GROUP), memset, tasks, ffts_plus)
    assert rules(case) == ["tiling-offset"] and "FFTS+" in case.why_no_callback


def test_each_task_that_is_not_judged_is_named(path):
    ai_cpu = task_from_json({"kind": "aicore"}, 2, 0, "task")
    ai_cpu.raw.kernel.context.kernel_type = 6
    hccl = {"_ge_attr_op_kernel_lib_name": "ops_kernel_info_hccl", "group": "g"}
    ops = [relu(), relu("cpu", 2), relu("sum", 3, attrs=hccl), relu("joined", 4), relu("idle", 5)]
    joined = field(2, 44) + field(20, field(1, field(4, 4)))
    own_notify = field(1, 1) + field(2, 14) + field(12, 3)
    tasks = [task(1), ai_cpu.serialize(), task(3), joined, own_notify, field(2, 77)]
    model = ge.read_model(om.save_model(path, ops, tasks))
    assert [phrase.partition(",")[0] for phrase in model.not_judged] == [
        "the node cpu (Relu): AI CPU kernels",
        "the node sum (Relu): HCCL's own collectives",
        "the node joined (Relu): super kernels",
        "1 task: kernels of a type that gentask does not know",
        "1 task: events",
        "the node idle (Relu): no kernel to run",
    ]
    assert len(model.case("relu").recorded().tasks) == len(model) == 1


def test_a_super_kernel_is_not_judged_whatever_the_type_of_its_task(path):
    ops, tasks = [op_def("sk", "SuperKernel", 1)], [task(1, args_format="{skn3i0*}")]
    model = ge.read_model(om.save_model(path, ops, tasks))
    assert len(model) == 0 and "super kernels" in model.not_judged[0]


def test_weights_are_never_read(path):
    """Those of a partition, those of a flow model's sub-model, and those inside a node."""
    weights = [om.Hole(1 << 30)]
    entry = [field(1, "value"), *om.long_field(2, om.long_field(12, weights))]
    constant = [op_def("w", "Const", 2), *om.long_field(10, entry)]
    graph = [om.graph("g", [relu()]), *om.long_field(6, constant)]
    inner = [(0, om.long_field(7, graph)), (om.WEIGHTS, weights), (2, [field(10, task(1))])]
    parts = [
        [field(2, "NPU"), *om.long_field(3, om.container(inner))],
        [field(2, "UDF"), field(3, "a library")],
        [field(2, "NPU"), field(9, "g/part.om")],
    ]
    flow = [(0, [b""]), *((om.FLOW_SUBMODEL, part) for part in parts)]
    om.save(path, om.container(flow, model_type=3))
    tracemalloc.start()
    model = ge.read_model(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert names(path) == ["relu"] and peak < 4 << 20
    assert "user-defined function" in model.not_judged[1] and "g/part.om" in model.not_judged[2]


@pytest.mark.parametrize(
    ("spelt", "given", "soc"),
    [
        ("Ascend910B", None, "Ascend910/Ascend910B"),
        ("Ascend910B3", "ascend910b", "Ascend910B3"),
        ("Ascend310", "Ascend310P3", "Ascend310P3"),
        ("Ascend310", None, None),
    ],
)
def test_the_soc_is_the_models_own_where_that_is_known(path, spelt, given, soc):
    model = ge.read_model(om.save_model(path, [relu()], [task(1)], soc=spelt), soc=given)
    assert json.loads(model.case("relu").to_line({}))["node"].get("soc") == soc
    assert (spelt in model.why_no_soc) == (soc is None)


def test_a_name_cannot_control_the_terminal(path):
    assert only_case(path, relu("a\x1b[2J\n层")).node.name == "a\ufffd[2J\ufffd层"
