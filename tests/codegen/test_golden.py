"""Generated files, as reviewed. `GENTASK_ACCEPT=1 pytest` rewrites them; read the diff."""

import os
from functools import cache
from pathlib import Path

import pytest

from gentask import ge
from gentask.codegen import translate_all

from support import EXAMPLES

GOLDEN = [
    ("all_gather_matmul.py", "all_gather_matmul_gen_task.cpp"),
    ("mc2", "matmul_all_reduce_gen_task.cpp"),
    ("mc2", "moe_distribute_dispatch_v2_gen_task.cpp"),
    ("mc2", "gentask_mc2_common.cpp"),
    ("mc2", "gentask_recipes.h"),
    ("mc2", "gentask_recipes.cpp"),
]


@cache
def files_of(source):
    translations = translate_all(ge.load_operators(EXAMPLES / source))
    return {name: text for each in translations for name, text in each.files.items()}


@pytest.mark.parametrize(("source", "name"), GOLDEN)
def test_the_cpp_is_as_reviewed(source, name):
    golden = Path(__file__).parent / "golden" / name
    if os.environ.get("GENTASK_ACCEPT"):
        golden.write_text(files_of(source)[name], encoding="utf-8")
    assert files_of(source)[name] == golden.read_text(encoding="utf-8")


def test_the_26_operators_take_about_as_many_lines_as_by_hand():
    assert sum(text.count("\n") + 1 for text in files_of("mc2").values()) <= 3000
