from pathlib import Path

import pytest

from gentask.ge.prototypes import read_files


@pytest.fixture
def data():
    return Path(__file__).with_name("data")


@pytest.fixture
def read(tmp_path):
    """The one prototype that a text declares."""

    def read(text, name="input.h"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        (prototype,) = read_files([tmp_path / name]).prototypes
        return prototype

    return read
