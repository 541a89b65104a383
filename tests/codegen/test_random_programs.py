"""Random programs must do the same in Python and in C++.

`GENTASK_PROGRAMS=10000 GENTASK_SEED=1 pytest tests/codegen/test_random_programs.py` runs more.
"""

import os

import pytest
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st

from gentask import ge
from gentask.checks import cpp
from gentask.codegen import translate

from random_programs import Writer, module
from support import available

PROGRAMS = int(os.environ.get("GENTASK_PROGRAMS", "100"))
SEED = int(os.environ.get("GENTASK_SEED", "0"))
BATCH = 50
INPUTS = (0, 2, -5, 2**63 - 1)


def draw_functions(batch):
    functions = {}

    @seed(f"{SEED}.{batch}")
    @settings(max_examples=BATCH, phases=[Phase.generate])
    @given(st.randoms(use_true_random=True))
    def draw(random):
        number = len(functions)
        functions[number] = Writer(random).function(f"program_{number}")

    draw()
    return functions


def load(path, functions, *, for_python):
    path.write_text(module(functions, for_python=for_python), encoding="utf-8")
    return ge.load_operators(path)[0]


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("batch", range(PROGRAMS // BATCH))
def test_python_and_cpp_agree(batch, tmp_path):
    functions = draw_functions(batch)
    translation = translate(load(tmp_path / "translated.py", functions, for_python=False))
    op = load(tmp_path / "bounded.py", functions, for_python=True)
    cases = [
        ge.Case.of(op, ge.Node(attrs={"program": number, "a": a}), {"a": "set"})
        for number in functions
        for a in INPUTS
    ]
    # The two evaluate arguments in opposite orders. g++ takes three times as long.
    compiler, standard = ("clang++", "c++17") if batch % 4 else ("g++", "c++11")
    options = cpp.Options(compiler=available(compiler), standard=standard)
    with cpp.build(translation.files, options=options) as program:
        comparisons = [cpp.compare(program, case) for case in cases]

    for comparison in comparisons:
        attrs = comparison.case.node.attrs
        assert comparison.agrees, (
            f"n = {attrs['a']}: {comparison.difference}\n{functions[attrs['program']]}"
        )
    # Two sides that always fail would agree too.
    assert sum(case.run().status == 0 for case in cases) > len(cases) // 5
