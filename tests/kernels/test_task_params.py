"""aclmdlRITaskParams: its layout, and editing the tasks of a captured model with it."""

import ctypes

import numpy as np
import pytest

from gentask import kernels
from gentask.kernels import (
    EventFlag,
    EventRecord,
    EventReset,
    EventWait,
    KernelType,
    ModelState,
    NotifyRecord,
    NotifyWait,
    StreamAttr,
    StreamKind,
    TaskParams,
    TaskType,
    ValueWait,
    ValueWrite,
    WaitFlag,
)

# Each struct's size, and each member's offset and size, as gcc lays out acl_rt.h on x86-64.
ABI = {
    "TaskParams": (
        200,
        {
            "type": (0, 4),
            "rsv0": (4, 12),
            "taskGrp": (16, 8),
            "opInfoPtr": (24, 8),
            "opInfoSize": (32, 8),
            "rsv1": (40, 32),
            "rsv2": (72, 128),
            "kernelTaskParams": (72, 88),
            "eventRecordTaskParams": (72, 16),
            "eventWaitTaskParams": (72, 16),
            "eventResetTaskParams": (72, 16),
            "valueWriteTaskParams": (72, 16),
            "valueWaitTaskParams": (72, 24),
        },
    ),
    "KernelTaskParams": (
        88,
        {
            "funcHandle": (0, 8),
            "cfg": (8, 8),
            "args": (16, 8),
            "isHostArgs": (24, 4),
            "argsSize": (32, 8),
            "numBlocks": (40, 4),
            "rsv": (44, 40),
        },
    ),
    "EventRecordTaskParams": (16, {"event": (0, 8), "eventFlag": (8, 4), "recordFlag": (12, 4)}),
    "EventWaitTaskParams": (16, {"event": (0, 8), "eventFlag": (8, 4), "waitFlag": (12, 4)}),
    "EventResetTaskParams": (16, {"event": (0, 8), "eventFlag": (8, 4), "resetFlag": (12, 4)}),
    "ValueWriteTaskParams": (16, {"devAddr": (0, 8), "value": (8, 8)}),
    "ValueWaitTaskParams": (24, {"devAddr": (0, 8), "value": (8, 8), "flag": (16, 4)}),
}


@pytest.mark.parametrize("name", ABI)
def test_each_struct_has_the_headers_layout(name):
    struct, (size, members) = getattr(kernels, name), ABI[name]
    assert (ctypes.sizeof(struct), ctypes.alignment(struct)) == (size, 8)
    assert {m: (getattr(struct, m).offset, getattr(struct, m).size) for m in members} == members


def test_the_type_numbers_are_the_headers():
    names = "DEFAULT KERNEL EVENT_RECORD EVENT_WAIT EVENT_RESET VALUE_WRITE VALUE_WAIT"
    assert [TaskType(number).name for number in range(7)] == names.split()


def capture(stream, *tasks):
    with stream.capture() as model:
        stream.submit(*tasks)
    return model


def words(device, *addresses):
    return [device.memory.read_word(address) for address in addresses]


@pytest.fixture
def address(device):
    return device.malloc(8)


@pytest.fixture
def counter(rig, address):
    """A kernel that adds its second word to the byte that its first points at."""

    def add(total, amount: int):
        total[0] += amount

    return rig.launch("add", add, [address, 1], num_blocks=4, op_info=b"shapes")


def test_captured_tasks_run_only_when_the_model_does(rig, stream):
    model = capture(stream, rig.task("a"), rig.task("b"))
    stream.synchronize()
    assert rig.log == []
    model.execute()
    model.execute_async(stream)
    assert rig.log == ["a", "b"] * 2


def test_the_type_says_which_member_a_query_fills(device, stream, counter, address):
    event = device.create_event_with_flag(EventFlag.EXTERNAL)
    events = EventRecord(event), EventWait(event), EventReset(event)
    values = ValueWrite(address, 7), ValueWait(address, 7, WaitFlag.EQ)
    model = capture(stream, counter, *events, *values)
    kernel, record, wait, reset, write, poll = params = [t.get_params() for t in model.tasks]
    assert [p.type for p in params] == [task.type for task in model.tasks] == [1, 2, 3, 4, 5, 6]

    launch = kernel.kernelTaskParams
    assert (launch.funcHandle, launch.numBlocks) == (counter.function.handle, 4)
    assert (launch.cfg, launch.isHostArgs, launch.argsSize) == (None, 0, 16)
    assert words(device, launch.args, launch.args + 8) == [address, 1]
    members = record.eventRecordTaskParams, wait.eventWaitTaskParams, reset.eventResetTaskParams
    assert [(m.event, m.eventFlag) for m in members] == [(event.handle, 32)] * 3
    assert (write.valueWriteTaskParams.devAddr, write.valueWriteTaskParams.value) == (address, 7)
    waited = poll.valueWaitTaskParams
    assert (waited.devAddr, waited.value, waited.flag) == (address, 7, 1)
    assert not any(any(p.rsv0) or any(p.rsv1) or any(p.rsv2[88:]) or p.taskGrp for p in params)

    model.execute()
    assert words(device, address) == [7]


def test_a_set_ignores_the_reserved_members_and_the_task_group(device, stream, address):
    model = capture(stream, ValueWrite(address, 1))
    params = model.tasks[0].get_params()
    params.rsv0[0] = params.rsv1[0] = params.rsv2[127] = params.taskGrp = 9
    params.valueWriteTaskParams.value = 2
    model.tasks[0].set_params(params)
    model.update()
    model.execute()
    assert words(device, address) == [2]


@pytest.mark.parametrize(("cached", "kept"), [(0, b""), (1, b"shapes")])
def test_op_info_points_at_the_shapes_if_the_stream_caches_them(stream, counter, cached, kept):
    stream.set_attribute(StreamAttr.CACHE_OP_INFO, cached)
    (task,) = capture(stream, counter).tasks
    task.set_params(task.get_params())
    params = task.get_params()
    assert ctypes.string_at(params.opInfoPtr, params.opInfoSize) == kept
    params.opInfoPtr, params.opInfoSize = None, 0
    task.set_params(params)
    assert task.get_params().opInfoPtr is None


def test_a_rerun_picks_up_new_kernel_args_after_the_update(
    device, stream, refused, counter, address
):
    model = capture(stream, counter)
    model.execute_async(stream)
    stream.wait()
    params, args = model.tasks[0].get_params(), np.uint64([address, 10])
    params.kernelTaskParams.args, params.kernelTaskParams.isHostArgs = args.ctypes.data, 1
    model.tasks[0].set_params(params)
    with refused(507011):
        model.execute()
    model.update()
    stream.rerun()
    assert words(device, address) == [11]


def test_a_kernel_task_can_be_given_another_function(rig, stream, counter):
    model = capture(stream, counter)
    params = model.tasks[0].get_params()
    params.kernelTaskParams.funcHandle = rig.task("other").function.handle
    model.tasks[0].set_params(params)
    model.update()
    model.execute()
    assert rig.log == ["other"]


def test_a_value_wait_can_replace_an_event_task(rig, device, stream, address):
    model = capture(
        stream, EventRecord(device.create_event_with_flag(EventFlag.EXTERNAL)), rig.task("a")
    )
    params = TaskParams(type=TaskType.VALUE_WAIT)
    params.valueWaitTaskParams = kernels.ValueWaitTaskParams(address, 3, WaitFlag.EQ)
    model.tasks[0].set_params(params)
    model.update()
    model.execute_async(stream)
    assert rig.log == []
    device.default_stream.submit(ValueWrite(address, 3))
    assert rig.log == ["a"]


def test_a_disabled_task_is_skipped_until_it_is_set_again(device, stream, counter, address):
    model = capture(stream, counter)
    (task,) = model.tasks
    for edit, total in [(task.disable, 0), (lambda: task.set_params(task.get_params()), 1)]:
        edit()
        assert model.state is ModelState.UPDATING
        model.update()
        model.execute()
        assert words(device, address) == [total]


@pytest.mark.parametrize("make", [EventRecord, EventWait, EventReset])
def test_event_parameters_are_output_only(device, stream, refused, make):
    model = capture(stream, make(device.create_event_with_flag(EventFlag.EXTERNAL)))
    (task,) = model.tasks
    with refused(107000, task.task):
        task.set_params(task.get_params())
    assert model.state is ModelState.FAULT
    with refused(107040):
        model.update()
    with refused(507011):
        model.execute()


@pytest.mark.parametrize(
    ("member", "value", "code"),
    [
        ("funcHandle", None, 107000),
        ("funcHandle", 8, 107017),
        ("args", 8, 107000),
        ("argsSize", 0, 107000),
        ("argsSize", 2**40, 107000),
        ("isHostArgs", 1, 107000),
        ("numBlocks", 0, 107000),
    ],
)
def test_bad_kernel_parameters(stream, refused, counter, member, value, code):
    (task,) = capture(stream, counter).tasks
    params = task.get_params()
    setattr(params.kernelTaskParams, member, value)
    with refused(code):
        task.set_params(params)


def test_a_value_task_takes_neither_kernel_parameters_nor_op_info(
    stream, refused, counter, address
):
    kernel, write = capture(stream, counter, ValueWrite(address, 1)).tasks
    params = write.get_params()
    params.opInfoSize = 1
    with refused(107000, match="only a kernel task"):
        write.set_params(kernel.get_params())
    with refused(107000, match="no opInfo"):
        capture(stream, counter).tasks[0].set_params(params)


def test_other_tasks_have_no_parameters(rig, device, stream, refused):
    for task in (NotifyRecord(device.create_notify()), rig.task("cpu", type=KernelType.AICPU)):
        (captured,) = capture(stream, task).tasks
        assert captured.type is TaskType.DEFAULT
        for use in (captured.get_params, captured.disable):
            with refused(107000, task):
                use()


def test_older_products_have_no_task_parameters(refused):
    device = kernels.Device("Ascend310P3")
    model = capture(
        device.create_stream(), EventRecord(device.create_event_with_flag(EventFlag.EXTERNAL))
    )
    for use in (model.tasks[0].get_params, model.tasks[0].disable, model.update):
        with refused(207000):
            use()


def test_a_model_cannot_be_edited_while_it_is_captured_or_queued(device, stream, refused, counter):
    with stream.capture() as model:
        stream.submit(counter)
        with refused(107040):
            model.tasks[0].disable()
        with refused(107027):
            stream.synchronize()
    lazy = device.create_stream(StreamKind.LAZY)
    model.execute_async(lazy)
    with refused(107040):
        model.tasks[0].disable()
    lazy.synchronize()
    model.tasks[0].disable()


@pytest.mark.parametrize(("mode", "log"), [(0, ["after"]), (1, [])])
def test_a_failure_in_a_model_names_the_inner_task(rig, stream, refused, mode, log):
    stream.set_attribute(StreamAttr.FAILURE_MODE, mode)
    model = capture(stream, bad := rig.failing(), rig.task("after"))
    with refused(507015, bad):
        model.execute()
    assert rig.log == log


def test_a_deadlock_in_a_model_names_the_inner_task(device, stream):
    model = capture(stream, wait := NotifyWait(device.create_notify()))
    with pytest.raises(kernels.Deadlock) as caught:
        model.execute()
    assert wait in [blocked.task for blocked in caught.value.blocked]
