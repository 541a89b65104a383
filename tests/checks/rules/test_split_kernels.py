"""On Ascend310P a kernel may come as two tasks, and both must get the same words."""

import pytest

from gentask import ge, kernels
from gentask.checks.reports import check_case
from gentask.ge import recipes

OP = ge.Operator("Sample", [ge.Input("x")], [ge.Output("y")], [ge.Attr("group", str)])
BUILD = {"coreType": "MIX_VECTOR_CORE", "compileInfo": {}}
SPLIT = ge.Node(soc="Ascend310P3", compile=BUILD)
TEXT = "{i0*}{o0*}{ws0*}{t}"


def case_with(generate, node=SPLIT):
    return ge.Case.of(OP.with_callbacks(recipes.request_kfc_stream, generate), node)


def found(case):
    return [(finding.rule, finding.task_index) for finding in check_case(case).findings]


@pytest.mark.parametrize("memset", [False, True])
@pytest.mark.parametrize(
    "recipe", [recipes.insert_contexts, recipes.add_kfc_server, recipes.add_moe_server]
)
def test_the_recipes_edit_both(gentask, recipe, memset):
    case = case_with(recipe, SPLIT.replace(memset=memset))
    assert [task.args_format[:11] for task in case.run().tasks[-2:]] == ["{hi.hcom0*}"] * 2
    assert found(case) == []
    assert kernels.simulate_case(case).outcome == "completed"
    if recipe is recipes.add_kfc_server and memset:
        gentask.assert_cpp_agrees(case)


@pytest.mark.parametrize("wrong", [0, 1])
@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (TEXT, "context-missing"),
        ("{hi.hcom0*}{i0*}{ws0*}{t}", "missing-slot"),
        ("{hi.hcom0*}{o0*}{i0*}{ws0*}{t}", "slot-order"),
        (TEXT + "{hi.hcom0*}", "context-position"),
    ],
)
def test_the_rules_judge_both(wrong, text, rule):
    def generate(context, tasks):
        recipes.insert_contexts(context, tasks)
        tasks[wrong].set_args_format(text)

    assert found(case_with(generate)) == [(rule, wrong)]


@pytest.mark.parametrize(
    ("tails", "findings"),
    [
        (["", "{#7}"], [("missing-slot", 0)]),
        (["{}", ""], [("missing-slot", 1)]),
        (["{#7}", "{#8}"], [("missing-slot", 0)]),
        (["{#7}", "{#7}"], []),
    ],
)
def test_what_is_added_to_one_belongs_in_both(tails, findings):
    def generate(context, tasks):
        recipes.insert_contexts(context, tasks)
        for task, tail in zip(tasks, tails, strict=True):
            task.set_args_format(task.args_format + tail)

    assert found(case_with(generate)) == findings


@pytest.mark.parametrize("lost", [0, 1])
def test_neither_may_be_dropped(lost):
    def generate(context, tasks):
        recipes.insert_contexts(context, tasks)
        del tasks[lost]

    assert found(case_with(generate)) == [("missing-slot", None)]


def test_the_copy_may_stay_on_the_compilers_own_stream():
    tasks = [{"args_format": TEXT}, {"kind": "type_40", "args_format": TEXT, "stream_id": 7}]
    assert found(case_with(recipes.insert_contexts, ge.Node(soc="Ascend310P3", tasks=tasks))) == []


def test_a_copy_that_no_callback_gets_is_judged_too():
    kernel = ge.run(OP, ge.Node(tasks=[{"kind": "aicore", "args_format": TEXT}])).tasks[0]
    copy = kernel.copy()
    copy.raw.message.type = 39
    tasks = [{"hex": task.serialize().hex()} for task in (kernel, copy)]
    case = case_with(recipes.insert_contexts, ge.Node(soc="Ascend310P3", tasks=tasks))
    assert found(case) == [("context-missing", 1)]
