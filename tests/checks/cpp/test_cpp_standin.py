"""The stand-in gives C++ what real GE recorded, and what the Python model gives."""

import json
import re

import pytest

from gentask import ge
from gentask.checks.cpp import Options, build, compare
from gentask.checks.cpp.compiler import STANDIN
from gentask.ge.api import Aspect

from support import EXAMPLES, VECTORS, assert_recorded, vectors

tour = ge.Operator(
    "Tour",
    [ge.Input("a"), ge.Input("bias", kind="optional"), ge.Input("xs", kind="dynamic")],
    [ge.Output("y")],
    [
        ge.Attr("count", int, -3),
        ge.Attr("scale", float, 0.5),
        ge.Attr("flag", bool, True),
        ge.Attr("text", str, "名 x"),
        ge.Attr("axes", list[int], [4, -1]),
        ge.Attr("rows", list[list[float]], [[1.5], [], [2.0, 3.0, 4.25]]),
    ],
)


@tour.calc_op_param
def request(context):
    context.set_attached_stream_infos(
        [ge.StreamInfo("a", "key", (0, 2), False), ge.StreamInfo("b")]
    )
    context.set_sync_res_infos([ge.SyncResInfo(ge.SyncResType.SYNC_RES_NOTIFY, "n", "k")])
    context.set_workspace_bytes([*context.workspace_bytes, 1 << 40])
    context.set_int_attr_val("_lowest", -(2**63))
    context.set_list_str("_names", ["x", "", "名"])


def listed(numbers):
    return "".join(f"{number:g}," for number in numbers)


def tensor(desc, shapes):
    shape = shapes.storage_shape
    return [f"{desc.data_type:d} {desc.storage_format:d}", shape.shape_size, listed(shape.dims)]


@tour.generate_task
def describe(context, tasks):
    seen = [context.node_name, context.node_type, context.op_id, context.stream_id]
    seen += int(context.execute_mode), int(context.is_const_input("xs1"))
    for port in map(context.get_ir_input_instance_info, range(3)):
        seen += f"{port.instance_start}+{port.instance_num}", int(port.instance_num > 1)
    for index in range(context.compute_node_input_num):
        seen += tensor(context.get_input_desc(index), context.get_input_shape(index))
    seen += tensor(context.get_output_desc(0), context.get_output_shape(0))
    for info in context.attached_stream_infos:
        seen.append(f"{info.name}{info.is_valid:d}{info.stream_id}{info.required:d}")
    attrs = context.attrs
    seen += *(info.sync_res_id for info in context.sync_res_infos), attrs.attr_num
    if attrs.attr_num:
        seen += attrs.get_int(0), attrs.get_float(1), int(attrs.get_bool(2)), attrs.get_str(3)
        seen += map(listed, [attrs.get_list_int(4), *attrs.get_list_list_float(5)])
    count = context.get_int_attr_val("count")
    seen += "0-5" if count is None else f"1{count}", 0
    mode = context.getenv("MODE")
    seen += context.soc_version, context.short_soc_version, "unset" if mode is None else mode, 0
    context.set_str_attr_val("_seen", " ".join(map(str, seen)))


@pytest.mark.parametrize(
    ("node", "env"),
    [
        ({}, {}),
        ({"soc": "Ascend950PR_957b", "id": 2**40, "stream": -1}, {"MODE": "1"}),
        ({"attrs": {"count": None}, "attached_streams": [4], "dynamic_graph": True}, {"MODE": ""}),
        (
            {
                "inputs": {"bias": 0, "xs": 3},
                "const_inputs": ["xs"],
                "shapes": {"a": [[2, 3]], "xs": [[], [-1, 8]], "y": [[-2]]},
                "dtypes": {"a": "BF16"},
                "formats": {"xs": "FRACTAL_NZ"},
                "attrs": {"axes": [], "rows": []},
            },
            {},
        ),
    ],
)
def test_the_context_is_the_same_on_both_sides(program, monkeypatch, node, env):
    monkeypatch.setenv("MODE", "from the shell")
    comparison = compare(program, ge.Case.of(tour, ge.Node(**node), env))
    assert comparison.difference == ""
    assert comparison.cpp.status == 0


def test_reads_are_noted_so_that_variants_can_vary_them(program):
    context = program.run(ge.Case.of(tour)).context
    assert context.reads.names(Aspect.ATTR) == {attr.name for attr in tour.attrs}
    assert "PATH" in context.reads.names(Aspect.ENV)


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        (lambda context: context.set_workspace_bytes([1]), "the node's workspace_bytes"),
        (lambda context: context.set_int_attr_val("_lowest", 1), "the node's attribute _lowest"),
    ],
)
def test_changes_to_the_node_are_compared(program, change, difference):
    def generate(context, tasks):
        describe(context, tasks)
        change(context)

    case = ge.Case.of(tour.with_callbacks(request, generate))
    assert compare(program, case).difference.startswith(difference)


def test_hand_written_cpp_gives_the_recorded_bytes(program):
    operators = ge.load_operators(EXAMPLES / "all_gather_matmul.py")
    cases = ge.read_cases(VECTORS / "mc2.jsonl", operators).cases
    assert len(cases) > 10
    for case in cases:
        assert_recorded(program.run(case).to_json(), case.data)


@pytest.mark.parametrize(("prefix", "members"), [("DT_", ge.DataType), ("FORMAT_", ge.Format)])
def test_the_enums_match_the_model(prefix, members):
    header = (STANDIN / "include/graph/types.h").read_text()
    declared = dict(re.findall(rf"\b{prefix}(\w+) = (\d+)", header))
    assert declared == {member.name: str(member.value) for member in members}


REPLAY = """
#include <sstream>
#include "base/dlog_pub.h"
#include "graph/arg_desc_info.h"
#include "graph/kernel_launch_info.h"
#include "register/op_impl_registry.h"
using namespace ge;
using Task = KernelLaunchInfo;
static std::ostringstream out;
static void Show(const char *text) { out << (text ? text : "None") << ' '; }
static void Show(const ArgDescInfo &a) {
  out << int(a.GetType()) << ' ' << a.GetIrIndex() << ' ' << a.IsFolded() << ' '
      << a.GetCustomValue() << ' ' << int(a.GetHiddenInputSubType()) << ' ';
}
static void Show(std::vector<ArgDescInfo> args) {
  for (const auto &arg : args) Show(arg);
  Show(ArgsFormatSerializer::Serialize(args).GetString());
}
static void Show(Task task) {
  out << task.GetStreamId() << ' ' << task.GetBlockDim() << ' ';
  for (auto text : {task.GetArgsFormat(), task.GetSoName(), task.GetKernelName()}) Show(text);
  const char *digits = "0123456789abcdef";
  for (int byte : task.Serialize()) out << digits[byte / 16] << digits[byte % 16];
}
static void Push(std::vector<Task> &tasks, Task task) { tasks.push_back(std::move(task)); }
static std::vector<uint8_t> Hex(const char *digits) {
  std::vector<uint8_t> bytes;
  for (; *digits; digits += 2) bytes.push_back(std::stoi(std::string(digits, 2), nullptr, 16));
  return bytes;
}
static Status Replay(gert::ExeResGenerationContext *c) {
  out.str("");
  const std::string name = c->GetNodeName();
  AscendString text;
  if (c->GetStrAttrVal("_format", text)) Show(ArgsFormatSerializer::Deserialize(text));
  CASES
  return !c->SetStrAttrVal("_shown", out.str().c_str());
}
IMPL_OP(Replay).CalcOpParam(Replay);
"""


def cpp_name(member):
    return "k" + member.name.title().replace("_", "")


TYPES = {cpp_name(member): member for member in ge.ArgDescType}
SUB_TYPES = {cpp_name(member): member for member in ge.HiddenInputSubType}


def literal(value):
    if type(value) is int:
        return f"{value}u" if value >= 2**31 else str(value)
    if isinstance(value, list):
        return f"{{{', '.join(map(literal, value))}}}"
    return "nullptr" if value is None else json.dumps(value)


def with_calls(made, calls):
    """A C++ expression for the object after its setters. Their statuses are shown."""
    lines = []
    for name, value in calls:
        given = f"HiddenInputSubType::{value}" if "SubType" in name else literal(value)
        is_void = name in ("SetStreamId", "SetIrIndex", "SetFolded")
        lines.append(f"x.{name}({given});" if is_void else f"out << x.{name}({given}) << ' ';")
    return f"[&] {{ auto x = {made}; {''.join(lines)} return x; }}()" if calls else made


def task_code(build):
    name, *given = build["factory"]
    if name == "CreateFusionTask":
        pushes = "".join(f"Push(v, {task_code(part)});" for part in given[0])
        arguments = [f"[&] {{ std::vector<Task> v; {pushes} return v; }}()"]
    elif name == "CreateCcuTask":
        arguments = [f"std::vector<std::string>{literal(given[0])}"]
    else:
        arguments = [f'Hex("{given[0]}")'] if name == "LoadFromData" else map(literal, given)
    return with_calls(f"Task::{name}({', '.join(['c', *arguments])})", build["calls"])


def arg_code(build):
    match build.get("factory") or ["new", *build["new"]]:
        case "new", type, *rest:
            made = f"ArgDescInfo({', '.join([f'ArgDescType::{type}', *map(literal, rest)])})"
        case "Deserialize", text:
            made = f"ArgDescInfo(ArgsFormatSerializer::Deserialize({literal(text)})[0])"
        case "CreateHiddenInput", sub_type:
            made = f"ArgDescInfo::CreateHiddenInput(HiddenInputSubType::{sub_type})"
        case name, value:
            made = f"ArgDescInfo::{name}({literal(value)})"
    return with_calls(made, build["calls"])


@pytest.fixture(scope="module")
def replay():
    """Runs a vector's calls in C++, and gives what that showed."""
    codes = {f"task {case['id']}": task_code(case["build"]) for case in vectors("task")} | {
        case["id"]: f"std::vector<ArgDescInfo>{{{', '.join(map(arg_code, case['build']))}}}"
        for case in vectors("serialize")
    }
    cases = "\n".join(f'if (name == "{name}") Show({code});' for name, code in codes.items())
    options = Options(flags=["-w", "-fno-sanitize=all"])  # quicker to compile
    with build({"replay.cpp": REPLAY.replace("CASES", cases)}, options=options) as program:
        yield lambda **node: program.run(
            ge.Case.of(ge.Operator("Replay"), ge.Node(**node))
        ).context.get_str_attr_val("_shown")


def shown_args(getters, text):
    fields = (
        f"{TYPES[arg['type']]:d} {arg['ir_index']} {arg['folded']:d} {arg['custom_value']} "
        f"{SUB_TYPES[arg['hidden_sub_type']]:d} "
        for arg in getters
    )
    return f"{''.join(fields)}{text} "


def shown_statuses(statuses):
    return "".join(f"{status} " for status in statuses if status is not None)


def test_formats_lose_what_ge_loses(replay):
    for case in vectors("roundtrip"):
        shown = replay(attrs={"_format": case["text"]})
        assert shown == shown_args(case["public"], case["public_text"]), case["id"]


def test_arguments_behave_as_recorded(replay):
    for case in vectors("serialize"):
        statuses = "".join(map(shown_statuses, case["statuses"]))
        assert replay(name=case["id"]) == statuses + shown_args(case["getters"], case["text"])


def test_tasks_behave_as_recorded(replay):
    for case in vectors("task"):
        getters = "".join(f"{value} " for value in case["getters"].values())
        shown = replay(**case["node"] | {"name": f"task {case['id']}"})
        assert shown.endswith(shown_statuses(case["statuses"]) + getters + case["hex"]), case["id"]
