"""Each public function of the samples does the same in Python and in C++.

One whose name ends in `_fails` must fail on both sides, and no other may.
"""

import ast
import re
from pathlib import Path

import pytest

from gentask import ge
from gentask.checks import cpp
from gentask.codegen import translate
from gentask.codegen.lowering import iterators, library, reflection
from gentask.codegen.prelude import REPLACEMENTS

from support import MORE_WARNINGS, ROOT, available

SAMPLES = Path(__file__).parent / "samples"
# The two compilers evaluate arguments in opposite orders.
COMPILERS = {
    "functions": "clang++",
    "containers": "clang++",
    "classes": "clang++",
    "mixed": "g++",
    "library": "clang++",
    "timing": "clang++",
}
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


WORD = re.compile(r"\w+|:=|==|\*\*|[-+*%<]")


def words_listed(start, end, column_count):
    """The code in the tables between two headings of the language page."""
    page = (ROOT / "docs" / "language.md").read_text(encoding="utf-8")
    text = page[page.index(start) : page.index(end)]
    rows = [line.split("|")[1:-1] for line in text.splitlines() if line.startswith("|")]
    cells = [cell for row in rows for cell in (row[::2] if len(row) == column_count else row)]
    return set(WORD.findall(" ".join(re.findall("`(.*?)`", " ".join(cells)))))


def words_run(*samples):
    """Comments and docstrings do not count."""
    code = "\n".join(ast.unparse(ast.parse(text_of(sample))) for sample in samples)
    return set(WORD.findall(re.sub(r'(?s)""".*?"""', "", code)))


def test_each_construct_of_the_language_page_is_in_a_sample():
    # The middle one of three columns holds C++.
    listed = words_listed("## Values", "## What is refused", 3)
    assert listed - words_run(*COMPILERS, "traps") == set()


def test_each_library_function_is_in_the_manual_and_in_the_sample():
    tables = REPLACEMENTS, library.HANDLERS, iterators.HANDLERS, reflection.HANDLERS
    listed = words_listed("## The library", "### Formatting text", None)
    # The sample must load in Python 3.10. In 3.15, `re.match` is named `prefixmatch`.
    names = {function.__name__ for table in tables for function in table}
    assert names - listed <= {"batched", "prefixmatch"}
    assert listed - words_run("library") <= {"bytes"}
