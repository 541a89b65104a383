"""A callback's tasks on streams."""

import runpy
import subprocess
import sys

import numpy as np
import pytest

from gentask import ge, kernels
from gentask.ge.products import product_named

from support import EXAMPLES, VECTORS

FAULTS = ge.read_cases(VECTORS / "faults.jsonl").cases
OP = ge.Operator(
    "Sample",
    [ge.Input("x"), ge.Input("bias", kind="optional")],
    [ge.Output("y")],
    [ge.Attr("group", str), ge.Attr("group_b", str)],
    groups=["group"],
)
CONTEXT = "{hi.hcom0*}"
TENSORS = "{i0*}{i1*}{o0*}{ws*}{t}"


def wait(stream=1, group="group"):
    return {"kind": "hcom_wait", "stream_id": stream, "group_name": group}


def record(stream=0, group="group"):
    return {"kind": "hcom_record", "stream_id": stream, "group_name": group}


def kernel(text=CONTEXT + TENSORS):
    return {"kind": "aicore", "stream_id": 0, "args_format": text}


def server(rest=CONTEXT + TENSORS, stream=1, **fields):
    desc = ge.HcclCommParamDesc(**{"version": 1, "group_num": 1, "tiling_off": 6} | fields)
    return {"kind": "aicpu_kfc", "stream_id": stream, "args_format": f"{{#{desc.pack()}}}{rest}"}


def fusion(*groups, text=CONTEXT + TENSORS, kernels=1):
    parts = [{"kind": "ccu", "groups": list(groups)}, *[{"kind": "aicore"}] * kernels]
    return {"kind": "fusion", "args_format": text, "sub_tasks": parts}


def run(*tasks, **node):
    return kernels.simulate_case(ge.Case.of(OP, ge.Node(**node), tasks=list(tasks)))


@pytest.mark.parametrize("case", FAULTS, ids=lambda case: case.name)
def test_the_labelled_faults(case):
    dry_run, finds = kernels.simulate_case(case), set(case.data["finds"])
    assert bool(dry_run.unfreed_waits) == ("sync-pairing" in finds)
    if "outcome" in case.data:
        assert dry_run.outcome == case.data["outcome"]
    elif finds & {"load-fails", "format-syntax", "tiling-offset", "descriptor", "fusion-shape"}:
        assert dry_run.outcome == "failed"


def test_the_26_operators_complete_on_each_soc_that_they_declare():
    operators = ge.load_operators(EXAMPLES / "mc2")
    assert len(operators) == 26
    for op in operators:
        for name in op.socs:
            case = ge.Case.of(op, ge.Node(soc=product_named(name).example_soc))
            assert kernels.simulate_case(case).problems == [], (op, name)


@pytest.mark.parametrize(
    "tasks",
    [
        [server(), kernel()],
        [kernel(), server()],
        [record(), wait(), server(), kernel()],
        [wait(), server(), record(), kernel(""), kernel()],
        [wait(), server(), server(), record(), kernel()],
        [wait(), server(), record(), kernel(), wait(), server(), record(), kernel()],
        [server(CONTEXT, version=2, tiling_off=0), kernel()],
        [server("{ffts_addr}" + CONTEXT + "{t}", has_ffts=1, tiling_off=3), kernel()],
        [fusion("group")],
    ],
)
def test_sound_lists_complete(tasks):
    assert run(*tasks).outcome == "completed"


def test_the_server_and_the_kernel_overlap():
    _, _, served, _, memset, core = run(
        wait(), kernel("") | {"stream_id": 1}, server(), record(), kernel(""), kernel()
    ).tasks
    assert core.started <= served.finished and served.started <= core.finished
    assert memset.finished < served.started


@pytest.mark.parametrize(
    ("tasks", "index", "reason"),
    [
        ([wait(), server(), kernel(), record()], 0, r"queued behind task 2 (aicore) on stream 0"),
        ([wait(0), record(0), kernel()], 0, "queued behind task 0 (hcom_wait)"),
        ([wait(), record(group="group_b"), kernel()], 0, "no task records it"),
        ([wait(), wait(), record(), kernel()], 1, "each record frees one wait"),
        ([wait(1), wait(0), record(1), kernel()], 1, "another task waits"),
    ],
)
def test_a_wait_that_is_not_freed_in_time(tasks, index, reason):
    assert reason in dict(run(*tasks).unfreed_waits)[index]


def test_waits_pair_by_the_groups_value_not_the_attributes_name():
    tasks = wait(), record(group="group_b"), kernel()
    assert run(*tasks, attrs={"group": "same", "group_b": "same"}).outcome == "completed"


def test_a_deadlock_shows_in_the_timeline_and_names_each_blocked_task():
    assert str(run(wait(), server(), kernel())).splitlines()[2:] == [
        "stream 0  2:aicore (blocked)",
        "stream 1  0:hcom_wait (blocked)",
        "task 0 (hcom_wait) on stream 1 waits for a record of group 'some_group', "
        "but no task records it",
        "task 2 (aicore) on stream 0 waits for the start of task 1 (aicpu_kfc)",
        "deadlock",
    ]


def test_a_server_without_a_kernel_never_ends():
    assert run(server()).outcome == "deadlock"


@pytest.mark.parametrize(
    ("task", "node", "reason"),
    [
        (server() | {"args_format": CONTEXT + "{t}"}, {}, "it should be the descriptor"),
        (server(tiling_off=5), {}, "which is workspace 0; it should be 6"),
        (server(tiling_off=99), {}, "past the last word"),
        (server(), {"workspaces": [8, 8]}, "it should be 7"),
        (server(), {"tiling": False}, "refuses to run without tiling data"),
        (server(has_ffts=1), {}, "has_ffts is 1, but word 1 is HCCL context"),
        (server(group_num=0), {}, "group_num is 0; it should be 1"),
        (server(), {"attrs": {"group": ""}}, "0 contexts are not null"),
        (server(CONTEXT * 4 + "{}{t}", group_num=4), {}, "4 contexts are not null"),
        (wait(group="missing"), {}, "'missing' is not a string attribute"),
        (record(), {"attached_streams": []}, "exactly 1 attached stream"),
        (record(2**32 - 1), {}, "never assigned"),
        ({"kind": "ccu", "groups": ["group"]}, {}, "only inside a fusion"),
        (fusion("group", "group_b"), {}, "2 groups"),
        (fusion("group", kernels=2), {}, "fuses ccu, aicore, aicore"),
        (fusion() | {"sub_tasks": [{"kind": "aicore"}] * 2}, {}, "fuses aicore, aicore"),
        (wait(), {"attrs": {"group": ""}}, "whose value is empty"),
        (server(), {"dynamic_graph": True}, "refuses a KFC server"),
        (fusion("group", text="{i0*}{ws3*}{t}"), {}, "loads no word from there on"),
    ],
)
def test_a_wrong_word_or_a_task_that_does_not_load_fails(task, node, reason):
    dry_run = run(task, kernel(TENSORS), **node)
    assert dry_run.outcome == "failed"
    assert reason in dry_run.problems[0]


def test_no_tasks_and_too_many():
    assert run().outcome == "failed"
    with pytest.raises(ge.InputError, match="limit"):
        run(*[record()] * 1025)


def test_a_dry_run_imports_nothing_heavy():
    code = f"""import sys
from gentask import ge, kernels
kernels.simulate_case(ge.read_cases({str(VECTORS / "faults.jsonl")!r}).cases[0])
print([name for name in ("numpy", "tree_sitter", "tabulate") if name in sys.modules])"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_a_server_of_the_users_own_needs_no_descriptor_and_gets_its_words_by_content():
    own = server() | {"so_name": "libmine.so", "args_format": "{o0*}" + CONTEXT + "{i0*}"}
    result = ge.Case.of(OP, ge.Node(inputs={"bias": 0}), tasks=[own, kernel()]).result()

    def body(mc2_context_0, x, y):
        y[:] = x + mc2_context_0.rank

    tensors = [{"x": [5], "y": [0]}] * 2
    runs = kernels.simulate_ranks(result.context, result.tasks, tensors, server=body)
    assert [(one.outcome, one.tensors["y"][0]) for one in runs] == [
        ("completed", 5),
        ("completed", 6),
    ]


def test_a_dynamic_graph_drops_a_wait_that_nothing_would_free():
    dry_run = run(wait(), kernel(TENSORS), dynamic_graph=True)
    assert (dry_run.outcome, [task.index for task in dry_run.tasks]) == ("completed", [1])


def test_two_ranks_get_numpys_answer_unless_two_slots_are_swapped(capsys):
    runpy.run_path(str(EXAMPLES / "two_ranks.py"), run_name="__main__")
    verdicts = [line for line in capsys.readouterr().out.splitlines() if "numpy" in line]
    assert [line.split()[-1] for line in verdicts] == ["True", "False"]


def compute(tasks, tensors, op=OP, node=None, **bodies):
    case = ge.Case.of(op, node, tasks=tasks)
    return kernels.simulate_ranks(ge.Context(op, node), case.result().tasks, tensors, **bodies)


def ranks(count):
    return [{"x": np.full(2, rank), "bias": np.ones(2), "y": np.zeros(2)} for rank in range(count)]


async def all_reduce(mc2_context_0, x, y):
    y[:] = sum(await mc2_context_0.all_gather(x))


@pytest.mark.parametrize(("slots", "total"), [("{i0*}{i1*}", 6), ("{i1*}{i0*}", 4)])
def test_a_server_reads_its_tensors_by_position(slots, total):
    tasks = [server(CONTEXT + slots + "{o0*}{ws*}{t}"), kernel()]
    runs = compute(tasks, ranks(4), server=all_reduce)
    assert [run.tensors["y"].tolist() for run in runs] == [[total] * 2] * 4


def test_a_kernel_without_its_context_reads_every_word_shifted():
    (dry_run,) = compute([kernel(TENSORS)], ranks(1), kernel=lambda x, tiling: None)
    assert "tiling is word 5, but the args block has 5 words" in dry_run.problems[0]


def test_ranks_that_disagree_deadlock():
    async def body(mc2_context_0):
        if mc2_context_0.rank == 0:
            await mc2_context_0.all_gather(1)

    first, second = compute([kernel()], ranks(2), kernel=body)
    assert (first.outcome, second.outcome) == ("deadlock", "completed")
    assert "the other ranks of group 'some_group'" in first.problems[0]


def test_a_list_comes_through_its_descriptor_and_an_absent_optional_is_none():
    def body(xs: list, bias, y, tiling, workspace):
        y[:] = [sum(x.sum() for x in xs) * tiling[0], bias is None, workspace.size]

    inputs = [ge.Input("xs", kind="dynamic"), ge.Input("bias", kind="optional")]
    op, tasks = ge.Operator("Sum", inputs, [ge.Output("y")]), [kernel("{i_desc0}{o0*}{ws*}{t}")]
    shapes = {"xs": [[2, 3], []]}
    node = ge.Node(inputs={"xs": 2, "bias": 0}, shapes=shapes, workspaces=[64], tasks=tasks)
    given = {"xs": [np.ones((2, 3)), np.array(4.0)], "y": np.zeros(3), "tiling": [2]}
    (dry_run,) = compute(tasks, [given], op, node, kernel=body)
    assert dry_run.tensors["y"].tolist() == [20, 1, 64]


@pytest.mark.parametrize(
    ("tensors", "reason"),
    [([{"x": [1]}], "input 'bias'"), ([{"bais": [1]}], "did you mean 'bias'"), ([], "each rank")],
)
def test_the_tensors_must_be_the_nodes(tensors, reason):
    with pytest.raises(ge.InputError, match=reason):
        compute([kernel()], tensors)


def test_all_gather_copies_the_arrays_inside_a_list():
    async def body(mc2_context_0, x, y):
        gathered = await mc2_context_0.all_gather([x])
        x[:] = 100
        y[:] = sum(array for (array,) in gathered)

    runs = compute([kernel()], ranks(3), kernel=body)
    assert [run.tensors["y"].tolist() for run in runs] == [[3, 3]] * 3
