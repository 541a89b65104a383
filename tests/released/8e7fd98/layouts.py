"""Tests that take the snapshots in `snapshots/layouts`."""

from pathlib import Path

from gentask.checks.testing import load_operator

ring = load_operator(Path(__file__).with_name("ops.py"), "Ring")
stack = load_operator(Path(__file__).with_name("ops.py"), "Stack")


def test_explicit_tasks(gentask):
    kernel = {"block_dim": 24, "args_format": "{ffts_addr}{i0*}{i1*}{o0*}{ws0*}{ws1*}{t}"}
    tasks = [{"kind": "aicore", "block_dim": 1}, kernel]
    gentask.assert_snapshot(gentask.run(ring, inputs={"mask": 0}, workspaces=[64, 0], tasks=tasks))


def test_explicit_fusion(gentask):
    attrs, tasks = {"mode": "ccu", "tvm_blockdim": 4}, [{"args_format": "{i*}{o0*}{ws*}{t}{#7}{}"}]
    gentask.assert_snapshot(gentask.run(ring, soc="Ascend950PR_957b", attrs=attrs, tasks=tasks))


def test_explicit_lists(gentask):
    node = {"soc": "Ascend950PR_957b", "inputs": {"xs": 2}, "shapes": {"xs": [[2, 3], []]}}
    tasks = [{"block_dim": 8, "args_format": "{i_desc0}{o0*}{ws*}{t}"}]
    gentask.assert_snapshot(gentask.run(stack, **node, empty_outputs=["y"], tasks=tasks))


def test_default_node(gentask):
    gentask.assert_snapshot(gentask.run(ring))
