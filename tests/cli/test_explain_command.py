import json

import pytest

from support import EXAMPLES, VECTORS, gentask, json_lines, vectors

OP = {"type": "Sample", "inputs": [{"name": "x"}], "outputs": [{"name": "y"}]}


def test_every_recorded_layout_comes_out_as_json_that_is_valid_input():
    done = gentask("explain", "--cases", VECTORS / "layout.jsonl", "--json")
    results = [(line["id"], line["words"], line["allocated"]) for line in json_lines(done)]
    assert results == [(case["id"], case["words"], case["allocated"]) for case in vectors("layout")]
    assert done.returncode == 1
    assert gentask("explain", "--cases", "-", "--json", input=done.stdout).stdout == done.stdout


def test_every_recorded_layout_can_be_put_in_words():
    text = gentask("explain", "--cases", VECTORS / "layout.jsonl").stdout
    assert text.count("the load fails: ") == sum("failure" in case for case in vectors("layout"))
    for phrase in ("HCCL context of group_tp", "null (input bias: absent)", "-2: dimension 0"):
        assert phrase in text


def test_a_bare_format_gets_a_node_that_it_fits():
    hcoms = "".join(f"{{hi.hcom{index}*}}" for index in range(11))
    text = hcoms + "{i_instance3*}{o1*}{ws2*}{overflow_addr}{tiling_context.tiling_key}"
    [line] = json_lines(gentask("explain", text, "--json"))
    assert line["words"][10:] == [
        "hcom:10",
        "input:x3",
        "output:y1",
        "workspace:2",
        "overflow",
        "tiling_context.tiling_key",
    ]
    assert "workspaces: 3" in line["assumed"]
    assert "HCCL context of group10" in gentask("explain", text).stdout.splitlines()[12]


def test_the_kind_of_task_can_be_named():
    assert (
        "no word for {ffts_addr}" in gentask("explain", "{ffts_addr}{t}", "--task", "fusion").stdout
    )


def test_a_format_that_ge_refuses_is_a_bad_answer():
    done = gentask("explain", "{i0*}{t")
    assert (done.returncode, "never closed" in done.stdout) == (1, True)


def test_the_tasks_of_a_source_file_are_explained():
    done = gentask("explain", EXAMPLES / "all_gather_matmul.py")
    assert "task 1: aicpu_kfc" in done.stdout
    assert "tiling data  <-- tiling_off" in done.stdout
    [line] = json_lines(gentask("explain", EXAMPLES / "all_gather_matmul.py", "--json"))
    assert [layout and len(layout["words"]) for layout in line["layouts"]] == [None, 9, None, 8]


@pytest.mark.parametrize(
    ("arguments", "case", "reason"),
    [
        ([], None, "give a FORMAT"),
        (["{i999999999*}"], None, "over the limit"),
        (["{t}", "--task", "hcom_wait"], None, "no task of kind 'hcom_wait' has args"),
        (["{t}", "--task", "aicpu"], None, "did you mean 'aicpu_kfc'?"),
        ([EXAMPLES / "all_gather_matmul.py", "--task", "aicore"], None, "--task is for a FORMAT"),
        (["{t}", "--op", "Sample"], None, "--op is for SRC or --cases"),
        (["no/such"], None, "no/such: cannot read it"),
        (["missing.py"], None, "cannot read it"),
        ([], {"text": 7}, "-:1: text:"),
        ([], {"text": "{t}", "args_size": 10**12}, "args_size:"),
        (
            [],
            {"text": "{ws*}" * 13000, "node": {"workspaces": [8] * 1024}},
            "more than 65536 words",
        ),
    ],
)
def test_bad_input_gets_one_message(arguments, case, reason):
    cases = ["--cases", "-"] if case else []
    done = gentask("explain", *arguments, *cases, input=json.dumps({"op": OP, **(case or {})}))
    assert (done.returncode, done.stdout) == (2, "")
    assert reason in done.stderr


@pytest.mark.parametrize(
    "pasted", ['"{i0*}{o0*}"', " {i0*}{o0*}\r\n", "' {i0*}{o0*} '", "[{i0*}{o0*}]"]
)
def test_what_surrounds_a_pasted_format_is_not_part_of_it(pasted):
    (line,) = json_lines(gentask("explain", pasted, "--json"))
    assert (line["text"], line["words"]) == ("{i0*}{o0*}", ["input:x0", "output:y0"])


@pytest.mark.parametrize(
    ("arguments", "rules"),
    [
        (["{#2577}{hi.hcom0*}{i0*}{o0*}{ws0*}{ws1*}{t}"], ["tiling-offset"]),
        (["{#2577}{hi.hcom0*}{i0*}{i1*}{o0*}{ws*}{t}"], ["tiling-offset"]),
        (["{#3601}{hi.hcom0*}{i0*}{i1*}{o0*}{ws0*}{t}"], ["tiling-offset"]),
        (
            ["{i0*}{hi.hcom0*}{ws*}{ws*}{typo}"],
            ["odd-spelling", "repeated-slot", "context-position"],
        ),
        (["{#17}{i0*}{t}", "--task", "aicpu_kfc"], ["tiling-offset", "descriptor", "descriptor"]),
        # Each of these is right on some node, or in a kernel.
        (["{#3601}{hi.hcom0*}{i0*}{i1*}{o0*}{ws*}{t}"], []),
        (["{#3601}{hi.hcom0*}{i*}{o*}{ws0*}{t}"], []),
        (["{i1*}{i_instance1*}{event_addr5*}"], []),
        (["{#17}{i0*}{t}"], []),
        (["{i0*}{t}", "--task", "type_39"], []),
    ],
)
def test_a_bare_format_gets_the_findings_that_no_guess_causes(arguments, rules):
    [line] = json_lines(gentask("explain", *arguments, "--json"))
    assert [finding["rule"] for finding in line["findings"]] == rules


def test_a_format_on_a_given_node_is_judged_on_that_node():
    op = OP | {"attrs": [{"name": "group", "type": "String"}]}
    case = {"op": op, "text": "{#3601}{hi.hcom0*}{i0*}{o0*}{ws*}{t}"}
    done = gentask("explain", "--cases", "-", input=json.dumps(case))
    assert (done.returncode, "error[tiling-offset] tiling_off is 7" in done.stdout) == (0, True)
