"""Each public function of the samples does the same in Python and in C++.

One whose name ends in `_fails` must fail on both sides, and no other may.
"""

import ast
from pathlib import Path

import pytest

from gentask import ge
from gentask.checks import cpp
from gentask.codegen import translate

from support import MORE_WARNINGS, available

SAMPLES = Path(__file__).parent / "samples"
# The two evaluate arguments in opposite orders.
COMPILERS = {"functions": "clang++", "containers": "clang++", "classes": "g++", "mixed": "g++"}
OPERATOR = 'op = ge.Operator("Sample", [ge.Input("x")], [], [ge.Attr("n", int, default=7)])'
CALLBACK = """
@op.generate_task
def choose(context, tasks):
    which, n = context.getenv("WHICH"), context.get_int_attr_val("n") or 0
"""

pytestmark = pytest.mark.xdist_group("language")


def text_of(sample):
    return (SAMPLES / f"{sample}.py").read_text(encoding="utf-8")


def cases_of(sample):
    functions = [node for node in ast.parse(text_of(sample)).body if type(node) is ast.FunctionDef]
    return [function.name for function in functions if not function.name.startswith("_")]


@pytest.mark.parametrize("sample", COMPILERS)
def test_both_sides_agree(sample, tmp_path):
    text, names = text_of(sample), cases_of(sample)
    text += ("" if "\nop = " in text else OPERATOR) + CALLBACK
    for name in names:
        text += f'    if which == "{name}": tasks[-1].set_args_format(str({name}(context, n)))\n'
    (tmp_path / "sample.py").write_text(text, encoding="utf-8")
    (op,) = ge.load_operators(tmp_path / "sample.py")

    options = cpp.Options(
        compiler=available(COMPILERS[sample]), standard="c++11", flags=MORE_WARNINGS
    )
    with cpp.build(translate(op).files, options=options) as program:
        results = {n: cpp.compare(program, ge.Case.of(op, ge.Node(), {"WHICH": n})) for n in names}

    assert {name: each.difference for name, each in results.items() if not each.agrees} == {}
    failed = [name for name, each in results.items() if each.python.status]
    assert failed == [name for name in names if name.endswith("_fails")]
