"""The rule `dynamic-graph`, which takes the place of the layout rules there."""

import pytest

from gentask import ge, kernels
from gentask.checks.reports import check_case
from gentask.ge import recipes

OP = ge.Operator("Sample", [ge.Input("x")], [ge.Output("y")], [ge.Attr("group", str)])
UNKNOWN = ge.Node(shapes={"x": [[-1, 8]]})
KERNEL = {"args_format": "{i0*}{o0*}{ws*}{t}"}
MEMSET = {"kind": "aicore"}
FUSION = KERNEL | {"kind": "fusion", "sub_tasks": [{"kind": "ccu", "groups": ["group"]}, MEMSET]}


@pytest.mark.parametrize(
    ("tasks", "severity", "reason"),
    [
        ([{"kind": "aicpu_kfc", "args_format": "{oops"}, KERNEL], "error", "refuses a KFC server"),
        ([FUSION], "error", "drops CCU and fusion tasks"),
        ([MEMSET, MEMSET, KERNEL], "error", "at most two kernels"),
        ([{"args_format": "{hi.hcom0*}{i0*}{o0*}{ws*}{t}"}], "error", "ignores the format"),
        ([{"args_format": "{i0*}{o0*}{ws*}{t}{#7}"}], "error", "ignores the format"),
        ([KERNEL, KERNEL], "warning", "first of two kernels for a MemSet"),
        ([MEMSET, MEMSET | {"args_format": "{o0*}"}], "error", "ignores the format {o0*}"),
        ([], "error", "the kernel task is gone"),
        ([{"kind": "hcom_wait"}, KERNEL], "warning", "drops waits and records"),
        ([{"kind": "hcom_record"}, KERNEL], "warning", "drops waits and records"),
    ],
)
def test_what_a_dynamic_graph_drops_or_refuses(tasks, severity, reason):
    [finding] = check_case(ge.Case.of(OP, UNKNOWN, tasks=tasks)).findings
    assert (finding.rule, finding.severity) == ("dynamic-graph", severity)
    assert reason in finding.message


@pytest.mark.parametrize(
    "tasks", [[KERNEL], [MEMSET, KERNEL], [{"args_format": "{i_instance0*}{o*}{ws0*}{t}"}]]
)
def test_the_compilers_own_words_pass_in_any_spelling(tasks):
    assert check_case(ge.Case.of(OP, UNKNOWN, tasks=tasks)).findings == ()


@pytest.mark.parametrize("node", [UNKNOWN, ge.Node(dynamic_graph=True, attached_streams=[])])
@pytest.mark.parametrize(
    ("recipe", "rule"),
    [(recipes.add_kfc_server, "callback-fails"), (recipes.insert_contexts, "dynamic-graph")],
)
def test_the_recipes_get_an_error_that_says_what_to_do(node, recipe, rule):
    op = OP.with_callbacks(recipes.request_kfc_stream, recipe)
    [finding] = check_case(ge.Case.of(op, node)).findings
    assert (finding.rule, finding.severity) == (rule, "error")
    assert "multi_kernel" in finding.message


@pytest.mark.parametrize(
    ("tasks", "severity"), [([KERNEL], "warning"), ([KERNEL, KERNEL], "error")]
)
def test_the_memset_may_be_neither_dropped_nor_edited(tasks, severity):
    [finding] = check_case(ge.Case.of(OP, UNKNOWN.replace(memset=True), tasks=tasks)).findings
    assert (finding.rule, finding.severity) == ("dynamic-graph", severity)


def test_a_dry_run_says_why_the_server_has_no_stream():
    op = OP.with_callbacks(recipes.request_kfc_stream, recipes.add_kfc_server)
    [problem] = kernels.simulate_case(ge.Case.of(op, ge.Node(dynamic_graph=True))).problems
    assert problem.endswith("in a dynamic graph, GE answers no request before generate_task")
