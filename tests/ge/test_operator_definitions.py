import json
import subprocess
import sys

import pytest

from gentask import ge
from gentask.ge.definition import ATTR_KINDS

from support import VECTORS

RECORDED = json.loads((VECTORS / "mc2_ops.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("ir", RECORDED.values(), ids=RECORDED)
def test_ir_has_further_keys_only_where_they_are_set(ir):
    op = ge.Operator.from_json(ir)
    assert json.loads(json.dumps(op.to_json())) == ir | {"groups": list(op.groups)}


def test_types_may_be_members_or_names_in_any_case():
    port = ge.Input("x", dtypes=[ge.DataType.BF16, "float16", "DT_INT8"], formats="c1hwncoc0")
    assert port.dtypes == ("DT_BF16", "DT_FLOAT16", "DT_INT8")
    assert port.formats == ("FORMAT_C1HWNCoC0",)


def test_a_set_beside_other_types_is_spelt_out():
    assert ge.Input("x", any_dtype="IndexNumberType").any_dtype == ("IndexNumberType",)
    mixed = ge.Input("x", any_dtype=["IndexNumberType", "bool", "int32"])
    assert mixed.any_dtype == ("DT_INT32", "DT_INT64", "DT_BOOL")


def test_having_no_groups_survives_json():
    op = ge.Operator("A", attrs=[ge.Attr("group_mode", str)], groups=[])
    assert ge.Operator.from_json(op.to_json()).groups == ()


@pytest.mark.parametrize("kind", ATTR_KINDS)
def test_a_default_node_can_hold_every_attribute_kind(kind):
    op = ge.Operator("A", attrs=[ge.Attr("a", kind)])
    value = ge.Node().resolve(op).attrs["a"]
    assert op.attrs[0].check(json.loads(json.dumps(value)), "the value") == value


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ('ge.Input("x", dtypes="flaot16")', "did you mean 'DT_FLOAT16'"),
        ('ge.Input("x", dtypes="NumberType")', "write any_dtype='NumberType'"),
        ('ge.Input("x", dtypes="bool", any_dtype="int8")', "either dtypes or any_dtype"),
        ('ge.Input("x", formats=[ge.DataType.BOOL])', "unknown format"),
        ('ge.Input("x*/")', "cannot be a name"),
        ('ge.Input("x", symbol="T;")', "cannot be a name"),
        ('ge.Output("y", "optinal")', "did you mean 'optional'"),
        ('ge.Subgraph("g", "optional")', "unknown subgraph kind"),
        ('ge.TypeSymbol("T")', "either dtypes or promote"),
        ('ge.Attr("a", "Tensor", default=[1])', "the default of attribute 'a'"),
        ('ge.Attr("a", ge.DataType, default="half")', "unknown dtype 'half'"),
        ('ge.Attr("a", None)', "unknown attribute type"),
        ('ge.Operator("A", ge.Input("x"))', "must be a list of ge.Input"),
        ('ge.Operator("A", socs=["Ascend91OB"])', "did you mean 'Ascend910B'"),
        ('ge.Operator("A", other_socs=["${X}"])', "cannot be a name"),
        ('ge.Operator("A", groups=["group"])', "not a string attribute"),
    ],
)
def test_a_bad_definition_is_refused_at_its_line(tmp_path, definition, message):
    source = tmp_path / "ops.py"
    source.write_text(f"from gentask import ge\n\n{definition}\n")
    with pytest.raises(ge.InputError, match=message) as caught:
        ge.load_operators(source)
    assert caught.value.location.line == 3


def test_the_model_loads_no_parser():
    code = "import sys, gentask.ge; print([m for m in sys.modules if 'sitter' in m])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_a_definition_is_frozen_and_knows_nothing_of_callbacks():
    plain, called = (ge.Operator("Sample", [ge.Input("x")]) for _ in range(2))
    called.generate_task(print)
    assert {plain.definition} == {called.definition}
    for owner in (plain, plain.definition):
        with pytest.raises(AttributeError):
            owner.inputs = ()
