import json

import pytest

from gentask import ge, kernels
from gentask.checks.reports import check_case

OP = ge.Operator(
    "Sample",
    inputs=[ge.Input("x")],
    attrs=[ge.Attr("group", str), ge.Attr("mode", str, default="fast")],
)
KERNEL = {"args_format": "{hi.hcom0*}{i0*}{ws*}{t}"}


def rules(case):
    return [finding.rule for finding in check_case(case).findings]


def test_null_tasks_are_a_failure_and_not_the_incoming_tasks():
    case = ge.Case.of(OP, tasks=None, error="no server")
    assert case.result().failure.reason == "no server"
    assert rules(case) == []
    assert kernels.simulate_case(case).problems == ["the callback fails: no server"]


@pytest.mark.parametrize("settings", [{"node": ge.Node(attrs={"mode": "?"})}, {"env": {"A": "1"}}])
def test_a_recorded_failure_may_be_a_settings_fault(settings):
    assert rules(ge.Case.of(OP, tasks=None, **settings)) == []


@pytest.mark.parametrize(("requests", "found"), [(0, ["load-fails"]), (1, []), (2, ["load-fails"])])
def test_the_node_has_the_streams_that_calc_requested(requests, found):
    calc = {"status": 0, "attached_streams": [{"name": "a"}] * requests}
    assert rules(ge.Case.of(OP, tasks=[KERNEL], calc=calc)) == found


def test_a_load_that_succeeds_drops_the_reason_of_an_earlier_failure():
    case = ge.Case.of(OP, text="{t}", words=None, reason="it did not fit")
    assert "reason" not in json.loads(case.to_line({"words": ["tiling"]}))


def test_a_recorded_failure_keeps_its_status():
    assert ge.Case.of(OP, tasks=None, status=7).result().status == 7
    assert ge.Case.of(OP, tasks=None, calc={"status": 9}).result().failure.status == 9


@pytest.mark.parametrize(
    ("task", "key"),
    [
        ({"so_name": "libccl_kernel.so"}, "so_name"),
        ({"kind": "hcom_wait", "groups": ["group_ep"]}, "groups"),
        ({"kind": "hcom_record", "kernel_name": "Run"}, "kernel_name"),
        ({"kind": "ccu", "group_name": "group"}, "group_name"),
        ({"kind": "aicore", "sub_tasks": [{"kind": "ccu"}]}, "sub_tasks"),
    ],
)
def test_a_key_of_another_kind_of_task_is_not_ignored(task, key):
    with pytest.raises(ge.InputError, match=rf"tasks\[0\]: a task of kind \w+ has no {key}"):
        ge.Case.of(OP, tasks=[task]).result()
