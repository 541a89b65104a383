"""The rules on callbacks themselves, applied to hand-written C++."""

from pathlib import Path

import pytest

from gentask import ge
from gentask.checks.cpp import build
from gentask.checks.reports import check_case

pytestmark = pytest.mark.xdist_group("cpp reads")

SOURCE = Path(__file__).with_name("reads.cpp")
OP = ge.Operator(
    "Reads",
    [ge.Input("a"), ge.Input("b", "optional"), ge.Input("c", "optional")],
    [ge.Output("y")],
    [ge.Attr("limit", int), ge.Attr("flag", bool), ge.Attr("axes", list[int])],
)


@pytest.fixture(scope="module")
def op():
    with build(files=[SOURCE]) as program:
        yield program.attach(OP)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("right", {}),
        ("narrow", {"attribute-read": "GetAttrPointer<int32_t>(0)"}),
        ("wide", {"attribute-read": "GetInt(1)"}),
        ("items", {"attribute-read": "TypedContinuousVector<int32_t>"}),
        ("by name", {"attribute-read": 'GetIntAttrVal("flag"'}),
        ("constant", {"packed-index": "GetInputShape(index)"}),
    ],
)
def test_each_finding_is_placed_at_its_line(op, name, expected):
    findings = check_case(ge.Case.of(op, ge.Node(name=name))).findings
    # Reading past a Bool is also a sanitizer's report.
    places = {f.rule: f.location for f in findings if f.rule != "callback-fails"}
    expected = expected | {"no-callback": "Forgotten"}
    assert places.keys() == expected.keys()
    lines = SOURCE.read_text().splitlines()
    for rule, text in expected.items():
        assert text in lines[places[rule].line - 1]
