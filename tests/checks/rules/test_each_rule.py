import re

import pytest

from gentask import ge
from gentask.checks.reports import check_case, check_operator
from gentask.checks.rules import RULES
from gentask.ge import recipes

from support import ROOT

KERNEL = "{hi.hcom0*}{i0*}{i1*}{o0*}{ws*}{t}"
SERVER = "{hi.hcom0*}{i0*}{i1*}{o0*}{ws*}{t}"


def sample(attrs=("group",), inputs=(), **options):
    return ge.Operator(
        "Sample",
        inputs=inputs or [ge.Input("x"), ge.Input("bias", kind="optional")],
        outputs=[ge.Output("y")],
        attrs=[ge.Attr(attr, str) if isinstance(attr, str) else attr for attr in attrs],
        **options,
    )


def kernel(text=KERNEL, stream=0):
    return {"kind": "aicore", "args_format": text, "stream_id": stream}


def server(text=SERVER, stream=1, so_name="libccl_kernel.so", **fields):
    desc = ge.HcclCommParamDesc(**{"version": 1, "group_num": 1, "tiling_off": 6, **fields})
    return {
        "kind": "aicpu_kfc",
        "stream_id": stream,
        "args_format": f"{{#{desc.pack()}}}{text}",
        "so_name": so_name,
        "kernel_name": "RunAicpuKfcSrvLaunch",
    }


def wait(stream=1, group="group"):
    return {"kind": "hcom_wait", "stream_id": stream, "group_name": group}


def record(stream=0, group="group"):
    return {"kind": "hcom_record", "stream_id": stream, "group_name": group}


def fusion(*parts, text=KERNEL):
    parts = parts or [ccu("group"), {"kind": "aicore"}]
    return {"kind": "fusion", "args_format": text, "sub_tasks": list(parts)}


def ccu(*groups):
    return {"kind": "ccu", "groups": list(groups)}


def findings(*tasks, op=None, **node):
    needs_ccu = any(task["kind"] in ("ccu", "fusion") for task in tasks)
    soc = {"soc": "Ascend950PR_957b"} if needs_ccu else {}
    node = ge.Node(**{"attached_streams": [1], **soc, **node})
    return check_case(ge.Case.of(op or sample(), node, tasks=list(tasks))).findings


def incoming(*texts):
    return {"tasks": [kernel(text) for text in texts]}


TWO_GROUPS = {"op": sample(["group_ep", "group_tp"])}
FOUR_GROUPS = {"op": sample(["group_a", "group_b", "group_c", "group_d"])}
FOUR_CONTEXTS = "{hi.hcom0*}{hi.hcom1*}{hi.hcom2*}{hi.hcom3*}"
LISTS = {"op": sample(inputs=[ge.Input("xs", kind="dynamic"), ge.Input("w")])}
PLAIN = "{i0*}{i1*}{o0*}{ws*}{t}"

FAULTS = [
    ("error[format-syntax]", "unknown token 'nope'", [kernel(KERNEL + "{nope}")], {}),
    ("error[format-syntax]", "needs the index", [kernel(KERNEL + "{i_desc*}")], {}),
    ("error[odd-spelling]", "{i-1*} as {i1*}", [kernel(KERNEL.replace("i1", "i-1"))], {}),
    ("error[odd-spelling]", "{#0x10} as {#0}", [kernel(KERNEL + "{#0x10}")], {}),
    ("error[odd-spelling]", "{ws} as {ws0*}", [kernel(KERNEL.replace("ws*", "ws"))], {}),
    ("warning[odd-spelling]", "{tiling} as {t}", [kernel(KERNEL.replace("{t", "{tiling"))], {}),
    ("error[load-fails]", "asks for workspace 1", [kernel(KERNEL + "{ws1*}")], {}),
    ("error[load-fails]", "asks for group 1", [kernel("{hi.hcom1*}" + KERNEL)], {}),
    ("error[load-fails]", "makes room for 168", [kernel()], {"workspaces": [8] * 17}),
    ("error[load-fails]", "the node has 0", [kernel()], {"attached_streams": []}),
    ("error[load-fails]", "the node has 2", [kernel()], {"attached_streams": [1, 2]}),
    ("error[load-fails]", "GE ignores that", [fusion(text=KERNEL + "{ws3*}")], {}),
    ("warning[slot-width]", "8 bytes, not 4", [kernel(KERNEL + "{#.32b7}")], {}),
    ("warning[slot-width]", "{overflow_addr}", [kernel("{overflow_addr}" + KERNEL)], {}),
    ("warning[slot-width]", "no word for {*op_type}", [fusion(text=KERNEL + "{*op_type}")], {}),
    ("warning[slot-width]", "{i_desc0} is a", [kernel(KERNEL.replace("i0*", "i0"))], LISTS),
    (
        "error[missing-slot]",
        "a null word",
        [kernel(KERNEL.replace("{i1*}", ""))],
        {"inputs": {"bias": 0}},
    ),
    ("error[missing-slot]", "gets ffts", [kernel()], incoming("{ffts_addr}" + PLAIN)),
    (
        "error[missing-slot]",
        "the list input:xs",
        [kernel()],
        LISTS | incoming("{i_desc0}{i1*}{o0*}{ws*}{t}"),
    ),
    ("error[missing-slot]", "is malformed", [kernel("{hi.hcom0*}")], incoming("{i0*")),
    ("error[missing-slot]", "kernel task is gone", [server()], {}),
    ("warning[missing-slot]", "default layout", [kernel("{hi.hcom0*}")], incoming("")),
    ("error[repeated-slot]", "words 1, 6", [kernel(KERNEL + "{i0*}")], {}),
    ("error[repeated-slot]", "output:y", [server(SERVER + "{o0*}"), kernel()], {}),
    ("warning[repeated-slot]", "input:x", [server(SERVER.replace("i1", "i0")), kernel()], {}),
    (
        "error[slot-order]",
        "has input:bias where the kernel expects input:x",
        [kernel("{hi.hcom0*}{i1*}{i0*}{o0*}{ws*}{t}")],
        {},
    ),
    (
        "error[slot-order]",
        "has workspace:1 where the kernel expects tiling",
        [kernel()],
        {"workspaces": [8, 8]} | incoming(PLAIN.replace("ws", "ws0")),
    ),
    ("warning[slot-order]", "adds the value 1 as word 0", [kernel("{#1}" + KERNEL)], {}),
    (
        "warning[slot-order]",
        "adds a null word as word 3",
        [kernel(KERNEL.replace("{o", "{}{o"))],
        {},
    ),
    ("warning[memset-task]", "is gone", [kernel()], incoming("", PLAIN)),
    ("error[memset-task]", "tasks[-1]", [kernel("{hi.hcom0*}"), kernel()], incoming("", PLAIN)),
    (
        "error[tiling-offset]",
        "is 6, which is workspace 1; it should be 7",
        [server(), kernel()],
        {"workspaces": [8, 8]},
    ),
    ("error[tiling-offset]", "lacks", [server(SERVER[:-3]), kernel()], {}),
    ("error[tiling-offset]", "without tiling data", [server(), kernel()], {"tiling": False}),
    (
        "error[tiling-offset]",
        "ends at 127",
        [server(SERVER.replace("{ws", "{}" * 130 + "{ws")), kernel()],
        {},
    ),
    (
        "error[descriptor]",
        "word 0 is HCCL context",
        [server() | {"args_format": SERVER}, kernel()],
        {},
    ),
    ("error[descriptor]", "has_ffts is 1", [server(has_ffts=1), kernel()], {}),
    (
        "error[descriptor]",
        "has_ffts is 0",
        [server("{ffts_addr}" + SERVER, tiling_off=7), kernel()],
        {},
    ),
    (
        "error[descriptor]",
        "at words 2; the server reads 1",
        [server("{#5}" + SERVER, tiling_off=7), kernel()],
        {},
    ),
    (
        "error[descriptor]",
        "takes 1 to 3",
        [server(FOUR_CONTEXTS + "{t}", group_num=4, tiling_off=5), kernel(FOUR_CONTEXTS + PLAIN)],
        FOUR_GROUPS,
    ),
    (
        "warning[server-workspace]",
        "is output y",
        [server(SERVER.replace("{ws*}", ""), tiling_off=5), kernel()],
        {},
    ),
    ("error[server-missing]", "no server", [wait(), record(), kernel()], {}),
    (
        "error[server-library]",
        "has 'RunAicpuKfcSrvLaunch' in 'libccl_kernel.so'",
        [server(so_name="libmc2_server.so"), kernel()],
        {},
    ),
    ("warning[server-library]", "libmine.so", [server(so_name="libmine.so"), kernel()], {}),
    ("error[context-missing]", "takes 2, for group_ep, group_tp", [kernel()], TWO_GROUPS),
    (
        "error[context-position]",
        "ahead of {ffts_addr}",
        [kernel("{hi.hcom0*}{ffts_addr}" + PLAIN)],
        {},
    ),
    ("error[context-position]", "order 1, 0", [kernel("{hi.hcom1*}" + KERNEL)], TWO_GROUPS),
    (
        "error[group-name]",
        "give its name, 'group'",
        [fusion(ccu("some_group"), {"kind": "aicore"})],
        {},
    ),
    ("error[group-name]", "value is empty", [fusion()], {"attrs": {"group": ""}}),
    (
        "warning[group-name]",
        "not 'mode'",
        [fusion(ccu("mode"), {"kind": "aicore"})],
        {"attrs": {"mode": "a"}},
    ),
    (
        "warning[group-order]",
        "group_algorithm, group_ep",
        [kernel()],
        {"op": sample(["group_ep", "group_algorithm"], groups=["group_ep"])},
    ),
    (
        "error[stream-id]",
        "until set_stream_id",
        [server(stream=0), kernel(stream=2)],
        {"stream": 2},
    ),
    ("error[stream-id]", "use the main stream, 0", [kernel(stream=1)], {}),
    ("error[sync-pairing]", "no task records it", [wait(), server(), kernel()], {}),
    ("error[sync-pairing]", "the wait on stream 1", [wait(), record(1), server(), kernel()], {}),
    ("error[sync-pairing]", "the wait on stream 1", [wait(), server(), kernel(), record()], {}),
    ("error[fusion-shape]", "only inside a fusion", [ccu("group"), kernel()], {}),
    (
        "error[fusion-shape]",
        "has 2 groups",
        [fusion(ccu("group", "group"), {"kind": "aicore"})],
        {},
    ),
    (
        "error[fusion-shape]",
        "ccu, ccu, aicore",
        [fusion(ccu("group"), ccu("group"), {"kind": "aicore"})],
        {},
    ),
    ("error[fusion-shape]", "cut the list short", [fusion(wait(), {"kind": "aicore"})], {}),
]

LEGAL = {
    "a server with no wait and record": ([server(), kernel()], {}),
    "a node with no workspace": ([server(tiling_off=5), kernel()], {"workspaces": []}),
    "an absent optional as a null word": ([server(), kernel()], {"inputs": {"bias": 0}}),
    "a kernel with no tiling": ([server(), kernel(KERNEL[:-3])], incoming(PLAIN[:-3])),
    "a descriptor of version 2": ([server("{hi.hcom0*}", version=2, tiling_off=0), kernel()], {}),
    "a server with an FFTS address": (
        [server("{ffts_addr}" + SERVER, has_ffts=1, tiling_off=7), kernel()],
        {},
    ),
    "another spelling of the same words": (
        [kernel("{hi.hcom0}{i_instance*}{}{o*}{ws0}{t}")],
        {"inputs": {"bias": 0}},
    ),
    "a MemSet left alone": ([server(), kernel(""), kernel()], incoming("", PLAIN)),
    "an FFTS address in a fusion": (
        [fusion(text="{ffts_addr}" + KERNEL)],
        incoming("{ffts_addr}" + PLAIN),
    ),
    "streams that the node does not list": (
        [wait(7), server(stream=7), record(), kernel()],
        {"attached_streams": None},
    ),
}


@pytest.mark.parametrize(("kind", "words", "tasks", "node"), FAULTS)
def test_one_mistake_gets_one_finding(kind, words, tasks, node):
    [finding] = findings(*tasks, **node)
    assert str(finding).startswith(kind)
    assert words in finding.message


@pytest.mark.parametrize("name", LEGAL)
def test_what_is_legal_gets_none(name):
    tasks, node = LEGAL[name]
    assert findings(*tasks, **node) == ()


def test_a_stream_requested_too_late_is_never_assigned():
    def generate(context, tasks):
        recipes.request_kfc_stream(context)
        recipes.insert_contexts(context, tasks)

    [finding] = check_case(ge.Case.of(sample().with_callbacks(None, generate))).findings
    assert "requested in calc_op_param" in finding.message
    assert (finding.location.file, finding.location.line) == (
        __file__,
        generate.__code__.co_firstlineno + 2,
    )


def test_a_recipe_used_as_the_callback_is_placed_at_the_operator():
    op = sample().with_callbacks(None, recipes.insert_contexts)
    [finding] = check_case(ge.Case.of(op)).findings
    assert finding.location == op.location


@pytest.mark.parametrize(
    ("kinds", "node"),
    [
        (["optional", "required"], {"empty_outputs": ["y"], "compile": {}}),
        (["dynamic", "optional"], {"outputs": {"y": 0}}),
    ],
)
def test_an_output_that_the_compiler_itself_loses_is_named(kinds, node):
    op = ge.Operator("Sample", [ge.Input("x")], list(map(ge.Output, "yz", kinds)))
    [finding] = check_case(ge.Case.of(op, ge.Node(**node))).findings
    assert (finding.rule, finding.severity) == ("missing-slot", "warning")
    assert "GE's compiler itself gives the kernel no address for output z" in finding.message
    assert check_operator(op).distinct() == []


def test_silencing_takes_one_rule_of_one_operator():
    op = sample()
    op.silence("repeated-slot", reason="The kernel wants it twice.")
    tasks = [kernel(KERNEL + "{i0*}{#.32b1}")]
    assert [finding.rule for finding in findings(*tasks, op=op)] == ["slot-width"]
    assert len(findings(*tasks)) == 2


def test_silencing_an_unknown_rule_is_an_error():
    op = sample()
    op.silence("repeated-slots", reason="A slip.")
    with pytest.raises(ge.InputError, match="did you mean 'repeated-slot'"):
        findings(kernel(), op=op)


def test_the_manual_has_an_entry_for_each_rule():
    page = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
    assert re.findall(r"^### `(.+)`$", page, re.MULTILINE) == list(RULES)


def test_a_findings_json_gives_its_file_and_line(monkeypatch):
    monkeypatch.chdir(ROOT)
    op = sample()
    [placed] = findings(kernel(KERNEL + "{i0*}"), op=op)
    assert placed.to_json()["file"] == "tests/checks/rules/test_each_rule.py"
    assert placed.to_json()["line"] == op.location.line
    [unplaced] = findings(kernel(KERNEL + "{i0*}"), op=ge.Operator.from_json(op.to_json()))
    assert (unplaced.to_json()["file"], unplaced.to_json()["line"]) == (None, None)


def test_a_group_that_hccl_would_not_find_is_named():
    op = sample(["comm_group"], groups=["comm_group"])
    (finding,) = findings(kernel(), op=op)
    assert (finding.rule, finding.reason[-17:]) == ("load-fails", "rename comm_group")
