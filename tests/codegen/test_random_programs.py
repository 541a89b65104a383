"""Random programs must do the same in Python and in C++. `python -m random_programs` runs more."""

import pytest

from random_programs import run_batch


@pytest.mark.parametrize("seed", [0, 1], ids=["g++", "clang++ with sanitizers"])
def test_python_and_cpp_agree(seed, tmp_path):
    report = run_batch(seed, 40, tmp_path)
    assert not report.findings, "\n\n".join(report.findings)
    # Two sides that always fail would agree too.
    assert report.programs == 40 and report.passes > report.runs // 3
