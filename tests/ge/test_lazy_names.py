"""`from gentask import ge` leaves the readers of models and of C++ until they are used."""

import subprocess
import sys

import pytest

from gentask import ge

READERS = ("gentask.ge.models", "gentask.ge.prototypes", "gentask.ge.cpp_reading")


def readers_loaded_by(code):
    script = f"import sys\nfrom gentask import ge\n{code}\nprint(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    return [name for name in READERS if name in loaded]


def test_running_an_operator_loads_no_reader():
    code = "ge.run(ge.Operator('A'))\nassert set(ge.__all__) <= set(dir(ge))"
    assert readers_loaded_by(code) == []


def test_a_name_loads_only_its_own_reader():
    assert readers_loaded_by("ge.read_model") == ["gentask.ge.models"]


def test_an_unknown_name_is_an_attribute_error_that_names_it():
    with pytest.raises(AttributeError, match="has no attribute 'GRAPH_SUCCESS'") as caught:
        ge.GRAPH_SUCCESS  # noqa: B018
    assert (caught.value.obj, caught.value.name) == (ge, "GRAPH_SUCCESS")
