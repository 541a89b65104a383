"""`gentask simulate`."""

import json

from support import EXAMPLES, VECTORS, gentask, json_lines, vectors

EXAMPLE = EXAMPLES / "all_gather_matmul.py"


def test_a_timeline_has_one_lane_for_each_stream():
    done = gentask("simulate", EXAMPLE, "--op", "AllGatherMatmul")
    lanes = [line.split()[1:3] for line in done.stdout.splitlines() if line.startswith("stream")]
    assert lanes == [["0", "2:hcom_record"], ["1", "0:hcom_wait"]]
    assert (done.returncode, done.stdout.split()[-1]) == (0, "completed")


def test_without_source_the_cases_own_tasks_run_and_the_output_is_input_again():
    cases = [case for case in vectors("faults") if "outcome" in case]
    unlabelled = "\n".join(json.dumps(case | {"outcome": None}) for case in cases)
    done = gentask("simulate", "--cases", "-", "--json", input=unlabelled)
    assert [line["outcome"] for line in json_lines(done)] == [case["outcome"] for case in cases]
    assert done.returncode == 1
    assert gentask("simulate", "--cases", "-", "--json", input=done.stdout).stdout == done.stdout


def test_each_operator_runs_on_a_soc_that_it_declares():
    done = gentask("simulate", EXAMPLES / "mc2", "--json")
    assert [line["outcome"] for line in json_lines(done)] == ["completed"] * 26
    assert done.returncode == 0


def test_a_deadlock_says_who_waits_for_what():
    done = gentask("simulate", "--cases", VECTORS / "faults.jsonl")
    assert "task 0 (aicpu_kfc) on stream 0 waits for the start of task 1 (aicore)" in done.stdout


def test_a_callback_that_fails_is_a_failed_run():
    case = json.dumps({"node": {"attached_streams": []}})
    done = gentask("simulate", EXAMPLE, "--cases", "-", "--json", input=case)
    (line,) = json_lines(done)
    assert (done.returncode, line["outcome"]) == (1, "failed")
    assert "GE assigned no stream" in line["problems"][0]


def test_with_nothing_to_run_the_usage_is_bad():
    done = gentask("simulate", "--cases", "-", input='{"op": {"type": "Bare"}}')
    assert (done.returncode, gentask("simulate").returncode) == (2, 2)
    assert "no `tasks`" in done.stderr


def test_hand_written_cpp_can_be_simulated(tmp_path):
    source = tmp_path / "waits.cpp"
    source.write_text("""
        #include "exe_graph/runtime/exe_res_generation_context.h"
        #include "graph/kernel_launch_info.h"
        #include "register/op_impl_registry.h"

        static uint32_t Request(gert::ExeResGenerationContext *context) {
            std::vector<gert::StreamInfo> streams(1);
            streams[0].name = "server";
            return context->SetAttachedStreamInfos(streams);
        }
        static uint32_t Wait(const gert::ExeResGenerationContext *context,
                             std::vector<std::vector<uint8_t>> &tasks) {
            auto wait = ge::KernelLaunchInfo::CreateHcomWaitTask(context);
            wait.SetStreamId(STREAM);
            tasks.push_back(wait.Serialize());
            return 0;
        }
        IMPL_OP(AllGatherMatmul).CalcOpParam(Request).GenerateTask(Wait);
    """)
    done = gentask("simulate", EXAMPLE, "--cpp", source, "-D", "STREAM=1")
    assert "task 1 (hcom_wait) on stream 1 waits for a record" in done.stdout, done.stderr
    assert done.returncode == 1
