"""An operator means the same alone and in a folder, and unrelated Python is never run."""

import importlib
import sys
from pathlib import Path

import pytest

from gentask import ge

from support import gentask, json_lines

RAN = "open('ran', 'w').close()\n"
WRAPPER = "from gentask import ge\ndef define(name): return ge.Operator(name)\n"
ADD_LIB = "import sys, pathlib\nsys.path.{}str(pathlib.Path(__file__).parents[{}] / {!r}))\n"


def operator(name, head="from common import BLOCKS", value="BLOCKS", body="pass"):
    return f"""from gentask import ge
{head}
op = ge.Operator("{name}")
@op.generate_task
def generate(context, tasks):
    {body}
    tasks[-1].set_block_dim({value})
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())


def blocks(source="ops"):
    return {op.type: ge.Case.of(op).run().tasks[-1].block_dim for op in ge.load_operators(source)}


def types():
    return [op.type for op in ge.load_operators("ops")]


def write_pair(head, helper, **keys):
    for folder, count in ("a", 1), ("b", 2):
        files = {helper: f"BLOCKS = {count}", "op.py": operator(folder.upper(), head, **keys)}
        write({f"ops/{folder}/{name}": text for name, text in files.items()})


@pytest.mark.parametrize(
    ("head", "helper"),
    [
        ("from common import BLOCKS", "common.py"),
        ("from common import BLOCKS", "common/__init__.py"),
        ("from space.inner.common import BLOCKS", "space/inner/common.py"),
        ("from statistics import BLOCKS", "statistics.py"),
        ("from types import BLOCKS", "types.py"),
        ("from pytest import BLOCKS", "pytest.py"),
        ("import importlib\nBLOCKS = importlib.import_module('common').BLOCKS", "common.py"),
        (ADD_LIB.format("append(", 0, ".lib") + "from common import BLOCKS", ".lib/common.py"),
    ],
)
def test_each_operator_gets_its_own_helper(head, helper):
    write_pair(head, helper)
    path = list(sys.path)
    assert blocks() == blocks("ops/a/op.py") | blocks("ops/b/op.py") == {"A": 1, "B": 2}
    assert sys.path == path and not {"common", "space", "op"} & set(sys.modules)


def test_packages_of_one_name_with_relative_imports():
    for folder, count in ("a", 1), ("b", 2):
        op = operator(folder.upper(), "from .common import BLOCKS")
        files = {"__init__.py": "", "common.py": f"BLOCKS = {count}", "op.py": op}
        write({f"ops/{folder}/code/{name}": text for name, text in files.items()})
    assert blocks() == {"A": 1, "B": 2}


def test_a_neighbours_helper_is_not_found():
    write_pair("from common import BLOCKS", "common.py")
    Path("ops/b/common.py").unlink()
    with pytest.raises(ge.InputError, match=r"b/op\.py:2: ModuleNotFoundError"):
        blocks()


@pytest.mark.parametrize("keys", [{}, {"body": "from common import BLOCKS"}])
def test_the_hosts_module_is_neither_used_nor_lost(monkeypatch, keys):
    write({"host/common.py": "BLOCKS = 9"})
    monkeypatch.syspath_prepend("host")
    common = importlib.import_module("common")
    try:
        write_pair("" if keys else "from common import BLOCKS", "common.py", **keys)
        assert blocks() == {"A": 1, "B": 2}
    finally:
        assert sys.modules.pop("common") is common


def test_an_operator_named_like_a_standard_module():
    head = "import copy\nBLOCKS = copy.deepcopy(3)"
    write({"ops/copy.py": operator("Copy", head), "ops/other.py": operator("Other", head)})
    assert blocks() == {"Copy": 3, "Other": 3}


@pytest.mark.parametrize("folder", ["ops", "lib", "site-packages"])
def test_a_change_to_a_helper_stays_with_its_file(monkeypatch, tmp_path, folder):
    change = "import common\ncommon.TABLE.append(0)"
    write({f"{folder}/common.py": "TABLE = []", "ops/_all.py": "import a\nfrom b import op"})
    write({f"ops/{name}.py": operator(name, change, "len(common.TABLE)") for name in "ab"})
    monkeypatch.syspath_prepend(tmp_path / folder)
    assert blocks() == {"a": 1, "b": 1}


def test_a_package_that_collects_its_operators():
    write({f"ops/{name}.py": operator(name, "", "4") for name in "ab"})
    write({"ops/__init__.py": "from .a import op\nfrom . import b\nALL = [op, b.op]"})
    Path("ops/link.py").symlink_to("a.py")
    assert blocks() == {"a": 4, "b": 4}


def test_operators_that_add_themselves_to_a_helpers_list():
    add = "from gentask import ge\nOPS = []\ndef add(name): OPS.append(ge.Operator(name))"
    collect = "import a\nfrom registry import OPS"
    write({"ops/registry.py": add, "ops/a.py": "from registry import add\nadd('A')"})
    write({"ops/all.py": collect, "ops/more.py": collect})
    assert types() == ["A"]


def test_other_files_attach_the_callbacks():
    generate = "import a\na.op.generate_task(lambda context, tasks: tasks[-1].set_block_dim(5))"
    write({"ops/a.py": WRAPPER + "op = define('A')", "ops/b.py": generate})
    assert blocks() == {"A": 5}
    write({"ops/c.py": "from a import op\nop.calc_op_param(lambda context: None)"})
    assert blocks() == {"A": 5} and ge.load_operators("ops")[0].calc_op_param_callback
    write({"ops/d.py": generate})
    with pytest.raises(ge.InputError, match=r"d\.py:2: A has a generate_task callback already"):
        blocks()


def test_additions_from_different_folders_are_refused():
    head = ADD_LIB.format("append(", 1, ".") + "from a import op\n"
    write({"ops/a.py": WRAPPER + "op = define('A')"})
    write(
        {"ops/b/b.py": head + "op.calc_op_param(id)", "ops/c/c.py": head + "op.generate_task(id)"}
    )
    with pytest.raises(ge.InputError, match=r"b\.py and ops/c/c\.py each add to A"):
        types()


@pytest.mark.parametrize("text", [operator("A", ""), "import wrap\nop = wrap.define('A')"])
def test_two_definitions_are_refused(text):
    write({"ops/wrap.py": WRAPPER, "ops/a.py": text, "ops/b.py": text})
    with pytest.raises(ge.InputError, match=r"b\.py\S* A is defined at ops/a\.py"):
        types()


def test_a_helper_need_not_run_alone():
    write({"ops/lib/x.py": "import gentask\nfrom .y import BLOCKS", "ops/lib/y.py": "BLOCKS = 3"})
    write({"ops/a.py": operator("A", "from lib.x import BLOCKS")})
    assert blocks() == {"A": 3}


def test_each_operator_gets_the_cpp_of_its_own_helpers():
    common = """from __future__ import annotations
import dataclasses, enum, typing
class Kind(enum.IntEnum):
    ONLY = {0}
@dataclasses.dataclass
class Plan:
    kind: Kind
class Pair(typing.NamedTuple):
    plan: Plan
def count(kind: typing.Optional["Kind"]) -> int:
    return {0} if kind is None else Pair(Plan(kind)).plan.kind.value * {0}
"""
    write_pair("from common import Kind, count", "common.py", value="count(Kind.ONLY)")
    write({"ops/a/common.py": common.format(2), "ops/b/common.py": common.format(3)})
    done = gentask("verify", "ops", "--cases", "-", "--json", input="{}")
    results = [(line["agrees"], line["tasks"][0]["block_dim"]) for line in json_lines(done)]
    assert results == [(True, 4), (True, 9)], done.stderr


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        RAN + "import not_installed, numpy, pytest",
        RAN + "# import gentask\n'''\nimport gentask\n'''",
        RAN + "import common, script",
        "print 'gentask'\n'''\nimport gentask\n'''",
        (RAN + "# 算子").encode("gbk"),
        RAN + "x = 1\n" * 800_000,
    ],
    ids=["missing", "mention", "cycle", "python2", "gbk", "huge"],
)
def test_unrelated_python_is_not_run(text):
    write({"ops/a.py": operator("A", ""), "ops/common.py": WRAPPER})
    write({"ops/tools/script.py": text, "ops/tools/common.py": RAN + "import script"})
    write({"ops/data/__init__.py": RAN, "ops/data/make.py": "from . import x"})
    assert types() == ["A"] and not Path("ran").exists()


@pytest.mark.parametrize(
    ("head", "wrapper"),
    [
        ("", "ops/wrap.py"),
        ("", "site-packages/wrap/__init__.py"),
        (ADD_LIB.format("insert(0, ", 1, "lib"), "lib/wrap.py"),
        ("import paths\n", "lib/wrap.py"),
        ("import sys\nfor p in ['ops/lib']: sys.path.append(p)\n", "ops/lib/wrap.py"),
    ],
)
def test_a_file_leads_to_gentask_through_other_modules(monkeypatch, tmp_path, head, wrapper):
    paths = "import os, sys\nsys.path += [os.path.join(os.path.dirname(__file__), '..', 'lib')]"
    write({"ops/a.py": head + "from wrap import define\nop = define('A')"})
    write({wrapper: WRAPPER, "ops/paths.py": paths})
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    assert types() == ["A"]


def test_a_librarys_optional_import_leads_nowhere(monkeypatch, tmp_path):
    write({"site-packages/library.py": "def optional():\n    import a"})
    write({"ops/a.py": operator("A", ""), "ops/script.py": RAN + "import library"})
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    assert types() == ["A"] and not Path("ran").exists()


def test_a_compiled_library_is_loaded_once():
    write({f"ops/{n}.py": operator(n, "import numpy\nN = int(numpy.int8(2))", "N") for n in "ab"})
    assert [line["status"] for line in json_lines(gentask("run", "ops", "--json"))] == [0, 0]


def test_import_module_counts():
    write(
        {"ops/a.py": "import importlib\nop = importlib.import_module('gentask.ge').Operator('A')"}
    )
    assert types() == ["A"]


def test_a_long_circle_of_scripts():
    write({f"ops/s{i}.py": f"{RAN}import s{(i + 1) % 1500}" for i in range(1500)})
    write({"ops/a.py": operator("A", "")})
    assert types() == ["A"] and not Path("ran").exists()


def test_a_file_that_cannot_be_judged_is_named():
    unsure = RAN + "import sys\nsys.path.append(find())\nimport wrap"
    write({"ops/a.py": operator("A", ""), "ops/b.py": unsure})
    with pytest.warns(UserWarning, match=r"b\.py:3: not run"):
        assert types() == ["A"] and not Path("ran").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from gentask import ge\nx = (", r"b\.py:2: '\(' was never closed"),
        ("from a import (op,\nx = 1", r"b\.py:\d"),
        ("import gentask".encode("utf-16"), "not UTF-8"),
        ("from not_installed import ge\nop = ge.Operator('B')", r"b\.py:1: ModuleNotFoundError"),
    ],
)
def test_a_broken_operator_is_reported(text, message):
    write({"ops/a.py": operator("A", ""), "ops/b.py": text})
    with pytest.raises(ge.InputError, match=message):
        types()


def test_operators_that_files_leave_in_a_helpers_list_are_collected():
    registry = "from gentask import ge\nOPS = []\ndef define(name): OPS.append(ge.Operator(name))\n"
    files = {f"ops/{name}.py": f"from reg import define\ndefine({name!r})" for name in "AB"}
    write({"ops/reg.py": registry, **files})
    assert types() == ["A", "B"]


def test_what_a_file_does_to_the_environment_does_not_reach_the_next():
    head = "import os\nBLOCKS = int(os.environ.setdefault('GENTASK_TEST_BLOCKS', '{}'))"
    write({f"ops/{name}.py": operator(name, head.format(n)) for n, name in enumerate("AB", 3)})
    assert blocks() == {"A": 3, "B": 4}


@pytest.mark.filterwarnings("ignore:.*not run")
@pytest.mark.parametrize(
    "script", ["import not_installed\nclass Operator: pass\nOperator()", "from utils import plot"]
)
def test_a_script_that_only_looks_related_is_not_run(script):
    write({"ops/a/op.py": operator("A", "", "1"), "ops/a/utils.py": WRAPPER})
    write({"ops/tools/report.py": RAN + script})
    assert types() == ["A"] and not Path("ran").exists()


def test_many_unclear_scripts_give_one_warning(tmp_path):
    (tmp_path / "op.py").write_text("from gentask import ge\nop = ge.Operator('A')\n")
    for number in range(8):
        script = "import importlib, sys\nimportlib.import_module(sys.argv[1])\n"
        (tmp_path / f"script{number}.py").write_text(script)
    with pytest.warns(UserWarning, match=r"script0\.py:2, .* and 3 more: not run") as caught:
        assert [op.type for op in ge.load_operators(tmp_path)] == ["A"]
    assert len(caught) == 1
