"""Three generated files, as reviewed. `GENTASK_ACCEPT=1 pytest` rewrites them; read the diff."""

import os
from pathlib import Path

import pytest

from gentask import ge
from gentask.codegen import translate, translate_all

from support import EXAMPLES

SOURCES = ["all_gather_matmul.py", "mc2/matmul_all_reduce.py", "mc2/moe_distribute_dispatch_v2.py"]


@pytest.mark.parametrize("source", SOURCES)
def test_the_cpp_is_as_reviewed(source):
    translation = translate(ge.load_operators(EXAMPLES / source)[0])
    golden = Path(__file__).parent / "golden" / translation.source_name
    if os.environ.get("GENTASK_ACCEPT"):
        golden.write_text(translation.files[golden.name], encoding="utf-8")
    assert translation.files[golden.name] == golden.read_text(encoding="utf-8")


def test_an_operators_cpp_does_not_depend_on_its_neighbours():
    operators = ge.load_operators(EXAMPLES / "mc2")
    assert translate_all(operators) == [translate(op) for op in operators]
