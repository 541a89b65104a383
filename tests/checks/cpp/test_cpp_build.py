"""The compiler, the cache, and what is left behind."""

import os
import select
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gentask import ge, templates
from gentask.checks import cache
from gentask.checks.cpp import CompileError, Options, build, units
from gentask.checks.cpp.compiler import Compiler

from support import EXAMPLES, gentask

CASE = ge.Case.of(ge.Operator("Tiny"))
TINY_FILE = Path(__file__).with_name("tiny") / "tiny.cpp"
TINY = TINY_FILE.read_text()
FROM_HEADER = '#include "answer.h"\nint Answer() { return ANSWER; }\n'


def answer(*arguments, **keywords):
    with build(*arguments, **keywords) as program:
        return program.run(CASE).calc.status


def texts(code=None):
    """Tiny fails with the value of `code`. Only TINY is slow to compile, so it never changes."""
    return {"tiny.cpp": TINY} | (
        {"answer.cpp": f"int Answer() {{ return {code}; }}"} if code else {}
    )


@pytest.fixture
def compiled(monkeypatch):
    """The names of the sources that the compiler was run on, other than to preprocess."""
    names = []
    run = Compiler.run

    def noting(self, arguments, *rest, **keywords):
        if "-o" in arguments and "-E" not in arguments:
            names.extend(Path(a).name for a in arguments if str(a).endswith(".cpp"))
        return run(self, arguments, *rest, **keywords)

    monkeypatch.setattr(Compiler, "run", noting)
    return names


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "my 算子"
    folder.mkdir()
    (folder / "answer.cpp").write_text(FROM_HEADER)
    return folder / "answer.cpp"


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_only_what_changed_is_compiled_again(compiled):
    other = {"other.cpp": "int Other() { return 1; }\n"}
    assert answer(texts(3) | other) == 3
    compiled.clear()
    assert answer(texts(3) | other) == 3
    assert compiled == []
    assert answer(texts(3) | {"other.cpp": "int Other() { return 2; }\n"}) == 3
    assert compiled == ["other.cpp"]
    assert answer(texts(4)) == 4


def test_a_generated_header_is_part_of_the_key():
    build({"a.cpp": '#include "a.h"', "a.h": ""})
    with pytest.raises(CompileError, match="changed"):
        build({"a.cpp": '#include "a.h"', "a.h": "#error changed"})


def test_headers_may_include_each_other():
    headers = {"a.h": '#pragma once\n#include "b.h"', "b.h": '#pragma once\n#include "a.h"'}
    assert answer(texts(3) | headers | {"a.cpp": '#include "a.h"'}) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives a share of branches")
@pytest.mark.parametrize("name", ["c++/op.cpp", "mssanitizer/op.cpp", "ours/gentask_support.cpp"])
def test_a_file_is_watched_whatever_its_path(name, tmp_path):
    file = tmp_path / name
    file.parent.mkdir()
    file.write_text("int g_on = 0;\nint Answer() {\n  if (g_on > 3) return 1;\n  return 0;\n}\n")
    with build(files=[TINY_FILE, file]) as program:
        assert str(program.branch_share([program.watch(CASE)])) == "1 of 2 branches (50%)"


def test_the_support_code_is_watched_only_once_it_is_edited(tmp_path):
    gentask("generate", EXAMPLES / "all_gather_matmul.py", "-o", tmp_path)
    [support] = tmp_path.rglob(templates.SUPPORT_SOURCE)

    def unwatched():
        found = units.file_units(tmp_path.rglob("*.cpp"), Options(), ["-traced"])
        return [unit.source for unit in found if "-traced" not in unit.flags]

    assert unwatched() == [support]
    support.write_text("int g_mine;\n" + support.read_text())
    assert unwatched() == []


def test_the_cache_follows_headers_and_macros(source, tmp_path, compiled):
    (tmp_path / "answer.h").write_text("#define ANSWER (10 + EXTRA)\n")

    def with_extra(number):
        options = Options(includes=[tmp_path], defines=[f"EXTRA={number}"])
        return answer(texts(), [source, source], options=options)

    assert with_extra(1) == 11
    compiled.clear()
    assert (with_extra(1), compiled) == (11, [])
    assert with_extra(2) == 12
    (source.parent / "answer.h").write_text("#define ANSWER 5\n")  # a new file hides the old one
    assert with_extra(2) == 5


def test_a_file_saved_during_its_compilation_poisons_nothing(source, monkeypatch):
    header = source.parent / "answer.h"
    header.write_text("#define ANSWER 1\n")
    run = Compiler.run

    def saving(self, arguments, *rest, **keywords):
        if source in arguments and "-E" not in arguments:
            header.write_text("#define ANSWER 2\n")
        return run(self, arguments, *rest, **keywords)

    with monkeypatch.context() as patch:
        patch.setattr(Compiler, "run", saving)
        assert answer(texts(), [source]) == 2
    header.write_text("#define ANSWER 1\n")
    assert answer(texts(), [source]) == 1


def test_only_generated_code_must_be_free_of_warnings(tmp_path):
    text = "int Sloppy(int unused) { return 0; }\n"
    with pytest.raises(CompileError, match=r"(?s)generated sloppy\.cpp .*unused"):
        build({"sloppy.cpp": text})
    (tmp_path / "sloppy.cpp").write_text(text)
    assert answer(texts(3), [tmp_path / "sloppy.cpp"]) == 3


@pytest.mark.skipif(not shutil.which("clang++"), reason="needs clang")
def test_cxx_chooses_the_compiler_and_clang_reports_faults_too(monkeypatch):
    monkeypatch.setenv("CXX", "clang++ -DGIVEN=6")
    code = "[] { int *p = new int(__clang__ * GIVEN); delete p; return *p; }()"
    with build(
        texts(f"__cplusplus == 201103 ? {code} : 0"), options=Options(standard="c++11")
    ) as program:
        assert "use after free" in str(program.run(CASE).failure)


def test_a_missing_compiler_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ge.InputError, match=r"(?s)no C\+\+ compiler.*apt install g\+\+"):
        build(texts(3))
    monkeypatch.setenv("CXX", "g++-99")
    with pytest.raises(ge.InputError, match=r"(?s)'g\+\+-99' was not found.*apt install"):
        build(texts(3))


def test_a_compiler_that_cannot_start_is_named(tmp_path):
    broken = script(tmp_path / "cxx", "")
    broken.write_text("#!/no/such/shell\n")
    with pytest.raises(CompileError, match=r"cannot run .*cxx"):
        build(texts(3), options=Options(compiler=str(broken)))


def test_a_missing_source_is_named_by_its_symbol():
    with pytest.raises(CompileError, match=r"(?s)source file missing.*Elsewhere"):
        build(texts(3) | {"user.cpp": "int Elsewhere();\nint Here() { return Elsewhere(); }\n"})


def test_two_registrations_of_one_callback_are_refused():
    with pytest.raises(ge.InputError, match="CalcOpParam of Tiny 2 times"):
        answer(texts(3) | {"twin.cpp": TINY})


def test_a_crash_before_main_is_reported():
    early = "#include <cstdlib>\nint g_early = (abort(), 0);\n"
    with pytest.raises(ge.InputError, match=r"as it starts, crashes with SIGABRT at early\.cpp:2"):
        answer({"early.cpp": early})


def test_the_headers_of_a_toolkit_must_accept_the_texts(tmp_path):
    (tmp_path / "pkg_inc").mkdir()
    header = tmp_path / "pkg_inc/extra.h"
    header.write_text('static_assert(_GLIBCXX_USE_CXX11_ABI == 0, "");')
    sources = {"a.cpp": "#if __has_include(<extra.h>)\n#include <extra.h>\n#endif\n"}
    build(sources, options=Options(toolkit=tmp_path))
    for standard, number in ("11", 201103), ("17", 201703):
        header.write_text(f'static_assert(__cplusplus != {number}, "not this one");')
        with pytest.raises(CompileError, match=rf"(?s)as c\+\+{standard} with.*not this one"):
            build(sources, options=Options(toolkit=tmp_path))


def test_runs_can_share_the_cache():
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(answer, [texts(21), texts(21)])) == [21, 21]


def test_a_full_disk_leaves_no_half_file(tmp_path, monkeypatch):
    monkeypatch.setenv("GENTASK_CACHE", str(tmp_path / "cache"))
    body = """[ "$1" = --version ] && exit
    for last; do :; done; echo half > "$last"; echo No space left on device >&2; exit 1"""
    with pytest.raises(CompileError, match="is full; GENTASK_CACHE"):
        build(texts(3), options=Options(compiler=str(script(tmp_path / "cxx", body))))
    assert list((tmp_path / "cache").iterdir()) == []


def test_a_cache_that_cannot_be_written_names_the_remedy(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("GENTASK_CACHE", str(tmp_path / "file" / "cache"))
    with pytest.raises(ge.InputError, match="GENTASK_CACHE"):
        build(texts(3))


def test_the_cache_drops_its_oldest_files_and_no_one_elses(tmp_path, monkeypatch):
    monkeypatch.setenv("GENTASK_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "CACHE_BYTES", 25)
    for age, name in enumerate(["a.built", "b.built", "c.built", "notes.txt"], 1):
        (tmp_path / name).write_text("0123456789")
        os.utime(tmp_path / name, (0, time.time() - age * 86400))
    cache.Cache().prune()
    assert {path.name for path in tmp_path.iterdir()} == {"a.built", "b.built", "notes.txt"}


def interrupt(code, pipe, env):
    """Press Ctrl-C once a child has opened the pipe, then wait until no process holds it."""
    os.mkfifo(pipe)
    prelude = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    command = [sys.executable, "-c", prelude + code]
    with (
        subprocess.Popen(command, env=os.environ | env, stderr=subprocess.PIPE) as python,
        pipe.open("rb", buffering=0) as held,
    ):
        python.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in python.communicate(timeout=60)[1]
        assert select.select([held], [], [], 10)[0] and held.read() == b""


def test_ctrl_c_while_compiling_leaves_nothing(tmp_path):
    body = f'[ "$1" = --version ] && exit\nsleep 100 > "{tmp_path}/pipe"; true'
    env = {"CXX": str(script(tmp_path / "cxx", body)), "GENTASK_CACHE": str(tmp_path / "cache")}
    interrupt("from gentask.checks.cpp import build; build()", tmp_path / "pipe", env)
    assert list((tmp_path / "cache").iterdir()) == []


def test_ctrl_c_in_a_callback_leaves_no_process(tmp_path):
    sources = texts(f'fopen("{tmp_path}/pipe", "w"), sleep(100)')
    sources["answer.cpp"] = "#include <stdio.h>\n#include <unistd.h>\n" + sources["answer.cpp"]
    build(sources)
    code = (
        "from gentask import ge; from gentask.checks.cpp import build\n"
        f"with build({sources!r}) as program: program.run(ge.Case.of(ge.Operator('Tiny')))"
    )
    interrupt(code, tmp_path / "pipe", {})
