import json

import pytest

from gentask import ge


def test_ports_and_defaults(data):
    (op,) = ge.read_prototypes(data / "blend.json")
    assert op.inputs == (
        ge.Input("x", dtypes=["float16", "float"], formats=["ND", "NCHW"]),
        ge.Input("mask", "optional", dtypes="bool", formats="ND"),
        ge.Input("rest", "dynamic", any_dtype="NumberType", any_format="ND"),
    )
    assert op.outputs == (ge.Output("y", dtypes=["float16", "float"], formats=["ND", "NC1HWC0"]),)
    defaults = [attr.default for attr in op.attrs]
    assert defaults == [None, 0.5, (1, -1), ((0,), ()), True, "12", "DT_FLOAT16", 0]


def test_a_repeated_operator_keeps_the_last(read):
    entries = [{"op": "A", "input_desc": [{"name": name}]} for name in ("old", "new")]
    assert read(json.dumps(entries), "a.json").operator.inputs == (ge.Input("new"),)


def test_an_unknown_param_type_is_required_with_a_warning(read):
    entry = {"op": "A", "input_desc": [{"name": "x", "param_type": "optinal"}]}
    prototype = read(json.dumps(entry), "a.json")
    assert prototype.operator.inputs[0].kind == "required"
    assert "'optinal'" in prototype.warnings[0]


def test_the_strings_of_a_list_stay_text(read):
    attr = {"name": "a", "type": "list_string", "param_type": "optional"}
    for default in (["1", "[x]"], '["1", "[x]"]'):
        entry = {"op": "A", "attr": [attr | {"default_value": default}]}
        assert read(json.dumps(entry), "a.json").operator.attrs[0].default == ("1", "[x]")


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([{"case_name": "t", "op": "A", "input_desc": []}], "a list of test cases"),
        ({"name": "g", "graph": [{"op": []}]}, "a graph dump"),
        ([{"op": "A", "input_desc": [{"shape": [2]}]}], "single-operator cases"),
        ({"op": "A", "node": {}}, "not an msopgen prototype"),
        ([], "some other JSON"),
        (7, "some other JSON"),
        ({"op": "A", "input_desc": [{"type": "int8"}]}, r"input_desc\[0\].name"),
        ({"op": "A", "attr": [{"name": "a", "type": "list_itn"}]}, "did you mean 'list_int'"),
        (
            {"op": "A", "input_desc": [{"name": "x", "type": ["a", "b"], "format": ["ND"] * 3}]},
            "2 types but 3 formats",
        ),
    ],
)
def test_other_json_is_refused_by_name(read, document, message):
    with pytest.raises(ge.InputError, match=rf"a\.json: .*{message}"):
        read(json.dumps(document), "a.json")


def test_a_default_that_no_float_can_hold_is_a_warning(read):
    attr = {"name": "a", "type": "float", "param_type": "optional", "default_value": 10**400}
    assert read(json.dumps({"op": "A", "attr": [attr]}), "a.json").unread_defaults == {"a"}


def test_invalid_json_has_a_line(read):
    with pytest.raises(ge.InputError, match=r"a\.json:2: invalid JSON"):
        read('{"op":\n}', "a.json")


@pytest.mark.parametrize(("kind", "default"), [("int", "\ud800"), ("type", {}), ("float", [[1]])])
def test_a_senseless_default_is_a_warning(read, kind, default):
    attr = {"name": "a", "type": kind, "param_type": "optional", "default_value": default}
    prototype = read(json.dumps({"op": "A", "attr": [attr]}), "a.json")
    assert "cannot work out the default of 'a'" in prototype.warnings[0]
