"""Creating, submitting, waiting, rerunning and destroying: MKL-DNN's stream, and ACL's."""

import pytest

from gentask import ge, kernels
from gentask.kernels import NotifyRecord, NotifyWait, StreamKind

each_kind = pytest.mark.parametrize("kind", [StreamKind.EAGER, StreamKind.LAZY])


@each_kind
@pytest.mark.parametrize("product", ge.PRODUCTS, ids=lambda product: product.example_soc)
def test_every_product_creates_a_stream_of_the_kind_asked_for(product, kind):
    device = kernels.Device(product.example_soc)
    stream = device.create_stream(kind)
    assert (device.product, stream.kind) == (product, kind)
    assert device.streams == [device.default_stream, stream]


def test_an_unknown_soc_is_refused():
    with pytest.raises(ge.InputError, match="unknown SoC"):
        kernels.Device("Ascend1")


@pytest.mark.parametrize("kind", [StreamKind.ANY, 9, "eager"])
def test_a_stream_needs_a_definite_kind(device, refused, kind):
    with refused(107000) as caught:
        device.create_stream(kind)
    assert caught.value.mkldnn_status == 3


@pytest.mark.parametrize("count", [0, 1, 3])
def test_an_eager_stream_runs_any_number_of_tasks_in_order_at_once(rig, stream, count):
    names = list("abc"[:count])
    launches = stream.submit(*map(rig.task, names))
    assert rig.log == names
    assert [launch.finished for launch in launches] == list(range(count))


def test_a_lazy_stream_runs_only_when_it_is_itself_waited_for(rig, device, stream):
    lazy = device.create_stream(StreamKind.LAZY)
    lazy.submit(rig.task("a"), rig.task("b"))
    stream.synchronize()
    assert rig.log == []
    assert lazy.wait()
    lazy.wait()
    assert rig.log == ["a", "b"]


def test_lazy_tasks_are_held_even_on_an_eager_stream(rig, stream):
    stream.submit(rig.task("a", lazy=True), rig.task("b", lazy=True))
    assert rig.log == []
    stream.wait()
    assert rig.log == ["a", "b"]


def test_lazy_and_other_tasks_cannot_share_a_submit(rig, stream, refused):
    odd = rig.task("b", lazy=True)
    with refused(107000, odd):
        stream.submit(rig.task("a"), odd)
    stream.wait()
    assert rig.log == []


def test_submit_stops_at_the_task_that_it_refuses_and_names_it(rig, stream, refused):
    bad = rig.task("b", num_blocks=0)
    with refused(107000, bad, match="kernel b: the number of blocks is 0"):
        stream.submit(rig.task("a"), bad, rig.task("c"))
    assert rig.log == ["a"]


def test_only_tasks_can_be_submitted(stream, refused):
    with refused(107000):
        stream.submit(None)


@each_kind
def test_a_wait_that_does_not_block_returns_at_once(rig, device, kind):
    stream, notify = device.create_stream(kind), device.create_notify()
    stream.submit(NotifyWait(notify), rig.task("a"))
    assert stream.wait(block=False) is False
    assert rig.log == []
    device.default_stream.submit(NotifyRecord(notify))
    stream.synchronize()
    assert stream.wait(block=False) is True
    stream.submit(rig.task("still open"))


@each_kind
def test_wait_names_the_task_that_failed(rig, device, refused, kind):
    stream, bad = device.create_stream(kind), rig.failing()
    stream.submit(rig.task("a"), bad)
    with refused(507015, bad, match="ZeroDivisionError") as caught:
        stream.wait()
    assert caught.value.mkldnn_status == 7


def test_a_poll_shows_a_failure_without_clearing_it(rig, stream, refused):
    stream.submit(bad := rig.failing())
    with refused(507015, bad):
        stream.wait(block=False)
    with refused(507015, bad):
        stream.synchronize()


@each_kind
def test_rerun_runs_every_task_again(rig, device, kind):
    stream = device.create_stream(kind)
    stream.submit(rig.task("a"))
    stream.submit(rig.task("b"))
    for _ in range(2):
        stream.wait()
        stream.rerun()
    stream.wait()
    assert rig.log == ["a", "b"] * 3


def test_rerun_needs_a_wait_and_a_wait_closes_the_stream(rig, stream, refused):
    with refused(107000):
        stream.rerun()
    stream.wait()
    with refused(107000):
        stream.submit(rig.task("a"))
    stream.rerun()
    with refused(107000):
        stream.rerun()
    with refused(107000):
        stream.submit(rig.task("b"))


def test_rerun_names_the_task_that_fails_the_second_time(rig, stream, refused):
    stream.submit(task := rig.launch("once", [1].pop))
    stream.wait()
    with refused(507015, task):
        stream.rerun()


def test_rerun_names_the_task_that_it_refuses(rig, device, stream, refused):
    stream.submit(task := rig.task("a"))
    stream.wait()
    device.unregister_kernel(task.function)
    with refused(107017, task):
        stream.rerun()


def test_destroy_finishes_the_queue_and_kills_the_handle(rig, device, refused):
    with device.create_stream(StreamKind.LAZY) as stream:
        stream.submit(rig.task("a"))
    assert rig.log == ["a"]
    assert stream not in device.streams
    for use in (stream.submit, stream.wait, stream.rerun, stream.synchronize, stream.destroy):
        with refused(107017):
            use()


def test_destroy_does_not_swallow_a_failure(rig, stream, refused):
    with refused(507015), stream:
        stream.submit(rig.failing())


def test_an_exception_in_a_with_block_is_not_hidden_by_a_deadlock(device, stream):
    with pytest.raises(KeyError), stream:
        stream.submit(NotifyWait(device.create_notify()))
        raise KeyError
    device.synchronize()


def test_the_default_stream_cannot_be_destroyed(device, refused):
    with refused(107000):
        device.default_stream.destroy()


def test_synchronizing_the_device_runs_all_its_streams(rig, device):
    first, second = (device.create_stream(StreamKind.LAZY) for _ in range(2))
    first.submit(rig.task("a1"), rig.task("a2"))
    second.submit(rig.task("b1"), rig.task("b2"))
    device.synchronize()
    assert rig.log == ["a1", "b1", "a2", "b2"]


@pytest.mark.parametrize(("timeout_ms", "code"), [(0, 107000), (-2, 107000), (5, 507046)])
def test_the_timeout_of_synchronize(device, stream, refused, timeout_ms, code):
    stream.submit(NotifyWait(device.create_notify()))
    with refused(code):
        stream.synchronize(timeout_ms)


def test_a_body_may_submit_but_not_wait(rig, device, stream, refused):
    later = rig.task("later")
    stream.submit(rig.launch("submits", lambda: stream.submit(later)))
    assert rig.log == ["later"]
    stream.submit(rig.launch("waits", lambda: device.synchronize()))
    with refused(507015, match="cannot wait"):
        stream.synchronize()
