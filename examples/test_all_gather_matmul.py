"""Tests of a callback's layout. Copy this file next to your operator, and run `pytest`."""

from pathlib import Path

from gentask.checks.testing import each_variant, load_operator

op = load_operator(Path(__file__).with_name("all_gather_matmul.py"))


def test_kernel_gets_its_context_first(gentask):
    run = gentask.run(op, inputs={"bias": 0})
    assert run.kernel.contents == [
        "hcom:0",
        "input:x1",
        "input:x2",
        0,
        "output:y",
        "output:gather_out",
        "workspace:0",
        "tiling",
    ]


def test_tiling_moves_with_the_workspaces(gentask):
    assert gentask.run(op).server.word("tiling").index == 8
    assert gentask.run(op, workspaces=[1024, 64]).server.word("tiling").index == 9


@each_variant(op)
def test_server_finds_its_tiling(gentask, case):
    server = gentask.run(case).server
    assert server.word("tiling").index == server.descriptor.tiling_off


def test_no_errors(gentask):
    gentask.assert_no_findings(op, allow_warnings=True)  # the server repeats x1 on purpose


def test_cpp_agrees(gentask):
    gentask.assert_cpp_agrees(op)
