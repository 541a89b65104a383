"""What is translated is what really runs: the whole class, the live object, the loaded code."""

import linecache
import subprocess
import sys
import textwrap

import pytest

from gentask import ge
from gentask.codegen import translate

HEAD = """\
import collections, enum, functools, os, types
from dataclasses import dataclass, field
from typing import NamedTuple
from gentask import ge
op = ge.Operator("Sample")
"""


def load(tmp_path, definitions, value):
    callback = "@op.generate_task\ndef callback(context, tasks):\n"
    callback += f"    n = context.op_id\n    tasks[-1].set_block_dim({value})\n"
    text = HEAD + textwrap.dedent(definitions) + "\n" + callback * bool(value)
    (tmp_path / "op.py").write_text(text, encoding="utf-8")
    return ge.load_operators(tmp_path / "op.py")[0]


def refusal(op):
    with pytest.raises(ge.InputError) as raised:
        translate(op)
    assert raised.value.location.file.endswith("op.py")
    return str(raised.value)


def source_of(op):
    return translate(op).files["sample_gen_task.cpp"]


HOOKS = "setattr getattr getattribute new del index iadd get reversed next".split()  # noqa: SIM905


@pytest.mark.parametrize("hook", HOOKS)
@pytest.mark.parametrize("owner", ["Base", "Size"])
def test_an_unknown_special_method_is_refused_by_name(tmp_path, hook, owner):
    lines = {"Base": "pass", "Size": "pass"} | {owner: f"def __{hook}__(*a): pass"}
    classes = "class Base:\n    {Base}\n@dataclass\nclass Size(Base):\n    n: int\n    {Size}"
    op = load(tmp_path, classes.format(**lines), "Size(n).n")
    assert f"{owner} defines __{hook}__" in refusal(op)


# Definitions, the value that the callback uses, and a part of the refusal.
CLASSES = [
    ("class D:\n def __get__(*a): return 1\nclass C:\n x = D()", "C().x", "C defines x"),
    ("class M(type): pass\nclass C(metaclass=M):\n x = 1", "C.x", "the metaclass M"),
    ("class C(list): pass", "len(C())", "derived from list"),
    ("@dataclass\nclass C:\n x: int = property(lambda self: 1, lambda *a: 0)", "C(n).x", "x is a"),
    ("class B(NamedTuple):\n x: int\nclass C(B):\n def __init__(*a): pass", "C(n).x", "__init__"),
    ("class E(enum.IntEnum):\n A = 1\n def __add__(*a): return 9", "E.A + n", "E defines __add__"),
    ("@ge.bitfields\nclass A:\n a: int = ge.bits(8)\n"
     "@ge.bitfields\nclass B(A):\n b: int = ge.bits(8)",
     "B(b=n).pack()", "inherits bit fields"),
    ("class E(OSError, ge.GenTaskError):\n status = 9\ndef f(): raise E()", "f()", "first base"),
    ("@dataclass\nclass B:\n x: int\nclass E(enum.Enum):\n A = B(1)\ndef f(): E.A.value.x = 2",
     "f() or 1", "cannot change"),
    ("@dataclass\nclass C:\n x: int = field(init=False)\nc = C()", "c.x", "no field 'x'"),
    ("T = types.MappingProxyType(collections.defaultdict(int))", "T[n]", "defaultdict"),
    ("__X = 1\nclass C:\n def f(self): return __X", "C().f()", "_C__X is not defined"),
    ("@functools.cache\ndef f(n): return [n]", "f(n).pop()", "part of a constant"),
    ("@functools.cache\ndef f(n): return n and f(n - 1)", "f(n)", "slow without its cache"),
    ("class C:\n def f(): return super().f()", "C.f()", "super() has no object"),
    ("class C:\n def __eq__(*a): return True", "(C() if n else None) == None", "its own =="),
    ("class C:\n def __eq__(*a): return True", "None == C()", "defines its own =="),
    ("@functools.total_ordering\n@dataclass\nclass C:\n x: int\n def __gt__(*a): return True",
     "C(n) < C(1)", "have no order"),
    ("class C(NamedTuple): pass", "1 if C() else 2", "as a condition"),
    ("D = collections.deque", "D([n]) == D([n])", "cannot be compared"),
    ("def f(n): return [n] if n else None", "collections.Counter(f(n))[1]", "may be None"),
    ("T = []\nT.append(T)", "len(T)", "holds itself"),
]  # fmt: skip


@pytest.mark.parametrize(("definitions", "value", "reason"), CLASSES, ids=[c[2] for c in CLASSES])
def test_what_cpp_would_not_do_is_refused(tmp_path, definitions, value, reason):
    assert reason in refusal(load(tmp_path, definitions, value))


def test_a_wrapper_is_translated_and_not_the_extern_that_it_is_named_after(tmp_path):
    definitions = """
        @ge.extern("llabs", header="stdlib.h")
        def magnitude(value: int) -> int: return abs(value)
        @functools.wraps(magnitude)
        def capped(value): return min(magnitude(value), 4711)
    """
    text = source_of(load(tmp_path, definitions, "capped(n)"))
    assert "4711" in text and "::llabs(" in text


@pytest.mark.parametrize("edit", ["24", "4711 +", "4711 if n else 0"])
def test_a_file_that_was_edited_since_its_import_is_refused(tmp_path, edit):
    op = load(tmp_path, "", "4711")
    file = tmp_path / "op.py"
    file.write_text(file.read_text().replace("4711", edit))
    linecache.clearcache()
    assert "has changed since its import" in refusal(op)


@pytest.mark.parametrize("name", ["set_block_dim", "copy"])
def test_a_patched_class_of_ge_is_refused(tmp_path, monkeypatch, name):
    op = load(tmp_path, "", "n")
    monkeypatch.setattr(ge.KernelLaunchInfo, name, ge.KernelLaunchInfo.set_stream_id)
    assert f"KernelLaunchInfo.{name} has been replaced" in refusal(op)


FROM_THE_SHELL = [
    ("X = int(os.getenv('A', '1'))", "X"),
    ("from os import environ as e\nA = e.get('A')\nX = 2 if A else 1", "X"),
    ("X = 1\nif 'A' in os.environ:\n X = 2", "X"),
    ("try: X = int(os.environ['A'])\nexcept KeyError: X = 1", "X"),
    ("def read(): return len(os.getenv('A', ''))\nX = read()", "X"),
    ("def setup():\n global X\n X = len(os.getenv('A', ''))\nsetup()", "X"),
    ("X = [1]\nif os.getenv('A'): X.append(2)", "len(X)"),
    ("class C:\n X = len(os.getenv('A', ''))", "C.X"),
    ("def f(x=len(os.getenv('A', ''))): return x", "f()"),
    ("def make():\n x = len(os.getenv('A', ''))\n return lambda: x\nf = make()", "f()"),
    ("from settings import BLOCKS", "BLOCKS"),
    ("import settings", "settings.BLOCKS"),
    ("def f(c, t, x): pass\nop.generate_task(functools.partial(f, x=os.getenv('A')))", ""),
    ("def f(context): pass\nif not os.getenv('NOT_SET'): op.calc_op_param(f)", ""),
]  # fmt: skip


@pytest.fixture
def settings(tmp_path):
    (tmp_path / "settings.py").write_text(
        "import os\nBLOCKS = len(os.getenv('A', ''))\nFIXED = 4711"
    )


@pytest.mark.parametrize(
    ("definitions", "value"), FROM_THE_SHELL, ids=[c[0] for c in FROM_THE_SHELL]
)
def test_what_the_shell_decided_is_refused(tmp_path, settings, definitions, value):
    assert "context.getenv" in refusal(load(tmp_path, definitions, value))


def test_the_shell_may_decide_what_no_callback_uses(tmp_path, settings):
    definitions = """
        import logging, sys
        from settings import FIXED
        sys.path.append(os.getenv("A", "."))
        log = logging.getLogger(__name__)
        log.setLevel(os.environ.get("NOT_SET", "INFO"))
        def size():
            log.info("asked")
            return FIXED
        if __name__ == "__main__":
            FIXED = int(os.environ["A"])
    """
    assert translate(load(tmp_path, definitions, "size()")).files


def test_a_script_that_is_run_directly_can_import_a_constant(tmp_path, settings):
    definitions = "from settings import FIXED\nfrom gentask.codegen import translate"
    load(tmp_path, definitions, "FIXED")
    with (tmp_path / "op.py").open("a") as file:
        file.write("print(translate(op).files)")
    assert b"4711" in subprocess.check_output([sys.executable, tmp_path / "op.py"])


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="Python then looks among the values")
def test_looking_for_a_number_in_an_enum_is_refused(tmp_path):
    op = load(tmp_path, "class E(enum.IntEnum):\n A = 1", "n in E")
    assert "raises TypeError" in refusal(op)


def test_a_long_table_is_plain_data(tmp_path):
    table = "T = {f'k{i}': (i, [str(i)] * (i % 2)) for i in range(500)}"
    text = source_of(load(tmp_path, table, "T[context.node_name][0]"))
    assert '"k499"' in text and text.count("std::make_tuple(") == 1


def test_a_class_that_is_written_in_c_is_refused(tmp_path):
    pytest.importorskip("numpy")
    op = load(tmp_path, "import numpy\nX = numpy.int64(0)", "1 if X else 2")
    assert "int64 is a library's class" in refusal(op)
