import json

import pytest

from gentask import ge
from gentask.checks.reports import check_case
from gentask.ge.layout import load_tasks

from support import VECTORS, each_vector, vectors

OPS = {
    name: ge.Operator.from_json(ir)
    for name, ir in json.loads((VECTORS / "mc2_ops.json").read_text()).items()
}


def case_of(op, vector, tasks):
    return ge.Case.of(op, ge.Node(**vector["node"]), tasks=tasks)


def errors(case):
    return [f for f in check_case(case).findings if f.severity == "error"]


def loaded(case):
    """Each task's stream and words."""
    result = case.result()
    loads = load_tasks(result.context, result.tasks)
    words = [load and load.layout and load.layout.contents for load in loads]
    return [task.stream_id for task in result.tasks], words


@each_vector("faults")
def test_each_fault_is_found_and_clean_cases_get_nothing(case):
    op = ge.Operator.from_json(case["op"])
    found = {finding.rule for finding in check_case(case_of(op, case, case["tasks"])).findings}
    assert found >= set(case["finds"])
    assert bool(found) == bool(case["finds"])


@pytest.mark.parametrize("name", OPS)
def test_upstreams_wrong_results_get_an_error_and_right_ones_none(name):
    op, judged = OPS[name], 0
    for vector in (vector for vector in vectors("mc2") if vector["op"] == name):
        right_tasks, node = vector.get("right", vector)["tasks"], ge.Node(**vector["node"])
        right = right_tasks and case_of(op, vector, right_tasks)
        has_streams = node.stream >= 0 and node.attached_streams
        if right and has_streams and node.product.short_soc_version in op.socs:
            assert errors(right) == [], vector["id"]
            judged += 1
        # A mode that upstream mistakes for another gives tasks that are sound in themselves.
        if set(vector["departs"]) - {"unknown-mode"}:
            upstream = case_of(op, vector, vector["tasks"])
            if not right or loaded(upstream) != loaded(right):
                assert set(errors(upstream)) - set(errors(right) if right else ()), vector["id"]
    assert judged
