import math

import pytest

from gentask import ge
from gentask.ge.prototypes import read_files


def chain(clauses, before=""):
    return f"{before}\nREG_OP(A)\n{clauses}\n.OP_END_FACTORY_REG(A)\n"


def test_a_header_with_comments_macros_and_several_operators(data):
    reading = read_files([data / "shuffle_proto.h"])
    shuffle, loop, nothing = reading.operators
    assert list(reading.report()) == []
    assert shuffle.inputs == (
        ge.Input("x", any_dtype=["float16", "bf16"]),
        ge.Input("in", "dynamic", any_dtype=["int32", "int64"]),
        ge.Input("x_scale", "optional", any_dtype="float"),
    )
    assert shuffle.outputs == (
        ge.Output("x", any_dtype=["float16", "bf16"]),
        ge.Output("lambda", "dynamic", any_dtype="NumberType"),
    )
    assert shuffle.attrs == (
        ge.Attr("group", str),
        ge.Attr("rounds", int, 16),
        ge.Attr("note", str, "a // b, /* c */ )"),
    )
    assert [port.symbol for port in (*loop.inputs, *loop.outputs)] == ["Ts", "T1", "T2", "T3"]
    assert loop.subgraphs == (ge.Subgraph("body"), ge.Subgraph("branches", "dynamic"))
    assert loop.symbols == (
        ge.TypeSymbol("Ts", "ALL", is_list=True),
        ge.TypeSymbol("T1", ["int8", "int32"]),
        ge.TypeSymbol("T2", "float"),
        ge.TypeSymbol("T3", promote=["T1", "T2"]),
    )
    assert (nothing.inputs, nothing.outputs, nothing.location.line) == ((), (), 44)


@pytest.mark.parametrize("name", ["shuffle_proto.h", "shuffle_def.cpp", "blend.json"])
def test_a_windows_copy_reads_the_same(data, tmp_path, name):
    copy = tmp_path / "my 文件" / name
    copy.parent.mkdir()
    copy.write_bytes(b"\xef\xbb\xbf" + (data / name).read_bytes().replace(b"\n", b"\r\n"))
    ours, theirs = (ge.read_prototypes(path) for path in (data / name, copy))
    assert [op.to_json() for op in theirs] == [op.to_json() for op in ours]


@pytest.mark.parametrize(
    ("kind", "written", "value"),
    [
        ("Int", "0x1f", 31),
        ("Int", "-010", -8),
        ("Int", "1'000ULL", 1000),
        ("Int", "ge::DT_BF16", 27),
        ("Int", "-7 / 2", -3),
        ("Int", "(int64_t)2.9", 2),
        ("Int", "(unsigned long)4294967296", 2**32),
        ("Int", "'a' + '\\n'", 107),
        ("Int", "3u - 2", 1),
        ("Bool", "0 && 1 / 0", False),
        ("Bool", "not 0 and 2", True),
        ("Int", "std::numeric_limits<int64_t>::min()", -(2**63)),
        ("Float", "1e-5f", 1e-5),
        ("Float", "0", 0.0),
        ("Float", "1 / 2", 0.0),
        ("Float", "-INFINITY", -math.inf),
        ("Bool", "1", True),
        ("String", r'"a\n\x41\101\u4e2d" "\?"', "a\nAA中?"),
        ("String", 'R"x(a)" // b)x"', 'a)" // b'),
        ("Type", "DT_INT8", "DT_INT8"),
        ("ListType", "{DT_BOOL}", ("DT_BOOL",)),
        ("ListInt", "ge::UNKNOWN_RANK", (-2,)),
        ("ListInt", "std::vector<int64_t>(2, 5)", (5, 5)),
        ("ListFloat", "{1, .5f,}", (1.0, 0.5)),
        ("ListListInt", "{{}, {}}", ((), ())),
        ("ListString", '{"a,b", ""}', ("a,b", "")),
        ("Bytes", "{0, 255}", (0, 255)),
        ("Tensor", "Tensor()", ()),
    ],
)
def test_defaults_have_the_value_that_cpp_gives_them(read, kind, written, value):
    prototype = read(chain(f".ATTR(a, {kind}, {written})"))
    assert prototype.warnings == ()
    assert repr(prototype.operator.attrs[0].default) == repr(value)


@pytest.mark.parametrize(
    "written",
    [
        *("kElsewhere", "Compute(1)", "1 / 0", '"1"', "1 << 63", "-1U", "~0u"),
        *("1u - 2", "-1 < 1u", "(uint8_t)300", "static_cast<int32_t>(0xFFFFFFFF)"),
    ],
)
def test_a_default_is_never_guessed(read, written):
    prototype = read(chain(f".ATTR(a, Int, {written})"))
    assert prototype.operator.attrs == (ge.Attr("a", int),)
    assert "input.h:3: A: cannot work out the default of 'a'" in prototype.warnings[0]


@pytest.mark.parametrize(
    ("written", "dtypes", "warning"),
    [
        ("TensorType({DT_INT8, DI_UINT16})", ["int8"], "unknown dtype 'DI_UINT16'"),
        ("TensorType({DT_FLOAT32, DT_BFLOAT16})", ["float", "bf16"], "GE has no DT_FLOAT32"),
        ("TensorType(DT_INT8, DT_BOOL)", ["int8", "bool"], "not valid C++"),
        ("TensorType::({DT_INT8})", ["int8"], "not valid C++"),
        ("TensorType({IndexNumberType, DT_BOOL})", ["int32", "int64", "bool"], "not valid C++"),
        ("TensorType(TYPES_FROM_ELSEWHERE)", ["ALL"], "unknown dtype 'TYPES_FROM_ELSEWHERE'"),
    ],
)
def test_a_bad_type_list_keeps_the_operator_and_warns(read, written, dtypes, warning):
    prototype = read(chain(f".INPUT(x, {written})"))
    assert prototype.operator.inputs == (ge.Input("x", any_dtype=dtypes),)
    assert warning in prototype.warnings[0]


def test_conditions_choose_clauses_and_say_what_they_skip(tmp_path):
    clauses = """#if defined(NEW) && LEVEL >= 2
        .ATTR(a, Int, 1)
        #elif 1
        .ATTR(a, Int, 2)
        #endif
        #ifdef CLOSED
        .ATTR(b, Int, 3)
        #endif"""
    (tmp_path / "flags.h").write_text('#include "a.h"\n#define NEW\n#define LEVEL 2\n')
    (tmp_path / "a.h").write_text(chain(clauses, '#include "flags.h"'))
    reading = read_files([tmp_path / "a.h"])
    assert reading.operators[0].attrs == (ge.Attr("a", int, 1),)
    assert "a.h:8: skipped declarations" in reading.warnings[-1]


@pytest.mark.parametrize(
    "condition",
    ["not defined(OLD)", "1 and 2", "0 or 1", "1 || 1 / 0", "'a' == 97", "defined(__cplusplus)"],
)
def test_a_condition_holds_as_it_does_for_a_compiler(read, condition):
    clauses = f"#if {condition}\n.ATTR(a, Int, 1)\n#else\n.ATTR(a, Int, 2)\n#endif"
    assert read(chain(clauses)).operator.attrs == (ge.Attr("a", int, 1),)


def test_a_guard_without_its_endif_does_no_harm(read):
    assert read(chain("", "#ifndef GUARD")).operator.type == "A"


@pytest.mark.parametrize(
    ("before", "default"),
    [
        ("namespace a { const int K = 1; } namespace b { const int K = 2; }", None),
        ("namespace a { const int K = 1; } namespace b { const int K = 1; }", 1),
        ("namespace a { extern const int K; const int K = 1; }", 1),
    ],
)
def test_a_name_with_two_values_is_not_guessed(read, before, default):
    assert read(chain(".ATTR(a, Int, a::K)", before)).operator.attrs[0].default == default


def test_an_edit_to_an_included_file_is_seen_by_the_next_reading(tmp_path):
    (tmp_path / "a.h").write_text(chain(".ATTR(a, Int, K)", '#include "k.h"'))
    for value in (1, 22):
        (tmp_path / "k.h").write_text(f"#define K {value}")
        assert ge.read_prototypes(tmp_path / "a.h")[0].attrs[0].default == value


def test_a_macro_can_give_the_name_of_another_macro(read):
    macros = """
        #define CONCAT(a, b) a ## b
        #define LIST_OF(name, items...) .ATTR(name, ListInt, {items})
        #define ALIAS LIST_OF"""
    op = read(chain("CONCAT(LIST, _OF)(a, 1, 2)\nALIAS (b, 3)", macros)).operator
    assert [attr.default for attr in op.attrs] == [(1, 2), (3,)]


def test_macros_can_quote_paste_and_take_any_number_of_arguments(read):
    macros = """
        #define NAMED(name, ...) .INPUT(name ## _in, TensorType({__VA_ARGS__})) \\
                                 .ATTR(name, String, #name)
        #define REG_OP(x) this is how GE defines it"""
    op = read(chain("NAMED(q, DT_INT8,\nDT_BOOL)", macros)).operator
    assert op.inputs == (ge.Input("q_in", any_dtype=["int8", "bool"]),)
    assert op.attrs == (ge.Attr("q", str, "q"),)


DOUBLING = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (chain('.IMPUT(x, "T")'), 3, "did you mean 'INPUT'"),
        (chain(".INPUT(x)"), 3, "INPUT takes 2 arguments"),
        (chain('.INPUT(x, "T")\n.INPUT(x, "T")'), 4, "'x' is among its inputs twice"),
        (chain(".ATTR(a, Integer, 1)"), 3, "unknown attribute type 'Integer'"),
        (chain('.INPUT(x, "T"'), 3, "never closed"),
        (chain('.INPUT(é, "T")'), 3, "cannot be a name"),
        ('REG_OP(A)\n.INPUT(x, "T")\nREG_OP(B)', 3, "expected another clause"),
        ("REG_OP(A)\n.OP_END_FACTORY_REG(B)", 2, "ends with the name 'B'"),
        ("\n#endif", 2, "has no #if"),
        (chain("", "\n#if 0"), 2, "has no #endif"),
        (f"#define M0 {'x' * 1000}\n{DOUBLING}M60", 62, "macros expand to more than"),
        (chain(f".ATTR(a, Int, {'(' * 3000}1{')' * 3000})"), 0, "nested too deeply"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_broken_chain_is_refused_at_its_line(read, text, line, message):
    with pytest.raises(ge.InputError, match=message) as caught:
        read(text)
    assert caught.value.location.line == line
