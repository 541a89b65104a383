"""Task groups, their update, and the external event that holds a model until the update is in."""

import pytest

from gentask import kernels
from gentask.kernels import (
    EventFlag,
    EventRecord,
    EventReset,
    EventWait,
    KernelType,
    NotifyRecord,
    StreamKind,
)


@pytest.fixture
def gate(device):
    return device.create_event_with_flag(EventFlag.EXTERNAL)


def capture_group(stream, *grouped, before=()):
    with stream.capture() as model:
        stream.submit(*before)
        with stream.task_group() as group:
            stream.submit(*grouped)
    return model, group


def update(stream, group, *tasks):
    with stream.task_update(group):
        stream.submit(*tasks)


def test_an_update_replaces_the_kernels_in_order_and_runs_none(rig, stream, other):
    model, group = capture_group(stream, rig.task("a"), rig.task("b"), before=[rig.task("first")])
    update(other, group, rig.task("c"), rig.task("d"))
    assert rig.log == []
    model.execute()
    assert rig.log == ["first", "c", "d"]
    handles = [task.get_params().taskGrp for task in model.tasks]
    assert handles == [None, group.handle, group.handle]


@pytest.mark.parametrize("launch_first", [True, False])
def test_the_gate_holds_each_run_until_its_update(rig, stream, other, gate, launch_first):
    model, group = capture_group(
        stream, rig.task("old"), before=[EventWait(gate), EventReset(gate)]
    )
    for name in "abc":
        if launch_first:
            model.execute_async(stream)
            assert not stream.is_complete
        update(other, group, rig.task(name))
        other.submit(EventRecord(gate))
        if not launch_first:
            model.execute_async(stream)
        stream.synchronize()
    assert rig.log == ["a", "b", "c"]
    with pytest.raises(kernels.Deadlock):
        model.execute()


def test_a_gate_without_a_reset_lets_the_next_run_use_old_arguments(rig, stream, other, gate):
    model, group = capture_group(stream, rig.task("old"), before=[EventWait(gate)])
    for name in "ab":
        model.execute_async(stream)
        update(other, group, rig.task(name))
        other.submit(EventRecord(gate))
    assert rig.log == ["a", "a"]


def test_an_update_counts_only_when_its_stream_reaches_it(rig, device, stream):
    model, group = capture_group(stream, rig.task("old"))
    lazy = device.create_stream(StreamKind.LAZY)
    update(lazy, group, rig.task("new"))
    model.execute()
    lazy.synchronize()
    model.execute()
    assert rig.log == ["old", "new"]


def test_an_update_behind_its_own_model_deadlocks(rig, stream, gate):
    model, group = capture_group(stream, rig.task("old"), before=[EventWait(gate)])
    model.execute_async(stream)
    update(stream, group, rig.task("new"))
    stream.submit(EventRecord(gate))
    with pytest.raises(kernels.Deadlock):
        stream.synchronize()


def test_a_group_holds_only_core_kernels(rig, device, stream, other, gate, refused):
    _, group = capture_group(stream, rig.task("a"))
    cpu = rig.task("cpu", type=KernelType.AICPU)
    for task in (cpu, EventWait(gate), NotifyRecord(device.create_notify())):
        stream.capture_begin()
        stream.capture_task_grp_begin()
        with refused(507009, task):
            stream.submit(task)
        with refused(507009, task):
            stream.capture_task_grp_end()
        with refused(507903):
            stream.capture_end()
        with refused(507009, task):
            update(other, group, task)


def test_no_other_stream_of_the_capture_may_interrupt_a_group(rig, device, stream, other, refused):
    fork = device.create_event_ex_with_flag(EventFlag.SYNC)
    stream.capture_begin()
    stream.submit(EventRecord(fork))
    other.submit(EventWait(fork))
    stream.capture_task_grp_begin()
    device.default_stream.submit(rig.task("not captured"))
    for call in (
        lambda: other.submit(rig.task("a")),
        other.capture_task_grp_begin,
        stream.capture_task_grp_end,
    ):
        with refused(107034):
            call()


def test_an_update_must_match_its_group(rig, stream, other, refused):
    a, b = rig.task("a"), rig.task("b")
    _, group = capture_group(stream, a, b)
    for tasks in ([], [a], [a, b, a], [a, rig.task("vector", type=KernelType.VECTOR)]):
        with refused(507000):
            update(other, group, *tasks)
    update(other, group, b, a)


def test_groups_and_updates_begin_and_end_in_pairs(rig, stream, other, refused):
    _, group = capture_group(stream)
    with refused(107029):
        stream.capture_task_grp_begin()
    with refused(107033):
        stream.capture_task_update_end()
    with other.task_update(group):
        for updater in (stream, other):
            with refused(107033):
                updater.capture_task_update_begin(group)
    stream.capture_begin()
    with refused(107027):
        stream.capture_task_update_begin(group)
    with refused(107033):
        stream.capture_task_grp_end()
    unfinished = stream.capture_task_grp_begin()
    for call in (stream.capture_task_grp_begin, stream.capture_end):
        with refused(107033):
            call()
    with refused(107017):
        other.capture_task_update_begin(unfinished)
    with refused(107003):
        kernels.Device().create_stream().capture_task_update_begin(group)
