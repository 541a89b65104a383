"""Which failures and which missed branches are errors."""

import contextlib
import dataclasses
import fractions
import logging
import os
import re
import zlib

import pytest

from gentask import ge
from gentask.checks.exploration import search, variants
from gentask.checks.exploration.traces import Importance
from gentask.checks.reports import check_case, check_operator
from gentask.ge import recipes

log = logging.getLogger(__name__)
BLOCKS = {"slow": 2, "fast": 4}


def operator(generate=None, calc=None):
    attributes = [
        ge.Attr("mode", str, default="slow"),
        ge.Attr("level", int, default=1),
        ge.Attr("ranks", int),
    ]
    inputs = [ge.Input("x"), ge.Input("bias", "optional")]
    op = ge.Operator(
        "Sample", inputs, [ge.Output("y")], attributes, socs=["Ascend910B", "Ascend950"]
    )
    return op.with_callbacks(calc, generate)


def errors(op):
    findings = (
        finding for verdict in check_operator(op).distinct() for finding in verdict.findings
    )
    return [finding for finding in findings if finding.severity == "error"]


def mode(context):
    return context.get_str_attr_val("mode")


def level(context):
    return context.get_int_attr_val("level")


def ranks(context):
    return context.get_int_attr_val("ranks")


def shape(context):
    return context.get_input_shape(0).storage_shape


def digest(value):
    return zlib.crc32(str(value).encode())


def fail(reason):
    raise ge.GenTaskError(reason)


def rejecting(condition, error=ge.GenTaskError):
    def generate(context, tasks):
        if condition(context, tasks):
            raise error("no")

    return generate


def asserts_a_rank(context, tasks):
    assert shape(context).dim_num == 2


def empties_the_list(context, tasks):
    if level(context) == 9:
        tasks.clear()


def doing(action):
    def generate(context, tasks):
        action(context, tasks)

    return generate


REJECTIONS = {
    "an unknown string": rejecting(lambda context, _: mode(context) not in BLOCKS),
    "with any exception": rejecting(lambda context, _: level(context) > 8, ValueError),
    "a required attribute": rejecting(lambda context, _: ranks(context) < 16),
    "the block dim": rejecting(lambda _, tasks: tasks[-1].block_dim != 1),
    "an absent input": rejecting(lambda context, _: context.get_optional_input_desc(1) is None),
    "one chip of a family": rejecting(lambda context, _: context.soc_version == "Ascend910B4"),
    "a dynamic graph": rejecting(lambda context, _: context.execute_mode),
    "by assert": asserts_a_rank,
    "by our API": doing(lambda context, tasks: tasks[-1].set_block_dim(shape(context).get_dim(5))),
}
CRASHES = {
    "KeyError": doing(lambda context, _: BLOCKS[mode(context)]),
    "IndexError": doing(lambda context, _: (ranks(context), context.workspace_bytes[0])),
    "ZeroDivisionError": doing(lambda context, _: 64 // level(context)),
    "the task list is empty": empties_the_list,
    "in another way": rejecting(lambda c, tasks: ranks(c) and "instance" in tasks[-1].args_format),
    "the default values": rejecting(lambda context, _: level(context) == 1),
    "declares this SoC": rejecting(lambda context, _: context.npu_arch == "3510"),
    "no node was found": rejecting(lambda context, _: digest(ranks(context)) != 1),
}


@pytest.mark.parametrize("name", REJECTIONS)
def test_rejecting_an_invented_value_is_no_error_and_the_case_records_it(name):
    op = operator(REJECTIONS[name])
    assert errors(op) == []
    rejected = [case for case in variants(op) if case.run().failure]
    assert rejected
    for case in rejected:
        assert check_case(case).findings == ()
        [finding] = check_case(ge.Case.of(op, case.node)).findings
        assert finding.rule == "callback-fails"


@pytest.mark.parametrize("words", CRASHES)
def test_any_other_failure_is_an_error(words):
    failures = [each for each in errors(operator(CRASHES[words])) if each.rule == "callback-fails"]
    assert any(words in finding.reason for finding in failures), failures


def test_a_failure_on_an_example_is_an_error():
    op = operator(REJECTIONS["with any exception"])
    op.example(attrs={"level": 9})
    [finding] = errors(op)
    assert "is an example" in finding.reason


@pytest.mark.parametrize(
    ("recorded", "is_error"),
    [
        ({"status": 1}, False),
        ({"tasks": None, "error": "old.py:3: no"}, False),
        ({"status": 0}, True),
        ({"status": 1, "error": "something else"}, True),
        ({"calc": {"status": 1}, "status": None}, True),
    ],
)
def test_a_given_case_excuses_only_the_failure_that_it_records(recorded, is_error):
    case = ge.Case.of(operator(rejecting(lambda *_: True)), **recorded)
    assert [finding.rule for finding in check_case(case).findings] == ["callback-fails"] * is_error


def behind(condition):
    def generate(context, tasks):
        if condition(context, tasks):
            tasks[-1].set_block_dim(1)

    return generate


def collatz(number):
    steps = 0
    while number > 1 and steps < 20:
        number, steps = 3 * number + 1 if number % 2 else number // 2, steps + 1
    return steps


HARD = {
    "a hash": lambda context, _: digest(mode(context)) == 12345,
    "a hash that is always unequal": lambda context, _: digest(level(context)) != 12345,
    "one operand of an or": lambda context, _: level(context) == 2 or digest(ranks(context)) == 1,
    "a pattern": lambda context, _: re.fullmatch(r"q[0-9]{3}z[A-F]{2}", context.node_name),
    "an entry of a table": lambda context, _: {12345: True}.get(digest(mode(context))),
    "the turns of a loop": lambda context, _: collatz(level(context)) == 21,
    "two large factors": lambda c, _: (
        level(c) * ranks(c) == 100003 * 999983 and min(level(c), ranks(c)) > 1
    ),
    "a member of a tuple": lambda context, _: digest(level(context)) in (12345, 6789),
    "the shell": lambda *_: os.environ.get("NO_SUCH_VARIABLE") == "1",
}


@pytest.mark.parametrize("name", HARD)
def test_a_branch_that_the_search_cannot_reach_is_an_error(name, monkeypatch):
    monkeypatch.setattr(search, "_RUNS_FOR_A_GOAL", dict.fromkeys(Importance, 200))
    op = operator(behind(HARD[name]))
    assert {finding.rule for finding in errors(op)} == {"unreached-code"}
    op.silence("unreached-code", reason="No model has such a node.")
    assert errors(op) == []


@dataclasses.dataclass(frozen=True, order=True)
class Size:
    ranks: int

    def info(self, tasks):
        tasks[-1].set_block_dim(self.ranks)


SIZE = Size(7777)


def chains_objects(context, tasks):
    size = Size(level(context))
    if size == Size(0):
        tasks[-1].set_block_dim(1)
    elif size == SIZE:
        tasks[-1].set_block_dim(2)


def matches_a_class(context, tasks):
    match Size(level(context)):
        case Size(0):
            tasks[-1].set_block_dim(1)
        case Size(7777):
            tasks[-1].set_block_dim(2)


def matches_a_mapping(context, tasks):
    match {"level": level(context)}:
        case {"level": 7777}:
            tasks[-1].set_block_dim(1)


def calls_a_method_named_like_logging(context, tasks):
    if digest(mode(context)) == 1:
        SIZE.info(tasks)


def swallows_its_failure(context, tasks):
    with contextlib.suppress(ValueError):
        if digest(mode(context)) == 1:
            raise ValueError
        return
    tasks[-1].set_block_dim(1)


HIDDEN = {
    "equal objects": behind(lambda c, _: Size(level(c)) == SIZE),
    "ordered objects": behind(lambda c, _: Size(7776) < Size(level(c)) < Size(7778)),
    "a chain of objects": chains_objects,
    "an object as a key": behind(lambda c, _: {SIZE: 1}.get(Size(level(c)))),
    "a fraction": behind(lambda c, _: fractions.Fraction(level(c), 3) == 2000),
    "the values of a dict": behind(lambda c, _: {"a": level(c)} == {"a": 7777}),
    "a class pattern": matches_a_class,
    "a mapping pattern": matches_a_mapping,
    "the end of a long list": behind(lambda c, _: [0] * 300 + [level(c)] == [0] * 300 + [7777]),
    "a generator": behind(lambda c, _: level(c) in (7 * n for n in [1111])),
    "all of a list": behind(lambda c, _: not all([level(c) - 7777])),
    "a filter": behind(lambda c, _: list(filter((7777).__eq__, [level(c)]))),
    "a count": behind(lambda c, _: [7777].count(level(c))),
    "the size of a set": behind(lambda c, _: len({level(c), 7777}) == 1),
    "a method named like logging": calls_a_method_named_like_logging,
    "a swallowed failure": swallows_its_failure,
    "a power too large for a float": behind(lambda c, _: 2 ** abs(level(c)) == 1e300),
    "a number too long to print": behind(lambda c, _: ge.atoi(mode(c)) == 7**5500),
}


@pytest.mark.parametrize("name", HIDDEN)
def test_a_branch_that_the_search_cannot_see_into_is_not_called_impossible(name, monkeypatch):
    monkeypatch.setattr(search, "_RUNS_FOR_A_GOAL", dict.fromkeys(Importance, 300))
    assert {finding.rule for finding in errors(operator(HIDDEN[name]))} == {"unreached-code"}


def only_fails(context, tasks):
    if digest(mode(context)) == 1:
        log.error("bad mode")
        fail("bad mode")
    if digest(mode(context)) != 2:
        return
    raise ge.GenTaskError("no" if digest(level(context)) == 3 else "never")


def only_logs(context, tasks):
    if digest(mode(context)) == 1:
        log.info("rare")
    if digest(mode(context)) == 2:
        logging.getLogger("other").debug("rare")
        print("rare")


def has_a_full_chain(context, tasks):
    name, size = mode(context).lower(), shape(context).shape_size
    if name not in ("slow", "fast"):
        raise ge.GenTaskError("unknown mode")
    if name == "slow":
        tasks[-1].set_block_dim(1)
    elif name == "fast":
        tasks[-1].set_block_dim(2)
    if size < 1024:
        tasks[-1].set_block_dim(3)
    elif size >= 1024:
        tasks[-1].set_block_dim(4)
    if level(context) < ranks(context):
        tasks[-1].set_block_dim(5)
    elif ranks(context) <= level(context):
        tasks[-1].set_block_dim(6)


def chooses_then_tests(context, tasks):
    kind = "a" if level(context) > 3 else "b" if ranks(context) > 5 else "c"
    for number, each in enumerate("abcd"):
        if kind == each:
            tasks[-1].set_block_dim(number)


def helper(number, is_doubled=False):
    return 2 * number if is_doubled else number


RULED_OUT = {
    "only fails": only_fails,
    "only logs": only_logs,
    "a full chain of elif": has_a_full_chain,
    "a value that no branch chooses": chooses_then_tests,
    "another SoC": behind(lambda c, _: level(c) > 3 and c.short_soc_version == "Ascend310P"),
    "another chip": behind(lambda context, _: context.soc_version.lower().startswith("ascend310")),
    "another operator": behind(lambda c, _: ranks(c) > 2 and c.node_type == "Other"),
    "a constant argument": behind(lambda context, _: helper(level(context)) == 4),
    "an empty incoming format": behind(lambda _, tasks: not tasks[-1].args_format),
    "a None that cannot come": behind(lambda c, _: level(c) is None or c.get_input_desc(0) is None),
    "past the largest float": behind(lambda c, _: level(c) * 1e307 == -1.75e308),
    "a block dim of 0": behind(lambda _, tasks: tasks[-1].block_dim < 1),
    "a stream that is not assigned": behind(lambda c, _: not c.attached_stream_infos[0].is_valid),
    "a tensor of no real size": behind(lambda context, _: shape(context).shape_size > 2**50),
}


@pytest.mark.parametrize("name", RULED_OUT)
def test_a_branch_that_cannot_matter_is_no_finding(name):
    assert errors(operator(RULED_OUT[name], recipes.request_kfc_stream)) == []


def test_calc_op_param_never_sees_an_unknown_dimension():
    def calc(context):
        if any(dim < 0 for dim in shape(context).dims):
            context.set_workspace_bytes([-1])

    assert errors(operator(calc=calc)) == []


def test_a_callback_whose_source_is_gone_is_not_passed():
    names = {}
    exec("def generate(context, tasks):\n    if context.op_id == 77: tasks.clear()", names)
    [finding] = errors(operator(names["generate"]))
    assert (finding.rule, "cannot be followed" in finding.reason) == ("unreached-code", True)
