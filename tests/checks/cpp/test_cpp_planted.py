"""The search finds a mistake behind each condition of planted/planted.cpp."""

import os
import re
from pathlib import Path

import pytest

from gentask import ge
from gentask.checks.cpp import build
from gentask.checks.reports import check_operator

SOURCE = Path(__file__).with_name("planted") / "planted.cpp"
TYPES = re.findall(r"^PLANT\((\w+)", SOURCE.read_text(), re.MULTILINE)

pytestmark = pytest.mark.xdist_group("planted")


@pytest.fixture(scope="module")
def planted():
    with build(files=[SOURCE]) as program:
        yield program


def operator(op_type):
    inputs = [
        ge.Input("x"),
        ge.Input("w"),
        ge.Input("bias", kind="optional"),
        ge.Input("more", kind="dynamic"),
    ]
    attributes = [
        ge.Attr("ranks", int, 2),
        ge.Attr("experts", int, 4),
        ge.Attr("algorithm", str, ""),
        ge.Attr("fused", bool, False),
        ge.Attr("scale", float, 1.0),
        ge.Attr("sizes", list[int], [1]),
    ]
    return ge.Operator(op_type, inputs, [ge.Output("y")], attributes)


@pytest.mark.parametrize("op_type", TYPES)
def test_the_mistake_is_found(planted, op_type):
    if op_type == "Float" and "clang" in os.environ.get("CXX", ""):
        pytest.skip("clang reports no comparison of floats")
    report = check_operator(planted.attach(operator(op_type)), watch=planted.watch)
    errors = {f.rule for v in report.verdicts for f in v.findings if f.severity == "error"}
    assert errors == {"load-fails"}
    assert not report.verdicts[0].findings  # the default node does not meet the condition
