"""Results that depend on the emitter, the prelude and the support code, from Python and C++."""

import json

import pytest

from gentask import ge
from gentask.checks import cpp
from gentask.codegen import translate

from support import MORE_WARNINGS, gentask

MODULE = """
import collections
import functools
import re
from typing import NamedTuple

from gentask import ge

op = ge.Operator("Results", [ge.Input("x")], attrs=[ge.Attr("scale", float), ge.Attr("count", int)])
TABLE = {number: str(number) for number in range(100)}


class Fields(NamedTuple):
    count: int


def giving(value):
    return lambda: value


PLUS_ZERO, MINUS_ZERO = giving(0.0), giving(-0.0)


@ge.extern(header="thrower.h")
def Thrower() -> int:
    raise ge.GenTaskError("thrown")


def caught(function):
    try:
        function()
    except ge.GenTaskError:
        return "GenTaskError"
    except OverflowError:
        return "OverflowError"
    return "nothing"


def extended(n):
    queue = collections.deque([1])
    queue.extend(len(queue) + x for x in (n, n))
    try:
        queue.extendleft(n // x for x in (1, 0))
    except ZeroDivisionError:
        queue.extend(queue)
    return list(queue)


def result(context, which, n):
    huge = 2**63 + n
CASES
    return ""


def run(context, tasks, *, attribute="which", variable="SIZE", table):
    n = len(context.getenv(variable) or table[1])
    context.set_str_attr_val("shown", result(context, context.get_int_attr_val(attribute), n))


op.generate_task(functools.partial(run, table=TABLE))
"""
# `n` is 7.
EXPECTED = {
    "Fields(n) == Fields(7)": "True",
    "(PLUS_ZERO(), MINUS_ZERO())": "(0.0, -0.0)",
    "extended(n)": "[7, 1, 8, 9, 7, 1, 8, 9]",
    "f'{n / 3:.22g}'": "2.333333333333333481363",
    "round(n, -20)": "0",
    "caught(lambda: context.set_int_attr_val('scale', n))": "GenTaskError",
    "caught(lambda: context.set_str_attr_val('count', 'a'))": "GenTaskError",
    "caught(lambda: context.set_list_str('count', ['a']))": "GenTaskError",
    "context.set_int_attr_val('count', n) or context.get_int_attr_val('count')": "7",
    "caught(lambda: context.get_input_shape(0).origin_shape.get_dim(n))": "GenTaskError",
    "caught(lambda: context.get_input_shape(0).origin_shape.get_dim(-1))": "GenTaskError",
    "caught(lambda: 'a'.split('a', huge))": "OverflowError",
    "caught(lambda: 'a'.replace('a', 'b', huge))": "OverflowError",
    "caught(lambda: 'a long text'.ljust(huge))": "OverflowError",
    "caught(lambda: re.sub('a', 'b', 'a', count=huge))": "OverflowError",
    "caught(lambda: collections.deque([n], huge))": "OverflowError",
}
CODES = [*EXPECTED, "Thrower()"]

pytestmark = pytest.mark.xdist_group("translated results")


@pytest.fixture(scope="module")
def op(tmp_path_factory):
    cases = [f"    if which == {i}:\n        return str({code})" for i, code in enumerate(CODES)]
    file = tmp_path_factory.mktemp("results") / "results.py"
    file.write_text(MODULE.replace("CASES", "\n".join(cases)), encoding="utf-8")
    return ge.load_operators(file)[0]


@pytest.fixture(scope="module")
def compare(op):
    files = translate(op).files | {"thrower.h": "inline int Thrower() { throw 5; }\n"}
    with cpp.build(files, options=cpp.Options(standard="c++11", flags=MORE_WARNINGS)) as program:

        def run(code, log_level=cpp.LogLevel.WARNING):
            program.log_level = log_level
            node = ge.Node(attrs={"which": CODES.index(code)})
            return cpp.compare(program, ge.Case.of(op, node, {"SIZE": "7 bytes"}))

        yield run


@pytest.mark.parametrize("code", EXPECTED)
def test_both_sides_give_the_expected_result(compare, code):
    comparison = compare(code)
    assert comparison.python.context.get_str_attr_val("shown") == EXPECTED[code]
    assert comparison.agrees, comparison.difference


def test_no_exception_of_hand_written_cpp_reaches_ge(compare):
    result = compare("Thrower()").cpp
    assert result.status == 0xFFFFFFFF
    assert "an exception of an unknown type" in str(result.failure)


def test_the_debug_log_has_the_names_that_a_callback_gets_as_defaults(compare, tmp_path):
    log = tmp_path / "plog.log"
    lines = compare(CODES[3], cpp.LogLevel.DEBUG).log
    log.write_text("\n".join(line.text for line in lines), encoding="utf-8")
    case = json.loads(gentask("cases", log).stdout)
    assert case["node"]["attrs"] == {"scale": 1.0, "count": 1, "which": 3}
    assert case["env"] == {"SIZE": "7 bytes"}


def test_a_long_table_that_a_callback_is_given_is_built_in_a_loop(op):
    text = translate(op).files["results_gen_task.cpp"]
    assert '{99, "99"}' not in text and '"98", "99"}' in text
