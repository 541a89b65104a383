from pathlib import Path

import pytest

from gentask import ge
from gentask.checks.cpp import Fault, LogLevel, compare

LINES = Path(__file__).with_name("misdeeds.cpp").read_text().splitlines()


def misdeed(name, generate=None, calc=None):
    op = ge.Operator("Misdeeds", [ge.Input("x")], [ge.Output("y")], [ge.Attr("flag", bool)])
    return ge.Case.of(op.with_callbacks(calc, generate), ge.Node(name=name))


def failing(status):
    def callback(*_):
        raise ge.GenTaskError("no", status)

    return callback


def place_of(text):
    (number,) = (number for number, line in enumerate(LINES, 1) if text in line)
    return f"misdeeds.cpp:{number}"


@pytest.mark.parametrize(
    ("name", "cause", "line"),
    [
        ("keeps_serialized_text", "heap-use-after-free", "core.SetArgsFormat(text)"),
        ("keeps_outgrown_format", "heap-use-after-free", "return text[0];"),
        ("keeps_format_of_a_copy", "heap-use-after-free", "keeps_format_of_a_copy"),
        ("keeps_task", "heap-use-after-free", "return last.size()"),
        ("keeps_context", "heap-use-after-free", "keeps_context"),
        ("reads_wrong_type", "heap-buffer-overflow", "reads_wrong_type"),
        ("indexes", "fails the assertion", "indexes"),
        ("overflows", "signed integer overflow", "overflows"),
        ("leaks", "leaks memory", '"leaks"'),
        ("throws", "throws std::runtime_error: no luck", '"throws"'),
        ("crashes", "crashes with SIGSEGV", "crashes"),
        ("exits", "ends the process with status 0", None),
        ("breaks_text", "a value that it cannot use", None),
    ],
)
def test_a_fault_never_agrees_and_the_next_case_runs(program, name, cause, line):
    comparison = compare(program, misdeed(name, failing(0xFFFFFFFF)))
    assert comparison.python.status == comparison.cpp.status
    assert isinstance(comparison.cpp.failure.exception, Fault)
    assert not comparison.agrees
    assert cause in comparison.difference
    assert line is None or place_of(line) in comparison.difference
    assert compare(program, misdeed("behaves")).agrees


def test_a_use_after_free_names_the_line_that_freed(program):
    freed_at = str(program.run(misdeed("keeps_serialized_text")).failure).split("freed at")[1]
    assert freed_at.endswith(place_of("Serialize(args)"))


@pytest.mark.parametrize("name", ["keeps_format_over_setters", "keeps_shared_text", "caches"])
def test_what_is_safe_in_ge_is_no_fault(program, name):
    assert program.run(misdeed(name)).failure is None


@pytest.mark.parametrize("name", ["hangs", "hangs_calling"])
def test_a_hang_is_reported(program, monkeypatch, name):
    with monkeypatch.context() as patch:
        patch.setattr(program, "timeout", 0.4)
        comparison = compare(program, misdeed(name, failing(0xFFFFFFFF)))
    assert "GenerateTask hangs" in comparison.difference
    assert compare(program, misdeed("behaves")).agrees


@pytest.mark.parametrize(("name", "reason"), [("breaks_task", "TaskDef"), ("empties", "empty")])
def test_ge_contract_holds_for_cpp(program, name, reason):
    assert reason in str(program.run(misdeed(name)).failure)


def test_failures_agree_only_with_the_same_status_in_the_same_callback(program):
    assert compare(program, misdeed("refuses", failing(50331649))).agrees
    assert compare(program, misdeed("refuses_early", calc=failing(7))).agrees
    for case, role in [
        (misdeed("refuses", failing(1)), "GenerateTask"),
        (misdeed("refuses"), "GenerateTask"),
        (misdeed("behaves", failing(1)), "GenerateTask"),
        (misdeed("refuses_early", failing(7)), "CalcOpParam"),
    ]:
        assert f"the status of {role} differs" in compare(program, case).difference


def test_the_error_is_what_was_logged(program):
    result = program.run(misdeed("refuses"))
    warning, error = result.to_json()["error"].splitlines()
    assert warning.endswith(f"{place_of('looks bad')}]this looks bad")
    assert error.endswith("it is: 42")
    assert [line.level for line in program.log(result)] == [LogLevel.WARNING, LogLevel.ERROR]


def test_the_debug_level_keeps_every_line_and_cuts_long_ones(program, monkeypatch):
    monkeypatch.setattr(program, "log_level", LogLevel.DEBUG)
    result = program.run(misdeed("refuses"))
    assert [line.level for line in program.log(result)] == list(LogLevel)
    assert len(program.log(result)[0].text) == 1023
    assert "looking" not in str(result.failure)


def test_what_the_cpp_prints_goes_to_stderr(program, capsys):
    assert program.run(misdeed("prints")).failure is None
    assert capsys.readouterr() == ("", "hello from C++\n")


def test_a_platform_key_that_is_not_modelled_is_refused(program):
    with pytest.raises(ge.InputError, match="SoCInfo/l2_size"):
        program.run(misdeed("asks_too_much"))


def test_an_operator_that_is_not_registered_is_refused(program):
    with pytest.raises(ge.InputError, match="no callback for Misdeed; did you mean 'Misdeeds'"):
        program.attach(ge.Operator("Misdeed"))
