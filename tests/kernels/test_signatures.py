"""Reading a kernel's signature, and comparing it with a task's words."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gentask import ge, kernels
from gentask.ge.layout import load_format

OP = ge.Operator(
    "AddBias",
    [ge.Input("x"), ge.Input("bias", kind="optional")],
    [ge.Output("y")],
    [ge.Attr("group", str)],
)
LISTS = ge.Operator(
    "AddBias",
    [ge.Input("xs", kind="dynamic"), ge.Input("bias", kind="optional")],
    [ge.Output("y", kind="optional")],
)
PARAMETERS = "GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR work, GM_ADDR tile"
RIGHT = "{hi.hcom0*}{i0*}{i1*}{o0*}{ws*}{t}"
MIXED = "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);"
KEEPS = {"optionalInputMode": "gen_placeholder"}
NO_BIAS = {"inputs": {"bias": 0}}


def source(parameters=PARAMETERS, body="", name="add_bias"):
    return f'extern "C" __global__ __aicore__ void {name}({parameters})\n{{ {body} }}\n'


def compiled(text):
    return {"tasks": [{"kind": "aicore", "args_format": text}]}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my kernels")

    def read(content, name=None):
        is_json = isinstance(content, dict)
        path = folder / (name or ("k.json" if is_json else "k.cpp"))
        text = json.dumps({"kernelName": "k"} | content) if is_json else content
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return kernels.read_signature(path)

    return read


def compare(signature, text=RIGHT, op=OP, **node):
    context = ge.Context(op, ge.Node(**node))
    return kernels.compare_signature(signature, context, load_format(context, text, room=256))


@pytest.mark.parametrize(
    "text",
    [
        source(),
        "\ufeff// 加法\r\n" + source().replace("\n", "\r\n"),
        f"template <int N, MORE_PARAMETERS>\n__global__ __aicore__ void\nadd_bias({PARAMETERS}) {{",
        f"__aicore__ __global__ __mix__(1, 2) void ns::add_bias<1>({PARAMETERS});",
        f"__global__ __attribute__((noinline)) void add_bias({PARAMETERS}) noexcept {{}}",
        source(PARAMETERS.replace("GM_ADDR a", "const __gm__ uint8_t *__restrict a /* x, { */")),
        source(PARAMETERS.replace("GM_ADDR b,", "[[maybe_unused]] GM_ADDR b, // (;\n")),
        "/* __global__ void old(GM_ADDR x) */ // __global__\n" + source(),
        'char q = \'"\'; auto s = "__global__"; auto r = R"x(\n__global__)x"; ' + source(),
        "#define KERNEL \\\n __global__ __aicore__\n" + source(),
        source("TPipe &pipe", name="helper") + source(),
    ],
)
def test_spellings_of_one_kernel(read, text):
    (declaration,) = read(text).declarations_for(OP.definition)
    assert [p.name for p in declaration.parameters] == ["a", "b", "c", "work", "tile"]
    assert compare(read(text)).mismatches == ()


def test_the_table_shows_both_sides_with_the_hidden_parameters(read):
    comparison = compare(read(source(body=MIXED)), "{ffts_addr}{hi.hcom0*}{i1*}{i0*}{o0*}{ws*}{t}")
    assert [" ".join(line.split()) for line in str(comparison).splitlines()[2:]] == [
        "0 ffts_addr (hidden) ffts ffts",
        "1 mc2_context_0 (hidden) hcom:0 hcom:0",
        "2 a input:x input:bias differs",
        "3 b input:bias input:x differs",
        "4 c output:y output:y",
        "5 work workspace:0 workspace:0",
        "6 tile tiling tiling",
    ]
    assert comparison.mismatches == (
        "at word 2 the task loads input:bias, but the kernel takes input:x for a (1 more after it)",
    )


@pytest.mark.parametrize(
    ("kernel", "text", "node"),
    [
        (source(), "{ffts_addr}" + RIGHT, {}),
        (source(body=MIXED), RIGHT, {"soc": "Ascend950PR_957b"}),
        ({"coreType": "MIX", "intercoreSync": 1}, RIGHT, {"soc": "Ascend950PR_957b"}),
        ({"coreType": "VectorCore", "intercoreSync": 1}, "{ffts_addr}" + RIGHT, {}),
        (source(), RIGHT, NO_BIAS),
        (KEEPS, RIGHT.replace("{i1*}", "{}"), NO_BIAS),
        ({}, RIGHT.replace("{i1*}", ""), NO_BIAS),
        (source(), RIGHT.replace("{i1*}", ""), NO_BIAS | compiled("{i0*}{o0*}{ws*}{t}")),
        (source(), RIGHT.replace("{t}", ""), compiled("{i0*}{i1*}{o0*}{ws0*}")),
        (source("GM_ADDR, " + PARAMETERS), RIGHT, {"workspaces": [8, 8]}),
    ],
)
def test_entries_that_match(read, kernel, text, node):
    assert compare(read(kernel), text, **node).mismatches == ()


@pytest.mark.parametrize(
    ("kernel", "text", "node", "reason"),
    [
        (source(PARAMETERS[11:]), RIGHT, {}, "k.cpp:1: add_bias has 4 parameters"),
        (source("GM_ADDR more, " + PARAMETERS), RIGHT, {}, "has 6 parameters, but AddBias needs 5"),
        (source("void"), RIGHT, {}, "has 0 parameters"),
        (f"#if A\n{source()}#else\n{source(PARAMETERS[11:])}#endif", RIGHT, {}, "k.cpp:5:"),
        (source(PARAMETERS.replace("GM_ADDR b", "int b")), RIGHT, {}, "takes `int b`"),
        (source(), RIGHT[11:], {}, "hcom:0 for mc2_context_0 (hidden)"),
        (source(), RIGHT + "{#7}", {}, "loads value 7, but the kernel takes no more words"),
        (source(), RIGHT[:-3], {}, "loads nothing, but the kernel takes tiling"),
        (source(), RIGHT, {"workspaces": [8, 8]}, "loads workspace:1, but the kernel takes tiling"),
        (source(), RIGHT, compiled("{ffts_addr}" + RIGHT[11:]), "ffts_addr (hidden)"),
        (source(body=MIXED), RIGHT, {}, "ffts_addr (hidden)"),
        (source(), "{ffts_addr}" + RIGHT, {"soc": "Ascend950PR_957b"}, "loads ffts"),
        (source(), RIGHT, {"soc": "Ascend310P3"}, "overflow_status (hidden)"),
        ({"coreType": "MIX"}, RIGHT, {}, "ffts_addr (hidden)"),
        ({"coreType": "VectorCore"}, "{ffts_addr}" + RIGHT, {}, "loads ffts"),
        (KEEPS, RIGHT.replace("{i1*}", ""), NO_BIAS, "takes null for bias"),
        ({}, RIGHT, NO_BIAS, "loads input:bias, but the kernel takes output:y"),
    ],
)
def test_entries_that_do_not(read, kernel, text, node, reason):
    assert reason in compare(read(kernel), text, **node).mismatches[0]


def test_a_list_is_one_pointer_unless_the_json_says_otherwise(read):
    folded, inline = (first + "{i1*}{o0*}{ws*}{t}" for first in ("{i_desc0}", "{i0*}"))
    for kernel, right, wrong in [(source(), folded, inline), ({}, inline, folded)]:
        assert not compare(read(kernel), right, LISTS, inputs={"xs": 2}).mismatches
        assert compare(read(kernel), wrong, LISTS, inputs={"xs": 2}).mismatches


@pytest.mark.parametrize(
    "kernel", [source(body=MIXED), {}, KEEPS | {"optionalOutputMode": "gen_placeholder"}]
)
@pytest.mark.parametrize(
    "keys",
    [
        {"inputs": {"xs": 3}, "workspaces": []},
        {"inputs": {"xs": 0, "bias": 0}, "outputs": {"y": 0}, "workspaces": [8, 8]},
        {"soc": "Ascend310P3", "empty_outputs": ["y"]},
        compiled("{ffts_addr}{i_instance0*}{i_instance1*}{o_instance0*}{ws0*}"),
    ],
)
def test_a_compiled_node_has_the_task_that_the_kernel_needs(read, kernel, keys):
    signature = read(kernel)
    node = kernels.compiled_node(signature, LISTS, ge.Node(**keys))
    text = ge.run(LISTS, node).incoming[-1].args_format
    assert compare(signature, text, LISTS, **node.to_json()).mismatches == ()


@pytest.mark.parametrize(
    "kernel",
    [
        {"coreType": "MIX_VECTOR_CORE"},
        source(body="KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AICORE);"),
    ],
)
def test_a_kernel_that_can_be_split_is_split_on_atlas_inference_alone(read, kernel):
    def kinds(soc):
        node = kernels.compiled_node(read(kernel), OP, ge.Node(soc=soc))
        return [task.kind for task in ge.run(OP, node).incoming]

    assert kinds("Ascend310P3") == ["aicore_with_handle", "type_40"]
    assert kinds("Ascend910B1") == ["aicore_with_handle"]


def test_of_several_kernels_the_operators_or_the_files_is_taken(read):
    text = source(name="first") + source(name="second")
    assert read(text, "second.cpp").declarations_for(OP.definition)[0].location.line == 3
    with pytest.raises(ge.InputError, match="first, second"):
        compare(read(text))


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("k.cpp", "", "no __global__ function"),
        ("k.cpp", "/* open\n" + source(), "no __global__ function"),
        ("k.cpp", "\n__global__ void k(GM_ADDR x", "k.cpp:2: the declaration does not end"),
        ("k.cpp", "__global__ int x;", "cannot read this as a function"),
        ("k.cpp", "__global__;", "cannot read this as a function"),
        ("k.cpp", source("GM_ADDR x,, y"), "cannot read this as a function"),
        ("k.cpp", source("TENSORS, GM_ADDR w"), "which parameters 'TENSORS' stands for"),
        ("k.cpp", source() * 257, "more than 256"),
        ("k.json", "{", "not a compiled kernel's JSON"),
        ("k.json", "{}", "kernelName"),
        ("k.json", '{"kernelName": "k", "x": ' + "[" * 2_000_000, "nested too deeply"),
        ("k.json", {"coreType": "GPU"}, "coreType"),
        ("k.json", {"taskRation": "3:1"}, "taskRation"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_file_that_cannot_be_read_says_why(read, name, content, reason):
    with pytest.raises(ge.InputError, match=reason):
        read(content, name)


PIECES = ["__global__", "(", ")", "{", ";", ",", "*", "&", "...", "/*", "//", '"', "\\\n", "é", "<"]


@given(st.lists(st.tuples(st.integers(0, 110), st.sampled_from(PIECES)), max_size=4))
def test_damaged_source_raises_only_our_own_error(read, edits):
    text = source()
    for position, piece in edits:
        text = text[:position] + piece + text[position:]
    with suppress(ge.InputError):
        assert len(compare(read(text)).rows) >= 6
