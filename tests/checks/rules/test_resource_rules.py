"""`ccu-unavailable`, `stream-kind` and `event-id`."""

import attrs
import pytest

from gentask import ge
from gentask.checks.reports import check_case
from gentask.ge import recipes

A3, A5 = "Ascend910_9391", "Ascend950PR_957b"
EVENT, NOTIFY = ge.SyncResType


def findings(calc, generate, soc=A5, **options):
    """Those on the run, which must be those on its recording too."""
    op = ge.Operator("S", [ge.Input("x")], [ge.Output("y")], [ge.Attr("group", str)], **options)
    case = ge.Case.of(op.with_callbacks(calc, generate), ge.Node(soc=soc))
    recorded = attrs.evolve(case, op=op, data=case.run().to_json())
    live, again = (
        [f"{f.severity}[{f.rule}] {f.reason}" for f in check_case(one).findings]
        for one in (case, recorded)
    )
    assert live == again
    return live


def own_stream(context):
    recipes.request_stream(context, "mine", "my_key")


def test_a_ccu_task_needs_a_ccu():
    callbacks = recipes.request_ccu_stream, recipes.fuse_with_ccu
    assert findings(*callbacks) == findings(*callbacks, "Ascend350_354f") == []
    [found] = findings(*callbacks, A3)
    assert found.startswith("error[ccu-unavailable] Ascend910_9391 has no CCU")
    [found] = findings(*callbacks, A3, socs=["Ascend950"])
    assert found.startswith("warning[ccu-unavailable]")


@pytest.mark.parametrize(
    ("calc", "generate", "is_found"),
    [
        (recipes.request_ccu_stream, recipes.add_kfc_server, True),
        (recipes.request_kfc_stream, recipes.fuse_with_ccu, True),
        (lambda c: recipes.request_stream(c, "mine", "ccu_stream"), recipes.add_moe_server, True),
        (recipes.request_kfc_stream, recipes.add_kfc_server, False),
        (recipes.request_ccu_stream, recipes.insert_contexts, False),
        (own_stream, recipes.add_kfc_server, False),
        (own_stream, recipes.fuse_with_ccu, False),
    ],
)
def test_each_engine_keeps_off_the_others_stream(calc, generate, is_found):
    found = [text.split()[0] for text in findings(calc, generate)]
    assert found == ["warning[stream-kind]"] * is_found


@pytest.mark.parametrize(
    ("types", "number", "phrase"),
    [
        ([EVENT], 0, None),
        ([NOTIFY, EVENT], 1, None),
        ([EVENT], 7, "loads event 7, which the node did not get"),
        ([NOTIFY, EVENT], 0, "which is a notify; use a sync_res_id of its events: 1"),
        ([], 0, "request an event in calc_op_param"),
    ],
)
def test_an_event_must_be_one_of_the_nodes(types, number, phrase):
    def calc(context):
        if types:
            context.set_sync_res_infos(ge.SyncResInfo(type, type.name) for type in types)

    def generate(context, tasks):
        tasks[-1].set_args_format(f"{tasks[-1].args_format}{{event_addr{number}*}}")

    found = findings(calc, generate, groups=[])
    assert [text.startswith("error[event-id]") and phrase in text for text in found] == [
        True
    ] * bool(phrase)


def test_tasks_that_were_recorded_without_the_requests_may_name_any_event():
    op = ge.Operator("S", [ge.Input("x")], [ge.Output("y")])
    task = {"kind": "aicore", "args_format": "{i0*}{o0*}{ws0*}{t}{event_addr9*}"}
    assert "event-id" not in {f.rule for f in check_case(ge.Case.of(op, tasks=[task])).findings}
