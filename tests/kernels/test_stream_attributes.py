"""aclrtSetStreamAttribute and its getter."""

import numpy as np
import pytest

from gentask import ge, kernels
from gentask.kernels import NotifyWait, StreamAttr, StreamKind

NEWER = ("Ascend910B1", "Ascend910_9391", "Ascend950PR_957b")
OLDER = ("Ascend910A", "Ascend310P3", "Ascend310B1")
SOCS = [product.example_soc for product in ge.PRODUCTS]


def set_and_get(soc, attribute, value):
    device = kernels.Device(soc)
    stream = device.create_stream()
    assert device.set_stream_attribute(stream, attribute, value) is None
    return device.get_stream_attribute(stream, attribute)


@pytest.mark.parametrize("soc", SOCS)
@pytest.mark.parametrize("attribute", [StreamAttr.FAILURE_MODE, StreamAttr.CACHE_OP_INFO])
def test_all_six_products_can_set_an_attribute(soc, attribute):
    assert set_and_get(soc, attribute, 1) == 1


@pytest.mark.parametrize("attribute", StreamAttr)
def test_an_attribute_starts_at_zero_and_is_one_streams_own(device, stream, attribute):
    other = device.create_stream()
    device.set_stream_attribute(stream, attribute, 1)
    assert [stream.get_attribute(a) for a in StreamAttr] == [a is attribute for a in StreamAttr]
    assert other.get_attribute(attribute) == 0


@pytest.mark.parametrize("soc", NEWER)
@pytest.mark.parametrize(
    ("attribute", "value", "stored"),
    [
        (StreamAttr.FAILURE_MODE, 2**63 + 1, 1),
        (StreamAttr.FAILURE_MODE, 2, 0),
        (StreamAttr.USER_CUSTOM_TAG, 2**32 - 1, 2**32 - 1),
        (StreamAttr.PRIORITY, 7, 7),
        (StreamAttr.PRIORITY, 8, 7),
        (StreamAttr.PRIORITY, 2**31, 0),
        (StreamAttr.PRIORITY, -1, 0),
    ],
)
def test_what_is_stored(soc, attribute, value, stored):
    assert set_and_get(soc, attribute, value) == stored


@pytest.mark.parametrize(
    ("attribute", "value", "code"),
    [
        (0, 1, 107000),
        (6, 1, 107000),
        (StreamAttr.FAILURE_MODE, None, 100000),
        (StreamAttr.FAILURE_MODE, "stop", 107000),
        (StreamAttr.FLOAT_OVERFLOW_CHECK, 2, 107000),
        (StreamAttr.CACHE_OP_INFO, 2, 107000),
        (StreamAttr.USER_CUSTOM_TAG, 2**32, 107000),
    ],
)
def test_a_bad_attribute_or_value_gives_its_code(refused, attribute, value, code):
    with refused(code):
        set_and_get("Ascend910B1", attribute, value)


@pytest.mark.parametrize("soc", OLDER)
def test_older_products_ignore_overflow_settings_and_have_no_priorities(refused, soc):
    assert set_and_get(soc, StreamAttr.FLOAT_OVERFLOW_CHECK, 1) == 0
    assert set_and_get(soc, StreamAttr.USER_CUSTOM_TAG, 9) == 0
    with refused(207000):
        set_and_get(soc, StreamAttr.PRIORITY, 1)


@pytest.mark.parametrize("soc", SOCS)
def test_none_is_the_default_stream_on_a2_and_a3_only(refused, soc):
    device, attribute = kernels.Device(soc), StreamAttr.CACHE_OP_INFO
    if soc in ("Ascend910B1", "Ascend910_9391"):
        device.set_stream_attribute(None, attribute, 1)
        assert device.default_stream.get_attribute(attribute) == 1
        assert device.get_stream_attribute(None, attribute) == 1
    else:
        with refused(107000):
            device.set_stream_attribute(None, attribute, 1)
        with refused(107000):
            device.get_stream_attribute(None, attribute)


@pytest.mark.parametrize("soc", SOCS)
@pytest.mark.parametrize("mode", [0, 1])
def test_the_default_stream_takes_no_failure_mode(refused, soc, mode):
    device = kernels.Device(soc)
    for stream in (None, device.default_stream):
        with refused(107000):
            device.set_stream_attribute(stream, StreamAttr.FAILURE_MODE, mode)
    fails = device.register_kernel(kernels.Kernel("fails", body=lambda: 1 / 0))
    launches = device.default_stream.submit(*[kernels.KernelLaunch(fails)] * 2)
    assert all(launch.error for launch in launches)  # the first did not stop the device


def test_the_stream_must_be_alive_and_this_devices(device, stream, refused):
    with refused(107003):
        kernels.Device().set_stream_attribute(stream, StreamAttr.USER_CUSTOM_TAG, 1)
    stream.destroy()
    for dead in (stream, "stream"):
        with refused(107017):
            device.set_stream_attribute(dead, StreamAttr.PRIORITY, 1)


def test_overflow_settings_are_refused_during_a_capture(stream, refused):
    with stream.capture(), refused(107027):
        stream.set_attribute(StreamAttr.FLOAT_OVERFLOW_CHECK, 1)


def test_the_overflow_switch_reaches_only_later_tasks(rig, device, refused):
    def square(x):
        x *= x

    stream = device.create_stream(StreamKind.LAZY)
    before, after, switched_off = (
        rig.launch(name, square, [device.to_device(np.float16([60000]))]) for name in "abc"
    )
    launches = stream.submit(before)
    stream.set_attribute(StreamAttr.FLOAT_OVERFLOW_CHECK, 1)
    launches += stream.submit(after)
    stream.set_attribute(StreamAttr.FLOAT_OVERFLOW_CHECK, 0)
    launches += stream.submit(switched_off)
    with refused(207003, after):
        stream.synchronize()
    assert [launch.attributes.float_overflow_check for launch in launches] == [0, 1, 0]
    assert [launch.error is None for launch in launches] == [True, False, True]


def test_a_rerun_keeps_the_switch_that_each_task_had(rig, stream):
    stream.submit(rig.launch("overflows", lambda: np.float16(60000) * np.float16(2)))
    stream.wait()
    stream.set_attribute(StreamAttr.FLOAT_OVERFLOW_CHECK, 1)
    stream.rerun()
    assert stream.wait()


def test_by_default_later_tasks_run_and_the_first_failure_is_reported_once(rig, stream, refused):
    stream.submit(bad := rig.failing(), rig.task("a"), rig.failing("worse"))
    with refused(507015, bad):
        stream.synchronize()
    stream.synchronize()
    assert rig.log == ["a"]


def test_stop_on_failure_stops_all_that_is_queued_on_the_device(rig, device, stream, refused):
    device.set_stream_attribute(stream, StreamAttr.FAILURE_MODE, kernels.STOP_ON_FAILURE)
    lazy, blocked = device.create_stream(StreamKind.LAZY), device.create_stream()
    lazy.submit(rig.task("held"))
    blocked.submit(NotifyWait(device.create_notify()), rig.task("behind a wait"))
    stream.submit(rig.task("a"), bad := rig.failing(), rig.task("b"))
    for use in (stream.synchronize, stream.synchronize, lazy.wait, blocked.wait, stream.submit):
        with refused(507015, bad):
            use()
    assert rig.log == ["a"]
    stream.destroy()


def test_stop_on_failure_cannot_be_undone(stream, refused):
    stream.set_attribute(StreamAttr.FAILURE_MODE, 1)
    stream.set_attribute(StreamAttr.FAILURE_MODE, 1)
    with refused(207000):
        stream.set_attribute(StreamAttr.FAILURE_MODE, 0)
