"""A case is read as it was meant, or refused."""

import itertools
import json

import pytest

from gentask import ge

from support import EXAMPLES

OP = ge.Operator(
    "RingShift",
    [ge.Input("x"), ge.Input("bias", kind="optional")],
    [ge.Output("y")],
    [ge.Attr("mode", str, default="fast")],
    socs=["Ascend910B", "Ascend950"],
)
NODE = {"workspaces": [1, 2]}


@pytest.fixture
def read(tmp_path):
    def read(*values, operators=(OP,), indent=None):
        path = tmp_path / "cases.json"
        path.write_text("\n".join(json.dumps(value, indent=indent) for value in values))
        return ge.read_cases(path, operators)

    return read


def test_an_array_is_a_list_of_cases_each_with_its_line(read):
    cases = read([{"id": "a"}, {"id": "b,]"}], [], {"id": "c"}, indent=1).cases
    assert [(case.name, case.location.line) for case in cases] == [("a", 2), ("b,]", 5), ("c", 10)]


@pytest.mark.parametrize(
    "case",
    [
        *({key: NODE} for key in ("nodes", "nod", "ndoe", " node", "NODE", "节点", "config")),
        {"nodes": {"tasks": []}},
        {"node": {}, **NODE},
        {"node": {"stream": 1}, **NODE},
        {"node": {"stream": 1}, "nodes": [NODE]},
        {"workspace": [1, 2]},
        {"Soc": "Ascend950"},
        {"dynamic_graph": True},
        {"compile": {}},
        {"attr": {"mode": "slow"}},
        {"mode": "slow"},
        {"bias": 0},
        {"cases": [{"node": NODE}]},
        {"suite": {"first": {"node": {}}}},
        {"environment": {"A": "1"}},
        {"operator": "Other"},
        {"node": {"env": {"A": "1"}}},
        {"format": 1, "nodes": NODE},
        {"workspace_bytes": [1, 2]},
        {"node.workspaces": [1, 2]},
        {"socVersion": "Ascend950"},
        {"attributes": {"mode": "slow"}},
        {"input_shapes": {"x": [[2]]}},
        {"coreType": "MIX"},
        {"tvm_blockdim": 4},
        {"Mode": "slow"},
        {"evn": {"A": "1"}},
        {"enviroment": {"A": "1"}},
        {"fromat": 1},
        {"node": {"attrs": NODE}},
        {"node": {"attrs": {"soc": "Ascend950"}}},
        {"node": {"attrs": {"bias": 0}}},
    ],
    ids=json.dumps,
)
def test_a_misplaced_or_misspelt_key_is_refused(read, case):
    with pytest.raises(ge.InputError, match=r"cases\.json:1: "):
        read(case)


@pytest.mark.parametrize(
    "own",
    [
        {"name": "nightly", "note": "x", "code": 3, "tags": ["a"], "expected": {"tasks": 4}},
        {"compiler": "gcc", "upstream": 1, "output": "a.txt", "environment": "ci"},
        {"node": NODE, "machine": {"soc": "any"}},
        {"node": {"soc": "Ascend950"}, "soc": "Ascend950"},
    ],
)
def test_the_users_own_keys_are_kept(read, own):
    (case,) = read(own).cases
    assert case.data == own | {"op": "RingShift"}


@pytest.mark.parametrize(
    ("written", "soc"),
    [
        ("ascend910b", "Ascend910B1"),
        ("ai_core-ascend910b", "Ascend910B1"),
        ("ai_core-Ascend910B4-1", "Ascend910B4-1"),
        ("ascend910_93", "Ascend910_9391"),
        ("ascend950", "Ascend950PR_957b"),
        ("ascend910_95", "Ascend950PR_957b"),
        ("ASCEND950DT_95A1", "Ascend950DT_95A1"),
        ("ascend310p", "Ascend310P3"),
        ("Ascend910/Ascend910B", "Ascend910B"),
    ],
)
def test_the_build_tools_spellings_of_a_soc(read, written, soc):
    (case,) = read({"node": {"soc": written}}).cases
    assert case.run().context.soc_version == soc


def test_incoming_tasks_beside_the_node_are_refused(read):
    op = OP.with_callbacks(None, lambda context, tasks: None)
    with pytest.raises(ge.InputError, match="incoming tasks belong to the node"):
        read({"tasks": [{"args_format": "{t}"}]}, operators=[op])


def test_atlas_a2s_short_name_is_never_run_as_the_older_chip_in_silence(read):
    with pytest.raises(ge.InputError, match="For Atlas A2, write 'Ascend910B1'"):
        read({"node": {"soc": "Ascend910B"}})
    with pytest.raises(ge.InputError, match="older chip"):
        ge.run(OP, ge.Node(soc="Ascend910B"))


def test_every_way_in_has_the_same_default_soc(read, gentask):
    op = OP.replace(socs=["Ascend310P", "Ascend950"])
    results = ge.run(op), ge.Case.of(op).run(), gentask.run(op, stream=1).result
    results += (read({"node": {"stream": 1}}, operators=[op]).cases[0].run(),)
    assert {result.context.soc_version for result in results} == {"Ascend310P3"}


def test_a_case_on_a_soc_that_is_not_the_operators_default_says_so(read):
    op = OP.replace(socs=["Ascend950"])
    line = json.loads(ge.Case.of(op, ge.Node(soc="Ascend910B1")).to_line({}))
    assert read(line, operators=[op]).cases[0].node.soc == "Ascend910B1"


@pytest.mark.parametrize(
    "name",
    [
        "ringshift",
        "ring_shift",
        "RingShfit",
        "RingShif",
        "RingShifts",
        "RinGShift",
        "RinghShift",
        "RingSh1ft",
    ],
)
def test_a_near_miss_of_an_operators_name_is_an_error(read, name):
    with pytest.raises(ge.InputError, match=r"json:2: .* did you mean 'RingShift'"):
        read({"op": "RingShift"}, {"op": name})


@pytest.mark.parametrize(
    "name", ["RingShiftV2", "RingShift2", "ring_shift_v2", "RingShiftB", "RingSum", "Ring"]
)
def test_a_case_for_another_operator_is_skipped(read, name):
    assert read({"op": "RingShift"}, {"op": name}).skipped == {name: 1}


def test_no_real_operator_is_taken_for_a_misspelling_of_another(read):
    operators = ge.load_operators(EXAMPLES / "mc2")
    for op, other in itertools.permutations(operators, 2):
        assert read({"op": op.type}, {"op": other.type}, operators=[op]).skipped
