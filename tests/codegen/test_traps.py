"""Each trap gives the result written here, from Python and from C++."""

import json
from pathlib import Path

import pytest

from gentask import ge
from gentask.checks import cpp
from gentask.codegen import translate

from support import MORE_WARNINGS, available, gentask, json_lines

SAMPLE = Path(__file__).parent / "samples" / "traps.py"
FAILED = 4294967295
EXPECTED = {
    "floor_division": "-4 -4 9223372036854775808",
    "division_by_zero": FAILED,
    "floor_modulo": "1 -1 0",
    "no_unsigned_wrap": "-1 True -1",
    "wide_shifts": "9223372036854775808 -1 0 0xfffffffffffffff8",
    "field_too_narrow": FAILED,
    "padding_stays_zero": "7ffff8ff8 -1",
    "aliased_lists": "7,1,2,7,1,2",
    "aliased_arguments": "{#14}{#14}",
    "task_survives_growth": "7 35 False",
    "list_grows_in_its_loop": "7,6,5,4",
    "evaluation_order": "5:7,2,3,4,5,6,7,0",
    "negative_indices": "4 0,1 组",
    "index_out_of_range": FAILED,
    "truthiness": "unset True False 7 0 True",
    "none_is_used": FAILED,
    "temporaries_live_long_enough": "{t}" * 6,
    "names_outlive_blocks": "11 6 3 4",
    "reserved_words": "0,1,2,3,4,5,6",
    "string_escapes": '??/ \x7f1 "\\ é\n%s14',
    "tables": "lib.so6 one1,two2 c a,b",
    "new_sets_and_dicts": "6,5 1,3 2 2",
    "records_compare_by_fields": "True True 6",
    "lambda_in_brackets": "b",
    "failure_inside_a_skippable_list": FAILED,
    "missing_key": FAILED,
    "control_flow": "CCU ccu 1",
    "formats_lose_nothing": "{ws0*}{ws1}{#.32b7}{.32b}{tiling_context.tiling_key}{event_addr19*}"
    "{i_instance0*}",
    "format_would_be_renumbered": FAILED,
    "ge_refuses_with_its_status": 1343225857,
    "server_cannot_be_fused": FAILED,
    "resources": "own True 7 SYNC_RES_NOTIFY",
    "tensors": "3,1,12,4 INT8 True True",
    "attributes_by_position": "7,3,5 True None",
    "attribute_of_another_type": FAILED,
    "literals_in_text": "1 2",
    "nothing_to_warn_of": "True 99",
    "lists_show_their_items_late": "7,1 7,1,7 None,7 2",
    "parameters_are_rebound": "2,1,0 7",
    "empty_table": "7 False 0",
    "helper_always_fails": 5,
    "enums_with_a_base": "7,8,1,7 True,True,False,True",
    "no_such_member": FAILED,
    "records_are_remade": "7 3 None",
    "sorting_and_unpacking": "2,1,-4,7,3,1,3,3",
    "assignment_in_a_test": "4",
    "logs": "logged",
}
NODE = {
    "inputs": {"bias": 0, "ws": 2},
    "shapes": {"ws": [[2], [3, 4]]},
    "dtypes": {"ws": "int8"},
    "const_inputs": ["x"],
}

CALLBACK = """
import functools
def tasks(context, tasks, *, key):  # named like a parameter of the entry point
    trap, n, text = context.get_str_attr_val(key), context.get_int_attr_val("n") or 0, ""
{calls}
    tasks[-1].set_args_format(text)
op.generate_task(functools.partial(tasks, key="trap"))
@op.calc_op_param
def context(context): pass
"""

# One worker compiles the sample for all of these.
pytestmark = pytest.mark.xdist_group("traps")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    names = [*EXPECTED, "overflow", "stop_inside_any"]
    calls = [f'    if trap == "{n}": text = {n}(context, tasks, n)\n' for n in names]
    file = tmp_path_factory.mktemp("traps") / "traps.py"
    text = SAMPLE.read_text(encoding="utf-8") + CALLBACK.format(calls="".join(calls))
    file.write_text(text, encoding="utf-8")
    return file


@pytest.fixture(scope="module", params=[("g++", "c++17"), ("clang++", "c++11")], ids=" ".join)
def compare(request, source):
    (op,) = ge.load_operators(source)
    options = cpp.Options(
        compiler=available(request.param[0]), standard=request.param[1], flags=MORE_WARNINGS
    )
    with cpp.build(translate(op).files, options=options) as program:

        def run(trap, log_level=cpp.LogLevel.WARNING, **node):
            program.log_level = log_level
            case = ge.Case.of(op, ge.Node(attrs={"trap": trap}, **NODE, **node), {"EMPTY": ""})
            return cpp.compare(program, case)

        yield run


def line_of(text):
    lines = SAMPLE.read_text(encoding="utf-8").splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


@pytest.mark.parametrize("trap", EXPECTED)
def test_both_sides_give_the_expected_result(compare, trap):
    comparison = compare(trap)
    result = comparison.python
    assert (result.status or result.tasks[-1].args_format) == EXPECTED[trap], result.failure
    assert comparison.agrees, comparison.difference


def test_past_64_bits_the_cpp_fails_and_never_wraps(compare):
    comparison = compare("overflow")
    assert (comparison.python.status, comparison.cpp.status) == (0, FAILED)
    assert f"traps.py:{line_of('(n << 62)')}: an integer does not fit" in str(
        comparison.cpp.failure
    )


def test_no_handler_catches_a_stop_iteration_inside_any(compare):
    comparison = compare("stop_inside_any")
    assert (comparison.python.status, comparison.cpp.status) == (0, FAILED)
    assert f"traps.py:{line_of('any(next(items)')}: a generator raised" in str(
        comparison.cpp.failure
    )


@pytest.mark.parametrize(
    ("trap", "line"),
    [
        ("division_by_zero", "1 // (n - 7)"),
        ("field_too_narrow", "rank=n << 10"),
        ("index_out_of_range", "[1, 2][-n]"),
        ("ge_refuses_with_its_status", "TILING).set_custom_value"),
    ],
)
def test_a_failure_is_logged_with_its_python_line(compare, trap, line):
    assert f"[node] traps.py:{line_of(line)}: " in str(compare(trap).cpp.failure)


def test_the_comments_of_a_match_carry_over_once(source):
    text = translate(ge.load_operators(source)[0]).files["traps_gen_task.cpp"]
    assert text.count("// Only even numbers") == text.count("// with the next one") == 1


def test_logging_reaches_canns_log(compare):
    log = compare("logs").log
    assert [line.level for line in log] == [cpp.LogLevel.WARNING] + [cpp.LogLevel.ERROR] * 2
    assert log[0].text.endswith("[node] n is 7 (0x7), 100% of 'seven'")
    assert log[1].text.endswith("[node] %s 7")
    assert log[2].text.endswith("[node] NEW [[2, 1]]")


def test_a_debug_log_can_be_replayed(compare, source, tmp_path):
    comparison = compare("tensors", cpp.LogLevel.DEBUG, name='组 "a"\\|' * 90, workspaces=[3, 4])
    assert len(comparison.log) > 1  # too long for one line
    log = tmp_path / "plog.log"
    log.write_bytes(
        b"\xff other\r\n".join(f"[DEBUG] {x.text}\r\n".encode() for x in comparison.log)
    )

    cases = gentask("cases", log).stdout
    (replayed,) = json_lines(gentask("run", source, "--cases", "-", "--json", input=cases))
    assert replayed["tasks"] == comparison.cpp.to_json()["tasks"]
    assert json.loads(cases)["env"] == {"EMPTY": ""}
    assert replayed["node"]["name"] == comparison.case.node.name

    log.write_text(comparison.log[-1].text, encoding="utf-8")
    assert "plog.log:1: a line of this node is missing" in gentask("cases", log).stderr
