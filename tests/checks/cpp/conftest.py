from pathlib import Path

import pytest

from gentask.checks.cpp import build


@pytest.fixture(scope="module")
def program():
    """Every C++ file of this folder."""
    with build(files=sorted(Path(__file__).parent.glob("*.cpp"))) as program:
        yield program
