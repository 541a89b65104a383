"""The public functions take what their signatures promise, and name an argument that is wrong."""

import pickle

import pytest

from gentask import ge
from gentask.ge.compiler import EndlessError
from gentask.ge.errors import Location
from gentask.ge.layout import LoadError, Stage

from support import EXAMPLES, VECTORS

SOURCE = EXAMPLES / "all_gather_matmul.py"
MODEL = VECTORS / "models" / "right.om"


def test_a_generator_serves_as_a_list_of_names():
    op = ge.Operator(
        "A",
        attrs=[ge.Attr("comm", str)],
        groups=iter(["comm"]),
        socs={"Ascend950": 1}.keys(),
        configs=(ge.SocConfig(iter([soc])) for soc in ["ascend950"]),
    )
    assert (op.groups, op.socs, op.configs[0].socs) == (("comm",), ("Ascend950",), ("ascend950",))


def test_several_sources_may_be_given_as_text():
    assert [op.type for op in ge.load_operators([str(SOURCE)])] == ["AllGatherMatmul"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ge.load_operators([]), "at least one file"),
        (lambda: ge.load_operators(SOURCE, only="AllGatherMatmul"), "only: expected `array`"),
        (lambda: ge.read_cases("cases.json", only="A"), "only: expected `array`"),
        (lambda: ge.read_model(MODEL, ops="Add"), "ops: expected `array`"),
        (lambda: ge.read_model(MODEL, nodes="add"), "nodes: expected `array`"),
        (lambda: ge.load_prototype("a.h", "A", includes="inc"), "includes: expected `array`"),
        (lambda: ge.SocConfig("a", inputs=ge.Input("x")), "must be a list of ge.Input"),
        (lambda: ge.SocConfig("a", outputs=[ge.Output("y")] * 2), "the name 'y' 2 times"),
        (lambda: ge.Operator("A").example(env={"A=B": "1"}), "cannot be the name of a variable"),
        (lambda: ge.Case.of(ge.Operator("A")).recorded(), "has no `tasks`"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(ge.InputError, match=message):
        call()


@pytest.mark.parametrize(
    "error",
    [
        ge.FormatError("why", "{x}", 1),
        ge.GenTaskError("why", 7),
        EndlessError("is still running", Location("a.py", 3)),
        LoadError("why", Stage.FIT, 8, 2),
    ],
    ids=lambda error: type(error).__name__,
)
def test_an_error_can_be_sent_to_another_process(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))
