import pytest

from gentask import ge
from gentask.ge import recipes
from gentask.ge.layout import load_layout

OP = ge.Operator(
    "Sample",
    inputs=[ge.Input("x"), ge.Input("bias", kind="optional"), ge.Input("ws", kind="dynamic")],
    outputs=[ge.Output("ys", kind="dynamic")],
    attrs=[ge.Attr("group_ep", str), ge.Attr("group_tp", str)],
)


def run(recipe, text=None, calc=recipes.request_kfc_stream, **node):
    tasks = None if text is None else [{"args_format": text}]
    return ge.run(OP.with_callbacks(calc, recipe), ge.Node(tasks=tasks, **node))


@pytest.mark.parametrize("workspaces", [[], [8], [8, 8, 8]])
@pytest.mark.parametrize("count", [0, 1, 3])
@pytest.mark.parametrize("bias", [0, 1])
def test_tiling_off_points_at_the_tiling_word(workspaces, count, bias):
    ports = {"inputs": {"bias": bias, "ws": count}, "outputs": {"ys": count}}
    result = run(recipes.add_kfc_server, workspaces=workspaces, **ports)
    words = load_layout(result.context, result.tasks[1]).words
    desc = ge.HcclCommParamDesc.unpack(words[0].value)
    assert (words[desc.tiling_off].name, desc.group_num) == ("tiling", 2)


def test_the_server_gets_each_input_in_its_own_slot():
    assert "{i0*}{i1*}{i2*}{o0*}" in run(recipes.add_kfc_server).tasks[1].args_format


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{i_instance0*}{ws1*}", "{hi.hcom0*}{hi.hcom1*}{i_instance0*}{ws1*}"),
        ("{ffts_addr}{}{i_desc2}", "{ffts_addr}{hi.hcom0*}{hi.hcom1*}{}{i_desc2}"),
    ],
)
def test_contexts_go_ahead_of_the_tensors(before, after):
    assert run(recipes.insert_contexts, before).tasks[0].args_format == after


@pytest.mark.parametrize("text", ["", "{i0*", "{nope}", "{hi.hcom0*}{i0*}"])
@pytest.mark.parametrize("recipe", [recipes.insert_contexts, recipes.add_moe_server])
def test_a_format_that_cannot_take_contexts_fails(recipe, text):
    assert run(recipe, text).status == 4294967295


@pytest.mark.parametrize("node", [{"attached_streams": []}, {"stream": -1}, {"calc": None}])
def test_no_task_goes_on_an_unassigned_stream(node):
    assert "stream" in str(run(recipes.add_kfc_server, **node).failure)


def test_a_tiling_word_out_of_the_descriptors_reach_fails():
    assert "tiling_off" in str(run(recipes.add_kfc_server, inputs={"ws": 130}).failure)
