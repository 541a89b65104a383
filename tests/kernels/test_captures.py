"""Captures: their modes, the streams and events that join them, and what they refuse."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from gentask import kernels
from gentask.kernels import (
    CaptureMode,
    CaptureStatus,
    EventFlag,
    EventRecord,
    EventReset,
    EventWait,
    StreamKind,
)

GLOBAL, THREAD_LOCAL, RELAXED = CaptureMode


@pytest.fixture
def event(device):
    return device.create_event_ex_with_flag(EventFlag.SYNC)


def on_another_thread(call):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(call).result()


@pytest.mark.parametrize(
    ("capture_mode", "thread_mode", "own_thread", "other_thread"),
    [
        (GLOBAL, GLOBAL, 107030, 107030),
        (GLOBAL, THREAD_LOCAL, 107030, 0),
        (GLOBAL, RELAXED, 0, 0),
        (THREAD_LOCAL, GLOBAL, 107030, 0),
        (THREAD_LOCAL, THREAD_LOCAL, 107030, 0),
        (THREAD_LOCAL, RELAXED, 0, 0),
        (RELAXED, GLOBAL, 0, 0),
        (RELAXED, THREAD_LOCAL, 0, 0),
    ],
)
def test_who_may_copy(device, stream, capture_mode, thread_mode, own_thread, other_thread):
    address = device.malloc(8)

    def code_of(copy):
        try:
            copy()
        except kernels.AclError as error:
            return error.code
        return 0

    def codes():
        assert device.capture_thread_exchange_mode(thread_mode) is GLOBAL
        copies = (lambda: device.from_device(address), lambda: device.to_device([1]))
        return set(map(code_of, copies))

    with stream.capture(capture_mode):
        assert (codes(), on_another_thread(codes)) == ({own_thread}, {other_thread})
    assert device.capture_thread_exchange_mode(GLOBAL) is thread_mode
    assert codes() == {0}


def test_the_strictest_of_two_captures_counts(device, stream, other, refused):
    with stream.capture(RELAXED):
        with other.capture(), refused(107030):
            device.to_device([1])
        device.to_device([1])


def test_only_a_relaxed_capture_ends_on_another_thread(stream, refused):
    stream.capture_begin(RELAXED)
    on_another_thread(stream.capture_end).execute()
    stream.capture_begin(THREAD_LOCAL)
    with refused(107038):
        on_another_thread(stream.capture_end)
    assert stream.capture_get_info() == (CaptureStatus.NONE, None)


def test_a_bad_mode_or_the_default_stream_cannot_capture(device, stream, refused):
    for call in (stream.capture_begin, device.capture_thread_exchange_mode):
        with refused(107000):
            call(3)
    for call in (device.default_stream.capture_begin, device.default_stream.capture_end):
        with refused(207000):
            call()


def test_waits_and_queries_are_refused_in_any_mode_and_the_capture_goes_on(
    rig, device, stream, other, event, refused
):
    with other.capture() as finished:
        pass
    with stream.capture(RELAXED) as model:
        stream.submit(rig.task("a"), EventRecord(event))
        for code, call in [
            (107027, stream.synchronize),
            (107027, stream.wait),
            (107027, stream.destroy),
            (107027, stream.capture_begin),
            (107027, device.synchronize),
            (107027, lambda: stream.is_complete),
            (107027, lambda: finished.execute_async(stream)),
            (107028, lambda: event.is_complete),
            (107026, model.execute),
            (107031, lambda: device.default_stream.submit(EventWait(event))),
        ]:
            with refused(code):
                call()
        other.synchronize()
        device.free(device.malloc(8))
        assert stream.capture_get_info() == (CaptureStatus.ACTIVE, model)
    model.execute()
    assert rig.log == ["a"]
    assert event.is_complete


@pytest.mark.parametrize("make", [EventRecord, EventWait, EventReset])
def test_events_that_cannot_be_captured(device, stream, refused, make):
    with stream.capture() as model:
        for event in (
            device.create_event(),
            device.create_event_with_flag(EventFlag.SYNC),
            device.create_event_ex_with_flag(EventFlag.IPC),
        ):
            with refused(207000):
                stream.submit(make(event))
    assert model.tasks == []


def test_a_wait_needs_its_record_in_the_capture(device, stream, other, event, refused):
    timer = device.create_event_ex_with_flag(EventFlag.TIME_LINE)
    with stream.capture() as model:
        stream.submit(EventWait(event), EventRecord(timer))
        other.submit(EventRecord(event))
        with refused(107024):
            stream.submit(EventWait(event))
    assert model.tasks == []


def test_a_stream_joins_a_capture_through_an_event(rig, stream, other, event):
    with stream.capture() as model:
        stream.submit(rig.task("first"), EventRecord(event))
        other.submit(EventWait(event), rig.task("side"), EventRecord(event))
        stream.submit(EventWait(event), rig.task("last"))
    assert [task.type for task in model.get_tasks_by_stream(other)] == [3, 1, 2]
    model.execute()
    model.execute()
    assert rig.log == ["first", "side", "last"] * 2
    with stream.capture():  # the runs did not record the event for the world outside
        stream.submit(EventWait(event))


def test_a_capture_must_end_where_it_began_with_every_stream_joined(
    device, stream, other, event, refused
):
    gate = device.create_event_with_flag(EventFlag.EXTERNAL)
    with refused(107029):
        stream.capture_end()
    model = stream.capture_begin()
    stream.submit(EventRecord(event))
    other.submit(EventWait(event), EventRecord(gate))
    stream.submit(EventWait(gate))  # an external event joins nothing
    with refused(107036):
        other.capture_end()
    with refused(107025):
        stream.capture_end()
    with refused(507011):
        model.execute()
    device.synchronize()


def test_a_wait_across_two_captures_spoils_both(device, stream, other, event, refused):
    stream.capture_begin()
    other.capture_begin()
    stream.submit(EventRecord(event))
    with refused(107032):
        other.submit(EventWait(event))
    with refused(507000):
        device.create_stream().submit(EventWait(event))
    for spoiled in (stream, other):
        assert spoiled.capture_get_info().status is CaptureStatus.INVALIDATED
        with refused(507903, match="another capture"):
            spoiled.capture_end()


def test_external_tasks_order_two_models(rig, device, stream, event):
    with stream.capture() as producer:
        stream.submit(rig.task("produce"), EventRecord(event, external=True))
    with stream.capture() as consumer:
        stream.submit(EventWait(event, external=True), rig.task("consume"))
    assert producer.tasks[1].get_params().eventRecordTaskParams.recordFlag == 1
    assert consumer.tasks[0].get_params().eventWaitTaskParams.waitFlag == 1
    consumer.execute()  # nothing was recorded, so it does not wait
    lazy = device.create_stream(StreamKind.LAZY)
    for _ in range(2):
        producer.execute_async(lazy)
        consumer.execute_async(stream)
        device.synchronize()
    assert rig.log == ["consume", "produce", "consume", "produce", "consume"]


def test_the_limits_of_external_tasks(device, stream, event, refused):
    with refused(107029):
        stream.submit(EventRecord(event, external=True))
    with stream.capture():
        stream.submit(EventRecord(event, external=True))
        for code, task in [
            (107000, EventRecord(event)),
            (107000, EventWait(event, external=True)),
            (107000, EventWait(device.create_event_ex_with_flag(1), 5, external=True)),
            (207000, EventWait(device.create_event_with_flag(EventFlag.SYNC), external=True)),
        ]:
            with refused(code, task):
                stream.submit(task)


@pytest.mark.parametrize("soc", ["Ascend910A", "Ascend310B1"])
def test_two_products_have_no_captures(refused, soc):
    with refused(207000):
        kernels.Device(soc).create_stream().capture_begin()
