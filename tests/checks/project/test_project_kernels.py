"""Finding each SoC's kernel source, and reading it through the preprocessor."""

from pathlib import Path

import pytest

from gentask.checks.project import Coverage, Part

from trees import ON_A2, PORTS, kernel, operator, reg_op

KERNELS = "math/a/op_kernel"
RIGHT, SHORT = kernel("a"), kernel("a", "x")
ON_950 = 'this->AICore().AddConfig("ascend950");\n'
ON_310P = 'this->AICore().AddConfig("ascend310p");\n'


def configured(calls):
    return f'OpAICoreConfig c;\nc{calls};\nthis->AICore().AddConfig("ascend950", c);\n'


@pytest.fixture
def faults(check):
    def faults(sources, body=PORTS + ON_A2, **options):
        files = operator("A", body=body, clauses=None, ports=None)
        files |= {f"{KERNELS}/{name}": text for name, text in sources.items()}
        findings = check(files, **options)["A"].findings
        return [(f.rule, str(f.location).removeprefix(f"{KERNELS}/")) for f in findings]

    return faults


@pytest.mark.parametrize(
    ("body", "used", "unused"),
    [
        (
            ON_A2 + configured('.ExtendCfgInfo("opFile.value", "a_apt")'),
            "a.cpp arch35/a_apt.cpp",
            "b.cpp",
        ),
        (ON_A2 + ON_310P, "arch22/a.cpp arch31/a.cpp", "a_apt.cpp"),
        (ON_950, "arch35/a.cpp", "a.cpp"),
    ],
)
def test_each_soc_has_its_own_source(faults, body, used, unused):
    sources = dict.fromkeys([*used.split(), unused], SHORT)
    assert sorted(faults(sources, PORTS + body)) == [
        ("kernel-signature", f"{n}:1") for n in used.split()
    ]


def test_the_cmake_may_name_the_source(faults):
    cmake = "add_kernel_sources(\n KERNEL_SRC new/entry.cpp\n COMPUTE_UNITS ascend950)"
    sources = {"CMakeLists.txt": cmake, "new/entry.cpp": SHORT, "a.cpp": RIGHT}
    assert faults(sources, PORTS + ON_A2 + ON_950) == [("kernel-signature", "new/entry.cpp:1")]


def test_a_soc_without_a_source_is_said(faults):
    assert faults({"other.cpp": RIGHT}) == [("not-checked", "math/a/op_host/a_def.cpp:1")]


def test_a_second_reg_op_does_not_get_the_folders_kernel(check):
    other = {"math/a/op_graph/old_proto.h": reg_op("Old", ".OUTPUT(y, TensorType::ALL())")}
    report = check(operator("A") | other)["Old"]
    assert not report.findings and report.coverage[Part.KERNELS] is Coverage.ABSENT


def test_a_port_of_one_config_counts_on_its_soc_alone(faults):
    body = PORTS + ON_A2 + configured('.Input("mask")')
    wide = kernel("a", "x mask y")
    assert not faults({"a.cpp": f"#if __CCE_AICORE__ == 310\n{wide}#else\n{RIGHT}#endif"}, body)
    assert faults({"a.cpp": RIGHT}, body) == [("kernel-signature", "a.cpp:1")]


def test_a_computed_shape_needs_its_parameter(faults):
    body = PORTS.replace('"y")', '"y").OutputShapeDependOnCompute()') + ON_A2
    assert not faults({"a.cpp": kernel("a", "x y y_shape")}, body)
    assert faults({"a.cpp": RIGHT}, body) == [("kernel-signature", "a.cpp:1")]


@pytest.mark.parametrize(
    ("text", "defines", "expected"),
    [
        (f"#if ORIG_DTYPE_X == DT_BF16 + 1\n{SHORT}#else\n{RIGHT}#endif", [], ["kernel-signature"]),
        (f"#if __CCE_AICORE__ == 200\n{SHORT}#else\n{RIGHT}#endif", [], []),
        (f"#ifdef __CCE_KT_TEST__\n{SHORT}#else\n{RIGHT}#endif", [], []),
        (f"#if 0\n{SHORT}#endif\n{RIGHT}", [], []),
        (f"#ifdef OLD\n{SHORT}#else\n{RIGHT}#endif", [], ["not-checked"]),
        (f"#ifdef OLD\n{SHORT}#else\n{RIGHT}#endif", ["OLD"], ["kernel-signature"]),
        (f"#ifdef ANY_BUILD\n{SHORT}#endif", [], ["kernel-signature"]),
        (
            RIGHT.replace("y,", "y,\n#ifdef MORE\nGM_ADDR z,\n#endif\n"),
            ["MORE=1"],
            ["kernel-signature"],
        ),
    ],
)
def test_the_branches_that_a_build_takes_are_checked(faults, text, defines, expected):
    assert [rule for rule, _ in faults({"a.cpp": text}, defines=defines)] == expected


def test_the_entry_may_come_from_headers(faults, tmp_path):
    header = Path(tmp_path, "common/inc/op_kernel/platform.h")
    header.parent.mkdir(parents=True)
    header.write_text("#define API __global__ __aicore__\n#define ENTRY(n) API void n(GM_ADDR x)")
    sources = {
        "a.cpp": '#include "../inc/platform.h"\n#include "body.h"',
        "body.h": "\nENTRY(a) {}",
    }
    assert faults(sources) == [("kernel-signature", "body.h:2")]


@pytest.mark.parametrize(
    ("ports", "names", "is_misplaced"),
    [
        ("q k v y", "q v k y", True),
        ("q k v y", "kGm vGm q_gm y", True),
        ("q k v y", "k a b c", False),
        ("q k v y", "a b c d", False),
        ("input1 input2 input3 input2", "input1 input2 input3 output1", False),
        ("g0 g1 g2 y", "g1 g2 g3 y", False),
        ("x var b var", "x var b var_out", False),
    ],
)
def test_parameters_that_bear_each_others_names(faults, ports, names, is_misplaced):
    *inputs, output = ports.split()
    body = "".join(f'this->Input("{name}");\n' for name in inputs) + f'this->Output("{output}");\n'
    assert (
        faults({"a.cpp": kernel("a", names)}, body)
        == [("parameter-order", "a.cpp:1")] * is_misplaced
    )


@pytest.mark.parametrize("entry", [RIGHT, SHORT])
def test_one_chip_may_have_its_entry_in_a_header(faults, entry):
    source = f'#ifdef __DAV_C310__\n#include "entry.h"\n#else\n{RIGHT}#endif\n'
    found = faults({"a.cpp": source, "entry.h": entry}, PORTS + ON_A2 + ON_950)
    assert found == [("kernel-signature", "entry.h:1")] * (entry is SHORT)
