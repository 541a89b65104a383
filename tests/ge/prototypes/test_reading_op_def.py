import pytest

from gentask import ge
from gentask.ge.cpp_reading import expressions
from gentask.ge.prototypes import read_files


def op_def(body, before=""):
    return f"{before}\nstruct A : OpDef {{ A(const char *n) : OpDef(n) {{\n{body}\n}} }};"


def test_constants_helpers_lambdas_and_loops_are_followed(data):
    reading = read_files([data / "shuffle_def.cpp"])
    (op,) = reading.operators
    assert list(reading.report()) == []
    assert op.inputs == (
        ge.Input("x", dtypes=["float16", "bf16"], formats="ND"),
        ge.Input("in", "dynamic", dtypes=["int32", "int64"]),
        ge.Input("x_scale", "optional", any_dtype="float", any_format="ND"),
    )
    assert op.outputs == (
        ge.Output("x", dtypes=["float16", "bf16"], formats="ND"),
        ge.Output("lambda", "dynamic", formats=["ND", "FRACTAL_NZ"]),
    )
    assert [attr.default for attr in op.attrs] == [None, 16, "a // b, /* c */ )"]
    assert (op.groups, op.socs, op.other_socs) == (("group",), ("Ascend910B",), ("kirinx90",))


def test_an_optional_attribute_without_a_value_is_zero_or_empty(read):
    kinds = ("Int", "Float", "Bool", "String", "ListInt")
    body = "".join(f'Attr("a{kind}").AttrType(OPTIONAL).{kind}();' for kind in kinds)
    defaults = [attr.default for attr in read(op_def(body)).operator.attrs]
    assert repr(defaults) == "[0, 0.0, False, '', ()]"


def test_a_constructor_may_stand_outside_a_class_with_another_name(read):
    text = """struct Def : ops::OpDef { explicit Def(const char *name); };
        Def::Def(const char *name) : OpDef(name) { Input("x"); }
        using A = Def;
        OP_ADD(A);"""
    op = read(text).operator
    assert (op.type, op.inputs) == ("A", (ge.Input("x"),))


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        ('Input("x").DataType(MakeTypes());', "cannot work out the DataType of 'x'"),
        (
            'std::vector<ge::DataType> t = {DT_BOOL}; t.push_back(f()); Input("x").DataType(t);',
            "cannot work out the DataType of 'x'",
        ),
        ('Input("x"); AddTheRest(*this);', "AddTheRest is not in this file"),
        ('Input("x"); if (f()) AICore().AddConfig("a");', "left out this AddConfig"),
        ('Input("x"); MC2().HcclGroup("group");', "left out the group 'group'"),
        ('Input("x"); if (f()) AddTheRest(*this);', "AddTheRest is not in this file"),
        ('Input("x");\n#include "ports.inc"', "input.h:4: A: this #include is not read"),
        ('if (f()) { return; } Input("x");', "this return is ignored"),
        ('for (auto n : {"x"}) { if (f(n)) continue; Input(n); }', "this continue is ignored"),
    ],
)
def test_what_cannot_be_known_is_left_out_with_a_warning(read, body, warning):
    prototype = read(op_def(body))
    assert prototype.operator.inputs == (ge.Input("x"),)
    assert warning in prototype.warnings[0]


CHANGERS = """void Fill(std::vector<ge::DataType> &list) { list.clear(); }
    void Look(const std::vector<ge::DataType> &list) {}"""


@pytest.mark.parametrize(
    ("statement", "is_kept"),
    [
        ("Fill(t);", False),
        ("if (f()) Fill(t);", False),
        ("FromAnotherFile(t);", False),
        ("FromAnotherFile(&t);", False),
        ("auto &same = t; same.clear();", False),
        ("auto clear = [](auto &list) { list.clear(); }; clear(t);", False),
        ("for (auto &each : t) each = DT_INT8;", False),
        ("for (auto each : t) each = DT_INT8;", True),
        ("for (auto &each : t) f(each);", True),
        ("const auto &same = t;", True),
        ("Look(t); if (f()) Look(t);", True),
        ("while (f()) { break; }", True),
    ],
)
def test_a_list_that_other_code_could_change_is_not_guessed(read, statement, is_kept):
    body = f'std::vector<ge::DataType> t = {{DT_BOOL}}; {statement} Input("x").DataType(t);'
    prototype = read(op_def(body, CHANGERS))
    assert prototype.operator.inputs[0].dtypes == (("DT_BOOL",) if is_kept else ())
    assert len(prototype.warnings) == (0 if is_kept else 1)


def test_a_number_that_a_helper_changes_is_not_guessed(read):
    body = 'int n = 1; Double(n); Attr("a").AttrType(OPTIONAL).Int(n);'
    assert read(op_def(body, "void Double(int &n) { n *= 2; }")).unread_defaults == {"a"}


def test_nothing_is_declared_after_a_return(read):
    prototype = read(op_def('Input("x"); return; Input("y");'))
    assert (prototype.operator.inputs, prototype.warnings) == ((ge.Input("x"),), ())


def test_an_overload_is_chosen_by_its_number_of_arguments(read):
    helpers = """void Add(OpDef &o) { o.Input("x"); }
        void Add(OpDef &o, int n) { o.Input("y"); }
        void Add(OpDef &o, float n) { o.Input("z"); }"""
    prototype = read(op_def("Add(*this);", helpers))
    assert (prototype.operator.inputs, prototype.warnings) == ((ge.Input("x"),), ())
    (gap,) = read(op_def("Add(*this, 1);", helpers)).gaps
    assert "which of the 2 functions called Add" in gap.reason


def test_each_class_calls_its_own_method(tmp_path):
    text = """struct @ : OpDef { @(const char *n) : OpDef(n) { Ports(); } void Ports(); };
        void @::Ports() { Input("of_@"); }"""
    (tmp_path / "two.cpp").write_text(text.replace("@", "A") + text.replace("@", "B"))
    operators = ge.read_prototypes(tmp_path / "two.cpp")
    assert [op.inputs[0].name for op in operators] == ["of_A", "of_B"]


def test_lists_of_different_lengths_are_sets(read):
    body = """Input("x").DataType({DT_INT8, DT_INT16, DT_BOOL});
        Output("y").DataType({DT_INT32, DT_INT64});"""
    assert read(op_def(body)).operator.outputs == (ge.Output("y", any_dtype=["int32", "int64"]),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (op_def('if (f()) { this->Input("x"); }'), "cannot tell what this declares"),
        (op_def("while (f()) Add(*this);", 'void Add(OpDef &o) { o.Input("x"); }'), "cannot tell"),
        (op_def("this->Input(Name());"), "cannot work out the name"),
        (op_def('this->Input("x").ParamType(SOMETIMES);'), "ParamType takes"),
        (op_def('this->Input("x") @ 1;'), "cannot parse"),
        ("\n\nOP_ADD(B); OpDef *p;", "cannot find or parse `class B"),
    ],
)
def test_ports_are_never_guessed(read, text, message):
    with pytest.raises(ge.InputError, match=message) as caught:
        read(text)
    assert caught.value.location.line == 3


def test_a_helper_that_calls_itself_is_refused(read):
    with pytest.raises(ge.InputError, match="nested too deeply"):
        read(op_def("Again();", "void Again() { Again(); }"))


def test_the_work_for_a_chain_grows_with_its_length(read, monkeypatch):
    evaluate, visits = expressions._evaluate, []
    monkeypatch.setattr(expressions, "_evaluate", lambda *a: visits.append(a) or evaluate(*a))
    read(op_def('Input("x")' + ".AutoContiguous()" * 200 + ";"))
    assert 200 < len(visits) < 400
