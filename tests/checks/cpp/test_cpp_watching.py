"""What hand-written C++ tells the search, with each compiler."""

import shutil
from pathlib import Path

import pytest

from gentask import ge
from gentask.checks.cpp import Fault, Options, build, process
from gentask.checks.exploration import Relation
from gentask.ge.api import Aspect, Read

SOURCE = Path(__file__).with_name("conditions.cpp")
LINES = SOURCE.read_text().splitlines()
PORTS = [ge.Input("x"), ge.Input("w")], [ge.Output("y")]
KINDS = {"way": str, "text": str, "number": int, "scale": float}
CONDITIONS = ge.Operator("Conditions", *PORTS, [ge.Attr(*pair) for pair in KINDS.items()])
EQUAL = Relation.EQUAL

pytestmark = pytest.mark.xdist_group("watching")


@pytest.fixture(scope="module", params=["g++", "clang++"])
def compiler(request):
    if not shutil.which(request.param):
        pytest.skip(f"needs {request.param}")
    return request.param


@pytest.fixture(scope="module")
def watched(compiler):
    with build(files=[SOURCE], options=Options(compiler=compiler)) as program:
        yield program


def case(way, env=None, **given):
    values = {"way": way, "text": "abc", "number": -5, "scale": 0.25} | given
    return ge.Case.of(CONDITIONS, ge.Node(attrs=values), env)


def named(op_type, name):
    return ge.Case.of(ge.Operator(op_type, *PORTS), ge.Node(name=name))


def sides(trace):
    return [(one.relation, one.left, one.right) for one in trace.comparisons]


def found(trace):
    return trace.result.context.raw.values["_found"]


def line_of(text):
    (number,) = (number for number, line in enumerate(LINES, 1) if text in line)
    return number


@pytest.mark.parametrize(
    ("way", "expected", "meeting"),
    [
        ("helper", [(EQUAL, "abc", "one"), (EQUAL, "abc", "two")], "two"),
        ("strncmp", [(Relation.STARTS_WITH, "abc", "level")], "level0"),
        ("strcasecmp", [(EQUAL, "abc", "CCU")], "ccu"),
        ("memcmp", [(Relation.STARTS_WITH, "abc", "ab")], "ab"),
        ("strstr", [(Relation.IN, "mesh", "abc")], "fullmesh"),
        ("literal", [(EQUAL, "abc", "hierarchy")], "hierarchy"),
        ("string", [(EQUAL, "abc", "hierarchy")], "other"),
        ("view", [(EQUAL, "abc", "hierarchy")], "hierarchy"),
        ("find", [(Relation.IN, "mesh", "abc")], "fullmesh"),
        ("prefix", [(Relation.STARTS_WITH, "abc", "level")], "level0"),
        ("ascend", [(EQUAL, "hierarchy", "abc")], "hierarchy"),
        ("set", [(EQUAL, "abc", key) for key in ("ring", "mesh", "star", "tree")], "tree"),
        ("hashed", [(EQUAL, "abc", f"key{index}") for index in range(30)], "key17"),
    ],
)
def test_both_strings_are_reported_whole(watched, way, expected, meeting):
    assert found(watched.watch(case(way, text=meeting))) == 1
    assert set(expected) <= set(sides(watched.watch(case(way))))


@pytest.mark.parametrize(
    ("way", "constants"),
    [("narrow", [-7]), ("sizes", [16, 48, -3]), ("search", [11, 22]), ("switch", [-2, 300, 4000])],
)
def test_numbers_keep_their_sign_and_come_with_no_noise(watched, way, constants):
    numeric = [one for one in watched.watch(case(way)).comparisons if type(one.right) is int]
    pairs = [{one.left, one.right} for one in numeric if (one.left, one.right) != (0, 0)]
    assert sorted(pairs, key=sum) == sorted(({-5, number} for number in constants), key=sum)


def test_floats_are_reported_by_gcc(watched, compiler):
    assert ((EQUAL, 0.25, 0.5) in sides(watched.watch(case("float")))) == (compiler == "g++")


def test_each_use_of_a_helper_and_each_case_is_a_site_in_every_process(watched, compiler):
    def sites(program):
        traces = program.watch(case("helper")), program.watch(case("switch"))
        return [one.site for t in traces for one in t.comparisons if one.left in ("abc", -5)]

    with build(files=[SOURCE], options=Options(compiler=compiler)) as other:
        assert sites(watched) == sites(other)
    assert len(set(sites(watched))) == 5


def test_a_long_loop_reports_only_its_first_turns(watched):
    turns = [one for one in watched.watch(case("loop")).comparisons if one.right in (8999, 9000)]
    assert [one.left for one in turns] == list(range(1000, 1064))


def test_a_crash_keeps_what_led_to_it(watched):
    trace = watched.watch(case("switch", number=4000))
    assert trace.result.failure.exception.place.line == line_of("case 4000")
    assert (EQUAL, 4000, 4000) in sides(trace)
    assert trace.branches - watched.watch(case("switch")).branches


def test_only_what_the_cpp_asks_for_is_read(watched):
    attributes = {Read(Aspect.ATTR, name) for name in KINDS}
    assert set(watched.watch(case("none")).reads) == attributes
    assert set(watched.watch(case("shape")).reads) == attributes | {Read(Aspect.SHAPE, "w")}


def test_one_process_serves_every_environment_that_it_does_not_keep(watched, monkeypatch):
    watched.watch(case("env"))
    monkeypatch.delattr(process.subprocess, "Popen")
    levels = [found(watched.watch(case("env", {"LEVEL": str(n)}))) for n in range(75, 79)]
    assert levels == [0, 0, 1, 0]


def test_what_set_a_static_variable_is_in_every_trace(watched):
    for value in ("5", "77", "5", "77"):
        trace = watched.watch(case("kept", {"KEPT": value}))
        assert found(trace) == (value == "77")
        assert Read(Aspect.ENV, "KEPT") in trace.reads
        assert (EQUAL, int(value), 77) in sides(trace)


def test_the_share_counts_the_branches_that_a_person_wrote(watched):
    traces = [watched.watch(named("Forks", name)) for name in ("a", "c", "b")]
    some, every = watched.branch_share(traces[:1]), watched.branch_share(traces)
    assert [place.line for place in some.missed] == [line_of('== "a"'), line_of("== 'b'")]
    assert (some.ran, str(every)) == (3, "6 of 6 branches (100%)")


@pytest.mark.parametrize(
    ("way", "reason"),
    [
        ("object", "passes an object for %s"),
        ("number", "passes an integer for %s"),
        ("missing", "has no value for %d"),
        ("float", "passes a floating-point number for %d"),
        ("evaluated", "null pointer"),
    ],
)
def test_a_bad_log_line_is_a_fault_even_if_its_level_is_off(watched, way, reason):
    fault = watched.run(named("Logs", way)).failure.exception
    assert isinstance(fault, Fault)
    assert reason in str(fault)
    assert fault.place.file == str(SOURCE)
    assert f'"{way}"' in LINES[fault.place.line - 1]


def test_a_harmless_mismatch_in_a_log_line_is_none(watched):
    assert watched.run(named("Logs", "harmless")).failure is None
