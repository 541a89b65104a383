import math
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gentask import ge, templates
from gentask.codegen.registration import op_def_source, python_module, reg_op_header
from gentask.ge.definition import OP_DEF_KINDS

from support import ROOT

DATA = ROOT / "tests" / "ge" / "prototypes" / "data"
HOSTILE = "\"'*/ ??/ ${X}; \\\n#error é\t{{ x }} \\"
DEFAULTS = {
    "Int": -(2**63),
    "Float": -math.inf,
    "Bool": True,
    "String": HOSTILE,
    "ListInt": [],
    "ListFloat": [1e-5, 0.0, 1e30],
    "ListBool": [False],
    "ListListInt": [[], [1, 2]],
    "ListString": [HOSTILE, ""],
    "AscendString": HOSTILE,
    "ListAscendString": ["a", "b"],
    "Type": "bf16",
    "ListType": ["int8"],
    "Bytes": b"\0\xff",
    "Tensor": (),
    "ListTensor": [()],
    "NamedAttrs": (),
    "ListNamedAttrs": [],
}
FOR_REG_OP = ge.Operator(
    "Everything",
    [ge.Input("class", symbol="T"), ge.Input("b", "optional", any_dtype=list(ge.DataType))],
    [ge.Output("class", "dynamic", any_dtype="BasicType")],
    [ge.Attr(f"a{kind}", kind, default) for kind, default in DEFAULTS.items()]
    + [ge.Attr(f"b{kind}", kind) for kind in DEFAULTS],
    symbols=[ge.TypeSymbol("T", "int8", is_list=True), ge.TypeSymbol("U", promote=["T", "T"])],
    subgraphs=[ge.Subgraph("body"), ge.Subgraph("cases", "dynamic")],
    doc=HOSTILE,
)
FOR_OP_DEF = ge.Operator(
    "Everything",
    [ge.Input("x", dtypes=["float16", "bf16"], formats="ND"), ge.Input("b", any_format="NCHW")],
    [ge.Output("y", "optional", dtypes="bool"), ge.Output("z", any_dtype=["int8", "int4"])],
    [ge.Attr(f"a{kind}", kind, DEFAULTS[kind]) for kind in OP_DEF_KINDS]
    + [ge.Attr("ep", str), ge.Attr("tp", str)],
    groups=["tp", "ep"],
    socs=["Ascend910_93"],
    other_socs=["kirinx90"],
    doc=HOSTILE,
)
each_form = pytest.mark.parametrize(
    ("op", "write"),
    [(FOR_REG_OP, reg_op_header), (FOR_OP_DEF, op_def_source)],
    ids=["regop", "opdef"],
)


def reread(folder, text):
    (folder / "out.cpp").write_text(text, encoding="utf-8")
    return ge.read_prototypes(folder / "out.cpp")[0]


def through_python(operators):
    names = {}
    exec(python_module(operators), names)
    return [value for value in names.values() if isinstance(value, ge.Operator)]


@each_form
def test_what_is_written_reads_back(tmp_path, op, write):
    assert reread(tmp_path, write(op)).to_json() == op.to_json()
    assert through_python([op])[0].to_json() == op.to_json()


@each_form
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_what_is_written_compiles(op, write, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    include = templates.FOLDER / "standin" / "include"
    flags = ["-std=c++11", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-isystem", include]
    subprocess.run([compiler, *flags, "-xc++", "-"], input=write(op).encode(), check=True)


@settings(max_examples=60)
@given(
    text=st.text(st.characters(codec="utf-8", min_codepoint=1) | st.sampled_from("?\\\"'/*\n")),
    number=st.floats(width=32, allow_nan=False),
)
def test_any_default_stays_itself(tmp_path, text, number):
    op = ge.Operator("A", attrs=[ge.Attr("a", str, text), ge.Attr("b", float, number)], doc=text)
    for write in (reg_op_header, op_def_source):
        assert reread(tmp_path, write(op)).attrs == op.attrs
    assert through_python([op])[0].attrs == op.attrs


def test_the_text_of_a_usual_operator():
    (op,) = ge.read_prototypes(DATA / "shuffle_def.cpp")
    assert "    .OPTIONAL_INPUT(x_scale, TensorType({DT_FLOAT}))\n" in reg_op_header(op)
    source = op_def_source(op)
    assert ".Format({ge::FORMAT_ND, ge::FORMAT_ND})\n" in source
    assert 'AddConfig("ascend910b", config);' in source and '"multi_kernel");' in source
    assert 'this->MC2().HcclGroup("group");' in source


def test_a_reg_op_has_the_vendors_guard_against_a_second_copy():
    assert "#ifndef OPS_PROTO_DEF_TWICEV2\n" in reg_op_header(ge.Operator("TwiceV2"))


def test_ports_that_share_a_symbol_follow_each_other():
    ports = [ge.Input("x", symbol="T")], [ge.Output("y", symbol="T")]
    source = op_def_source(
        ge.Operator("A", *ports, symbols=[ge.TypeSymbol("T", "IndexNumberType")])
    )
    assert ".DataTypeList({ge::DT_INT32, ge::DT_INT64});" in source
    assert '.Follow("x", FollowType::DTYPE);' in source


def test_python_variables_hide_nothing():
    types = ["If", "Ge", "Int", "IntOp", "__debug__", "AB", "Ab"]
    operators = [ge.Operator(name, attrs=[ge.Attr("a", int)]) for name in types]
    assert [op.type for op in through_python(operators)] == types


UNEVEN = [ge.Input("x", dtypes=["int8", "bool"], formats=["ND", "NC", "CN"])]


@pytest.mark.parametrize(
    ("write", "keys", "message"),
    [
        (op_def_source, {"inputs": UNEVEN}, "'x' has 2 dtypes but 'x' has 3 formats"),
        (op_def_source, {"attrs": [ge.Attr("a", "Tensor")]}, "the Tensor attribute 'a'"),
        (op_def_source, {"subgraphs": [ge.Subgraph("g")]}, "the subgraph 'g'"),
        (reg_op_header, {"attrs": [ge.Attr("a", "ListListFloat")]}, "ListListFloat"),
        (reg_op_header, {"attrs": [ge.Attr("a", float, 1e39)]}, "does not fit"),
        (reg_op_header, {"type": "class"}, "name of a C.. class"),
    ],
)
def test_what_a_form_cannot_say_is_refused(write, keys, message):
    with pytest.raises(ge.InputError, match=message):
        write(ge.Operator(**{"type": "A"} | keys))
