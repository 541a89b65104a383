import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gentask import ge
from gentask.ge.prototypes import read_files

from trees import CLAUSES, GROUP, ON_A2, PORTS, op_def, reg_op


def test_an_op_def_completes_a_reg_op(data):
    reading = read_files([data / "shuffle_def.cpp", data / "shuffle_proto.h"]).select(["Shuffle"])
    (op,) = reading.operators
    assert list(reading.report()) == []
    assert op.inputs[0] == ge.Input("x", dtypes=["float16", "bf16"], formats="ND")
    assert op.outputs[1].any_dtype == ("NumberType",)
    assert (op.socs, op.other_socs) == (("Ascend910B",), ("kirinx90",))


def test_each_disagreement_has_both_places(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.h").write_text("""REG_OP(A)
        .INPUT(x, TensorType({DT_INT8})).INPUT(gone, "T").INPUT(bias, "T")
        .OUTPUT(y, "T").OUTPUT(z, "T")
        .ATTR(eps, Float, 0.1f).ATTR(axis, Int, 0).ATTR(to, Type, DT_BOOL)
        .OP_END_FACTORY_REG(A)""")
    (tmp_path / "a.cpp").write_text("""struct A : OpDef { A(const char *n) : OpDef(n) {
        Input("x").DataType({DT_BOOL}); Input("bias").ParamType(OPTIONAL);
        Output("z").ParamType(OPTIONAL); Output("y");
        Attr("eps").AttrType(OPTIONAL).Float(0.100000001);
        Attr("axis").AttrType(OPTIONAL).Int(-1); Attr("to").Int(); } };""")
    assert list(read_files(["a.cpp", "a.h"]).report()) == [
        "warning: a.cpp:2: A: 'x' takes DT_BOOL, which the REG_OP (a.h:2) does not list",
        *(
            f"disagreement: A: {member} is {ours} in the REG_OP (a.h:{here})"
            f" but {theirs} in the OpDef (a.cpp:{there})"
            for member, ours, here, theirs, there in [
                ("input 'gone'", "at index 1", 2, "missing", 1),
                ("input 'bias'", "required", 2, "optional", 2),
                ("output 'y'", "at index 0", 3, "at index 1", 3),
                ("output 'z'", "at index 1", 3, "at index 0", 3),
                ("attribute 'axis'", "Int with default 0", 4, "Int with default -1", 5),
                ("attribute 'to'", "Type with default 'DT_BOOL'", 4, "a required Int", 5),
            ]
        ),
    ]


def test_the_first_of_two_reg_ops_wins_with_a_warning(read):
    prototype = read(
        'REG_OP(A).INPUT(x, "T").OP_END_FACTORY_REG(A)\nREG_OP(A).OP_END_FACTORY_REG(A)'
    )
    assert len(prototype.operator.inputs) == 1
    assert "input.h:2: A: skipped this REG_OP" in prototype.warnings[0]


def test_a_relative_path_starts_at_the_calling_file(data, tmp_path, monkeypatch):
    shutil.copytree(data, tmp_path / "project" / "ir")
    source = tmp_path / "project" / "ops.py"
    source.write_text(
        "from gentask import ge\n"
        'op = ge.load_prototype("ir/shuffle_proto.h", "Shuffle", socs=["Ascend950"])\n'
    )
    monkeypatch.chdir(tmp_path)
    (op,) = ge.load_operators("project/ops.py")
    assert (len(op.inputs), op.socs, op.location.line) == (3, ("Ascend950",), 2)


def test_each_load_is_an_operator_of_its_own(data):
    first = ge.load_prototype(data / "shuffle_proto.h", "Loop")
    first.generate_task(lambda context, tasks: None)
    assert ge.load_prototype(data / "shuffle_proto.h", "Loop").generate_task_callback is None


def test_loading_names_the_nearest_operator(data):
    with pytest.raises(ge.InputError, match="did you mean 'Shuffle'"):
        ge.load_prototype(data / "shuffle_proto.h", "Shufle")


def test_loading_passes_on_warnings(tmp_path):
    (tmp_path / "a.h").write_text("REG_OP(A).ATTR(a, Int, kFar).OP_END_FACTORY_REG(A)")
    with pytest.warns(UserWarning, match="the default of 'a'"):
        ge.load_prototype(tmp_path / "a.h", "A")


@pytest.mark.parametrize("name", ["shuffle_proto.h", "shuffle_def.cpp", "blend.json"])
@settings(max_examples=100)
@given(edit=st.data())
def test_a_damaged_file_gives_operators_or_a_placed_error(data, tmp_path, name, edit):
    text = (data / name).read_text(encoding="utf-8")
    start = edit.draw(st.integers(0, len(text)))
    insertion = edit.draw(st.text("(){}[],.;\"'\\#/*-0x\n", max_size=3))
    damaged = text[:start] + insertion + text[start + edit.draw(st.integers(0, 30)) :]
    (tmp_path / name).write_text(damaged, encoding="utf-8")
    try:
        for op in ge.read_prototypes(tmp_path / name):
            assert ge.Operator.from_json(op.to_json()).to_json() == op.to_json()
    except ge.InputError as error:
        assert error.location.file == str(tmp_path / name)


def test_load_prototype_merges_several_files(tmp_path):
    proto, source = tmp_path / "a.h", tmp_path / "a.cpp"
    proto.write_text(reg_op("A", CLAUSES + ".REQUIRED_ATTR(group, String)"))
    source.write_text(f"#if NEW\n{op_def('A', PORTS + GROUP + ON_A2)}#endif")
    op = ge.load_prototype([proto, source], "A", defines=["NEW"])
    assert (op.socs, op.groups) == (("Ascend910B",), ("group",))
