"""`attribute-read` and `packed-index`."""

from contextlib import suppress

import pytest

from gentask import ge
from gentask.checks.reports import check_case
from gentask.checks.rules import judge_together
from gentask.ge.api import CType, Scalar

ATTRS = [
    ge.Attr("wide", bool, default=True),
    ge.Attr("world_size", int, default=0),
    ge.Attr("mode", str, default="a"),
    ge.Attr("scale", float, default=0.5),
    ge.Attr("axes", list[int], default=[1]),
    ge.Attr("dtype", ge.DataType, default="DT_FLOAT"),
]
INPUTS = [ge.Input("a"), ge.Input("b", "optional"), ge.Input("c", "optional")]
LISTS = [ge.Input("xs", "dynamic"), ge.Input("w")]


def findings(read, inputs=INPUTS, outputs=None, calc=None, node=None, rule="attribute-read"):
    def generate(context, tasks):
        read(context)

    op = ge.Operator("Sample", inputs, outputs or [ge.Output("y")], ATTRS)
    case = ge.Case.of(op.with_callbacks(calc, generate), ge.Node(**node or {}))
    return [finding for finding in check_case(case).findings if finding.rule == rule]


def pointer(name, *c_type):
    return lambda context: context.reads.lookups.note_attr(name, CType(*c_type))


@pytest.mark.parametrize(
    ("read", "severity", "phrase"),
    [
        (lambda c: c.get_int_attr_val("wide"), "error", "type Bool, but it is read as Int"),
        (lambda c: c.get_int_attr_val("wide") + 1, "error", "read as Int"),
        (lambda c: c.get_str_attr_val("world_size"), "error", "read as String"),
        (lambda c: c.get_str_attr_val("dtype"), "error", "type Type"),
        (lambda c: c.get_bool_attr_val("world_size"), "error", "read as Bool"),
        (lambda c: c.get_float_attr_val("world_size"), "error", "read as Float"),
        (lambda c: c.get_list_int_attr_val("world_size"), "error", "read as ListInt"),
        (lambda c: c.attrs.get_int(3), "error", "'scale' is of type Float"),
        (pointer("world_size", Scalar.INTEGER, 4), "error", "as 32-bit integer"),
        (pointer("world_size", Scalar.FLOAT, 8), "error", "stores it as int64_t"),
        (pointer("world_size", Scalar.OTHER, 0, 1), "error", "as list of"),
        (pointer("scale", Scalar.FLOAT, 8), "error", "as 64-bit float"),
        (pointer("wide", Scalar.CHAR, 1), "error", "stores it as bool"),
        (pointer("axes", Scalar.INTEGER, 4, 1), "error", "stores it as list of int64_t"),
        (pointer("axes", Scalar.INTEGER, 8), "error", "type ListInt"),
        (lambda c: c.get_int_attr_val("wrold_size"), "warning", "did you mean 'world_size'?"),
        (lambda c: c.get_int_attr_val("worldSize"), "warning", "'world_size'?"),
        (lambda c: c.get_str_attr_val("mdoe"), "warning", "'mode'?"),
        (lambda c: c.get_float_attr_val("scales"), "warning", "'scale'?"),
    ],
)
def test_a_wrong_read_of_an_attribute_is_found(read, severity, phrase):
    [finding] = findings(read)
    assert (finding.severity, finding.location.file) == (severity, __file__)
    assert phrase in finding.reason


def int_or_bool_by_position(context):
    with suppress(ge.GenTaskError):
        return context.attrs.get_int(0)
    return context.attrs.get_bool(0)


@pytest.mark.parametrize(
    "read",
    [
        lambda c: c.get_int_attr_val("ep_world_size") or c.get_int_attr_val("world_size"),
        lambda c: c.get_int_attr_val("world_size") or c.get_int_attr_val("ep_world_size"),
        lambda c: c.get_int_attr_val("wide") or c.get_bool_attr_val("wide"),
        lambda c: c.get_int_attr_val("world_size") or c.get_str_attr_val("world_size"),
        lambda c: (c.raw.values.update(mode=1), c.get_int_attr_val("mode")),  # as C++ may
        lambda c: c.get_int_attr_val("modes") or c.set_int_attr_val("modes", 1),
        lambda c: (c.get_int_attr_val("_aicpu_blockdim"), c.attrs.get_int(9)),
        int_or_bool_by_position,
        pointer("world_size", Scalar.INTEGER, 8),
        pointer("wide", Scalar.INTEGER, 1),
        pointer("dtype", Scalar.INTEGER, 4),
        pointer("mode", Scalar.OTHER),
        pointer("axes", Scalar.OTHER, 0, 1),
    ],
)
def test_a_sound_read_of_an_attribute_gets_nothing(read):
    assert findings(read) == []


def test_a_right_read_in_the_other_callback_is_no_excuse():
    def calc(context):
        context.get_bool_attr_val("wide")

    assert findings(lambda c: c.get_int_attr_val("wide"), calc=calc)


def test_a_near_miss_is_none_if_another_run_reads_the_declared_name():
    def generate(context, tasks):
        context.get_int_attr_val("ep_world_size")
        if context.stream_id:
            context.get_int_attr_val("world_size")

    op = ge.Operator("Sample", INPUTS, [ge.Output("y")], ATTRS).with_callbacks(None, generate)
    results = [ge.run(op, ge.Node(stream=stream)) for stream in (0, 2)]
    assert [finding.rule for finding in judge_together(results[:1])[0]] == ["attribute-read"]
    assert judge_together(results) == [[], []]


def test_a_wrong_read_is_found_in_a_dynamic_graph():
    assert findings(lambda c: c.get_int_attr_val("wide"), node={"dynamic_graph": True})


def rank(context, index):
    shape = context.get_input_shape(index)
    return shape and shape.origin_shape.dim_num


def start(context, ir_index):
    return context.get_ir_input_instance_info(ir_index).instance_start


def until_none(context):
    index = 0
    while context.get_input_shape(index):
        index += 1


def by_presence_of_b(context):
    if context.get_optional_input_desc(1):
        return context.get_input_shape(2)
    return context.get_input_shape(1)


def any_scalar(context):
    return any(rank(context, index) == 0 for index in range(context.compute_node_input_num))


@pytest.mark.parametrize(
    ("read", "options", "phrase"),
    [
        (lambda c: c.get_input_shape(2), {}, "names c when b is present, and nothing when b is"),
        (lambda c: c.get_input_desc(2).data_type, {"node": {"inputs": {"b": 0}}}, "names c when"),
        (lambda c: c.get_input_desc(1), {}, "names b when b is present, and c when b is absent"),
        (lambda c: c.get_optional_input_desc(2) and c.get_input_shape(2), {}, "index 2"),
        (lambda c: start(c, 2) and c.get_input_shape(2), {}, "index 2"),
        (lambda c: rank(c, 1), {"inputs": LISTS}, "xs when xs has 2 tensors, and w when"),
        (
            lambda c: c.get_output_shape(1),
            {"outputs": [ge.Output("ys", "dynamic"), ge.Output("z")]},
            "output index 1",
        ),
    ],
)
def test_a_constant_index_that_moves_is_found(read, options, phrase):
    [finding] = findings(read, rule="packed-index", **options)
    assert phrase in finding.reason
    assert finding.location.file == __file__


@pytest.mark.parametrize("counts", [{}, {"b": 0}, {"c": 0}, {"b": 0, "c": 0}])
@pytest.mark.parametrize(
    "read",
    [
        lambda c: c.get_input_shape(0),
        lambda c: c.get_input_shape(-1),
        lambda c: c.get_input_shape(7),
        lambda c: c.get_optional_input_desc(2),
        lambda c: c.get_optional_input_desc(1) and c.get_input_shape(1),
        lambda c: rank(c, start(c, 1)),
        lambda c: rank(c, start(c, 2)),
        lambda c: rank(c, c.compute_node_input_num - 1),
        lambda c: rank(c, 2 if c.get_optional_input_desc(1) else 1),
        lambda c: [rank(c, index) for index in range(c.compute_node_input_num)],
        lambda c: [rank(c, index) for index in range(3)],
        until_none,
        by_presence_of_b,
    ],
)
def test_an_index_that_follows_the_node_gets_nothing(read, counts):
    assert findings(read, node={"inputs": counts}, rule="packed-index") == []


@pytest.mark.parametrize("count", [0, 1, 2])
@pytest.mark.parametrize(
    ("read", "inputs"),
    [
        (any_scalar, LISTS),
        (lambda c: rank(c, start(c, 0)), LISTS),
        (lambda c: rank(c, start(c, 1)), LISTS),
        (lambda c: rank(c, 1), LISTS[::-1]),
    ],
)
def test_a_dynamic_port_that_is_walked_or_comes_last_gets_nothing(read, inputs, count):
    assert findings(read, inputs, node={"inputs": {"xs": count}}, rule="packed-index") == []
