"""What the library's objects show of themselves at a prompt, and in a failed assertion."""

from gentask import ge
from gentask.ge.layout import load_format

OP = ge.Operator("Scale", [ge.Input("x")], [ge.Output("y")])


def test_a_node_shows_only_what_differs_and_reads_back():
    node = ge.Node(name="scale_1", shapes={"x": [[2, 8]]})
    assert repr(ge.Node()) == "Node()"
    assert repr(node) == "Node(name='scale_1', shapes={'x': ((2, 8),)})"
    assert eval(repr(node), {"Node": ge.Node}) == node


def test_showing_a_context_is_not_a_read_of_its_node():
    context = ge.Context(OP)
    assert repr(context) == "<Context of Scale node 'node' on Ascend910B1>"
    assert repr(context.compute_node_info) == "<ComputeNodeInfo of Scale node 'node'>"
    assert not context.reads.seen


def test_a_result_shows_its_tasks_or_its_failure():
    def refuse(context):
        raise ge.GenTaskError("too large")

    result = ge.run(OP)
    assert repr(result) == "<Result of Scale on Ascend910B1: aicore_with_handle>"
    assert repr(result.tasks[0]) == "<aicore_with_handle task on stream 0 {i0*}{o0*}{ws0*}{t}>"
    failed = repr(ge.run(OP.with_callbacks(refuse, None)))
    assert failed.startswith("<Result of Scale on Ascend910B1: fails: ")
    assert failed.endswith(": too large>")
    assert repr(ge.Case.of(OP, id="big")) == "<Case big on Ascend910B1>"


def test_a_layout_shows_its_first_words():
    short, long = (load_format(ge.Context(OP), text) for text in ("{i0*}{#7}", "{#1}" * 100))
    assert repr(short) == "<Layout of aicore, 16 of 16 bytes: input:x, 7>"
    assert repr(long).endswith(", 1 and 88 more>")
