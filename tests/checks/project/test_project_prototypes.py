"""Finding an operator's declarations in a tree, and comparing them."""

import json

import pytest

from gentask.checks.project import Coverage, Part, inspection

from trees import CLAUSES, GROUP, ON_A2, PORTS, kernel, op_def, operator, reg_op

DEF, PROTO = "math/a/op_host/a_def.cpp", "math/a/op_graph/a_proto.h"
OPTIONAL = 'this->Attr("{}").AttrType(OPTIONAL).{};\n'.format


@pytest.mark.parametrize(
    ("body", "clauses"),
    [
        (OPTIONAL("f", "Float(1.0f / 6.0f)"), ".ATTR(f, Float, 0.16666666)"),
        (OPTIONAL("t", "Int(ge::DT_INT64)"), ".ATTR(t, Type, DT_INT64)"),
        (OPTIONAL("t", "Int(0)"), ".ATTR(t, Type, DT_FLOAT)"),
        (OPTIONAL("t", "ListInt({9})"), ".ATTR(t, ListType, {DT_INT64})"),
    ],
)
def test_other_spellings_of_one_attribute_agree(check, body, clauses):
    report = check(operator("A", body=PORTS + body, clauses=CLAUSES + clauses))["A"]
    assert not report.findings and report.coverage[Part.PROTOTYPES] is Coverage.CHECKED


@pytest.mark.parametrize(
    ("body", "clauses", "place", "reason"),
    [
        (PORTS.replace('"x"', '"self"'), CLAUSES, f"{DEF}:4", "'x' is called 'self' here"),
        (PORTS.replace("FLOAT}", "INT8}", 1), CLAUSES, f"{PROTO}:2", "DT_INT8 for input 'x'"),
        (
            PORTS + 'OpAICoreConfig c;\nc.Output("y").DataType({ge::DT_BF16});\n'
            'this->AICore().AddConfig("ascend950", c);\n',
            CLAUSES,
            f"{PROTO}:3",
            "DT_BF16 for output 'y'",
        ),
        (
            PORTS + OPTIONAL("t", "Int(3)"),
            CLAUSES + ".ATTR(t, Type, DT_INT64)",
            f"{DEF}:6",
            "default 3",
        ),
        (
            PORTS + OPTIONAL("f", "Float(1.000001)"),
            CLAUSES + ".ATTR(f, Float, 1)",
            f"{DEF}:6",
            "1.000001",
        ),
        (PORTS, CLAUSES + ".ATTR(n, Int, 1)", f"{DEF}:1", "'n' is missing here"),
    ],
)
def test_one_disagreement_is_one_error_at_the_place_to_mend(check, body, clauses, place, reason):
    (finding,) = check(operator("A", body=body, clauses=clauses))["A"].findings
    assert (finding.rule, finding.severity) == ("prototype-mismatch", "error")
    assert str(finding.location) == place and reason in finding.reason


def test_a_default_that_cannot_be_read_is_said_and_not_compared(check, found):
    files = operator(
        "A", body=PORTS + OPTIONAL("n", "Int(f())"), clauses=CLAUSES + ".ATTR(n, Int, 1)"
    )
    assert found(check(files)["A"]) == [f"warning[not-checked] {DEF}:6"]


def test_an_ai_cpu_op_def_need_not_list_attributes(check, found):
    files = operator(
        "A", body=PORTS + OPTIONAL("n", "Int(1)"), clauses=CLAUSES + ".ATTR(n, Int, 1)"
    )
    other = "math/a/op_kernel_aicpu/a_aicpu_def.cpp"
    assert not check(files | {other: op_def("A", PORTS)})["A"].findings
    renamed = {other: op_def("A", PORTS.replace('"y"', '"z"'))}
    assert found(check(renamed)["A"]) == [f"error[prototype-mismatch] {other}:5"]


@pytest.mark.parametrize(
    ("inputs", "attrs", "expected"),
    [
        ([[{"name": "x"}]], {"m": "str", "n": "int64"}, []),
        ([None], {"m": "string"}, ["warning"]),
        ([{"name": "self"}], {"m": "string", "n": "int"}, ["warning"]),
        ([{"name": "x"}], {"n": "int", "m": "string"}, ["error"]),
        ([{"name": "x"}], {"m": "string", "n": "bool"}, ["error"]),
        ([{"name": "x"}, {"name": "w"}], {"m": "string", "n": "int"}, ["error"]),
    ],
)
def test_a_binary_configuration_goes_by_position(check, inputs, attrs, expected):
    listed = [{"name": name, "dtype": dtype} for name, dtype in attrs.items()]
    binary = {"inputs": inputs, "outputs": [{"name": "y"}], "attrs": listed}
    body = PORTS + OPTIONAL("m", 'String("a")') + OPTIONAL("n", "Int(1)") + ON_A2
    text = json.dumps({"op_type": "A", "op_list": [binary, binary]}, indent=1)
    files = {"math/a/op_host/config/ascend910b/a_binary.json": text}
    findings = check(operator("A", body=body, clauses=None) | files)["A"].findings
    assert [finding.severity for finding in findings] == expected
    assert all(finding.location.line > 1 for finding in findings)


def test_a_shared_header_lends_its_reg_op_but_another_operator_does_not(check, found):
    wide = PORTS.replace("FLOAT}", "INT8}", 1)
    header = "common/inc/op_graph/all.h"
    files = {header: reg_op("A") + reg_op("Elsewhere")} | operator("A", body=wide, clauses=None)
    files |= (
        {"CMakeLists.txt": ""}
        | operator("B")
        | operator("B", "experimental", body=wide, clauses=None)
    )
    reports = check(files, "experimental") | check({}, "math/a")
    assert found(reports["A"]) == [f"error[prototype-mismatch] {header}:2"]
    assert list(reports) == ["B", "A"] and not reports["B"].findings


def test_an_msopgen_project_has_several_operators_and_its_json_beside_it(check, found):
    sides = {"input_desc": [{"name": "x"}], "output_desc": [{"name": "out"}]}
    files = {"deep/ops.json": json.dumps([{"op": "AddOne", **sides}])}
    for name, stem, ports in ("AddOne", "add_one", "x y"), ("AddTwo", "add_two", "x"):
        files[f"deep/Custom/op_host/{stem}.cpp"] = op_def(name)
        files[f"deep/Custom/op_kernel/{stem}.cpp"] = kernel(stem, ports)
    files["deep/Custom/build_out/op_host/add_one.cpp"] = op_def("Stale")
    assert {name: found(report) for name, report in check(files).items()} == {
        "AddOne": ["error[prototype-mismatch] deep/ops.json:1"],
        "AddTwo": ["error[kernel-signature] deep/Custom/op_kernel/add_two.cpp:1"],
    }


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        (DEF, op_def("A").encode("utf-16"), "UTF-16"),
        (DEF, "", "no OpDef"),
        (PROTO, "REG_OP(A)\n.INPUT(x", "never closed"),
        ("math/a/op_kernel/a.cpp", "int a;", "no __global__"),
        ("math/a/op_host/config/ascend910b/a_binary.json", "{", "not a binary configuration"),
    ],
)
def test_a_bad_file_is_a_finding_and_the_rest_go_on(check, path, text, reason):
    reports = check(operator("A") | operator("B", ports="x") | {path: text})
    assert len(reports.pop("B").findings) == 1
    ((finding, report),) = ((f, report) for report in reports.values() for f in report.findings)
    assert (finding.rule, finding.severity) == ("not-checked", "error")
    assert reason in finding.reason and Coverage.FAILED in report.coverage.values()


def test_an_op_def_behind_a_macro_is_not_passed_over(check, found):
    files = {DEF: f"#ifdef NEW\n{op_def('A')}#endif\n", "math/a/op_kernel/a.cpp": kernel("a", "x")}
    assert found(check(files)["A"]) == [f"warning[not-checked] {DEF}:1"]
    assert [each.rule for each in check({}, defines=["NEW"])["A"].findings] == ["kernel-signature"]


def test_groups_without_a_callback_give_one_warning(check, found):
    files = operator("A", body=PORTS + GROUP + ON_A2, clauses=None)
    assert found(check(files)["A"]) == [f"warning[no-callback] {DEF}:1"]


def test_a_second_run_reads_only_what_changed(check, monkeypatch):
    files = operator("A") | operator("B") | {"math/b/op_kernel/args.h": "#define MORE"}
    files["math/b/op_kernel/b.cpp"] = '#include "args.h"\n' + kernel("b").replace(
        "tiling", "t MORE"
    )
    assert not any(report.findings for report in check(files).values())
    read, original = [], inspection.read_file
    monkeypatch.setattr(inspection, "read_file", lambda *a: read.append(a[0].name) or original(*a))
    assert list(check({})) == ["A", "B"] and not read
    assert check({"math/b/op_kernel/args.h": "#define MORE , GM_ADDR z"})["B"].findings
    assert sorted(read) == ["b_def.cpp", "b_proto.h"]


def test_many_operators_give_the_same_reports_in_parallel(check):
    files = {}
    for number in range(12):
        files |= operator(f"Op{number:02}", ports="x" if number % 3 else "x y")
    reports = check(files)
    assert [bool(report.findings) for report in reports.values()] == [False, True, True] * 4


@pytest.mark.parametrize("call", ['Input("mask")', 'AICore().AddConfig("ascend950")'])
def test_a_part_of_a_constructor_that_needs_a_macro_is_not_passed(check, found, call):
    files = operator("A", body=f"{PORTS}{ON_A2}#ifdef MORE\nthis->{call};\n#endif\n")
    assert found(check(files)["A"]) == [f"warning[not-checked] {DEF}:7"]


@pytest.mark.parametrize(("soc", "count"), [("ascend950", 0), ("ascend910b", 1)])
def test_two_op_defs_must_agree_only_if_they_share_a_soc(check, soc, count):
    other = op_def("A", (PORTS + ON_A2).replace('"x"', '"x2"').replace("ascend910b", soc))
    files = operator("A", clauses=None) | {"math/a/op_host/other/a_def.cpp": other}
    assert [each.rule for each in check(files)["A"].findings] == ["prototype-mismatch"] * count
