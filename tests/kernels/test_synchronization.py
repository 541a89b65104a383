"""Notifies, events and values."""

import pytest

from gentask import kernels
from gentask.kernels import (
    EventFlag,
    EventRecord,
    EventReset,
    EventWait,
    NotifyRecord,
    NotifyWait,
    StreamKind,
    ValueWait,
    ValueWrite,
    WaitFlag,
)


def test_a_record_frees_a_wait_that_came_first(rig, device, stream, other):
    notify = device.create_notify()
    stream.submit(NotifyWait(notify), rig.task("after"))
    other.submit(rig.task("before"), NotifyRecord(notify))
    assert rig.log == ["before", "after"]


def test_two_records_in_a_row_free_one_wait(rig, device, stream):
    notify = device.create_notify()
    record, wait = NotifyRecord(notify), NotifyWait(notify)
    stream.submit(record, record, wait, rig.task("a"), wait, rig.task("b"))
    assert rig.log == ["a"]


def test_two_waits_at_once_on_one_notify_fail(device, stream, other, refused):
    notify = device.create_notify()
    stream.submit(NotifyWait(notify))
    other.submit(second := NotifyWait(notify))
    with refused(507001, second):
        other.synchronize()


def test_a_deadlock_names_each_blocked_task_and_what_it_waits_for(device, stream, other):
    left, right = device.create_notify("left"), device.create_notify("right")
    stream.submit(first := NotifyWait(left), NotifyRecord(right))
    other.submit(second := NotifyWait(right), NotifyRecord(left))
    with pytest.raises(kernels.Deadlock) as caught:
        stream.synchronize()
    assert [blocked.task for blocked in caught.value.blocked] == [first, second]
    assert str(caught.value).splitlines() == [
        "deadlock",
        "  wait for left on stream 1 waits for a record of left",
        "  wait for right on stream 2 waits for a record of right",
    ]
    device.default_stream.submit(NotifyRecord(left))
    assert stream.is_complete and other.is_complete


def test_the_shorter_timeout_expires_first(rig, device, stream, refused):
    stream.submit(wait := NotifyWait(device.create_notify(), timeout_s=2), rig.task("a"))
    with refused(507046, wait):
        stream.synchronize(1500)
    with refused(107020, wait):
        stream.synchronize(1500)
    assert rig.log == ["a"]


def test_notifies_run_out(refused):
    device = kernels.Device("Ascend310P3")
    for _ in range(1024):
        device.create_notify()
    with refused(207009):
        device.create_notify()


def test_a_notify_or_event_belongs_to_its_device(device, stream, refused):
    with refused(107003):
        stream.submit(NotifyRecord(kernels.Device().create_notify()))
    with refused(107017):
        stream.submit(EventRecord(device.create_notify()))
    with refused(100000):
        stream.submit(EventWait(None))


def test_one_event_frees_many_streams(rig, device, stream, other):
    event, lazy = device.create_event(), device.create_stream(StreamKind.LAZY)
    lazy.submit(rig.task("first"), EventRecord(event))
    stream.submit(EventWait(event), rig.task("a"))
    other.submit(EventWait(event), rig.task("b"))
    assert not event.is_complete
    lazy.synchronize()
    assert rig.log == ["first", "a", "b"]
    assert event.is_complete


def test_a_wait_is_for_the_latest_record_before_it(rig, device, stream, other):
    event, lazy = device.create_event(), device.create_stream(StreamKind.LAZY)
    other.submit(EventRecord(event))
    lazy.submit(EventRecord(event))
    stream.submit(EventWait(event), rig.task("a"))
    other.submit(EventRecord(event))
    assert rig.log == []
    lazy.synchronize()
    assert rig.log == ["a"]


def test_waiting_for_an_event_that_was_never_recorded(rig, device, stream, refused):
    with refused(107000):
        stream.submit(EventWait(device.create_event()))
    stream.submit(EventWait(device.create_event_ex_with_flag(EventFlag.SYNC)), rig.task("a"))
    stream.submit(EventWait(device.create_event_with_flag(EventFlag.SYNC)), rig.task("b"))
    assert rig.log == ["a"]


def test_a_reset_holds_later_waits_until_the_next_record(rig, device, stream, other):
    event = device.create_event_with_flag(EventFlag.SYNC)
    other.submit(EventRecord(event), EventReset(event))
    stream.submit(EventWait(event), rig.task("a"))
    assert rig.log == []
    other.submit(EventRecord(event))
    assert rig.log == ["a"]


def test_a_reset_that_overtakes_a_wait_deadlocks_it(device, stream):
    event, lazy = device.create_event_with_flag(EventFlag.SYNC), device.create_stream(2)
    stream.submit(EventRecord(event))
    lazy.submit(EventWait(event))
    stream.submit(EventReset(event))
    with pytest.raises(kernels.Deadlock):
        lazy.synchronize()


def test_only_a_sync_event_can_be_reset(device, stream, refused):
    for event in (device.create_event(), device.create_event_ex_with_flag(EventFlag.SYNC)):
        with refused(207000):
            stream.submit(EventReset(event))


@pytest.mark.parametrize("flag", [0, 4, EventFlag.EXTERNAL | EventFlag.SYNC, EventFlag.IPC | 8])
def test_bad_event_flags(device, refused, flag):
    with refused(107000):
        device.create_event_with_flag(flag)


def test_what_the_flag_of_an_event_rules_out(device, stream, refused):
    with refused(207000):
        stream.submit(EventWait(device.create_event_with_flag(EventFlag.TIME_LINE)))
    with refused(107000):
        stream.submit(EventRecord(device.create_event_with_flag(EventFlag.DEVICE_USE_ONLY)))
    with refused(207000):
        assert device.create_event_with_flag(EventFlag.EXTERNAL).is_complete


def test_only_an_ex_event_is_complete_before_its_first_record(device):
    assert device.create_event_ex_with_flag(EventFlag.SYNC).is_complete
    assert not device.create_event_with_flag(EventFlag.SYNC).is_complete


@pytest.mark.parametrize(
    ("flag", "value", "holding", "freeing"),
    [
        (WaitFlag.GEQ, 5, 4, 6),
        (WaitFlag.GEQ, 2**64 - 1, 2**64 - 2, 0),
        (WaitFlag.EQ, 5, 6, 5),
        (WaitFlag.AND, 0b110, 0b001, 0b010),
        (WaitFlag.NOR, 1, 2**64 - 2, 2**64 - 3),
    ],
)
def test_a_value_wait(device, stream, other, flag, value, holding, freeing):
    address = device.malloc(8)
    other.submit(ValueWrite(address, holding))
    stream.submit(ValueWait(address, value, flag))
    assert not stream.is_complete
    other.submit(ValueWrite(address, freeing))
    assert stream.is_complete


def test_a_kernel_can_free_a_value_wait(rig, device, stream, other):
    address = device.malloc(8)
    stream.submit(ValueWait(address, 1))
    other.submit(rig.launch("sets", lambda word: word.fill(1), [address]))
    assert stream.is_complete


def test_bad_value_tasks(device, stream, refused):
    address = device.malloc(16)
    for task in (
        ValueWrite(address + 4, 1),
        ValueWrite(address + 16, 1),
        ValueWrite(address, 2**64),
        ValueWait(64, 1),
        ValueWait(address, 1, 4),
    ):
        with refused(107000, task):
            stream.submit(task)
    older = kernels.Device("Ascend310B1")
    with refused(207000):
        older.default_stream.submit(ValueWrite(older.malloc(8), 1))
