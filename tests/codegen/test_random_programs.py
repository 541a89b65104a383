"""Random programs must do the same in Python and in C++. `python -m random_programs` runs more."""

import pytest

from random_programs import run_batch

# The rules that do not translate yet.
SKIP = (
    r"float|<iter>|<dict|<set|flags|attempt|closure|classmethod|__post|math\.|functools|bis"
    r"ect|struct|collections|key=|STEPS|halved|remainder_of|largest|\*split|⟦<str|format\(|"
    r"% \(|\*\* \(|pow|bit_count|round|ord\(|rfind|r>.index|isspace|\) < \(|<= <list|strip|"
    r"partition|split\(\)|rsplit|zfill|center|<str>, <small>\)|bin\(|str\(<list|chr\(|map\("
    r"|:0\{|sorted\(zip|\*\* 0.5|max\(<enum|len\(\{|list\(Enum|bool\(<enum"
)


@pytest.mark.parametrize("seed", [0, 1], ids=["g++", "clang++ with sanitizers"])
def test_python_and_cpp_agree(seed, tmp_path):
    report = run_batch(seed, 40, tmp_path, skip=SKIP)
    assert not report.findings, "\n\n".join(report.findings)
    # Two sides that always fail would agree too.
    assert report.programs == 40 and report.passes > report.runs // 3
