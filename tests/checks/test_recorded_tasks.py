"""Callbacks on the nodes of a model, from Python and from pytest."""

import attrs
import pytest

from gentask import ge
from gentask.checks.reports import check_case
from gentask.checks.testing import each_node, load_operator
from gentask.checks.unknown_soc import SocNeeded
from gentask.ge import recipes

import model_files as om
from support import EXAMPLES, VECTORS

MODELS = VECTORS / "models"
GATHER = load_operator(EXAMPLES / "mc2" / "all_gather_matmul.py")


def operator(edit=lambda context, tasks: None, calc=recipes.request_kfc_stream):
    op = ge.Operator("Reduce", [ge.Input("x")], [ge.Output("y")], [ge.Attr("group", str)])

    def generate(context, tasks):
        recipes.add_kfc_server(context, tasks)
        edit(context, tasks)

    return op.with_callbacks(calc, generate)


def built_by(op, tmp_path, soc="Ascend910B1"):
    result = ge.run(op, ge.Node(attached_streams=[1]))
    node = result.context.node.replace(workspaces=result.context.workspace_bytes)
    tasks, more = [task.serialize() for task in result.tasks], [(om.TILING, [om.tiling([1])])]
    path = om.save_model(tmp_path / "m.om", [om.op_def_of(op, node)], tasks, soc=soc, more=more)
    return ge.read_model(path)


def found(case):
    return [str(one) for one in check_case(case).findings if one.rule == "recorded-tasks"]


def add_constant(context, tasks):
    tasks[-1].set_args_format(tasks[-1].args_format + "{#7}")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (add_constant, "so word 5 is value 7 (0x7), not past the last word"),
        (lambda _, tasks: tasks[-1].set_block_dim(3), "its block_dim is 3, and the model has 8"),
        (lambda _, tasks: tasks[1].set_stream_id(0), "its stream_id is 0, and the model has 1"),
        (lambda _, tasks: tasks.__delitem__(2), "they are hcom_wait, aicpu_kfc, aicore_with"),
    ],
)
def test_a_difference_from_the_model_is_one_error(tmp_path, edit, message):
    model = built_by(operator(), tmp_path)
    (finding,) = found(model.case("node", operator(edit)))
    assert finding.startswith("error") and message in finding


def add_workspace(context):
    recipes.request_kfc_stream(context)
    context.set_workspace_bytes([*context.workspace_bytes, 64])


@pytest.mark.parametrize("op", [operator(add_constant), operator(calc=add_workspace)])
def test_what_a_callback_added_is_not_added_twice(tmp_path, op):
    assert found(built_by(op, tmp_path).case("node", op)) == []
    assert found(built_by(operator(), tmp_path).case("node", op))


def test_a_mend_is_only_a_warning(tmp_path):
    model = built_by(operator(lambda _, tasks: tasks.__delitem__(2)), tmp_path)
    (finding,) = found(model.case("node", operator()))
    assert finding.startswith("warning") and "the model breaks sync-pairing" in finding


def test_the_tasks_of_any_case_are_compared_too():
    case = ge.Case.of(operator())
    case = attrs.evolve(case, data={**case.data, **case.run().to_json()})
    assert found(case) == []
    changed = operator(add_constant)
    (finding,) = found(attrs.evolve(case, op=changed))
    assert finding.startswith("warning") and "differs from the case's" in finding
    assert "records a failure" in found(attrs.evolve(case, data={"tasks": None}))[0]
    changed.silence("recorded-tasks", reason="the constant is new")
    assert found(attrs.evolve(case, op=changed)) == []


def test_no_callback_runs_on_the_aclnn_route():
    case = ge.read_model(MODELS / "submodels.om").case("gather_aclnn", GATHER)
    (finding,) = check_case(case).findings
    assert finding.severity == "warning" and "were not run" in finding.reason


def test_a_callback_gets_the_ports_that_the_model_has(tmp_path):
    newer = operator().with_ports_of(
        operator().replace(inputs=[ge.Input("x"), ge.Input("bias", "optional")])
    )
    assert found(built_by(operator(), tmp_path).case("node", newer)) == []


def test_a_callback_is_not_run_on_a_guessed_soc(tmp_path):
    with pytest.raises(SocNeeded, match="recorded-tasks"):
        check_case(built_by(operator(), tmp_path, soc=None).case("node", operator()))


@each_node(MODELS / "right.om", GATHER)
def test_a_real_node_is_a_unit_test(gentask, case):
    gentask.assert_as_recorded(case)
    assert gentask.run(case).server.word("tiling").index == 8


def test_the_assertion_fails_unless_it_compared_and_agreed(gentask, tmp_path):
    model = built_by(operator(), tmp_path)
    with pytest.raises(AssertionError, match=r"node: .* differs from the model's"):
        gentask.assert_as_recorded(model.cases(operator(add_constant)))
    with pytest.raises(ge.InputError, match="node has no callbacks"):
        gentask.assert_as_recorded(model.cases())
    with pytest.raises(ge.InputError, match="no AllGatherMatmul node has tasks"):
        gentask.assert_as_recorded(model.cases(GATHER))
