import collections
import contextlib
import enum
import functools
import itertools
import sys
import types
import zlib
from typing import NamedTuple

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gentask import ge
from gentask.checks.exploration import search, variants
from gentask.checks.exploration.pairs import covering_rows
from gentask.checks.exploration.python import flow
from gentask.checks.reports import check_case, check_operator
from gentask.ge import limits, recipes
from gentask.ge.definition import CoreType, KernelBuild
from gentask.ge.layout import load_layout

import planted

MODES = ("slow", "fast")
MODE_SET = frozenset({"fast", "safe"})
BLOCKS = {"slow": 2, "fast": 4}
settings = types.ModuleType("settings")
settings.FAST = "fast"


class Mode(enum.Enum):
    PLAIN = "plain"
    FAST = "fast"


class Named(NamedTuple):
    mode: str


@attrs.frozen
class Record:
    mode: str


NAMED, RECORD = Named("fast"), Record("fast")


def operator(generate=None, inputs=(), attributes=(), socs=("Ascend910B",)):
    declared = attributes or [
        ge.Attr("mode", str, default="plain"),
        ge.Attr("level", int, default=0),
        ge.Attr("flag", bool, default=False),
        ge.Attr("other", str, default=""),
        ge.Attr("sizes", list[int], default=[]),
    ]
    op = ge.Operator("Sample", inputs or [ge.Input("x")], [ge.Output("y")], declared, socs=socs)
    return op.with_callbacks(None, generate)


def mode(context):
    return context.get_str_attr_val("mode")


def level(context):
    return context.get_int_attr_val("level")


def dims(context):
    shape = context.get_input_shape(0)
    return shape.origin_shape.dims if shape else ()


def closure(wanted):
    return lambda context: mode(context) == wanted


def matches(context):
    match mode(context):
        case "quick" | "fast":
            return True
    return False


def loops(context):
    value = mode(context)
    for name, result in (("slow", False), ("fast", True)):
        if name == value:
            return result
    return False


def reads_all_first(context):
    first, second, third = mode(context), context.get_str_attr_val("other"), level(context)
    return first == "on" and second == "on" and third > 40


def flags(context):
    is_high = is_odd = False
    if level(context) > 1000:
        is_high = True
    if level(context) % 97 == 3:
        is_odd = True
    return all([is_high, is_odd])


class Plan:
    def __init__(self, ranks):
        self.ranks = ranks

    @property
    def is_large(self):
        return self.ranks == 384


@functools.cache
def is_large(ranks):
    return ranks // 4 == 96


def doubled(numbers):
    for number in numbers:
        yield 2 * number


def handles(context):
    try:
        int(context.getenv("RANKS") or "1")
    except ValueError:
        return True
    return False


def matches_shape(context):
    match dims(context):
        case (_, 7, columns) if columns > 4096:
            return True
    return False


def matches_longer_shape(context):
    match dims(context):
        case (4096,):
            return False
        case (4096, *_):
            return True
    return False


def defines_with_a_default(context):
    ranks = level(context)

    def is_wanted(number=ranks):
        return number == 7777

    return is_wanted()


def makes_a_lambda_with_a_default(context):
    ranks = level(context)
    return (lambda *, number=ranks: number == 7777)()


def reads_an_exception(context):
    try:
        raise ValueError(level(context))
    except ValueError as error:
        return error.args[0] == 7777


def stores_in_a_class(context):
    Plan.last_ranks = level(context)
    return Plan.last_ranks == 7777


def stores_in_a_module(context):
    settings.ranks = level(context)
    return settings.ranks == 7777


def reads_back(context):
    context.set_int_attr_val("_twice", level(context) % 1000 * 2)
    return context.get_int_attr_val("_twice") == 90


CONDITIONS = {
    "literal": lambda context: mode(context) == "fast",
    "tuple": lambda context: mode(context) in MODES,
    "set": lambda context: mode(context) in MODE_SET,
    "inline set": lambda context: mode(context) in {"a", "b"},
    "dict value": lambda context: BLOCKS.get(mode(context), 1) == 4,
    "another module": lambda context: mode(context) == settings.FAST,
    "enum": lambda context: mode(context) == Mode.FAST.value,
    "named tuple": lambda context: mode(context) == NAMED.mode,
    "record": lambda context: mode(context) == RECORD.mode,
    "closure": closure("fast"),
    "default argument": lambda context, wanted="fast": mode(context) == wanted,
    "match": matches,
    "loop": loops,
    "prefix": lambda context: mode(context).lower().startswith("mesh"),
    "threshold": lambda context: level(context) > 100,
    "range": lambda context: level(context) in range(7, 9),
    "mask": lambda context: level(context) & 4,
    "flag by position": lambda context: context.attrs.get_bool(2),
    "list length": lambda context: len(context.attrs.get_list_int(4)) == 3,
    "outside the IR": lambda context: context.get_int_attr_val("_blocks") == 6,
    "variable set": lambda context: context.getenv("DEBUG") is not None,
    "variable as text": lambda context: context.getenv("DEBUG") == "verbose",
    "variable as number": lambda context: ge.atoi(context.getenv("DEBUG")) == 3,
    "arithmetic": lambda context: (level(context) - 3) // 8 * 5 == 1000,
    "two remainders": lambda context: level(context) % 7 == 3 and level(context) % 11 == 5,
    "flags": flags,
    "property": lambda context: Plan(level(context)).is_large,
    "cached helper": lambda context: is_large(level(context)),
    "generator": lambda context: 70 in doubled(context.attrs.get_list_int(4)),
    "handler": handles,
    "pattern of a shape": matches_shape,
    "pattern with a star": matches_longer_shape,
    "default of a nested function": defines_with_a_default,
    "default of a lambda": makes_a_lambda_with_a_default,
    "argument of an exception": reads_an_exception,
    "attribute of a class": stores_in_a_class,
    "attribute of a module": stores_in_a_module,
    "deque": lambda context: level(context) in collections.deque([7777]),
    "bool": lambda context: not bool(level(context) - 7777),
    "a number named like a group": lambda context: context.get_int_attr_val("group_size") == 8,
    "number in the name": lambda context: ge.atoi(context.node_name.partition(".")[2]) == 31,
    "execute mode": lambda context: context.execute_mode == ge.ExecuteMode.DYNAMIC_EXECUTE,
    "unknown dimension": lambda context: -1 in dims(context),
    "set by the callback": reads_back,
    "far tensor": lambda context: context.get_input_desc(4) is not None,
    "chip and family": lambda c: c.soc_version[-1] == "3" and c.npu_arch == "2201",
    "test, then flag": lambda c: (level(c), mode(c)) == (64, "a") and c.is_const_input("x0"),
    "three at once": reads_all_first,
    "only on some nodes": lambda context: not context.workspace_bytes and mode(context) == "fast",
}


@pytest.mark.parametrize("name", CONDITIONS)
def test_a_mistake_behind_a_comparison_is_found(name):
    def generate(context, tasks):
        if CONDITIONS[name](context):
            tasks[-1].set_args_format("{oops")

    op = operator(generate, [ge.Input("x", "dynamic")], socs=["Ascend310P", "Ascend910B"])
    rules = {f.rule for v in check_operator(op).distinct() for f in v.findings}
    assert rules in ({"format-syntax"}, {"dynamic-graph"})  # such a graph loads no format


def test_each_key_of_a_table_is_tried_and_a_value_that_is_only_copied_once():
    def generate(context, tasks):
        tasks[-1].set_block_dim(BLOCKS.get(mode(context), 1) + level(context))

    tried = [case.node.attrs for case in variants(operator(generate))]
    assert {values.get("mode") for values in tried} >= {None, "slow", "fast"}
    assert [values["level"] for values in tried if "level" in values] == [1]


def test_a_mistake_that_takes_two_branches_is_found():
    def generate(context, tasks):
        extra = "{#1" if mode(context) == "fast" else ""
        tasks[-1].set_args_format(tasks[-1].args_format + extra[: 9 if level(context) > 50 else 0])

    [verdict] = check_operator(operator(generate)).distinct()
    assert verdict.case.node.attrs == {"mode": "fast", "level": 51}


def test_a_branch_is_judged_on_a_node_that_is_not_rejected_later():
    def generate(context, tasks):
        least = 0
        if mode(context) == "fast":
            tasks[-1].set_args_format("{oops")
            least = 64
        assert level(context) >= least

    [verdict] = check_operator(operator(generate)).distinct()
    assert verdict.case.node.attrs == {"mode": "fast", "level": 64}


@pytest.mark.parametrize("seed", [*range(6), 28, 117, 132, 524, 692, 2014, 2126])
def test_a_mistake_behind_a_random_condition_is_found(seed, tmp_path):
    condition, verdict, false_errors = planted.trial(seed, tmp_path)
    assert (verdict, false_errors) == ("found", []), condition


def test_variants_have_the_declared_types_and_plausible_sizes():
    def generate(context, tasks):
        desc, shape = context.get_input_desc(1), context.get_input_shape(0).origin_shape
        if desc.data_type == ge.DataType.FLOAT or shape.shape_size >= 2**40:
            tasks[-1].set_args_format("{oops")

    inputs = [ge.Input("x", dtypes=["int8", "int4"]), ge.Input("w", dtypes=["bf16", "float16"])]
    op = operator(generate, inputs)
    types = {tuple(case.node.data_type(port).name for port in "xw") for case in variants(op)}
    assert types <= {("INT8", "BF16"), ("INT4", "FLOAT16")}
    assert check_operator(op).distinct() == []


def test_the_usual_node_is_tried_on_each_soc():
    builds = {(case.node.soc, case.node.build) for case in variants(operator(socs=None))}
    usual = KernelBuild(core_type=CoreType.MIX, has_compile_info=False)
    assert {("Ascend910B1", usual), ("Ascend950PR_957b", usual)} <= builds


def test_a_new_branch_leaves_the_other_variants_as_they_were():
    def before(context, tasks):
        if mode(context) == "fast" or level(context) > 8:
            tasks[-1].set_block_dim(2)

    def after(context, tasks):
        if level(context) > 100 and context.attrs.get_bool(2):
            tasks[-1].set_block_dim(3)
        elif mode(context) == "fast" or level(context) > 8:
            tasks[-1].set_block_dim(2)

    old, new = ({c.name: c.node for c in variants(operator(f, socs=None))} for f in (before, after))
    assert old.items() < new.items()


def test_an_example_is_tried_as_given_and_searched_from():
    def generate(context, tasks):
        is_known = zlib.crc32(context.node_name.encode()) == zlib.crc32(b"ring")
        if is_known and level(context) == 5:
            tasks[-1].set_args_format("{oops")

    op = operator(generate)
    keys = {"name": "ring", "shapes": {"x": [[2, 3]]}, "compile": {}, "dtypes": {"x": "INT8"}}
    op.example(env={"A": "b"}, **keys)
    assert (ge.Node(**keys), {"A": "b"}) in [(case.node, case.env) for case in variants(op)]
    [verdict] = check_operator(op).distinct()
    assert verdict.case.node.to_json() == {"name": "ring", "attrs": {"level": 5}}


def test_a_wrong_example_is_refused():
    with pytest.raises(ge.InputError, match="names no port 'z'"):
        operator().example(shapes={"z": [[1]]})


def test_a_branch_meets_every_form_and_the_finding_comes_once_on_the_smallest_node():
    def generate(context, tasks):
        is_special = context.npu_arch == "3510" and mode(context) == "fast"
        if is_special and "instance" in tasks[-1].args_format:
            tasks[-1].set_args_format("{oops")

    optional = [ge.Input(f"x{index}", kind="optional") for index in range(5)]
    op = operator(generate, [ge.Input("x"), *optional], socs=["Ascend910B", "Ascend950"])
    [verdict] = check_operator(op).distinct()
    node = verdict.case.node
    assert set(node.to_json()) == {"soc", "attrs", "compile"}
    assert (node.soc, node.attrs["mode"]) == ("Ascend950PR_957b", "fast")
    assert check_case(verdict.case).findings == verdict.findings


def test_many_optional_inputs_stay_few_variants_with_every_pair():
    names = [f"x{index}" for index in range(18)]
    cases = variants(operator(inputs=[ge.Input(name, kind="optional") for name in names]))
    assert len(cases) < 30
    for one, other in itertools.combinations(names, 2):
        met = {(case.node.inputs.get(one, 1), case.node.inputs.get(other, 1)) for case in cases}
        assert len(met) == 4


def test_variants_have_each_form_of_node_and_are_sound_for_no_callback():
    inputs = [ge.Input("xs", kind="dynamic"), ge.Input("bias", kind="optional")]
    op = operator(inputs=inputs, socs=None)
    cases = variants(op)
    formats = " ".join(case.run().incoming[-1].args_format for case in cases)
    assert "{ws*}" not in formats
    for token in ("i_instance", "i_desc0", "{}", "{ws1*}{t}", "{ffts_addr}", "{overflow_addr}"):
        assert token in formats
    assert {len(case.node.workspaces) for case in cases} == {0, 1, 2}
    assert {case.node.inputs.get("xs", 1) for case in cases} == {0, 1, 2}
    assert {case.node.product for case in cases} == set(ge.PRODUCTS)
    assert [case.data for case in variants(op)] == [case.data for case in cases]
    assert check_operator(op).distinct() == []


def test_a_mistake_that_needs_an_empty_output_is_found():
    def generate(context, tasks):
        tasks[-1].set_args_format(tasks[-1].args_format.replace("{}", ""))

    op = ge.Operator("Sample", [ge.Input("x")], [ge.Output("y"), ge.Output("z", kind="optional")])
    [verdict] = check_operator(op.with_callbacks(None, generate)).distinct()
    assert verdict.findings[0].rule == "missing-slot"
    assert verdict.case.node.to_json() == {"empty_outputs": ("z",)}


def test_no_variant_has_outputs_that_ge_itself_misnumbers():
    outputs = [ge.Output(name, kind="optional") for name in "abc"]
    op = ge.Operator("Sample", [ge.Input("xs", kind="dynamic")], [*outputs, ge.Output("y")])
    cases = variants(op)
    assert {name for case in cases for name in case.node.empty_outputs} == set("abc")
    for result in (case.run() for case in cases):
        assert "output:y" in load_layout(result.context, result.tasks[-1]).contents


def test_the_recipes_get_no_finding_on_dynamic_ports():
    inputs = [ge.Input("xs", kind="dynamic"), ge.Input("bias", kind="optional")]
    op = operator(inputs=inputs, attributes=[ge.Attr("group", str)], socs=None)
    op = op.with_callbacks(recipes.request_kfc_stream, recipes.add_kfc_server)
    assert check_operator(op).distinct() == []


def rejects_unknown(context, tasks):
    if mode(context) not in MODES:
        raise ge.GenTaskError("unknown mode")


def test_functions_get_their_own_code_back():
    codes = rejects_unknown.__code__, mode.__code__
    variants(operator(rejects_unknown))
    assert (rejects_unknown.__code__, mode.__code__) == codes


def test_a_debuggers_trace_function_is_put_back():
    def debugger(frame, event, argument):
        return None

    previous = sys.gettrace()
    sys.settrace(debugger)
    try:
        variants(operator(rejects_unknown))
        assert sys.gettrace() is debugger
    finally:
        sys.settrace(previous)


def test_what_a_search_has_no_runs_left_for_is_reported(monkeypatch):
    def generate(context, tasks):
        if level(context) == 7:
            tasks[-1].set_block_dim(1)

    monkeypatch.setattr(search, "MOST_RUNS", 1)
    [verdict] = check_operator(operator(generate)).distinct()
    assert verdict.findings[0].rule == "unreached-code"


def test_a_callback_that_does_not_end_is_refused_at_its_line(monkeypatch):
    def generate(context, tasks):
        while tasks:
            with contextlib.suppress(Exception):
                tasks.reverse()

    monkeypatch.setattr(flow, "MOST_STEPS", 1000)
    with pytest.raises(ge.InputError, match=r"test_variants\.py:\d+: .* still running"):
        variants(operator(generate))


@pytest.mark.parametrize(
    "hangs", [lambda context, _: 1 - level(context), lambda _, tasks: 2 - len(tasks)]
)
def test_a_callback_that_hangs_on_an_ordinary_node_is_refused_with_it(hangs, monkeypatch):
    def generate(context, tasks):
        step, done = hangs(context, tasks), 0
        while done < 4:
            done += step

    monkeypatch.setattr(flow, "MOST_STEPS", 1000)
    monkeypatch.setattr(limits, "CALLBACK_SECONDS", 0.2)
    with pytest.raises(ge.InputError, match=r'(?s)still running.*("level": 1|"memset": true)'):
        variants(operator(generate))


def test_a_trial_value_that_makes_a_loop_endless_is_dropped(monkeypatch):
    def generate(context, tasks):
        for _ in range(level(context)):
            tasks.reverse()
        if context.op_id > 2**40:
            tasks.reverse()

    monkeypatch.setattr(flow, "MOST_STEPS", 1000)
    assert max(case.node.attrs.get("level", 0) for case in variants(operator(generate))) < 9


@given(st.lists(st.integers(1, 5), max_size=12))
def test_covering_rows_hold_every_pair(sizes):
    rows = list(covering_rows(sizes))
    for one, other in itertools.combinations(range(len(sizes)), 2):
        assert len({(row[one], row[other]) for row in rows}) == sizes[one] * sizes[other]


@pytest.mark.parametrize(
    ("is_wanted", "right"),
    [
        (lambda context: context.short_soc_version == "ascend950", "Ascend950"),
        (lambda context: context.short_soc_version in ("Kirin", "Ascend910B1"), "Ascend910B"),
        (lambda context: context.soc_version == "ascend950", "Ascend950PR_957b"),
        (lambda context: context.short_soc_version == "Ascend310P", None),
        (lambda context: context.short_soc_version == "Ascend9999", None),
        (lambda context: context.short_soc_version.lower() == "ascend310p", None),
        (lambda context: context.soc_version in {"Ascend310P3", "Ascend310P"}, None),
    ],
)
def test_a_misspelt_soc_is_not_taken_for_another_soc(is_wanted, right):
    op = ge.Operator("Sample", [ge.Input("x")], socs=["Ascend910B", "Ascend950"])

    @op.generate_task
    def generate(context, tasks):
        if is_wanted(context):
            tasks[-1].set_block_dim(4)

    reasons = [each.reason for each in check_operator(op).exploration.unreached]
    assert [f"reads as {right!r}" in reason for reason in reasons] == [True] * bool(right)


def test_two_copies_of_one_helper_are_both_watched(tmp_path):
    helper = "def is_set(context, name):\n    return context.get_int_attr_val(name) == 4242\n"
    (tmp_path / "helper.py").write_text(helper)
    for name in "ab":
        (tmp_path / f"{name}.py").write_text(
            "from gentask import ge\nfrom helper import is_set\n"
            f"op = ge.Operator({name.upper()!r})\nop.generate_task(is_set)\n"
        )
    first, second = (op.generate_task_callback for op in ge.load_operators(tmp_path))
    assert first is not second
    op = ge.Operator("Sample", attrs=[ge.Attr(name, int, default=0) for name in "ab"])

    @op.generate_task
    def generate(context, tasks):
        if first(context, "a") and second(context, "b"):
            tasks[-1].set_block_dim(4)

    assert {"a": 4242, "b": 4242} in [case.node.attrs for case in variants(op)]
