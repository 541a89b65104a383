import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gentask import ge
from gentask.codegen.text import snake_case
from gentask.ge import KernelLaunchInfo
from gentask.ge.compiler import task_from_json, task_to_json
from gentask.ge.raw import RawTask

from support import each_vector, vectors

CONTEXT = ge.Context(ge.Operator("Any"))


def create(cls, context, build, make):
    name, *arguments = build["factory"]
    if name == "LoadFromData":
        arguments = [bytes.fromhex(arguments[0])]
    if name == "CreateFusionTask":
        arguments = [[make(context, part)[0] for part in arguments[0]]]
    return getattr(cls, snake_case(name))(context, *arguments)


def make_raw(op_id, build):
    task = create(RawTask, op_id, build, make_raw)
    return task, [getattr(task, snake_case(name))(*values) for name, *values in build["calls"]]


def make_public(context, build):
    task, statuses = create(KernelLaunchInfo, context, build, make_public), []
    for name, *values in build["calls"]:
        try:
            statuses.append(getattr(task, snake_case(name))(*values) or 0)
        except ge.GenTaskError as error:
            statuses.append(error.status)
    return task, statuses


def assert_recorded(task, case):
    assert task.serialize().hex() == case["hex"]
    assert {name: getattr(task, name) for name in case["getters"]} == case["getters"]


@each_vector("task")
def test_the_raw_layer_gives_ges_bytes(case):
    task, statuses = make_raw(case["node"]["id"], case["build"])
    assert statuses == case["statuses"]
    assert_recorded(task, case)


def ge_loses_something(op_id, build):
    name, *arguments = build["factory"]
    if name != "CreateFusionTask":
        return make_raw(op_id, build)[0].message is None
    for part in arguments[0]:
        message = make_raw(op_id, part)[0].message
        if message is None or message.type not in (0, 26, 49) or message.kernel.so_name:
            return True
        if message.type == 49 and not message.fusion_task.sub_tasks:
            return True
    return False


@each_vector("task")
def test_the_public_api_gives_ges_bytes_or_raises(case):
    context = ge.Context(ge.Operator("Any"), ge.Node(**case["node"]))
    if ge_loses_something(context.op_id, case["build"]):
        with pytest.raises(ge.GenTaskError):
            make_public(context, case["build"])
        return
    task, statuses = make_public(context, case["build"])
    assert statuses == [status or 0 for status in case["statuses"]]
    assert_recorded(task, case)


def test_recorded_tasks_can_be_built_from_their_keys_alone():
    for case in vectors("mc2"):
        for recorded in case["tasks"] or ():
            keys = {key: value for key, value in recorded.items() if key != "hex"}
            assert task_to_json(task_from_json(keys, case["node"]["id"], 0, "task")) == recorded


texts = st.text(st.characters(codec="utf-8", exclude_characters="\0"))


@given(texts, texts, st.integers(0, 2**32 - 1), st.binary(max_size=20))
def test_bytes_round_trip_with_unknown_fields(so_name, text, number, payload):
    task = KernelLaunchInfo.create_aicpu_kfc_task(CONTEXT, so_name, "Launch")
    task.set_args_format(text)
    task.set_block_dim(number)
    data = task.serialize() + b"\x9a\x06" + bytes([len(payload)]) + payload  # field 99
    loaded = KernelLaunchInfo.load_from_data(CONTEXT, data)
    assert (loaded.so_name, loaded.args_format, loaded.block_dim) == (so_name, text, number)
    assert loaded.serialize() == data


@pytest.mark.parametrize("setter", ["set_stream_id", "set_block_dim"])
@pytest.mark.parametrize("value", [-1, 2**32])
def test_a_number_that_would_wrap_raises(setter, value):
    task = KernelLaunchInfo.create_aicpu_kfc_task(CONTEXT, "lib.so", "Launch")
    with pytest.raises(ge.GenTaskError, match=str(value)):
        getattr(task, setter)(value)


@pytest.mark.parametrize("text", ["hcom_wait", "type_40", "type_29"])
def test_a_kind_serves_wherever_its_text_does(text):
    kind = ge.TaskKind(text)
    assert kind == text and {text: 1}[kind]
    shown = f"{kind}", f"{kind:>12}", repr(kind), json.dumps(kind)
    assert shown == (text, f"{text:>12}", repr(text), json.dumps(text))
