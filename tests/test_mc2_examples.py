"""The 26 real operators, against what upstream's callbacks did on real GE."""

import ast
import json

import pytest

from gentask import ge
from gentask.checks import cpp
from gentask.codegen import translate_all

from support import EXAMPLES, MORE_WARNINGS, ROOT, VECTORS, assert_recorded, vectors


@pytest.fixture(scope="module")
def operators():
    return ge.load_operators(EXAMPLES / "mc2")


def test_each_has_its_real_ir(operators):
    recorded = json.loads((VECTORS / "mc2_ops.json").read_text())
    # A REG_OP cannot say that an output is optional, so that comes from the OpDefs.
    optional = {("MatmulReduceScatterV2", "amax_out")} | {
        (case["op"]["type"], port["name"])
        for case in vectors("incoming")
        for port in case["op"]["outputs"]
        if case["id"].startswith("mc2-") and port["kind"] == "optional"
    }
    assert len({name for name, _ in optional}) == 8
    for name, port in optional:
        next(p for p in recorded[name]["outputs"] if p["name"] == port)["kind"] = "optional"
    expected = {name: ge.Operator.from_json(ir).to_json() for name, ir in recorded.items()}
    assert {op.type: op.to_json() for op in operators} == expected


def test_python_gives_the_recorded_results(operators):
    cases = ge.read_cases(VECTORS / "mc2.jsonl", operators).cases
    assert len(cases) == 605
    for case in cases:
        assert_recorded(case.run().to_json(), case.data)


@pytest.mark.parametrize("source", ["mc2", "all_gather_matmul.py"])
def test_cpp_linked_into_one_program_gives_the_recorded_results(source):
    operators = ge.load_operators(EXAMPLES / source)
    files = {name: text for each in translate_all(operators) for name, text in each.files.items()}
    with cpp.build(files, options=cpp.Options(flags=MORE_WARNINGS)) as program:
        for case in ge.read_cases(VECTORS / "mc2.jsonl", operators).cases:
            comparison = cpp.compare(program, case)
            assert comparison.agrees, comparison.difference
            assert_recorded(comparison.to_json(), case.data)


def test_the_callbacks_and_recipes_take_a_fifth_of_upstreams_lines():
    lines = 0
    for file in [*(EXAMPLES / "mc2").glob("*.py"), ROOT / "ge" / "recipes.py"]:
        text = file.read_text()
        declarations = [n for n in ast.parse(text).body if ast.unparse(n).startswith("op = ")]
        lines += text.count("\n") - sum(n.end_lineno - n.lineno + 1 for n in declarations)
    assert lines <= 530
