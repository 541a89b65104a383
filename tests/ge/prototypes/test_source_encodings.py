"""Bytes that are not UTF-8 matter only where a result would hold them."""

import pytest

from gentask import ge, kernels
from gentask.ge.prototypes import read_files

from support import gentask, json_lines

REG_OP = """{}
REG_OP(Plain)
    .INPUT(x, TensorType({{DT_FLOAT}}))
    {}
    .OP_END_FACTORY_REG(Plain)
"""
OP_DEF = """{}
class Plain : public OpDef {{
  explicit Plain(const char *name) : OpDef(name) {{
    {}
    this->Input("x").DataType({{ge::DT_FLOAT}}).Comment(ge::CommentSection::BRIEF, "版权");
  }}
}};
"""
KERNEL = "{}\n__global__ __aicore__ void plain(GM_ADDR x, /* 版权 */ GM_ADDR {}) {{}}\n"
HARMLESS = [
    "// 版权",
    "/* 版权\n 所有 */",
    "#if 0\n版权 所有\n#endif",
    "#pragma region 版权",
    "#define UNUSED 版权",
    'const char *unused = "版权";',
    'const char *unused = R"(版权)";',
]


@pytest.fixture
def saved(tmp_path):
    def saved(text, encoding="gbk", name="a.h"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return saved


@pytest.mark.parametrize("text", HARMLESS)
@pytest.mark.parametrize(
    ("form", "attr"),
    [(REG_OP, ".ATTR(n, Int, N)"), (OP_DEF, 'this->Attr("n").AttrType(OPTIONAL).Int(N);')],
    ids=["REG_OP", "OpDef"],
)
def test_unused_bytes_do_no_harm_in_a_prototype(saved, form, attr, text):
    reading = read_files([saved(form.format(f"{text}\nconst int N = 7;", attr))])
    (op,) = reading.operators
    assert (op.inputs[0].name, op.attrs[0].default, list(reading.report())) == ("x", 7, [])


@pytest.mark.parametrize("text", HARMLESS)
def test_unused_bytes_do_no_harm_in_a_kernel(saved, text):
    (declaration,) = kernels.read_signature(saved(KERNEL.format(text, "y"))).declarations
    assert [parameter.name for parameter in declaration.parameters] == ["x", "y"]


def test_an_included_header_still_gives_its_macros(saved):
    saved("// 版权\n#define N 7\n", name="n.h")
    done = gentask("import", "--json", saved(REG_OP.format('#include "n.h"', ".ATTR(n, Int, N)")))
    assert json_lines(done)[0]["attrs"][0]["default"] == 7


@pytest.mark.parametrize(
    ("form", "before", "member"),
    [
        (REG_OP, "", '.ATTR(s, String, "版权")'),
        (REG_OP, "", '.ATTR(s, ListString, {"a", R"(版权)"})'),
        (REG_OP, '#define S "版权"', ".ATTR(s, String, S)"),
        (REG_OP, 'const char *S = "\\n版权";', ".ATTR(s, String, S)"),
        (REG_OP, 'const std::vector<std::string> S = {"版权"};', ".ATTR(s, ListString, S)"),
        (REG_OP, "", ".REQUIRED_ATTR(s版权, Int)"),
        (REG_OP, "", '.OUTPUT(y, "T版权")'),
        (OP_DEF, "", 'this->Attr("s").AttrType(OPTIONAL).String("版权");'),
        (OP_DEF, 'const char *S = "版权";', "this->Output(S);"),
        (OP_DEF, "", 'this->Output("y").Follow("版权");'),
        (OP_DEF, "", 'this->AICore().AddConfig("版权");'),
        (OP_DEF, "", 'this->MC2().HcclGroup({"版权"});'),
        (OP_DEF, "", "int 版权 = 1;"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_byte_that_would_reach_the_operator_is_an_error(saved, form, before, member):
    with pytest.raises(ge.InputError, match=r"a\.h:4: (Plain: )?byte 0xb0 is not UTF-8"):
        read_files([saved(form.format(before, member))])


def test_a_byte_in_a_kernels_parameter_is_an_error(saved):
    with pytest.raises(ge.InputError, match=r"a\.h:2: "):
        kernels.read_signature(saved(KERNEL.format("", "y版权")))


@pytest.mark.parametrize(("encoding", "size"), [("gbk", 4), ("utf-8", 6)])
def test_a_strings_size_counts_bytes(saved, encoding, size):
    text = REG_OP.format('const std::string S = "版权";', ".ATTR(n, Int, S.size())")
    assert ge.read_prototypes(saved(text, encoding))[0].attrs[0].default == size


def test_a_default_in_utf8_is_kept(saved):
    text = REG_OP.format("", '.ATTR(s, String, "版权\ufffd")')
    assert ge.read_prototypes(saved(text, "utf-8-sig"))[0].attrs[0].default == "版权\ufffd"


def test_json_must_be_utf8_throughout(saved):
    with pytest.raises(ge.InputError, match=r"a\.json:2: byte 0xb0 is not UTF-8"):
        read_files([saved('[{"op": "Plain", "attr": [],\n"note": "版权"}]', name="a.json")])


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf16_is_named(saved, encoding):
    header = saved(REG_OP.format("", ""), encoding, "wide.h")
    saved('#include "wide.h"', name="between.h")
    includer = saved(REG_OP.format('#include "between.h"', ""))
    for read in (
        lambda: ge.read_prototypes(header),
        lambda: ge.read_prototypes(includer),
        lambda: kernels.read_signature(header),
    ):
        with pytest.raises(ge.InputError, match=r"wide\.h:\d: .*UTF-16"):
            read()
