"""The models that GE itself wrote."""

import json

import pytest

from gentask import ge
from gentask.checks.reports import check_case
from gentask.checks.unknown_soc import SocNeeded

from support import VECTORS, vectors

MODELS = VECTORS / "models"
EXPECTED = vectors("models/expected")


@pytest.mark.parametrize("line", EXPECTED, ids=lambda line: f"{line['file']}-{line['node']}")
def test_each_node_is_read_and_judged(line, tmp_path):
    case = ge.read_model(MODELS / line["file"]).case(line["node"])
    node, tasks = case.node, case.recorded().tasks
    assert line | {"finds": None, "aclnn": line.get("aclnn", False)} == {
        "file": line["file"],
        "graph": case.provenance.graph,
        "dynamic_graph": node.dynamic_graph,
        "soc": None if case.lacks_soc else node.soc,
        "node": node.name,
        "id": node.id,
        "op": case.op.type,
        "inputs": node.inputs,
        "outputs": node.outputs,
        "workspaces": list(node.workspaces),
        "stream": node.stream,
        "attached_streams": list(node.attached_streams),
        "tiling": node.tiling,
        "kinds": [task.kind for task in tasks],
        "formats": [task.args_format for task in tasks],
        "aclnn": case.provenance.aclnn,
        "finds": None,
    }

    case = ge.read_model(MODELS / line["file"], soc=line["soc"] or "Ascend910B1").case(line["node"])
    findings = check_case(case).findings
    errors = {finding.rule for finding in findings if finding.severity == "error"}
    assert errors >= set(line["finds"]) and bool(errors) == bool(line["finds"])

    (tmp_path / "case.json").write_text(case.to_line({}))
    (stored,) = ge.read_cases(tmp_path / "case.json").cases
    assert stored.node == case.node and check_case(stored).findings == findings


@pytest.mark.parametrize("file", sorted({line["file"] for line in EXPECTED}))
def test_a_model_has_each_node_once_and_no_other(file):
    names = [case.node.name for case in ge.read_model(MODELS / file).cases()]
    assert names == [line["node"] for line in EXPECTED if line["file"] == file]


@pytest.mark.parametrize("line", EXPECTED, ids=lambda line: f"{line['file']}-{line['node']}")
def test_the_soc_is_asked_for_just_where_it_changes_a_finding(line, tmp_path):
    data = json.loads(ge.read_model(MODELS / line["file"]).case(line["node"]).to_line({}))
    data["node"].pop("soc", None)
    socs = [{"soc": product.example_soc} for product in ge.PRODUCTS]
    file = tmp_path / "cases.json"
    file.write_text(json.dumps([data | {"node": data["node"] | soc} for soc in [{}, *socs]]))
    unknown, *known = ge.read_cases(file).cases
    answers = {check_case(case).findings for case in known}
    if len(answers) == 1:
        assert {check_case(unknown).findings} == answers
    else:
        with pytest.raises(SocNeeded, match="server-library cannot judge"):
            check_case(unknown)
