import pytest

from gentask import ge
from gentask.ge import limits
from gentask.ge.layout import (
    LoadError,
    Stage,
    expand_format,
    load_format,
    load_layout,
    reserved_bytes,
)

from support import each_vector

OP = ge.Operator(
    "Sample",
    inputs=[ge.Input("xs", kind="dynamic"), ge.Input("bias", kind="optional")],
    outputs=[ge.Output("y")],
    attrs=[ge.Attr("group", str)],
)


def context_of(case):
    return ge.Context(ge.Operator.from_json(case["op"]), ge.Node(**case["node"]))


def sample(**keys):
    return ge.Context(OP, ge.Node(**keys))


@each_vector("layout")
def test_words_failures_and_allocation_are_real_ges(case):
    context = context_of(case)
    try:
        args = bytes(case.get("args_size", 0))
        layout = load_format(context, case["text"], case["task"], args=args)
    except LoadError as error:
        is_unread = error.stage in (Stage.SYNTAX, Stage.INDEX)
        stage = "parse" if is_unread else error.stage.name.lower()
        assert (stage, error.allocated) == (case.get("failure"), case["allocated"])
    else:
        assert (layout.contents, layout.allocated) == (case["words"], case["allocated"])
        if "groups" in case:
            assert [context.node.attrs[name] for name in layout.groups] == case["groups"]


@each_vector("size")
def test_reservation_is_real_ges(case):
    context = context_of(case)
    if case["size"] is None:
        with pytest.raises(LoadError):
            reserved_bytes(context, case["text"])
    else:
        assert reserved_bytes(context, case["text"]) == case["size"]
        assert "".join(map(str, expand_format(context, case["text"]))) == case["expanded"]


def test_words_go_by_name_even_when_null():
    layout = load_format(sample(inputs={"xs": 2, "bias": 0}), "{i0*}{i1*}{o0*}{ws*}{t}")
    assert layout.word("xs[1]").offset == 8
    assert layout.word("tiling").index == 5
    assert (layout.word("bias").name, layout.word("bias").value) == (None, 0)
    with pytest.raises(ge.InputError, match="did you mean 'tiling'"):
        layout.word("tilling")


def test_words_are_equal_if_they_hold_the_same_thing():
    layout = load_format(sample(), "{i0*}{i_instance0*}{o0*}{i_desc0}{i_desc0}{#0}{}")
    first, same, other, pointer, second_pointer, zero, placeholder = layout.arguments
    assert first == same != other and pointer == second_pointer and zero != placeholder
    assert (pointer.target, second_pointer.target) == (56, 88)


def test_a_compiled_kernel_has_room_for_all_its_workspaces():
    tasks = [{"args_format": "{i0*}{i1*}{o0*}{ws*}{t}"}]
    result = ge.run(OP, ge.Node(workspaces=[8] * 20, tasks=tasks))
    assert len(load_layout(result.context, result.tasks[0]).words) == 24
    with pytest.raises(LoadError, match="24 words take 192 bytes, but GE makes room for 160"):
        load_format(result.context, result.tasks[0].args_format)


def test_a_context_needs_a_stream_that_the_callback_requested():
    op = OP.with_callbacks(None, lambda context, tasks: tasks[0].set_args_format("{hi.hcom0*}"))
    result = ge.run(op, ge.Node(attached_streams=[1]))
    with pytest.raises(LoadError, match="exactly 1 attached stream"):
        load_layout(result.context, result.tasks[0])


@pytest.mark.parametrize("token", ["{ws*}", "{i_instance*}", "{i0*}", "{i_desc0}"])
@pytest.mark.parametrize("kind", ["aicore", "fusion"])
def test_too_many_words_are_refused(token, kind):
    context = sample(workspaces=[8] * limits.WORKSPACES, inputs={"xs": 4000})
    with pytest.raises(ge.InputError, match=f"more than {limits.WORDS} words"):
        load_format(context, token * (limits.FORMAT_CHARACTERS // len(token)), kind)
